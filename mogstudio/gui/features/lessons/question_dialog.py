"""Writing a step's prediction or task."""

from collections.abc import Callable
from typing import Any

from PyQt6.QtWidgets import QDialog, QFormLayout, QLineEdit, QWidget

from mogstudio.errors import InputError
from mogstudio.gui.common.widgets import Text, choice, column, dialog_buttons
from mogstudio.lessons.answers import LABELS, MEASURES, typed_number
from mogstudio.lessons.file import question_from_dict
from mogstudio.lessons.lesson import LessonStep, Question

_NUMBERS = {
    "frame": ("At frame", "the step's frame"),
    "within": ("A prediction may be wrong by", "0"),
    "at_least": ("Task: at least", "no limit"),
    "at_most": ("Task: at most", "no limit"),
}
_HELP = (
    "With a goal it is a task for the sliders. Without one it is a prediction. Clear the text to remove it."
)


class QuestionDialog(QDialog):
    def __init__(self, parent: QWidget, step: LessonStep, take: Callable[[Question | None], object]) -> None:
        super().__init__(parent)
        self.setWindowTitle("The step's question")
        self._step, self._take = step, take
        question = step.question or Question("", "label")
        self.text, self.explanation = QLineEdit(question.text), QLineEdit(question.explanation)
        self.measure = choice("Measure", [each.title for each in MEASURES.values()], lambda _: self._enable())
        self.measure.setCurrentIndex(list(MEASURES).index(question.measure))
        self.becomes = choice("Goal", ["no goal", *LABELS], lambda _: None)
        self.becomes.setCurrentText(question.becomes)
        self.numbers: dict[str, QLineEdit] = {}
        rows: dict[str, QWidget] = {"Question": self.text, "The studio measures": self.measure}
        for key, (label, empty) in _NUMBERS.items():
            value = getattr(question, key)
            rows[label] = self.numbers[key] = QLineEdit("" if value is None else f"{value:.10g}")
            self.numbers[key].setPlaceholderText(empty)
        form = QFormLayout()
        for label, field in (
            rows | {"Task: the pixel becomes": self.becomes, "Explanation": self.explanation}
        ).items():
            field.setAccessibleName(label)
            form.addRow(label, field)
        self.note = Text(_HELP, dim=True, wrap=True)
        self.setLayout(column(form, self.note, dialog_buttons(self, self._finish), margin=10))
        self.setMinimumWidth(36 * self.fontMetrics().height())
        self._enable()

    @property
    def _measure(self) -> str:
        return list(MEASURES)[self.measure.currentIndex()]

    def _enable(self) -> None:
        self.becomes.setEnabled(self._measure == "label")
        for key, field in self.numbers.items():
            field.setEnabled(key == "frame" or self._measure != "label")

    def _finish(self) -> None:
        table: dict[str, Any] = {"text": self.text.text(), "explanation": self.explanation.text()}
        table |= {
            "measure": self._measure,
            "sliders": dict((self._step.question or Question("", "")).sliders),
        }
        if self.becomes.isEnabled() and self.becomes.currentIndex():
            table["becomes"] = self.becomes.currentText()
        try:
            typed = {key: field.text().strip() for key, field in self.numbers.items() if field.isEnabled()}
            table |= {key: typed_number(text) for key, text in typed.items() if text}
            self._take(question_from_dict(table, self._step) if table["text"].strip() else None)
        except InputError as error:
            self.note.setText(str(error))
            self.note.set_dim(False)
        else:
            self.accept()
