"""One lane of a plot: a pyqtgraph view with its vertical axis, its heading and the items drawn in it."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from html import escape
from typing import Any

import numpy as np
import pyqtgraph as pg
from PyQt6.QtCore import QPointF, QRectF, Qt
from PyQt6.QtGui import QColor, QFont, QPainter, QPen
from PyQt6.QtWidgets import QGraphicsScene, QGraphicsSimpleTextItem, QGraphicsTextItem

from mogstudio.common import Array

Colour = str | QColor
Span = tuple[float, float]
Ticks = Iterable[tuple[float, str]]
LegendEntry = tuple[str, Colour, str]
"""A sign, its colour, and what it means."""
DOT, AREA, LINE, DASH = "●", "■", "━", "╍"

_MOST_DOTS = 600
_MOST_WIDE_POINTS = 150


def faded(colour: Colour, opacity: float) -> QColor:
    made = QColor(colour)
    made.setAlphaF(opacity)
    return made


class Axis(pg.AxisItem):
    """`home` is the span shown until the user zooms. The user can't leave `limits`, or else `home`."""

    def __init__(self, side: str) -> None:
        super().__init__(side, maxTickLength=3)
        self.home: Span = (0, 1)
        self.limits: Span | None = None
        self.zoom: Span | None = None
        self.least = 0.0
        """The shortest span."""
        self.title = ""
        self.enableAutoSIPrefix(False)
        self.setStyle(maxTickLevel=0, tickAlpha=255)
        self.setTickDensity(1.5)

    @property
    def span(self) -> Span:
        return self.zoom or self.home

    def boundingRect(self) -> QRectF:
        """pyqtgraph leaves out a tick's label that reaches beyond this, as those at the ends do."""
        return super().boundingRect().adjusted(-12, -12, 12, 12)

    def set_title(self, title: str) -> None:
        if title != self.title:
            self.title = title
            self.setLabel(escape(title) or None)

    def set_ticks(self, ticks: Ticks | None) -> None:
        """None leaves them to pyqtgraph."""
        wanted = None if ticks is None else [list(ticks)]
        if wanted != self._tickLevels:
            self.setTicks(wanted)

    def move(self, shift: float = 0, factor: float = 1, about: float = 0) -> None:
        """Magnify by `factor` about a value, then pan."""
        (low, high), (first, last) = self.span, self.limits or self.home
        length = min(max((high - low) / factor, self.least or (last - first) / 1000), last - first)
        low = min(max(about - (about - low) * length / (high - low) + shift, first), last - length)
        self.zoom = None if np.allclose((low, low + length), self.home) else (low, low + length)


