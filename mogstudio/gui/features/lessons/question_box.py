"""A step's question: a place to answer it, and what the engine says to the answer."""

from functools import partial

from PyQt6.QtGui import QColor, QPalette, QResizeEvent
from PyQt6.QtWidgets import QLineEdit, QWidget

from mogstudio.colours import GREEN, WRONG
from mogstudio.gui.common.glossary_tips import glossary_tip
from mogstudio.gui.common.widgets import STRETCH, Text, button, column, row
from mogstudio.gui.features.lessons.course import Course
from mogstudio.lessons.answers import LABELS
from mogstudio.lessons.lesson import Question


def unbroken(text: str) -> str:
    """So that a value stays on the line of its name."""
    return text.replace(" = ", "\N{NO-BREAK SPACE}=\N{NO-BREAK SPACE}")


class QuestionBox(QWidget):
    def __init__(self, course: Course) -> None:
        super().__init__()
        self._course = course
        self._question: Question | None = None
        self.text, self.feedback, self.number = Text(bold=True, wrap=True), Text(wrap=True), QLineEdit()
        self.feedback.setAutoFillBackground(True)
        self.feedback.setMargin(3)
        self.number.setAccessibleName("Your answer")
        self.number.setPlaceholderText("A number")
        self.number.returnPressed.connect(self._check)
        self.check = button("Check", self._check, tip="The studio runs the method and compares.")
        self.labels = [button(label.capitalize(), partial(course.answer, label)) for label in LABELS]
        self.asking = column(self.text, row(self.number, self.check, *self.labels, STRETCH))
        self.setLayout(column(self.asking, self.feedback, spacing=4))
        course.changed.connect(self._refresh)
        self._refresh()

    def go_to_answer(self) -> None:
        """For the keyboard. A task has nothing to enter, so it is checked."""
        if self._course.step and (question := self._course.step.question):
            if question.is_task:
                self._check()
            else:
                (self.number if self.number.isVisible() else self.labels[0]).setFocus()

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        self.number.setMaximumWidth(8 * self.fontMetrics().height())

    def _check(self) -> None:
        self._course.answer(self.number.text())
        self.number.clearFocus()  # so that N and Space are keys again

    def _refresh(self) -> None:
        course = self._course
        question = course.step.question if course.step and not course.editing else None
        self.setHidden(question is None)
        if question is None:
            return
        if question is not self._question:
            self._question = question
            self.number.clear()
        choosing = question.measure == "label" and not question.is_task
        self.text.setText(f"{question.kind}: {unbroken(question.text)}")
        self.text.setToolTip(glossary_tip(question.text))
        self.number.setVisible(not (choosing or question.is_task))
        self.check.setVisible(not choosing)
        for each in self.labels:
            each.setVisible(choosing)
        self.feedback.setText(course.feedback)
        self.feedback.setVisible(bool(course.feedback))
        tint, palette = QColor(GREEN if course.correct else WRONG), QPalette()
        tint.setAlpha(0 if course.correct is None else 60)
        palette.setColor(QPalette.ColorRole.Window, tint)
        self.feedback.setPalette(palette)
