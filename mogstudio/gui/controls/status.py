"""The status bar: the pixel under the pointer, long work with its progress, and each method's speed."""

from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QProgressBar, QStatusBar

from mogstudio.experiments.pane_names import short_title
from mogstudio.gui.common.tasks import Task
from mogstudio.gui.common.widgets import Line, Text, boxed, button, row
from mogstudio.gui.panes.viewport import Viewport
from mogstudio.gui.session import Session


class StatusBar(QStatusBar):
    def __init__(self, session: Session, viewport: Viewport) -> None:
        super().__init__()
        self._session, self._viewport = session, viewport
        self.setSizeGripEnabled(False)
        self.pointer = Line(dim=True)
        self.speeds = Line(dim=True)
        self.speeds.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.task_title = Text()
        self._bar = QProgressBar()
        self._bar.setAccessibleName("Progress")
        self._bar.setTextVisible(False)
        self._bar.setFixedSize(140, 10)
        self.cancel = button("Cancel", self._cancel, "close")
        self._task_box = boxed(row(self.task_title, self._bar, self.cancel))
        self.setMinimumHeight(self._task_box.sizeHint().height() + 4)
        self.setContentsMargins(6, 0, 6, 0)
        self.addWidget(self.pointer, 2)
        self.addPermanentWidget(self._task_box)
        self.addWidget(self.speeds, 3)
        self._task_box.hide()
        session.said.connect(self.say)
        viewport.hovered.connect(self._show_pointer)
        session.display_ready.connect(self._show_pointer)
        session.progressed.connect(self._show_progress)

    def say(self, text: str) -> None:
        self.showMessage(text, 6000)

    def _show_pointer(self) -> None:
        scene, pixel = self._session.display, self._viewport.hover
        if scene is None or scene.view.frame is None or pixel is None:
            self.pointer.setText("Click a pixel to inspect it. Scroll to zoom, and drag to pan.")
            return
        x, y = scene.order.clip.source_pixel(*pixel)
        red, green, blue = scene.view.frame[pixel[1], pixel[0]]
        self.pointer.setText(f"({x}, {y})   R {red}  G {green}  B {blue}")

    def _visible_task(self) -> Task | None:
        shown = (task for task in reversed(self._session.tasks.active) if task.title and not task.cancelled)
        return next(shown, None)

    def _cancel(self) -> None:
        if task := self._visible_task():
            task.cancel()
        self._show_progress()

    def _show_progress(self) -> None:
        task = self._visible_task()
        self._task_box.setVisible(task is not None)
        if task:
            self.task_title.setText(task.title)
            self._bar.setMaximum(0 if task.fraction is None else 1000)
            self._bar.setValue(round((task.fraction or 0) * 1000))
        whole = self._speeds_text(brief=False)
        fits = self.speeds.fontMetrics().horizontalAdvance(whole) <= self.speeds.width()
        self.speeds.setText(whole if fits else self._speeds_text(brief=True))

    def _speeds_text(self, brief: bool) -> str:
        session = self._session
        parts = [
            f"{pane.badge if brief else short_title(pane.title)} {ms:.2f} ms"
            for pane in session.experiment.panes
            if (ms := session.status(pane).ms_per_frame)
        ]
        return "Time per frame:  " + "  ·  ".join(parts) if parts else ""
