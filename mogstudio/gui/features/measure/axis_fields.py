"""The controls that say what a sweep varies."""

from collections.abc import Callable

from PyQt6.QtWidgets import QLineEdit

from mogstudio.evaluation.sweeps import spread, values_from_text
from mogstudio.experiments.pane_names import value_text
from mogstudio.gui.common.widgets import Text, choice, full_label, plain_tip
from mogstudio.gui.features.measure.sweep_plots import Axes
from mogstudio.methods.parameters import Parameter, Value
from mogstudio.methods.recipe import Recipe

_SPAN = 0.4
"""The share of a parameter's scale that values near the present one cover."""


class AxisFields:
    """A parameter and its values. The second axis may be left empty."""

    def __init__(self, name: str, optional: bool, changed: Callable[[], object]) -> None:
        self._optional = optional
        self._parameters: list[Parameter | None] = []
        self._suggested_for: Parameter | None = None
        self.choice = choice(name, [], lambda _: changed())
        self.values = QLineEdit()
        self.values.setAccessibleName(f"{name}: values")
        self._over = Text("over")
        self.widgets = self.choice, self._over, self.values

    @property
    def parameter(self) -> Parameter | None:
        return self._parameters[self.choice.currentIndex()] if self._parameters else None

    def offer(self, parameters: list[Parameter]) -> None:
        """Keeps the present choice if it is among them."""
        before = self.parameter
        self._parameters = [None, *parameters] if self._optional else [*parameters]
        self.choice.clear()
        self.choice.addItems(full_label(each) if each else "nothing else" for each in self._parameters)
        names = [each and each.name for each in self._parameters]
        self.choice.setCurrentIndex(names.index(before.name) if before and before.name in names else 0)

    def suggest(self, count: int, near: Recipe | None) -> None:
        """The parameter's whole range, or values near a recipe's, unless the user has typed some."""
        parameter = self.parameter
        for widget in (self._over, self.values):
            widget.setVisible(parameter is not None)
        if parameter is None:
            self.values.clear()
        elif not (self.values.isModified() and parameter == self._suggested_for):
            listed = (
                _around(parameter, near.params[parameter.name], count) if near else spread(parameter, count)
            )
            span = f"{value_text(parameter.low)}:{value_text(parameter.high)}:{count}"
            self.values.setText(
                span if parameter.numeric and not near else ", ".join(map(value_text, listed))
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


def _around(parameter: Parameter, present: Value, count: int) -> list[Value]:
    """Values on both sides of the present one, which is among them."""
    if not parameter.numeric or present is None:
        return spread(parameter, count)
    digits = 1 if parameter.log else 2
    here = parameter.position(float(present))
    start = min(max(here - _SPAN / 2, 0), 1 - _SPAN)
    places = [start + _SPAN * step / (count - 1) for step in range(count)]
    places.remove(min(places, key=lambda place: abs(place - here)))
    others = (
        min(max(float(f"{parameter.at(place):.{digits}g}"), parameter.low), parameter.high)
        for place in places
    )
    return [parameter.parse(value) for value in sorted({float(present), *others})]
