"""A button that shows a mask."""

import cv2
from PyQt6.QtCore import QRectF, Qt
from PyQt6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PyQt6.QtWidgets import QAbstractButton

from mogstudio.colours import ORANGE, SELECTION
from mogstudio.common import Array
from mogstudio.gui.common import marks

Part = tuple[range, range]
"""Rows and columns."""


class Thumbnail(QAbstractButton):
    def __init__(self) -> None:
        super().__init__()
        self.mask_shown: Array | None = None
        self.stale = False
        self.current = False
        self.caption = ""
        self._part: Part | None = None
        self._scaled: Array | None = None
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def show_mask(self, mask: Array | None, stale: bool, caption: str = "", part: Part | None = None) -> None:
        if mask is not self.mask_shown or (stale, caption, part) != (self.stale, self.caption, self._part):
            self.mask_shown, self.stale, self.caption = mask, stale, caption
            self._part, self._scaled = part, None
            self.setAccessibleDescription("Being worked out" if stale else caption)
            self.update()

    def set_current(self, current: bool) -> None:
        if current != self.current:
            self.current = current
            self.update()

    def paintEvent(self, event: QPaintEvent | None) -> None:
        bounds = QRectF(self.rect())
        with QPainter(self) as painter:
            painter.fillRect(bounds, QColor("#0B0C0E"))
            if self.mask_shown is not None:
                image = self._scale(self.mask_shown)
                painter.drawImage(bounds, marks.as_image(image))
            if self.stale:
                painter.fillRect(bounds, QColor(90, 95, 104, 170))
                painter.setPen(QColor(ORANGE))
                painter.drawText(bounds, Qt.AlignmentFlag.AlignCenter, "• • •")
            elif self.mask_shown is not None:
                marks.draw_caption(painter, bounds, self.caption)
            if self.current:
                painter.setPen(QPen(QColor(SELECTION), 4))
                painter.drawRect(bounds)
            if self.hasFocus() or self.underMouse():
                marks.draw_border(painter, bounds, self.palette().highlight().color(), 2)

    def _scale(self, mask: Array) -> Array:
        """By area, so that speckle shows as grey and doesn't drop out."""
        size = self.size() * self.devicePixelRatioF()
        width, height = max(size.width(), 1), max(size.height(), 1)
        if self._scaled is None or self._scaled.shape[:2] != (height, width):
            if self._part:
                rows, columns = self._part
                mask = mask[rows.start : rows.stop, columns.start : columns.stop]
            how = cv2.INTER_AREA if mask.shape[1] > width else cv2.INTER_NEAREST
            self._scaled = cv2.cvtColor(
                cv2.resize(mask, (width, height), interpolation=how), cv2.COLOR_GRAY2BGRA
            )
        return self._scaled
