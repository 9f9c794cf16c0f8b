"""The controls that say what tuning holds out, and which parameters it searches between which bounds."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from PyQt6.QtWidgets import (
    QCheckBox,
    QDialog,
    QGridLayout,
    QLineEdit,
    QMenu,
    QScrollArea,
    QWidget,
)

from mogstudio.errors import InputError
from mogstudio.evaluation.search import spaces, tunable
from mogstudio.evaluation.splits import LEAVE_ONE_OUT
from mogstudio.experiments.experiment import qualified_name
from mogstudio.experiments.pane_names import value_text
from mogstudio.gui.common.widgets import (
    Text,
    add_item,
    boxed,
    choice,
    column,
    dialog_buttons,
    full_label,
    menu_button,
    number_field,
    plain_menu_text,
    plain_tip,
)
from mogstudio.gui.features.measure.subject import Subject
from mogstudio.gui.session import Session
from mogstudio.methods.recipe import Recipe

Bounds = dict[str, tuple[str, str] | None]
"""By "method.parameter": the bounds as typed, or None for a switch or a choice."""

_THIRD, _FOLDS, _EACH, _NAMED = _WAYS = ("a third", "folds in turn", "each clip in turn", "chosen clips")
_TIP = "Truth that the search doesn't see, on which the result is tested. Taking turns is cross-validation."


class HoldOutFields:
    def __init__(self, session: Session, subject: Subject) -> None:
        self._session, self._subject = session, subject
        self._names: list[str] = []
        self._held: set[str] = set()
        self._listed: object = None
        self.way = choice("What to hold out", _WAYS, lambda _: self.refresh())
        self.way.setToolTip(plain_tip(_TIP))
        self.folds = number_field("Number of folds", 2, 99, 5)
        self.folds.setSuffix(" folds")
        self.clips = menu_button("Clips to hold out", self._fill)
        self.widgets: tuple[QWidget, ...] = Text("Hold out"), self.way, self.folds, self.clips

    def read(self) -> dict[str, Any]:
        """As arguments of `tune_cases`."""
        way = self.way.currentText()
        if way == _NAMED and not self._held:
            raise InputError("Choose the clips to hold out first.")
        folds = {_FOLDS: self.folds.value(), _EACH: LEAVE_ONE_OUT}.get(way)
        return {"folds": folds, "hold_out": sorted(self._held) if way == _NAMED else ()}

    def refresh(self) -> None:
        dataset = self._subject.dataset
        options: Any = self.way.model()
        for way in (_EACH, _NAMED):
            options.item(_WAYS.index(way)).setEnabled(bool(dataset))
        if not dataset and self.way.currentText() in (_EACH, _NAMED):
            self.way.setCurrentIndex(0)
        if self.way.currentText() == _NAMED and self._listed != dataset:
            self._listed, self._names, self._held = dataset, [], set()
            names = self._subject.about_clips(lambda case: qualified_name(case.entry))
            self._session.tasks.run("", lambda _: names(), self._names.extend, slot="clip-names")
        clips = self._session.experiment.dataset
        self.folds.setMaximum(max(len(clips.entries), 2) if dataset and clips else 99)
        self.folds.setVisible(self.way.currentText() == _FOLDS)
        self.clips.setVisible(self.way.currentText() == _NAMED)
        self.clips.setText(f"{len(self._held)} chosen…" if self._held else "Choose…")

    def _fill(self, menu: QMenu) -> None:
        def toggle(names: set[str]) -> None:
            self._held = self._held - names if names <= self._held else self._held | names
            self.refresh()

        for category in filter(None, dict.fromkeys(name.rpartition("/")[0] for name in self._names)):
            members = {name for name in self._names if name.rpartition("/")[0] == category}
            add_item(menu, f"All of {category}", partial(toggle, members), members <= self._held)
        menu.addSeparator()
        for name in self._names:
            add_item(menu, name, partial(toggle, {name}), name in self._held)


def bounds_for(recipes: Sequence[Recipe], chosen: Bounds) -> Bounds:
    """What the user chose for each method, or else its usual parameters."""
    bounds: Bounds = {}
    for recipe in recipes:
        own = {f"{recipe.name}.{name}" for name in recipe.params}
        usual: Bounds = dict.fromkeys(f"{recipe.name}.{name}" for name in tunable(recipe))
        bounds |= {key: ends for key, ends in chosen.items() if key in own} or usual
    return bounds


class BoundsDialog(QDialog):
    """A row for each parameter of each method: whether to search it, and from where to where."""

    def __init__(
        self, parent: QWidget, recipes: Sequence[Recipe], bounds: Bounds, chosen: Callable[[Bounds], object]
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Parameters to tune")
        self._recipes, self._chosen = recipes, chosen
        self.rows: dict[str, tuple[QCheckBox, list[QLineEdit]]] = {}
        grid, line = QGridLayout(), self.fontMetrics().height()
        grid.setVerticalSpacing(2)
        for recipe in {recipe.name: recipe for recipe in recipes}.values():
            place = grid.rowCount()
            for across, text in enumerate((recipe.method.title, "From", "To")):
                grid.addWidget(Text(text, bold=True), place, across)
            for name, parameter in recipe.parameters.items():
                key, label, place = f"{recipe.name}.{name}", full_label(parameter), grid.rowCount()
                box = QCheckBox(plain_menu_text(label))
                box.setToolTip(plain_tip(parameter.help))
                box.setChecked(key in bounds)
                grid.addWidget(box, place, 0)
                ends = bounds.get(key) or (value_text(parameter.low), value_text(parameter.high))
                fields = [QLineEdit(end) for end in ends] if parameter.numeric else []
                for across, (field, side) in enumerate(zip(fields, ("lowest", "highest"), strict=False), 1):
                    field.setAccessibleName(f"{recipe.method.title}, {label}: {side}")
                    field.setFixedWidth(5 * line)
                    field.setEnabled(key in bounds)
                    box.toggled.connect(field.setEnabled)
                    grid.addWidget(field, place, across)
                self.rows[key] = box, fields
        grid.setRowStretch(grid.rowCount(), 1)
        area = QScrollArea()
        area.setWidget(content := boxed(grid))
        area.setWidgetResizable(True)
        self.problem = Text(wrap=True)
        self.setLayout(column(area, self.problem, dialog_buttons(self, self.accept), margin=8))
        self.resize(content.sizeHint().width() + 3 * line, 32 * line)

    def accept(self) -> None:
        bounds: Bounds = {
            key: (fields[0].text(), fields[1].text()) if fields else None
            for key, (box, fields) in self.rows.items()
            if box.isChecked()
        }
        try:
            if not bounds:
                raise InputError("Choose at least one parameter.")
            spaces(self._recipes, bounds, ())
        except InputError as error:
            self.problem.setText(str(error))
        else:
            self._chosen(bounds)
            super().accept()
