"""The panes' models on a live camera. There is no past to replay, so a change applies from now on.

## A live camera

While a camera is live, a change applies from now on: the pane gets a new model, which starts from the old
one's background and the last eight frames. (OpenCV's models have no background to hand over, and start from
those frames alone.)

Press Space, or click a pixel, and the camera turns off and its last half minute becomes an ordinary clip,
with exact replays and the inspector. A large recording may be replayed at a lower resolution, to keep within
the memory budget. **Save clip** writes it at full resolution without loss. Opening anything else, or
quitting, asks about an unsaved clip first.
"""

import threading
from collections import deque
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from mogstudio.clips.readers.camera import Camera, Recording
from mogstudio.clips.scope import Scope
from mogstudio.clips.scoped import ScopedClip
from mogstudio.common import Array
from mogstudio.errors import InputError
from mogstudio.methods.filters import FILTERS, Preprocessor, preprocessing
from mogstudio.methods.method import Method
from mogstudio.methods.parameters import Stage
from mogstudio.methods.recipe import Recipe
from mogstudio.replay.engine.requests import FrameResult, PaneRequest, PaneResult, Request, read_view
from mogstudio.replay.engine.worker import OnError

_RECENT_FRAMES = int(next(each.high for each in FILTERS if each.name == "temporal"))
_WARM_UP_FRAMES = 8
_PATIENCE = 0.05
"""Seconds between looks at whether the run has been closed."""


def _still(name: str, frame: Array) -> ScopedClip:
    return ScopedClip(Recording(name, [(0.0, frame)]), Scope())


class LiveRun:
    """Answers each request with one view of the camera's newest frame, so that nothing ever queues.

    It owns the camera. Any thread may call its methods; `on_view` and `on_error` are called on its own.
    """

    def __init__(self, camera: Camera, on_view: Callable[[FrameResult], None], on_error: OnError) -> None:
        self.camera = camera
        self.clip = _still(camera.name, np.zeros((camera.height, camera.width, 3), np.uint8))
        """The frame last shown, as a clip of its own."""
        self.shown = 0
        self._recent: deque[Array] = deque(maxlen=_RECENT_FRAMES)
        self._models: dict[Recipe, _LiveModel] = {}
        self._by_pane: list[_LiveModel | None] = []
        self._request: Request | None = None
        self._asked = threading.Event()
        self._closed = False
        self.thread = threading.Thread(target=self._loop, args=(on_view, on_error), name="live", daemon=True)
        self.thread.start()

    def show_next(self, request: Request) -> None:
        """The view's request is this one, with the frame as its clip."""
        self._request = request
        self._asked.set()

    def close(self) -> None:
        """Let go of the camera, without waiting: `thread` ends when that is done."""
        self._closed = True
        self._asked.set()

    def _loop(self, on_view: Callable[[FrameResult], None], on_error: OnError) -> None:
        with self.camera:
            try:
                while not self._closed and self._asked.wait():
                    frame = self.camera.next_frame(_PATIENCE)
                    if frame is not None and self._request:
                        self._asked.clear()
                        on_view(self._view(self._request, frame))
            except Exception as error:
                on_error(error)

    def _view(self, request: Request, frame: Array) -> FrameResult:
        self._recent.append(frame)
        self._follow(request.panes)
        recent = list(self._recent)
        for model in self._models.values():
            model.learn(recent)
        results = tuple(map(_result, request.panes, self._by_pane))
        self.clip, self.shown = _still(self.camera.name, frame), self.shown + 1
        return FrameResult(replace(request, clip=self.clip), frame, None, results)

    def _follow(self, panes: tuple[PaneRequest, ...]) -> None:
        """Keep the models whose values stand. One that is new takes over from the last in its pane."""
        earlier = dict(enumerate(self._by_pane))
        models: dict[Recipe, _LiveModel] = {}
        self._by_pane = []
        for position, wanted in enumerate(panes):
            key = wanted.source.through(Stage.MODEL) if isinstance(wanted.source, Recipe) else None
            if key and key not in models:
                models[key] = self._models.get(key) or _LiveModel(key, earlier.get(position))
            self._by_pane.append(models[key] if key else None)
        self._models = models


class _LiveModel:
    """A method's state suits only the values that made it. So new values get a new model, which starts
    from its forerunner's background, and doesn't take whoever is in the picture for part of the room."""

    def __init__(self, recipe: Recipe, forerunner: "_LiveModel | None") -> None:
        self.recipe = recipe
        self.method: Method | None = None
        self.error: Exception | None = None
        self.seen: Array | None = None
        self.raw: Array | None = None
        same_input = forerunner and preprocessing(forerunner.recipe.params) == preprocessing(recipe.params)
        self._forerunner = forerunner.method if forerunner and same_input else None

    def learn(self, recent: list[Array]) -> None:
        """Take in the last of these frames. A failure is kept in `error`, for the pane to show."""
        if self.error:
            return
        first = len(recent) - (1 if self.method else min(_WARM_UP_FRAMES, len(recent)))
        seen = Preprocessor(self.recipe.params).seek(first, recent.__getitem__)(np.stack(recent[first:]))
        try:
            self.method = self.method or self._start(*seen.shape[1:3])
            self.seen, self.raw = seen[-1], self.method.apply_many(seen)[-1]
        except Exception as error:
            self.method, self.error = None, error

    def _start(self, height: int, width: int) -> Method:
        method, forerunner = self.recipe.start(height, width), self._forerunner
        self._forerunner = None
        if forerunner and forerunner.readable:
            method.start_from(forerunner.background())
        return method


def _result(wanted: PaneRequest, model: _LiveModel | None) -> PaneResult:
    if model is None or not isinstance(wanted.source, Recipe):
        return PaneResult(final=True, error=InputError("Imported masks belong to a clip, not to a camera."))
    if model.method is None or model.seen is None or model.raw is None:
        return PaneResult(final=True, error=model.error)
    try:
        mask = wanted.source.finish(model.seen, model.raw)
        view = read_view(model.method, wanted.model_view) if wanted.model_view else None
        return PaneResult(mask, model.raw, model.seen, view, final=True, counters=model.method.counters())
    except Exception as error:
        return PaneResult(final=True, error=error)
