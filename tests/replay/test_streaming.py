"""A clip whose frames don't fit in memory gets the same results as one whose frames do."""

import numpy as np
import pytest

from mogstudio.clips.scope import Scope
from mogstudio.clips.scoped import ScopedClip
from mogstudio.evaluation.slider_curves import SliderCurves
from mogstudio.inspection.pixel_trace import scoped_trace
from mogstudio.inspection.trace_worker import TraceRequest, TraceWorker
from mogstudio.methods.recipe import Recipe
from mogstudio.replay.engine import presenter
from mogstudio.replay.engine.cache import Cache, Shelf
from mogstudio.replay.engine.frames import Feed
from mogstudio.replay.engine.requests import Request
from tests.replay.bench import CLIP, Bench, panes_of, wait

RECIPES = Recipe.of("haque"), Recipe.of("proposed", {"N": 5})
LAPS = 20


@pytest.fixture(scope="module")
def clip():
    frames = np.tile(CLIP.read(0, len(CLIP)), (LAPS, 1, 1, 1))
    truths = {index: CLIP.truth(index % len(CLIP)) for index in range(len(frames)) if index % len(CLIP) >= 10}
    return ScopedClip(type(CLIP.clip)(frames, truths), Scope())


def streaming(clip, **options):
    """It has room for a fifth of the frames, and not for all the masks or samples."""
    bench = Bench(clip, capacity=len(clip) * clip.width * clip.height * 3 // 5, block=32, **options)
    assert not bench.engine.fits
    return bench


def test_every_frame_is_scored(clip):
    found = []
    for bench in (Bench(clip), streaming(clip)):
        with bench:
            bench.settle(Request(clip, 700, panes_of(*RECIPES)))
            passes = [bench.engine.score_pass(recipe, clip) for recipe in RECIPES]
            assert all(each.complete for each in passes)
            found.append([each.rows for each in passes])
    np.testing.assert_array_equal(*found)


@pytest.mark.parametrize("name", ["S", "th"])
def test_a_slider_gets_its_curve(clip, name, monkeypatch):
    monkeypatch.setattr("mogstudio.evaluation.estimates._FEWEST_PIXELS", clip.width * clip.height)
    recipe, found = RECIPES[1], []
    for make in (Bench, streaming):
        with make(clip, synchronous=True) as bench:
            bench.settle(Request(clip, 0, panes_of(recipe)))
            found.append(SliderCurves(bench.engine, clip).along(recipe, recipe.parameters[name]).points)
    assert found[0] and found[0] == found[1]


def test_a_pixel_is_traced_to_the_end(clip):
    reports = []
    with streaming(clip) as bench:
        TraceWorker(bench.engine.frames, reports.append).follow(TraceRequest(clip, RECIPES, ((9, 12),)), 3)
        wait(lambda: not bench.engine.busy)
    for recipe in RECIPES:
        found, expected = reports[-1].found[recipe, (9, 12)], scoped_trace(clip, recipe, (9, 12))
        np.testing.assert_array_equal(found.foreground, expected.foreground)


def test_a_slider_has_a_preview_without_decoding_after_the_passes_have_gone_by(clip, monkeypatch):
    monkeypatch.setattr(presenter, "_WORTH_WAITING", 0)
    with streaming(clip, synchronous=True) as bench:
        bench.settle(Request(clip, 400, panes_of(Recipe.of("haque"))))
        decoded, firsts, read = [], [], clip.read
        monkeypatch.setattr(clip, "read", lambda start, stop: decoded.append(start) or read(start, stop))
        bench.on_view = lambda view: firsts.append((view.results[0], list(decoded)))
        bench.settle(Request(clip, 400, panes_of(Recipe.of("haque", {"V0": 30}))))
    result, decoded_by_then = firsts[0]
    assert result.mask is not None and not result.final and not decoded_by_then


def test_a_jump_to_masks_that_are_kept_makes_ready_for_previews(clip):
    with streaming(clip, synchronous=True) as bench:
        frames = bench.engine.frames
        for index in (0, 500):
            bench.settle(Request(clip, index, ()))
        assert frames.at_hand(Feed(sample=frames.coarse), 390, 500)


def test_blocks_near_the_playhead_outlast_a_pass():
    cache = Cache(100)
    cache.near = range(2, 4)
    for block in range(50):
        cache.put(Shelf.MASKS, "masks", block, np.zeros(10, np.uint8))
    assert cache.blocks(Shelf.MASKS, "masks") == [2, 3, *range(42, 50)]
