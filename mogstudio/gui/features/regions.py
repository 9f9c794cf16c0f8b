"""Regions to ignore: drawn on every pane, and edited with the polygon tool."""

from functools import partial

from PyQt6.QtCore import QPointF, Qt
from PyQt6.QtGui import QColor, QPainter, QPolygonF

from mogstudio.clips.scope import Polygon
from mogstudio.colours import SELECTION
from mogstudio.gui.canvas import Canvas
from mogstudio.gui.common.widgets import Line, Text, button, row, stretched
from mogstudio.gui.session import Session
from mogstudio.gui.studio import Studio
from mogstudio.gui.tools import POLYGON_HINT, PolygonTool, ToolBar, from_source, outline

_COLOUR = "#C5CAD3"


def _shapes(session: Session) -> list[QPolygonF]:
    """The regions in the image's coordinates."""
    clip = session.clip
    if clip is None or not clip.scope.ignore:
        return []
    place = from_source(clip)
    return [place.map(QPolygonF([QPointF(*corner) for corner in region])) for region in clip.scope.ignore]


def _draw_regions(session: Session, painter: QPainter, canvas: Canvas) -> None:
    for shape in _shapes(session):
        painter.setClipRect(0, 0, canvas.viewport.width, canvas.viewport.height)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(90, 90, 90, 120))
        painter.drawPolygon(shape)
        outline(painter, _COLOUR, partial(painter.drawPolygon, shape), 1)


class _RegionTool(PolygonTool):
    """A first click inside a region chooses it, and anywhere else begins a new one."""

    def __init__(self, bar: "RegionBar") -> None:
        super().__init__(bar.session, bar.add, SELECTION)
        self._bar = bar

    def press(self, point: QPointF) -> None:
        shapes = [] if self.corners else _shapes(self._session)
        hits = [at for at, shape in enumerate(shapes) if shape.containsPoint(point, Qt.FillRule.OddEvenFill)]
        self._bar.choose(hits[-1] if hits else None)
        if not hits:
            super().press(point)

    def paint(self, painter: QPainter, canvas: Canvas) -> None:
        if self._bar.chosen is not None:
            outline(
                painter, self.colour, partial(painter.drawPolygon, _shapes(self._session)[self._bar.chosen])
            )
        super().paint(painter, canvas)


class RegionBar(ToolBar):
    def __init__(self, studio: Studio) -> None:
        super().__init__(studio, "Ignore regions")
        self.chosen: int | None = None
        self.tool = _RegionTool(self)
        self._scope = self.session.experiment.scope
        self.hint = Line(POLYGON_HINT)
        self.commands.bind(
            "Remove the chosen region", self._remove, lambda: self.active and self.chosen is not None
        )
        self.remove = self.commands.button("Remove the chosen region", "Remove")
        self.remove_all = button("Remove all", partial(self._set, ()))
        self.lay_out(
            stretched(
                row(Text("Ignore regions", bold=True), self.hint, self.remove, self.remove_all, spacing=8),
                0,
                1,
            )
        )
        self.viewport.overlays.append(partial(_draw_regions, self.session))
        self.session.clip_changed.connect(self._show_clip)
        studio.opener.opened.connect(self.leave)
        self.choose(None)

    def add(self, region: Polygon) -> None:
        self._set((*self._scope.ignore, region))

    def choose(self, position: int | None) -> None:
        self.chosen = position
        regions = self._scope.ignore
        self.remove_all.setEnabled(bool(regions))
        self.hint.setText(f"{POLYGON_HINT} Click inside a region to choose it." if regions else POLYGON_HINT)
        self.viewport.tool_changed.emit()

    def _remove(self) -> None:
        if self.chosen is not None:
            self._set(self._scope.ignore[: self.chosen] + self._scope.ignore[self.chosen + 1 :])

    def _set(self, regions: tuple[Polygon, ...]) -> None:
        self.session.change(self.session.experiment.with_scope(ignore=regions))

    def _show_clip(self) -> None:
        if self.session.clip is None:
            self.leave()
        if self.session.clip is None or self._scope != self.session.experiment.scope:
            self._scope = self.session.experiment.scope
            self.tool.polygon.cancel()
            self.choose(None)
