"""Keeps the inspector's traces up to date, on a thread of its own."""

import time
from collections.abc import Callable
from dataclasses import dataclass

from mogstudio.clips.scoped import ScopedClip
from mogstudio.errors import InputError
from mogstudio.inspection.pixel_trace import Pixel, Recorder
from mogstudio.methods.filters import preprocessing
from mogstudio.methods.readings import Trace
from mogstudio.methods.recipe import Recipe
from mogstudio.replay.engine.frames import Feed, FrameStore
from mogstudio.replay.engine.run import RunKey
from mogstudio.replay.engine.worker import OnError

_REPORT_SECONDS = 0.4
_STREAMING_LEAD = 100


@dataclass(frozen=True)
class TraceRequest:
    clip: ScopedClip
    recipes: tuple[Recipe, ...]
    """Of readable methods."""
    pixels: tuple[Pixel, ...]
    """In working coordinates."""


@dataclass(frozen=True, eq=False)
class Traces:
    """Traces begin at the clip's first frame. While frames are still coming in, they end early."""

    request: TraceRequest
    found: dict[tuple[Recipe, Pixel], Trace]


class TraceWorker:
    """Any thread may call. `on_traces` is called on the tracer's thread."""

    def __init__(self, frames: FrameStore, on_traces: Callable[[Traces], None], on_error: OnError) -> None:
        self._frames = frames
        self._on_traces = on_traces
        self._request: TraceRequest | None = None
        self._reported: TraceRequest | None = None
        self._horizon = len(frames.clip) if frames.fits else 0
        self._recorders: dict[tuple[RunKey, tuple[Pixel, ...]], Recorder] = {}
        self._traces: dict[Recorder, dict[Pixel, Trace]] = {}
        self._stopped: set[Recorder] = set()
        self.worker = frames.workers.add("trace", self._step)

    def follow(self, request: TraceRequest, index: int) -> None:
        """A clip that streams is traced only a little past the frame at `index`."""
        horizon = len(self._frames.clip)
        if not self._frames.fits:
            horizon = min((index // _STREAMING_LEAD + 2) * _STREAMING_LEAD, horizon)
        if request != self._request or horizon > self._horizon:
            self._request, self._horizon = request, horizon
            self.worker.wake()

    def _step(self) -> bool:
        request = self._request
        if request is None:
            return False
        recorders = self._recorders_for(request)
        behind = [each for each in set(recorders.values()) if self._is_behind(each)]
        if not behind and request is self._reported:
            return False
        # Pixelwise traces take milliseconds, so they go out before a slow one is begun.
        quick = [each for each in behind if each.recipe.method.pixelwise]
        self._record(quick or behind, request)
        found = {
            (recipe, pixel): trace
            for recipe, recorder in recorders.items()
            for pixel, trace in self._traces.get(recorder, {}).items()
        }
        self._reported = request
        self._on_traces(Traces(request, found))
        return True

    def _is_behind(self, recorder: Recorder) -> bool:
        return recorder.length < self._horizon and recorder not in self._stopped

    def _recorders_for(self, request: TraceRequest) -> dict[Recipe, Recorder]:
        recipes = request.recipes if request.pixels else ()
        keys = {recipe: (RunKey.of(recipe, request.clip), request.pixels) for recipe in recipes}
        self._recorders = {
            key: self._recorders.get(key) or Recorder(key[0].recipe, request.clip, request.pixels)
            for key in keys.values()
        }
        in_use = set(self._recorders.values())
        self._traces = {recorder: traces for recorder, traces in self._traces.items() if recorder in in_use}
        self._stopped &= in_use
        return {recipe: self._recorders[key] for recipe, key in keys.items()}

    def _record(self, recorders: list[Recorder], request: TraceRequest) -> None:
        deadline = time.perf_counter() + _REPORT_SECONDS
        feeds = {recorder: Feed(preprocessing(recorder.recipe.params)) for recorder in recorders}
        while behind := [each for each in recorders if self._is_behind(each)]:
            recorder = min(behind, key=lambda each: each.length)
            try:
                recorder.feed(self._frames.following(feeds[recorder], recorder.length))
            except InputError:
                self._stopped.add(recorder)  # the panes say why
            overtaken = self._request is not request and not recorder.recipe.method.pixelwise
            if overtaken or self.worker.closed or time.perf_counter() > deadline:
                break
        for recorder in recorders:
            if recorder.length:
                self._traces[recorder] = {pixel: recorder.trace(pixel) for pixel in request.pixels}
