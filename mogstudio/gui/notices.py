"""The one bar through which the window speaks: notices with their buttons, hints, and long work."""

from functools import partial

from PyQt6.QtCore import Qt
from PyQt6.QtGui import QColor, QPainter, QPaintEvent
from PyQt6.QtWidgets import QProgressBar, QWidget

from mogstudio.colours import WRONG
from mogstudio.gui.common.widgets import Line, Text, boxed, button, clear, once, plain_tip, row
from mogstudio.gui.jobs import Task
from mogstudio.gui.messenger import Notice
from mogstudio.gui.session import Session

_SAID_MS = 6000
_PRESENTING_HINT = "PgDn, PgUp step  ·  Q question  ·  S slider, ← → change it  ·  Space play  ·  Esc leave"
_USUAL_HINT = "Click a pixel to inspect it. Scroll to zoom, and drag to pan."


class NoticeBar(QWidget):
    """One notice at a time, mistakes first. Beside it is what was just said, or what is pointed at."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.notices: dict[str, Notice] = {}
        """By topic, oldest first. One that the user has closed stays here until its text changes."""
        self._closed: set[str] = set()
        self._shown: Notice | None = None
        self.said = self._hint = ""
        self._timer = once(self, lambda: self._say(""))
        self.text, self.line, self.speeds = Text(wrap=True), Line(), Text(dim=True)
        self.text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._buttons = row()
        self.more = button("Next notice", self._turn)
        self._notice = boxed(
            row(self.text, self._buttons, self.more, button("Hide this notice", self._close, "close"))
        )
        self.task_title, self._bar = Text(), QProgressBar()
        self._bar.setAccessibleName("Progress")
        self._bar.setTextVisible(False)
        self._bar.setFixedSize(120, 10)
        self.cancel = button("Cancel", self._cancel, "close")
        self._task = boxed(row(self.task_title, self._bar, self.cancel))
        layout = row(self._notice, self.line, self._task, self.speeds, spacing=12)
        layout.setContentsMargins(8, 0, 6, 0)
        layout.setStretchFactor(self.line, 1)
        self.setLayout(layout)
        self.setMinimumHeight(self.cancel.sizeHint().height() + 2)
        session.noticed.connect(self._take)
        session.said.connect(self._say)
        session.hinted.connect(self._point)
        session.progressed.connect(self._show_progress)
        session.clip_changed.connect(self.speeds.clear)
        session.view_changed.connect(self._show)
        session.viewport.tool_changed.connect(self._show_line)
        self._show_progress()
        self._show()

    def paintEvent(self, event: QPaintEvent | None) -> None:
        if self._shown:
            with QPainter(self) as painter:
                tint = QColor(WRONG if self._shown.wrong else self.palette().highlight().color())
                painter.fillRect(0, 0, 4, self.height(), tint)
                tint.setAlpha(55)
                painter.fillRect(self._notice.geometry().adjusted(-8, -2, 0, 2), tint)

    @property
    def _waiting(self) -> list[Notice]:
        """The one to show comes last. A presentation has only mistakes."""
        open_ones = [each for topic, each in self.notices.items() if topic not in self._closed]
        wanted = [each for each in open_ones if each.wrong or not self._session.view.presenting]
        return sorted(wanted, key=lambda each: each.wrong)

    def _take(self, notice: Notice) -> None:
        before = self.notices.get(notice.topic)
        if before is None or before.text != notice.text or notice.wrong:
            self._closed.discard(notice.topic)
            self.notices.pop(notice.topic, None)
        if notice.text:
            self.notices[notice.topic] = notice
        if notice.text or before:
            self._show()

    def _say(self, text: str) -> None:
        self.said = text
        self._timer.start(_SAID_MS) if text else self._timer.stop()
        self._show_line()

    def _point(self, text: str) -> None:
        self._hint = text
        self._show_line()

    def _turn(self) -> None:
        if shown := self._shown:
            self.notices = {shown.topic: shown} | self.notices
            self._show()

    def _close(self) -> None:
        if shown := self._shown:
            self._closed.add(shown.topic)
            self._show()
            shown.closed()

    def _show(self) -> None:
        waiting, before = self._waiting, self._shown
        shown = self._shown = waiting[-1] if waiting else None
        self._notice.setVisible(shown is not None)
        self.more.setVisible(len(waiting) > 1 and not waiting[-1].wrong)
        self.more.setText(f"{len(waiting) - 1} more")
        self.text.setText(shown.text if shown else "")
        # As wide as its text, which wraps only when it must.
        wanted = self.text.fontMetrics().horizontalAdvance(self.text.text()) + 8
        self.text.setFixedWidth(min(wanted, self.width() * 3 // 5))
        names = list(shown.actions) if shown else []
        if names != (list(before.actions) if before else []):
            clear(self._buttons)
            for name in names:
                self._buttons.addWidget(button(name, partial(self._act, name)))
        self.speeds.setVisible(shown is None and not self._session.view.presenting)
        self._show_line()
        self.update()

    def resizeEvent(self, event: object) -> None:
        self._show()

    def _act(self, name: str) -> None:
        if self._shown:
            self._shown.actions[name]()

    def _show_line(self) -> None:
        usual = (
            _PRESENTING_HINT
            if self._session.view.presenting
            else ""
            if self._shown or self._session.viewport.tool
            else _USUAL_HINT
        )
        self.line.setText(self.said or self._hint or usual)
        self.line.setToolTip(plain_tip(self.said))
        self.line.set_dim(not self.said)

    def _visible_task(self) -> Task | None:
        shown = (task for task in reversed(self._session.tasks.active) if task.title and not task.cancelled)
        return next(shown, None)

    def _cancel(self) -> None:
        if task := self._visible_task():
            task.cancel()
        self._show_progress()

    def _show_progress(self) -> None:
        session, task = self._session, self._visible_task()
        self._task.setVisible(task is not None)
        if task:
            self.task_title.setText(task.title)
            self._bar.setMaximum(0 if task.fraction is None else 1000)
            self._bar.setValue(round((task.fraction or 0) * 1000))
        if not session.busy:  # since new text has the whole window laid out again
            timed = [(pane, session.status(pane).ms_per_frame) for pane in session.experiment.panes]
            parts = [f"{pane.badge} {ms:.2f}" for pane, ms in timed if ms]
            self.speeds.setText(f"ms a frame:  {'  ·  '.join(parts)}" if parts else "")
