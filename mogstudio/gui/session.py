"""The state behind the window: the experiment, the open clip, the playhead, and the engine at work."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

from PyQt6.QtCore import QObject, QSettings, QTimer, pyqtSignal
from PyQt6.QtGui import QUndoStack

from mogstudio.clips.clip import Clip
from mogstudio.clips.scope import Scope
from mogstudio.clips.scoped import ScopedClip
from mogstudio.clips.truth.attach import contains
from mogstudio.common import Pixel, Progress
from mogstudio.evaluation.error_map import ErrorMap
from mogstudio.evaluation.frame_metrics import measure
from mogstudio.evaluation.journal import forget, resumable
from mogstudio.experiments.cases import Case
from mogstudio.experiments.experiment import Experiment, Pane
from mogstudio.experiments.pane_names import with_badges
from mogstudio.experiments.pictures import wanted_by
from mogstudio.experiments.plugin_files import on_newest_code
from mogstudio.gui.display import Display, DisplayRequest, compose
from mogstudio.gui.history import UndoStep
from mogstudio.gui.jobs import Tasks
from mogstudio.gui.messenger import ERROR, Messenger
from mogstudio.gui.view import CODE, LINES, View
from mogstudio.gui.viewport import Viewport
from mogstudio.inspection.trace_worker import TraceRequest, Traces, TraceWorker
from mogstudio.methods.guard import PluginError
from mogstudio.methods.recipe import Recipe, extends
from mogstudio.methods.rule import Rule
from mogstudio.replay.engine.budget import DEFAULT_BUDGET, cache_capacity
from mogstudio.replay.engine.engine import Engine, PaneStatus
from mogstudio.replay.engine.frames import FrameStore
from mogstudio.replay.engine.score_pass import ScorePass
from mogstudio.replay.sources import MaskSource

T = TypeVar("T")
_POLL_MS = 100
_UNDO_STEPS = 500
_UNDONE = ("panes", "scope", "bookmarks", "pins")
"""The parts of an experiment that the history keeps."""
SHOW_FAILURE = "Show the update that failed"


@dataclass(frozen=True)
class Failure:
    """The update at which a rule failed. Its pane may have gone back to an earlier version since."""

    clip: ScopedClip
    recipe: Recipe
    pixel: Pixel
    index: int

    @classmethod
    def of(cls, clip: ScopedClip | None, recipe: Recipe | None, error: Exception | None) -> "Failure | None":
        if clip and recipe and isinstance(error, PluginError) and error.named and error.update:
            return cls(clip, recipe, *error.update) if issubclass(recipe.method, Rule) else None
        return None


class Session(Messenger):
    """For the GUI thread only. Widgets call its methods, and draw what its signals announce.

    `source` is the clip as opened and `clip` the part in scope. `index` and the engine's pixels are `clip`'s.
    """

    clip_changed = pyqtSignal()
    """Another clip, scope or truth."""
    experiment_changed = pyqtSignal()
    panes_changed = pyqtSignal()
    """Just before `experiment_changed`, unless only the pixel, pins or bookmarks have changed."""
    view_changed = pyqtSignal()
    """The `view`, or which pane is selected or compared."""
    history_changed = pyqtSignal()
    index_changed = pyqtSignal()
    playing_changed = pyqtSignal()
    display_ready = pyqtSignal(Display)
    traces_ready = pyqtSignal(Traces)
    progressed = pyqtSignal()
    """Ten times a second while there is work in the background, and once when it ends."""
    returned = pyqtSignal()
    """The window has come to the front, or work is back from a lesson, so any file may have changed."""
    closing = pyqtSignal()
    """The last moment at which the session is whole."""
    _display_made = pyqtSignal(Display)
    _traces_made = pyqtSignal(Traces)

    def __init__(self, parent: QObject, settings: QSettings) -> None:
        super().__init__(parent)
        self.settings = settings
        mebibytes = str(settings.value("memory"))
        self.budget = int(mebibytes) * 2**20 if mebibytes.isdecimal() else DEFAULT_BUDGET
        self.experiment = _for_display(Experiment())
        self.view, self.viewport = View(), Viewport(self)
        self._selected: int | None = None
        self._compared: int | None = None
        self.source: Clip | None = None
        self.clip: ScopedClip | None = None
        self._engine: Engine | None = None
        self.index = 0
        self.playing = False
        self.boxes = False
        """Whether the masks' objects are boxed."""
        self.error_maps: dict[MaskSource, ErrorMap] = {}
        """Of `clip`, for the panes that show one."""
        self.order: DisplayRequest | None = None
        self.display: Display | None = None
        self.traces: Traces | None = None
        self.failure: Failure | None = None
        """The one that Code was asked to show, until the panes change."""
        self.history = self.new_history()
        self.tasks = Tasks(self)
        self._kept_scores: set[Path] = set()
        self._scales: tuple[float, float] | None = None
        """As asked for, and as fitted to the memory budget."""
        self._trace_worker: TraceWorker | None = None
        self._poll = QTimer(self)
        self._poll.setInterval(_POLL_MS)
        self._poll.timeout.connect(self._report_progress)
        self.tasks.changed.connect(self._watch)
        self.tasks.failed.connect(self.failed)
        self.panes_changed.connect(lambda: self.notify(ERROR))
        self.panes_changed.connect(lambda: setattr(self, "failure", None))
        self.viewport.picked.connect(self.select)
        self.viewport.moved.connect(lambda: None if self.exact else self._request())
        self._display_made.connect(self._take_display)
        self._traces_made.connect(self._take_traces)

    @property
    def busy(self) -> bool:
        return bool(self.replaying or self.tasks.active)

    @property
    def engine(self) -> Engine | None:
        return self._engine

    @property
    def replaying(self) -> bool:
        """Whether the panes' models are running."""
        return bool(self._engine and self._engine.busy)

    @property
    def frames(self) -> FrameStore | None:
        """The open clip's decoded frames, for tasks to read."""
        return self._engine.frames if self._engine else None

    @property
    def streams(self) -> bool:
        """Whether the open clip is too large to be held in memory."""
        return bool(self._engine and not self._engine.fits)

    @property
    def exact(self) -> bool:
        """Whether the scene on screen is the final answer for the present settings and frame."""
        return bool(self.display and self.display.order is self.order and self.display.view.final)

    @property
    def answered(self) -> bool:
        """Whether the panes have had an answer to the present settings, be it only a preview."""
        return self.display is None or self.display.order.looks == self.experiment.panes

    @property
    def shows_truth(self) -> bool:
        return self.settings.value("truth-pane", True, bool)

    @property
    def live(self) -> bool:
        """Whether the panes show a camera, and not a clip."""
        return self.clip is None and self.display is not None

    @property
    def pixel(self) -> Pixel | None:
        """The selected pixel in `clip`'s coordinates."""
        chosen = self.experiment.pixel
        return self.clip.working_pixel(*chosen) if self.clip and chosen else None

    @property
    def pins(self) -> list[Pixel]:
        """The pinned pixels that lie in `clip`, in its coordinates."""
        pins = (self.clip.working_pixel(*pin) for pin in self.experiment.pins) if self.clip else ()
        return [pin for pin in pins if pin]

    @property
    def bookmarks(self) -> list[int]:
        """The indices of the bookmarked frames that are in `clip`."""
        clip, numbers = self.clip, sorted(set(self.experiment.bookmarks))
        return [clip.index(number) for number in numbers if contains(clip.numbers, number)] if clip else []

    @property
    def position(self) -> int:
        """The selected pane's: the one chosen, or else the last whose model can be read."""
        panes = list(enumerate(self.experiment.panes))
        chosen = [place for place, pane in panes if pane.number == self._selected]
        readable = [place for place, pane in panes if pane.recipe and pane.recipe.method.readable]
        return (chosen or readable or [0])[-1]

    @property
    def selected(self) -> Pane | None:
        """The Gaussians, the sliders, Code and Measure all follow it."""
        return self.experiment.panes[self.position] if self.experiment.panes else None

    @property
    def compared(self) -> Pane | None:
        """What the selected pane is compared with: the one chosen, its parent or copy, or its neighbour."""
        panes, at = self.experiment.panes, self.position
        others = [*reversed(panes[:at]), *panes[at + 1 :]]
        chosen = [pane for pane in others if pane.number == self._compared]
        parent = getattr(own.method, "based_on", "") if (own := others and panes[at].recipe) else ""
        parents = [pane for pane in others if pane.source.name == parent]
        copies = [pane for pane in others if own and pane.recipe and extends(pane.recipe, own)]
        return next(iter(chosen or parents or copies or others), None)

    def select_pane(self, position: int) -> None:
        if (number := self.experiment.panes[position].number) != self._selected:
            self._selected = number
            self._request(masks=False)
            self.view_changed.emit()

    def compare_with(self, pane: Pane) -> None:
        self._compared = pane.number
        self.view_changed.emit()

    def show(self, view: View | None = None, **changes: Any) -> None:
        """Change the view, or some of its fields."""
        if (view := replace(view or self.view, **changes)) != self.view:
            self.view = view
            self.view_changed.emit()

    def fill(self, part: str) -> None:
        """Let a part fill the pictures' area, or go back if one does."""
        self.show(filled="" if self.view.filled else part)

    def new_history(self) -> QUndoStack:
        history = QUndoStack()
        history.setUndoLimit(_UNDO_STEPS)
        history.indexChanged.connect(self.history_changed)
        return history

    def snapshot(self) -> Experiment:
        """The experiment with the present frame, as it should be saved."""
        return replace(self.experiment, frame=self.clip.number(self.index)) if self.clip else self.experiment

    def unfitted(self) -> Experiment:
        """The snapshot, but without a scale that the window chose by itself. For whole datasets."""
        shown = self.snapshot()
        return shown.with_scope(scale=self._scales[0]) if self._scales and not self.resized else shown

    @property
    def resized(self) -> bool:
        """Whether the user has replaced a scale that the window chose."""
        return bool(self._scales and self._scales[1] != self.experiment.scope.scale)

    def case(self) -> Case:
        """The open clip with the present settings and frame. There must be one."""
        assert self.clip is not None and self._engine is not None
        return Case(self.snapshot(), self._engine.cached(self.clip))

    def status(self, pane: Pane) -> PaneStatus:
        return self._engine.status(pane.source) if self._engine else PaneStatus(compiling=False)

    def keeping_scores(self, work: Callable[[Progress], T]) -> Callable[[Progress], T]:
        """For a task. Until the window closes, such work scores each recipe only once on each clip."""
        return resumable(self._kept_scores)(work)

    def score_pass(self, pane: Pane) -> ScorePass | None:
        """This pane's figures for each frame under the present settings, as far as they have come."""
        return self._engine.score_pass(pane.source, self.clip) if self._engine and self.clip else None

    def load(self, source: Clip, experiment: Experiment, fitted: Scope | None = None) -> None:
        """Show an opened clip. If the experiment doesn't suit it, this raises and nothing changes.

        `fitted` takes the place of a scope that is too large for the memory budget.
        """
        scope = fitted or experiment.scope
        clip = ScopedClip(source, scope)
        self.source, self.history = source, self.new_history()
        self._scales = None if scope == experiment.scope else (experiment.scope.scale, scope.scale)
        self._set_clip(clip, replace(experiment, scope=scope), experiment.frame, new_frames=True)

    def set_truth(self, source: Clip, experiment: Experiment) -> None:
        """Swap in the same frames with other truth. The masks stay."""
        self.source = source
        self._set_clip(
            ScopedClip(source, experiment.scope), experiment, self.snapshot().frame, new_frames=False
        )

    def reload(self, source: Clip) -> None:
        """Swap in the same clip as it is on disk now. If the scope no longer suits it, this raises."""
        clip, self.source = ScopedClip(source, self.experiment.scope), source
        self._set_clip(clip, self.experiment, self.snapshot().frame, new_frames=True)

    def change(self, experiment: Experiment, gesture: str = "") -> None:
        """Apply other panes, values, scope or pixels. A scope that doesn't suit the clip raises."""
        if self.source and experiment.scope != self.experiment.scope:
            ScopedClip(self.source, experiment.scope)
        experiment = _for_display(experiment)
        before, after = (
            {name: getattr(each, name) for name in _UNDONE} for each in (self.experiment, experiment)
        )
        self._apply(experiment)
        if before != after:
            self.history.push(
                UndoStep(lambda parts: self._apply(replace(self.experiment, **parts)), before, after, gesture)
            )

    def follow_plugins(self) -> None:
        """Move the panes to their plugins' newest versions. It is no step to undo: the files have changed."""
        self._apply(self.experiment)

    def show_in_all_panes(self, view: str) -> None:
        panes = tuple(replace(pane, view=view) for pane in self.experiment.panes)
        self.change(replace(self.experiment, panes=panes))

    def undo(self) -> None:
        self.history.undo()

    def redo(self) -> None:
        self.history.redo()

    def select(self, x: int, y: int) -> None:
        """Inspect the pixel at `clip`'s (x, y), if there is one."""
        if self.clip and 0 <= x < self.clip.width and 0 <= y < self.clip.height:
            self.change(replace(self.experiment, pixel=self.clip.source_pixel(x, y)))
            self.show(practice="")

    def show_failure(self, failure: Failure) -> None:
        """Go to its pane, frame and pixel, and show its lines."""
        if failure.clip is not self.clip:
            self.say("It failed on another clip, or on another part of this one.")
            return
        panes, self.failure = self.experiment.panes, failure
        same = [at for at, pane in enumerate(panes) if pane.source == failure.recipe]
        named = [at for at, pane in enumerate(panes) if pane.source.name == failure.recipe.name]
        self.select_pane([*same, *named, self.position][0])
        self.go_to(failure.index)
        self.select(*failure.pixel)
        self.view = replace(self.view, workspace=CODE, code=LINES, filled="")
        self.view_changed.emit()

    def seek(self, index: int) -> None:
        index = min(max(index, 0), len(self.clip) - 1) if self.clip else 0
        if index != self.index:
            self.index = index
            self._request()
            self.index_changed.emit()

    def go_to(self, index: int) -> None:
        """Pause at this frame."""
        self.set_playing(False)
        self.seek(index)

    def go_among(self, indices: Sequence[int], direction: int) -> None:
        """To the next of these frames, or with -1 to the one before. After the last comes the first."""
        if len(indices):
            place = (
                bisect_right(indices, self.index) if direction > 0 else bisect_left(indices, self.index) - 1
            )
            self.go_to(int(indices[place % len(indices)]))

    def seek_number(self, number: int) -> None:
        """Go to the frame with this number, or to the next one in scope."""
        if self.clip:
            self.seek(bisect_left(self.clip.numbers, number))

    def set_playing(self, playing: bool) -> None:
        if playing != self.playing:
            self.playing = playing
            self._request()
            self.playing_changed.emit()

    def set_boxes(self, boxes: bool) -> None:
        self.boxes = boxes
        self._request()

    def set_error_maps(self, maps: dict[MaskSource, ErrorMap]) -> None:
        self.error_maps = maps
        self._request()

    def set_budget(self, budget: int) -> None:
        self.budget = budget
        if self.clip:
            self._set_clip(self.clip, self.experiment, self.snapshot().frame, new_frames=True)

    def close(self) -> None:
        self.closing.emit()
        self.history.clear()
        self.tasks.close()
        if self._kept_scores:
            forget(self._kept_scores)
        self._stop_engine()
        self.source = self.clip = self.order = None
        self._poll.stop()

    def unload(self) -> None:
        """Stop the engine and let go of the clip."""
        self._stop_engine()
        self.source = self.clip = self.order = None
        self.index, self._scales = 0, None
        self.set_playing(False)
        self._announce_clip()

    def show_live(self, display: Display) -> None:
        """Put a camera's scene in the panes. Call `unload` first."""
        if self.clip is None:
            self.display = display
            self.viewport.fit_to(display.order.clip)
            self.display_ready.emit(display)

    def _apply(self, experiment: Experiment) -> None:
        before, experiment = self.experiment, _for_display(experiment)
        if experiment.scope != before.scope and self.source:
            new_frames = _frames_of(experiment.scope) != _frames_of(before.scope)
            self._set_clip(
                ScopedClip(self.source, experiment.scope), experiment, self.snapshot().frame, new_frames
            )
        elif experiment != before:
            self.experiment = experiment
            self._request(masks=experiment.panes != before.panes)
            if experiment.panes != before.panes:
                self.panes_changed.emit()
            self.experiment_changed.emit()

    def _set_clip(
        self, clip: ScopedClip, experiment: Experiment, number: int | None, new_frames: bool
    ) -> None:
        self.clip, self.experiment, self.error_maps = clip, _for_display(experiment), {}
        self.index = 0 if number is None else min(bisect_left(clip.numbers, number), len(clip) - 1)
        if new_frames:
            self._stop_engine()
            self._engine = Engine(
                clip,
                cache_capacity(clip, experiment.panes, self.budget),
                measure,
                lambda view: self._display_made.emit(compose(view)),
                self.failed.emit,
            )
            self._trace_worker = TraceWorker(self._engine.frames, self._traces_made.emit)
        self.viewport.fit_to(clip)
        self._request()
        self._announce_clip()

    def _announce_clip(self) -> None:
        self.clip_changed.emit()
        self.panes_changed.emit()
        self.experiment_changed.emit()
        self.index_changed.emit()

    def _stop_engine(self) -> None:
        if self._engine:
            self._engine.close()
        self._engine = self._trace_worker = self.display = self.traces = None

    def _request(self, masks: bool = True) -> None:
        if not (self.clip and self._engine and self._trace_worker):
            return
        panes = self.experiment.panes
        if masks:
            self._engine.set_capacity(cache_capacity(self.clip, panes, self.budget))
            wanted = tuple(map(wanted_by, panes))
            self.order = DisplayRequest(
                self.clip,
                self.index,
                wanted,
                self.playing,
                self.viewport.visible,
                panes,
                self.boxes,
                self.error_maps,
            )
            self._engine.show(self.order)
        # Only the selected pane shows a trace of labels alone, which may take a second run of a slow method.
        recipes = tuple(
            pane.recipe
            for place, pane in enumerate(panes)
            if pane.recipe and (pane.recipe.method.readable or place == self.position)
        )
        pixels = tuple(pixel for pixel in dict.fromkeys([self.pixel, *self.pins]) if pixel)
        self._trace_worker.follow(TraceRequest(self.clip, recipes, pixels), self.index)
        self._watch()

    def _take_display(self, display: Display) -> None:
        if display.order.clip is self.clip:
            self.display = display
            self.display_ready.emit(display)

    def _take_traces(self, traces: Traces) -> None:
        if traces.request.clip is self.clip:
            self.traces = traces
            self.traces_ready.emit(traces)

    def _watch(self) -> None:
        if not self._poll.isActive():
            self._poll.start()

    def _report_progress(self) -> None:
        if not self.busy:
            self._poll.stop()
        self.progressed.emit()


def _for_display(experiment: Experiment) -> Experiment:
    """Undo, a lesson's step or a tuning's result may bring back a pane with a plugin's older code."""
    return replace(experiment, panes=with_badges([on_newest_code(pane) for pane in experiment.panes]))


def _frames_of(scope: Scope) -> Scope:
    """The part of a scope that decides the frames' pixels."""
    return replace(scope, ignore=(), start_from=None)
