"""What labelling and regions share: the polygon tool, and the bar that stands for a tool being in hand."""

from collections.abc import Callable
from functools import partial
from typing import cast

from PyQt6.QtCore import QLineF, QPointF, Qt
from PyQt6.QtGui import QColor, QPainter, QPalette, QPolygonF, QTransform
from PyQt6.QtWidgets import QBoxLayout, QLayout, QSizePolicy, QWidget

from mogstudio.clips.scope import Polygon
from mogstudio.clips.scoped import ScopedClip
from mogstudio.gui.canvas import Canvas
from mogstudio.gui.common.marks import thin_pen
from mogstudio.gui.common.widgets import column
from mogstudio.gui.session import Session
from mogstudio.gui.studio import Studio
from mogstudio.gui.view import ORIGINAL
from mogstudio.gui.viewport import Tool

POLYGON_HINT = "Click each corner, then the first one again, or press Enter. Backspace takes a corner back."
_REACH = 7
"""How near a click must be to a corner to mean that corner, in the screen's pixels."""


def from_source(clip: ScopedClip) -> QTransform:
    """From the source's coordinates to the image's."""
    (left, top), (right, bottom) = clip.from_source(0, 0), clip.from_source(1, 1)
    return QTransform(right - left, 0, 0, bottom - top, left, top)


def outline(painter: QPainter, colour: str, draw: Callable[[], object], width: float = 1.5) -> None:
    """Draw a line with a dark edge, which shows on any picture."""
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for pen in (thin_pen(QColor(0, 0, 0, 170), width + 2), thin_pen(colour, width)):
        painter.setPen(pen)
        draw()


class PolygonTool(Tool):
    """Collects corners, and gives each finished polygon to `closed` in the source's coordinates."""

    def __init__(self, session: Session, closed: Callable[[Polygon], object], colour: str) -> None:
        self.corners: list[QPointF] = []
        self.colour, self.polygon = colour, self
        self._session, self._viewport, self._closed = session, session.viewport, closed
        self._pointer: QPointF | None = None
        self._reach = 0.0

    def press(self, point: QPointF) -> None:
        def near(corner: QPointF) -> bool:
            return QLineF(corner, point).length() <= self._reach

        if len(self.corners) >= 3 and near(self.corners[0]):
            self.close()
        else:
            self.add(point)

    def add(self, corner: QPointF) -> None:
        if corner not in self.corners[-1:]:
            self.corners.append(corner)
        self.move(corner, pressed=False)
        self._viewport.tool_changed.emit()

    def move(self, point: QPointF, pressed: bool) -> None:
        self._pointer = point
        self._viewport.marks_changed.emit()

    def double_click(self, point: QPointF) -> None:
        self.close()

    def close(self) -> None:
        clip, corners = self._session.clip, self.corners
        if clip and len(corners) >= 3:
            self.cancel()
            placed = (clip.to_source(corner.x(), corner.y()) for corner in corners)
            self._closed(tuple((round(x, 2), round(y, 2)) for x, y in placed))

    def take_back(self) -> None:
        del self.corners[-1:]
        self._viewport.tool_changed.emit()

    def cancel(self) -> None:
        if self.corners:
            self.corners = []
            self._viewport.tool_changed.emit()

    def paint(self, painter: QPainter, canvas: Canvas) -> None:
        self._reach = _REACH / canvas.to_widget.m11()
        if not self.corners:
            return
        line = QPolygonF([*self.corners, self._pointer or self.corners[-1]])
        outline(painter, self.colour, lambda: painter.drawPolyline(line))
        outline(painter, self.colour, lambda: painter.drawEllipse(self.corners[0], self._reach, self._reach))


class ToolBar(QWidget):
    """Shown while its tool is in hand. The frame then fills the pictures' area."""

    tool: Tool

    def __init__(self, studio: Studio, command: str) -> None:
        super().__init__()
        self.session, self.viewport, self.commands = studio.session, studio.session.viewport, studio.commands
        self.active = False
        self.setBackgroundRole(QPalette.ColorRole.Midlight)
        self.setAutoFillBackground(True)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.hide()
        self.commands.bind(
            command, lambda: self.leave() if self.active else self.enter(), checked=lambda: self.active
        )
        for signal in (self.viewport.tool_changed, self.session.view_changed):
            signal.connect(self._leave_if_replaced)

    def bind(self, name: str, act: Callable[[], object], checked: Callable[[], object] | None = None) -> None:
        """A command that acts while the tool is in hand."""
        self.commands.bind(name, act, lambda: self.active, checked)

    def lay_out(self, controls: QBoxLayout, *below: QLayout) -> None:
        controls.addWidget(self.commands.button("Put the tool down", "Close"))
        self.setLayout(column(controls, *below, spacing=4, margin=4))

    def enter(self) -> None:
        self.viewport.set_tool(self.tool)  # first, so that another bar leaves
        self.session.show(filled=ORIGINAL)
        self.active = True
        self.show()
        self.commands.refresh()

    def leave(self) -> None:
        if self.active:
            self.active = False
            self.tool.polygon.cancel()
            self.hide()
            self.session.show(filled="")
            if self.viewport.tool is self.tool:
                self.viewport.set_tool(None)

    def _leave_if_replaced(self) -> None:
        if self.active and (self.viewport.tool is not self.tool or self.session.view.filled != ORIGINAL):
            self.leave()


def bind_tool_commands(studio: Studio) -> None:
    commands, viewport = studio.commands, studio.session.viewport

    def polygon() -> PolygonTool:
        assert viewport.tool is not None
        return cast(PolygonTool, viewport.tool.polygon)

    def click() -> None:
        """The arrows move the inspected pixel, so with this one can draw without a mouse."""
        if viewport.tool and viewport.selected:
            point = QPointF(*viewport.selected) + QPointF(0.5, 0.5)
            viewport.tool.press(point)
            viewport.tool.release(point)

    def has_corners() -> object:
        return viewport.tool and polygon().corners

    commands.bind("Put the tool down", partial(viewport.set_tool, None), lambda: viewport.tool)
    commands.bind("Click at the inspected pixel", click, lambda: viewport.tool)
    commands.bind("Close the polygon", lambda: polygon().close(), has_corners)
    commands.bind("Take a corner back", lambda: polygon().take_back(), has_corners)
    commands.bind("Give up the polygon", lambda: polygon().cancel(), has_corners)
