"""One picture, with the shared zoom, pan and crosshair."""

import numpy as np
from PyQt6.QtCore import QPoint, QPointF, QRectF, Qt, pyqtSignal
from PyQt6.QtGui import (
    QColor,
    QContextMenuEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QTransform,
    QWheelEvent,
)
from PyQt6.QtWidgets import QApplication, QSizePolicy, QWidget

from mogstudio.experiments.pictures import Picture
from mogstudio.gui.common import marks
from mogstudio.gui.viewport import Tool, Viewport

_ARROWS = {
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Up: (0, -1),
    Qt.Key.Key_Down: (0, 1),
}
_LONG_STEP = 10


class Canvas(QWidget):
    clicked = pyqtSignal()
    double_clicked = pyqtSignal()
    menu_wanted = pyqtSignal(QPoint)
    picture_changed = pyqtSignal()

    def __init__(self, viewport: Viewport) -> None:
        super().__init__()
        self.viewport = viewport
        self.picture: Picture | None = None
        self.message = ""
        """Shown in the middle, over a dimmed picture."""
        self.badge = ""
        """Says why the picture isn't final."""
        self.outline = ""
        """The colour that marks the selected pane."""
        self._pressed_at: QPointF | None = None
        self._dragged_to: QPointF | None = None
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCursor(Qt.CursorShape.CrossCursor)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        for signal in (viewport.moved, viewport.marks_changed, viewport.hovered, viewport.tool_changed):
            signal.connect(self.update)

    def show_picture(self, picture: Picture | None, message: str = "", badge: str = "") -> None:
        same = (message, badge) == (self.message, self.badge) and _look_alike(picture, self.picture)
        self.picture, self.message, self.badge = picture, message, badge
        if not same:
            self.setAccessibleDescription(message or badge)
            self.update()
            self.picture_changed.emit()

    def set_outline(self, colour: str) -> None:
        if colour != self.outline:
            self.outline = colour
            self.update()

    @property
    def to_widget(self) -> QTransform:
        """From image coordinates to this widget's."""
        region, aspect = self.viewport.region, self.viewport.pixel_aspect
        scale = max(min(self.width() / region.width() / aspect, self.height() / region.height()), 1e-6)
        stretch = QTransform.fromScale(scale * aspect, scale)
        shift = QRectF(self.rect()).center() - stretch.map(region.center())
        return stretch * QTransform.fromTranslate(shift.x(), shift.y())

    @property
    def _tool(self) -> Tool | None:
        return self.viewport.tool

    def paintEvent(self, event: QPaintEvent | None) -> None:
        to_widget, bounds = self.to_widget, QRectF(self.rect())
        with QPainter(self) as painter:
            painter.fillRect(bounds, QColor("#0B0C0E"))
            painter.setTransform(to_widget)
            if self.picture:
                # Zoomed in, pixels stay crisp squares.
                shrinks = to_widget.m11() * self.devicePixelRatioF() < 1
                painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, shrinks)
                painter.drawImage(QPointF(), marks.as_image(self.picture.image))
                marks.draw_boxes(painter, self.picture.boxes)
            for overlay in (*self.viewport.overlays, *([self._tool.paint] if self._tool else [])):
                painter.save()
                overlay(painter, self)
                painter.restore()
            painter.resetTransform()
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if self.message and not self._tool:
                marks.draw_message(painter, bounds, self.message)
            elif self.picture:
                marks.draw_pixels(painter, bounds, to_widget, self.viewport)
                marks.draw_caption(painter, bounds, self.picture.caption)
            marks.draw_badge(painter, bounds, self.badge)
            if self.outline:
                marks.draw_border(painter, bounds, QColor(self.outline), 3)
            elif self.hasFocus():
                marks.draw_border(painter, bounds, self.palette().highlight().color(), 2)
            else:
                marks.draw_border(painter, bounds, self.palette().mid().color(), 1)

    def wheelEvent(self, event: QWheelEvent | None) -> None:
        assert event is not None
        self.viewport.zoom_by(1.25 ** (event.angleDelta().y() / 120), self._point(event))

    def mousePressEvent(self, event: QMouseEvent | None) -> None:
        assert event is not None
        if self._tool and event.button() == Qt.MouseButton.LeftButton:
            self._tool.press(self._point(event))
        else:
            self._pressed_at, self._dragged_to = event.position(), None

    def mouseMoveEvent(self, event: QMouseEvent | None) -> None:
        assert event is not None
        start = self._dragged_to or self._pressed_at
        if start is not None:
            shift = start - event.position()
            far = shift.manhattanLength() >= QApplication.startDragDistance()
            if (far or self._dragged_to is not None) and self.viewport.zoom > 1:
                self._dragged_to = event.position()
                self.viewport.pan_by(
                    QPointF(shift.x() / self.to_widget.m11(), shift.y() / self.to_widget.m22())
                )
        elif self._tool:
            self._tool.move(self._point(event), bool(event.buttons() & Qt.MouseButton.LeftButton))
        self.viewport.set_hover(self._point(event))

    def mouseReleaseEvent(self, event: QMouseEvent | None) -> None:
        assert event is not None
        left = event.button() == Qt.MouseButton.LeftButton
        clicked = self._pressed_at is not None and self._dragged_to is None
        self._pressed_at = self._dragged_to = None
        if left and self._tool:
            self._tool.release(self._point(event))
        elif left and clicked and (pixel := self.viewport.pixel_at(self._point(event))):
            self.clicked.emit()
            self.viewport.picked.emit(*pixel)
        elif event.button() == Qt.MouseButton.RightButton and clicked and not self.viewport.tool:
            self.menu_wanted.emit(event.globalPosition().toPoint())

    def contextMenuEvent(self, event: QContextMenuEvent | None) -> None:
        """The right button also pans, so its menu waits for the release."""
        if event and event.reason() == QContextMenuEvent.Reason.Keyboard:
            self.menu_wanted.emit(event.globalPos())

    def mouseDoubleClickEvent(self, event: QMouseEvent | None) -> None:
        assert event is not None
        if self._tool and event.button() == Qt.MouseButton.LeftButton:
            self._tool.double_click(self._point(event))
        elif event.button() == Qt.MouseButton.LeftButton:
            self.double_clicked.emit()
        else:
            self.mousePressEvent(event)

    def leaveEvent(self, event: object) -> None:
        self.viewport.set_hover(None)

    def keyPressEvent(self, event: QKeyEvent | None) -> None:
        assert event is not None
        viewport = self.viewport
        if event.key() not in _ARROWS:
            event.ignore()
            return
        step = _LONG_STEP if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else 1
        x, y = viewport.selected or (viewport.width // 2, viewport.height // 2)
        across, down = _ARROWS[Qt.Key(event.key())]
        x, y = x + across * step, y + down * step
        viewport.picked.emit(min(max(x, 0), viewport.width - 1), min(max(y, 0), viewport.height - 1))

    def _point(self, event: QMouseEvent | QWheelEvent) -> QPointF:
        return self.to_widget.inverted()[0].map(event.position())


def _look_alike(new: Picture | None, old: Picture | None) -> bool:
    """Comparing is far quicker than painting, and a slider leaves most panes as they are."""
    if new is None or old is None or new is old:
        return new is old
    if (new.legend, new.scale, new.boxes, new.caption) != (old.legend, old.scale, old.boxes, old.caption):
        return False
    return all(np.array_equal(new.image[::step], old.image[::step]) for step in (32, 1))
