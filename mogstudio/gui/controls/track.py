"""The timeline's track: the playhead, where truth exists, bookmarks, and a curve for each pane."""

from bisect import bisect_left

import numpy as np
import pyqtgraph as pg
from PyQt6.QtCore import QLineF, QPointF, QRectF, QSignalBlocker, QSize, Qt
from PyQt6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen, QPixmap, QPolygonF
from PyQt6.QtWidgets import QSizePolicy, QSlider

from mogstudio.colours import GREEN, PINK, series_colour
from mogstudio.common import Array
from mogstudio.evaluation.frame_metrics import F_MEASURE, curve
from mogstudio.gui.session import Session

_INSET = 6
_TRUTH_BAND = 4


class Track(QSlider):
    """A slider for the keyboard and screen readers, painted as a small plot."""

    def __init__(self, session: Session) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self._session = session
        self.curve_name: str | None = F_MEASURE
        self._backdrop = QPixmap()
        self._drawn_for: object = None
        self.setAccessibleName("Timeline")
        self.setToolTip("Drag to scrub. The green band marks the frames that have truth.")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.setPageStep(25)
        self.valueChanged.connect(session.seek)
        session.index_changed.connect(self._show_index)
        session.experiment_changed.connect(self.update)
        session.progressed.connect(self.update)

    def set_curve(self, name: str | None) -> None:
        self.curve_name = name
        self.update()

    def sizeHint(self) -> QSize:
        return QSize(300, round(2.4 * self.fontMetrics().height()))

    def minimumSizeHint(self) -> QSize:
        return QSize(100, self.sizeHint().height())

    def x_of(self, index: Array | int) -> Array:
        return _INSET + np.asarray(index) * (self.width() - 2 * _INSET) / max(self.maximum(), 1)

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
        session, ratio = self._session, self.devicePixelRatioF()
        score_passes = [session.score_pass(pane) for pane in session.experiment.panes]
        rows = [score_pass.rows if score_pass else np.empty((0, 0)) for score_pass in score_passes]
        looks = self.size(), ratio, self.palette().cacheKey(), self.curve_name, session.experiment.bookmarks
        state = looks, id(session.clip), list(map(id, score_passes)), list(map(len, rows))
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
            if self.curve_name:
                self._draw_curves(painter, [curve(each, self.curve_name) for each in rows])

    def _draw_marks(self, painter: QPainter) -> None:
        clip = self._session.clip
        if clip is None:
            return
        columns = np.unique(self.x_of(np.asarray(clip.truth_indices)).astype(int))
        spacing = max(float(self.x_of(1) - self.x_of(0)), 1) + 1
        for run in np.split(columns, np.flatnonzero(np.diff(columns) > spacing) + 1):
            if len(run):
                height = _TRUTH_BAND if len(run) > 1 else 3 * _TRUTH_BAND
                band = QRectF(run[0] - 1, self.height() - 1 - height, run[-1] - run[0] + 3, height)
                painter.fillRect(band, QColor(GREEN))
        for number in self._session.experiment.bookmarks:
            if clip.numbers[0] <= number <= clip.numbers[-1]:
                x = float(self.x_of(bisect_left(clip.numbers, number)))
                painter.fillRect(QRectF(x - 1, 1, 2, self.height() - 2), QColor(PINK))
                painter.fillRect(QRectF(x, 1, 7, 6), QColor(PINK))

    def _draw_curves(self, painter: QPainter, curves: list[Array]) -> None:
        highest = max((np.nanmax(values, initial=0) for values in curves), default=0)
        top = 1.0 if self.curve_name == F_MEASURE else highest or 1.0
        floor = self.height() - _TRUTH_BAND - 3
        for position, values in enumerate(curves):
            known = np.flatnonzero(~np.isnan(values))
            if len(known):
                painter.setPen(QPen(QColor(series_colour(position)), 1))
                self._draw_curve(painter, self.x_of(known), floor - values[known] / top * (floor - 3))
        painter.setPen(self.palette().placeholderText().color())
        if self.curve_name == F_MEASURE and (clip := self._session.clip) and not len(clip.truth_indices):
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, "No truth, so no F-measure to plot")
        elif self.curve_name != F_MEASURE and highest:
            painter.drawText(
                self.rect().adjusted(_INSET, 0, 0, 0), Qt.AlignmentFlag.AlignTop, f"top {highest:.3g}"
            )

    def _draw_curve(self, painter: QPainter, xs: Array, ys: Array) -> None:
        """One point for every second column, joined except across frames that have no value."""
        columns, members = np.unique((xs // 2).astype(int), return_inverse=True)
        counts = np.bincount(members)
        xs, ys = np.bincount(members, xs) / counts, np.bincount(members, ys) / counts
        joined = np.append(np.diff(columns) * 2 <= float(self.x_of(1) - self.x_of(0)) + 2.5, False)
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawPath(pg.arrayToQPath(xs, ys, connect=joined))
        painter.setBrush(painter.pen().color())
        for lone in np.flatnonzero(~joined & ~np.roll(joined, 1)):
            painter.drawEllipse(QPointF(xs[lone], ys[lone]), 1.5, 1.5)
