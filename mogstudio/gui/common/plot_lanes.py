"""One lane of a plot: a pyqtgraph view with its vertical axis, its heading and the items drawn in it."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from html import escape
from typing import Any

import numpy as np
import pyqtgraph as pg
from PyQt6.QtCore import QPointF, QRectF, Qt
from PyQt6.QtGui import QColor, QFont, QPainter, QPen
from PyQt6.QtWidgets import QGraphicsScene, QGraphicsTextItem

from mogstudio.common import Array
from mogstudio.gui.common.plot_items import Axis, Bars, Colour, Curve, Image, Tag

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
        self._scene, self._heading, self._ratio = scene, "", 1.0
        self._items: dict[Callable[[], Any], list[Any]] = defaultdict(list)
        self._used: dict[Callable[[], Any], int] = defaultdict(int)

    def set_heading(self, title: str, subtitle: str = "", legend: Iterable[LegendEntry] = ()) -> None:
        self.title, self.subtitle, self.legend = title, subtitle, list(legend)

    def write_heading(self, width: float, dim: QColor) -> float:
        """Returns its height. Lines break between the entries."""
        subtitle = _unbroken(self.subtitle) if len(self.subtitle) < 24 else escape(self.subtitle)
        parts = [f"<b>{_unbroken(self.title)}</b>"] * bool(self.title)
        parts += [f"<font color={dim.name()}>{subtitle}</font>"] * bool(self.subtitle)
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

    def begin(self, ratio: float) -> None:
        """`ratio` is the device pixels to a pixel, which Qt leaves out of a cosmetic pen's width."""
        self._ratio = ratio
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
        width *= self._ratio
        if width > 1 and len(x) > _MOST_WIDE_POINTS and not (fill or dashed):
            # Qt is many times quicker with 1 px pens, so a long wide curve is several of those, stacked.
            count, gap = round(width), [] if pairs else [np.nan]
            shifts = (np.arange(count)[:, None] - (count - 1) / 2) * self.pixel[1] / self._ratio
            x, y, width = np.tile(np.append(x, gap), count), (np.append(y, gap) + shifts).ravel(), 1
        pen = QPen(QColor(colour), width, Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine)
        pen.setCosmetic(True)
        pen.setCapStyle(Qt.PenCapStyle.FlatCap)
        connect = "pairs" if pairs else "all" if np.isfinite(y).all() else "finite"
        shade = {"fillLevel": 0, "brush": QColor(fill)} if fill else {"fillLevel": None}
        self._item(Curve).setData(x, y, pen=pen, connect=connect, antialias=True, **shade)

    def bars(self, left: Any, right: Any, bottom: Any, top: Any, colour: Colour) -> None:
        x0, x1, y0, y1 = (
            each.astype(float).ravel() for each in np.broadcast_arrays(left, right, bottom, top)
        )
        if len(x0):
            self._item(Bars).setOpts(x0=x0, x1=x1, y0=y0, y1=y1, brush=QColor(colour))

    def dots(self, x: Any, y: Any, colour: Colour, size: float, solid: float = 1) -> None:
        """A crowd is gathered into cells of 2 px, which are fainter if they hold fewer than `solid` dots."""
        x, y = (each.ravel() for each in np.broadcast_arrays(x, y))
        if len(x) > _MOST_DOTS:
            self._crowd(x, y, QColor(colour), solid)
        elif len(x):
            # Lines of no length with round ends: a scatter item spends several times as long on each dot.
            pen = QPen(QColor(colour), size * self._ratio, cap=Qt.PenCapStyle.RoundCap)
            pen.setCosmetic(True)
            ends = (x[:, None] + (0, self.pixel[0] / 100)).ravel(), y.repeat(2).astype(float)
            self._item(Curve).setData(*ends, pen=pen, connect="pairs", antialias=True, fillLevel=None)

    def image(self, rgba: Array, box: QRectF) -> None:
        """Row 0 of the (rows, columns, 4) bytes is at the bottom."""
        item = self._item(Image)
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
            self._item(Tag).write(text, font, colour, fill, border, centre, self.box)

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
            if kind is Tag:
                self._scene.addItem(items[-1])
            else:
                self.view.addItem(items[-1], ignoreBounds=True)
        self._used[kind] += 1
        items[place].setZValue(sum(self._used.values()))
        items[place].extent = self.view.viewRect()
        items[place].show()
        return items[place]


def _unbroken(text: str) -> str:
    return escape(text).replace(" ", "&nbsp;")
