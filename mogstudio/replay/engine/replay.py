"""The replay engine: turns the newest request into views, a preview first and then the exact one."""

import time
from collections.abc import Callable
from dataclasses import replace

from mogstudio.clips.clip import Clip
from mogstudio.common import Array
from mogstudio.errors import InputError
from mogstudio.methods.recipe import Recipe
from mogstudio.replay.engine.budget import block_length
from mogstudio.replay.engine.cache import Cache
from mogstudio.replay.engine.frames import Feed, FrameStore
from mogstudio.replay.engine.job import Job
from mogstudio.replay.engine.previews import Previews
from mogstudio.replay.engine.requests import FrameResult, PaneRequest, PaneResult, Request
from mogstudio.replay.engine.run import Run
from mogstudio.replay.engine.run_registry import RunRegistry
from mogstudio.replay.engine.runner import Runner
from mogstudio.replay.engine.score_pass import Measure
from mogstudio.replay.engine.worker import OnError, Worker

_WORTH_WAITING = 0.05
"""Exact masks that are due within this many seconds are awaited, so that no preview flashes by."""
_LONGEST_WAIT = 0.12
_LONGEST_PREVIEW = 0.6
"""A preview outlives its request for so long. Were it dropped at once, a drag would show nothing."""


class Replay:
    """All work on one clip's frames. Its methods return at once and any thread may call them.

    `on_view` and `on_error` are called on the engine's threads.
    """

    def __init__(
        self,
        clip: Clip,
        capacity: int,
        measure: Measure,
        on_view: Callable[[FrameResult], None],
        on_error: OnError,
        frames_per_block: int | None = None,
    ) -> None:
        self.cache = Cache(capacity)
        length = frames_per_block or block_length(clip.width * clip.height)
        self.frames = FrameStore(clip, self.cache, length, on_error)
        self.run_registry = RunRegistry(self.frames, measure)
        self._on_view = on_view
        self._request: Request | None = None
        self._job: Job | None = None
        self._shown: FrameResult | None = None
        self._previews = Previews(self.frames)
        self._presenter = Worker("present", self._present, on_error)
        self._runner = Runner(self.frames, self.run_registry, self._presenter.wake, on_error)
        self._workers = (self._presenter, self._runner.worker, self.frames.reader)

    def show(self, request: Request) -> None:
        self._request = request
        self._presenter.wake()

    @property
    def busy(self) -> bool:
        # Twice round, since a worker may wake one that was already asked, and then go idle.
        return any(worker.busy for worker in self._workers * 2)

    def progress(self, wanted: PaneRequest) -> float:
        """How far this pane's exact run is toward the frame asked for, from 0 to 1."""
        run, request = self.run_registry.runs.get(wanted), self._request
        if run is None or request is None or run.position > request.index + self.frames.block_length:
            return 0.0
        return min(run.position / (request.index + 1), 1.0)

    def close(self) -> None:
        for worker in self._workers:
            worker.close()
        self.cache.close()

    def join(self) -> None:
        for worker in self._workers:
            worker.join()

    def _present(self) -> bool:
        request, job = self._request, self._job
        if request is None:
            return False
        if job is None or job.request is not request:
            job = self._adopt(request)
        elif self._shown and self._shown.final:
            return False
        self._shown = self._view(job)
        self._on_view(self._shown)
        self.frames.reader.wake()
        return self._request is not request

    def _adopt(self, request: Request) -> Job:
        self.run_registry.follow(request)
        job = self._job = self._runner.job = Job(request, self.run_registry.runs)
        self._runner.worker.wake()
        if not job.complete and self._due_soon(job):
            self._await(job)
        return job

    def _due_soon(self, job: Job) -> bool:
        index, seconds = job.request.index, 0.0
        keeping_up = job.request.playing
        for run in {*job.lacking_masks(), *(job.runs[wanted] for wanted in job.lacking_models())}:
            start = run.resume_point(index)
            at_hand = self.frames.at_hand(Feed(run.feed.pre), start, index)
            seconds += (index + 1 - start) * run.pace if at_hand and run.pace else float("inf")
            keeping_up &= index - start <= max(self.frames.block_length, 16)
            # A run's first step may compile, and the first picture mustn't wait for that.
            keeping_up &= run.pace is not None or self._shown is not None
        return keeping_up or seconds < _WORTH_WAITING

    def _await(self, job: Job) -> None:
        """Playback waits for runs that are just behind it; else they might never catch up."""
        self._runner.last_awaited = time.perf_counter()
        deadline = time.perf_counter() + _LONGEST_WAIT
        while not job.complete and not self._presenter.closed:
            holds_playback = job.request.playing and self._request is job.request
            if time.perf_counter() > deadline and not (holds_playback and self._runner.worker.busy):
                return
            job.arrived.wait(0.02)
            job.arrived.clear()

    def _view(self, job: Job) -> FrameResult:
        request = job.request
        try:
            frame = self.frames.frame(request.index)
        except InputError as error:
            return FrameResult(
                request, None, None, (PaneResult(final=True, error=error),) * len(request.panes), error
            )
        previews = self._preview(job)
        results = tuple(self._result(job, wanted, previews) for wanted in request.panes)
        try:
            return FrameResult(request, frame, self._truth(request), results)
        except InputError as error:
            return FrameResult(request, frame, None, results, error)

    def _truth(self, request: Request) -> Array | None:
        shown = self._shown
        same = shown and shown.request.clip is request.clip and shown.request.index == request.index
        return shown.truth if shown and same and not shown.error else request.clip.truth(request.index)

    def _preview(self, job: Job) -> dict[Run, Array]:
        deadline = time.perf_counter() + _LONGEST_PREVIEW

        def stale() -> bool:
            overtaken = self._request is not job.request and time.perf_counter() > deadline
            return overtaken or self._presenter.closed

        self._runner.may_work.clear()
        try:
            return self._previews.raws(job, job.lacking_masks(), stale)
        finally:
            self._runner.may_work.set()

    def _result(self, job: Job, wanted: PaneRequest, previews: dict[Run, Array]) -> PaneResult:
        try:
            result = job.results.get(wanted) or self._finish(job, wanted, previews)
        except Exception as error:
            return PaneResult(final=True, error=error)
        if result.final:
            job.results[wanted] = result
        if wanted.model_view and not result.error:
            model, run = job.models.get(wanted), job.runs[wanted]
            if model is None and job.failed(run):
                return PaneResult(final=True, error=run.error)
            return replace(result, model=model, final=result.final and model is not None)
        return result

    def _finish(self, job: Job, wanted: PaneRequest, previews: dict[Run, Array]) -> PaneResult:
        request = job.request
        if not isinstance(wanted.source, Recipe):
            return PaneResult(
                self.run_registry.score_passes[wanted.source].imported(request.index), final=True
            )
        run = job.runs[wanted]
        exact = job.raws.get(run)
        raw = previews.get(run) if exact is None else exact
        if raw is None:
            return PaneResult(final=True, error=run.error) if job.failed(run) else PaneResult()
        seen = self.frames.frame(request.index, run.feed.pre)
        return PaneResult(
            wanted.source.finish(seen, raw, request.clip.ignored), raw, seen, final=exact is not None
        )
