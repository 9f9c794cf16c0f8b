"""The controls that say what a sweep varies."""

from collections.abc import Callable

from PyQt6.QtWidgets import QComboBox, QLineEdit

from mogstudio.evaluation.sweeps import spread, values_from_text
from mogstudio.experiments.pane_names import value_text
from mogstudio.gui.common.widgets import choice, plain_tip
from mogstudio.gui.features.sliders.editors import full_label
from mogstudio.gui.features.measure.sweep_plots import Axes
from mogstudio.methods.parameters import Parameter, Value


class AxisFields:
    """A parameter and its values. The second axis may be left empty."""

    def __init__(self, name: str, optional: bool, changed: Callable[[], object]) -> None:
        self._optional = optional
        self._parameters: list[Parameter | None] = []
        self._suggested_for: Parameter | None = None
        self.choice = narrow(choice(name, [], lambda _: changed()), 14)
        self.values = QLineEdit()
        self.values.setAccessibleName(f"{name}: values")

    @property
    def parameter(self) -> Parameter | None:
        return self._parameters[self.choice.currentIndex()] if self._parameters else None

    def offer(self, parameters: list[Parameter]) -> None:
        """Keeps the present choice if it is among them."""
        before = self.parameter
        self._parameters = [None] * self._optional + [*parameters]
        self.choice.clear()
        self.choice.addItems(full_label(each) if each else "nothing else" for each in self._parameters)
        names = [each and each.name for each in self._parameters]
        self.choice.setCurrentIndex(names.index(before.name) if before and before.name in names else 0)

    def suggest(self, count: int) -> None:
        """The parameter's whole range, unless the user has typed values for it."""
        parameter = self.parameter
        self.values.setEnabled(parameter is not None)
        if parameter is None:
            self.values.clear()
        elif not (self.values.isModified() and parameter == self._suggested_for):
            span = f"{value_text(parameter.low)}:{value_text(parameter.high)}:{count}"
            self.values.setText(
                span if parameter.numeric else ",".join(map(value_text, spread(parameter, count)))
            )
            self.values.setToolTip(
                plain_tip(f"A list such as 5,10,15, or LOW:HIGH:COUNT. Each is {parameter.expected}.")
            )
        self._suggested_for = parameter

    def read(self) -> Axes:
        parameter = self.parameter
        if parameter is None:
            return {}
        values: list[Value] = list(dict.fromkeys(values_from_text(parameter, self.values.text())))
        if parameter.numeric:
            values.sort(key=lambda value: parameter.high + 1 if value is None else float(value))
        return {parameter: values}


def narrow(box: QComboBox, characters: int) -> QComboBox:
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    box.setMinimumContentsLength(characters)
    return box
