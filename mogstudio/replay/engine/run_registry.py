"""The runs and score passes in use, and a few recent ones, so that undo finds its masks waiting."""

from collections.abc import Callable, Collection
from typing import TypeVar

from mogstudio.clips.scoped import ScopedClip
from mogstudio.methods.method import Method
from mogstudio.methods.recipe import Recipe
from mogstudio.replay.engine.frames import FrameStore
from mogstudio.replay.engine.requests import PaneRequest, Request
from mogstudio.replay.engine.run import Run, RunKey
from mogstudio.replay.engine.score_pass import FrameMeasure, ScorePass, TruthStore
from mogstudio.replay.sources import MaskSource

K = TypeVar("K")
V = TypeVar("V")
_RECENT = 6


class RunRegistry:
    """The presenter's thread updates it. `runs` and `score_passes` are replaced whole, so any may read."""

    def __init__(self, frames: FrameStore, measure: FrameMeasure) -> None:
        self.runs: dict[PaneRequest, Run] = {}
        self.score_passes: dict[MaskSource, ScorePass] = {}
        self.truth: TruthStore | None = None
        self._paces: dict[type[Method], float] = {}
        self._frames = frames
        self._measure = measure
        self._all_runs: dict[RunKey, Run] = {}
        self._all_passes: dict[MaskSource, ScorePass] = {}
        self._panes: tuple[PaneRequest, ...] | None = None

    def note_pace(self, run: Run) -> None:
        """The method's next run starts with this one's pace."""
        if run.pace:
            self._paces[run.recipe.method] = run.pace

    def run_of(self, recipe: Recipe, clip: ScopedClip) -> Run | None:
        """The run in use that makes this recipe's raw masks."""
        for score_pass in self.score_passes.values():
            same_start = score_pass.truth.clip.scope.start_from == clip.scope.start_from
            if same_start and score_pass.run and score_pass.run.serves(recipe):
                return score_pass.run
        return None

    def follow(self, request: Request) -> None:
        cache = self._frames.cache
        if self.truth is None or self.truth.clip is not request.clip:
            for owner in (self.truth, *self._all_passes.values()):
                cache.forget(owner)
            self.truth, self._all_passes = TruthStore(request.clip, self._frames), {}
        elif request.panes == self._panes:
            return
        self._panes = request.panes
        runs, score_passes = {}, {}
        for wanted in request.panes:
            source = wanted.source
            if isinstance(source, Recipe):
                key = RunKey.of(source, request.clip)
                fresh = Run(key.recipe, request.clip, self._frames, self._paces.get(source.method))
                runs[wanted] = _renew(self._all_runs, key, fresh)
            score_pass = ScorePass(source, runs.get(wanted), self.truth, self._frames, self._measure)
            score_passes[source] = _renew(self._all_passes, source, score_pass)
            score_passes[source].run = runs.get(wanted)
        self.runs, self.score_passes = runs, score_passes
        for score_pass in _trim(self._all_passes, score_passes.values(), lambda each: each.done > 0):
            cache.forget(score_pass)
        dropped = _trim(self._all_runs, runs.values(), lambda run: run.begun)
        unused = {run.checkpoints for run in dropped} - {run.checkpoints for run in self._all_runs.values()}
        for gone in (*dropped, *unused):
            cache.forget(gone)


def _renew(everything: dict[K, V], key: K, fresh: V) -> V:
    """The entry for `key`, or else `fresh`, moved to the newest place."""
    everything[key] = everything.pop(key, fresh)
    return everything[key]


def _trim(everything: dict[K, V], in_use: Collection[V], has_results: Callable[[V], bool]) -> list[V]:
    """Remove and return the entries not worth keeping. The many that a drag passes over push none out."""
    spare = [key for key, value in everything.items() if value not in in_use]
    kept = [key for key in spare if has_results(everything[key])][-_RECENT:]
    return [everything.pop(key) for key in spare if key not in kept]
