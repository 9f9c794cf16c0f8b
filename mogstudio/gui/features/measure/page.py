"""What the evaluation pages share: one piece of long work at a time, and a line about the result."""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from PyQt6.QtCore import Qt
from PyQt6.QtGui import QShowEvent
from PyQt6.QtWidgets import QProgressBar, QWidget

from mogstudio.common import Progress
from mogstudio.experiments.experiment import Pane
from mogstudio.experiments.notebooks import counted
from mogstudio.experiments.plugin_files import on_newest_code
from mogstudio.gui.jobs import Task
from mogstudio.gui.common.widgets import STRETCH, Text, button, column, plain_tip, row
from mogstudio.gui.features.measure.clip_choice import ClipChoice
from mogstudio.gui.writer import Writer
from mogstudio.gui.session import Session

T = TypeVar("T")


class Page(QWidget):
    """A page puts `footer` in its layout, and its own buttons in `buttons`, which is part of that."""

    def __init__(self, session: Session, subject: ClipChoice, writer: Writer, verb: str) -> None:
        super().__init__()
        self._writer, self._session, self._subject, self._verb = writer, session, subject, verb
        self._task: Task | None = None
        self._measured_on: tuple[Callable[[], object], object] | None = None
        """How to get the state of the last result's files, and what it was."""
        self.files_changed = False
        self.note = Text(dim=True, wrap=True)
        self.note.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.start_button = button(verb, self._start_or_cancel)
        self.start_button.setMinimumWidth(5 * self.fontMetrics().height())
        self._bar = QProgressBar()
        self._bar.setAccessibleName("Progress")
        self._bar.setFixedWidth(8 * self.fontMetrics().height())
        self._bar.hide()
        self.buttons = row(self._bar, STRETCH)
        self.footer = column(self.note, self.buttons, spacing=4)
        self._session.progressed.connect(self._show_progress)
        self._session.experiment_changed.connect(self._refresh_if_shown)
        subject.chosen.connect(self._refresh_if_shown)
        session.returned.connect(self._look_at_files)
        session.clip_changed.connect(self._look_at_files)

    @property
    def working(self) -> bool:
        return (
            self._task is not None and not self._task.cancelled and self._task in self._session.tasks.active
        )

    def begin(self) -> None:
        """Start the work, in place of any that is under way, unless there is nothing to measure on."""
        if not self._subject.obstacle:
            self.start()

    def start(self) -> None:
        raise NotImplementedError

    def refresh(self) -> None:
        """Bring the page in line with the session."""
        raise NotImplementedError

    def run(self, title: str, work: Callable[[Progress], T], done: Callable[[T], object]) -> None:
        files = self._subject.files()

        def finished(result: tuple[object, T]) -> None:
            self._measured_on, self.files_changed = (files, result[0]), False
            done(result[1])
            self._look_at_files()
            self._show_progress()
            if not self.isVisible():
                self._session.say(f"{title}: done. The result is under Tools.")

        self._task = self._session.tasks.run(
            title, lambda progress: (files(), work(progress)), finished, slot=self._verb
        )
        self._show_progress()
        self.refresh()

    def outdated(self, identity: object, name: str) -> str:
        """A warning, if the last result isn't about the present choice as it is now."""
        on_disk = "Out of date: the frames or the truth have changed since." if self.files_changed else ""
        return self._subject.outdated(identity, name) or on_disk

    def follow_files(self) -> None:
        """The files of the last result have changed."""
        self._refresh_if_shown()

    def _look_at_files(self) -> None:
        measured_on = self._measured_on

        def compare(now: object) -> None:
            if measured_on and measured_on is self._measured_on and now != measured_on[1]:
                self.files_changed = True
                self.follow_files()

        if measured_on and measured_on[1] and not self.files_changed:
            slot = f"files of {self._verb}"
            self._session.tasks.run("", lambda _: measured_on[0](), compare, failed=compare, slot=slot)

    def edited(self, panes: Iterable[Pane]) -> str:
        """A warning, if a plugin has been saved since these panes were measured."""
        changed = any(on_newest_code(pane) is not pane for pane in panes)
        return "Out of date: the method's code has changed since." if changed else ""

    def say(self, text: str, notices: Sequence[str] = ()) -> None:
        more = [f"Point here for {counted(len(notices) - 1, 'more note')}."] if len(notices) > 1 else []
        self.note.setText(" ".join([text, *notices[:1], *more]))
        self.note.setToolTip(plain_tip(" ".join(notices[1:])))

    def showEvent(self, event: QShowEvent | None) -> None:
        self.refresh()

    def _refresh_if_shown(self) -> None:
        if self.isVisible():
            self.refresh()

    def _start_or_cancel(self) -> None:
        if self._task and self.working:
            self._task.cancel()
            self._show_progress()
        else:
            self.begin()

    def _show_progress(self) -> None:
        if self._task is None:
            return
        self._bar.setVisible(self.working)
        self._bar.setValue(round(100 * (self._task.fraction or 0)))
        self.start_button.setText("Cancel" if self.working else self._verb)
        self.start_button.setAccessibleName(self.start_button.text())
        if not self.working:
            self._task = None
            self._refresh_if_shown()
