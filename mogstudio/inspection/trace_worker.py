"""Keeps the inspector's traces up to date, on a thread of its own."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace

import numpy as np

from mogstudio.clips.scoped import ScopedClip
from mogstudio.common import Pixel
from mogstudio.errors import InputError
from mogstudio.inspection.pixel_trace import Recorder
from mogstudio.methods.guard import PluginError
from mogstudio.methods.readings import Trace
from mogstudio.methods.recipe import Recipe
from mogstudio.replay.engine.budget import model_bytes
from mogstudio.replay.engine.frames import FrameStore
from mogstudio.replay.engine.run import Run, RunKey
from mogstudio.replay.memory import Reservation
from mogstudio.replay.subset import exact_on_subsets

_REPORT_SECONDS = 0.25
_QUICK_SECONDS = 0.03
"""A newer request lets a pixelwise trace go on for this long, so that a drag still shows traces."""
_REST_SECONDS = 0.15
"""A whole model is run only when the settings, or the frame, have stayed for this long."""
_AFTER_PREVIEW = 0.08
"""New settings are traced after this long, so that their preview goes first."""
_DRAG_SECONDS, _DRAG_SECONDS_A_FRAME = 0.1, 5e-5
"""Between traces in a drag. A long trace takes longer to make and to draw."""
_RETRY_SECONDS = 2.0
_LEAD = 100
_ROW_BYTES = 1200
"""For each frame of a trace: the one on show, and the next while it is made."""
_SAMPLE_BYTES = 240
"""The same for each sample, of a method that keeps samples."""


@dataclass(frozen=True)
class TraceRequest:
    clip: ScopedClip
    recipes: tuple[Recipe, ...]
    pixels: tuple[Pixel, ...]
    """In working coordinates."""


@dataclass(frozen=True, eq=False)
class Traces:
    request: TraceRequest
    found: dict[tuple[Recipe, Pixel], Trace]
    """They begin at the clip's first frame. While frames are still coming in, they end early."""
    present: dict[tuple[Recipe, Pixel], Trace] = field(default_factory=dict)
    """One row for the shown frame, at index `start`, where `found` hasn't come that far yet."""


class _Follower:
    """One model's history at the inspected pixels and, unless it is pixelwise, its state at the playhead."""

    def __init__(self, recipe: Recipe, clip: ScopedClip, frames: FrameStore) -> None:
        self.pixelwise = exact_on_subsets(recipe.method)
        self.head = Run(recipe, clip, frames)
        """It starts from the checkpoints of the pane's run."""
        self.model_bytes = 0 if self.pixelwise else model_bytes(clip, recipe)
        self.traces: dict[Pixel, Trace] = {}
        self.stopped = False
        self._clip, self._frames = clip, frames
        self._pixels: tuple[Pixel, ...] = ()
        self._recorder: Recorder | None = None

    @property
    def length(self) -> int:
        return self._recorder.length if self._recorder else 0

    @property
    def nbytes(self) -> int:
        """Of the traces, and of the whole models: the head, and the one that records the history."""
        row = _ROW_BYTES
        if self.head.recipe.method.keeps_samples:
            row += _SAMPLE_BYTES * max((each.born.shape[1] for each in self.traces.values()), default=0)
        head = self.head.model.nbytes if self.head.model else self.model_bytes
        recording = self._recorder.model_bytes if self._recorder else 0
        return head + recording + row * self.length * len(self._pixels)

    def watch(self, pixels: tuple[Pixel, ...]) -> None:
        if pixels != self._pixels:
            self._pixels, self._recorder, self.traces = pixels, None, {}

    def take_values(self, others: list["_Follower"]) -> None:
        """A pixel's values don't depend on the model, so new settings needn't read the clip again."""
        alike = [each for each in others if (each.head.feed, each._pixels) == (self.head.feed, self._pixels)]
        longest = max(alike, key=lambda each: each.length, default=self)
        if self.pixelwise and longest._recorder and longest.length > self.length:
            with suppress(InputError):
                self._recorder = Recorder(self.head.recipe, self._clip, self._pixels)
                self._recorder.take_values(longest._recorder)
                self.update_traces()

    def record(self) -> None:
        try:
            self._recorder = self._recorder or Recorder(self.head.recipe, self._clip, self._pixels)
            self._recorder.feed(self._frames.following(self.head.feed, self.length))
        except InputError:
            self.stopped = True  # the panes say why

    def update_traces(self) -> None:
        if self._recorder and self.length > max(map(len, self.traces.values()), default=0):
            self.traces = {pixel: _until_failure(self._recorder, pixel) for pixel in self._pixels}

    def head_is_due(self, index: int) -> bool:
        if self.pixelwise or not self.head.recipe.method.readable:
            return False
        if 2 * self.model_bytes > self._frames.cache.capacity:
            return False  # there is room only for the model that records the history
        return not (self.head.failed_at <= index or self.head.position == index + 1)

    def move_head(self, index: int) -> None:
        self.head.advance(index, stop_there=True)
        self._frames.cache.forget(self.head)  # the pane's run has the same masks

    def only_head_at(self, index: int) -> bool:
        """Whether the head stands at this frame, which the history hasn't reached."""
        return self.length <= index and self.head.position == index + 1

    def present(self, index: int) -> dict[Pixel, Trace]:
        model, raw = self.head.model, self.head.raw(index)
        if not self.only_head_at(index) or model is None or raw is None:
            return {}
        seen = self._frames.frame(index, self.head.feed.pre)
        rows = {
            (x, y): Trace.of_readings(seen[None, y, x], np.array([raw[y, x]]), [model.read(x, y)])
            for x, y in self._pixels
        }
        return {pixel: replace(row, start=index) for pixel, row in rows.items()}


