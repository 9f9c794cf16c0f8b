"""The runs and surveys in use, and a few recent ones, so that undo finds its masks waiting."""

from collections.abc import Iterable
from typing import TypeVar

from mogstudio.methods.recipe import Recipe
from mogstudio.replay.engine.frames import FrameStore
from mogstudio.replay.engine.requests import PaneRequest, Request
from mogstudio.replay.engine.run import Run, RunKey
from mogstudio.replay.engine.score_pass import Measure, ScorePass, TruthStore
from mogstudio.replay.sources import MaskSource

K = TypeVar("K")
V = TypeVar("V")
_RECENT = 6


class RunRegistry:
    """The presenter's thread updates it. `runs` and `surveys` are replaced whole, so any thread may read."""

    def __init__(self, frames: FrameStore, measure: Measure) -> None:
        self.runs: dict[PaneRequest, Run] = {}
        self.score_passes: dict[MaskSource, ScorePass] = {}
        self.truth: TruthStore | None = None
        self.paces: dict[str, float] = {}
        """Seconds a frame, for each method that has run, and so is compiled."""
        self._frames = frames
        self._measure = measure
        self._all_runs: dict[RunKey, Run] = {}
        self._all_surveys: dict[MaskSource, ScorePass] = {}
        self._panes: tuple[PaneRequest, ...] | None = None

    def follow(self, request: Request) -> None:
        if self.truth is None or self.truth.clip is not request.clip:
            for owner in (self.truth, *self._all_surveys.values()):
                self._frames.cache.forget(owner)
            self.truth, self._all_surveys = TruthStore(request.clip, self._frames), {}
        elif request.panes == self._panes:
            return
        self._panes = request.panes
        runs, score_passes = {}, {}
        for wanted in request.panes:
            source = wanted.source
            if isinstance(source, Recipe):
                key = RunKey.of(source, request.clip)
                fresh = Run(key.recipe, request.clip, self._frames, self.paces.get(source.name))
                runs[wanted] = _renew(self._all_runs, key, fresh)
            score_pass = ScorePass(source, runs.get(wanted), self.truth, self._frames, self._measure)
            score_passes[source] = _renew(self._all_surveys, source, score_pass)
            score_passes[source].run = runs.get(wanted)
        self.runs, self.score_passes = runs, score_passes
        self._trim(self._all_runs, runs.values())
        self._trim(self._all_surveys, score_passes.values())

    def _trim(self, everything: dict[K, V], in_use: Iterable[V]) -> None:
        for key in list(everything)[: -(len(set(in_use)) + _RECENT)]:
            self._frames.cache.forget(everything.pop(key))


def _renew(everything: dict[K, V], key: K, fresh: V) -> V:
    """The entry for `key`, or else `fresh`, moved to the newest place."""
    everything[key] = everything.pop(key, fresh)
    return everything[key]
