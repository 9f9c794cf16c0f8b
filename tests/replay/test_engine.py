"""The one rule: whatever came before, a settled view equals a fresh run."""

import threading
import time

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mogstudio
from mogstudio.clips.readers.arrays import ArrayClip
from mogstudio.clips.scope import CleanStart, Scope
from mogstudio.clips.scoped import ScopedClip
from mogstudio.errors import InputError
from mogstudio.evaluation.counting import count
from mogstudio.evaluation.frame_metrics import total
from mogstudio.evaluation.metrics import Counts
from mogstudio.inspection.trace_worker import TraceRequest, TraceWorker
from mogstudio.methods import registry, threads
from mogstudio.methods.method import Method
from mogstudio.methods.recipe import Recipe
from mogstudio.replay.engine import presenter
from mogstudio.replay.engine.requests import BACKGROUND_VIEW, PaneRequest, Request
from tests.replay.bench import CLIP, LENGTH, Bench, fresh, panes_of


def recipes(name, **values):
    filters = {"median": st.sampled_from([0, 3]), "temporal": st.sampled_from([1, 1, 4])}
    return st.fixed_dictionaries(values | filters).map(lambda chosen: Recipe.of(name, chosen))


rates = st.sampled_from([0.01, 0.2])
readable = st.one_of(
    recipes("stauffer-grimson", alpha=rates),
    recipes("haque", alpha=rates, T=st.sampled_from([0.2, 0.7])),
    recipes("proposed", alpha=rates, N=st.sampled_from([5, 50]), th=st.sampled_from([10, 2000])),
    recipes("scene-aware"),
)
wanted = st.builds(PaneRequest, readable, st.sampled_from([None, None, BACKGROUND_VIEW])) | st.builds(
    PaneRequest, recipes("mog2")
)
requests = st.builds(
    Request,
    st.just(CLIP),
    st.integers(0, LENGTH - 1),
    st.lists(wanted, min_size=1, max_size=3).map(tuple),
    st.booleans(),
    st.sampled_from([None, (range(3, 10), range(5, 20))]),
)


@settings(max_examples=40)
@given(
    steps=st.lists(
        st.tuples(requests, st.integers(0, LENGTH - 1), st.sampled_from([0, 0.002])), min_size=1, max_size=6
    ),
    capacity=st.sampled_from([0, 20_000, 150_000, 600_000, 10**8]),
    block=st.sampled_from([1, 7, 32]),
    thread_count=st.integers(1, 4),
)
def test_after_any_history_the_settled_view_equals_a_fresh_run(steps, capacity, block, thread_count):
    usual = threads.thread_count()
    threads.set_thread_count(thread_count)
    try:
        with Bench(capacity=capacity, block=block) as bench:
            for request, then_index, delay in steps:
                bench.engine.show(request)
                time.sleep(delay)
                last = Request(CLIP, then_index, request.panes, request.playing)
                bench.engine.show(last)
                time.sleep(delay)
            bench.settle(last)
            assert bench.engine.cache.used <= capacity
    finally:
        threads.set_thread_count(usual)
    for view in bench.views:
        for pane, result in zip(view.request.panes, view.results, strict=True):
            if result.final:
                model, masks = fresh(pane.source, view.request.index)
                np.testing.assert_array_equal(result.mask, masks[-1])
                if pane.model_view:
                    np.testing.assert_array_equal(result.model, model.background())


@pytest.mark.parametrize("visible", [None, (range(3, 10), range(5, 20))])
@pytest.mark.parametrize("name", registry.PAPER_METHODS)
def test_a_preview_is_marked_and_exact_at_its_pixels(name, visible, monkeypatch):
    monkeypatch.setattr(presenter, "_WORTH_WAITING", 0)
    clip = ScopedClip(CLIP.clip, Scope(start_from=CleanStart("median")))
    with Bench(clip, block=1) as bench:
        bench.settle(Request(clip, 50, panes_of(Recipe.of(name))))
        del bench.views[:]
        exact = bench.settle(Request(clip, 50, panes_of(Recipe.of(name, {"T": 0.3})), visible=visible))
    preview = bench.views[0].results[0]
    sampled = np.ix_(*visible) if visible else np.s_[::2, ::2]
    assert not preview.final and preview.raw[sampled].any()
    np.testing.assert_array_equal(preview.raw[sampled], exact.results[0].raw[sampled])


