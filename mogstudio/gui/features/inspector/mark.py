"""The label of a pixel, with a tick or a cross for the truth."""

from PyQt6.QtCore import QRectF, QSize, Qt
from PyQt6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PyQt6.QtWidgets import QSizePolicy, QWidget

from mogstudio.colours import FOREGROUND, GREEN, ON_COLOUR, WRONG
from mogstudio.gui.common.widgets import plain_tip
from mogstudio.inspection.inspected_pixel import Look

OUT_OF_DATE = "Out of date"


class Mark(QWidget):
    """The label, with a tick or a cross for the truth. Its size never depends on its text."""

    def __init__(self) -> None:
        super().__init__()
        self.look = Look(0)
        self.setAccessibleName("The pixel's label")
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)

    @property
    def word(self) -> str:
        verdict = self.look.verdict
        return "" if verdict is None else OUT_OF_DATE if self.look.stale else verdict.label

    def text(self) -> str:
        verdict = self.look.verdict
        if verdict is None:
            return self.look.note
        return f"{OUT_OF_DATE}: {verdict.reason}" if self.look.stale else verdict.text

    def show_look(self, look: Look) -> None:
        before, self.look = self.text(), look
        if self.text() != before:
            self.setAccessibleDescription(self.text())
            self.setToolTip(plain_tip(self.text()))
            self.update()

    def sizeHint(self) -> QSize:
        line = self.fontMetrics().height()
        return QSize(
            round(self.fontMetrics().horizontalAdvance("Background") * 1.15 + 2 * line),
            round(1.3 * line),
        )

    def paintEvent(self, event: QPaintEvent | None) -> None:
        with QPainter(self) as painter:
            self._draw_mark(painter, QRectF(self.rect()))

    def _draw_mark(self, painter: QPainter, box: QRectF) -> None:
        verdict, palette, stale = self.look.verdict, self.palette(), self.look.stale
        if verdict is None:
            return
        foreground = verdict.foreground and not stale
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(FOREGROUND) if foreground else palette.mid().color())
        painter.drawRoundedRect(box, 6, 6)
        if verdict.correct is not None:
            side = self.fontMetrics().height() * 0.9
            badge = QRectF(box.right() - side * 1.35, box.center().y() - side / 2, side, side)
            _draw_badge(painter, badge, verdict.correct)
            box = box.adjusted(0, 0, -side * 1.2, 0)
        font = self.font()
        font.setBold(not stale)
        painter.setFont(font)
        painter.setPen(QColor(ON_COLOUR) if foreground else palette.text().color())
        painter.drawText(box, Qt.AlignmentFlag.AlignCenter, self.word)


def _draw_badge(painter: QPainter, box: QRectF, correct: bool) -> None:
    """A tick if the truth agrees, or else a cross."""
    painter.save()
    painter.translate(box.topLeft())
    painter.scale(box.width() / 16, box.height() / 16)
    painter.setBrush(QColor(GREEN if correct else WRONG))
    painter.setPen(QPen(QColor("white"), 1))
    painter.drawEllipse(0, 0, 16, 16)
    painter.setPen(QPen(QColor("white"), 2, cap=Qt.PenCapStyle.RoundCap))
    for stroke in ((4, 8, 7, 11), (7, 11, 12, 5)) if correct else ((5, 5, 11, 11), (11, 5, 5, 11)):
        painter.drawLine(*stroke)
    painter.restore()
