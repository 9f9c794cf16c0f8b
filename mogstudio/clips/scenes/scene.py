"""Playing a script as a clip. Each frame is a function of its index alone."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from mogstudio.clips.clip import Clip
from mogstudio.clips.scenes.actors import Actor, Placed, Sun
from mogstudio.clips.scenes.canvas import HEIGHT, WIDTH, Colour
from mogstudio.clips.scenes.scenery import Clouds, Scenery
from mogstudio.common import Array

NOISE = 2.0
"""The sensor's σ in grey levels."""
FRAME_BYTES = HEIGHT * WIDTH * 3


@dataclass(frozen=True)
class Script:
    title: str
    summary: str
    frames: int
    backdrop: Callable[[], Array]
    scenery: tuple[Scenery, ...]
    actors: tuple[Actor, ...]
    pixel: tuple[int, int]
    """Where the scene's problem shows best."""
    sun: Sun | None = None
    light: tuple[tuple[int, Colour], ...] = ()
    """(frame, gain for each channel), joined by straight lines."""
    pan: tuple[tuple[int, int], ...] = ((0, 0),)
    """(frame, the backdrop's column at the left of the view), joined by straight lines."""
    clouds: Clouds | None = None


@cache
def _noise() -> Array:
    """Two frames' worth, of which each frame takes a run from its own offset."""
    normal = np.random.default_rng(0).standard_normal(2 * FRAME_BYTES, np.float32)
    return np.rint(NOISE * normal).astype(np.int8)


class Scene(Clip):
    def __init__(self, name: str, source: str, script: Script) -> None:
        self.name, self.source, self._script = name, source, script
        self.width, self.height, self.suggested_pixel = WIDTH, HEIGHT, script.pixel
        self.numbers = self.truth_indices = range(script.frames)
        self._noise_offsets = np.random.default_rng(1).choice(FRAME_BYTES, script.frames, replace=False)

    def _cast(self, index: int) -> list[Placed]:
        far_to_near = sorted(self._script.actors, key=lambda actor: actor.ground)
        return [actor.place(index, self._script.sun) for actor in far_to_near]

    def _in_view(self, image: Array, index: int) -> Array:
        frames, columns = zip(*self._script.pan, strict=True)
        left = round(float(np.interp(index, frames, columns)))
        return np.ascontiguousarray(image[:, left : left + WIDTH])

    def _frame(self, index: int) -> Array:
        script, cast = self._script, self._cast(index)
        picture = script.backdrop().copy()
        for scenery in script.scenery:
            scenery.draw(picture, index)
        for placed in cast:
            placed.cast_shadow(picture)
        for placed in cast:
            placed.draw(picture)
        if script.clouds:
            script.clouds.draw(picture, index)
        picture = self._in_view(picture, index)
        if script.light:
            frames, gains = zip(*script.light, strict=True)
            now = [np.interp(index, frames, gain) for gain in np.transpose(gains)]
            picture = cv2.transform(picture, np.diag(now))
        noise = _noise()[self._noise_offsets[index] :][:FRAME_BYTES].reshape(picture.shape)
        return cv2.add(picture, noise, dtype=cv2.CV_8U)

    def truth(self, index: int) -> Array | None:
        if not -len(self) <= index < len(self):
            return None
        index %= len(self)
        labels, cast = np.zeros(self._script.backdrop().shape[:2], np.uint8), self._cast(index)
        for placed in cast:
            placed.label_shadow(labels)
        for placed in cast:
            placed.label(labels)
        return self._in_view(labels, index)
