"""A small clip, and an engine on it whose results are kept."""

import time

import numpy as np

import mogstudio
from mogstudio.clips.readers.arrays import ArrayClip
from mogstudio.clips.scope import Scope
from mogstudio.clips.scoped import ScopedClip
from mogstudio.evaluation.frame_metrics import measure
from mogstudio.replay.engine.engine import Engine
from mogstudio.replay.engine.requests import PaneRequest

LENGTH, HEIGHT, WIDTH = 60, 21, 37


def make_clip():
    random = np.random.default_rng(3)
    frames = random.integers(40, 200, (HEIGHT, WIDTH, 3)) + random.normal(0, 6, (LENGTH, HEIGHT, WIDTH, 3))
    frames[::3, :5, :9] += 50
    truths = {}
    for index in range(10, LENGTH):
        truths[index] = np.zeros((HEIGHT, WIDTH), np.uint8)
        block = np.s_[8:18, index // 3 : index // 3 + 9]
        frames[index][block], truths[index][block] = random.normal((230, 60, 120), 25, (10, 9, 3)), 255
    return ArrayClip(frames.clip(0, 255).astype(np.uint8), truths)


CLIP = ScopedClip(make_clip(), Scope())


def fresh(recipe, index):
    model = mogstudio.create(recipe.name, **recipe.params)
    return model, model.apply_many(CLIP.read(0, index + 1))


def wait(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.001)


class Bench:
    def __init__(self, clip=CLIP, capacity=10**8, block=8, synchronous=False):
        self.views, self.errors = [], []
        self.engine = Engine(
            clip, capacity, measure, self._take, self.errors.append, block, synchronous=synchronous
        )

    def on_view(self, view):
        """Tests may replace it."""

    def _take(self, view):
        self.views.append(view)
        self.on_view(view)

    def __enter__(self):
        return self

    def __exit__(self, *details):
        self.engine.close()
        self.engine.join()
        assert not self.errors

    def settle(self, request):
        self.engine.show(request)
        wait(lambda: not self.engine.busy)
        view = self.views[-1]
        assert view.request is request and view.final
        return view


def panes_of(*recipes):
    return tuple(map(PaneRequest, recipes))
