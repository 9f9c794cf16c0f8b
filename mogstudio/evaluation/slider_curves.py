"""A pane's estimated F-measure along one parameter, with the other values held.

## Curves on the sliders

Above each slider is the clip's F-measure for each pane that it drives, with the other values held. A dot
marks the best value found; click there to try it. Point at the slider for the figures. Each slider has its
own vertical scale. With no truth, a curve shows the share of foreground. The track is pink at the values that
[make the inspected pixel foreground](window.md#what-would-change-this-pixel).

A curve is an estimate at about 11 values, joined by straight lines. For a model's parameter it replays a
sixteenth of the pixels, from 4,096 to 16,384, and at least 8,192 if fewer than 20 frames have truth. A pixel
that often changes is drawn more often, and weighted less. For smoothing or a filter on the mask it finishes
256 whole frames again. A point whose margin (two standard errors) is over 0.01 is estimated again from four
times as much, and the curve stays dotted if the margin is still larger. On seven clips, the largest error in
F was 0.011 (`python -m benchmarks curves`).

A faded curve belongs to earlier settings. Curves are made only while the panes need no work. **View › Curves
on the sliders** turns them off. These have no curve, because a sample would not give a true estimate:

- The model's parameters of `scene-aware`, `mog2` and `knn`, which run only on whole frames. `zivkovic` has
  the masks of `mog2`, and has curves.
- The model's parameters while a filter on the mask is on, since the filter needs each pixel's neighbours.
- The filters on the frames.

A rule that sees its neighbours, such as `subsense`, gets its curves from exact runs over the whole clip, at
about ten values. Each point is drawn when its run ends, and the curve is dotted until the last. There is no
curve if one run takes more than 30 seconds, or if the memory budget has no room for another model. A shorter
range or a lower resolution helps.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from mogstudio.clips.scoped import ScopedClip
from mogstudio.common import Array, Progress, no_progress
from mogstudio.errors import InputError
from mogstudio.evaluation.estimates import Estimate, FrameEstimator, PixelEstimator
from mogstudio.evaluation.frame_metrics import curve, measure, total
from mogstudio.inspection.what_if import with_value
from mogstudio.methods.filters import preprocessing
from mogstudio.methods.parameters import Parameter, Params, Stage
from mogstudio.methods.recipe import Recipe
from mogstudio.methods.rule import Rule
from mogstudio.replay.engine.budget import model_bytes
from mogstudio.replay.engine.engine import Engine
from mogstudio.replay.engine.frames import Feed
from mogstudio.replay.engine.masks_at_frames import RawMasks
from mogstudio.replay.engine.score_pass import ScorePass
from mogstudio.replay.memory import Reservation, allowance
from mogstudio.replay.subset import why_no_sample

TOLERANCE = 0.01
_FIRST_POINTS = 6
_ROUNDS, _POINTS_A_ROUND = 3, 2
_FINER = 4
_SAMPLES_KEPT = 3
_ESTIMATES_KEPT = 4000
_RUN_POSITIONS = (0.125, 0.875, 0.5, 0, 0.999, 0.25, 0.75, 0.375, 0.625)
"""Where on a slider exact runs are made, in order."""
_LONGEST_RUN = 30
"""In seconds."""


@dataclass(frozen=True, eq=False)
class SliderCurve:
    """With no points, `note` says why there is no estimate."""

    points: tuple[tuple[float, Estimate], ...] = ()
    """By ascending value: F-measures, or shares of foreground if the clip has no truth."""
    bias: float = 0
    """How far the sample is from the exact figure of the pane's present setting."""
    note: str = ""
    """What the estimate was made from."""
    refined: bool = False
    growing: bool = False
    """Whether more exact points are to come."""
    exact: bool = False

    @cached_property
    def values(self) -> tuple[float, ...]:
        return tuple(value for value, _ in self.points)

    @cached_property
    def scores(self) -> tuple[float, ...]:
        return tuple(estimate.value for _, estimate in self.points)

    @cached_property
    def margin(self) -> float:
        return max([self.bias, *(estimate.margin for _, estimate in self.points)])

    @property
    def best(self) -> int:
        return int(np.argmax(self.scores))

    @property
    def flat(self) -> bool:
        """Whether no value is better than another, as far as the sample can tell."""
        return max(self.scores) - min(self.scores) < TOLERANCE / 2

    @property
    def rough(self) -> bool:
        return self.growing or self.margin > TOLERANCE


