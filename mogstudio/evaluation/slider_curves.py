"""A pane's estimated F-measure along one parameter, with the other values held."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from mogstudio.clips.scoped import ScopedClip
from mogstudio.common import Array, Progress, no_progress
from mogstudio.errors import InputError
from mogstudio.evaluation.estimates import Estimate, FrameEstimator, PixelEstimator
from mogstudio.evaluation.frame_metrics import curve, total
from mogstudio.inspection.what_if import refines, replays_pixels, with_value
from mogstudio.methods.filters import preprocessing
from mogstudio.methods.parameters import Parameter, Params, Stage
from mogstudio.methods.recipe import Recipe
from mogstudio.replay.engine.replay import Replay
from mogstudio.replay.engine.score_pass import ScorePass

TOLERANCE = 0.01
_FIRST_POINTS = 6
_ROUNDS, _POINTS_A_ROUND = 2, 2
_SAMPLES_KEPT = 3
_ESTIMATES_KEPT = 4000


@dataclass(frozen=True)
class SliderCurve:
    """With no values, `note` says why there is no estimate."""

    values: tuple[float, ...] = ()
    """Ascending."""
    scores: tuple[float, ...] = ()
    """F-measures, or shares of foreground if the clip has no truth."""
    margin: float = 0
    note: str = ""
    """What the estimate was made from."""

    @property
    def best(self) -> int:
        return int(np.argmax(self.scores))

    @property
    def flat(self) -> bool:
        """Whether no value is better than another, as far as the sample can tell."""
        return max(self.scores) - min(self.scores) < TOLERANCE / 2

    @property
    def rough(self) -> bool:
        return self.margin > TOLERANCE


def obstacle(recipe: Recipe, parameter: Parameter) -> str:
    """Why no sample can give this curve, if none can."""
    method = recipe.method
    if parameter.stage > Stage.MODEL:
        return ""
    if parameter.stage is Stage.PRE:
        return "each value would need a new pass over whole frames"
    if not replays_pixels(method):
        return "this method runs only on whole frames"
    if recipe.through(Stage.REFINE) != recipe:
        return "the filters on the mask need whole frames"
    return "the method's last step needs whole frames" if refines(method) and not method.smooths else ""


class SliderCurves:
    """For the panes of a replay, once their score passes are complete. One thread at a time may use it."""

    def __init__(self, replay: Replay, clip: ScopedClip) -> None:
        self._replay, self.clip = replay, clip
        self._samples: dict[Params, PixelEstimator] = {}
        self._known: dict[Recipe, Estimate] = {}

    def along(self, recipe: Recipe, parameter: Parameter, progress: Progress = no_progress) -> SliderCurve:
        """The curve of a pane's recipe. It calls `progress` every few milliseconds."""
        progress(0, 0)
        if why := obstacle(recipe, parameter):
            return SliderCurve(note=why)
        if not self._replay.fits:
            return SliderCurve(note="the clip doesn't fit in memory")
        score_pass = self._replay.score_pass(recipe, self.clip)
        if not (score_pass and score_pass.complete):
            return SliderCurve(note="the pane has no score for the whole clip")
        if math.isnan(exact := self._exact(score_pass)):
            return SliderCurve(note="the truth has no foreground")
        source = self._from_pixels if parameter.stage is Stage.MODEL else self._from_frames
        try:
            estimate, note = source(recipe, score_pass, progress)
            found = _explore(
                parameter, lambda values: estimate([with_value(recipe, parameter, v) for v in values])
            )
            # The present setting's exact figure shows what the sampling's margin can't, such as a bias.
            margin = max(
                [abs(estimate([recipe])[0].value - exact), *(each.margin for each in found.values())]
            )
        except InputError as error:
            return SliderCurve(note=str(error).rstrip("."))
        if not found:
            return SliderCurve(note="the sample has no true foreground")
        return SliderCurve(tuple(found), tuple(each.value for each in found.values()), margin, note)

    def _exact(self, score_pass: ScorePass) -> float:
        if not len(self.clip.truth_indices):
            return float(curve(score_pass.rows, "Foreground share").mean())
        f_measure = total(score_pass.rows).f_measure
        return math.nan if f_measure is None else f_measure

    def _from_pixels(
        self, recipe: Recipe, score_pass: ScorePass, progress: Progress
    ) -> tuple[Callable[[Sequence[Recipe]], list[Estimate]], str]:
        pre = preprocessing(recipe.params)
        sample = self._samples.pop(pre, None)
        self._samples = dict(list(self._samples.items())[1 - _SAMPLES_KEPT :])
        if sample is None:
            sample = PixelEstimator(self._replay.cached(self.clip), score_pass.truth.at, pre, progress)
        self._samples[pre] = sample
        if len(self._known) > _ESTIMATES_KEPT:
            self._known.clear()

        def estimate(recipes: Sequence[Recipe]) -> list[Estimate]:
            if new := [each for each in recipes if each not in self._known]:
                self._known |= dict(zip(new, sample.estimates(new, progress), strict=True))
            return [self._known[each] for each in recipes]

        return estimate, f"{sample.size:,} pixels"

    def _from_frames(
        self, recipe: Recipe, score_pass: ScorePass, progress: Progress
    ) -> tuple[Callable[[Sequence[Recipe]], list[Estimate]], str]:
        run, sample = score_pass.run, FrameEstimator(self.clip, score_pass.truth.at, score_pass.rows)

        def frame_at(index: int) -> tuple[Array, Array]:
            if run is None or (raw := run.raw(index)) is None:
                raise InputError("the pane's masks don't all fit in memory")
            return self._replay.frames.frame(index, run.feed.pre), raw

        note = f"{len(sample.indices):,} frame{'s' * (len(sample.indices) != 1)}"
        return partial(sample.estimates, frame_at=frame_at, progress=progress), note


def _explore(
    parameter: Parameter, estimate: Callable[[list[float]], list[Estimate]]
) -> dict[float, Estimate]:
    """Estimates by ascending value: evenly spaced at first, then beside the best and where it is steep."""
    last = 1 if parameter.default is not None else 0.999
    values = [parameter.at(last * step / (_FIRST_POINTS - 1)) for step in range(_FIRST_POINTS)]
    values += [parameter.default] if isinstance(parameter.default, int | float) else []
    found: dict[float, Estimate] = {}
    for _ in range(1 + _ROUNDS):
        values = list(dict.fromkeys(values))
        found |= dict(zip(values, estimate(values), strict=True))
        found = {value: found[value] for value in sorted(found) if not math.isnan(found[value].value)}
        scores = np.array([each.value for each in found.values()])
        if len(found) < 2 or np.ptp(scores) < TOLERANCE / 2:
            break
        positions = np.array([parameter.position(value) for value in found])
        beside_best = np.maximum(scores[1:], scores[:-1]) == scores.max()
        worth = np.diff(positions) * (np.abs(np.diff(scores)) + beside_best * np.ptp(scores) / 2)
        middles = [parameter.at(float(positions[gap : gap + 2].mean())) for gap in np.argsort(-worth)]
        if not (values := [each for each in middles if each not in found][:_POINTS_A_ROUND]):
            break
    return found
