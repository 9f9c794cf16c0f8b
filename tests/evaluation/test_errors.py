"""The error map and the errors by reason, against plain counts and each pixel's own trace."""

from collections import Counter

import numpy as np
import pytest

import mogstudio
from mogstudio.clips.clip import SHADOW, UNKNOWN
from mogstudio.clips.readers.arrays import ArrayClip
from mogstudio.clips.scope import Scope
from mogstudio.clips.scoped import ScopedClip
from mogstudio.errors import InputError
from mogstudio.evaluation.error_map import ErrorMap, error_maps
from mogstudio.evaluation.error_reasons import ErrorReason, error_breakdown
from mogstudio.evaluation.scores import score_sources, scoring_stream
from mogstudio.inspection.pixel_trace import scoped_trace
from mogstudio.methods.recipe import Recipe
from tests.footage import square_scene

FILTERS = {"opening": 3, "closing": 9, "blur": 0.7}


@pytest.fixture(scope="module")
def clip():
    """The square, with a flickering patch, a shadow, an unscored rim, and frames without truth."""
    frames, truths = square_scene(36)
    frames[::4, 38:44, 2:12] += 90
    frames[15:, 2:6, 40:50] //= 2
    truths[15:, 2:6, 40:50] = SHADOW
    truths[:, :, 60:] = UNKNOWN
    frames[:, 14:20, 30:33] = 230, 200, 60
    return ArrayClip(frames, {index: truths[index] for index in range(36) if index % 5 != 2}, "square")


@pytest.mark.parametrize(
    ("method", "values", "scope"),
    [
        ("stauffer-grimson", {}, Scope()),
        ("haque", {"freeze_after": 9}, Scope(ignore=(((0, 0), (20, 0), (0, 20)),))),
        ("proposed", {"N": 6, "th": 900}, Scope()),
        ("proposed", {"N": 6, **FILTERS}, Scope(first=3)),
        ("zivkovic", {}, Scope()),
        ("mog2", {}, Scope()),
    ],
)
def test_the_reasons_and_the_map_add_up_to_the_score(clip, method, values, scope):
    scoped, recipe = ScopedClip(clip, scope), Recipe.of(method, values)
    counts = score_sources(scoring_stream(scoped), [recipe])[0].counts
    breakdown, found = error_breakdown(scoped, recipe), error_maps(scoped, [recipe])[recipe]
    assert counts.fp and counts.fn
    assert (breakdown.total(True), breakdown.total(False)) == (counts.fp, counts.fn)
    assert (found.false_positives.sum(), found.misses.sum()) == (counts.fp, counts.fn)
    assert breakdown.counts.get(ErrorReason.TRUE_SHADOW, 0) == counts.shadow_errors
    assert (ErrorReason.NO_MATCH in breakdown.counts) == (method != "mog2")
    masks = mogstudio.create(method, **values).apply_many(scoped.read(0, len(scoped)))
    for reason, examples in breakdown.examples.items() if not scope.ignore else ():
        assert bool(examples) == bool(breakdown.counts[reason])
        for each in examples:
            at = each.y, each.x
            assert (
                bool(masks[each.index][at]) == reason.false_positive == (scoped.truth(each.index)[at] != 255)
            )


@pytest.mark.parametrize("method", ["stauffer-grimson", "haque", "shimada"])
def test_nothing_matched_exactly_where_a_component_is_born(clip, method):
    scoped, recipe, expected = ScopedClip(clip, Scope(crop=(0, 36, 16, 6))), Recipe.of(method), Counter()
    for y, x in np.ndindex(6, 16):
        trace = scoped_trace(scoped, recipe, (x, y))
        for index in scoped.truth_indices:
            if trace.foreground[index]:
                expected[
                    ErrorReason.NO_MATCH if index in trace.mixture(index).born else ErrorReason.OUTSIDE_B
                ] += 1
    assert len(expected) == 2
    assert +Counter(error_breakdown(scoped, recipe).counts) == expected


def test_each_step_after_the_model_gets_the_errors_that_it_made(clip):
    scoped = ScopedClip(clip, Scope())

    def reasons(**values):
        return Counter(error_breakdown(scoped, Recipe.of("proposed", {"N": 6, **values})).counts)

    plain, smoothed, filtered = (
        reasons(smoothing=False),
        reasons(th=3000),
        reasons(smoothing=False, opening=15),
    )
    assert plain[ErrorReason.SMOOTHING] == 0 < smoothed[ErrorReason.SMOOTHING]
    assert smoothed[ErrorReason.NO_MATCH] == plain[ErrorReason.NO_MATCH]
    assert smoothed[ErrorReason.ABSORBED] < plain[ErrorReason.ABSORBED] == filtered[ErrorReason.ABSORBED]
    assert plain[ErrorReason.FILTER_REMOVED] == 0 < filtered[ErrorReason.FILTER_REMOVED]


def test_a_breakdown_needs_truth():
    with pytest.raises(InputError, match="no ground truth"):
        error_breakdown(ScopedClip(ArrayClip(square_scene(3)[0]), Scope()), Recipe.of("haque"))


def test_a_hot_spot_leads_to_its_worst_pixel_in_its_longest_error():
    found, truth = ErrorMap(40, 64), np.zeros((40, 64), np.uint8)
    for index in range(0, 40, 2):
        mask = truth.copy()
        mask[37:, 61:] = 255 * (index == 0)
        mask[38, 62] = 255 * (index in (0, 4, 20, 22, 24, 26, 28, 36))
        mask[5, 5] = 255 * (index == 10)
        found.add(index, mask, truth)
    assert found.hot_spots == [(60, 36, 4, 4)]
    assert found.worst_near(60, 36) == (62, 38) and found.worst_near(9, 9) == (9, 9)
    assert [found.example(*pixel) for pixel in ((62, 38), (5, 5), (9, 9))] == [24, 10, None]