def obstacle(recipe: Recipe, parameter: Parameter) -> str:
    """Why no sample can give this curve, if none can."""
    if parameter.stage > Stage.MODEL:
        return ""
    if parameter.stage is Stage.PRE:
        return "each value would need a new pass over whole frames"
    return "" if _runs_whole(recipe, parameter) else why_no_sample(recipe)


def _runs_whole(recipe: Recipe, parameter: Parameter) -> bool:
    """A rule that sees its neighbours has no sample, so each point of its curve is an exact run."""
    method = recipe.method
    sees_neighbours = issubclass(method, Rule) and method.sees_neighbours and method.compiled
    return sees_neighbours and parameter.stage is Stage.MODEL


class SliderCurves:
    """For the panes of an engine, once their score passes are complete. One thread at a time may use it."""

    def __init__(self, engine: Engine, clip: ScopedClip) -> None:
        self._engine, self.clip = engine, clip
        self._samples: dict[tuple[Params, int], PixelEstimator] = {}
        self._known: dict[tuple[Recipe, int], Estimate] = {}
        """By the sample's scale, which is 0 for whole frames."""
        engine.frames.workers.on_close(self._release)

    def along(
        self,
        recipe: Recipe,
        parameter: Parameter,
        progress: Progress = no_progress,
        rough: SliderCurve | None = None,
    ) -> SliderCurve:
        """The curve of a pane's recipe. It calls `progress` every few milliseconds.

        Given that curve as `rough`, it estimates the doubtful points again, from a larger sample.
        A curve of exact runs gains one point instead.
        """
        progress(0, 0)
        if why := obstacle(recipe, parameter):
            return SliderCurve(note=why)
        score_pass = self._engine.score_pass(recipe, self.clip)
        if not (score_pass and score_pass.complete):
            return SliderCurve(note="the pane has no score for the whole clip")
        if math.isnan(exact := self._figure(score_pass.rows)):
            return SliderCurve(note="the truth has no foreground")
        if _runs_whole(recipe, parameter):
            self._known[recipe, 0] = Estimate(exact)
            return self._grown(recipe, parameter, score_pass, rough or SliderCurve(), progress)
        source = self._from_pixels if parameter.stage is Stage.MODEL else self._from_frames

        def at(values: Sequence[float]) -> list[Estimate]:
            return estimate([with_value(recipe, parameter, value) for value in values])

        try:
            estimate, note = source(recipe, score_pass, _FINER if rough else 1, progress)
            found = dict(rough.points) if rough else _explore(parameter, at)
            if rough:
                doubtful = [value for value in found if max(found[value].margin, rough.bias) > TOLERANCE]
                found |= zip(doubtful, at(doubtful), strict=True)
            bias = abs(estimate([recipe])[0].value - exact)
        except InputError as error:
            return SliderCurve(note=str(error).rstrip("."))
        if not found:
            return SliderCurve(note="the sample has no true foreground")
        note = f"up to {note}" if rough else note
        return SliderCurve(tuple(found.items()), bias, note, refined=bool(rough))

    def _release(self) -> None:
        self._samples = {}

    def _figure(self, rows: Array) -> float:
        if not len(self.clip.truth_indices):
            return float(curve(rows, "Foreground share").mean())
        f_measure = total(rows).f_measure
        return math.nan if f_measure is None else f_measure

    def _grown(
        self,
        recipe: Recipe,
        parameter: Parameter,
        score_pass: ScorePass,
        before: SliderCurve,
        progress: Progress,
    ) -> SliderCurve:
        assert score_pass.run is not None
        if not parameter.tunable:
            return SliderCurve(note="it isn't a value to tune")
        if (score_pass.run.pace or 0) * len(self.clip) > _LONGEST_RUN and not before.points:
            return SliderCurve(note=f"each value would need a run of more than {_LONGEST_RUN} seconds")
        if (size := model_bytes(self.clip, recipe)) > allowance():
            return SliderCurve(note="the memory budget has no room for another model")
        found = dict(before.points)
        values = dict.fromkeys([recipe.params[parameter.name], *map(parameter.at, _RUN_POSITIONS)])
        missing = [value for value in values if value is not None and value not in found]
        try:
            with Reservation(size):
                for value in missing[: 1 if found else 2]:
                    found[value] = self._run(with_value(recipe, parameter, value), score_pass, progress)
        except InputError as error:
            return SliderCurve(note=str(error).rstrip("."))
        points, growing = tuple(sorted(found.items())), any(value not in found for value in missing)
        return SliderCurve(points, note=f"{len(points)} exact runs", growing=growing, exact=True)

    def _run(self, recipe: Recipe, score_pass: ScorePass, progress: Progress) -> Estimate:
        if (recipe, 0) not in self._known:
            clip = self.clip
            rows: list[tuple[float, ...]] = []
            model = recipe.start(clip.height, clip.width, clip.starting_background(), clip.ignored)
            for block in self._engine.frames.between(Feed(preprocessing(recipe.params)), 0, len(clip)):
                for seen in block:
                    progress(len(rows), len(clip))
                    mask = recipe.finish(seen, model.apply(seen), clip.ignored)
                    rows.append(measure(seen, mask, None, score_pass.truth.at(len(rows))))
            self._known[recipe, 0] = Estimate(self._figure(np.array(rows)))
        return self._known[recipe, 0]

    def _from_pixels(
        self, recipe: Recipe, score_pass: ScorePass, scale: int, progress: Progress
    ) -> tuple[Callable[[Sequence[Recipe]], list[Estimate]], str]:
        pre = preprocessing(recipe.params)
        sample = self._samples.pop((pre, scale), None)
        self._samples = dict(list(self._samples.items())[1 - _SAMPLES_KEPT :])
        if sample is None:
            sample = PixelEstimator(self._engine.cached(self.clip), score_pass.truth.at, pre, scale, progress)
        self._samples[pre, scale] = sample
        if len(self._known) > _ESTIMATES_KEPT:
            self._known.clear()

        def estimate(recipes: Sequence[Recipe]) -> list[Estimate]:
            if new := [each for each in recipes if (each, scale) not in self._known]:
                for each, found in zip(new, sample.estimates(new, progress), strict=True):
                    self._known[each, scale] = found
            return [self._known[each, scale] for each in recipes]

        return estimate, f"{sample.size:,} pixels"

    def _from_frames(
        self, recipe: Recipe, score_pass: ScorePass, scale: int, progress: Progress
    ) -> tuple[Callable[[Sequence[Recipe]], list[Estimate]], str]:
        sample = FrameEstimator(self.clip, score_pass.truth.at, score_pass.rows, scale)
        assert score_pass.run is not None
        raws = RawMasks(self._engine.cached(self.clip), score_pass.run, sample.indices, progress)
        pre = preprocessing(recipe.params)

        def frame_at(index: int) -> tuple[Array, Array]:
            return self._engine.frames.frame(index, pre), raws[index]

        note = "1 frame" if len(sample.indices) == 1 else f"{len(sample.indices):,} frames"
        return partial(sample.estimates, frame_at=frame_at, progress=progress), note


