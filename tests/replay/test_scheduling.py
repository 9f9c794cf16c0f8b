"""What the engine does when reads fail, memory is short, or methods differ in speed."""

import gc
import logging
import threading
import time

import numpy as np
import pytest

import mogstudio
from mogstudio.clips.readers.arrays import ArrayClip
from mogstudio.clips.scope import Scope
from mogstudio.clips.scoped import ScopedClip
from mogstudio.errors import InputError
from mogstudio.evaluation.frame_metrics import measure
from mogstudio.evaluation.scores import score_sources, scoring_stream
from mogstudio.evaluation.slider_curves import SliderCurves
from mogstudio.inspection.trace_worker import TraceRequest, TraceWorker
from mogstudio.methods import registry
from mogstudio.methods.method import Method
from mogstudio.methods.recipe import Recipe
from mogstudio.replay import memory, warm_up
from mogstudio.replay.engine import presenter
from mogstudio.replay.engine.engine import Engine
from mogstudio.replay.engine.requests import BACKGROUND_VIEW, PaneRequest, Request
from mogstudio.replay.stream import Stream, passes
from tests.replay.bench import CLIP, LENGTH, Bench, fresh, panes_of, wait


class Blank(Method):
    name = title = "blank"

    def apply(self, frame):
        return np.zeros(frame.shape[:2], np.uint8)


@pytest.fixture
def recipe_of(monkeypatch):
    def register(method):
        monkeypatch.setitem(registry._METHODS, method.name, method)
        return Recipe.of(method.name)

    return register


class Flaky(ArrayClip):
    """Frame 21 and its truth can't be read while they are named in `failing`."""

    failing = ()

    def _frame(self, index):
        if index == 21 and "frame" in self.failing:
            raise InputError("The share is offline.")
        return super()._frame(index)

    def read(self, start, stop):
        return np.stack([self[index] for index in range(start, stop)])

    def truth(self, index):
        if index == 21 and "truth" in self.failing:
            raise InputError("The share is offline.")
        return super().truth(index)


@pytest.mark.parametrize("asked_again", [True, False])
@pytest.mark.parametrize(("failing", "index"), [("frame", 30), ("frame", 21), ("truth", 21), ("truth", 30)])
def test_a_read_that_failed_is_tried_again(failing, index, asked_again):
    source = Flaky(CLIP.read(0, LENGTH), {each: CLIP.truth(each) for each in CLIP.truth_indices})
    clip, recipe = ScopedClip(source, Scope()), Recipe.of("haque", {"temporal": 2})
    source.failing = {failing}
    with Bench(clip) as bench:
        bench.settle(Request(clip, index, panes_of(recipe)))
        score_pass = bench.engine.score_pass(recipe, clip)
        wait(lambda: "offline" in str(score_pass.error))
        source.failing = ()
        if asked_again:
            bench.settle(Request(clip, index, panes_of(recipe)))
        else:
            wait(lambda: score_pass.complete and not bench.engine.busy)
        assert score_pass.complete and not bench.views[-1].error
        np.testing.assert_array_equal(bench.views[-1].results[0].mask, fresh(recipe, index)[1][-1])


@pytest.mark.parametrize("name", ["proposed", "counting"])
def test_counters_are_those_of_the_shown_frame(name, recipe_of):
    class Counting(Blank):
        name, seen = "counting", 0

        def apply(self, frame):
            self.seen += 1
            return super().apply(frame)

        def counters(self):
            return {"frames": self.seen}

    recipe = recipe_of(Counting) if name == "counting" else Recipe.of(name, {"K_max": 1})
    with Bench() as bench:
        shown = [
            bench.settle(Request(CLIP, index, panes_of(recipe))).results[0].counters for index in (50, 5, 13)
        ]
    assert shown == [fresh(recipe, index)[0].counters() for index in (50, 5, 13)]
    assert shown[0] != shown[1] != shown[2]


def test_status_and_scores_share_a_measure_of_time_that_leaves_out_compiling(recipe_of, monkeypatch):
    clock = threading.local()
    monkeypatch.setattr("mogstudio.replay.timing.perf_counter", lambda: getattr(clock, "now", 0))

    def spend(seconds):
        clock.now = getattr(clock, "now", 0) + seconds

    class Compiled(Blank):
        seen = 0

        def apply(self, frame):
            self.seen += 1
            spend(10 if self.seen <= 2 else 0.002)
            return super().apply(frame)

        @classmethod
        def refine(cls, frame, mask, params):
            spend(0.001)
            return mask

    recipe = recipe_of(Compiled)
    with Bench() as bench:
        bench.settle(Request(CLIP, 5, panes_of(recipe)))
        in_window = bench.engine.status(recipe).ms_per_frame
    assert in_window == pytest.approx(score_sources(scoring_stream(CLIP), [recipe])[0].ms_per_frame, rel=1e-4)
    assert in_window == pytest.approx(3, rel=0.01)


