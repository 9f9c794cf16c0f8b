"""The label of the pixel, the sentence that explains it, and the pixel's own colour."""

from html import escape

from PyQt6.QtCore import QRectF, QSize, Qt
from PyQt6.QtGui import QColor, QPainter, QPaintEvent, QPen, QResizeEvent
from PyQt6.QtWidgets import QSizePolicy, QWidget

from mogstudio.colours import FOREGROUND, GREEN, ON_COLOUR, WRONG
from mogstudio.gui.common.widgets import plain_tip, row
from mogstudio.gui.common.fitted_text import FittedText
from mogstudio.gui.pixel.inspected_pixel import Look

OUT_OF_DATE = "Out of date"
_USUAL_LENGTH = 135
"""Of a long sentence, in line heights."""


class Mark(QWidget):
    """The label, with a tick or a cross for the truth. Its size never depends on its text."""

    def __init__(self, lines: float = 1.25) -> None:
        super().__init__()
        self.look, self._lines = Look(0), lines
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
            round(self._lines * line),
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


class Sentence(QWidget):
    """The mark, with the plain reason in bold and then the numbers. Its height never depends on its text."""

    def __init__(self) -> None:
        super().__init__()
        self._ending = ""
        self.mark, self.reason = Mark(2), FittedText("Why the pixel got its label", largest=1)
        self.reason.viewport().setAutoFillBackground(False)  # type: ignore[union-attr]
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setLayout(row(self.mark, self.reason))

    @property
    def look(self) -> Look:
        return self.mark.look

    @property
    def word(self) -> str:
        return self.mark.word

    def text(self) -> str:
        return f"{self.mark.text()} {self._ending}".rstrip()

    def show_look(self, look: Look, ending: str = "") -> None:
        """`ending` says what would change the label."""
        self._ending = ending if look.verdict and not look.stale else ""
        self.mark.show_look(look)
        self.mark.setVisible(bool(self.word))
        text = self.text().partition(": ")[2] if self.word else self.text()
        plain, stop, rest = (text[:1].upper() + text[1:]).partition(". ")
        html = f"<b>{escape(plain + stop)}</b>{escape(rest)}" if self.word else escape(text)
        self.reason.write(f"<span class=dim>{html}</span>" if look.stale else html, look.playing)

    def sizeHint(self) -> QSize:
        line = self.fontMetrics().height()
        room = max(self.width() - self.mark.sizeHint().width(), line) / line
        return QSize(0, round(min(max(_USUAL_LENGTH / room, 2), 4) * line) + 8)

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        self.updateGeometry()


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


class Swatch(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.colour: QColor | None = None
        self.setAccessibleName("The pixel's colour")
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)

    def set_colour(self, colour: QColor | None) -> None:
        if colour != self.colour:
            self.colour = colour
            self.update()

    def sizeHint(self) -> QSize:
        return QSize(1, 1) * (self.fontMetrics().height() + 4)

    def paintEvent(self, event: QPaintEvent | None) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(self.palette().placeholderText().color())
            painter.setBrush(self.colour or self.palette().window().color())
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 4, 4)
