"""What would change a pixel's label: its label at other values of each parameter, from exact replays.

## What would change this pixel

While the clip is paused, the track of each of the method's sliders is **pink where this pixel would be
foreground**, with the other values held. The studio replays the pixel from the first frame at about 100
values of each slider, or at fewer if the method is slow. A track of a model's parameter shows the model's
label. A track of smoothing or of a filter on the mask shows the final label.

The sentence then ends with a move that changes the label, such as "It would be background with S of 41 or
more." That is checked at each of the slider's 1,001 positions. It prefers a move after which the label stays
the same up to the end of the slider, then a shared slider, and then the shortest move. It leaves out filters
that are off. There is no ending if no slider changes the label by itself.

Smoothing and filters depend on the neighbours, and a replay of one pixel doesn't give those. If they could
undo the change, the sentence adds "unless smoothing fills it" or "before the steps after the model". Filters
on the frames have no track. For a method that runs only on whole frames, or whose model can't be read, only
the steps after the model have one.
"""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from mogstudio.clips.clip import FOREGROUND
from mogstudio.common import Array, Pixel, Progress, no_progress
from mogstudio.methods.parameters import Parameter, Params, Stage, Value
from mogstudio.methods.recipe import Recipe
from mogstudio.replay.engine.requests import PaneResult
from mogstudio.replay.subset import Subset, SubsetRun, refines_whole_frames, replays_pixels

POSITIONS = 1000
"""A slider's steps from end to end."""
_STRIDES = (100, 50, 10)
"""A track is replayed at every so many steps, finer and finer for as long as there is time."""
_TRACK_SECONDS, _SENTENCE_SECONDS = 0.1, 3.0
_CANDIDATES = 3


@dataclass(frozen=True)
class LabelTrack:
    """The label at some values of one parameter, with the others held."""

    parameter: Parameter
    values: tuple[float, ...]
    """Ascending."""
    foreground: tuple[bool, ...]

    @property
    def final(self) -> bool:
        """Whether these are the mask's labels. Else they are the model's, before smoothing and filters."""
        return self.parameter.stage > Stage.MODEL


@dataclass(frozen=True)
class Change:
    """The label changes at each of a slider's values from `first` to `last`, and not just beyond them."""

    parameter: Parameter
    first: float
    last: float
    foreground: bool
    caveat: str = ""

    @property
    def open_ended(self) -> bool:
        """Whether it holds to an end of the slider."""
        return self.first == self.parameter.at(0) or self.last == self.parameter.at(1)

    @property
    def sentence(self) -> str:
        parameter, first, last = self.parameter, f"{self.first:.10g}", f"{self.last:.10g}"
        if self.first == self.last:
            values = f"of {first}"
        elif self.last == parameter.at(1):
            values = f"of {first} or more"
        else:
            values = f"of {last} or less" if self.first == parameter.at(0) else f"from {first} to {last}"
        name = parameter.symbol or parameter.label.lower() or parameter.name
        label = "foreground" if self.foreground else "background"
        return f"It would be {label} with {name} {values}{self.caveat}."


@cache
def slider_values(parameter: Parameter, stride: int = 1) -> tuple[float, ...]:
    """Ascending. The top of a slider that may be unset stands for "none", and is left out."""
    end = POSITIONS if parameter.default is None else POSITIONS + 1
    return tuple(dict.fromkeys(parameter.at(step / POSITIONS) for step in range(0, end, stride)))


def with_value(recipe: Recipe, parameter: Parameter, value: Value) -> Recipe:
    """For a value from the parameter's own scale, which needs no checks."""
    return replace(recipe, params=Params({**recipe.params, parameter.name: value}))