class Lane:
    """The drawing methods take data coordinates. They reuse the last drawing's items, for speed."""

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
        self._scene, self._heading = scene, ""
        self._items: dict[Callable[[], Any], list[Any]] = defaultdict(list)
        self._used: dict[Callable[[], Any], int] = defaultdict(int)

    def set_heading(self, title: str, subtitle: str = "", legend: Iterable[LegendEntry] = ()) -> None:
        self.title, self.subtitle, self.legend = title, subtitle, list(legend)

    def write_heading(self, width: float, dim: QColor) -> float:
        """Returns its height. Lines break between the entries."""
        parts = [f"<b>{_unbroken(self.title)}</b>"] * bool(self.title)
        parts += [f"<font color={dim.name()}>{escape(self.subtitle)}</font>"] * bool(self.subtitle)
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
        (left, right), (bottom, top) = self.view.viewRange()
        return (right - left) / max(self.box.width(), 1), (top - bottom) / max(self.box.height(), 1)

    def place_of(self, x: float, y: float) -> QPointF:
        ((left, _), (bottom, _)), (wide, tall) = self.view.viewRange(), self.pixel
        return QPointF(self.box.left() + (x - left) / wide, self.box.bottom() - (y - bottom) / tall)

    def value_at(self, place: QPointF) -> tuple[float, float]:
        ((left, _), (bottom, _)), (wide, tall) = self.view.viewRange(), self.pixel
        return left + (place.x() - self.box.left()) * wide, bottom + (self.box.bottom() - place.y()) * tall

    def set_home(self, low: float, high: float) -> None:
        """For a vertical span that is known only while drawing."""
        self.axis.home = low, high
        self.view.setRange(yRange=self.axis.span, padding=0)

    def spot(self, painter: QPainter, x: float, y: float, colour: Colour, rim: Colour) -> None:
        """For `draw_over`: a dot that marks the present value."""
        if self.box.contains(centre := self.place_of(float(x), float(y))):
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(QColor(rim), 2))
            painter.setBrush(QColor(colour))
            painter.drawEllipse(centre, 4.5, 4.5)

    def begin(self) -> None:
        self._used.clear()

    def end(self) -> None:
        for kind, items in self._items.items():
            for item in items[self._used[kind] :]:
                item.hide()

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
        x, y = (each.astype(float).ravel() for each in np.broadcast_arrays(x, y))
        if not len(x):
            return
        if width > 1 and len(x) > _MOST_WIDE_POINTS and not (fill or dashed):
            # Qt is many times quicker with 1 px pens, so a long wide curve is two of those.
            gap, shift = np.full(2, np.nan)[: 0 if pairs else 1], (width - 1) / 2 * self.pixel[1]
            x, y, width = np.r_[x, gap, x], np.r_[y - shift, gap, y + shift], 1
        pen = QPen(QColor(colour), width, Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine)
        pen.setCosmetic(True)
        pen.setCapStyle(Qt.PenCapStyle.FlatCap)
        connect = "pairs" if pairs else "all" if np.isfinite(y).all() else "finite"
        shade = {"fillLevel": 0, "brush": QColor(fill)} if fill else {"fillLevel": None}
        self._item(_Curve).setData(x, y, pen=pen, connect=connect, antialias=True, **shade)

    def bars(self, left: Any, right: Any, bottom: Any, top: Any, colour: Colour) -> None:
        x0, x1, y0, y1 = (
            each.astype(float).ravel() for each in np.broadcast_arrays(left, right, bottom, top)
        )
        if len(x0):
            self._item(_bars).setOpts(x0=x0, x1=x1, y0=y0, y1=y1, brush=QColor(colour))

    def dots(self, x: Any, y: Any, colour: Colour, size: float, solid: float = 1) -> None:
        """A crowd is gathered into cells of 2 px, which are fainter if they hold fewer than `solid` dots."""
        x, y = (each.ravel() for each in np.broadcast_arrays(x, y))
        if len(x) > _MOST_DOTS:
            self._crowd(x, y, QColor(colour), solid)
        elif len(x):
            dots = self._item(pg.ScatterPlotItem)
            dots.setData(x, y, size=size, pen=None, brush=QColor(colour), antialias=True)

    def image(self, rgba: Array, box: QRectF) -> None:
        """Row 0 of the (rows, columns, 4) bytes is at the bottom."""
        item = self._item(_image)
        item.setImage(rgba, autoLevels=False)
        item.setRect(box)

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
        centre = self.place_of(x, y)
        if self.view.isVisible() and self.box.adjusted(-1, -1, 1, 1).contains(centre):
            font = QFont(self.font)
            font.setBold(fill is not None)
            self._item(_Tag).write(text, font, colour, fill, border, centre, self.box)

    def _crowd(self, x: Array, y: Array, colour: QColor, solid: float) -> None:
        ((left, _), (bottom, _)), (wide, tall) = self.view.viewRange(), self.pixel
        columns, rows = int(self.box.width()) // 2 + 1, int(self.box.height()) // 2 + 1
        column, row = (x - left) / (2 * wide), (y - bottom) / (2 * tall)
        seen = (column >= 0) & (column < columns) & (row >= 0) & (row < rows)
        cells = row[seen].astype(np.intp) * columns + column[seen].astype(np.intp)
        counts = np.bincount(cells, minlength=rows * columns).reshape(rows, columns)
        rgba = np.full((rows, columns, 4), colour.getRgb(), np.uint8)
        rgba[..., 3] = np.where(counts, np.clip(counts / solid, 0.2, 1) * colour.alpha(), 0)
        self.image(rgba, QRectF(left, bottom, 2 * wide * columns, 2 * tall * rows))

    def _item(self, kind: Callable[[], Any]) -> Any:
        items, place = self._items[kind], self._used[kind]
        if place == len(items):
            items.append(kind())
            if kind is _Tag:
                self._scene.addItem(items[-1])
            else:
                self.view.addItem(items[-1], ignoreBounds=True)
        self._used[kind] += 1
        items[place].setZValue(sum(self._used.values()))
        items[place].show()
        return items[place]


class _Curve(pg.PlotCurveItem):
    def _shouldUseFillPathList(self, *brush: object) -> bool:
        """pyqtgraph would fill in strips, whose seams show."""
        return False


def _bars() -> pg.BarGraphItem:
    return pg.BarGraphItem(x0=[0], x1=[0], y0=[0], y1=[0], pen=QPen(Qt.PenStyle.NoPen))


def _image() -> pg.ImageItem:
    return pg.ImageItem(axisOrder="row-major")


class _Tag(QGraphicsSimpleTextItem):
    _fill: Colour | None = None
    _border: Colour | None = None

    def write(
        self,
        text: str,
        font: QFont,
        colour: Colour,
        fill: Colour | None,
        border: Colour | None,
        centre: QPointF,
        within: QRectF,
    ) -> None:
        self._fill, self._border = fill, border
        self.setText(text)
        self.setFont(font)
        self.setBrush(QColor(colour))
        size = self.boundingRect().size()
        x = min(max(centre.x() - size.width() / 2, within.left() + 4), within.right() - size.width() - 4)
        self.setPos(x, centre.y() - size.height() / 2)

    def paint(self, painter: QPainter | None, *rest: Any) -> None:  # type: ignore[override]
        if painter and self._fill:
            box = self.boundingRect().adjusted(-4, 0, 4, 0)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QColor(self._border or self._fill))
            painter.setBrush(QColor(self._fill))
            painter.drawRoundedRect(box, box.height() / 2, box.height() / 2)
        super().paint(painter, *rest)


def _unbroken(text: str) -> str:
    return escape(text).replace(" ", "&nbsp;")
