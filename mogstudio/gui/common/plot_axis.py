"""pyqtgraph's axis, with a span that the user can zoom and pan."""

from collections.abc import Iterable
from html import escape

import numpy as np
import pyqtgraph as pg
from PyQt6.QtCore import QRectF
from PyQt6.QtGui import QColor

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
