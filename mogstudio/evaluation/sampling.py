"""Running pixelwise methods on some of a clip's pixels, and the even sample that tuning screens on.

`estimates.py` draws its pixels by the truth and by the free memory. Tuning can't use that sample: held-out
truth must not steer a search, and a seed must give the same search on every machine.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from mogstudio.clips.scoped import ScopedClip
from mogstudio.common import Array, Progress, no_progress
from mogstudio.evaluation.metrics import count_labels
from mogstudio.evaluation.scores import Score, scoring_stream
from mogstudio.inspection.what_if import refines_whole_frames, replays_pixels
from mogstudio.methods.filters import Preprocessor, preprocessing
from mogstudio.methods.method import Method
from mogstudio.methods.parameters import Params, Stage
from mogstudio.methods.recipe import Recipe
from mogstudio.methods.threads import for_each, thread_count
from mogstudio.replay.memory import Reservation
from mogstudio.replay.stream import Stream

_Measure = Callable[[Array, int], object]
_STEP = 256
"""Frames between calls of `progress`: a few milliseconds for a built-in method."""


def why_no_sample(recipe: Recipe) -> str:
    """Why some of the pixels can't stand for the whole frames. Empty if they can."""
    if not replays_pixels(recipe.method):
        return "this method runs only on whole frames"
    if recipe.through(Stage.REFINE) != recipe:
        return "the filters on the mask need whole frames"
    if refines_whole_frames(recipe.method):
        return "the method's last step needs whole frames"
    return ""


class PixelSample:
    """One pixel, drawn at random with a fixed seed, from each square of a grid. One thread may use it.

    A pixelwise method gives these pixels their exact raw labels. Smoothing needs neighbours, so it is
    applied to the grid as a small image, which is close to the truth.

    `stream` is a `scoring_stream` of the clip, whose frames may be decoded already.
    """

    def __init__(self, scoped: ScopedClip, pixels: int = 4800, stream: Stream | None = None) -> None:
        self.scoped = scoped
        self._stream = stream or scoring_stream(scoped)
        height, width = scoped.height, scoped.width
        self.stride = max(1, round(math.sqrt(height * width / pixels)))
        random = np.random.default_rng(0)
        self.shape = math.ceil(height / self.stride), math.ceil(width / self.stride)
        tops, lefts = np.indices(self.shape) * self.stride
        rows = random.integers(tops, np.minimum(tops + self.stride, height))
        self._places = rows * width + random.integers(lefts, np.minimum(lefts + self.stride, width))
        self._ignored = None if scoped.ignored is None else scoped.ignored.ravel()[self._places]
        self._values: tuple[Params, Array] | None = None
        self._truths: dict[int, Array] = {}
        self._memory = Reservation()

    def score(self, recipes: Sequence[Recipe], progress: Progress = no_progress) -> list[Score]:
        """Each recipe's counts on the sample, for each of the clip's `truth_indices`."""
        indices = self.scoped.truth_indices

        def measure(mask: Array, index: int) -> tuple[int, ...]:
            counts = count_labels(mask, self._truths[index])
            return counts.tp, counts.fp, counts.fn, counts.tn, counts.shadow_errors

        rows = self._tally(recipes, indices, measure, progress)
        return [Score(np.array(each, np.int32).reshape(-1, 5), None) for each in rows]

    def _tally(
        self, recipes: Sequence[Recipe], indices: Sequence[int], measure: _Measure, progress: Progress
    ) -> list[list[Any]]:
        rows: dict[Recipe, list[object]] = {recipe: [] for recipe in recipes}
        models: dict[Params, dict[Recipe, list[Recipe]]] = defaultdict(lambda: defaultdict(list))
        for recipe in rows:
            if why := why_no_sample(recipe):
                raise ValueError(f"A sample can't score {recipe.name}: {why}.")
            models[preprocessing(recipe.params)][recipe.through(Stage.MODEL)].append(recipe)
        wanted, length = frozenset(indices), max(indices, default=-1) + 1
        done, total = 0, length * sum(map(len, models.values()))

        def step(values: Array, start: int, run: tuple[Method, dict[Recipe, Recipe]]) -> None:
            model, scaled = run
            frames = values[start : min(start + _STEP, length)]
            for index, (frame, raw) in enumerate(zip(frames, model.apply_many(frames), strict=True), start):
                if index in wanted:
                    for recipe, small in scaled.items():
                        rows[recipe].append(measure(small.finish(frame, raw, self._ignored), index))

        for pre, alike in models.items():
            values, groups = self._read(pre, lambda *_: progress(0, 0)), list(alike.values())
            for first in range(0, len(groups), thread_count()):
                batch = groups[first : first + thread_count()]
                runs = [
                    (
                        start_at(group[0], self.scoped, self._places),
                        {each: for_grid(each, self.stride) for each in group},
                    )
                    for group in batch
                ]
                for start in range(0, length, _STEP):
                    progress(done + start * len(runs), total)
                    for_each(partial(step, values, start), runs)
                done += length * len(runs)
        return [rows[recipe] for recipe in recipes]

    def _read(self, pre: Params, progress: Progress) -> Array:
        """The sample of every frame as models see it. The last one asked for is kept."""
        if self._values is None or self._values[0] != pre:
            stream, self._values = self._stream, None
            self._memory.resize(4 * stream.length * self._places.size)
            values, preprocess = np.empty((stream.length, *self.shape, 3), np.uint8), Preprocessor(pre)
            for block in stream.blocks():
                progress(block.start, stream.length)
                assert block.frames is not None
                values[block.start : block.start + len(block.frames)] = pixels_at(
                    preprocess(block.frames), self._places
                )
                labelled = ((index, truth) for index, truth in block.truths.items() if truth is not None)
                self._truths |= {index: truth.ravel()[self._places] for index, truth in labelled}
            self._values = pre, values
        return self._values[1]


def pixels_at(frames: Array, places: Array) -> Array:
    """Small frames of the pixels at `places`, which is an (h, w) array of flat indices."""
    return frames.reshape(len(frames), -1, 3).take(places, axis=1)


def start_at(recipe: Recipe, clip: ScopedClip, places: Array) -> Method:
    """A new model for the frames of `pixels_at`."""
    model = recipe.start(*places.shape)
    if (background := clip.starting_background()) is not None:
        model.start_from(pixels_at(recipe.seen_alone(background)[None], places)[0])
    return model


def for_grid(recipe: Recipe, stride: int) -> Recipe:
    """The recipe with its areas in pixels turned into squares of a grid."""
    sizes = {
        name: max(round(recipe.params[name] / stride**2), int(each.low))
        for name, each in recipe.parameters.items()
        if each.unit == "px" and each.stage is Stage.REFINE
    }
    return replace(recipe, params=Params({**recipe.params, **sizes}))
