"""The plot that all plots on screen derive from."""

from PyQt6.QtCore import QEvent, QLineF, QPointF, QRect, Qt
from PyQt6.QtGui import (
    QContextMenuEvent,
    QHelpEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QWheelEvent,
)
from PyQt6.QtWidgets import QMenu, QToolTip

from mogstudio.gui.common.glossary_tips import glossary_tip
from mogstudio.gui.common.lane_view import LaneView
from mogstudio.gui.common.plot_lanes import Lane, faded
from mogstudio.gui.common.plot_saving import Columns, add_saving
from mogstudio.gui.common.widgets import add_item, button

_Button, _Modifier = Qt.MouseButton, Qt.KeyboardModifier
_ZOOM_PER_NOTCH = 1.4


class Plot(LaneView):
    """A plot with zoom, pan, a readout under the pointer, and a menu to copy or save it.

    A subclass adds lanes, sets its axes and headings in `prepare`, draws on the lanes in `draw`, and calls
    `redraw` or `set_content` when its data change.
    """

    zooms_both = False
    """The wheel zooms both axes, and not only the horizontal one."""

    def __init__(self, name: str, tip: str = "") -> None:
        super().__init__()
        self.final = True
        """Whether it may be copied and saved."""
        self.pointer: QPointF | None = None
        self._tip = tip
        self._dragged: tuple[QPointF, Lane | None] | None = None
        self.reset_button = button("Reset zoom", self.reset_zoom, "reset", "Reset zoom (double-click)")
        self.reset_button.setParent(self)
        self.reset_button.hide()
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)

    def data(self) -> Columns:
        """The numbers behind the plot, by column."""
        raise NotImplementedError

    def readout(self, lane: Lane, x: float, y: float) -> str:
        """The values under the pointer."""
        return f"{self.bottom.title} {x:.4g}\n{lane.axis.title} {y:.4g}"

    def pick(self, lane: Lane, x: float, y: float) -> bool:
        """A click, or a drag from it. Return False to let the drag pan."""
        return False

    def fill_menu(self, menu: QMenu) -> None:
        add_item(menu, "Reset zoom", self.reset_zoom).setEnabled(self.zoomed)
        menu.addSeparator()
        add_saving(menu, self, self.picture, self._present_data, self.final)

    @property
    def zoomed(self) -> bool:
        return any(axis.zoom for axis in self._axes)

    @property
    def zoom(self) -> tuple[float, ...]:
        """Nothing, or the left and right ends, or also the first lane's bottom and top."""
        upward = self.lanes[0].axis.zoom
        return (
            tuple(round(float(end), 3) for end in (*self.bottom.span, *(upward or ()))) if self.zoomed else ()
        )

    def set_zoom(self, ends: tuple[float, ...]) -> None:
        self.reset_zoom()
        self._kept_picture()  # `prepare` sets how far the axes reach
        for axis, low, high in zip(self._axes, ends[::2], ends[1::2], strict=False):
            axis.zoom = low, high
            axis.move(about=(low + high) / 2)
        self.redraw()

    def reset_zoom(self) -> None:
        for axis in self._axes:
            axis.zoom = None
        self.redraw()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self.pointer is not None and not (self.note or self._dragged):
            with QPainter(self.viewport()) as painter:
                self._draw_readout(painter, self.pointer)

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        self._place_button()

    def redraw(self) -> None:
        super().redraw()
        self._place_button()

    def viewportEvent(self, event: QEvent) -> bool:
        if not isinstance(event, QHelpEvent):
            return super().viewportEvent(event)
        inside = self.note or self._lane_at(QPointF(event.pos()))
        QToolTip.showText(event.globalPos(), "" if inside else self.explanation(), self)
        return True

    def explanation(self) -> str:
        """The tooltip of the headings and axes."""
        words = [axis.title for axis in self._axes] + [lane.heading.toPlainText() for lane in self.lanes]
        hint = "Scroll to zoom, and drag an axis to pan. Right-click to copy or save."
        return glossary_tip(" ".join(words), f"{self._tip} {hint}".strip())

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if not self.note:
            menu = QMenu(self)
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            self.fill_menu(menu)
            menu.popup(event.globalPos())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.note or event.button() == _Button.RightButton:
            return
        place, lane = event.position(), self._lane_at(event.position())
        picks = event.button() == _Button.LeftButton and not event.modifiers() & _Modifier.ShiftModifier
        if not (picks and lane and self.pick(lane, *lane.value_at(place))):
            self._dragged = place, self._lane_beside(place)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.pointer = place = event.position()
        if self._dragged and event.buttons():
            before, lane = self._dragged
            self._dragged = place, lane
            wide, tall = (lane or self._shown[0]).pixel
            self.bottom.move((before.x() - place.x()) * wide)
            if lane:
                lane.axis.move((place.y() - before.y()) * tall)
            self.redraw()
        elif event.buttons() & _Button.LeftButton and not self.note:
            lane = self._lane_beside(place) or self._shown[0]
            self.pick(lane, *lane.value_at(place))
        self.viewport().update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._dragged = None

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.reset_zoom()

    def leaveEvent(self, event: QEvent) -> None:
        self.pointer = None
        self.viewport().update()

    def wheelEvent(self, event: QWheelEvent) -> None:
        """Over a vertical axis, or with Ctrl, it zooms that axis."""
        if self.note:
            return
        self._kept_picture()
        place, turn, beside = event.position(), event.angleDelta(), self._lane_beside(event.position())
        lane, factor = beside or self._shown[0], _ZOOM_PER_NOTCH ** (turn.y() / 120)
        x, y = lane.value_at(place)
        upward = beside and (place.x() < lane.box.left() or event.modifiers() & _Modifier.ControlModifier)
        if upward or (beside and self.zooms_both):
            lane.axis.move(0, factor, y)
        if not upward:
            self.bottom.move(-turn.x() / 2 * lane.pixel[0], factor, x)
        self.redraw()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.text() in ("+", "=", "-"):
            self.bottom.move(0, 0.5 if event.text() == "-" else 2, self._centre())
            self.redraw()
        else:
            event.ignore()

    def _present_data(self) -> Columns:
        self._kept_picture()  # `data` may use what `prepare` works out
        return self.data()

    def _place_button(self) -> None:
        if reset := vars(self).get("reset_button"):  # pyqtgraph resizes the view while it builds it
            reset.setVisible(self.zoomed and not self.note)
            reset.adjustSize()
            reset.move(self.width() - reset.width() - 2, 2)

    def _centre(self) -> float:
        return sum(self.bottom.span) / 2

    def _lane_beside(self, place: QPointF) -> Lane | None:
        return next((lane for lane in self._shown if lane.box.top() <= place.y() <= lane.box.bottom()), None)

    def _lane_at(self, place: QPointF) -> Lane | None:
        self._kept_picture()
        return next((lane for lane in self._shown if lane.box.contains(place)), None)

    def _draw_readout(self, painter: QPainter, place: QPointF) -> None:
        if not (lane := self._lane_at(place)):
            return
        if not (text := self.readout(lane, *lane.value_at(place))):
            return
        painter.setPen(faded(self.ink, 0.4))
        painter.drawLine(QLineF(place.x(), lane.box.top(), place.x(), lane.box.bottom()))
        painter.setFont(self.plot_font)
        wrapped = Qt.TextFlag.TextWordWrap
        box = painter.boundingRect(QRect(0, 0, self.width() - 14, 0), wrapped, text).adjusted(-5, -3, 5, 3)
        x = place.x() + 12 if place.x() + 14 + box.width() < self.width() else place.x() - 12 - box.width()
        box.moveTo(max(round(x), 1), max(min(round(place.y()) + 12, self.height() - box.height() - 2), 1))
        painter.setPen(self.palette().mid().color())
        painter.setBrush(self.palette().toolTipBase())
        painter.drawRect(box)
        painter.setPen(self.palette().toolTipText().color())
        painter.drawText(box.adjusted(5, 3, 0, 0), wrapped, text)
