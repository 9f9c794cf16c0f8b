"""The sliders' curves against exact runs."""

from contextlib import contextmanager

import numpy as np
import pytest

import mogstudio
from mogstudio.clips.readers.arrays import ArrayClip
from mogstudio.clips.scope import CleanStart, Scope
from mogstudio.clips.scoped import ScopedClip
from mogstudio.errors import Cancelled
from mogstudio.evaluation.frame_metrics import measure
from mogstudio.evaluation.scores import score_sources, scoring_stream
from mogstudio.evaluation.slider_curves import TOLERANCE, SliderCurves
from mogstudio.methods.recipe import Recipe
from mogstudio.replay.engine.engine import Engine
from mogstudio.replay.engine.requests import PaneRequest, Request
from tests.footage import square_clip, square_scene


@contextmanager
def curves_of(clip, recipe):
    engine = Engine(clip, 2**29, measure, lambda _: None, print, synchronous=True)
    try:
        engine.show(Request(clip, 0, (PaneRequest(recipe),)))
        source = SliderCurves(engine, clip)
        yield lambda name, *more, **named: source.along(recipe, recipe.parameters[name], *more, **named)
    finally:
        engine.close()


def exact_scores(clip, recipe, name, values):
    recipes = [recipe.with_values({name: value}) for value in values]
    return [score.counts.f_measure for score in score_sources(scoring_stream(clip), recipes)]


@pytest.mark.parametrize(
    ("method", "values", "name"),
    [
        ("haque", {"blur": 1, "temporal": 2}, "S"),
        ("proposed", {"N": 5, "th": 500}, "T"),
        ("proposed", {"N": 5, "median": 3}, "th"),
        ("running-average", {}, "alpha"),
        ("mog2", {}, "opening"),
    ],
)
def test_a_clip_smaller_than_the_sample_gets_exact_curves(method, values, name):
    scope = Scope(ignore=(((0, 0), (25, 0), (0, 25)),), start_from=CleanStart("median"))
    clip, recipe = ScopedClip(square_clip(30, labelled=range(4, 26)), scope), Recipe.of(method, values)
    with curves_of(clip, recipe) as along:
        curve = along(name)
    assert list(curve.values) == sorted(curve.values) and not curve.rough
    np.testing.assert_allclose(curve.scores, exact_scores(clip, recipe, name, curve.values))


@pytest.mark.parametrize("name", ["S", "th"])
def test_a_sample_is_within_the_tolerance(name):
    clip = ScopedClip(mogstudio.open_clip("demo:"), Scope(last=299, scale=0.5))
    recipe = Recipe.of("proposed")
    with curves_of(clip, recipe) as along:
        curve = along(name)
    exact = exact_scores(clip, recipe, name, curve.values)
    assert curve.margin > 0 and not curve.flat
    np.testing.assert_allclose(curve.scores, exact, atol=TOLERANCE)
    assert exact[curve.best] > max(exact) - TOLERANCE


@pytest.mark.parametrize("scale", [1, 2])
@pytest.mark.parametrize("name", ["S", "N"])
def test_a_curve_that_smoothing_shapes_is_within_the_tolerance_or_rough(data, name, scale):
    """At the larger size, not even the larger sample holds every pixel."""
    source = mogstudio.open_clip(data / "made" / "pale-animal")
    frames = source.read(0, len(source)).repeat(scale, 1).repeat(scale, 2)
    truths = {index: source.truth(index).repeat(scale, 0).repeat(scale, 1) for index in source.truth_indices}
    clip, recipe = ScopedClip(ArrayClip(frames, truths), Scope()), Recipe.of("proposed")
    with curves_of(clip, recipe) as along:
        first = along(name)
        refined = along(name, rough=first)
    errors = [
        np.abs(np.subtract(curve.scores, exact_scores(clip, recipe, name, curve.values))).max()
        for curve in (first, refined)
    ]
    assert first.rough or errors[0] <= TOLERANCE
    assert (refined.rough and scale > 1) or errors[1] <= TOLERANCE


def test_a_rough_curve_is_refined_from_a_larger_sample(monkeypatch):
    monkeypatch.setattr("mogstudio.evaluation.estimates._PIXELS", (800, 800))
    clip, recipe = ScopedClip(square_clip(12), Scope()), Recipe.of("haque", {"V0": 2})
    with curves_of(clip, recipe) as along:
        first = along("S")
        second = along("S", rough=first)
    assert first.rough and second.refined and not second.rough and second.values == first.values
    np.testing.assert_allclose(second.scores, exact_scores(clip, recipe, "S", second.values), atol=TOLERANCE)


@pytest.mark.parametrize("name", ["V0", "closing"])
def test_without_truth_a_curve_is_the_share_of_foreground(name):
    frames, recipe = square_scene(20)[0], Recipe.of("haque")
    with curves_of(ScopedClip(ArrayClip(frames), Scope()), recipe) as along:
        curve = along(name)
    shares = [
        (mogstudio.create("haque", **{name: each}).apply_many(frames) > 0).mean() for each in curve.values
    ]
    np.testing.assert_allclose(curve.scores, shares)


@pytest.mark.parametrize(
    ("method", "values", "name", "cause"),
    [
        ("knn", {}, "samples", "only on whole frames"),
        ("haque", {"median": 3}, "S", "filters on the mask"),
        ("haque", {}, "blur", "new pass"),
    ],
)
def test_where_no_sample_will_do_it_says_why(method, values, name, cause):
    with curves_of(ScopedClip(square_clip(5), Scope()), Recipe.of(method, values)) as along:
        curve = along(name)
    assert not curve.values and cause in curve.note


def test_a_cancelled_curve_leaves_the_next_one_whole():
    clip, recipe, calls = ScopedClip(square_clip(12), Scope()), Recipe.of("haque"), iter(range(30))

    def progress(done, total):
        if next(calls, None) is None:
            raise Cancelled

    with curves_of(clip, recipe) as along:
        with pytest.raises(Cancelled):
            along("S", progress)
        curve = along("S")
    np.testing.assert_allclose(curve.scores, exact_scores(clip, recipe, "S", curve.values))
