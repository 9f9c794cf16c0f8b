"""Tuning one or several methods, and putting the values found into their panes."""

from dataclasses import replace
from functools import partial

from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QCheckBox, QMenu, QWidget

from mogstudio.errors import InputError
from mogstudio.evaluation.tuning import MOST_SEEDS, MOST_TRIALS, TRIALS
from mogstudio.experiments.experiment import Pane
from mogstudio.experiments.pane_names import pane_titles
from mogstudio.experiments.tuning_study import Tuning, as_new_pane, tune_cases
from mogstudio.gui.common.messages import ask_which, present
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
from mogstudio.gui.applying import find_pane, with_own_values
from mogstudio.gui.features.measure.clip_choice import ClipChoice
from mogstudio.gui.features.measure.page import Page
from mogstudio.gui.features.measure.tables import TableView, ask_export, fill_copy_menu
from mogstudio.gui.features.measure.tuning_fields import (
    Bounds,
    BoundsDialog,
    HoldOutFields,
    bounds_for,
    number_field,
)
from mogstudio.gui.writer import Writer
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
        self._bounds: Bounds = {}
        self._subject_name, self._tuned_on = "", subject.identity
        self.methods = menu_button("Methods to tune", self._fill_methods, "down")
        self.methods.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.methods.setAutoRaise(False)
        self.bounds_button = button(
            "Parameters…", self._ask_bounds, tip="Which to search, and between which bounds"
        )
        self.origin = choice("Values to start from", ["the sliders", "the defaults"], lambda _: None)
        self.hold_out = HoldOutFields(session, subject)
        self.trials = number_field("Trials for each method", 1, MOST_TRIALS, TRIALS)
        self.seed = number_field(
            "First seed", 0, 999_999, 0, "The same seed gives the same split and search."
        )
        self.seeds = number_field(
            "Number of seeds", 1, MOST_SEEDS, 1, "Repeat the search with this many seeds."
        )
        self.view = TableView("Scores before and after tuning")
        self.by_video = QCheckBox("Each video")
        self.by_video.toggled.connect(self.refresh)
        self.apply_button = button("Apply", self._apply, tip="Give the panes their tuned values.")
        self.add_button = button(
            "Add as panes", self._add, tip="Show the tuned methods beside the present ones."
        )
        self._result_widgets: tuple[QWidget, ...] = (
            self.by_video,
            self.apply_button,
            self.add_button,
            menu_button("Copy", partial(fill_copy_menu, session, self.view.table)),
            button("Export…", self._export, tip="As CSV, LaTeX or Markdown"),
        )
        for widget in self._result_widgets:
            self.buttons.addWidget(widget)
        what = row(self.methods, self.bounds_button, Text("from"), self.origin, STRETCH, self.start_button)
        numbers = Text("Trials"), self.trials, Text("Seeds"), self.seeds, Text("from"), self.seed
        self.setLayout(column(what, row(*self.hold_out.widgets, STRETCH, *numbers), self.view, self.footer))
        self.hold_out.refresh()

    def start(self) -> None:
        chosen = self._chosen()
        panes = list(chosen.values())
        if self.origin.currentIndex():
            panes = [pane.at_defaults() for pane in panes]
        try:
            search = self.hold_out.read()
        except InputError as error:
            self._session.fail(error)
            return
        search |= {"trials": self.trials.value(), "seed": self.seed.value(), "seeds": self.seeds.value()}
        search["vary"] = bounds_for(self._recipes(), self._bounds)
        cases, name, identity = self._subject.cases(panes), self._subject.name, self._subject.identity

        def done(tuning: Tuning) -> None:
            self._tuning, self._subject_name, self._tuned_on = tuning, name, identity
            self._tuned = dict(zip(chosen, tuning.panes, strict=True))

        self.run(f"Tuning on {name}", lambda progress: tune_cases(cases(), progress=progress, **search), done)

    def refresh(self) -> None:
        chosen, obstacle, tuning = self._chosen(), self._subject.obstacle, self._tuning
        only = next(iter(chosen.values())).title if len(chosen) == 1 else ""
        self.methods.setText(plain_menu_text(only[:24]) or f"{len(chosen)} methods")
        self.start_button.setEnabled(self.working or bool(chosen and not obstacle))
        self.bounds_button.setEnabled(bool(chosen))
        self.hold_out.refresh()
        for widget in self._result_widgets:
            widget.setEnabled(tuning is not None)
        self.note.set_dim(not self._warnings())
        if tuning is None:
            self.say(obstacle or _HINT)
            return
        self.view.show_table(tuning.video_table() if self.by_video.isChecked() else tuning.table())
        *notices, split = tuning.notices
        outdated = self.outdated(self._tuned_on, self._subject_name)
        if warning := outdated or self.edited(self._tuned.values()):
            self.say(warning)
        else:
            self.say(split, list(dict.fromkeys([*self._warnings(), *tuning.verdicts, *notices])))

    def _warnings(self) -> list[str]:
        """The verdicts of the methods whose held-out F fell."""
        pairs = zip(self._tuning.methods, self._tuning.verdicts, strict=True) if self._tuning else ()
        return [verdict for tuned, verdict in pairs if tuned.fell]

    def _recipes(self) -> list[Recipe]:
        return [pane.recipe for pane in self._chosen().values() if pane.recipe]

    def _ask_bounds(self) -> None:
        def chosen(bounds: Bounds) -> None:
            self._bounds = {
                key: ends for key, ends in self._bounds.items() if key not in dialog.rows
            } | bounds

        dialog = BoundsDialog(self, self._recipes(), bounds_for(self._recipes(), self._bounds), chosen)
        present(dialog)

    def _methods(self) -> dict[int, Pane]:
        return {position: pane for position, pane in enumerate(self._session.experiment.panes) if pane.recipe}

    def _titles(self) -> dict[int, str]:
        titles = pane_titles(self._session.experiment.panes)
        return {position: titles[position] for position in self._methods()}

    def _chosen(self) -> dict[int, Pane]:
        titles = self._titles()
        return {
            position: pane
            for position, pane in self._methods().items()
            if titles[position] not in self._left_out
        }

    def _fill_methods(self, menu: QMenu) -> None:
        def leave_out(titles: set[str]) -> None:
            self._left_out = titles
            self.refresh()

        titles = list(self._titles().values())
        for title in titles:
            add_item(menu, title, partial(leave_out, self._left_out ^ {title}), title not in self._left_out)
        menu.addSeparator()
        add_item(menu, "All", partial(leave_out, set()))
        for title in titles:
            add_item(menu, f"Only {title}", partial(leave_out, set(titles) - {title}))

    def _apply(self) -> None:
        assert self._tuning is not None
        pairs = zip(self._tuned.items(), self._tuning.methods, strict=True)
        others = {position: pane for (position, pane), tuned in pairs if not tuned.fell}
        if not self._warnings():
            self._give(self._tuned)
            return
        answers = {"Apply only the others": partial(self._give, others)} if others else {}
        ask_which(
            self, "\n\n".join(self._warnings()), answers | {"Apply anyway": partial(self._give, self._tuned)}
        )

    def _give(self, tuned: dict[int, Pane]) -> None:
        session = self._session
        session.change(with_own_values(session.experiment, tuned))
        if len(tuned) == 1:
            self._controls.show_pane(find_pane(session.experiment, *next(iter(tuned.items()))))
        session.say("The panes have their tuned values. Undo takes them back.")

    def _add(self) -> None:
        experiment = self._session.experiment
        shown = [pane.source for pane in experiment.panes]
        new = [as_new_pane(pane) for pane in self._tuned.values() if pane.source not in shown]
        self._session.change(replace(experiment, panes=(*experiment.panes, *new)))
        added = "The tuned methods are in panes of their own. Undo removes them."
        self._session.say(added if new else "The panes have these values already.")

    def _export(self) -> None:
        if tuning := self._tuning:
            name = f"{self._subject_name}-tuning"
            ask_export(self._writer, name, self.view.table(), tuning.cases, **tuning.protocol)
