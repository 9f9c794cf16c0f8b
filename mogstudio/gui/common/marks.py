"""What is drawn over a picture: crosshairs, pins, boxes, legends and notes."""

from PyQt6.QtCore import QLineF, QPointF, QRectF, Qt
from PyQt6.QtGui import QColor, QImage, QPainter, QPen, QTransform

from mogstudio.colours import BOX, ON_COLOUR, ORANGE, SELECTION
from mogstudio.common import Array, Pixel
from mogstudio.experiments.pictures import Box, Picture, colour_bar
from mogstudio.gui.viewport import Viewport

_VEIL = QColor(11, 12, 14, 200)
_INK = QColor("#F2F3F5")
_MIDDLE = Qt.AlignmentFlag.AlignVCenter


def as_image(bgra: Array) -> QImage:
    """It shares the array's memory, so the array must outlive it."""
    return QImage(bgra.data, bgra.shape[1], bgra.shape[0], bgra.strides[0], QImage.Format.Format_RGB32)  # type: ignore[call-overload]


def thin_pen(colour: str | QColor, width: float = 1) -> QPen:
    """As wide on screen at any zoom."""
    pen = QPen(QColor(colour), width)
    pen.setCosmetic(True)
    return pen


def draw_boxes(painter: QPainter, boxes: list[Box]) -> None:
    painter.setPen(thin_pen(BOX))
    for box in boxes:
        painter.drawRect(QRectF(*box))


def draw_pixels(painter: QPainter, bounds: QRectF, to_widget: QTransform, viewport: Viewport) -> None:
    def square(pixel: Pixel, least: float) -> QRectF:
        box = to_widget.mapRect(QRectF(*pixel, 1, 1))
        margin = max(least - box.width(), 0) / 2
        return box.adjusted(-margin, -margin, margin, margin)

    painter.setBrush(Qt.BrushStyle.NoBrush)
    if viewport.hover:
        centre = square(viewport.hover, 0).center()
        painter.setPen(QPen(QColor(86, 180, 233, 170), 1))
        painter.drawLine(QLineF(bounds.left(), centre.y(), bounds.right(), centre.y()))
        painter.drawLine(QLineF(centre.x(), bounds.top(), centre.x(), bounds.bottom()))
    for number, pin in enumerate(viewport.pins, 1):
        box = square(pin, 7)
        for pen in (QPen(_VEIL, 3.5), QPen(_INK, 1.5)):
            painter.setPen(pen)
            painter.drawEllipse(box)
        _note(painter, box.topRight() + QPointF(2, -painter.fontMetrics().height()), str(number))
    if viewport.selected:
        box = square(viewport.selected, 6)
        centre, near = box.center(), box.width() / 2
        arms = [QPointF(1, 0), QPointF(-1, 0), QPointF(0, 1), QPointF(0, -1)]
        for pen in (QPen(_VEIL, 3.5), QPen(QColor(SELECTION), 1.5)):
            painter.setPen(pen)
            painter.drawRect(box)
            for arm in arms:
                painter.drawLine(centre + arm * (near + 3), centre + arm * (near + 9))


def draw_caption(painter: QPainter, bounds: QRectF, caption: str) -> None:
    if caption:
        _note(painter, bounds.topLeft() + QPointF(4, 4), caption)


def draw_key(painter: QPainter, bounds: QRectF, picture: Picture, ink: QColor) -> None:
    """What the picture's colours mean, in one line."""
    if not (picture.legend or picture.scale):
        return
    metrics, font = painter.fontMetrics(), painter.font()
    needed = sum(
        metrics.horizontalAdvance(label) + 0.6 * metrics.height() + 12 for _, label in picture.legend
    )
    if needed > bounds.width():
        font.setPixelSize(max(int(painter.fontInfo().pixelSize() * bounds.width() / needed), 8))
        painter.setFont(font)
        metrics = painter.fontMetrics()
    height, swatch = bounds.height(), metrics.height() * 0.6
    top, left = bounds.bottom() - height, bounds.left() + 1

    def write(text: str) -> None:
        nonlocal left
        painter.setPen(ink)
        painter.drawText(QRectF(left, top, bounds.width(), height), _MIDDLE, text)
        left += metrics.horizontalAdvance(text) + (8 if text else 0)

    for colour, label in picture.legend:
        box = QRectF(left, top + (height - swatch) / 2, swatch, swatch)
        painter.fillRect(box, QColor(colour))
        painter.setPen(QPen(QColor("#8A8F98"), 1))
        painter.drawRect(box)
        left += swatch + 4
        write(label)
    if picture.scale:
        low, high = (f"{end:.3g}" for end in picture.scale)
        write(low)
        width, colours = bounds.right() - left - metrics.horizontalAdvance(high) - 14, colour_bar()
        painter.drawImage(QRectF(left, top + (height - swatch) / 2, width, swatch), as_image(colours))
        left += width + 8
        write(high)


def draw_message(painter: QPainter, bounds: QRectF, message: str) -> None:
    painter.fillRect(bounds, _VEIL)
    painter.setPen(QColor("#C5CAD3"))
    painter.drawText(
        bounds.adjusted(10, 6, -10, -6), Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, message
    )


def draw_badge(painter: QPainter, bounds: QRectF, text: str) -> None:
    if text:
        width = painter.fontMetrics().horizontalAdvance(text) + 8
        _note(painter, bounds.topRight() + QPointF(-width - 4, 4), text, QColor(ORANGE), QColor(ON_COLOUR))


def draw_border(painter: QPainter, bounds: QRectF, colour: QColor, width: int) -> None:
    painter.setPen(QPen(colour, 2 * width))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawRect(bounds)


def _note(painter: QPainter, corner: QPointF, text: str, paper: QColor = _VEIL, ink: QColor = _INK) -> None:
    metrics = painter.fontMetrics()
    box = QRectF(corner.x(), corner.y(), metrics.horizontalAdvance(text) + 8, metrics.height())
    painter.save()
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(paper)
    painter.drawRoundedRect(box, 3, 3)
    painter.setPen(ink)
    painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)
    painter.restore()
