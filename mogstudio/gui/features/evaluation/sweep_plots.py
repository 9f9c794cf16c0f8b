"""A sweep's scores as plots whose points can be chosen with the mouse or the arrow keys."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg
from PyQt6.QtCore import QEvent, QPointF, Qt, pyqtSignal
from PyQt6.QtGui import QKeyEvent, QMouseEvent

from mogstudio.common import Array
from mogstudio.experiments.pane_names import value_text
from mogstudio.experiments.tables import Row
from mogstudio.gui.common import theme
from mogstudio.gui.common.plots import Plot
from mogstudio.gui.controls.editors import full_label
from mogstudio.methods.parameters import Parameter, Value

Axes = dict[Parameter, list[Value]]
"""The swept values. There is a row for each combination, and the last parameter changes fastest."""

_CURVES = {
    "precision": ("Precision", theme.ORANGE),
    "recall": ("Recall", theme.SKY),
    "f_measure": ("F", theme.GREEN),
}
_SQUARE = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1)]) / 2
_SHARES = [[(share / 4, f"{share / 4:g}") for share in range(5)]]
_MOST_TICKS = 14
_MOST_WRITTEN = 12


class PointPlot(Plot):
    """Signals carry a row's position, and -1 when the pointer leaves."""

    picked = pyqtSignal(int)
    pointed = pyqtSignal(int)

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.points: Array = np.empty((0, 2))
        """Each row's (x, y)."""
        self._columns_only = self._is_map = False
        self._line_length = 1
        self._marked: int | None = None
        self._ring = pg.ScatterPlotItem(
            size=self.fontMetrics().height(), brush=None, pen=pg.mkPen(theme.VERMILION, width=2.5)
        )
        self._frame = pg.PlotCurveItem(pen=pg.mkPen(theme.VERMILION, width=3))
        self._ring.setZValue(10)
        self._frame.setZValue(10)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleDescription("A click or an arrow key sets the sliders to a point's values.")
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        self.add_legend().setColumnCount(len(_CURVES))

    def show_curves(self, rows: Sequence[Row], axes: Axes) -> None:
        ((parameter, values),) = axes.items()
        places = _places(parameter, values)
        self._begin(places, _column(rows, "f_measure"), full_label(parameter), "", columns_only=True)
        for metric, (name, colour) in _CURVES.items():
            self._draw(places, _column(rows, metric), colour, 2.5 if name == "F" else 1, name)
        self._label("bottom", places, values)
        self.plotItem.setRange(xRange=(places.min(), places.max()), yRange=(0, 1.2), padding=0.04)
        self.plotItem.getAxis("left").setTicks(_SHARES)

    def show_trade_off(self, rows: Sequence[Row]) -> None:
        recall, precision = _column(rows, "recall"), _column(rows, "precision")
        self._begin(recall, precision, "Recall", "Precision")
        self._draw(recall, precision, theme.GREEN, 1)
        self.plotItem.setRange(xRange=(0, 1), yRange=(0, 1), padding=0.05)
        for side in ("left", "bottom"):
            self.plotItem.getAxis(side).setTicks(_SHARES)

    def show_map(self, rows: Sequence[Row], axes: Axes) -> None:
        """The first parameter runs upward, as in the exported figure."""
        (up, ups), (across, acrosses) = axes.items()
        cells = np.array([(x, y) for y in range(len(ups)) for x in range(len(acrosses))]) + 0.5
        scores = np.nan_to_num(_column(rows, "f_measure"))
        key = f"F runs from {scores.min():.2f}, dark, to {scores.max():.2f}, yellow"
        self._begin(cells[:, 0], cells[:, 1], f"{full_label(across)} ({key})", full_label(up))
        self._line_length, self._is_map = len(acrosses), True
        shares = (scores - scores.min()) / (np.ptp(scores) or 1)
        colours = pg.colormap.get("viridis").map(shares).reshape(len(ups), len(acrosses), 4)
        self.plotItem.addItem(pg.ImageItem(colours, axisOrder="row-major", levels=(0, 255)))
        if max(len(acrosses), len(ups)) <= _MOST_WRITTEN:
            for cell, score, share in zip(cells, scores, shares, strict=True):
                text = pg.TextItem(f"{score:.2f}", "black" if share > 0.55 else "white", anchor=(0.5, 0.5))
                text.setPos(*cell)
                self.plotItem.addItem(text)
        self._label("bottom", np.arange(len(acrosses)) + 0.5, acrosses)
        self._label("left", np.arange(len(ups)) + 0.5, ups)
        self.plotItem.setRange(xRange=(0, len(acrosses)), yRange=(0, len(ups)), padding=0)

    def mark(self, row: int | None) -> None:
        """Ring the point that the sliders are at, or frame its cell."""
        self._marked = row
        self._ring.clear()
        self._frame.setData([], [])
        if row is not None and self._is_map:
            self._frame.setData(*(self.points[row] + _SQUARE).T)
        elif row is not None and not np.isnan(self.points[row]).any():
            self._ring.setData(pos=self.points[row : row + 1])

    def place_of(self, row: int) -> QPointF:
        """Where a row's point is in the widget."""
        point = QPointF(*np.nan_to_num(self.points[row]))
        return self.viewportTransform().map(self.plotItem.vb.mapViewToScene(point))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and (row := self._nearest(event.position())) >= 0:
            self.picked.emit(row)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        """pyqtgraph must not see the end of a click whose beginning it missed."""

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.pointed.emit(self._nearest(event.position()))

    def leaveEvent(self, event: QEvent) -> None:
        self.pointed.emit(-1)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        keys, line = Qt.Key, self._line_length
        steps: dict[int, int] = {
            keys.Key_Right: 1,
            keys.Key_Left: -1,
            keys.Key_Up: line,
            keys.Key_Down: -line,
        }
        step = steps.get(event.key())
        if step is None or not len(self.points):
            event.ignore()
        elif self._marked is None:
            self.picked.emit(0)
        elif 0 <= self._marked + step < len(self.points):
            self.picked.emit(self._marked + step)

    def _nearest(self, position: QPointF) -> int:
        box = self.plotItem.vb
        at = self.mapToScene(position.toPoint())
        if not box.sceneBoundingRect().contains(at):
            return -1
        here = box.mapSceneToView(at)
        offsets = (self.points - (here.x(), here.y())) / box.viewPixelSize()
        distances = np.abs(offsets[:, 0]) if self._columns_only else np.hypot(*offsets.T)
        return -1 if np.isnan(distances).all() else int(np.nanargmin(distances))

    def _begin(self, x: Array, y: Array, x_label: str, y_label: str, columns_only: bool = False) -> None:
        self.points, self._columns_only = np.column_stack([x, y]), columns_only
        self._line_length, self._is_map = 1, False
        self.plotItem.clear()
        self.plotItem.addItem(self._ring)
        self.plotItem.addItem(self._frame)
        self.plotItem.legend.setVisible(columns_only)
        self.set_labels(x_label, y_label)

    def _draw(self, x: Array, y: Array, colour: str, width: float, name: str | None = None) -> None:
        few = len(x) <= 200
        pen = pg.mkPen(colour, width=width if few else 1)
        self.plotItem.plot(
            x,
            y,
            pen=pen,
            name=name,
            connect="finite",
            antialias=few,
            symbol="o" if few else None,
            symbolSize=5 + width,
            symbolBrush=colour,
            symbolPen=None,
        )

    def _label(self, side: str, places: Array, values: list[Value]) -> None:
        """Ticks at the swept values, less those that would run into each other."""
        ticks: list[tuple[float, str]] = []
        for place, value in zip(places, values, strict=True):
            if not ticks or place - ticks[-1][0] >= np.ptp(places) / _MOST_TICKS:
                ticks.append((place, value_text(value)))
        self.plotItem.getAxis(side).setTicks([ticks])


def _column(rows: Sequence[Row], metric: str) -> Array:
    return np.array([row[metric] for row in rows], float)


def _places(parameter: Parameter, values: list[Any]) -> Array:
    """Along the parameter's own scale, as on its slider."""
    if parameter.numeric and None not in values:
        return np.array([parameter.position(value) for value in values])
    return np.arange(len(values), dtype=float)
