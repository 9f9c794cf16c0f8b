"""The zoom, pan, marks and tool that all canvases share."""

import math
from collections.abc import Callable
from typing import Any

from PyQt6.QtCore import QObject, QPointF, QRectF, pyqtSignal
from PyQt6.QtGui import QPainter

from mogstudio.clips.clip import Clip
from mogstudio.common import Pixel

_Canvas = Any
"""A `Canvas`, which is built on this module."""
_FEWEST_PIXELS = 6


class Tool:
    """Takes over the left button. Points are in image coordinates.

    The middle and right buttons still pan, and the wheel still zooms.
    """

    polygon: Any
    """The `PolygonTool` that it draws polygons with."""

    def press(self, point: QPointF) -> None: ...

    def move(self, point: QPointF, pressed: bool) -> None: ...

    def release(self, point: QPointF) -> None: ...

    def double_click(self, point: QPointF) -> None: ...

    def paint(self, painter: QPainter, canvas: _Canvas) -> None:
        """Draw over the picture, in image coordinates."""


class Viewport(QObject):
    """In image coordinates, pixel (x, y) spans x to x + 1 and y to y + 1."""

    moved = pyqtSignal()
    marks_changed = pyqtSignal()
    tool_changed = pyqtSignal()
    """Another tool is in hand, or what it can do has changed."""
    reshaped = pyqtSignal()
    hovered = pyqtSignal()
    picked = pyqtSignal(int, int)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.width, self.height = 4, 3
        self.pixel_aspect = 1.0
        """A pixel's width over its height on screen."""
        self.region = QRectF(0, 0, 4, 3)
        """The part of the image in sight."""
        self.hover: Pixel | None = None
        self.selected: Pixel | None = None
        self.pins: list[Pixel] = []
        self.tool: Tool | None = None
        self.overlays: list[Callable[[QPainter, _Canvas], None]] = []
        """Drawn on every canvas, in image coordinates."""

    @property
    def zoom(self) -> float:
        return self.width / self.region.width()

    @property
    def aspect(self) -> float:
        return self.width * self.pixel_aspect / self.height

    @property
    def visible(self) -> tuple[range, range] | None:
        """The rows and columns in sight, when zoomed in."""
        if self.zoom == 1:
            return None
        region = self.region
        rows = range(int(region.top()), min(math.ceil(region.bottom()), self.height))
        return rows, range(int(region.left()), min(math.ceil(region.right()), self.width))

    def fit_to(self, clip: Clip) -> None:
        if (shape := (clip.width, clip.height, clip.pixel_aspect)) != (
            self.width,
            self.height,
            self.pixel_aspect,
        ):
            (self.width, self.height, self.pixel_aspect), self.hover = shape, None
            self.reset()
            self.reshaped.emit()

    def reset(self) -> None:
        self._show(QRectF(0, 0, self.width, self.height))

    def zoom_by(self, factor: float, about: QPointF | None = None) -> None:
        """The point `about` keeps its place; by default the selected pixel does, or the centre."""
        region = self.region
        if about is None:
            about = QPointF(*self.selected) + QPointF(0.5, 0.5) if self.selected else region.center()
            about = about if region.contains(about) else region.center()
        most = max(max(self.width, self.height) / _FEWEST_PIXELS, 1)
        zoom = min(max(self.zoom * factor, 1), most)
        corner = about - (about - region.topLeft()) * (self.zoom / zoom)
        self._show(QRectF(corner.x(), corner.y(), self.width / zoom, self.height / zoom))

    def pan_by(self, shift: QPointF) -> None:
        self._show(self.region.translated(shift))

    def set_marks(self, selected: Pixel | None, pins: list[Pixel]) -> None:
        if (selected, pins) == (self.selected, self.pins):
            return
        if selected and selected != self.selected and not self.region.intersects(QRectF(*selected, 1, 1)):
            self.pan_by(QPointF(*selected) - self.region.center())
        self.selected, self.pins = selected, pins
        self.marks_changed.emit()

    def set_tool(self, tool: Tool | None) -> None:
        self.tool = tool
        self.tool_changed.emit()

    def set_hover(self, point: QPointF | None) -> None:
        pixel = None if point is None else self.pixel_at(point)
        if pixel != self.hover:
            self.hover = pixel
            self.hovered.emit()

    def pixel_at(self, point: QPointF) -> Pixel | None:
        x, y = math.floor(point.x()), math.floor(point.y())
        return (x, y) if 0 <= x < self.width and 0 <= y < self.height else None

    def _show(self, region: QRectF) -> None:
        region.moveLeft(min(max(region.left(), 0), self.width - region.width()))
        region.moveTop(min(max(region.top(), 0), self.height - region.height()))
        self.region = region
        self.moved.emit()
