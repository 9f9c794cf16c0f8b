"""The work behind the panes, most urgent first: this frame, then the next frames, then the clip's scores."""

import logging
import math
import time
from collections.abc import Callable

from mogstudio.replay.engine.budget import model_bytes
from mogstudio.replay.engine.frames import FrameStore
from mogstudio.replay.engine.job import FrameJob
from mogstudio.replay.engine.requests import read_view
from mogstudio.replay.engine.run import Run
from mogstudio.replay.engine.run_registry import RunRegistry
from mogstudio.replay.engine.score_pass import ScorePass
from mogstudio.replay.memory import Reservation, return_freed

_log = logging.getLogger(__name__)

_CALM_SECONDS = 1.0
"""Scores are worked out during playback only once it has run this long without waiting."""
_SIMILAR_PACE = 4
_FIRST_RETRY, _LAST_RETRY = 0.5, 8.0
"""Seconds between tries of a read that failed. They double from the first to the last."""


class Dispatcher:
    def __init__(self, frames: FrameStore, registry: RunRegistry, on_arrival: Callable[[], None]) -> None:
        self.job: FrameJob | None = None
        self.last_awaited = 0.0
        """When playback last had to wait for this thread."""
        self._frames = frames
        self._registry = registry
        self._on_arrival = on_arrival
        self._active: set[Run] = set()
        self._excess = Reservation()
        self._retried: FrameJob | None = None
        self._retry_at, self._retry_delay = 0.0, _FIRST_RETRY
        self.worker = frames.workers.add("replay", self._step)
        frames.workers.on_close(self._release)

    @property
    def calm(self) -> bool:
        return time.perf_counter() - self.last_awaited >= _CALM_SECONDS

    def _step(self) -> bool:
        job = self.job
        if job is None:
            return False
        self._follow(job)
        self._retry_reads(job)
        if job.collect():
            self._announce(job)
        lacking = [run for run in job.lacking() if run.warm]
        if awaited := [run for run in lacking if run in job.awaited]:
            self._exact_step(job, self._next_of(awaited, job.request.index))
        elif (held := job.held_until - time.perf_counter()) > 0:
            if math.isinf(held):
                return False  # the presenter wakes this thread after its previews
            self.worker.pause(held)
        elif lacking:
            return_freed()
            self._urgent_step(job, lacking)
        elif not (self._prepare(job) or self._score_step(job)):
            return_freed()
            if self._reads_failed(job):
                self.worker.wake_after(max(self._retry_at - time.perf_counter(), 0))
            return False
        return True

    def _release(self) -> None:
        self.job = None
        for run in self._active:
            run.park()
        self._excess.resize(0)

    def _follow(self, job: FrameJob) -> None:
        runs = set(job.runs.values())
        for run in self._active - runs:
            run.park()
        self._active = runs
        # A model that outgrows what the budget set aside for it takes the rest from the cache.
        held = sum(run.model.nbytes for run in runs if run.model)
        set_aside = sum(model_bytes(self._frames.clip, pane.source) for pane in job.request.panes)
        self._excess.resize(max(held - set_aside, 0))

    def _announce(self, job: FrameJob) -> None:
        job.arrived.set()
        self._on_arrival()

    def _urgent_step(self, job: FrameJob, lacking: list[Run]) -> None:
        """Shortest job first, among the exact runs and their finer previews."""
        index = job.request.index
        run = self._next_of(lacking, index)
        ladders = [ladder for each in lacking if (ladder := job.ladders.get(each)) and ladder.finer]
        ladder = min(ladders, key=lambda each: each.finer[0].seconds_left, default=None)
        if ladder is None or ladder.finer[0].seconds_left > run.seconds_to(index):
            self._exact_step(job, run)
        elif ladder.climb():
            self._announce(job)

    def _exact_step(self, job: FrameJob, run: Run) -> None:
        request, views = job.request, job.lacking_models(run)
        if views and run.model and run.position == request.index + 1:
            try:
                job.models |= {pane: read_view(run.model, str(pane.model_view)) for pane in views}
            except Exception as error:
                run.fail(error, request.index)
            self._announce(job)
            return
        timed = run.pace is not None
        run.advance(request.index, stop_there=bool(views), paused=not request.playing)
        self._registry.note_pace(run)
        can_preview_now = not timed and run.pace is not None and not request.playing
        if job.collect() or job.failed(run) or can_preview_now:
            self._announce(job)

    def _next_of(self, runs: list[Run], index: int) -> Run:
        """The run that is done soonest. While frames have to be decoded, runs of its pace keep together."""
        first = min(runs, key=lambda run: run.seconds_to(index))
        start = first.resume_point(index)
        if self._frames.fits and self._frames.at_hand(first.feed, start, start):
            return first
        slowest = _SIMILAR_PACE * max(first.pace or 0, self._frames.decoding.seconds)
        similar = [run for run in runs if (run.pace or 0) <= slowest]
        return min(similar, key=lambda run: run.resume_point(index))

    def _prepare(self, job: FrameJob) -> bool:
        """For what comes next: the frames ahead of playback, or else a slider's first preview."""
        if not job.request.playing:
            return self._frames.prepare_previews()
        index = min(job.request.index + 2 * self._frames.block_length, len(self._frames.clip) - 1)
        runs = [run for run in self._active if run.failed_at > index and not job.showing_model(run)]
        ahead = index > job.request.index
        # Masks may be evicted as fast as they are made, so a run that has passed the frame is left alone.
        lacking = [run for run in runs if not (ahead and index < run.position) and not run.has(index)]
        if run := min((run for run in lacking if run.warm), key=lambda run: run.position, default=None):
            run.advance(index)
            self._registry.note_pace(run)
        return run is not None

    def _score_step(self, job: FrameJob) -> bool:
        passes = self._registry.score_passes.values()
        pending = [each for each in passes if each.pending and (each.run is None or each.run.warm)]
        if job.request.playing:
            pending = [each for each in pending if self.calm and self._spares_playback(job, each)]
        if not pending:
            return False
        started = time.perf_counter()
        paces = {each: (each.run and each.run.pace) or self._frames.decoding.seconds for each in pending}
        # Passes that keep together decode a clip that streams only once.
        quickest = max(min(paces.values()), 0 if self._frames.fits else self._frames.decoding.seconds)
        quick = [each for each in pending if paces[each] <= _SIMILAR_PACE * quickest]
        score_pass = min(quick, key=lambda each: each.done)
        score_pass.step(lambda: self.job is not job and not job.request.playing)
        if score_pass.run:
            self._registry.note_pace(score_pass.run)
        if job.request.playing and not self._frames.workers.synchronous:
            time.sleep(min(2 * (time.perf_counter() - started), 0.05))  # leaves the cores to the playback
        return True

    def _spares_playback(self, job: FrameJob, score_pass: ScorePass) -> bool:
        """A model has to stay at the playhead if a pane shows it, or if its masks may not all be kept."""
        if score_pass.run and job.showing_model(score_pass.run):
            return False
        return self._frames.fits or score_pass.at_hand

    def _reads_failed(self, job: FrameJob) -> bool:
        return job.unreadable or any(each.unreadable for each in self._readers())

    def _readers(self) -> list[Run | ScorePass]:
        return [*self._active, *self._registry.score_passes.values()]

    def _retry_reads(self, job: FrameJob) -> None:
        """The cause may have passed: try again with each request while paused, and else now and then."""
        now, new = time.perf_counter(), job is not self._retried
        self._retried = job
        if not self._reads_failed(job):
            self._retry_at, self._retry_delay = now + _FIRST_RETRY, _FIRST_RETRY
        elif now >= self._retry_at or (new and not job.request.playing):
            _log.debug("Trying the failed reads again")
            self._retry_delay = min(2 * self._retry_delay, _LAST_RETRY)
            self._retry_at = now + self._retry_delay
            for each in self._readers():
                each.retry()
            self._announce(job)
