"""What features put round the panes: slim bars, and docks. `Layout` decides where they go."""

from typing import Literal

from PyQt6.QtCore import Qt, pyqtSignal
from PyQt6.QtGui import QCloseEvent, QPainter, QPaintEvent, QPalette, QResizeEvent
from PyQt6.QtWidgets import QBoxLayout, QDockWidget, QWidget

from mogstudio.gui.common.widgets import Header, Line, Text, button, plain_tip, row

Side = Literal["left", "right", "bottom"]
_NARROWEST_TEXT = 12
"""In line heights."""


class Bar(QWidget):
    """Text, then controls. It is hidden while it has no text."""

    def __init__(self, *controls: QWidget, wrap: bool = False) -> None:
        super().__init__()
        self.text = Text(wrap=True) if wrap else Line()
        self._controls = row(*controls)
        layout = self._row = row(self.text, self._controls)
        layout.setStretch(0, 1)
        layout.setAlignment(self._controls, Qt.AlignmentFlag.AlignRight)
        self.text.setMinimumWidth(int(wrap))
        layout.setContentsMargins(8, 2, 4, 2)
        self.setLayout(layout)
        self.setBackgroundRole(QPalette.ColorRole.Midlight)
        self.setAutoFillBackground(True)
        self.hide()

    def say(self, text: str) -> None:
        self.text.setText(text)
        if self.isHidden() == bool(text):
            self.setVisible(bool(text))
        self._fit()

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        self._fit()

    def _fit(self) -> None:
        """Text that the controls would squeeze into a narrow column goes above them."""
        room = self.width() - self._controls.sizeHint().width()
        above = self.text.wordWrap() and room < _NARROWEST_TEXT * self.fontMetrics().height()
        ways = QBoxLayout.Direction
        self._row.setDirection(ways.TopToBottom if above else ways.LeftToRight)


class Dock(QDockWidget):
    """A panel that can be moved, floated and closed. Use `reveal` and `set_available`, never `show`."""

    revealed = pyqtSignal()
    closed = pyqtSignal()
    availability_changed = pyqtSignal()
    fill_wanted = pyqtSignal()
    put_away_changed = pyqtSignal()

    def __init__(self, name: str, side: Side, lines: int, available: bool = True, tall: bool = False) -> None:
        """`lines` is the width that it asks for, in line heights; 0 takes what is left.

        A `tall` dock at a side takes the window's whole height, and not only that of the panes.
        """
        super().__init__(name)
        self.name, self.side, self.lines, self.available = name, side, lines, available
        if side == "left":
            self.setMinimumWidth((lines - 2) * self.fontMetrics().height())
        self.tall, self.occasional, self.put_away = tall, not available, False
        self.setObjectName(name)
        self.setAccessibleName(name)
        self.heading = Line(name, bold=True)
        buttons = (
            button(f"Fill the window with {name}, or go back", self.fill_wanted.emit, "fill"),
            button(f"Float {name}, or dock it again", self._toggle_floating, "float"),
            button(f"Close {name}", self.close, "close"),
        )
        for each in buttons:
            each.setFixedSize(*[self.fontMetrics().height() + 3] * 2)
            each.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        header = Header(row(self.heading, *buttons, spacing=2))
        header.row.setStretch(0, 1)
        header.row.setContentsMargins(8, 0, 4, 0)
        header.setBackgroundRole(QPalette.ColorRole.Midlight)
        header.setAutoFillBackground(True)
        header.double_clicked.connect(self.fill_wanted)
        self.setTitleBarWidget(header)

    def set_heading(self, text: str) -> None:
        self.heading.setText(text)
        self.heading.setToolTip(plain_tip(text))

    def set_available(self, available: bool) -> None:
        """Say whether it has something to show. If so, it opens in the everyday layout."""
        self.available = available
        self.availability_changed.emit()

    def set_put_away(self, put_away: bool) -> None:
        """Hide it for now, as a lesson's step may, without changing the layouts."""
        if put_away != self.put_away:
            self.put_away = put_away
            self.put_away_changed.emit()

    def reveal(self) -> None:
        """Bring it into sight in the present layout, because the user has asked for it."""
        self.available, self.put_away = True, False
        self.revealed.emit()

    def paintEvent(self, event: QPaintEvent | None) -> None:
        """A floating dock with a title bar of its own gets no frame from the system."""
        if self.isFloating():
            with QPainter(self) as painter:
                painter.setPen(self.palette().placeholderText().color())
                painter.drawRect(self.rect().adjusted(0, 0, -1, -1))

    def closeEvent(self, event: QCloseEvent | None) -> None:
        self.closed.emit()

    def _toggle_floating(self) -> None:
        self.setFloating(not self.isFloating())
