"""What features put round the panes: a slim bar above them, and a panel at the side."""

from typing import TYPE_CHECKING

from PyQt6.QtCore import QEvent, QSize, Qt, QTimer
from PyQt6.QtGui import QPalette
from PyQt6.QtWidgets import QDockWidget, QLayout, QWidget

from mogstudio.gui.common.widgets import Line, Text, boxed, button, plain_tip, row

if TYPE_CHECKING:
    from mogstudio.gui.window import Window

_SIDE = Qt.DockWidgetArea.LeftDockWidgetArea
_PANEL_LINES = 17
"""A panel's width, in lines of text."""


class Bar(QWidget):
    """Text, then controls. It starts hidden."""

    def __init__(self, window: "Window", *controls: QWidget, wrap: bool = False) -> None:
        super().__init__()
        self.text = Text(wrap=True) if wrap else Line()
        layout = row(self.text, *controls)
        layout.setStretch(0, 1)
        layout.setContentsMargins(8, 2, 4, 2)
        self.setLayout(layout)
        self.setBackgroundRole(QPalette.ColorRole.Midlight)
        self.setAutoFillBackground(True)
        self.hide()
        window.upper.insertWidget(0, self)
        self._window = window

    def say(self, text: str) -> None:
        """Show this text, or hide the bar if there is none."""
        self.text.setText(text)
        if self.isHidden() == bool(text):
            self.setVisible(bool(text))
            self._window.divide()


class SidePanel(QDockWidget):
    """Panels share one place as tabs, so that two take no more of a small screen than one."""

    def __init__(self, window: "Window", name: str) -> None:
        super().__init__(name, window)
        self.setAccessibleName(name)
        self.setFeatures(QDockWidget.DockWidgetFeature.DockWidgetClosable)
        self.heading = Line(bold=True)
        header = row(self.heading, button(f"Close the {name.lower()} panel", self.close, "close"), margin=4)
        header.setStretch(0, 1)
        header.setContentsMargins(8, 4, 0, 4)
        self.setTitleBarWidget(boxed(header))
        self.hide()
        others = [panel for panel in window.findChildren(SidePanel) if panel is not self]
        window.addDockWidget(_SIDE, self)
        if others:
            window.tabifyDockWidget(others[0], self)
        self._window = window

    def set_heading(self, text: str) -> None:
        self.heading.setText(text)
        self.heading.setToolTip(plain_tip(text))

    def set_content(self, layout: QLayout) -> None:
        layout.setContentsMargins(8, 0, 0, 4)
        content = _Content()
        content.setLayout(layout)
        self.setWidget(content)

    def reveal(self) -> None:
        self.show()
        self.raise_()

    def event(self, event: QEvent | None) -> bool:
        if event is not None and event.type() in (QEvent.Type.Show, QEvent.Type.Hide, QEvent.Type.Resize):
            QTimer.singleShot(0, self._divide)
        return super().event(event)

    def _divide(self) -> None:
        self._window.divide()


class _Content(QWidget):
    def sizeHint(self) -> QSize:
        return QSize(_PANEL_LINES * self.fontMetrics().height(), super().sizeHint().height())