def test_a_pass_takes_its_memory_from_the_cache():
    clip = ScopedClip(ArrayClip(np.zeros((40, 240, 320, 3), np.uint8)), Scope())
    recipes, capacity = [Recipe.of("haque", {"S": value}) for value in range(6)], 60 * 2**20
    assert len(passes(recipes, clip)) == 1
    with Bench(clip, capacity + memory.reserved()) as bench:
        for recipe in recipes:
            bench.settle(Request(clip, 39, panes_of(recipe.with_values({"blur": recipe.params["S"] / 9}))))
        cache, before = bench.engine.cache, memory.reserved()
        assert cache.used > 0.8 * capacity
        for group in passes(recipes, clip):
            for _ in Stream(bench.engine.cached(clip), keep_bytes=1 << 30).run(group):
                assert memory.reserved() - before > len(group) * group[0].start(240, 320).nbytes
                assert cache.used + memory.reserved() <= cache.capacity
        assert memory.reserved() <= before


@pytest.mark.parametrize("synchronous", [False, True])
def test_a_closed_engine_reserves_nothing_though_it_is_still_held(synchronous, monkeypatch):
    monkeypatch.setattr(presenter, "_WORTH_WAITING", 0)
    monkeypatch.setattr("mogstudio.replay.engine.dispatcher.model_bytes", lambda clip, source: 0)
    gc.collect()
    before = memory.reserved()
    with Bench(synchronous=synchronous) as bench:
        for recipe in (Recipe.of("haque"), Recipe.of("haque", {"V0": 30})):
            bench.settle(Request(CLIP, 50, (PaneRequest(recipe),)))
        curves = SliderCurves(bench.engine, CLIP)
        assert curves.along(recipe, recipe.parameters["S"]).points and memory.reserved() > before
    assert memory.reserved() == before


def test_passes_take_turns_when_the_budget_holds_only_one():
    second_began = threading.Event()

    def second():
        next(Stream(CLIP).run([Recipe.of("haque")]))
        second_began.set()

    with Bench(capacity=1):
        first = Stream(CLIP).run([Recipe.of("haque")])
        next(first)
        next(Stream(CLIP).run([Recipe.of("haque")]))  # a thread never waits for itself
        threading.Thread(target=second).start()
        assert not second_began.wait(0.2)
        first.close()
        assert second_began.wait(60)


def test_a_slow_method_holds_no_other_pane_at_its_preview(recipe_of):
    class Slow(Blank):
        def apply(self, frame):
            time.sleep(0.02)
            return super().apply(frame)

    quick, slow = Recipe.of("haque"), recipe_of(Slow)
    progress = []
    with Bench(synchronous=True) as bench:
        bench.on_view = lambda view: (
            view.results[1].final and progress.append(bench.engine.status(slow).progress)
        )
        bench.settle(Request(CLIP, 59, panes_of(slow, quick)))
    assert progress[0] < 0.5


def test_the_video_and_the_other_panes_play_while_a_method_compiles(recipe_of):
    compiled = threading.Event()

    class Compiling(Blank):
        any_size = True

        def apply(self, frame):
            compiled.wait()
            return super().apply(frame)

    ready, compiling = Recipe.of("haque"), recipe_of(Compiling)
    warm_up.warm_up(ready)
    with Bench() as bench:
        for index in range(5):
            request = Request(CLIP, index, panes_of(compiling, ready), playing=True)
            bench.engine.show(request)
            wait(
                lambda r=request: (
                    bench.views and bench.views[-1].request is r and bench.views[-1].results[1].final
                )
            )
        assert bench.engine.status(compiling).compiling and bench.views[-1].results[0].mask is None
        compiled.set()
        wait(lambda: bench.views[-1].final)


def test_synchronous_mode_has_no_threads_and_logs(caplog):
    views, recipe, before = [], Recipe.of("proposed"), set(threading.enumerate())
    with caplog.at_level(logging.DEBUG, "mogstudio.replay"):
        engine = Engine(CLIP, 10**8, measure, views.append, print, synchronous=True)
        engine.show(Request(CLIP, 40, (PaneRequest(recipe, BACKGROUND_VIEW),)))
    assert not engine.busy and engine.score_pass(recipe, CLIP).complete
    assert all(thread.name.startswith("kernel") for thread in set(threading.enumerate()) - before)
    np.testing.assert_array_equal(views[-1].results[0].model, fresh(recipe, 40)[0].background())
    assert "Frame index 40" in caplog.text
    engine.close()


def frames_learnt(monkeypatch, method):
    """Fills with the shape of each block of frames that the method is given."""
    shapes, apply_many = [], method.apply_many
    monkeypatch.setattr(
        method, "apply_many", lambda self, frames: shapes.append(frames.shape) or apply_many(self, frames)
    )
    return shapes


@pytest.mark.parametrize("name", ["stauffer-grimson", "haque"])
def test_T_is_exact_without_learning_the_clip_again(name, monkeypatch):
    recipe, arrived = Recipe.of(name, {"alpha": 0.05}), []
    shapes = frames_learnt(monkeypatch, recipe.method)
    with Bench(synchronous=True) as bench:
        bench.settle(Request(CLIP, 59, panes_of(recipe)))
        for threshold in (0, 0.3, 0.95, 1):
            changed = recipe.with_values({"T": threshold})
            del shapes[:]
            bench.on_view = lambda view: (
                view.final and arrived.append(sum(n for n, height, *_ in shapes if height == CLIP.height))
            )
            mask = bench.settle(Request(CLIP, 59, panes_of(changed))).results[0].mask
            np.testing.assert_array_equal(mask, fresh(changed, 59)[1][-1])
    assert arrived == [4] * 4


