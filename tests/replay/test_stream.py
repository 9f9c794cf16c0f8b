import subprocess
import sys
import threading
import tracemalloc

import numpy as np
import pytest

import mogstudio
from mogstudio import ArrayClip, Cancelled, CleanStart, Recipe, Scope
from mogstudio.clips.scoped import ScopedClip
from mogstudio.methods.filters import preprocess
from mogstudio.replay import stream
from mogstudio.replay.engine.requests import BACKGROUND_VIEW, PaneRequest
from mogstudio.replay.stream import Stream, passes
from tests.footage import square_clip

RECIPES = [
    Recipe.of("proposed", {"N": 10}),
    Recipe.of("proposed", {"N": 10, "th": 3000}),
    Recipe.of("proposed", {"N": 10, "th": 3000, "closing": 5}),
    Recipe.of("haque", {"temporal": 9, "blur": 1}),
    Recipe.of("haque", {"temporal": 2, "S": 5}),
    Recipe.of("mog2", {"median": 3}),
    Recipe.of("knn"),
]


def plain_run(recipe, scoped):
    model = recipe.start(scoped.height, scoped.width, scoped.starting_background())
    seen = preprocess(scoped.read(0, len(scoped)), recipe.params)
    return [recipe.finish(frame, model.apply(frame), scoped.ignored) for frame in seen]


@pytest.mark.parametrize("block", [1, 7, 64])
@pytest.mark.parametrize(
    "scope",
    [Scope(), Scope(3, 35, 2, (4, 4, 50, 40), 0.7, (((20, 10), (34, 10), (34, 30)),), CleanStart("median"))],
)
def test_shared_stages_and_blocks_change_no_mask(monkeypatch, block, scope):
    monkeypatch.setattr(stream, "BLOCK_FRAMES", block)
    scoped = ScopedClip(square_clip(), scope)
    moments = list(Stream(scoped).run([*RECIPES, RECIPES[0]]))
    for position, recipe in enumerate([*RECIPES, RECIPES[0]]):
        assert np.array_equal([moment.results[position] for moment in moments], plain_run(recipe, scoped))


def test_work_is_done_once_and_only_where_it_is_wanted(monkeypatch):
    method, calls = RECIPES[0].method, []
    list(Stream(ScopedClip(square_clip(2), Scope())).run(RECIPES[:1]))
    apply_many, refine = method.apply_many, method.refine
    monkeypatch.setattr(
        method, "apply_many", lambda self, seen: calls.append(len(seen)) or apply_many(self, seen)
    )
    monkeypatch.setattr(method, "refine", lambda *given: calls.append("refine") or refine(*given))
    running = Stream(ScopedClip(square_clip(), Scope()), [5, 29])
    assert [moment.index for moment in running.run(RECIPES[:3])] == [5, 29]
    assert calls == [30, *["refine"] * 4]
    assert all(running.ms_per_frame[recipe] > 0 for recipe in RECIPES[:3])


def test_kept_frames_are_decoded_once(monkeypatch):
    scoped = ScopedClip(square_clip(), Scope())
    running = Stream(scoped, keep_bytes=1 << 30)
    first = [moment.results for moment in running.run(RECIPES[:1])]
    monkeypatch.setattr(scoped, "read", None)
    assert np.array_equal([moment.results for moment in running.run(RECIPES[:1])], first)


def test_memory_is_flat_at_ten_times_the_length():
    def peak(length):
        clip = ArrayClip(np.broadcast_to(np.uint8(9), (length, 48, 64, 3)))
        tracemalloc.start()
        for _ in mogstudio.masks(clip, "haque"):
            pass
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    peak(3)
    assert peak(3000) < 1.5 * peak(300)


def test_fifty_models_at_1080p_are_split_into_passes_that_fit():
    scoped = ScopedClip(ArrayClip(np.zeros((1, 1080, 1920), np.uint8)), Scope())
    recipes = [Recipe.of("haque", {"S": value}) for value in range(50)]
    groups = passes(recipes, scoped)
    assert [recipe for group in groups for recipe in group] == recipes
    assert max(map(len, groups)) * recipes[0].start(108, 192).nbytes * 100 <= stream.MODEL_BYTES
    assert len(passes([Recipe.of("proposed", {"th": value}) for value in range(50)], scoped)) == 1


def test_cancelling_leaves_no_decoder_running():
    def progress(done, total):
        if done:
            raise Cancelled

    with pytest.raises(Cancelled):
        list(Stream(ScopedClip(square_clip(200), Scope())).run(RECIPES[:1], progress=progress))
    assert not [thread for thread in threading.enumerate() if thread.name.startswith("decode_")]


LOADED_LATE = """
import gc
from numba.core.dispatcher import Dispatcher
import mogstudio
from mogstudio.methods.registry import method_names
from mogstudio.replay.warm_up import warm_up

def loaded():
    kernels = (each for each in gc.get_objects() if isinstance(each, Dispatcher))
    return {(kernel.__name__, len(kernel.signatures)) for kernel in kernels}

frames = mogstudio.open_clip("demo:bootstrap").read(0, 60)
for name in method_names():
    warm_up(mogstudio.Recipe.of(name))
    before = loaded()
    mogstudio.create(name).apply_many(frames)
    print(*loaded() - before, end="")
"""


def test_no_kernel_is_compiled_on_the_clock():
    assert subprocess.check_output([sys.executable, "-c", LOADED_LATE], text=True) == ""


def test_results_hold_what_a_pane_gets():
    scoped, recipe = ScopedClip(square_clip(), Scope()), RECIPES[3]
    panes = [PaneRequest(recipe), PaneRequest(recipe, BACKGROUND_VIEW), PaneRequest(recipe, "K")]
    for moment in Stream(scoped, [5, 29]).results(panes):
        model = mogstudio.create(recipe.name, **recipe.params)
        mask = model.apply_many(scoped.read(0, moment.index + 1))[-1]
        plain, background, components = moment.results
        assert plain.final and plain.model is None and np.array_equal(plain.mask, mask)
        assert np.array_equal(background.model, model.background())
        assert np.array_equal(components.model.values, model.maps()["K"].values)
