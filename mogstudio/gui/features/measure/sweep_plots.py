"""A sweep's scores as plots whose points can be chosen with the mouse or the arrow keys."""

from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np
import pyqtgraph as pg
from PyQt6.QtCore import QPointF, QRectF, Qt, pyqtSignal
from PyQt6.QtGui import QColor, QKeyEvent, QPainter, QPen

from mogstudio import colours
from mogstudio.common import Array, Row
from mogstudio.experiments.pane_names import value_text
from mogstudio.gui.common.plot_axis import Axis
from mogstudio.gui.common.plot_lanes import AREA, LINE, Lane
from mogstudio.gui.common.plot_saving import Columns
from mogstudio.gui.common.plots import Plot
from mogstudio.gui.common.widgets import full_label, score_text
from mogstudio.methods.parameters import Parameter, Value

Axes = dict[Parameter, list[Value]]
"""The swept values. There is a row for each combination, and the last parameter changes fastest."""

_CURVES = {
    "precision": ("Precision", colours.ORANGE),
    "recall": ("Recall", colours.SKY),
    "f_measure": ("F", colours.GREEN),
}
_SHARES = (-0.04, 1.04)
_MOST_WRITTEN = 12


class PointPlot(Plot):
    """Curves along one parameter, a map over two, or precision against recall."""

    picked = pyqtSignal(int)
    """A row's position."""
    zooms_both = True

    def __init__(self, name: str) -> None:
        super().__init__(name, "A click or an arrow key sets the sliders to a point's values.")
        self.points: Array = np.empty((0, 2))
        """Each row's (x, y)."""
        self._lane = self.add_lane()
        self._rows: Sequence[Row] = ()
        self._swept: Axes = {}
        self._marked: int | None = None
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)

    def show_curves(self, rows: Sequence[Row], axes: Axes) -> None:
        ((parameter, values),) = axes.items()
        places = _places(parameter, values)
        self._begin(rows, axes, places, _column(rows, "f_measure"), full_label(parameter), "Score")
        margin = 0.04 * (np.ptp(places) or 1)
        self.bottom.home = places.min() - margin, places.max() + margin
        self._lane.set_heading("", legend=[(LINE, colour, name) for name, colour in _CURVES.values()])

    def show_trade_off(self, rows: Sequence[Row]) -> None:
        self._begin(rows, {}, _column(rows, "recall"), _column(rows, "precision"), "Recall", "Precision")

    def show_map(self, rows: Sequence[Row], axes: Axes) -> None:
        """The first parameter runs upward, as in the exported figure."""
        (up, ups), (across, acrosses) = axes.items()
        y, x = np.array(list(product(range(len(ups)), range(len(acrosses))))).T + 0.5
        self._begin(rows, axes, x, y, full_label(across), full_label(up))
        self.bottom.home, self._lane.axis.home = (0, len(acrosses)), (0, len(ups))
        scores = np.nan_to_num(_column(rows, "f_measure"))
        ends = zip(_viridis([0.0, 1.0]).tolist(), (scores.min(), scores.max()), strict=True)
        self._lane.set_heading("F", legend=[(AREA, QColor(*rgba), f"{end:.2f}") for rgba, end in ends])

    def mark(self, row: int | None) -> None:
        """Ring the point that the sliders are at, or frame its cell."""
        self._marked = row
        self.viewport().update()

    def place_of(self, row: int) -> QPointF:  # type: ignore[override]
        """Where a row's point is in the widget."""
        return super().place_of(*np.nan_to_num(self.points[row]))

    def draw(self) -> None:
        lane, (x, y), swept = self._lane, self.points.T, list(self._swept.values())
        self.bottom.set_ticks(None)
        lane.axis.set_ticks(None)
        if len(swept) == 2:
            self._draw_map(*swept)
        elif swept:
            for metric, (name, colour) in _CURVES.items():
                self._draw_curve(x, _column(self._rows, metric), colour, 2.5 if name == "F" else 1)
            _label(self.bottom, x, swept[0], 3 * self.line * lane.pixel[0])
        else:
            self._draw_curve(x, y, colours.GREEN, 1)

    def draw_over(self, painter: QPainter) -> None:
        if self._marked is None or self._marked >= len(self.points):
            return
        lane, (x, y) = self._lane, self.points[self._marked]
        painter.save()
        painter.setClipRect(lane.box)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(QColor(colours.VERMILION), 2.5))
        if len(self._swept) == 2:
            painter.drawRect(QRectF(lane.place_of(x - 0.5, y + 0.5), lane.place_of(x + 0.5, y - 0.5)))
        elif not np.isnan(x + y):
            painter.drawEllipse(lane.place_of(x, y), self.line / 2, self.line / 2)
        painter.restore()

    def data(self) -> Columns:
        return {key: [row[key] for row in self._rows] for key in (self._rows[0] if self._rows else ())}

    def readout(self, lane: Lane, x: float, y: float) -> str:
        if (row := self._nearest(x, y)) < 0:
            return ""
        values = list(product(*self._swept.values()))[row] if self._swept else ()
        lines = [f"{full_label(each)} {value_text(v)}" for each, v in zip(self._swept, values, strict=True)]
        scores: Any = self._rows[row]
        return "\n".join(
            lines + [f"{name} {score_text(scores[key], 3)}" for key, (name, _) in _CURVES.items()]
        )

    def pick(self, lane: Lane, x: float, y: float) -> bool:
        """The drag is left to pan."""
        if (row := self._nearest(x, y)) >= 0:
            self.picked.emit(row)
        return False

    def keyPressEvent(self, event: QKeyEvent) -> None:
        keys, line = Qt.Key, len([*self._swept.values()][1]) if len(self._swept) == 2 else 1
        steps: dict[int, int] = {
            keys.Key_Right: 1,
            keys.Key_Left: -1,
            keys.Key_Up: line,
            keys.Key_Down: -line,
        }
        step = steps.get(event.key())
        if step is None or not len(self.points):
            super().keyPressEvent(event)
        elif self._marked is None:
            self.picked.emit(0)
        elif 0 <= self._marked + step < len(self.points):
            self.picked.emit(self._marked + step)

    def _nearest(self, x: float, y: float) -> int:
        offsets = (self.points - (x, y)) / self._lane.pixel
        distances = np.abs(offsets[:, 0]) if len(self._swept) == 1 else np.hypot(*offsets.T)
        return -1 if np.isnan(distances).all() else int(np.nanargmin(distances))

    def _begin(self, rows: Sequence[Row], axes: Axes, x: Array, y: Array, across: str, up: str) -> None:
        self._rows, self._swept, self.points = rows, axes, np.column_stack([x, y])
        self.bottom.home = self._lane.axis.home = _SHARES
        self.bottom.set_title(across)
        self._lane.axis.set_title(up)
        self.reset_zoom()

    def _draw_curve(self, x: Array, y: Array, colour: str, width: float) -> None:
        self._lane.curve(x, y, colour, width)
        if len(x) <= 200:
            known = ~np.isnan(x + y)
            self._lane.dots(x[known], y[known], colour, 5 + width)

    def _draw_map(self, ups: list[Value], acrosses: list[Value]) -> None:
        lane, scores = self._lane, np.nan_to_num(_column(self._rows, "f_measure"))
        shares = (scores - scores.min()) / (np.ptp(scores) or 1)
        lane.image(
            _viridis(shares).reshape(len(ups), len(acrosses), 4), QRectF(0, 0, len(acrosses), len(ups))
        )
        if max(len(acrosses), len(ups)) <= _MOST_WRITTEN:
            for (x, y), score, share in zip(self.points, scores, shares, strict=True):
                lane.text(x, y, f"{score:.2f}", "black" if share > 0.55 else "white")
        _label(self.bottom, np.arange(len(acrosses)) + 0.5, acrosses, 3 * self.line * lane.pixel[0])
        _label(lane.axis, np.arange(len(ups)) + 0.5, ups, self.line * lane.pixel[1])


def _label(axis: Axis, places: Array, values: list[Value], apart: float) -> None:
    """Ticks at the swept values, less those that would run into each other."""
    ticks: list[tuple[float, str]] = []
    for place, value in zip(places, values, strict=True):
        if not ticks or abs(place - ticks[-1][0]) >= apart:
            ticks.append((place, value_text(value)))
    axis.set_ticks(ticks)


def _viridis(shares: Sequence[float] | Array) -> Array:
    return pg.colormap.get("viridis").map(np.asarray(shares))


def _column(rows: Sequence[Row], metric: str) -> Array:
    return np.array([row[metric] for row in rows], float)


def _places(parameter: Parameter, values: list[Any]) -> Array:
    """Along the parameter's own scale, as on its slider."""
    if parameter.numeric and None not in values:
        return np.array([parameter.position(value) for value in values])
    return np.arange(len(values), dtype=float)
