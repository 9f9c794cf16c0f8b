"""One pixel's history, from the method's own code."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from mogstudio.clips.clip import Clip
from mogstudio.clips.scope import Scope
from mogstudio.clips.scoped import ScopedClip
from mogstudio.common import Array, Progress, no_progress
from mogstudio.errors import InputError
from mogstudio.methods.filters import Preprocessor
from mogstudio.methods.model import check_pixel
from mogstudio.methods.readings import Reading, Trace
from mogstudio.methods.recipe import Recipe
from mogstudio.replay.engine.budget import block_length

Pixel = tuple[int, int]


def trace(
    clip: Clip,
    method: str | Recipe,
    x: int,
    y: int,
    params: Mapping[str, object] | None = None,
    scope: Scope | None = None,
) -> Trace:
    """Follow the source's pixel (x, y) through the clip's default range, or through `scope`."""
    recipe = (method if isinstance(method, Recipe) else Recipe.of(method)).with_values(params or {})
    if not recipe.method.readable:
        raise InputError(f"The model of {recipe.name} can't be read, so it has no trace.")
    check_pixel(x, y, clip.width, clip.height)
    scoped = ScopedClip(clip, scope or Scope())
    pixel = scoped.working_pixel(x, y)
    if pixel is None:
        raise InputError(f"Pixel ({x}, {y}) is outside the crop.")
    return replace(scoped_trace(scoped, recipe, pixel), start=clip.index(scoped.number(0)))


def scoped_trace(scoped: ScopedClip, recipe: Recipe, pixel: Pixel, progress: Progress = no_progress) -> Trace:
    """The same for a readable method and a working pixel. Row i is `scoped`'s frame at index i."""
    recorder, preprocess = Recorder(recipe, scoped, [pixel]), Preprocessor(recipe.params)
    length = block_length(scoped.width * scoped.height)
    for start in range(0, len(scoped), length):
        progress(start, len(scoped))
        recorder.feed(preprocess(scoped.read(start, min(start + length, len(scoped)))))
    return recorder.trace(pixel)


class Recorder:
    """Takes pre-processed frames in order, and gives traces of some pixels through those seen so far.

    A pixelwise method needs only their values. Any other has to be run whole, and read after each frame.
    """

    def __init__(self, recipe: Recipe, clip: ScopedClip, pixels: Sequence[Pixel]) -> None:
        self.recipe = recipe
        self.length = 0
        self._start = clip.starting_background()
        self._values: dict[Pixel, list[Array]] = {pixel: [] for pixel in pixels}
        self._readings: dict[Pixel, list[tuple[int, Reading]]] = {pixel: [] for pixel in pixels}
        self._model = None if recipe.method.pixelwise else recipe.start(clip.height, clip.width, self._start)

    def take_values(self, other: "Recorder") -> None:
        """For a pixelwise method: go on from another's recording of the same frames and pixels."""
        self._values = {pixel: [np.concatenate(values)] for pixel, values in other._values.items()}
        self.length = other.length

    def feed(self, frames: Array) -> None:
        for (x, y), values in self._values.items():
            values.append(frames[:, y, x].copy())
        if self._model is not None:
            for frame in frames:
                raw = self._model.apply(frame)
                for (x, y), readings in self._readings.items():
                    readings.append((raw[y, x], self._model.read(x, y)))
        self.length += len(frames)

    def trace(self, pixel: Pixel) -> Trace:
        values = np.concatenate(self._values[pixel])
        if self._model is not None:
            labels, readings = zip(*self._readings[pixel], strict=True)
            return Trace.of_readings(values, np.array(labels), readings)
        x, y = pixel
        start = None if self._start is None else self.recipe.seen_alone(self._start)[y, x]
        return self.recipe.method.trace_pixel(values, self.recipe.params, start)
