"""The exact work, most urgent first: this frame's masks, its model views, the next frames, the scores."""

import threading
import time
from collections.abc import Callable

from mogstudio.replay.engine.frames import FrameStore
from mogstudio.replay.engine.job import Job
from mogstudio.replay.engine.requests import BACKGROUND_VIEW, PaneRequest
from mogstudio.replay.engine.run import Run
from mogstudio.replay.engine.run_registry import RunRegistry
from mogstudio.replay.engine.worker import OnError, Worker

_CALM_SECONDS = 1.0
"""Scores are worked out during playback only once it has run this long without waiting."""


class Runner:
    def __init__(
        self, frames: FrameStore, run_registry: RunRegistry, on_arrival: Callable[[], None], on_error: OnError
    ) -> None:
        self.job: Job | None = None
        self.may_work = threading.Event()
        """Cleared while a preview needs the cores."""
        self.may_work.set()
        self.last_awaited = 0.0
        """When a view last had to wait for this thread."""
        self._frames = frames
        self._run_registry = run_registry
        self._on_arrival = on_arrival
        self._active: set[Run] = set()
        self.worker = Worker("replay", self._step, on_error)

    def _step(self) -> bool:
        self.may_work.wait()
        job = self.job
        if job is None:
            return False
        self._park_all_but(set(job.runs.values()))
        worked = self._urgent_step(job) or self._look_ahead(job) or self._score_pass(job)
        self._run_registry.paces.update({run.recipe.name: run.pace for run in self._active if run.pace})
        return worked

    def _park_all_but(self, runs: set[Run]) -> None:
        for run in self._active - runs:
            run.park()
        self._active = runs

    def _urgent_step(self, job: Job) -> bool:
        index = job.request.index
        news = job.collect()
        worked = True
        if lacking := job.lacking_masks():
            run = self._furthest_behind(lacking, index)
            run.advance(index, stop_there=self._shows_model(job, run))
            news |= job.collect() or job.failed(run)
        elif wanted := job.lacking_models():
            news |= self._read_model(job, wanted[0])
        else:
            worked = False
        if news:
            job.arrived.set()
            self._on_arrival()
        return worked

    def _furthest_behind(self, runs: list[Run], index: int) -> Run:
        """Runs keep together so that they share each block, but in memory the quick ones go first."""
        quick = [run for run in runs if run.recipe.method.pixelwise] if self._frames.fits else []
        return min(quick or runs, key=lambda run: run.position if run.position <= index else 0)

    def _read_model(self, job: Job, wanted: PaneRequest) -> bool:
        run, index = job.runs[wanted], job.request.index
        if run.model is None or run.position != index + 1:
            run.advance(index, stop_there=True)
            return job.failed(run)
        assert wanted.model_view is not None
        try:
            shows_background = wanted.model_view == BACKGROUND_VIEW
            job.models[wanted] = (
                run.model.background() if shows_background else run.model.maps()[wanted.model_view]
            )
        except Exception as error:
            run.error, run.failed_at = error, index
        return True

    def _look_ahead(self, job: Job) -> bool:
        if not job.request.playing:
            return False
        index = min(job.request.index + 2 * self._frames.block_length, len(self._frames.clip) - 1)
        runs = [run for run in self._active if run.failed_at > index and not self._shows_model(job, run)]
        # Masks may be evicted as fast as they are made, so a run that has passed the frame is left alone.
        lacking = [run for run in runs if not job.request.index < index < run.position and not run.has(index)]
        if lacking:
            self._furthest_behind(lacking, index).advance(index)
        return bool(lacking)

    def _score_pass(self, job: Job) -> bool:
        pending = [
            score_pass for score_pass in self._run_registry.score_passes.values() if score_pass.pending
        ]
        if job.request.playing:
            if time.perf_counter() - self.last_awaited < _CALM_SECONDS:
                return False
            # Such a model has to stay at the playhead.
            pending = [each for each in pending if not (each.run and self._shows_model(job, each.run))]
        if not pending or not self._frames.fits:
            return False
        started = time.perf_counter()
        min(pending, key=lambda score_pass: score_pass.done).step()
        if job.request.playing:
            time.sleep(min(2 * (time.perf_counter() - started), 0.05))  # leaves the cores to the playback
        return True

    @staticmethod
    def _shows_model(job: Job, run: Run) -> bool:
        return any(wanted.model_view and each is run for wanted, each in job.runs.items())
