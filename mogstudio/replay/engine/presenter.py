"""Turns the newest request into results: at once with previews, and again as each pane's exact mask comes."""

import logging
import math
import time
from collections.abc import Callable
from dataclasses import replace

from mogstudio.common import Array
from mogstudio.errors import InputError
from mogstudio.methods.recipe import Recipe
from mogstudio.replay.engine.dispatcher import Dispatcher
from mogstudio.replay.engine.frames import FrameStore
from mogstudio.replay.engine.job import FrameJob
from mogstudio.replay.engine.previews import Previews
from mogstudio.replay.engine.requests import FrameResult, PaneRequest, PaneResult, Request
from mogstudio.replay.engine.run import Run
from mogstudio.replay.engine.run_registry import RunRegistry

_log = logging.getLogger(__name__)

_WORTH_WAITING = 0.025
"""Exact masks that are due within this many seconds are awaited, so that no preview flashes by."""
_LONGEST_WAIT = 0.12
_DRAG_SECONDS = 0.1
"""Changes that follow each other this closely are a drag."""
_REST_SECONDS = 0.04
"""After a preview in a drag, exact runs wait this long: the next move would throw their work away."""
_PAINT_SECONDS = 0.015
"""After any other change they wait this long, so that the window has a core to paint it."""


class Presenter:
    """Any thread may set `request`, and then wake `worker`."""

    def __init__(
        self, frames: FrameStore, registry: RunRegistry, on_result: Callable[[FrameResult], None]
    ) -> None:
        self.request: Request | None = None
        self._frames, self._registry, self._on_result = frames, registry, on_result
        self._job: FrameJob | None = None
        self._shown: FrameResult | None = None
        self._changed_at = -math.inf
        self._previews = Previews(frames)
        self.worker = frames.workers.add("present", self._step)
        self.dispatcher = Dispatcher(frames, registry, self.worker.wake)
        frames.workers.on_close(self._release)

    @property
    def settled(self) -> bool:
        """Whether the panes show the final answer to the newest request."""
        shown = self._shown
        return bool(shown and shown.request is self.request and shown.final)

    def _step(self) -> bool:
        request, job, shown = self.request, self._job, self._shown
        if request is None:
            return False
        if job is None or job.request is not request:
            self._begin(request)
        elif not (shown and shown.final and not any(shown.errors)):
            if not request.playing:
                # A method that has only now been compiled, or timed, can have previews too.
                lacking = [run for run in job.lacking() if run.warm]
                job.ladders = self._previews.ladders(request, lacking)
            result = self._result(job)
            if not (shown and _says_the_same(shown, result)):
                self._show(job, result)
        return self.request is not request

    def _release(self) -> None:
        self._job, self._previews = None, Previews(self._frames)

    def _begin(self, request: Request) -> None:
        started, before = time.perf_counter(), self._job
        changed = before is not None and before.request.panes != request.panes
        self._frames.follow(request.index)
        self._registry.follow(request)
        job = FrameJob(request, self._registry.runs)
        lacking = [run for run in job.lacking() if run.warm]
        job.awaited = self._due_soon(request, lacking)
        self._job = self.dispatcher.job = job
        try:
            if job.awaited:
                self.dispatcher.worker.wake()
            job.ladders = self._previews.ladders(request, [run for run in lacking if run not in job.awaited])
            if not job.ladders:
                job.held_until = 0
            self._await(job)
            self._show(job, self._result(job))
        finally:
            now = time.perf_counter()
            rest = 0.0
            if changed and not request.playing:
                rest = _REST_SECONDS if started - self._changed_at < _DRAG_SECONDS else _PAINT_SECONDS
            job.held_until = 0 if self._frames.workers.synchronous else now + rest
            if changed:
                self._changed_at = now
            self.dispatcher.worker.wake()
        _log.debug("Frame index %d: first result in %.1f ms", request.index, 1000 * (now - started))

    def _show(self, job: FrameJob, result: FrameResult) -> None:
        self._shown = result
        run_errors = [run.error for run in job.runs.values()]
        job.unreadable = any(
            isinstance(each, InputError) and each not in run_errors for each in result.errors
        )
        self._on_result(result)
        self._frames.reader.wake()
        if job.unreadable:
            self.dispatcher.worker.wake()

    def _due_soon(self, request: Request, runs: list[Run]) -> set[Run]:
        """The quickest runs that together are worth waiting for, and those that keep up with playback."""
        index, due, seconds = request.index, set(), 0.0
        for run in sorted(runs, key=lambda run: run.seconds_to(index)):
            start = run.resume_point(index)
            just_behind = request.playing and index - start <= max(self._frames.block_length, 16)
            # A plugin's first step may compile, and the first picture mustn't wait for that.
            if just_behind and (run.pace or self._shown):
                due.add(run)
            elif run.pace:
                seconds += run.seconds_to(index)
                if seconds < _WORTH_WAITING and self._frames.at_hand(run.feed, start, index):
                    due.add(run)
        return due

    def _await(self, job: FrameJob) -> None:
        """Playback waits for runs that are just behind it; else they might never catch up."""
        deadline, dispatcher = time.perf_counter() + _LONGEST_WAIT, self.dispatcher
        while any(run in job.awaited for run in job.lacking()) and not self.worker.closed:
            dispatcher.last_awaited = time.perf_counter()
            if self._frames.workers.synchronous:
                dispatcher.worker.step_here()
                continue
            holds_playback = job.request.playing and self.request is job.request
            if time.perf_counter() > deadline and not (holds_playback and dispatcher.worker.busy):
                return
            job.arrived.wait(0.02)
            job.arrived.clear()

    def _result(self, job: FrameJob) -> FrameResult:
        request = job.request
        try:
            frame = self._frames.frame(request.index)
        except InputError as error:
            failed = PaneResult(final=True, error=error)
            return FrameResult(request, None, None, (failed,) * len(request.panes), error)
        results = tuple(self._pane_result(job, wanted) for wanted in request.panes)
        try:
            return FrameResult(request, frame, self._truth(request), results)
        except InputError as error:
            return FrameResult(request, frame, None, results, error)

    def _truth(self, request: Request) -> Array | None:
        shown = self._shown
        same = shown and shown.request.clip is request.clip and shown.request.index == request.index
        return shown.truth if shown and same and not shown.error else request.clip.truth(request.index)

    def _pane_result(self, job: FrameJob, wanted: PaneRequest) -> PaneResult:
        try:
            result = job.results.get(wanted) or self._finish(job, wanted)
        except Exception as error:
            _log.info("%s couldn't finish its mask", wanted.source.name, exc_info=True)
            return PaneResult(final=True, error=error)
        if result.final and not result.error:
            job.results[wanted] = result
        if result.error or not wanted.model_view:
            return result
        run = job.runs[wanted]
        if (model := job.models.get(wanted)) is not None:
            return replace(result, model=model)
        if job.failed(run):
            return PaneResult(final=True, error=run.error)
        preview = ladder.best if (ladder := job.ladders.get(run)) else None
        return replace(result, model=preview.views.get(wanted.model_view) if preview else None, final=False)

    def _finish(self, job: FrameJob, wanted: PaneRequest) -> PaneResult:
        request, source = job.request, wanted.source
        score_pass = self._registry.score_passes[source]
        if not isinstance(source, Recipe):
            return PaneResult(score_pass.imported(request.index), final=True)
        run = job.runs[wanted]
        raw = exact = job.raws.get(run)
        if exact is None and job.failed(run):
            return PaneResult(final=True, error=run.error)
        if exact is None and (ladder := job.ladders.get(run)) and ladder.best:
            raw = ladder.best.raw
        if raw is None:
            return PaneResult()
        seen = self._frames.frame(request.index, run.feed.pre)
        with score_pass.finishing.lap():
            mask = source.finish(seen, raw, request.clip.ignored)
        if exact is None:
            return PaneResult(mask, raw, seen)
        return PaneResult(mask, raw, seen, final=True, counters=run.counters_at(request.index))


def _says_the_same(shown: FrameResult, new: FrameResult) -> bool:
    pairs = zip(shown.results, new.results, strict=False)
    same_panes = all(a.raw is b.raw and a.model is b.model and a.final == b.final for a, b in pairs)
    return shown.request is new.request and same_panes and _messages(shown) == _messages(new)


def _messages(result: FrameResult) -> list[str | None]:
    return [str(error) if error else None for error in result.errors]
