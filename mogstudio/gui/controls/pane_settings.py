"""Every parameter of one pane, its filters included."""

from dataclasses import replace
from functools import partial

from PyQt6.QtWidgets import QGridLayout, QWidget

from mogstudio.experiments.experiment import Pane
from mogstudio.gui.common.widgets import Text, button, plain_tip
from mogstudio.gui.controls.editors import Editor, full_label
from mogstudio.gui.session import Session
from mogstudio.methods.parameters import Parameter, Stage, Value

_HEADINGS = {
    Stage.MODEL: "Model",
    Stage.REFINE: "After the model",
    Stage.PRE: "Filters on the frames",
    Stage.POST: "Filters on the mask",
}


class PaneSettings(QWidget):
    """A value that is set here is the pane's own, and the shared slider leaves it alone until it is reset."""

    def __init__(self, session: Session, position: int) -> None:
        super().__init__()
        self._session = session
        self.position = position
        recipe = self._pane.recipe
        assert recipe is not None
        self.method = recipe.method
        self.editors: dict[str, Editor] = {}
        self._rows: dict[str, tuple[Text, QWidget]] = {}
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 4, 0)
        self._grid.setVerticalSpacing(3)
        self._grid.setColumnStretch(1, 1)
        self._grid.addWidget(Text(recipe.method.summary, dim=True, wrap=True), 0, 0, 1, -1)
        for stage, heading in _HEADINGS.items():
            parameters = [each for each in recipe.parameters.values() if each.stage is stage]
            if parameters:
                self._grid.addWidget(Text(heading, bold=True), self._grid.rowCount(), 0, 1, -1)
            for parameter in parameters:
                self._add_row(parameter)
        self._grid.setRowStretch(self._grid.rowCount(), 1)
        self.show_values()

    @property
    def _pane(self) -> Pane:
        return self._session.experiment.panes[self.position]

    def show_values(self) -> None:
        pane = self._pane
        assert pane.recipe is not None
        for name, editor in self.editors.items():
            parameter, (label, reset) = editor.parameter, self._rows[name]
            editor.show_value(pane.recipe.params[name])
            own = name in pane.own
            label.setText(full_label(parameter) + (" (own)" if own else ""))
            reset.setEnabled(own or (not parameter.slider and editor.value != parameter.default))

    def _add_row(self, parameter: Parameter) -> None:
        name, line = full_label(parameter), self._grid.rowCount()
        editor = self.editors[parameter.name] = Editor(parameter, name, self._session, self)
        editor.edited.connect(partial(self._set, parameter))
        label = Text(name)
        label.setToolTip(plain_tip(parameter.help))
        tip = "Follow the shared slider again" if parameter.slider else "Back to the default"
        reset = button(f"Reset {name}", partial(self._reset, parameter), "reset", tip)
        self._grid.addWidget(label, line, 0)
        self._grid.addWidget(editor.control, line, 1, 1, 1 if editor.field else 2)
        if editor.field:
            self._grid.addWidget(editor.field, line, 2)
        self._grid.addWidget(reset, line, 3)
        self._rows[parameter.name] = label, reset

    def _set(self, parameter: Parameter, value: Value) -> None:
        pane = self._pane.with_values({parameter.name: value})
        if parameter.slider:
            pane = replace(pane, own=pane.own | {parameter.name})
        self._change(pane, f"{self.position}.{parameter.name}")

    def _reset(self, parameter: Parameter) -> None:
        shared = self._session.experiment.slider_value(parameter.slider) if parameter.slider else None
        pane = self._pane.with_values({parameter.name: parameter.default if shared is None else shared})
        self._change(replace(pane, own=pane.own - {parameter.name}))

    def _change(self, pane: Pane, gesture: str = "") -> None:
        self._session.change(self._session.experiment.with_pane(self.position, pane), gesture)
