"""What scores, sweeps and tuning share: one long job at a time, and a line about its result."""

from collections.abc import Callable, Sequence
from typing import Generic, NamedTuple, TypeVar

from PyQt6.QtCore import Qt
from PyQt6.QtGui import QShowEvent
from PyQt6.QtWidgets import QWidget

from mogstudio.common import Progress, counted
from mogstudio.experiments.cases import files_of
from mogstudio.experiments.experiment import Pane
from mogstudio.experiments.plugin_files import on_newest_code
from mogstudio.gui.common.widgets import STRETCH, Text, button, column, plain_tip, row
from mogstudio.gui.features.measure.subject import Subject
from mogstudio.gui.jobs import Job
from mogstudio.gui.studio import Studio

T = TypeVar("T")


class _Measured(NamedTuple):
    """What a result is about."""

    identity: object
    name: str
    panes: Sequence[Pane]
    files: Callable[[], object]


class Page(QWidget, Generic[T]):
    """A page puts `footer` in its layout, and its own buttons in `buttons`, which is part of that."""

    def __init__(self, studio: Studio, subject: Subject, verb: str) -> None:
        super().__init__()
        self._session = session = studio.session
        self._writer, self._subject, self._verb = studio.writer, subject, verb
        self.job = Job[tuple[object, T]](session.tasks, self._finish)
        """Its value is the state of the files, and the result."""
        self._files = Job[object](session.tasks, self._refresh_if_shown)
        self.note = Text(dim=True, wrap=True)
        self.note.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.start_button = button(verb, lambda: self.job.stop() if self.working else self.begin())
        self.start_button.setMinimumWidth(5 * self.fontMetrics().height())
        self.buttons = row(STRETCH)
        self.footer = column(self.note, self.buttons, spacing=4)
        for signal in (session.experiment_changed, session.view_changed, subject.toggled):
            signal.connect(self._refresh_if_shown)
        for signal in (session.returned, session.clip_changed):
            signal.connect(self._look_at_files)
        session.progressed.connect(self._show_progress)

    @property
    def working(self) -> bool:
        return self.job.running

    @property
    def result(self) -> T | None:
        return self.job.value[1] if self.job.value else None

    @property
    def files_changed(self) -> bool:
        return bool(
            self.job.value and self._files.key is self.job.key and self._files.value != self.job.value[0]
        )

    def begin(self) -> None:
        """Start the work, in place of any that is under way, unless there is nothing to measure on."""
        with self._session.reporting():
            if not self._subject.obstacle:
                self.start()

    def start(self) -> None:
        raise NotImplementedError

    def refresh(self) -> None:
        """Bring the page in line with the session."""
        raise NotImplementedError

    def run(self, title: str, panes: Sequence[Pane], work: Callable[[Progress], T]) -> None:
        subject, self.job.title = self._subject, title
        files = subject.about_clips(lambda case: files_of(case.experiment))
        about = _Measured(subject.identity, subject.name, panes, files)
        self.job.ask(about, lambda progress: (files(), work(progress)), again=True)
        self._show_progress()

    @property
    def measured(self) -> _Measured:
        """Of `result`, which there must be."""
        assert isinstance(self.job.key, _Measured)
        return self.job.key

    def outdated(self) -> str:
        """A warning, if `result` isn't about the present subject and code."""
        about = self.measured
        if about.name != self._subject.name:
            return f"These results are for {about.name}."
        if about.identity != self._subject.identity:
            return "Out of date: the range, the size or the truth may have changed since."
        if any(on_newest_code(pane) is not pane for pane in about.panes):
            return "Out of date: the method's code has changed since."
        return "Out of date: the frames or the truth have changed since." if self.files_changed else ""

    def say(self, text: str, notices: Sequence[str] = ()) -> None:
        more = [f"Point here for {counted(len(notices) - 1, 'more note')}."] if len(notices) > 1 else []
        self.note.setText(
            self.job.problem
            if self.job.current and self.job.problem
            else " ".join([text, *notices[:1], *more])
        )
        self.note.setToolTip(plain_tip(" ".join(notices[1:])))

    def showEvent(self, event: QShowEvent | None) -> None:
        self.refresh()

    def _finish(self) -> None:
        self._look_at_files()
        self._show_progress()
        self._refresh_if_shown()
        if not self.isVisible():
            self._session.say(f"{self.job.title}: {self.job.problem or 'done. The result is under Measure.'}")

    def _look_at_files(self) -> None:
        """The session follows the open clip's."""
        if self.job.value and self.job.value[0] and not self.files_changed:
            files = self.measured.files
            self._files.ask(self.measured, lambda _: files(), again=True)

    def _refresh_if_shown(self) -> None:
        if self.isVisible():
            self.refresh()

    def _show_progress(self) -> None:
        if (verb := "Cancel" if self.working else self._verb) != self.start_button.text() or self.working:
            self.start_button.setText(verb)
            self.start_button.setAccessibleName(verb)
            self._refresh_if_shown()
