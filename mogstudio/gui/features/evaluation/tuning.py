"""Tuning one or several methods, and putting the values found into their panes."""

from dataclasses import replace
from functools import partial

from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QMenu, QSpinBox

from mogstudio.evaluation.tuning import TRIALS
from mogstudio.experiments.experiment import Pane
from mogstudio.experiments.tuning_study import Tuning, tune_cases
from mogstudio.gui.common.widgets import (
    STRETCH,
    Text,
    add_item,
    button,
    choice,
    column,
    menu_button,
    plain_menu_text,
    row,
)
from mogstudio.gui.controls.panel import ControlPanel
from mogstudio.gui.features.evaluation.applying import find_pane, with_own_values
from mogstudio.gui.features.evaluation.clip_choice import ClipChoice
from mogstudio.gui.features.evaluation.page import Page
from mogstudio.gui.features.evaluation.tables import TableView, ask_export, fill_copy_menu
from mogstudio.gui.features.exports.writing import Writer
from mogstudio.gui.session import Session
from mogstudio.methods.recipe import Recipe

_HINT = (
    "Each method gets the same trials and filters. Some truth is held out, to show whether a gain is real."
)


class TuningPage(Page):
    def __init__(self, session: Session, subject: ClipChoice, writer: Writer, controls: ControlPanel) -> None:
        super().__init__(session, subject, writer, "Tune")
        self._controls = controls
        self._left_out: set[str] = set()
        """The titles of the panes that aren't to be tuned."""
        self._tuning: Tuning | None = None
        self._tuned: dict[int, Pane] = {}
        self._subject_name, self._tuned_on = "", subject.identity
        self.methods = menu_button("Methods to tune", self._fill_methods, "down")
        self.methods.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.methods.setAutoRaise(False)
        self.origin = choice("Values to start from", ["the sliders", "the defaults"], lambda _: None)
        self.trials = _number("Trials for each method", 1, 10_000, TRIALS)
        self.seed = _number("Seed", 0, 999_999, 0)
        self.view = TableView("Scores before and after tuning")
        self.apply_button = button(
            "Apply", self._apply, tip="Give the panes their tuned values. Undo takes them back."
        )
        self._copy_button = menu_button("Copy", partial(fill_copy_menu, session, self.view.table))
        self.export_button = button("Export…", self._export, tip="As CSV, LaTeX or Markdown")
        for widget in (self.apply_button, self._copy_button, self.export_button):
            self.footer.addWidget(widget)
        fields = (
            self.methods,
            Text("starting from"),
            self.origin,
            Text("Trials"),
            self.trials,
            Text("Seed"),
            self.seed,
        )
        self.setLayout(column(row(*fields, STRETCH, self.start_button), self.view, self.footer))

    def start(self) -> None:
        chosen, trials, seed = self._chosen(), self.trials.value(), self.seed.value()
        panes = list(chosen.values())
        if self.origin.currentIndex():
            panes = [replace(pane, source=Recipe.of(pane.source.name)) for pane in panes]
        cases, name, identity = self._subject.cases(panes), self._subject.name, self._subject.identity

        def done(tuning: Tuning) -> None:
            self._tuning, self._subject_name, self._tuned_on = tuning, name, identity
            self._tuned = dict(zip(chosen, tuning.experiment.panes, strict=True))
            self.view.show_table(tuning.table())

        self.run(
            f"Tuning on {name}",
            lambda progress: tune_cases(cases(), trials=trials, seed=seed, progress=progress),
            done,
        )

    def refresh(self) -> None:
        chosen, obstacle = self._chosen(), self._subject.obstacle
        only = next(iter(chosen.values())).title if len(chosen) == 1 else ""
        self.methods.setText(plain_menu_text(only[:40]) or f"{len(chosen)} methods")
        self.start_button.setEnabled(self.working or bool(chosen and not obstacle))
        for widget in (self.apply_button, self._copy_button, self.export_button):
            widget.setEnabled(self._tuning is not None)
        if self._tuning is None:
            self.say(obstacle or _HINT)
            return
        *notices, split = self._tuning.notices
        self.say(self._subject.outdated(self._tuned_on, self._subject_name) or split, notices)

    def _methods(self) -> dict[int, Pane]:
        return {position: pane for position, pane in enumerate(self._session.experiment.panes) if pane.recipe}

    def _chosen(self) -> dict[int, Pane]:
        return {
            position: pane for position, pane in self._methods().items() if pane.title not in self._left_out
        }

    def _fill_methods(self, menu: QMenu) -> None:
        def leave_out(titles: set[str]) -> None:
            self._left_out = titles
            self.refresh()

        titles = list(dict.fromkeys(pane.title for pane in self._methods().values()))
        for title in titles:
            add_item(menu, title, partial(leave_out, self._left_out ^ {title}), title not in self._left_out)
        menu.addSeparator()
        add_item(menu, "All", partial(leave_out, set()))
        for title in titles:
            add_item(menu, f"Only {title}", partial(leave_out, set(titles) - {title}))

    def _apply(self) -> None:
        session = self._session
        session.change(with_own_values(session.experiment, self._tuned))
        if len(self._tuned) == 1:
            self._controls.show_pane(find_pane(session.experiment, *next(iter(self._tuned.items()))))
        self._session.say("The panes have their tuned values. Undo takes them back.")

    def _export(self) -> None:
        if tuning := self._tuning:
            how = {key: value for key, value in tuning.to_json().items() if key != "results"}
            ask_export(self._writer, f"{self._subject_name}-tuning", self.view.table(), tuning.cases, **how)


def _number(name: str, low: int, high: int, value: int) -> QSpinBox:
    box = QSpinBox()
    box.setAccessibleName(name)
    box.setRange(low, high)
    box.setValue(value)
    return box