def test_playback_waits_for_a_run_that_is_just_starting(monkeypatch):
    may_start = threading.Event()

    class Late(Method):
        name = title = "late"

        def apply(self, frame):
            may_start.wait()
            return np.zeros(frame.shape[:2], np.uint8)

    monkeypatch.setitem(registry._METHODS, "late", Late)
    first, second = (Request(CLIP, index, panes_of(Recipe.of("late")), playing=True) for index in (0, 1))
    with Bench() as bench:
        bench.engine.show(first)
        while not bench.views:
            time.sleep(0.001)
        threading.Timer(0.3, may_start.set).start()
        bench.settle(second)
    assert bench.views[0].frame is not None and not bench.views[0].final
    assert all(view.final for view in bench.views if view.request is second)


def test_only_the_stages_after_a_change_are_redone():
    baseline, proposed = Recipe.of("haque"), Recipe.of("proposed")
    with Bench() as bench:

        def runs_for(values):
            bench.settle(Request(CLIP, 40, panes_of(baseline, proposed.with_values(values))))
            return list(bench.engine.run_registry.runs.values())

        first = runs_for({})
        assert runs_for({"th": 900, "median": 5}) == first
        assert [new is old for new, old in zip(runs_for({"N": 9}), first, strict=True)] == [True, False]
        assert runs_for({}) == first


def test_the_score_pass_scores_every_frame_that_has_truth():
    recipe = Recipe.of("proposed", {"th": 900, "median": 3})
    with Bench() as bench:
        bench.settle(Request(CLIP, 5, panes_of(recipe)))
        score_pass, masks = (
            bench.engine.run_registry.score_passes[recipe],
            fresh(recipe, LENGTH - 1)[1],
        )
        expected = sum((count(masks[index], CLIP.truth(index)) for index in CLIP.truth_indices), Counts())
        assert score_pass.complete and total(score_pass.rows) == expected
        np.testing.assert_array_equal(score_pass.history(12, 10), masks[:, 10, 12])
        assert score_pass.truth.history(12, 10)[10:].tolist() == [
            CLIP.truth(i)[10, 12] for i in range(10, LENGTH)
        ]


def test_a_method_that_raises_harms_no_other_pane(monkeypatch):
    class Broken(Method):
        name = title = "broken"

        def apply(self, frame):
            raise RuntimeError("out of order")

    monkeypatch.setitem(registry._METHODS, "broken", Broken)
    with Bench() as bench:
        broken, sound = bench.settle(
            Request(CLIP, 30, panes_of(Recipe.of("broken"), Recipe.of("haque")))
        ).results
    assert "out of order" in str(broken.error)
    np.testing.assert_array_equal(sound.mask, fresh(Recipe.of("haque"), 30)[1][-1])


def test_masks_reach_up_to_an_unreadable_frame_and_say_why_after_it():
    class Damaged(ArrayClip):
        def _frame(self, index):
            if index == 21:
                raise InputError("Frame 21 is damaged.")
            return super()._frame(index)

        def read(self, start, stop):
            return np.stack([self[index] for index in range(start, stop)])

    clip, recipe = ScopedClip(Damaged(CLIP.read(0, LENGTH)), Scope()), Recipe.of("haque")
    with Bench(clip) as bench:
        before, at, after = (bench.settle(Request(clip, index, panes_of(recipe))) for index in (20, 21, 30))
    np.testing.assert_array_equal(before.results[0].mask, fresh(recipe, 20)[1][-1])
    assert at.frame is None and after.frame is not None
    assert str(at.error) == str(after.results[0].error) == "Frame 21 is damaged."


@pytest.mark.parametrize("name", ["proposed", "running-average", "scene-aware"])
def test_the_tracer_agrees_with_python_and_with_the_raw_masks(name):
    recipe, found, whole = Recipe.of(name, {"blur": 1, "temporal": 3}), [], threading.Event()

    def take(traces):
        found[:] = traces.found.values()
        if found and len(found[0]) == LENGTH:
            whole.set()

    with Bench() as bench:
        trace_worker = TraceWorker(bench.engine.frames, take)
        trace_worker.follow(TraceRequest(CLIP, (recipe,), ((12, 10),)), 0)
        assert whole.wait(120)
        raws = [
            bench.settle(Request(CLIP, index, panes_of(recipe))).results[0].raw for index in range(LENGTH)
        ]
    expected = mogstudio.trace(CLIP.clip, name, x=12, y=10, params=recipe.params)
    np.testing.assert_array_equal(found[0].means, expected.means)
    assert expected.foreground.any()
    assert expected.foreground.tolist() == [raw[10, 12] == 255 for raw in raws]
