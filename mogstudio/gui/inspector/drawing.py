"""Painting whole arrays in one call, and the axes and legends of the inspector's charts."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from PyQt6 import sip
from PyQt6.QtCore import QLineF, QPointF, QRectF, Qt
from PyQt6.QtGui import QColor, QFont, QPainter, QPalette, QPen

from mogstudio.common import Array
from mogstudio.gui.common import theme

FOREGROUND = "#FF3D8B"
WRONG = theme.VERMILION
COMPONENTS = (theme.SKY, theme.ORANGE, theme.GREEN, "#9A86F0", "#B5A900", "#2CC5C0", "#C08552", "#5C7FE0")
ON_COLOUR = "#101214"
LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
CENTRE = Qt.AlignmentFlag.AlignCenter

_CROWD = 500
_SHADES = 5

Colour = str | QColor
LegendEntry = tuple[str, Colour, str]
"""A shape ("dot", "area", "line" or "dash"), its colour, and what it means."""


@dataclass(frozen=True)
class Scale:
    """Maps values from `low` to `high` onto screen positions from `start` to `end`."""

    low: float
    high: float
    start: float
    end: float

    def __call__(self, values: Any) -> Any:
        share = (np.asarray(values, float) - self.low) / (self.high - self.low)
        return self.start + share * (self.end - self.start)

    def value_at(self, position: float) -> float:
        return self.low + (position - self.start) / ((self.end - self.start) or 1) * (self.high - self.low)

    def ticks(self, spacing: float) -> range:
        """Round whole numbers, at least `spacing` apart on screen."""
        least = max((self.high - self.low) * spacing / max(abs(self.end - self.start), 1), 1)
        power = 10 ** math.floor(math.log10(least))
        step = next(power * each for each in (1, 2, 5, 10) if power * each >= least)
        return range(math.ceil(self.low / step) * step, math.floor(self.high) + 1, step)


def faded(colour: Colour, opacity: float) -> QColor:
    made = QColor(colour)
    made.setAlphaF(opacity)
    return made


def resized(font: QFont, factor: float) -> QFont:
    made = QFont(font)
    if font.pointSizeF() > 0:
        made.setPointSizeF(font.pointSizeF() * factor)
    else:
        made.setPixelSize(round(font.pixelSize() * factor))
    return made


class Sheet:
    """A painter with the theme's colours. Coordinates may be numbers or arrays."""

    def __init__(self, painter: QPainter, palette: QPalette, font: QFont) -> None:
        self.painter = painter
        self._ratio = device.devicePixelRatioF() if (device := painter.device()) else 1
        self.ink, self.paper = palette.text().color(), palette.base().color()
        self.dim, self.rule = palette.placeholderText().color(), palette.mid().color()
        self._font, self._bold = resized(font, 0.9), resized(font, 0.9)
        self._bold.setBold(True)
        painter.setFont(self._font)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        self.line = painter.fontMetrics().height()

    def width_of(self, text: str) -> int:
        return self.painter.fontMetrics().horizontalAdvance(text)

    def text(self, box: QRectF, text: str, align: int = LEFT, colour: Colour | None = None) -> None:
        self.painter.setPen(QColor(colour or self.dim))
        self.painter.drawText(box, align, text)

    def label(self, x: float, y: float, text: str, align: int = CENTRE, colour: Colour | None = None) -> None:
        """One line, whose middle is at height y, and whose start, middle or end is at x."""
        left = x - (0 if align == LEFT else 2000 if align == RIGHT else 1000)
        self.text(QRectF(left, y - self.line, 2000, 2 * self.line), text, align, colour)

    def title(self, box: QRectF, title: str, subtitle: str = "") -> float:
        """Returns the room that the title takes."""
        self.painter.setFont(self._bold)
        self.text(box, self._fitted(title, box.width()), colour=self.ink)
        taken = self.width_of(title) + self.line / 2
        rest = box.adjusted(taken, 0, 0, 0)
        self.painter.setFont(self._font)
        self.text(rest, self._fitted(subtitle, rest.width()))
        return taken

    def tag(self, x: float, y: float, text: str, colour: Colour, solid: bool = True) -> None:
        """A rounded label about (x, y)."""
        self.painter.setFont(self._bold)
        width = max(self.width_of(text) + 8, self.line)
        box = QRectF(x - width / 2, y - self.line / 2, width, self.line)
        self.painter.setPen(QPen(QColor(colour), 1))
        self.painter.setBrush(QColor(colour) if solid else self.paper)
        self.painter.drawRoundedRect(box, self.line / 2, self.line / 2)
        light = QColor(colour).lightness() > 70
        self.text(box, text, CENTRE, (ON_COLOUR if light else "white") if solid else self.ink)
        self.painter.setFont(self._font)

    def boxes(self, left: Any, top: Any, right: Any, bottom: Any, colour: Colour) -> None:
        """Their edges fall on whole pixels, so that neighbours leave no seam."""
        self.painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        self.painter.setPen(Qt.PenStyle.NoPen)
        self.painter.setBrush(QColor(colour))
        table = np.rint(_table(left, top, right, bottom) * self._ratio) / self._ratio
        table[:, 2:] -= table[:, :2]
        _draw(self.painter.drawRects, QRectF, table)
        self.painter.setRenderHint(QPainter.RenderHint.Antialiasing)

    def segments(self, x1: Any, y1: Any, x2: Any, y2: Any, colour: Colour, width: float = 1) -> None:
        """Qt is many times quicker with hairlines, so a wide line is several of those, one above another."""
        count = math.ceil(width * self._ratio)
        self.painter.setPen(QPen(QColor(colour), 0))
        for place in range(count):
            shift = (place / (count - 1) - 0.5) * (width - 1 / self._ratio) if count > 1 else 0
            _draw(self.painter.drawLines, QLineF, _table(x1, y1 + shift, x2, y2 + shift))

    def curve(self, x: Any, y: Any, colour: Colour, width: float = 1.5, dashed: bool = False) -> None:
        style = Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine
        self.painter.setPen(QPen(QColor(colour), width, style, Qt.PenCapStyle.FlatCap))
        _draw(self.painter.drawPolyline, QPointF, _table(x, y))

    def area(self, x: Array, y: Array, base: float, colour: Colour) -> None:
        self.painter.setPen(Qt.PenStyle.NoPen)
        self.painter.setBrush(QColor(colour))
        _draw(self.painter.drawPolygon, QPointF, _table(np.r_[x[0], x, x[-1]], np.r_[base, y, base]))

    def dots(self, x: Any, y: Any, colour: Colour, size: float, solid: float = 1) -> None:
        """A crowd is drawn as small squares, which are fainter where they hold fewer than `solid` dots."""
        if np.size(x) <= _CROWD:
            self.painter.setPen(QPen(QColor(colour), size, cap=Qt.PenCapStyle.RoundCap))
            _draw(self.painter.drawPoints, QPointF, _table(x, y))
            return
        columns, rows = (each.astype(np.intp).clip(0) // 2 for each in (x, y))
        counts = np.bincount(columns * (rows.max() + 1) + rows)
        cells = np.flatnonzero(counts)
        left, top = (2 * each for each in np.divmod(cells, rows.max() + 1))
        shades = np.ceil(np.minimum(counts[cells] / solid, 1) * _SHADES)
        for shade in np.unique(shades):
            own, opacity = shades == shade, QColor(colour).alphaF() * shade / _SHADES
            self.boxes(left[own], top[own], left[own] + 2, top[own] + 2, faded(colour, opacity))

    def left_axis(self, box: QRectF, scale: Scale, ticks: Iterable[float], style: str = "{:g}") -> None:
        for tick in ticks:
            y = round(float(scale(tick)))
            self.boxes(box.left(), y, box.right(), y + 1, faded(self.rule, 0.45))
            self.label(box.left() - 5, y, style.format(tick), RIGHT)

    def bottom_axis(self, y: float, scale: Scale, ticks: Iterable[tuple[float, int]]) -> None:
        """`ticks` are values with their labels."""
        self.boxes(scale.start, y, scale.end, y + 1, self.rule)
        for tick, number in ticks:
            x = round(float(scale(tick)))
            self.boxes(x, y, x + 1, y + 4, self.rule)
            self.label(x, y + 3 + self.line / 2, str(number))

    def legend(self, box: QRectF, entries: Iterable[LegendEntry]) -> None:
        """As many entries as fit."""
        x, y, size = box.left(), box.center().y(), self.line * 0.8
        for shape, colour, meaning in entries:
            mark = size / 2 if shape == "dot" else size
            if x + mark + 4 + self.width_of(meaning) > box.right():
                return
            if shape == "dot":
                self.dots(x + mark / 2, y, colour, 5)
            elif shape == "area":
                self.boxes(x, y - size / 3, x + size, y + size / 3, colour)
            else:
                self.curve([x, x + size], y, colour, dashed=shape == "dash")
            self.label(x + mark + 4, y, meaning, LEFT)
            x += mark + 4 + self.width_of(meaning) + size

    def _fitted(self, text: str, width: float) -> str:
        return self.painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, int(width))


def _table(*columns: Any) -> Array:
    table = np.empty((np.broadcast(*columns).size, len(columns)))
    for place, column in enumerate(columns):
        table[:, place] = column
    return table


def _draw(draw: Callable[[Any], object], kind: type, table: Array) -> None:
    """Each row of `table` holds the numbers of one `kind` of shape."""
    if len(table):
        shapes: Any = sip.array(kind, len(table))  # type: ignore[call-arg]
        np.frombuffer(shapes, np.float64)[:] = table.ravel()
        draw(shapes)
