"""The row in which a practice pixel's values are typed."""

from dataclasses import replace

from PyQt6.QtCore import QSignalBlocker, pyqtSignal
from PyQt6.QtWidgets import QLineEdit, QSpinBox, QWidget

from mogstudio.gui.jobs import Tasks
from mogstudio.gui.common.widgets import Text, plain_tip, row
from mogstudio.gui.pixel.inspected_pixel import InspectedPixel, Look
from mogstudio.gui.features.inspector.latest import Latest
from mogstudio.gui.features.inspector.reasons import Reasons
from mogstudio.inspection.label_explanation import explain
from mogstudio.inspection.practice_pixel import parse_values, practise
from mogstudio.methods.recipe import Recipe

_EXAMPLE = "100 104 98 180 182 101"


class PracticeRow(QWidget):
    changed = pyqtSignal()

    def __init__(self, tasks: Tasks) -> None:
        super().__init__()
        self.typed, self.step = QLineEdit(_EXAMPLE), QSpinBox()
        self.typed.setAccessibleName("Values of the practice pixel")
        self.typed.setToolTip(plain_tip("Grey levels, as in 100 104 98, or colours, as in (90, 120, 60)."))
        self.typed.textChanged.connect(self.changed)
        self.step.setAccessibleName("Step of the practice pixel")
        self.step.setRange(1, 1)
        self.step.valueChanged.connect(self.go_to)
        self.chosen_step = 0
        """Counted from 1. 0 stays at the last step, however many values are typed."""
        self._latest = Latest[InspectedPixel](tasks, self.changed.emit)
        self._reasons = Reasons(tasks, self.changed.emit)
        self.setLayout(row(Text("Values"), self.typed, Text("Step"), self.step))

    def go_to(self, step: int) -> None:
        self.chosen_step = 0 if step >= self.step.maximum() else step
        self.changed.emit()

    def look(self, recipe: Recipe | None) -> Look:
        if recipe is None:
            return Look(0, note="Choose a method to practise with.")
        text, latest = self.typed.text(), self._latest
        latest.ask((recipe, text), lambda: InspectedPixel(practise(recipe, parse_values(text)), recipe))
        if (subject := latest.value) is None:
            return Look(0, note=latest.problem or "Working…")
        with QSignalBlocker(self.step):
            self.step.setMaximum(len(subject.trace))
            self.step.setValue(self.chosen_step or len(subject.trace))
        index = self.step.value() - 1
        verdict = replace(explain(subject.trace, index, None, self._reasons.why(subject, index)), remark="")
        return Look(index, subject, verdict, stale=latest.key != (recipe, text), history=subject)
