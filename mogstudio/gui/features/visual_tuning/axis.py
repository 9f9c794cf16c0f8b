"""One side of the contact sheet: a parameter and its values."""

from collections.abc import Callable

from PyQt6.QtWidgets import QLineEdit

from mogstudio.errors import InputError
from mogstudio.evaluation.sweeps import spread, values_from_text
from mogstudio.gui.common.widgets import Text, choice, plain_tip, row
from mogstudio.gui.controls.editors import full_label, value_text
from mogstudio.methods.parameters import Parameter, Value
from mogstudio.methods.recipe import Recipe

MOST_VALUES = 12
_SPAN = 0.4
"""The share of a parameter's scale that the first values cover."""


def text_of(value: Value) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    return value if isinstance(value, str) else value_text(value)


def around(parameter: Parameter, present: Value, count: int) -> list[Value]:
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


class Axis:
    def __init__(
        self, name: str, count: int, recipe: Callable[[], Recipe | None], changed: Callable[[], object]
    ) -> None:
        self._count, self._recipe, self._changed = count, recipe, changed
        self._parameters: list[Parameter] = []
        self.names = choice(f"Parameter {name.lower()}", (), self._choose)
        self.names.setSizeAdjustPolicy(self.names.SizeAdjustPolicy.AdjustToContents)
        self.field = QLineEdit()
        self.field.setAccessibleName(f"Values {name.lower()}")
        self.field.setToolTip(plain_tip("A list such as 5, 10, 15, or LOW:HIGH:COUNT"))
        self.field.editingFinished.connect(changed)
        self.layout = row(Text(name), self.names, self.field)

    @property
    def parameter(self) -> Parameter:
        return self._parameters[self.names.currentIndex()]

    def values(self) -> list[Value]:
        values = list(dict.fromkeys(values_from_text(self.parameter, self.field.text())))
        if not 1 <= len(values) <= MOST_VALUES:
            raise InputError(f"Give {self.parameter.name} from 1 to {MOST_VALUES} values, not {len(values)}.")
        return values

    def offer(self, recipe: Recipe, rank: int) -> None:
        """List the recipe's parameters, and choose the one of this rank: those with shared sliders lead."""
        self._parameters = sorted(
            recipe.parameters.values(), key=lambda each: not (each.slider and each.numeric)
        )
        self.names.clear()
        self.names.addItems(map(full_label, self._parameters))
        self.names.setCurrentIndex(rank)
        self._suggest_values(recipe)

    def _choose(self, position: int) -> None:
        if (recipe := self._recipe()) and self.parameter.name in recipe.params:
            self._suggest_values(recipe)
            self._changed()

    def _suggest_values(self, recipe: Recipe) -> None:
        values = around(self.parameter, recipe.params[self.parameter.name], self._count)
        self.field.setText(", ".join(map(text_of, values)))
        self.field.setCursorPosition(0)
