"""pyqtgraph's items, as the plots use them."""

from collections.abc import Iterable
from html import escape
from typing import Any

import numpy as np
import pyqtgraph as pg
from PyQt6.QtCore import QPointF, QRectF, Qt
from PyQt6.QtGui import QColor, QFont, QPainter, QPen
from PyQt6.QtWidgets import QGraphicsSimpleTextItem

Colour = str | QColor
Span = tuple[float, float]
Ticks = Iterable[tuple[float, str]]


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

    def place(self, box: QRectF) -> None:
        """Each of these calls has pyqtgraph work out the ticks again, so they are made only on a change."""
        if box != self.geometry():
            if self.orientation == "bottom":
                self.setHeight(box.height())
            else:
                self.setWidth(box.width())
            self.setGeometry(box)
        if self.span != tuple(self.range):
            self.setRange(*self.span)

    def move(self, shift: float = 0, factor: float = 1, about: float = 0) -> None:
        """Magnify by `factor` about a value, then pan."""
        (low, high), (first, last) = self.span, self.limits or self.home
        length = min(max((high - low) / factor, self.least or (last - first) / 1000), last - first)
        low = min(max(about - (about - low) * length / (high - low) + shift, first), last - length)
        self.zoom = None if np.allclose((low, low + length), self.home) else (low, low + length)


class _FillsView:
    """An item that claims the whole view. Measuring its data would take longer than painting them."""

    extent = QRectF()

    def boundingRect(self) -> QRectF:
        return self.extent

    def viewTransformChanged(self) -> None:
        pass

    def informViewBoundsChanged(self) -> None:
        pass


class Curve(_FillsView, pg.PlotCurveItem):
    def _shouldUseDrawLineSegments(self, pen: QPen) -> bool:
        """Separate lines are much quicker than one path with many parts."""
        return bool(self.opts["connect"] == "pairs")

    def _shouldUseFillPathList(self) -> bool:
        """pyqtgraph would fill in strips, whose seams show."""
        return False


class Bars(_FillsView, pg.BarGraphItem):
    def __init__(self) -> None:
        super().__init__(x0=[0], x1=[0], y0=[0], y1=[0], pen=QPen(Qt.PenStyle.NoPen))


class Image(pg.ImageItem):
    def __init__(self) -> None:
        super().__init__(axisOrder="row-major")


class Tag(QGraphicsSimpleTextItem):
    """Text in the widget's coordinates, on a rounded box if it has a fill."""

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

    def paint(self, painter: QPainter | None, *rest: Any) -> None:
        if painter and self._fill:
            box = self.boundingRect().adjusted(-4, 0, 4, 0)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QColor(self._border or self._fill))
            painter.setBrush(QColor(self._fill))
            painter.drawRoundedRect(box, box.height() / 2, box.height() / 2)
        super().paint(painter, *rest)
