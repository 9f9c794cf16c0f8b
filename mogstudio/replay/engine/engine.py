"""The replay engine, as the window uses it."""

import logging
import os
import time
from collections.abc import Callable, Sequence

import numpy as np

from mogstudio.clips.clip import Clip
from mogstudio.clips.scoped import ScopedClip
from mogstudio.common import Progress, no_progress
from mogstudio.errors import Cancelled
from mogstudio.methods.recipe import Recipe
from mogstudio.replay.engine.budget import block_length
from mogstudio.replay.engine.cache import Cache
from mogstudio.replay.engine.frames import CachedClip, FrameStore
from mogstudio.replay.engine.presenter import Presenter
from mogstudio.replay.engine.requests import FrameResult, PaneStatus, Request
from mogstudio.replay.engine.run_registry import RunRegistry
from mogstudio.replay.engine.sample import compile_upsampling
from mogstudio.replay.engine.score_pass import FrameMeasure, ScorePass
from mogstudio.replay.engine.worker import OnError, Workers
from mogstudio.replay.memory import lenders
from mogstudio.replay.sources import MaskSource
from mogstudio.replay.timing import ms_per_frame
from mogstudio.replay.warm_up import is_warm, warm_up

_log = logging.getLogger(__name__)
_POLL_SECONDS = 0.02


class Engine:
    """All work on one clip's frames. Any thread may call; only the methods that take a `Progress` wait.

    `on_view` and `on_error` are called on the engine's threads. If `synchronous`, or if MOGSTUDIO_SYNC is 1,
    there are no threads: `show` returns when all its work is done, and raises what `on_error` would get.
    """

    def __init__(
        self,
        clip: Clip,
        capacity: int,
        measure: FrameMeasure,
        on_view: Callable[[FrameResult], None],
        on_error: OnError,
        frames_per_block: int | None = None,
        *,
        synchronous: bool = False,
    ) -> None:
        self.cache = Cache(capacity)
        lenders.add(self.cache)
        self._workers = Workers(on_error, synchronous or os.environ.get("MOGSTUDIO_SYNC") == "1")
        self._measure = measure
        self._compiler = self._workers.add("compile", self._compile)
        length = frames_per_block or block_length(clip.width * clip.height)
        self.frames = FrameStore(clip, self.cache, length, self._workers)
        self.run_registry = RunRegistry(self.frames, measure)
        self._presenter = Presenter(self.frames, self.run_registry, on_view)
        _log.debug("%s: %d frames, cache %d MiB, fits: %s", clip.name, len(clip), capacity >> 20, self.fits)

    def show(self, request: Request) -> None:
        """Ask for a frame's results. The newest request wins."""
        self._presenter.request = request
        if self._cold():
            self._compiler.wake()
        self._presenter.worker.wake()

    @property
    def busy(self) -> bool:
        return self._workers.busy

    @property
    def fits(self) -> bool:
        """Whether all frames stay in memory. If not, the clip streams: each pass decodes it again."""
        return self.frames.fits

    def set_capacity(self, capacity: int) -> None:
        self.cache.capacity = capacity

    def status(self, source: MaskSource) -> PaneStatus:
        score_pass, request = self.run_registry.score_passes.get(source), self._presenter.request
        compiling = isinstance(source, Recipe) and not is_warm(source)
        if not (score_pass and (run := score_pass.run) and request):
            return PaneStatus(compiling)
        beyond = run.position > request.index + self.frames.block_length
        progress = 0.0 if beyond else min(run.position / (request.index + 1), 1.0)
        if not (run.pace and run.stopwatch.seconds):
            return PaneStatus(compiling, progress)
        stages = self.frames.preprocessing[run.feed.pre], run.stopwatch, score_pass.finishing
        return PaneStatus(compiling, progress, ms_per_frame(*stages))

    def score_pass(self, source: MaskSource, clip: ScopedClip) -> ScorePass | None:
        """A shown source's figures for each frame of `clip`, as far as they have come."""
        score_pass = self.run_registry.score_passes.get(source)
        return score_pass if score_pass and score_pass.truth.clip is clip else None

    def cached(self, clip: ScopedClip) -> ScopedClip:
        """The same clip, reading the frames that are decoded already."""
        return CachedClip(clip, self.frames)

    def wait_for(
        self, clip: ScopedClip, sources: Sequence[MaskSource], index: int, progress: Progress
    ) -> None:
        """Wait until the panes' runs have passed this frame, if they are on their way there anyway."""

        def reached(recipe: Recipe) -> bool:
            run = self.run_registry.run_of(recipe, clip)
            return run is not None and (run.position > index or run.has(index) or run.failed_at <= index)

        recipes = [source for source in sources if isinstance(source, Recipe)]
        while self.fits and self.busy and not all(map(reached, recipes)):
            progress(0, 0)
            time.sleep(_POLL_SECONDS)

    def low_priority(self, progress: Progress = no_progress) -> Progress:
        """`progress` for work that must never delay the panes: each call waits while they need the cores.

        The work should call it every few milliseconds. It raises `Cancelled` once the engine is closed.
        """

        def when_idle(done: int, total: int) -> None:
            progress(done, total)
            while not self._workers.closed and self._needs_cores():
                time.sleep(_POLL_SECONDS)
                progress(done, total)
            if self._workers.closed:
                raise Cancelled

        return when_idle

    def close(self) -> None:
        self._workers.close()
        lenders.discard(self.cache)
        self.cache.close()

    def join(self) -> None:
        self._workers.join()

    def _needs_cores(self) -> bool:
        request = self._presenter.request
        # Passes over a clip that streams can take minutes, so there only the shown frame goes first.
        busy = self.busy and (self.fits or not self._presenter.settled)
        return busy or bool(request and request.playing and not self._presenter.dispatcher.calm)

    def _cold(self) -> list[Recipe]:
        request = self._presenter.request
        sources = [pane.source for pane in request.panes] if request else []
        return [source for source in sources if isinstance(source, Recipe) and not is_warm(source)]

    def _compile(self) -> bool:
        """On a thread of its own, so that the video plays and the other panes work meanwhile."""
        cold = self._cold()
        if cold:
            # Numba compiles one kernel at a time, so the short ones that every pane needs go first.
            blank = np.zeros((1, 1), np.uint8)
            self._measure(np.zeros((1, 1, 3), np.uint8), blank, None, blank)
            compile_upsampling()
            warm_up(cold[0])
        self._presenter.dispatcher.worker.wake()
        return bool(cold)
