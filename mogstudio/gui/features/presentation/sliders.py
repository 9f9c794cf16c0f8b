"""The shared sliders in one row, with those that are off their defaults picked out."""

from functools import partial

from PyQt6.QtCore import QEvent, QObject
from PyQt6.QtGui import QFont, QPainter, QPaintEvent, QPalette, QPen
from PyQt6.QtWidgets import QWidget

from mogstudio.gui.common.widgets import Line, column, row
from mogstudio.gui.controls.editors import Editor, value_text
from mogstudio.gui.session import Session
from mogstudio.methods.parameters import Value
from mogstudio.methods.registry import PAPER_METHODS, find_method

_NAMES = {
    "S": "Sensitivity S",
    "baseline-alpha": "Baselines' α",
    "alpha": "Proposed α",
    "N": "Episode N",
    "V0": "Spread V0",
    "T": "Share T",
    "th": "Smoothing th",
}


class SliderStrip(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.editors: dict[str, Editor] = {}
        self.labels: dict[str, Line] = {}
        self._cells: dict[QWidget, QWidget] = {}
        declared = {each.slider: each for name in PAPER_METHODS for each in find_method(name).parameters}
        layout = row(spacing=2)
        layout.setContentsMargins(4, 2, 4, 0)
        for slider, name in _NAMES.items():
            editor = self.editors[slider] = Editor(declared[slider], name, session, self)
            editor.edited.connect(partial(self._move, slider))
            editor.control.installEventFilter(self)
            self.labels[slider] = Line()
            cell = self._cells[editor.control] = QWidget()
            cell.setLayout(column(self.labels[slider], editor.control, spacing=0, margin=4))
            layout.addWidget(cell, len(name) + 7)
        self.setLayout(layout)
        session.experiment_changed.connect(self._show_experiment)
        self._show_experiment()

    def choose(self, direction: int) -> None:
        """Give the arrow keys to the next slider. The first choice is one that the step has moved, if any."""
        editors = [editor for editor in self.editors.values() if editor.control.isEnabled()][::direction]
        focused = [place for place, editor in enumerate(editors) if editor.control.hasFocus()]
        moved = [place for place, editor in enumerate(editors) if editor.value != editor.parameter.default]
        if editors:
            editors[(focused[0] + 1) % len(editors) if focused else min(moved, default=0)].control.setFocus()

    def eventFilter(self, watched: QObject | None, event: QEvent | None) -> bool:
        if event and event.type() in (QEvent.Type.FocusIn, QEvent.Type.FocusOut):
            self.update()
        return False

    def paintEvent(self, event: QPaintEvent | None) -> None:
        """The usual focus ring can't be seen from the back of a room."""
        if (focused := self.focusWidget()) and focused.hasFocus():
            with QPainter(self) as painter:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.setPen(QPen(self.palette().highlight(), 2))
                painter.setBrush(self.palette().base())
                painter.drawRoundedRect(self._cells[focused].geometry().adjusted(0, 1, 0, -1), 5, 5)

    def _move(self, slider: str, value: Value) -> None:
        self._session.change(self._session.experiment.with_slider(slider, value), gesture=slider)

    def _show_experiment(self) -> None:
        for slider, editor in self.editors.items():
            value, label = self._session.experiment.slider_value(slider), self.labels[slider]
            self._cells[editor.control].setEnabled(value is not None)
            editor.show_value(editor.parameter.default if value is None else value)
            label.setText(f"{_NAMES[slider]} = {value_text(editor.value)}")
            moved, font = editor.value != editor.parameter.default, QFont()
            font.setBold(moved)
            label.setFont(font)
            label.setForegroundRole(QPalette.ColorRole.Link if moved else QPalette.ColorRole.WindowText)
