"""The runs and surveys in use, and a few recent ones, so that undo finds its masks waiting."""

from collections.abc import Iterable
from typing import TypeVar

from mogstudio.methods.recipe import Recipe
from mogstudio.replay.frames import FrameStore
from mogstudio.replay.requests import Request, Wanted
from mogstudio.replay.run import Run, RunKey
from mogstudio.replay.sources import MaskSource
from mogstudio.replay.survey import Measure, Survey, TruthStore

K = TypeVar("K")
V = TypeVar("V")
_RECENT = 6


class Ledger:
    """The presenter's thread updates it. `runs` and `surveys` are replaced whole, so any thread may read."""

    def __init__(self, frames: FrameStore, measure: Measure) -> None:
        self.runs: dict[Wanted, Run] = {}
        self.surveys: dict[MaskSource, Survey] = {}
        self.truth: TruthStore | None = None
        self.paces: dict[str, float] = {}
        """Seconds a frame, for each method that has run, and so is compiled."""
        self._frames = frames
        self._measure = measure
        self._all_runs: dict[RunKey, Run] = {}
        self._all_surveys: dict[MaskSource, Survey] = {}
        self._panes: tuple[Wanted, ...] | None = None

    def follow(self, request: Request) -> None:
        if self.truth is None or self.truth.clip is not request.clip:
            for owner in (self.truth, *self._all_surveys.values()):
                self._frames.cache.forget(owner)
            self.truth, self._all_surveys = TruthStore(request.clip, self._frames), {}
        elif request.panes == self._panes:
            return
        self._panes = request.panes
        runs, surveys = {}, {}
        for wanted in request.panes:
            source = wanted.source
            if isinstance(source, Recipe):
                key = RunKey.of(source, request.clip)
                fresh = Run(key.recipe, request.clip, self._frames, self.paces.get(source.name))
                runs[wanted] = _renew(self._all_runs, key, fresh)
            survey = Survey(source, runs.get(wanted), self.truth, self._frames, self._measure)
            surveys[source] = _renew(self._all_surveys, source, survey)
            surveys[source].run = runs.get(wanted)
        self.runs, self.surveys = runs, surveys
        self._trim(self._all_runs, runs.values())
        self._trim(self._all_surveys, surveys.values())

    def _trim(self, everything: dict[K, V], in_use: Iterable[V]) -> None:
        for key in list(everything)[: -(len(set(in_use)) + _RECENT)]:
            self._frames.cache.forget(everything.pop(key))


def _renew(everything: dict[K, V], key: K, fresh: V) -> V:
    """The entry for `key`, or else `fresh`, moved to the newest place."""
    everything[key] = everything.pop(key, fresh)
    return everything[key]
