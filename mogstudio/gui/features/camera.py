"""A live camera in the panes. Pausing turns its last half minute into an ordinary clip."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from math import ceil
from pathlib import Path
from threading import Lock, Thread

from PyQt6.QtCore import QCameraPermission, QCoreApplication, QObject, Qt, pyqtSignal
from PyQt6.QtWidgets import QMenu

from mogstudio.clips.clip import Clip
from mogstudio.clips.readers.camera import MEMORY, Camera, open_capture
from mogstudio.clips.scope import Scope
from mogstudio.clips.source import Source
from mogstudio.clips.truth.label_folders import default_folder
from mogstudio.common import Pixel, Progress
from mogstudio.errors import Cancelled
from mogstudio.experiments.cases import open_source
from mogstudio.experiments.experiment import Experiment, paper_panes
from mogstudio.experiments.pictures import wanted_by
from mogstudio.gui.common.messages import ask_number, ask_save, ask_which
from mogstudio.gui.common.widgets import add_item, once
from mogstudio.gui.display import Display, DisplayRequest, compose
from mogstudio.gui.jobs import Task
from mogstudio.gui.opener import OPENING, Adjust, Then, unchanged
from mogstudio.gui.studio import Studio
from mogstudio.replay.engine.budget import fitting_scope
from mogstudio.replay.live import LiveRun

_RECORDING_SHARE = 0.4
"""Of the memory budget. The rest is for replaying the recording."""


def with_permission(then: Callable[[], None]) -> None:
    """On macOS, OpenCV asks for the camera and fails without waiting for the answer, so Qt asks first.

    A refusal is left to the camera to report, since Qt also refuses when it has no way to ask.
    """
    application, permission = QCoreApplication.instance(), QCameraPermission()
    assert application is not None
    if application.checkPermission(permission) == Qt.PermissionStatus.Undetermined:
        application.requestPermission(permission, lambda *_: then())
    else:
        then()


class LiveCamera(QObject):
    _display_made = pyqtSignal(object, Display)
    _lost = pyqtSignal(object, Exception)

    def __init__(self, studio: Studio) -> None:
        super().__init__(studio.window)
        session, opener = studio.session, studio.opener
        self.open_device = open_capture
        self.run: LiveRun | None = None
        self._parent, self._commands = studio.window, studio.commands
        self._session, self._opener = session, opener
        self._address = str(Source("camera", "0"))
        self._check_guard = once(self, self._guard_again)
        self._stopping: Thread | None = None
        self._turn = Lock()
        self._opening: Task | None = None
        self._unclaimed: Camera | None = None
        self._recording: Clip | None = None
        self._saved_as = ""
        self._given_up = False
        studio.commands.bind_menu("Open camera", self._fill_menu)
        studio.commands.bind("Pause the camera", self.pause)
        opener.handlers.append(self.open)
        opener.guards.append(self.ask_before_losing)
        session.viewport.picked.connect(lambda x, y: self.pause((x, y)))
        self._display_made.connect(self._show_scene)
        self._lost.connect(self._keep_what_there_is)
        session.closing.connect(self._close)
        self._session.clip_changed.connect(self._follow_clip)
        self._session.tasks.changed.connect(self._follow_tasks)

    def open(self, path: str, adjust: Adjust = unchanged) -> bool:
        if not Source.parse(path).is_camera:
            return False
        if self.run and path in (self._address, str(Source("camera", str(self.run.camera.index)))):
            self._session.tasks.cancel(OPENING)
            return True
        with_permission(partial(self._open_in_background, path))
        return True

    def _open_in_background(self, path: str) -> None:
        work, start = partial(self._open_camera, path), partial(self._start, path)
        self._opening = self._session.tasks.run("Opening the camera", work, start, slot=OPENING)

    def go_live(self) -> None:
        self._opener.open(self._address)

    def _fill_menu(self, menu: QMenu) -> None:
        def open_number(number: int) -> None:
            self._opener.open(str(Source("camera", str(number))))

        label = "The camera's number (the first is 0):"
        add_item(menu, "The usual camera", self.go_live)
        add_item(
            menu,
            "Another camera…",
            partial(ask_number, self._parent, "Open a camera", label, range(1000), 1, open_number),
        )

    def pause(self, pixel: Pixel | None = None) -> None:
        if not self.run:
            return
        session, recording = self._session, self.run.camera.recording()
        self._stop()
        panes = session.experiment.panes
        scope = fitting_scope(recording, Scope(), panes, session.budget)
        pixel = pixel or (recording.width // 2, recording.height // 2)
        session.load(recording, Experiment("", scope=scope, panes=panes, frame=len(recording), pixel=pixel))
        self._recording, self._saved_as, self._given_up = recording, "", False
        self._describe()  # last, so that it is in front of the clip's other notices

    def ask_before_losing(self, leave: Then) -> bool:
        if self._recording is None or self._given_up:
            return False
        answers = {"Save clip…": partial(self._ask_where, leave), "Discard": partial(self._give_up, leave)}
        ask_which(self._parent, "The camera's clip hasn't been saved.", answers)
        return True

    def _give_up(self, leave: Then) -> None:
        self._given_up = True
        leave()
        self._check_guard.start()

    def _guard_again(self) -> None:
        """If what was to replace a discarded clip has failed or was cancelled, the clip is still on show."""
        if not any(task.title or task.slot == OPENING for task in self._session.tasks.active):
            self._given_up = False

    def _open_camera(self, address: str, progress: Progress) -> Camera:
        """On a task's thread. Most cameras can be open only once, so their last user goes first."""
        with self._turn:
            if self._stopping:
                self._stopping.join()
            self._release_unclaimed()
            progress(0, 0)
            memory = min(MEMORY, int(self._session.budget * _RECORDING_SHARE))
            camera = self._unclaimed = Camera(address, self.open_device, memory)
            try:
                progress(0, 0)
            except Cancelled:
                self._release_unclaimed()
                raise
            return camera

    def _start(self, address: str, camera: Camera) -> None:
        self._opening = self._unclaimed = None
        self._stop()
        session = self._session
        self._address, self._recording, self._saved_as = address, None, ""
        run = self.run = LiveRun(
            camera,
            lambda view: self._display_made.emit(camera, compose(view)),
            lambda error: self._lost.emit(camera, error),
        )
        own = self._opener.leave_clip()
        panes = tuple(pane for pane in own.panes if pane.recipe) or paper_panes()
        session.change(Experiment(address, panes=panes))
        session.history.clear()
        self._parent.setWindowTitle(f"{camera.name} – mogstudio")
        self._opener.opened.emit()
        self._ask_for_frame(run)

    def _ask_for_frame(self, run: LiveRun) -> None:
        panes, boxes = self._session.experiment.panes, self._session.boxes
        run.show_next(DisplayRequest(run.clip, 0, tuple(map(wanted_by, panes)), looks=panes, boxes=boxes))

    def _show_scene(self, camera: Camera, display: Display) -> None:
        if (run := self.run) and run.camera is camera:
            self._session.show_live(display)
            self._describe()
            self._commands.refresh()
            self._ask_for_frame(run)

    def _keep_what_there_is(self, camera: Camera, error: Exception) -> None:
        if self.run and self.run.camera is camera:
            self.pause()
            self._session.failed.emit(error)

    def _stop(self) -> None:
        if self.run:
            self.run.close()
            self._stopping = self.run.thread
            self.run = None

    def _close(self) -> None:
        self._stop()
        self._release_unclaimed()

    def _follow_tasks(self) -> None:
        if self._given_up:
            self._check_guard.start()
        if self._opening and self._opening.cancelled:
            self._release_unclaimed()

    def _release_unclaimed(self) -> None:
        """A camera whose opening is cancelled at the last moment must not stay on."""
        camera, self._unclaimed = self._unclaimed, None
        if camera:
            camera.close()

    def _follow_clip(self) -> None:
        session = self._session
        if session.clip:
            self._stop()
        if session.experiment.clip:
            self._recording = None
        if session.experiment.clip != self._saved_as:
            self._saved_as = ""
        self._describe()

    def _describe(self) -> None:
        resume, notify = partial(self._give_up, self.go_live), partial(self._session.notify, "camera")
        if self.run:
            camera = self.run.camera
            # In tenths, since each new text brings a hidden notice back.
            tenths = ceil(10 * camera.dropped / max(camera.dropped + self.run.shown, 1))
            dropped = f"up to {tenths / 10:.0%} of frames dropped to keep up"
            notify(
                f"● {camera.name} is live: {dropped if camera.dropped else 'no frames dropped'}. "
                "Changes apply from now on. Pause, or click a pixel, to inspect and tune exactly.",
                {"Pause": self.pause},
            )
        elif self._recording:
            seconds = self._recording.timestamp(-1)
            text = f"Paused. The camera is off, and its last {seconds:.1f} s are a clip, not yet saved."
            notify(text, {"Save clip…": self._ask_where, "Discard and go live": resume})
        else:
            notify(
                self._saved_as and f"The camera is off. Its clip is saved as {self._saved_as}.",
                {"Go live": resume},
            )

    def _ask_where(self, then: Then | None = None) -> None:
        if recording := self._recording:
            kinds = "Lossless video (*.mkv);;Lossless video at a steady rate (*.avi)"
            ask_save(self._parent, "Save clip", "camera.mkv", kinds, partial(self._write, recording, then))

    def _write(self, recording: Clip, then: Then | None, path: str) -> None:
        session, path = self._session, str(Path(path).absolute())

        def work(progress: Progress) -> tuple[Clip, Path]:
            from mogstudio.clips.saving import save_clip

            save_clip(recording, path, progress)
            saved = open_source(replace(session.experiment, clip=path) if on_show() else Experiment(path))
            return saved, default_folder(saved)

        def on_show() -> bool:
            return recording is self._recording

        def done(result: tuple[Clip, Path]) -> None:
            saved, labels = result
            self._opener.remember(path)
            self._session.say(f"Saved {path}")
            if on_show():
                if session.experiment.labels not in (None, str(labels)):
                    self._opener.move_labels(labels, session.experiment.labels)
                self._saved_as = path
                session.set_truth(saved, replace(session.experiment, clip=path))
                if then:
                    then()

        session.tasks.run("Saving the clip", work, done, writes=True)
