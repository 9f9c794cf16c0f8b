"""The timeline's track: the playhead, where truth exists, bookmarks, and a curve for each pane."""

import numpy as np
from PyQt6.QtCore import QLineF, QPointF, QRectF, QSignalBlocker, QSize, Qt, pyqtSignal
from PyQt6.QtGui import (
    QColor,
    QContextMenuEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QPixmap,
    QPolygonF,
)
from PyQt6.QtWidgets import QMenu, QSizePolicy, QSlider

from mogstudio.colours import GREEN, PINK
from mogstudio.common import Array
from mogstudio.evaluation.frame_metrics import F_MEASURE
from mogstudio.gui.common.widgets import on_show
from mogstudio.gui.controls.curves import Curves, in_columns, runs, value_label
from mogstudio.gui.session import Session

_INSET = 6
_TRUTH_BAND = 4


class Track(QSlider):
    """A slider for the keyboard and screen readers, painted as a small plot."""

    menu_opening = pyqtSignal(QMenu)

    def __init__(self, session: Session) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self._session = session
        self._curves = Curves()
        self._slim = False
        self._backdrop = QPixmap()
        self._drawn_for: object = None
        self.setAccessibleName("Timeline")
        self.setToolTip("Drag to scrub. The green band marks the frames that have truth.")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.setPageStep(25)
        self.menu = on_show(QMenu(self), self.menu_opening.emit)
        self.valueChanged.connect(session.seek)
        session.index_changed.connect(self._show_index)

    def show_curves(self, curves: Curves, slim: bool) -> None:
        """A slim track leaves the curves to the plot above it."""
        if slim != self._slim:
            self.updateGeometry()
        if not (slim and self._slim) or _marks(curves) != _marks(self._curves):
            self._drawn_for = None
            self.update()
        self._curves, self._slim = curves, slim

    def height_for(self, slim: bool) -> int:
        return round((1.7 if slim else 2.4) * self.fontMetrics().height())

    def sizeHint(self) -> QSize:
        return QSize(300, self.height_for(self._slim))

    def minimumSizeHint(self) -> QSize:
        return QSize(100, self.sizeHint().height())

    def x_of(self, index: Array | int) -> Array:
        return _INSET + np.asarray(index) * (self.width() - 2 * _INSET) / max(self.maximum(), 1)

    def contextMenuEvent(self, event: QContextMenuEvent | None) -> None:
        if event:
            self.menu.popup(event.globalPos())

    def mousePressEvent(self, event: QMouseEvent | None) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent | None) -> None:
        assert event is not None
        if event.buttons() & Qt.MouseButton.LeftButton:
            share = (event.position().x() - _INSET) / max(self.width() - 2 * _INSET, 1)
            self.setValue(round(share * self.maximum()))

    def paintEvent(self, event: QPaintEvent | None) -> None:
        self._refresh_backdrop()
        x, colour = float(self.x_of(self.value())), self.palette().windowText().color()
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, self._backdrop)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            colour = self.palette().highlight().color() if self.hasFocus() else colour
            painter.setPen(QPen(colour, 2))
            painter.drawLine(QLineF(x, 0, x, self.height()))
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(colour)
            painter.drawPolygon(QPolygonF([QPointF(x - 6, 0), QPointF(x + 6, 0), QPointF(x, 8)]))

    def _show_index(self) -> None:
        session = self._session
        with QSignalBlocker(self):
            self.setMaximum(len(session.clip) - 1 if session.clip else 0)
            self.setValue(session.index)

    def _refresh_backdrop(self) -> None:
        ratio = self.devicePixelRatioF()
        state = self.size(), ratio, self.palette().cacheKey(), self.maximum()
        if state == self._drawn_for:
            return
        self._drawn_for = state
        self._backdrop = QPixmap(self.size() * ratio)
        self._backdrop.setDevicePixelRatio(ratio)
        self._backdrop.fill(Qt.GlobalColor.transparent)
        with QPainter(self._backdrop) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(self.palette().mid().color())
            painter.setBrush(self.palette().base())
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 4, 4)
            self._draw_marks(painter)
            if not self._slim:
                self._draw_curves(painter)

    @property
    def _frames_per_pixel(self) -> float:
        return max(self.maximum(), 1) / max(self.width() - 2 * _INSET, 1)

    def _draw_marks(self, painter: QPainter) -> None:
        spans = runs(np.asarray(self._curves.truth_indices), 1 + self._frames_per_pixel)
        for first, last in zip(*map(self.x_of, spans), strict=True):
            height = _TRUTH_BAND if last - first >= 1 else 3 * _TRUTH_BAND
            painter.fillRect(
                QRectF(first - 1, self.height() - 1 - height, last - first + 3, height), QColor(GREEN)
            )
        for x in self.x_of(np.asarray(self._curves.bookmarks)):
            painter.fillRect(QRectF(x - 1, 1, 2, self.height() - 2), QColor(PINK))
            painter.fillRect(QRectF(x, 1, 7, 6), QColor(PINK))

    def _draw_curves(self, painter: QPainter) -> None:
        curves, floor = self._curves, self.height() - _TRUTH_BAND - 3
        top = curves.top
        for (_, colour), values in zip(curves.panes, curves.values, strict=True):
            indices, means, lone = in_columns(values, 0, 2 * self._frames_per_pixel)
            xs, ys = self.x_of(indices), floor - means / top * (floor - 3)
            painter.setPen(QPen(QColor(colour), 1))
            painter.setBrush(QColor(colour))
            for first, last in zip(*runs(np.flatnonzero(~np.isnan(ys) & ~lone), 1), strict=True):
                painter.drawPolyline(_polyline(xs[first : last + 1], ys[first : last + 1]))
            for x, y in zip(xs[lone], ys[lone], strict=True):
                painter.drawEllipse(QPointF(x, y), 1.5, 1.5)
        painter.setPen(self.palette().placeholderText().color())
        if curves.name != F_MEASURE and any(map(len, curves.values)):
            text, corner = (
                f" 0 to {value_label(top)} ",
                Qt.AlignmentFlag.AlignTop | Qt.AlignmentFlag.AlignRight,
            )
            box = painter.boundingRect(self.rect().adjusted(0, 1, -3, 0), corner, text)
            painter.fillRect(box, self.palette().base())
            painter.drawText(box, corner, text)
        elif curves.panes and curves.name == F_MEASURE and not len(curves.truth_indices):
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, "No truth, so no F-measure to plot")


def _marks(curves: Curves) -> tuple[object, ...]:
    return id(curves.truth_indices), curves.bookmarks


def _polyline(xs: Array, ys: Array) -> QPolygonF:
    """Filled in place, since making a QPointF for each is slow."""
    line = QPolygonF()
    line.resize(len(xs))
    memory = line.data()
    assert memory is not None
    memory.setsize(len(xs) * 16)
    np.frombuffer(memory, float).reshape(-1, 2)[:] = np.c_[xs, ys]  # type: ignore[call-overload]
    return line
