"""What labelling and regions share: the polygon tool, and the bar that stands for a tool being in hand."""

from collections.abc import Callable
from functools import cache

from PyQt6.QtCore import QEvent, QLineF, QObject, QPointF, Qt
from PyQt6.QtGui import QAction, QColor, QKeyEvent, QKeySequence, QPainter, QPalette, QPolygonF, QTransform
from PyQt6.QtWidgets import QBoxLayout, QSizePolicy, QToolButton, QWidget

from mogstudio.clips.scope import Polygon
from mogstudio.clips.scoped import ScopedClip
from mogstudio.gui.common.menus import Menus
from mogstudio.gui.common.widgets import button
from mogstudio.gui.layout import Layout
from mogstudio.gui.features.panes.canvas import Canvas
from mogstudio.gui.features.panes.card import Card
from mogstudio.gui.common.marks import thin_pen
from mogstudio.gui.viewport import Tool, Viewport
from mogstudio.gui.session import Session

Key = str | QKeySequence.StandardKey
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

    def __init__(
        self, session: Session, viewport: Viewport, closed: Callable[[Polygon], object], colour: str
    ) -> None:
        self.corners: list[QPointF] = []
        self.colour = colour
        self._session, self._viewport, self._closed = session, viewport, closed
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
        self._viewport.marks_changed.emit()

    def cancel(self) -> None:
        self.corners = []
        self._viewport.marks_changed.emit()

    def paint(self, painter: QPainter, canvas: Canvas) -> None:
        self._reach = _REACH / canvas.to_widget.m11()
        if not self.corners:
            return
        line = QPolygonF([*self.corners, self._pointer or self.corners[-1]])
        outline(painter, self.colour, lambda: painter.drawPolyline(line))
        outline(painter, self.colour, lambda: painter.drawEllipse(self.corners[0], self._reach, self._reach))


class ToolBar(QWidget):
    """Shown above the panes while its tool is in hand. Its keys then come before the window's own."""

    tool: Tool
    polygon: PolygonTool

    def __init__(self, session: Session, layout: Layout, card: Card, left: Callable[[], object]) -> None:
        """`card` is the pane to draw on, which fills the window while the tool is in hand."""
        super().__init__()
        self.session, self.viewport, self.card, self._layout = session, card.canvas.viewport, card, layout
        self.active = False
        self._left = left
        self._keys: dict[QKeySequence, Callable[[], object]] = {}
        self.setBackgroundRole(QPalette.ColorRole.Midlight)
        self.setAutoFillBackground(True)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.hide()
        layout.add_bar(self)
        self.viewport.marks_changed.connect(self._check_tool)
        self.bind("Esc", lambda: self.polygon.cancel() if self.polygon.corners else self.leave())
        self.bind("Backspace", lambda: self.polygon.take_back())
        self.bind("A", self._click_by_key)

    def bind(self, key: Key, act: Callable[[], object]) -> None:
        sequences = [QKeySequence(key)] if isinstance(key, str) else QKeySequence.keyBindings(key)
        self._keys |= dict.fromkeys(sequences, act)

    def command(
        self, name: str, act: Callable[[], object], key: Key, tip: str, icon: str = ""
    ) -> QToolButton:
        self.bind(key, act)
        keys = QKeySequence(key).toString(QKeySequence.SequenceFormat.NativeText)
        return button(name, act, icon, f"{tip} ({keys})")

    def lay_out(self, layout: QBoxLayout) -> None:
        layout.addWidget(button("Close", self.leave, tip="Put the tool down (Esc)"))
        layout.setContentsMargins(8, 3, 8, 3)
        self.setLayout(layout)

    def enter(self) -> None:
        self.viewport.set_tool(self.tool)  # first, so that another bar leaves and puts the window back
        self.active = True
        self._layout.fill(self.card)
        self._top_level.installEventFilter(self)
        self.show()
        self.card.canvas.setFocus()

    def leave(self) -> None:
        if not self.active:
            return
        self.active = False
        self.polygon.cancel()
        if self.viewport.tool is self.tool:
            self.viewport.set_tool(None)
        self.hide()
        self._top_level.removeEventFilter(self)
        self._layout.fill(None)
        self._layout.focus_timeline()
        self._left()

    def eventFilter(self, watched: QObject | None, event: QEvent | None) -> bool:
        if not isinstance(event, QKeyEvent) or event.type() == QEvent.Type.KeyRelease:
            return False
        modifiers = event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier
        key = Qt.Key.Key_Return if event.key() == Qt.Key.Key_Enter else event.key()
        act = self._keys.get(QKeySequence(modifiers.value | key))
        if act is None:
            return False
        event.accept()
        if event.type() == QEvent.Type.KeyPress:
            act()
        return True

    @property
    def _top_level(self) -> QWidget:
        return self.window() or self

    def _check_tool(self) -> None:
        if self.viewport.tool is not self.tool:
            self.leave()

    def _click_by_key(self) -> None:
        """The arrows move the inspected pixel, so with this one can draw without a mouse."""
        if pixel := self.viewport.selected:
            point = QPointF(*pixel) + QPointF(0.5, 0.5)
            self.tool.press(point)
            self.tool.release(point)


def add_tool(
    session: Session, menus: Menus, text: str, key: str, build: Callable[[Callable[[], object]], ToolBar]
) -> None:
    """A switch in the Tools menu. On first use, `build` is given what its bar should call as it leaves."""
    bar = cache(lambda: build(lambda: action.setChecked(False)))

    def switch(on: bool) -> None:
        if not on:
            bar().leave()
        elif session.clip:
            bar().enter()
        else:
            action.setChecked(False)
            session.say("Open a clip first, or pause the camera.")

    action: QAction = menus.add_switch("Tools/draw", text, switch, key)
