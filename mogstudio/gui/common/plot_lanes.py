"""One lane of a plot: a pyqtgraph view with its vertical axis, its heading and what is drawn in it."""

from collections.abc import Callable, Iterable
from html import escape
from typing import Any

import numpy as np
import pyqtgraph as pg
from PyQt6 import sip
from PyQt6.QtCore import QLineF, QPointF, QRectF, QSizeF, Qt
from PyQt6.QtGui import QColor, QFont, QFontMetricsF, QImage, QPainter, QPen
from PyQt6.QtWidgets import QGraphicsScene, QGraphicsTextItem

from mogstudio.common import Array
from mogstudio.gui.common.plot_axis import Axis, Colour, Span

LegendEntry = tuple[str, Colour, str]
"""A sign, its colour, and what it means."""
DOT, AREA, LINE, DASH = "●", "■", "━", "╍"

_MOST_DOTS = 600
_MOST_WIDE_POINTS = 150


def faded(colour: Colour, opacity: float) -> QColor:
    made = QColor(colour)
    made.setAlphaF(opacity)
    return made


class Lane:
    """The drawing methods take data coordinates. They paint directly, which is quicker than an item each."""

    def __init__(self, scene: QGraphicsScene, share: float, lines: float) -> None:
        self.share, self.lines = share, lines
        """Its height: a share of the free height, plus some lines of text."""
        self.view, self.axis = pg.ViewBox(enableMouse=False, enableMenu=False), Axis("left")
        self.heading = QGraphicsTextItem()
        self.heading.document().setDocumentMargin(0)  # type: ignore[union-attr]
        self.title, self.subtitle, self.legend = "", "", list[LegendEntry]()
        self.box = QRectF()
        """Where the data is, in the widget."""
        self.font = QFont()
        self.view.disableAutoRange()
        self.axis.linkToView(self.view)
        self.axis.setGrid(255)
        self.axis.setZValue(-1000)
        for item in (self.view, self.axis, self.heading):
            scene.addItem(item)
        self._heading = ""
        self._spans: tuple[Span, Span] = (0, 1), (0, 1)
        self._marks: list[Callable[[QPainter], object]] = []

    def set_heading(self, title: str, subtitle: str = "", legend: Iterable[LegendEntry] = ()) -> None:
        self.title, self.subtitle, self.legend = title, subtitle, list(legend)

    def write_heading(self, width: float, dim: QColor) -> float:
        """Returns its height. Lines break between the entries."""
        subtitle = _unbroken(self.subtitle) if len(self.subtitle) < 24 else escape(self.subtitle)
        parts = [f"<b>{_unbroken(self.title)}</b>"] if self.title else []
        parts += [f"<font color={dim.name()}>{subtitle}</font>"] if subtitle else []
        for sign, colour, meaning in self.legend:
            key = f"<font color={QColor(colour).name(QColor.NameFormat.HexArgb)}>{sign}</font>"
            parts.append(f"{key}&nbsp;<font color={dim.name()}>{_unbroken(meaning)}</font>")
        if (html := "&nbsp;&nbsp; ".join(parts)) != self._heading:
            self._heading = html
            self.heading.setHtml(html)
        if width != self.heading.textWidth():
            self.heading.setTextWidth(width)
        return self.heading.boundingRect().height() if html else 0

    @property
    def pixel(self) -> tuple[float, float]:
        """The width and height of a screen pixel, in data units."""
        (left, right), (bottom, top) = self._spans
        return (right - left) / max(self.box.width(), 1), (top - bottom) / max(self.box.height(), 1)

    def place_of(self, x: float, y: float) -> QPointF:
        ((left, _), (bottom, _)), (wide, tall) = self._spans, self.pixel
        return QPointF(self.box.left() + (x - left) / wide, self.box.bottom() - (y - bottom) / tall)

    def value_at(self, place: QPointF) -> tuple[float, float]:
        ((left, _), (bottom, _)), (wide, tall) = self._spans, self.pixel
        return left + (place.x() - self.box.left()) * wide, bottom + (self.box.bottom() - place.y()) * tall

    def show_spans(self, across: Span) -> None:
        self._spans = across, self.axis.span
        self.view.setRange(xRange=across, yRange=self.axis.span, padding=0)

    def set_home(self, low: float, high: float) -> None:
        """For a vertical span that is known only while drawing."""
        self.axis.home = low, high
        self.show_spans(self._spans[0])

    def spot(self, painter: QPainter, x: float, y: float, colour: Colour, rim: Colour) -> None:
        """For `draw_over`: a dot that marks the present value."""
        if self.box.contains(centre := self.place_of(float(x), float(y))):
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(QColor(rim), 2))
            painter.setBrush(QColor(colour))
            painter.drawEllipse(centre, 4.5, 4.5)

    def paint(self, painter: QPainter) -> None:
        """What has been drawn since the last call. It waits until now, so that it lies over the grid."""
        marks, self._marks = self._marks, []
        for mark in marks if self.view.isVisible() else ():
            painter.save()
            painter.setClipRect(self.box)
            mark(painter)
            painter.restore()

    def curve(
        self,
        x: Any,
        y: Any,
        colour: Colour,
        width: float = 1,
        *,
        dashed: bool = False,
        fill: Colour | None = None,
        pairs: bool = False,
    ) -> None:
        """NaN breaks it. `fill` shades down to 0. With `pairs`, points are joined two by two."""
        x, y = self._places(x, y)
        pen = QPen(
            QColor(colour),
            width,
            Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine,
            Qt.PenCapStyle.FlatCap,
        )

        def paint(painter: QPainter) -> None:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if fill:
                ground = self.place_of(0, 0).y()
                painter.fillPath(
                    pg.arrayToQPath(np.r_[x[0], x, x[-1]], np.r_[ground, y, ground]), QColor(fill)
                )
            if pairs or (len(x) > _MOST_WIDE_POINTS and not dashed):
                self._stroke_thinly(painter, pen, x, y, 2 if pairs else 1)
            else:
                painter.strokePath(pg.arrayToQPath(x, y, "finite"), pen)

        if len(x):
            self._marks.append(paint)

    def bars(self, left: Any, right: Any, bottom: Any, top: Any, colour: Colour) -> None:
        left, right, bottom, top = np.broadcast_arrays(left, right, bottom, top)
        (x0, y0), (x1, y1) = self._places(left, top), self._places(right, bottom)

        def paint(painter: QPainter) -> None:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(colour))
            painter.drawRects(_shapes(QRectF, x0, y0, x1 - x0, y1 - y0))

        if len(x0):
            self._marks.append(paint)

    def dots(self, x: Any, y: Any, colour: Colour, size: float, solid: float = 1) -> None:
        """A crowd is gathered into cells of 2 px, which are fainter if they hold fewer than `solid` dots."""
        x, y = (each.astype(float).ravel() for each in np.broadcast_arrays(x, y))

        def paint(painter: QPainter) -> None:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(QColor(colour), size, cap=Qt.PenCapStyle.RoundCap))
            painter.drawPoints(_shapes(QPointF, *self._places(x, y)))

        if len(x) > _MOST_DOTS:
            self._crowd(x, y, QColor(colour), solid)
        elif len(x):
            self._marks.append(paint)

    def image(self, rgba: Array, box: QRectF) -> None:
        """Row 0 of the (rows, columns, 4) bytes is at the bottom."""
        rows, columns = rgba.shape[:2]
        image = QImage(rgba[::-1].tobytes(), columns, rows, 4 * columns, QImage.Format.Format_RGBA8888).copy()
        place = QRectF(self.place_of(box.left(), box.bottom()), self.place_of(box.right(), box.top()))
        self._marks.append(lambda painter: painter.drawImage(place, image))

    def text(
        self,
        x: float,
        y: float,
        text: str,
        colour: Colour,
        fill: Colour | None = None,
        border: Colour | None = None,
    ) -> None:
        """Centred on a point, but kept inside the lane. With a `fill` it is a bold, rounded tag."""
        centre, font = self.place_of(x, y), QFont(self.font)
        font.setBold(fill is not None)

        def paint(painter: QPainter) -> None:
            box = QRectF(QPointF(), QFontMetricsF(font).size(0, text) + QSizeF(8, 0))
            box.moveCenter(centre)
            box.moveLeft(min(max(box.left(), self.box.left()), self.box.right() - box.width()))
            painter.setClipping(False)
            if fill:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.setPen(QColor(border or fill))
                painter.setBrush(QColor(fill))
                painter.drawRoundedRect(box, box.height() / 2, box.height() / 2)
            painter.setFont(font)
            painter.setPen(QColor(colour))
            painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)

        if self.box.adjusted(-1, -1, 1, 1).contains(centre):
            self._marks.append(paint)

    def _places(self, x: Any, y: Any) -> tuple[Array, Array]:
        """As `place_of`, for arrays."""
        x, y = (each.ravel() for each in np.broadcast_arrays(np.asarray(x, float), np.asarray(y, float)))
        origin, (wide, tall) = self.place_of(0, 0), self.pixel
        return origin.x() + x / wide, origin.y() - y / tall

    def _stroke_thinly(self, painter: QPainter, pen: QPen, x: Array, y: Array, step: int) -> None:
        """Qt is many times quicker with pens of one device pixel, so a wide curve is several, stacked."""
        ends = np.stack([x[:-1:step], y[:-1:step], x[1::step], y[1::step]])
        lines = _shapes(QLineF, *ends[:, np.isfinite(ends).all(axis=0)])
        ratio = painter.deviceTransform().m11()
        count = max(round(pen.widthF() * ratio), 1)
        painter.setPen(QPen(pen.color(), 0))
        painter.translate(0, -(count + 1) / 2 / ratio)
        for _ in range(count if len(lines) else 0):
            painter.translate(0, 1 / ratio)
            painter.drawLines(lines)

    def _crowd(self, x: Array, y: Array, colour: QColor, solid: float) -> None:
        ((left, _), (bottom, _)), (wide, tall) = self._spans, self.pixel
        columns, rows = int(self.box.width()) // 2 + 1, int(self.box.height()) // 2 + 1
        column, row = (x - left) / (2 * wide), (y - bottom) / (2 * tall)
        seen = (column >= 0) & (column < columns) & (row >= 0) & (row < rows)
        cells = row[seen].astype(np.intp) * columns + column[seen].astype(np.intp)
        counts = np.bincount(cells, minlength=rows * columns).reshape(rows, columns)
        rgba = np.full((rows, columns, 4), colour.getRgb(), np.uint8)
        rgba[..., 3] = np.where(counts, np.clip(counts / solid, 0.2, 1) * colour.alpha(), 0)
        self.image(rgba, QRectF(left, bottom, 2 * wide * columns, 2 * tall * rows))


def _shapes(kind: type, *numbers: Array) -> Any:
    """Qt's points, lines or rectangles, from a column for each of their numbers."""
    shapes: Any = sip.array(kind, len(numbers[0]))  # type: ignore[call-arg]
    if len(shapes):
        np.frombuffer(shapes, float).reshape(len(shapes), -1).T[:] = numbers
    return shapes


def _unbroken(text: str) -> str:
    return escape(text).replace(" ", "&nbsp;")
