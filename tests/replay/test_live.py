import queue

import numpy as np
import pytest

import mogstudio
from mogstudio.methods.recipe import Recipe
from mogstudio.replay.engine.requests import PaneRequest, Request
from mogstudio.replay.live import LiveRun
from mogstudio.replay.sources import ImportedMasks


class Feeder:
    """A camera that gives the frames it is handed, and drops none."""

    name, height, width = "Camera 0", 24, 32

    def __init__(self):
        self._frames, self._views = queue.Queue(), queue.Queue()
        self.run = LiveRun(self, self._views.put, self._views.put)

    def next_frame(self, timeout):
        return self._frames.get_nowait() if self._frames.qsize() else None

    def __enter__(self):
        return self

    def __exit__(self, *details):
        pass

    def results(self, frame, *sources):
        self._frames.put(frame)
        self.run.show_next(Request(self.run.clip, 0, tuple(map(PaneRequest, sources))))
        return self._views.get(timeout=180).results


@pytest.fixture
def feeder():
    made = Feeder()
    yield made
    made.run.close()
    made.run.thread.join()


def frames(count, visitor_from):
    made = np.random.default_rng(0).normal(100, 2, (count, 24, 32, 3)).astype(np.uint8)
    made[visitor_from:, 4:14, 4:14] += 60
    return made


@pytest.mark.parametrize(
    ("name", "values"), [("proposed", {}), ("stauffer-grimson", {"temporal": 3, "median": 3}), ("mog2", {})]
)
def test_unchanged_values_give_the_masks_of_a_plain_run(feeder, name, values):
    model, recipe = mogstudio.create(name, **values), Recipe.of(name, values)
    for frame in frames(30, visitor_from=20):
        first, twin = feeder.results(frame, recipe, recipe)
        np.testing.assert_array_equal(first.mask, model.apply(frame))
        np.testing.assert_array_equal(twin.mask, first.mask)


def test_a_change_acts_at_once_and_keeps_the_background(feeder):
    *earlier, after_one, after_another = frames(60, visitor_from=45)
    for frame in earlier:
        feeder.results(frame, Recipe.of("haque"))
    (gentle,) = feeder.results(after_one, Recipe.of("haque", {"S": 20}))
    assert gentle.mask[4:14, 4:14].all() and np.count_nonzero(gentle.mask) == 100
    (deaf,) = feeder.results(after_another, Recipe.of("haque", {"S": 90}))
    assert not deaf.mask.any()


def test_a_pane_that_cannot_run_leaves_the_others(feeder):
    imported, haque = feeder.results(frames(1, 1)[0], ImportedMasks("masks"), Recipe.of("haque"))
    assert "not to a camera" in str(imported.error)
    assert haque.error is None and haque.mask.shape == (24, 32)
