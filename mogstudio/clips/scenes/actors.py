"""A figure on its way through a scene, with its shadow and its truth."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

import cv2
import numpy as np

from mogstudio.clips.clip import BACKGROUND, FOREGROUND, SHADOW
from mogstudio.clips.scenes.canvas import dim, lay_over, overlap, shadow_gains
from mogstudio.clips.scenes.figures import POSES, Figure
from mogstudio.common import Array

LEAST_COVER = 96
"""A pixel that a figure covers less than this (of 255) is left alone, so that the truth is exact."""


@dataclass(frozen=True)
class Sun:
    """Where the shadow of a point one pixel above the ground falls, and how much light it takes."""

    across: float = -0.55
    down: float = 0.14
    depth: float = 0.3


@lru_cache(maxsize=1024)
def _sprite(figure: Figure, pose: int | None, leftward: bool) -> Array:
    sprite = figure.sprite(pose)
    sprite[sprite[..., 3] < LEAST_COVER] = 0
    return cv2.flip(sprite, 1) if leftward else sprite


@lru_cache(maxsize=1024)
def _shadow(figure: Figure, pose: int | None, leftward: bool, sun: Sun) -> Array:
    """Gains of 255 for the ground. The top row lies two pixels above the feet, and the centre under them."""
    cover = _sprite(figure, pose, leftward)[..., 3].copy()
    height, width = cover.shape
    reach = round(abs(sun.across) * height) + 2
    slant = np.array([[1, -sun.across, reach + sun.across * height], [0, -1, height + 1 / sun.down]])
    slanted = cv2.warpAffine(cover, slant, (width + 2 * reach, round(height + 2 / sun.down)))
    flat = cv2.resize(slanted, None, fx=1, fy=sun.down, interpolation=cv2.INTER_AREA)
    flat = cv2.dilate(flat, np.ones((2, 2), np.uint8))
    flat[flat < LEAST_COVER] = 0
    return shadow_gains(flat, sun.depth)


@dataclass(frozen=True)
class Actor:
    figure: Figure
    ground: int
    """The row that it stands on. Lower rows are nearer."""
    track: tuple[tuple[int, int], ...]
    """(frame, x) at each change of pace."""
    eases: bool = False
    """Brakes and pulls away gently."""
    is_furniture: bool = False
    """Counts as background whenever it is at rest."""

    def _x(self, index: int) -> float:
        frames, places = zip(*self.track, strict=True)
        leg, share = divmod(float(np.interp(index, frames, range(len(frames)))), 1)
        if self.eases:
            share = 1 - (1 - share) ** 2 if leg == 0 else share**2
        return float(np.interp(leg + share, range(len(frames)), places))

    def _state(self, index: int) -> tuple[int, int | None, bool]:
        """Its column, its pose, and whether it faces left."""
        x = self._x(index)
        legs = [(start, b - a) for (start, a), (_, b) in pairwise(self.track) if a != b]
        heading = next((way for start, way in reversed(legs) if start < index), legs[0][1])
        pose = round((-x if heading < 0 else x) / self.figure.stride * POSES) % POSES
        return round(x), pose if x != self._x(index - 1) else None, heading < 0

    def place(self, index: int, sun: Sun | None) -> "Placed":
        x, pose, leftward = self._state(index)
        shadow = _shadow(self.figure, pose, leftward, sun) if sun else None
        counts = not (self.is_furniture and pose is None)
        return Placed(_sprite(self.figure, pose, leftward), shadow, x, self.ground, counts)


@dataclass(frozen=True)
class Placed:
    sprite: Array
    shadow: Array | None
    x: int
    ground: int
    counts: bool

    def _under_sprite(self, image: Array) -> tuple[Array, Array] | None:
        height, width = self.sprite.shape[:2]
        return overlap(image, self.sprite, self.x - width // 2, self.ground - height)

    def _under_shadow(self, image: Array) -> tuple[Array, Array] | None:
        if self.shadow is None:
            return None
        return overlap(image, self.shadow, self.x - self.shadow.shape[1] // 2, self.ground - 3)

    def cast_shadow(self, picture: Array) -> None:
        if parts := self._under_shadow(picture):
            dim(*parts)

    def draw(self, picture: Array) -> None:
        if parts := self._under_sprite(picture):
            lay_over(*parts)

    def label_shadow(self, labels: Array) -> None:
        if self.counts and (parts := self._under_shadow(labels)):
            parts[0][parts[1][..., 0] < 255] = SHADOW

    def label(self, labels: Array) -> None:
        if parts := self._under_sprite(labels):
            parts[0][parts[1][..., 3] > 0] = FOREGROUND if self.counts else BACKGROUND
