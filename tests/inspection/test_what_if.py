"""What would change a pixel, against fresh runs over whole frames."""

import numpy as np
import pytest

import mogstudio
from mogstudio.inspection.what_if import Change, WhatIf, slider_values
from mogstudio.methods.mixtures.declarations import S, T
from mogstudio.methods.recipe import Recipe
from mogstudio.replay.engine.requests import PaneResult
from tests.footage import corner, square_scene

FRAMES = square_scene(16)[0]
FRAMES[-1, 40, 5] = FRAMES[:-1, 40, 5].mean(axis=0) + 41
ODD, GROUND, SQUARE = (5, 40), (50, 5), (corner(15)[0] + 8, corner(15)[1] + 8)


def what_if(recipe, pixel, start=None):
    raw = recipe.start(*FRAMES.shape[1:3], start).apply_many(FRAMES)[-1]
    result = PaneResult(recipe.finish(FRAMES[-1], raw), raw, FRAMES[-1], final=True)
    x, y = pixel
    return WhatIf(recipe, pixel, result, FRAMES[:, y, x], None if start is None else start[y, x])


def nearest(recipe, pixel):
    found = what_if(recipe, pixel)
    return found.nearest_change([found.track(each) for each in found.parameters])


def rerun(recipe, pixel, name, value):
    return bool(
        mogstudio.create(recipe.name, **{**recipe.params, name: value}).apply_many(FRAMES)[-1][pixel[::-1]]
    )


@pytest.mark.parametrize(
    ("method", "values", "pixel"),
    [
        *(
            (method, {}, pixel)
            for method in ("stauffer-grimson", "zivkovic")
            for pixel in (ODD, GROUND, SQUARE)
        ),
        ("haque", {}, ODD),
        ("haque", {}, SQUARE),
        ("proposed", {"smoothing": False, "N": 5}, ODD),
    ],
)
def test_the_stated_boundary_holds_when_the_clip_is_run_again(method, values, pixel):
    recipe = Recipe.of(method, values)
    change = nearest(recipe, pixel)
    name, steps = change.parameter.name, slider_values(change.parameter)
    first, last = steps.index(change.first), steps.index(change.last)
    assert not change.caveat and rerun(recipe, pixel, name, recipe.params[name]) != change.foreground
    for place in {first - 1, first, (first + last) // 2, last, last + 1} & set(range(len(steps))):
        assert (rerun(recipe, pixel, name, steps[place]) == change.foreground) == (first <= place <= last)


@pytest.mark.parametrize("name", ["S", "N", "th", "median"])
def test_a_track_has_the_labels_of_fresh_runs(name):
    recipe, start = Recipe.of("proposed", {"N": 4, "th": 0}), FRAMES[0]
    pixel = (corner(15)[0] - 1, corner(15)[1]) if name in ("th", "median") else ODD
    track = what_if(recipe, pixel, start).track(recipe.parameters[name])
    for value, label in list(zip(track.values, track.foreground, strict=True))[::9]:
        other = recipe.with_values({name: value})
        raw = other.start(*start.shape[:2], start).apply_many(FRAMES)[-1]
        assert label == bool((other.finish(FRAMES[-1], raw) if track.final else raw)[pixel[::-1]])


def test_the_sentence_says_what_one_pixel_can_not_tell():
    assert nearest(Recipe.of("proposed"), ODD).sentence.endswith(", unless smoothing fills it.")
    assert nearest(Recipe.of("haque", {"closing": 3}), ODD).sentence.endswith(
        "before the steps after the model."
    )


def test_a_label_that_a_filter_gave_is_changed_by_that_filter():
    assert (
        nearest(Recipe.of("haque", {"opening": 3}), ODD).sentence
        == "It would be foreground with opening of 1 or less."
    )


def test_a_filter_that_is_off_is_not_suggested():
    assert nearest(Recipe.of("haque"), GROUND) is None


def test_an_ignored_pixel_has_no_tracks():
    blank, recipe = np.zeros((2, 2), np.uint8), Recipe.of("haque")
    assert not WhatIf(
        recipe, (0, 0), PaneResult(blank, blank), FRAMES[:, 0, 0], ignored=blank == 0
    ).parameters


def test_wording():
    assert Change(S, 41.0, 100, False).sentence == "It would be background with S of 41 or more."
    assert Change(T, 0, 0.25, True).sentence == "It would be foreground with T of 0.25 or less."
    assert Change(T, 0.2, 0.25, True).sentence == "It would be foreground with T from 0.2 to 0.25."
