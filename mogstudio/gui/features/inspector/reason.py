"""The inspected pixel's label, the reason for it in words, and the values of a practice pixel."""

from functools import partial
from html import escape

from PyQt6.QtCore import QSignalBlocker
from PyQt6.QtGui import QResizeEvent
from PyQt6.QtWidgets import QLineEdit, QSizePolicy, QWidget

from mogstudio.gui.common.fitted_text import FittedText
from mogstudio.gui.common.glossary_tips import glossary_tip
from mogstudio.gui.common.widgets import (
    Line,
    Text,
    boxed,
    button,
    column,
    number_field,
    plain_tip,
    row,
    stretched,
)
from mogstudio.gui.features.inspector.mark import Mark
from mogstudio.gui.features.inspector.pixel_commands import PixelCommands
from mogstudio.gui.studio import Studio
from mogstudio.inspection.inspected_pixel import Look

_WITHOUT_A_MODEL = ("values", "histogram")
"""Plots that come before any model in a course, and so without its sentence."""
_USUAL_LENGTH = 175
"""Of a long sentence, in line heights."""


class Reason(QWidget):
    """Its height never depends on its text, so the sliders below it hold still."""

    def __init__(self, studio: Studio) -> None:
        super().__init__()
        self._session, self._inspection = studio.session, studio.inspection
        self._pixels = PixelCommands(studio.session, studio.commands)
        self.mark, self.details = Mark(), Line(dim=True)
        self.words = FittedText("Why the pixel got its label", largest=1)
        self.words.viewport().setAutoFillBackground(False)  # type: ignore[union-attr]
        self.typed, self.step = QLineEdit(), number_field("Step of the practice pixel", 1, 1)
        self.typed.setAccessibleName("Values of the practice pixel")
        self.typed.setToolTip(plain_tip("Grey levels, as in 100 104 98, or colours, as in (90, 120, 60)."))
        self.typed.textEdited.connect(lambda text: self._session.show(practice=text or " "))
        self.step.valueChanged.connect(self._go_to_step)
        end = button("End practice", partial(self._session.show, practice=""), "close")
        self._practice = boxed(row(Text("Values"), self.typed, Text("Step"), self.step, end))
        heading = stretched(row(self.mark, self.details), 0, 1)
        self.setLayout(column(self._practice, heading, self.words, spacing=2))
        for each in (self, self.words):
            each.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._inspection.changed.connect(self._show)
        self._show()

    def text(self) -> str:
        """With what would change the label."""
        look = self.mark.look
        ending = self._inspection.what_if.sentence if look.verdict and not look.stale else ""
        return f"{self.mark.text()} {ending}".rstrip()

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        line = self.fontMetrics().height()
        self.words.setFixedHeight(round(min(max(_USUAL_LENGTH * line / self.width(), 2), 6.6) * line) + 6)

    def _go_to_step(self, step: int) -> None:
        self._session.show(practice_step=0 if step == self.step.maximum() else step)

    def _show(self) -> None:
        look, view = self._inspection.look, self._session.view
        self._show_practice(look)
        self.mark.show_look(Look(look.index) if view.plot in _WITHOUT_A_MODEL else look)
        self.mark.setVisible(bool(self.mark.word))
        text = self.text().partition(": ")[2] if self.mark.word else self.text()
        plain, stop, rest = (text[:1].upper() + text[1:]).partition(". ")
        html = f"<b>{escape(plain + stop)}</b>{escape(rest)}" if self.mark.word else escape(text)
        self.words.write(f"<span class=dim>{html}</span>" if look.stale else html, look.playing)
        counters = self._inspection.follower.counters(self._session.position).items()
        details = [f"{name} so far: {count:,}" for name, count in counters if count]
        if look.subject and look.verdict and look.subject.pixel in (None, self._session.pixel):
            details.insert(0, look.subject.value_text(look.row))
        if (text := "  ·  ".join(details)) != self.details.text():
            self.details.setText(text)
            self.details.setToolTip(glossary_tip(text, f"{text} (in all pixels)" if details[1:] else text))

    def _show_practice(self, look: Look) -> None:
        typed = self._session.view.practice
        self._practice.setVisible(bool(typed))
        if typed.strip() != self.typed.text().strip():
            self.typed.setText(typed)
        if typed and look.subject:
            with QSignalBlocker(self.step):
                self.step.setMaximum(len(look.subject.trace))
                self.step.setValue(look.index + 1)