def _explore(
    parameter: Parameter, estimate: Callable[[list[float]], list[Estimate]]
) -> dict[float, Estimate]:
    """Estimates by ascending value: evenly spaced at first, then where it is steep, then beside the best."""
    last = 1 if parameter.default is not None else 0.999
    values = [parameter.at(last * step / (_FIRST_POINTS - 1)) for step in range(_FIRST_POINTS)]
    if isinstance(parameter.default, int | float):
        values.append(parameter.default)
    found: dict[float, Estimate] = {}
    for done in range(1 + _ROUNDS):
        values = list(dict.fromkeys(values))
        found |= dict(zip(values, estimate(values), strict=True))
        found = {value: found[value] for value in sorted(found) if not math.isnan(found[value].value)}
        scores = np.array([each.value for each in found.values()])
        if len(found) < 2 or np.ptp(scores) < TOLERANCE / 2:
            break
        positions = np.array([parameter.position(value) for value in found])
        steps, beside_best = np.abs(np.diff(scores)), np.maximum(scores[1:], scores[:-1]) == scores.max()
        if done > 1 and steps[beside_best].max() < 2 * TOLERANCE:
            break
        worth = np.diff(positions) * np.where(beside_best, steps + np.ptp(scores) / 2, steps)
        if done:
            worth[beside_best] += 1
        middles = [parameter.at(float(positions[gap : gap + 2].mean())) for gap in np.argsort(-worth)]
        if not (values := [each for each in middles if each not in found][:_POINTS_A_ROUND]):
            break
    return found