class WhatIf:
    """One pixel at one frame, under one recipe. One thread at a time may use it.

    `result` is the frame's final one. `history` is the pixel's values as the model saw them, up to and with
    that frame, and `start` is its colour in a clean background. Without a history, only the steps after the
    model are replayed.
    """

    def __init__(
        self,
        recipe: Recipe,
        pixel: Pixel,
        result: PaneResult,
        history: Array | None = None,
        start: Array | None = None,
        ignored: Array | None = None,
    ) -> None:
        assert result.mask is not None and result.raw is not None
        self._recipe, self._result, self._ignored = recipe, result, ignored
        self._history = None if history is None else Subset.of_pixel(history, start)
        self._at = pixel[::-1]
        self._final, self._raw = bool(result.mask[self._at]), bool(result.raw[self._at] == FOREGROUND)
        self._known: dict[tuple[str, float], bool] = {}

    @property
    def parameters(self) -> list[Parameter]:
        """Those that can be replayed. Filters before the model, and most other methods, need whole frames."""
        stages = {Stage.REFINE, Stage.POST}
        if self._history is not None and replays_pixels(self._recipe.method):
            stages.add(Stage.MODEL)
        if self._ignored is not None and self._ignored[self._at]:
            return []
        return [each for each in self._recipe.parameters.values() if each.numeric and each.stage in stages]

    def track(self, parameter: Parameter, progress: Progress = no_progress) -> LabelTrack:
        """At every hundredth of the slider, or at fewer values if replays are slow."""
        started = time.thread_time()
        for stride in _STRIDES:
            track = self._labels(parameter, slider_values(parameter, stride), progress)
            if time.thread_time() - started > _TRACK_SECONDS:
                break
        return track

    def nearest_change(self, tracks: Sequence[LabelTrack], progress: Progress = no_progress) -> Change | None:
        """The least move of one slider that changes the final label, checked at all of that slider's values.

        A change that holds to the slider's end comes first, and shared sliders come before the others.
        """
        usable = [each for each in tracks if self._worth_stating(each.parameter)]
        rough = sorted(filter(None, map(self._change, usable)), key=self._rank)
        deadline = time.thread_time() + _SENTENCE_SECONDS
        exact = []
        for parameter in [each.parameter for each in rough[:_CANDIDATES]]:
            track = self._labels(parameter, slider_values(parameter), progress, deadline)
            if len(track.values) == len(slider_values(parameter)) and (change := self._change(track)):
                exact.append(change)
                if change.open_ended:
                    break
        return min(exact, key=self._rank, default=None)

    def _worth_stating(self, parameter: Parameter) -> bool:
        if parameter.stage is Stage.POST:
            return bool(self._recipe.params[parameter.name] != parameter.default)
        # The model's parameters say nothing of a label that a later step has changed.
        decides = parameter.stage is Stage.REFINE or self._raw == self._final
        return decides and parameter.tunable and parameter.default is not None

    def _labels(
        self, parameter: Parameter, values: Sequence[float], progress: Progress, deadline: float = np.inf
    ) -> LabelTrack:
        replay = self._finish if parameter.stage > Stage.MODEL else self._run_model
        labels = {}
        for done, value in enumerate(values):
            if (parameter.name, value) not in self._known:
                progress(done, len(values))
                if time.thread_time() > deadline:
                    break
                self._known[parameter.name, value] = replay(with_value(self._recipe, parameter, value))
            labels[value] = self._known[parameter.name, value]
        return LabelTrack(parameter, tuple(labels), tuple(labels.values()))

    def _run_model(self, recipe: Recipe) -> bool:
        assert self._history is not None
        return bool(SubsetRun(self._history, recipe).foreground(len(self._history.values) - 1)[0])

    def _finish(self, recipe: Recipe) -> bool:
        assert self._result.seen is not None and self._result.raw is not None
        return bool(recipe.finish(self._result.seen, self._result.raw, self._ignored)[self._at])

    def _change(self, track: LabelTrack) -> Change | None:
        """The best of the track's runs of the other label."""
        edges = np.flatnonzero(np.diff(np.r_[0, np.array(track.foreground) != self._final, 0]))
        caveat = "" if track.final else self._caveat()
        changes = [
            Change(track.parameter, track.values[start], track.values[stop - 1], not self._final, caveat)
            for start, stop in edges.reshape(-1, 2)
        ]
        now = self._recipe.params[track.parameter.name]
        elsewhere = [each for each in changes if not each.first <= now <= each.last]
        return min(elsewhere, key=self._rank, default=None)

    def _rank(self, change: Change) -> tuple[bool, bool, float]:
        parameter = change.parameter
        now = parameter.position(self._recipe.params[parameter.name])
        distance = min(abs(parameter.position(end) - now) for end in (change.first, change.last))
        return not change.open_ended, not parameter.slider, distance

    def _caveat(self) -> str:
        """Later steps depend on the neighbours' new labels, which a replay of one pixel can't give."""
        recipe, result = self._recipe, self._result
        assert result.seen is not None and result.raw is not None
        if refines_whole_frames(recipe.method) or recipe.through(Stage.REFINE) != recipe:
            return ", before the steps after the model"
        fills = self._final and recipe.method.smoothing(result.seen, result.raw, recipe.params) is not None
        return ", unless smoothing fills it" if fills else ""
