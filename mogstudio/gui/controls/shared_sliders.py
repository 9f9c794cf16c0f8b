"""The parameters of all methods on screen: first those that panes share, then each pane's others."""

from functools import partial
from itertools import groupby

from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QCheckBox, QWidget

from mogstudio.experiments.experiment import Experiment
from mogstudio.experiments.pane_names import pane_badges
from mogstudio.gui.common.widgets import Line, Text, counted, plain_tip
from mogstudio.gui.controls.pane_settings import by_stage
from mogstudio.gui.controls.slider_list import Heading, SliderList
from mogstudio.gui.controls.sliders import (
    PaneSlider,
    SharedSlider,
    Slider,
    is_minor,
    shared_sliders,
    unshared_sliders,
)
from mogstudio.gui.session import Session
from mogstudio.methods.mixtures.absorption import frames_to_absorb
from mogstudio.methods.parameters import Parameter, Stage, Value
from mogstudio.methods.recipe import Recipe


class SharedSliders(SliderList):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.link = QCheckBox("Link the two rates", self)
        self.link.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.link.setToolTip(
            plain_tip("The paper runs the methods at different rates. Link them to compare fairly.")
        )
        self.link.clicked.connect(self._link_clicked)
        self.more = QCheckBox("Show all parameters", self)
        self.more.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.more.clicked.connect(self._show_experiment)
        self.absorption = Text(dim=True, wrap=True)
        self.notes: dict[str, Line] = {}
        """By the name of the shared slider."""
        self._noted: list[SharedSlider] = []
        for note in (self.link, self.more, self.absorption):
            note.setParent(self)
            note.hide()
        self._rates: list[SharedSlider] = []
        self._absorbing: object = None
        session.panes_changed.connect(self._show_experiment)
        session.display_ready.connect(self._show_notes)
        self._show_experiment()

    def with_value(self, slider: Slider, value: Value) -> Experiment:
        experiment = self._session.experiment
        for each in self._rates if self.link.isChecked() and slider in self._rates else [slider]:
            experiment = each.moved(experiment, value)
        return experiment

    def _link_clicked(self, linked: bool) -> None:
        if linked:
            self.moved.emit(self._rates[0], self._rates[0].value(self._session.experiment))

    def _show_experiment(self) -> None:
        experiment = self._session.experiment
        shared = shared_sliders(experiment)
        grouped = [each for each in shared if each.group]
        self._rates = [each for each in grouped if each.parameter.name == grouped[0].parameter.name]
        items: list[Slider | Heading | QWidget] = []
        self._noted = [each for each in shared if each.parameter.note]
        for each in shared:
            items.append(each)
            if each in self._noted:
                if each.parameter.slider not in self.notes:
                    self.notes[each.parameter.slider] = Line(dim=True)
                items.append(self.notes[each.parameter.slider])
            items += [self.link] * (each in self._rates[-1:])
        others = unshared_sliders(experiment, shared)
        absorption = [self.absorption] * bool(_absorbers(experiment))
        if sum(pane.recipe is not None for pane in experiment.panes) == 1:
            items += [*absorption, *by_stage(others)]
        else:
            minor = [each for each in others if is_minor(each, experiment)]
            items += _by_pane([each for each in others if each not in minor], experiment)
            items += [*absorption, *[self.more] * bool(minor)]
            items += _by_pane(minor, experiment) * self.more.isChecked()
        self.show_items(items)
        if len({each.value(experiment) for each in self._rates}) != 1:
            self.link.setChecked(False)
        self._show_notes()

    def _note_text(self, parameter: Parameter) -> str:
        """A parameter of smoothing also says how many pixels that filled."""
        session, note = self._session, parameter.note
        text = note if isinstance(note, str) else note(session.experiment.slider_value(parameter.slider))
        if session.display and parameter.stage == Stage.REFINE:
            for pane, shown in zip(session.display.order.looks, session.display.panes, strict=True):
                if pane.driven_by(parameter.slider) and shown.filled is not None:
                    return f"{text}, {counted(shown.filled, 'pixel')} filled"
        return text

    def _show_notes(self) -> None:
        session = self._session
        for each in self._noted:
            self.notes[each.parameter.slider].setText(self._note_text(each.parameter))
        # Not before the panes have run, or this would be what compiles their kernels.
        if session.clip and session.display and session.display.view.final:
            wanted = _absorbers(session.experiment), session.clip.fps if session.clip.timed else None
            if wanted != self._absorbing:
                self._absorbing, work = wanted, partial(_absorption_text, *wanted)
                session.tasks.run("", lambda _: work(), self.absorption.setText, slot="absorption")


def _by_pane(sliders: list[PaneSlider], experiment: Experiment) -> list[Slider | Heading]:
    items: list[Slider | Heading] = []
    for position, own in groupby(sliders, lambda each: each.position):
        items += [(experiment.panes[position].title, position), *own]
    return items


def _absorbers(experiment: Experiment) -> list[tuple[str, Recipe]]:
    return [
        (badge, pane.recipe.through(Stage.MODEL))
        for pane, badge in zip(experiment.panes, pane_badges(experiment.panes), strict=True)
        if pane.recipe and pane.recipe.method.pixelwise and pane.recipe.method.readable
    ]


def _absorption_text(recipes: list[tuple[str, Recipe]], fps: float | None) -> str:
    def wait(recipe: Recipe) -> str:
        frames = frames_to_absorb(recipe)
        if frames is None:
            return "never"
        text = counted(frames, "frame") + (f" ({frames / fps:.1f} s)" if fps else "")
        return text.replace(" ", "\N{NO-BREAK SPACE}")

    waits = [f"{badge}\N{NO-BREAK SPACE}{wait(recipe)}" for badge, recipe in recipes]
    return f"Time to absorb a stopped object: {'; '.join(waits)}." if waits else ""
