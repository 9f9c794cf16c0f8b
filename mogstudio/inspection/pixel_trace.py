"""One pixel's history, from the method's own code."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from mogstudio.clips.clip import Clip
from mogstudio.clips.scope import Scope
from mogstudio.clips.scoped import ScopedClip
from mogstudio.common import Array, Pixel, Progress, no_progress
from mogstudio.errors import InputError
from mogstudio.methods.guard import naming_the_update
from mogstudio.methods.method import Method
from mogstudio.methods.model import check_pixel
from mogstudio.methods.readings import Mixture, Reading, Trace
from mogstudio.methods.recipe import Recipe
from mogstudio.methods.rule import pixels_of
from mogstudio.methods.rule_compiler.history import History
from mogstudio.methods.rule_compiler.runner import joined
from mogstudio.replay.subset import Subset, exact_on_subsets, seen_blocks, start_model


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
    check_pixel(x, y, clip.width, clip.height)
    scoped = ScopedClip(clip, scope or Scope())
    pixel = scoped.working_pixel(x, y)
    if pixel is None:
        raise InputError(f"Pixel ({x}, {y}) is outside the crop.")
    return replace(scoped_trace(scoped, recipe, pixel), start=clip.index(scoped.number(0)))


def scoped_trace(scoped: ScopedClip, recipe: Recipe, pixel: Pixel, progress: Progress = no_progress) -> Trace:
    """The same for a working pixel. Row i is `scoped`'s frame at index i."""
    return traces_at(scoped, [recipe], pixel, len(scoped), progress)[0]


def traces_at(
    clip: ScopedClip, recipes: Sequence[Recipe], pixel: Pixel, stop: int, progress: Progress = no_progress
) -> list[Trace]:
    """Each recipe's trace, from one pass over the frames before `stop`."""
    recorders = [Recorder(recipe, clip, [pixel]) for recipe in recipes]
    for _, seen in seen_blocks(clip, [recipe.params for recipe in recipes], stop, progress):
        for recorder, frames in zip(recorders, seen, strict=True):
            recorder.feed(frames)
    return [recorder.trace(pixel) for recorder in recorders]


def trace_of_labels(method: type[Method], values: Array, labels: Array) -> Trace:
    """For a method whose model can't be read: a trace with no components."""
    count, foreground = len(values), labels == 255
    reason = f"{method.title} says so. Its model can't be read, so only its values and labels are shown."
    if not method.repeatable:
        reason += " The labels over time are from a second run, which can differ."

    def why(index: int) -> str:
        return f"{'Foreground' if foreground[index] else 'Background'}: {reason}"

    numbers, colours = np.zeros((count, 0), np.int32), np.zeros((count, 0, 3))
    none = Mixture(numbers, colours, colours, colours, numbers, numbers, numbers > 0)
    return Trace(values, foreground, np.ones(count, bool), np.zeros(count, int), why=why, **vars(none))


class _Readings:
    """What a whole model says of one pixel after each frame."""

    def __init__(self, model: Method, x: int, y: int) -> None:
        self._method, self._read = type(model), partial(model.read, x, y)
        self._labels: list[int] = []
        self._readings: list[Reading] = []

    def add(self, label: int) -> None:
        self._labels.append(label)
        if self._method.readable:
            self._readings.append(self._read())

    def trace(self, values: Array) -> Trace:
        count = len(values)  # a failure may have ended a block early
        labels = np.array(self._labels[:count])
        if not self._method.readable:
            return trace_of_labels(self._method, values, labels)
        return Trace.of_readings(values, labels, self._readings[:count])


class _States:
    """The same for a rule that sees its neighbours, whose states can be read all at once."""

    def __init__(self, model: Any, x: int, y: int) -> None:
        self._pixels, self._index = pixels_of(model), y * model.width + x
        self._states = [self._pixels.one(self._index)]
        self._labels: list[tuple[int, int]] = []

    def add(self, label: int) -> None:
        self._states.append(self._pixels.one(self._index))
        self._labels.append((self._pixels.labels[self._index], label))

    def trace(self, values: Array) -> Trace:
        own, finals = np.array(self._labels[: len(values)]).reshape(-1, 2).T
        states = joined(self._states[: len(values) + 1])
        return History(self._pixels.runner, values, own, states, finals).as_trace()


class Recorder:
    """Takes pre-processed frames in order, and gives traces of some pixels through those seen so far.

    A method that is exact on a subset needs only their values. Any other is run whole, and read each frame.
    """

    def __init__(self, recipe: Recipe, clip: ScopedClip, pixels: Sequence[Pixel]) -> None:
        self.recipe, self._clip = recipe, clip
        self.length = 0
        places = np.array([[y * clip.width + x for x, y in pixels]])
        self._pixels, self._subset = pixels, Subset.empty(clip, places, recipe.params, len(clip))
        self._logs: dict[Pixel, _Readings | _States] = {}
        self._model = None
        if not exact_on_subsets(recipe.method):
            self._model = recipe.start(clip.height, clip.width, clip.starting_background(), clip.ignored)
            log = _States if getattr(recipe.method, "sees_neighbours", False) else _Readings
            self._logs = {pixel: log(self._model, *pixel) for pixel in pixels}

    @property
    def model_bytes(self) -> int:
        return self._model.nbytes if self._model else 0

    def take_values(self, other: "Recorder") -> None:
        """If it runs no model: go on from another's recording of the same frames and pixels."""
        self._subset.values[:], self.length = other._subset.values, other.length

    def feed(self, frames: Array) -> None:
        self._subset.fill(self.length, frames)
        if self._model is None:
            self.length += len(frames)
            return
        for frame in frames:
            with naming_the_update(self._clip):
                raw = self._model.apply(frame)
            for (x, y), log in self._logs.items():
                log.add(raw[y, x])
            self.length += 1

    def trace(self, pixel: Pixel, stop: int | None = None) -> Trace:
        subset, column = self._subset, self._pixels.index(pixel)
        values = subset.values[: self.length, 0, column][:stop].copy()
        if self._model is not None:
            return self._logs[pixel].trace(values)
        start = None if subset.start is None else subset.start[0, column]
        with naming_the_update(self._clip, subset.places[:, column:]):
            if self.recipe.method.readable:
                return self.recipe.method.trace_pixel(values, self.recipe.params, start)
            model = start_model(self.recipe, (1, 1), None if start is None else start.reshape(1, 1, 3))
            return trace_of_labels(
                self.recipe.method, values, model.apply_many(values[:, None, None]).ravel()
            )
