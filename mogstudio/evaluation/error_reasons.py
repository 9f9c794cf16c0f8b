"""A method's false positives and misses on a clip, each put down to the step that caused it.

## Where the errors are

**Errors over the whole clip** is a view in each pane's menu (Shift+E for all panes). Orange is false
positives, and blue is misses. Brightness is the square root of the number of wrong frames, and the legend
gives the number for full brightness. Green boxes mark up to five hot spots. Click in one to inspect its worst
pixel, in the middle of that pixel's longest run of errors. Outside the boxes, and when zoomed in, a click
takes exactly the pixel that you point at.

**Differences from** another pane is in the same menu. It shows, at this frame, what only this pane calls
foreground, what only the other does, and what both do. D goes to the next frame where two methods differ.
Exports show both views as on screen. Their names in files and for `--view` are `error-map` and
`differences-N`, where N is the other pane's place when it was added, from 1.

**Measure › Errors by reason** gives one cause for each wrong pixel of each frame of the selected pane. The
two totals are the FP and FN of its score. Click a reason to go to an example, and again for one from another
part of the clip. A false positive gets the first of these that applies:

- **A shadow in the truth.** Shadows count as background.
- **Filled by a filter,** or by smoothing.
- **Matched a component outside B.** The model knew the colour, but not as background.
- **Nothing matched.** The colour lay outside every gate.

A miss gets one of these:

- **Removed by a filter,** or by smoothing.
- **Taken for a shadow.**
- **Absorbed into B.** The model has learnt the object, or the object looks like the background.

**The method's own test** is the reason if the method has no gates, if they don't explain the label, or in the
first frame.

This works for any [rule](../change-a-method.md) that has a `gate`. That function runs in Python, so a rule
takes several times as long as the three built-in mixtures.
"""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum
from functools import partial

import numpy as np

from mogstudio.clips.clip import FOREGROUND, SHADOW
from mogstudio.clips.scoped import ScopedClip
from mogstudio.common import Array, Progress, no_progress
from mogstudio.evaluation.error_map import wrong_places
from mogstudio.evaluation.scores import check_scorable
from mogstudio.methods.method import Method
from mogstudio.methods.parameters import Stage
from mogstudio.methods.recipe import Recipe
from mogstudio.replay.engine.requests import PaneRequest, PaneResult
from mogstudio.replay.memory import Reservation
from mogstudio.replay.stream import Stream

_Matches = Callable[[Array], Array]
_EXAMPLES = 8
_PLACES_AT_ONCE = 2048
"""A rule's gates are worked out in Python, and the work must be able to stop between parts of a frame."""
_ROUNDING = 1e-6
"""A model and its readings round differently, so a value this near to a gate is taken as its label says."""


class ErrorReason(Enum):
    """Whether it is a false positive (or else a miss), its title, and its meaning."""

    NO_MATCH = True, "Nothing matched", "The colour lay outside the gate of every component."
    OUTSIDE_B = (
        True,
        "Matched a component outside B",
        "The model knew the colour, but its component was not in the background set B.",
    )
    OWN_FOREGROUND = True, "The method's own test", "The model said foreground, and no gate explains it."
    SMOOTHING = True, "Filled by smoothing", "The model said background, and its last step filled the pixel."
    FILTER_FILLED = True, "Filled by a filter", "A filter on the mask turned background into foreground."
    TRUE_SHADOW = (
        True,
        "A shadow in the truth",
        "The truth marks a shadow, which counts as background. These pixels are in no other row.",
    )
    ABSORBED = (
        False,
        "Absorbed into B",
        "The colour matched the background set B: the object was learnt, or looks like the background.",
    )
    OWN_BACKGROUND = False, "The method's own test", "The model said background, and no gate explains it."
    TAKEN_FOR_SHADOW = False, "Taken for a shadow", "The method marked a shadow, which counts as background."
    REFINED_AWAY = False, "Removed by smoothing", "The model said foreground, and its last step removed that."
    FILTER_REMOVED = False, "Removed by a filter", "A filter on the mask turned foreground into background."

    def __init__(self, false_positive: bool, title: str, meaning: str) -> None:
        self.false_positive, self.title, self.meaning = false_positive, title, meaning


@dataclass(frozen=True)
class Example:
    index: int
    x: int
    y: int


@dataclass(frozen=True)
class Breakdown:
    """Every wrong pixel of every frame with truth is counted once, so the sums are the score's FP and FN."""

    counts: dict[ErrorReason, int]
    """In the order of `ErrorReason`. A usual reason for this method is listed even with a count of 0."""
    examples: dict[ErrorReason, list[Example]]
    """From different parts of the clip, beginning with the frame that has most errors of the kind."""

    def total(self, false_positive: bool) -> int:
        return sum(count for reason, count in self.counts.items() if reason.false_positive == false_positive)