def _until_failure(recorder: Recorder, pixel: Pixel) -> Trace:
    """The pane says why a rule's trace ends early."""
    try:
        return recorder.trace(pixel)
    except PluginError as error:
        if not (error.update and error.update.frame):
            raise
        return recorder.trace(pixel, error.update.frame)


class TraceWorker:
    """One of an engine's workers, which ends with it. Any thread may call; `on_traces` runs on its own."""

    def __init__(self, frames: FrameStore, on_traces: Callable[[Traces], None]) -> None:
        self._frames = frames
        self._on_traces = on_traces
        self._request: TraceRequest | None = None
        self._index = 0
        self._moved_at = self._changed_at = self._held_until = 0.0
        self._followers: dict[RunKey, _Follower] = {}
        self._reported: tuple[object, ...] = ()
        self._memory = Reservation()
        self.worker = frames.workers.add("trace", self._step)
        frames.workers.on_close(self._release)

    def follow(self, request: TraceRequest, index: int) -> None:
        before, now = self._request, time.perf_counter()
        if before and before.recipes != request.recipes:
            self._changed_at = now
            if self._held_until < now:
                interval = _DRAG_SECONDS + len(self._frames.clip) * _DRAG_SECONDS_A_FRAME
                self._held_until = max(now + _AFTER_PREVIEW, self._held_until + interval)
        moved, self._index = index != self._index, index
        self._moved_at = now if moved else self._moved_at
        if request != before:
            self._request = request
            self.worker.wake()
        elif moved and request.pixels and not all(exact_on_subsets(each.method) for each in request.recipes):
            self.worker.wake()

    def _step(self) -> bool:
        request, index = self._request, self._index
        if request is None:
            return False
        if held := self._seconds_until(min(self._held_until, self._changed_at + _REST_SECONDS)):
            self.worker.pause(held)
            return True
        followers = self._followers_for(request)
        everyone = list(self._followers.values())
        behind = [each for each in everyone if self._is_behind(each)]
        # Pixelwise traces take milliseconds, so they go out before a slow one is begun.
        if quick := [each for each in behind if each.pixelwise]:
            self._record(quick, request)
        if self._report(request, followers, index) or quick:
            return True
        due = [each for each in behind if each.head_is_due(index)]
        if due := [each for each in due if each.head.resume_point(index) > each.length]:
            due[0].move_head(index)
        elif behind and (rest := self._seconds_until(self._changed_at + _REST_SECONDS)):
            self.worker.pause(rest)
        elif behind:
            self._record(behind, request)
        else:
            return self._prepare(everyone, index)
        return True

    def _release(self) -> None:
        self._followers = {}
        self._memory.resize(0)

    def _prepare(self, followers: list[_Follower], index: int) -> bool:
        """With nothing else to do, bring the models to the playhead, ready for another pixel."""
        due = [each for each in followers if each.head_is_due(index)]
        # Without checkpoints, each step back would replay the clip.
        due = [each for each in due if each.head.recipe.method.checkpoints or each.head.position <= index]
        if due and not (rest := self._seconds_until(self._moved_at + _REST_SECONDS)):
            due[0].move_head(index)
            return True
        if any(each.length < len(self._frames.clip) and not each.stopped for each in followers):
            self.worker.pause(_REST_SECONDS)
            return True
        if due or any(each.stopped for each in followers):
            self.worker.wake_after(rest if due else _RETRY_SECONDS)
        for each in followers:
            each.stopped = False
        return False

    def _seconds_until(self, moment: float) -> float:
        return 0 if self._frames.workers.synchronous else max(moment - time.perf_counter(), 0)

    def _is_behind(self, follower: _Follower) -> bool:
        """While the playhead or a slider moves, no frames far ahead are decoded for a trace's sake."""
        length = follower.length
        if follower.stopped or length == len(self._frames.clip):
            return False
        moving = self._seconds_until(max(self._moved_at, self._changed_at) + _REST_SECONDS)
        return self._frames.fits or not moving or length < self._index + _LEAD

    def _followers_for(self, request: TraceRequest) -> dict[Recipe, _Follower]:
        keys = {recipe: RunKey.of(recipe, request.clip) for recipe in request.recipes if request.pixels}
        before = self._followers
        self._followers = {
            key: before.get(key) or _Follower(key.recipe, request.clip, self._frames) for key in keys.values()
        }
        for key, follower in self._followers.items():
            follower.watch(request.pixels)
            if key not in before:
                follower.take_values(list(before.values()))
        self._memory.resize(sum(each.nbytes for each in self._followers.values()))
        return {recipe: self._followers[key] for recipe, key in keys.items()}

    def _record(self, followers: list[_Follower], request: TraceRequest) -> None:
        started = time.perf_counter()
        while behind := [each for each in followers if self._is_behind(each)]:
            follower = min(behind, key=lambda each: each.length)
            follower.record()
            spent = time.perf_counter() - started
            overtaken = self._request is not request and (spent > _QUICK_SECONDS or not follower.pixelwise)
            if overtaken or self.worker.closed or spent > _REPORT_SECONDS:
                break
        for follower in followers:
            follower.update_traces()

    def _report(self, request: TraceRequest, followers: dict[Recipe, _Follower], index: int) -> bool:
        """Send the traces, if they are news."""
        heads = [index if each.only_head_at(index) else None for each in followers.values()]
        news = request, [each.length for each in followers.values()], heads
        if news == self._reported:
            return False
        self._reported = news
        traces = Traces(request, {})
        for recipe, each in followers.items():
            traces.found.update({(recipe, pixel): trace for pixel, trace in each.traces.items()})
            traces.present.update({(recipe, pixel): row for pixel, row in each.present(index).items()})
        self._on_traces(traces)
        return True
