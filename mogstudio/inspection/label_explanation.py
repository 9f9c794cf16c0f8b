"""A pixel's final label in words: the model's reason, what happened after it, and what the truth says."""

from dataclasses import dataclass
from functools import partial

from mogstudio.clips.clip import BACKGROUND, FOREGROUND, SHADOW
from mogstudio.common import Array, Pixel
from mogstudio.methods.filters import FILTERS
from mogstudio.methods.parameters import Parameter, Stage
from mogstudio.methods.readings import Trace, Why
from mogstudio.methods.recipe import Recipe
from mogstudio.replay.engine.requests import PaneResult

SMOOTHING = "smoothing"
IGNORED = "an ignored region"
SOME_STEP = "a step after the model"
"""Smoothing or a filter: `find_cause` tells which."""
_POST_FILTERS = [each for each in FILTERS if each.stage is Stage.POST]


@dataclass(frozen=True)
class FinalLabel:
    """What became of a pixel once the whole mask was finished."""

    foreground: bool
    truth: int | None = None
    cause: str = SMOOTHING
    """What changed the model's label, if anything did."""


@dataclass(frozen=True)
class LabelExplanation:
    foreground: bool
    reason: str
    """It follows the label and a colon."""
    remark: str = ""
    correct: bool | None = None
    """None where no truth counts."""
    channel: int | None = None
    """The one whose numbers the reason gives, if any. Red is 0."""

    @property
    def label(self) -> str:
        return _label(self.foreground).capitalize()

    @property
    def text(self) -> str:
        return f"{self.label}: {self.reason} {self.remark}".rstrip()


def explain(trace: Trace, index: int, outcome: FinalLabel | None, why: str = "") -> LabelExplanation:
    """Without an outcome the verdict is the model's own, and says so. `why` stands in for the trace's."""
    raw = bool(trace.foreground[index])
    why = why or trace.why(index)
    verdict = partial(LabelExplanation, channel=why.channel if isinstance(why, Why) else None)
    opening, _, reason = why.partition(": ")
    if opening.lower() != _label(raw):
        reason = f"{opening.lower()}: {reason}"
    if outcome is None:
        return verdict(raw, reason, "The final mask is not ready yet.")
    if outcome.foreground != raw or outcome.cause == IGNORED:
        reason = f"{_change(outcome)}. The model itself said {_label(raw)}: {reason}"
    if outcome.truth is None or outcome.cause == IGNORED:
        return verdict(outcome.foreground, reason)
    if outcome.truth not in (BACKGROUND, SHADOW, FOREGROUND):
        return verdict(outcome.foreground, reason, "The truth leaves this pixel unscored.")
    correct = outcome.foreground == (outcome.truth == FOREGROUND)
    truly = "shadow, which is background" if outcome.truth == SHADOW else _label(outcome.truth == FOREGROUND)
    remark = "The truth agrees." if correct else f"The truth disagrees: it says {truly}."
    return verdict(outcome.foreground, reason, remark, correct)


def outcome_at(
    recipe: Recipe, result: PaneResult, truth: Array | None, pixel: Pixel, ignored: Array | None
) -> FinalLabel | None:
    """None until the masks are final. It only looks up one pixel, so the GUI thread may call it."""
    if not result.final or result.mask is None or result.raw is None:
        return None
    x, y = pixel
    foreground, cause = bool(result.mask[y, x]), SMOOTHING
    if ignored is not None and ignored[y, x]:
        cause = IGNORED
    elif foreground != (result.raw[y, x] == FOREGROUND) and _filters_in_use(recipe):
        cause = SOME_STEP
    return FinalLabel(foreground, None if truth is None else int(truth[y, x]), cause)


def find_cause(recipe: Recipe, result: PaneResult, pixel: Pixel, ignored: Array | None) -> str:
    """The last step to change this pixel's label. It finishes the whole mask again, a step at a time."""
    assert result.raw is not None and result.seen is not None
    x, y = pixel
    label, cause = result.raw[y, x] == FOREGROUND, SMOOTHING
    names = {each.name: f"the {each.label.lower().removesuffix(' filter')} filter" for each in _POST_FILTERS}
    for step, mask in recipe.finishing_steps(result.seen, result.raw, ignored):
        if label != (mask[y, x] > 0):
            label, cause = not label, names.get(step, SMOOTHING)
    return cause


def _filters_in_use(recipe: Recipe) -> list[Parameter]:
    return [each for each in _POST_FILTERS if recipe.params[each.name] != each.default]


def _change(outcome: FinalLabel) -> str:
    if outcome.cause == IGNORED:
        return f"the pixel is in {IGNORED}"
    return f"{'filled in' if outcome.foreground else 'removed'} by {outcome.cause}"


def _label(foreground: bool) -> str:
    return "foreground" if foreground else "background"