def error_breakdown(scoped: ScopedClip, recipe: Recipe, progress: Progress = no_progress) -> Breakdown:
    check_scorable(scoped)
    progress(0, 0)
    rows = {index: row for row, index in enumerate(scoped.truth_indices)}
    gated = _has_gates(recipe)
    counts = dict.fromkeys(_usual_reasons(recipe, gated), 0)
    worst: dict[ErrorReason, dict[int, tuple[int, Example]]] = {reason: {} for reason in ErrorReason}
    background = scoped.starting_background(progress)
    # This model stays one frame behind the stream's, so it is the one that labelled the frame.
    model = recipe.start(scoped.height, scoped.width, background, scoped.ignored) if gated else None
    stream = Stream(scoped, range(max(rows) + 1), with_truth=True)
    with Reservation() as memory:
        for moment in stream.results([PaneRequest(recipe)], progress):
            index, (result,) = moment.index, moment.results
            report = partial(progress, index, stream.length)
            report()
            if index in rows and moment.truth is not None:
                started = index > 0 or background is not None
                judge = partial(_matches, model, result.seen, report) if model and started else None
                for reason, places in _by_reason(recipe, result, moment.truth, scoped.ignored, judge).items():
                    part = rows[index] * _EXAMPLES // len(rows)
                    if len(places):
                        counts[reason] = counts.get(reason, 0) + len(places)
                    if len(places) > worst[reason].get(part, (0,))[0]:
                        y, x = divmod(int(places[len(places) // 2]), scoped.width)
                        worst[reason][part] = len(places), Example(index, x, y)
            if model:
                model.apply(result.seen)
                memory.resize(model.nbytes)
    listed = [reason for reason in ErrorReason if reason in counts]
    ranked = {reason: sorted(worst[reason].values(), key=lambda each: -each[0]) for reason in listed}
    examples = {reason: [example for _, example in found] for reason, found in ranked.items()}
    return Breakdown({reason: counts[reason] for reason in listed}, examples)


def _has_gates(recipe: Recipe) -> bool:
    """Whether a pixel's label follows from components that have gates."""
    method, values = recipe.method, np.full((3, 3), 128, np.uint8)
    if not (method.pixelwise and method.readable):
        return False
    return bool(method.trace_pixel(values, recipe.params).gates.any())


def _usual_reasons(recipe: Recipe, gated: bool) -> list[ErrorReason]:
    usual = (
        [ErrorReason.NO_MATCH, ErrorReason.ABSORBED]
        if gated
        else [ErrorReason.OWN_FOREGROUND, ErrorReason.OWN_BACKGROUND]
    )
    if gated and recipe.method.count_map:
        usual.append(ErrorReason.OUTSIDE_B)
    if recipe.method.smooths:
        usual.append(ErrorReason.SMOOTHING)
    return usual


def _by_reason(
    recipe: Recipe, result: PaneResult, truth: Array, ignored: Array | None, matches: _Matches | None
) -> dict[ErrorReason, Array]:
    """One frame's wrong places. Each reason in turn takes its own from those that are left."""
    assert result.mask is not None and result.raw is not None and result.seen is not None
    filtered = recipe.through(Stage.REFINE) != recipe
    refined = (recipe.refine(result.seen, result.raw, ignored) if filtered else result.mask).ravel()
    raw, found = result.raw.ravel(), {}

    def take(reason: ErrorReason, places: Array, chosen: Array) -> Array:
        found[reason] = places[chosen]
        return places[~chosen]

    extra, missed = wrong_places(result.mask, truth)
    extra = take(ErrorReason.TRUE_SHADOW, extra, truth.ravel()[extra] == SHADOW)
    extra = take(ErrorReason.FILTER_FILLED, extra, refined[extra] == 0)
    extra = take(ErrorReason.SMOOTHING, extra, raw[extra] != FOREGROUND)
    if matches and len(extra):
        in_b, outside_b = matches(extra)
        found[ErrorReason.NO_MATCH] = extra[~(in_b | outside_b)]
        found[ErrorReason.OUTSIDE_B] = extra[outside_b]
        extra = extra[in_b & ~outside_b]
    found[ErrorReason.OWN_FOREGROUND] = extra
    missed = take(ErrorReason.FILTER_REMOVED, missed, refined[missed] != 0)
    missed = take(ErrorReason.REFINED_AWAY, missed, raw[missed] == FOREGROUND)
    missed = take(ErrorReason.TAKEN_FOR_SHADOW, missed, raw[missed] == SHADOW)
    found[ErrorReason.ABSORBED if matches else ErrorReason.OWN_BACKGROUND] = missed
    return found


def _matches(model: Method, frame: Array, report: Callable[[], None], places: Array) -> Array:
    """(2, n): which of these foreground pixels match a component in B, and which match one outside it."""
    parts = []
    for first in range(0, len(places), _PLACES_AT_ONCE):
        report()
        parts.append(_test_gates(model, frame, places[first : first + _PLACES_AT_ONCE]))
    return np.hstack(parts)


def _test_gates(model: Method, frame: Array, places: Array) -> Array:
    counts, mixture = model.mixtures_at(places)
    owners = np.arange(len(places)).repeat(counts)
    offsets = np.abs(frame.reshape(-1, 3)[places[owners]] - mixture.means.astype(float))
    distances = np.linalg.norm(offsets, axis=1, keepdims=True) if model.spherical else offsets
    members = mixture.in_background.astype(bool)
    gates = mixture.gates * np.where(members, 1 - _ROUNDING, 1)[:, None]
    matched = (distances <= gates).all(axis=1)
    found = np.zeros((2, len(places)), bool)
    found[0, owners[matched & members]] = found[1, owners[matched & ~members]] = True
    return found
