from dataclasses import replace
from itertools import product

import numpy as np
import pytest

import mogstudio
from mogstudio.clips.readers.arrays import ArrayClip
from mogstudio.clips.scope import Scope
from mogstudio.clips.scoped import ScopedClip
from mogstudio.errors import InputError
from mogstudio.inspection.component_tracks import COLOURS, ComponentTracks
from mogstudio.inspection.label_explanation import SOME_STEP, FinalLabel, explain, find_cause, outcome_at
from mogstudio.inspection.pixel_trace import Recorder
from mogstudio.inspection.practice_pixel import parse_values, practise
from mogstudio.methods.recipe import Recipe
from mogstudio.methods.registry import find_method, method_names
from mogstudio.replay.engine.requests import PaneResult

WIDTH, HEIGHT, LENGTH = 10, 8, 22
PIXELS = list(product(range(WIDTH), range(HEIGHT)))
READABLE = [name for name in method_names() if not find_method(name).code and name not in ("mog2", "knn")]


def passing_block():
    """A block crosses a noisy ground that has its very colour in places, and specks come and go."""
    random = np.random.default_rng(3)
    frames, truths = random.normal(90, 2, (LENGTH, HEIGHT, WIDTH, 3)), {}
    frames[:, 3, 2::3] = 200
    frames[random.random(frames.shape[:3]) < 0.02] = 20
    for index in range(10, LENGTH):
        truths[index] = np.zeros((HEIGHT, WIDTH), bool)
        truths[index][1:6, (index - 10) // 2 :][:, :5] = True
        frames[index, truths[index]] = 200
    return ArrayClip(frames.astype(np.uint8), truths)


def verdicts(name, values, scope=None):
    """For each pixel of each frame: the verdict, and the raw, final and true labels."""
    clip = ScopedClip(passing_block(), scope or Scope())
    recipe = Recipe.of(name)
    recipe = recipe.with_values({"N": 8, **values} if "N" in recipe.params else values)
    frames, recorder = clip.read(0, LENGTH), Recorder(recipe, clip, PIXELS)
    recorder.feed(frames)
    traces = {pixel: recorder.trace(pixel) for pixel in PIXELS}
    raws = recipe.start(HEIGHT, WIDTH).apply_many(frames)
    masks = mogstudio.create(name, **recipe.params).apply_many(frames)
    for index, (x, y) in product(range(LENGTH), PIXELS):
        raw, truth = raws[index], clip.truth(index)
        mask = masks[index] if clip.ignored is None else recipe.finish(frames[index], raw, clip.ignored)
        result = PaneResult(mask, raw, frames[index], final=True)
        outcome = outcome_at(recipe, result, truth, (x, y), clip.ignored)
        if outcome.cause == SOME_STEP:
            outcome = replace(outcome, cause=find_cause(recipe, result, (x, y), clip.ignored))
        assert traces[x, y].foreground[index] == (raw[y, x] == 255)
        truly = None if truth is None else truth[y, x]
        yield explain(traces[x, y], index, outcome), raw[y, x] == 255, mask[y, x] == 255, truly


@pytest.mark.parametrize("name", READABLE)
def test_every_pixel_of_every_frame_is_traced_to_its_raw_label_and_explained_to_its_final_one(name):
    changed = 0
    for verdict, raw, final, truth in verdicts(name, {"median": 3}):
        assert verdict.text.startswith("Foreground: " if final else "Background: ")
        said = f"The model itself said {'foreground' if raw else 'background'}: "
        assert (said in verdict.text) == (raw != final)
        assert verdict.correct == (None if truth is None else final == (truth == 255))
        assert ("The truth agrees." in verdict.text) == (verdict.correct is True)
        assert ("The truth disagrees" in verdict.text) == (verdict.correct is False)
        changed += raw != final
    assert changed


@pytest.mark.parametrize(
    ("values", "causes"),
    [
        ({}, {"filled in by smoothing"}),
        ({"min_blob": 3}, {"filled in by smoothing", "removed by the smallest blob filter"}),
        (
            {"smoothing": False, "median": 3},
            {"filled in by the median filter", "removed by the median filter"},
        ),
    ],
)
def test_the_step_that_changed_a_label_is_named(values, causes):
    found = verdicts("proposed", values)
    assert {verdict.reason.partition(".")[0] for verdict, raw, final, _ in found if raw != final} == causes


def test_an_ignored_pixel_is_background_and_unscored():
    found = verdicts("haque", {}, Scope(ignore=(((0, 0), (4, 0), (4, 8), (0, 8)),)))
    ignored = [(verdict, raw) for verdict, raw, *_ in found if "ignored region" in verdict.text]
    assert len(ignored) == 4 * HEIGHT * LENGTH and any(raw for _, raw in ignored)
    assert not any(verdict.foreground or verdict.correct is not None for verdict, _ in ignored)


@pytest.mark.parametrize(("truth", "correct", "words"), [(50, False, "shadow"), (170, None, "unscored")])
def test_shadow_counts_as_background_and_unknown_truth_not_at_all(truth, correct, words):
    verdict = explain(practise(Recipe.of("haque"), parse_values("90 90 200")), 2, FinalLabel(True, truth))
    assert verdict.correct is correct and words in verdict.remark


def test_a_component_keeps_its_colour_and_shares_it_with_none_alive_while_colours_last():
    values = np.random.default_rng(0).integers(0, 256, (150, 3), np.uint8).repeat(4, axis=0)
    trace = practise(Recipe.of("proposed", {"N": 10}), values)
    tracks, colours = ComponentTracks(trace), {}
    assert trace.k.max() <= COLOURS
    for index in range(len(trace)):
        standing = tracks.after(index)
        assert len(set(standing.colours)) == trace.k[index]
        for born, colour, age in zip(standing.mixture.born, standing.colours, standing.ages, strict=True):
            assert colours.setdefault(born, colour) == colour and age == index - born
    assert len(colours) > 100


def test_the_judging_model_is_the_one_before_the_frame_numbered_as_the_sentence_numbers_it():
    trace = practise(Recipe.of("haque", {"K": 2}), parse_values("20 20 20 120 220"))
    standing = ComponentTracks(trace).judging(4)
    assert standing.before and standing.names == ["1", "out"]
    assert standing.mixture.means[:, 0].tolist() == [20, 120]


def test_typed_values_may_be_grey_or_colours():
    assert parse_values(" 7, 8;(1, 2 3)9").tolist() == [[7] * 3, [8] * 3, [1, 2, 3], [9] * 3]


@pytest.mark.parametrize("text", ["", "256", "-1", "1.5", "(1, 2)", "(1, 2, 3", "red", "²"])
def test_other_typed_text_is_refused(text):
    with pytest.raises(InputError):
        parse_values(text)