def test_previews_cost_the_same_at_any_length_and_sharpen(monkeypatch):
    monkeypatch.setattr(presenter, "_WORTH_WAITING", 0)
    monkeypatch.setattr("mogstudio.replay.engine.previews._FIRST_SECONDS", 60)
    monkeypatch.setattr("mogstudio.replay.engine.previews.Previews.pace", lambda *_: 1e-9)
    frames = np.tile(CLIP.read(0, LENGTH), (50, 1, 1, 1))
    clip, recipe = ScopedClip(ArrayClip(frames), Scope()), Recipe.of("haque")
    shapes, costs = frames_learnt(monkeypatch, recipe.method), []
    with Bench(clip, block=32, synchronous=True) as bench:
        bench.settle(Request(clip, 0, panes_of(recipe)))
        bench.on_view = lambda view: costs.append(sum(np.prod(shape) for shape in shapes))
        for index, sensitivity in ((359, 20), (2999, 21)):
            del shapes[:], bench.views[:], costs[1:]
            bench.settle(Request(clip, index, panes_of(recipe.with_values({"S": sensitivity}))))
    assert costs[0] == costs[1]
    first, finer, exact = (view.results[0] for view in bench.views)
    assert not first.final and not finer.final and exact.final
    assert np.count_nonzero(finer.mask != exact.mask) < np.count_nonzero(first.mask != exact.mask)


def test_a_new_method_gets_a_preview_before_its_exact_mask(recipe_of, monkeypatch):
    monkeypatch.setattr("mogstudio.replay.engine.previews._FIRST_SECONDS", 60)

    class Slow(Blank):
        pixelwise = True

        def apply(self, frame):
            time.sleep(0.001 * (frame.shape[0] == CLIP.height))
            return super().apply(frame)

    with Bench(synchronous=True) as bench:
        bench.settle(Request(CLIP, 59, panes_of(Recipe.of("haque"))))
        del bench.views[:]
        bench.settle(Request(CLIP, 30, panes_of(recipe_of(Slow))))
    assert any(view.results[0].mask is not None and not view.final for view in bench.views)


def test_another_pixel_of_a_whole_model_is_read_at_once_and_its_history_follows():
    recipe, reports = Recipe.of("scene-aware"), []
    with Bench(synchronous=True) as bench:
        tracer = TraceWorker(bench.engine.frames, reports.append)
        bench.settle(Request(CLIP, 45, panes_of(recipe)))
        tracer.follow(TraceRequest(CLIP, (recipe,), ((3, 3),)), 45)
        del reports[:]
        tracer.follow(TraceRequest(CLIP, (recipe,), ((18, 12),)), 45)
    (present,), (history,) = reports[0].present.values(), reports[-1].found.values()
    assert not reports[0].found and (present.start, len(present), len(history)) == (45, 1, LENGTH)
    assert (present.why(0), present.foreground[0]) == (history.why(45), history.foreground[45])
    np.testing.assert_array_equal(present.mixture(0).means, history.mixture(45).means)


def test_new_settings_are_traced_without_reading_the_clip_again(monkeypatch):
    first, second, reports = Recipe.of("haque"), Recipe.of("haque", {"S": 40}), []
    expected = mogstudio.trace(CLIP.clip, second, 12, 10)
    with Bench(synchronous=True) as bench:
        tracer = TraceWorker(bench.engine.frames, reports.append)
        tracer.follow(TraceRequest(CLIP, (first,), ((12, 10),)), 0)
        monkeypatch.setattr(bench.engine.frames, "following", None)
        tracer.follow(TraceRequest(CLIP, (second,), ((12, 10),)), 0)
    np.testing.assert_array_equal(reports[-1].found[second, (12, 10)].gates, expected.gates)


def test_low_priority_work_waits_for_the_panes(recipe_of):
    may_end, went_on = threading.Event(), threading.Event()

    class Held(Blank):
        def apply(self, frame):
            may_end.wait()
            return super().apply(frame)

    with Bench() as bench:
        bench.engine.show(Request(CLIP, 5, panes_of(recipe_of(Held))))
        progress = bench.engine.low_priority()
        threading.Thread(target=lambda: (progress(0, 1), went_on.set())).start()
        assert not went_on.wait(0.1)
        may_end.set()
        assert went_on.wait(60) and bench.views[-1].final
    with pytest.raises(mogstudio.Cancelled):
        progress(0, 1)


def test_trace_takes_a_recipe():
    by_recipe = mogstudio.trace(CLIP.clip, Recipe.of("haque", {"S": 3}), 12, 10, {"alpha": 0.2})
    by_name = mogstudio.trace(CLIP.clip, "haque", 12, 10, {"S": 3, "alpha": 0.2})
    np.testing.assert_array_equal(by_recipe.gates, by_name.gates)
