"""The sliders that drive every pane which has their parameter."""

import math
from functools import partial

from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QCheckBox, QGridLayout, QWidget

from mogstudio.colours import series_colour
from mogstudio.experiments.experiment import Experiment
from mogstudio.gui.common.widgets import Line, Tags, Text, button, plain_tip
from mogstudio.gui.controls.editors import Editor, full_label
from mogstudio.gui.session import Session
from mogstudio.methods.mixtures.absorption import frames_to_absorb
from mogstudio.methods.parameters import Parameter, Stage, Value
from mogstudio.methods.recipe import Recipe
from mogstudio.methods.registry import PAPER_METHODS, find_method

_SLIDERS = ("S", "alpha", "baseline-alpha", "N", "V0", "T", "th", "ranking")
_RATES = {"alpha": "proposed", "baseline-alpha": "baselines"}


class SharedSliders(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.editors: dict[str, Editor] = {}
        self._rows: dict[str, tuple[Tags, QWidget, list[QWidget]]] = {}
        self.link = QCheckBox("Link the two rates")
        self.link.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.link.setToolTip(
            plain_tip("The paper runs the methods at different rates. Link them to compare fairly.")
        )
        self.link.clicked.connect(self._link_clicked)
        self.smoothing_note = Line(dim=True)
        self.absorption = Text(dim=True, wrap=True)
        self._absorbing: object = None
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setVerticalSpacing(3)
        self._grid.setHorizontalSpacing(5)
        self._grid.setColumnStretch(1, 1)
        declared = {each.slider: each for name in PAPER_METHODS for each in find_method(name).parameters}
        below = {"baseline-alpha": self.link, "th": self.smoothing_note}
        for slider in _SLIDERS:
            self._add_row(slider, declared[slider])
            if slider in below:
                self._grid.addWidget(below[slider], self._grid.rowCount(), 1, 1, -1)
        self._grid.addWidget(self.absorption, self._grid.rowCount(), 0, 1, -1)
        self._grid.setRowStretch(self._grid.rowCount(), 1)
        session.experiment_changed.connect(self._show_experiment)
        session.display_ready.connect(self._show_notes)
        self._show_experiment()

    def _add_row(self, slider: str, parameter: Parameter) -> None:
        name = full_label(parameter) + (f", {_RATES[slider]}" if slider in _RATES else "")
        editor = self.editors[slider] = Editor(parameter, name, self._session, self)
        editor.edited.connect(partial(self._move, slider))
        label, tags, line = Text(name), Tags(), self._grid.rowCount()
        label.setToolTip(plain_tip(parameter.help))
        reset = button(f"Reset {name}", partial(self._move, slider, parameter.default), "reset")
        self._grid.addWidget(label, line, 0)
        self._grid.addWidget(editor.control, line, 1, 1, 1 if editor.field else 2)
        if editor.field:
            self._grid.addWidget(editor.field, line, 2)
        self._grid.addWidget(reset, line, 3)
        self._grid.addWidget(tags, line, 4, Qt.AlignmentFlag.AlignLeft)
        self._rows[slider] = tags, reset, [label, editor.control, *filter(None, [editor.field])]

    def _move(self, slider: str, value: Value) -> None:
        experiment = self._session.experiment
        for each in _RATES if slider in _RATES and self.link.isChecked() else [slider]:
            experiment = experiment.with_slider(each, value)
        self._session.change(experiment, gesture=slider)

    def _link_clicked(self, linked: bool) -> None:
        if linked:
            self._move("alpha", self.editors["alpha"].value)

    def _show_experiment(self) -> None:
        experiment = self._session.experiment
        for slider, (tags, reset, widgets) in self._rows.items():
            driven = [
                (pane.title, series_colour(position))
                for position, pane in enumerate(experiment.panes)
                if pane.driven_by(slider)
            ]
            tags.set_tags(driven, "Drives " + (", ".join(title for title, _ in driven) or "no pane"))
            for widget in widgets:
                widget.setEnabled(bool(driven))
            editor = self.editors[slider]
            if driven:
                editor.show_value(experiment.slider_value(slider))
            reset.setEnabled(bool(driven) and editor.value != editor.parameter.default)
        if len({experiment.slider_value(slider) for slider in _RATES} - {None}) > 1:
            self.link.setChecked(False)
        self._show_notes()

    def _show_notes(self) -> None:
        session, th = self._session, self._session.experiment.slider_value("th")
        note = "" if th is None else f"radius {math.sqrt(float(th)):.1f} levels"
        if session.display and note:
            looks = zip(session.display.order.looks, session.display.panes, strict=True)
            filled = [
                shown.filled for pane, shown in looks if pane.driven_by("th") and shown.filled is not None
            ]
            note += f", {filled[0]:,} pixels filled" if filled else ""
        self.smoothing_note.setText(note)
        # Not before the panes have run, or this would be what compiles their kernels.
        if session.display and session.display.view.final:
            self._find_absorption(session.experiment)

    def _find_absorption(self, experiment: Experiment) -> None:
        clip = self._session.clip
        recipes = [
            (pane.title, pane.recipe.through(Stage.MODEL))
            for pane in experiment.panes
            if pane.recipe and pane.recipe.method.pixelwise and pane.recipe.method.readable
        ]
        if clip and (recipes, clip.fps) != self._absorbing:
            self._absorbing = recipes, clip.fps
            work = partial(_absorption_text, recipes, clip.fps)
            self._session.tasks.run("", lambda _: work(), self.absorption.setText, slot="absorption")


def _absorption_text(recipes: list[tuple[str, Recipe]], fps: float) -> str:
    def wait(recipe: Recipe) -> str:
        frames = frames_to_absorb(recipe)
        if frames is None:
            return "never"
        return f"{frames:,} frame{'s' * (frames != 1)} ({frames / fps:.1f} s)".replace(
            " ", "\N{NO-BREAK SPACE}"
        )

    waits = [f"{title.partition(' (')[0]} {wait(recipe)}" for title, recipe in recipes]
    return f"Time to absorb a stopped object: {'; '.join(waits)}." if waits else ""
