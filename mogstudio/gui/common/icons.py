"""Icons drawn from a few points each, so that they follow the theme and the screen's scale."""

from PyQt6.QtCore import QPointF, QRect, QRectF, QSize, Qt
from PyQt6.QtGui import QGuiApplication, QIcon, QIconEngine, QPainter, QPalette, QPen, QPixmap, QPolygonF

_Points = list[tuple[float, float]]


def _bar(left: float, right: float) -> _Points:
    return [(left, 3), (right, 3), (right, 13), (left, 13)]


# On a grid of 16 by 16.
_FILLED: dict[str, list[_Points]] = {
    "play": [[(4, 2), (14, 8), (4, 14)]],
    "pause": [_bar(3.5, 6.5), _bar(9.5, 12.5)],
    "first": [_bar(3, 5), [(13, 3), (5.5, 8), (13, 13)]],
    "last": [_bar(11, 13), [(3, 3), (10.5, 8), (3, 13)]],
}
_STROKED: dict[str, list[_Points]] = {
    "back": [[(10, 3.5), (5.5, 8), (10, 12.5)]],
    "forward": [[(6, 3.5), (10.5, 8), (6, 12.5)]],
    "down": [[(4, 6), (8, 10), (12, 6)]],
    "close": [[(4, 4), (12, 12)], [(12, 4), (4, 12)]],
    "add": [[(8, 3), (8, 13)], [(3, 8), (13, 8)]],
    "reset": [
        [(6, 2.5), (3, 5.5), (6, 8.5)],
        [(3, 5.5), (10, 5.5), (12.5, 7.5), (12.5, 11), (10, 13), (6, 13)],
    ],
}


def icon(name: str) -> QIcon:
    return QIcon(_Engine(name))


class _Engine(QIconEngine):
    def __init__(self, name: str) -> None:
        super().__init__()
        self._name = name

    def clone(self) -> "_Engine":
        return _Engine(self._name)

    def pixmap(self, size: QSize, mode: QIcon.Mode, state: QIcon.State) -> QPixmap:
        pixmap = QPixmap(size)
        pixmap.fill(Qt.GlobalColor.transparent)
        with QPainter(pixmap) as painter:
            self.paint(painter, pixmap.rect(), mode, state)
        return pixmap

    def paint(self, painter: QPainter | None, rect: QRect, mode: QIcon.Mode, state: QIcon.State) -> None:
        assert painter is not None
        group = QPalette.ColorGroup.Disabled if mode == QIcon.Mode.Disabled else QPalette.ColorGroup.Active
        colour = QGuiApplication.palette().color(group, QPalette.ColorRole.ButtonText)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.translate(QRectF(rect).topLeft())
        painter.scale(rect.width() / 16, rect.height() / 16)
        painter.setPen(QPen(colour, 1.6, cap=Qt.PenCapStyle.RoundCap, join=Qt.PenJoinStyle.RoundJoin))
        for points in _STROKED.get(self._name, ()):
            painter.drawPolyline(_polygon(points))
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(colour)
        for points in _FILLED.get(self._name, ()):
            painter.drawPolygon(_polygon(points))
        painter.restore()


def _polygon(points: _Points) -> QPolygonF:
    return QPolygonF([QPointF(*point) for point in points])
