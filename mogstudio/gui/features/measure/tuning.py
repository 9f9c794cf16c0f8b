"""Tuning one or several methods, and putting the values found into their panes."""

from dataclasses import replace
from functools import partial

from PyQt6.QtWidgets import QCheckBox, QMenu, QWidget

from mogstudio.common import Progress
from mogstudio.evaluation.tuning import MOST_SEEDS, MOST_TRIALS, TRIALS
from mogstudio.experiments.experiment import Pane
from mogstudio.experiments.pane_names import pane_titles
from mogstudio.experiments.tuning_study import Tuning, as_new_pane, tune_cases
from mogstudio.gui.applying import with_own_values
from mogstudio.gui.common.messages import ask_which, present
from mogstudio.gui.common.widgets import (
    STRETCH,
    Text,
    add_item,
    button,
    choice,
    column,
    flat_menu,
    menu_button,
    number_field,
    plain_menu_text,
    row,
)
from mogstudio.gui.features.measure.page import Page
from mogstudio.gui.features.measure.subject import Subject
from mogstudio.gui.features.measure.tables import TableView, ask_export, fill_copy_menu
from mogstudio.gui.features.measure.tuning_fields import Bounds, BoundsDialog, HoldOutFields, bounds_for
from mogstudio.gui.studio import Studio
from mogstudio.methods.recipe import Recipe
from mogstudio.publishing.study_tables import tuning_table, video_table

_HINT = (
    "Each method gets the same trials and filters. Some truth is held out, to show whether a gain is real."
)


class TuningPage(Page[Tuning]):
    def __init__(self, studio: Studio, subject: Subject) -> None:
        super().__init__(studio, subject, "Tune")
        session = studio.session
        self._left_out: set[int | None] = set()
        """The numbers of the panes that aren't to be tuned."""
        self._bounds: Bounds = {}
        self.methods = flat_menu("Methods to tune", self._fill_methods)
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
        what = row(
            Text("Tune"),
            self.methods,
            Text("starting from"),
            self.origin,
            self.bounds_button,
            STRETCH,
            self.start_button,
        )
        numbers = Text("Trials"), self.trials, Text("Seeds"), self.seeds, Text("First seed"), self.seed
        self.setLayout(column(what, row(*self.hold_out.widgets, STRETCH, *numbers), self.view, self.footer))
        self.hold_out.refresh()

    def start(self) -> None:
        panes = [pane.at_defaults() if self.origin.currentIndex() else pane for pane in self._chosen()]
        search = self.hold_out.read()
        search |= {"trials": self.trials.value(), "seed": self.seed.value(), "seeds": self.seeds.value()}
        search["vary"] = bounds_for(self._recipes(), self._bounds)
        cases = self._subject.cases(panes)

        def work(progress: Progress) -> Tuning:
            return tune_cases(cases(), progress=progress, **search)

        self.run(f"Tuning on {self._subject.name}", panes, work)

    def refresh(self) -> None:
        chosen, obstacle, tuning = self._chosen(), self._subject.obstacle, self.result
        only = chosen[0].title if len(chosen) == 1 else ""
        self.methods.setText((plain_menu_text(only[:24]) or f"{len(chosen)} methods") + " ▾")
        self.start_button.setEnabled(self.working or bool(chosen and not obstacle))
        self.bounds_button.setEnabled(bool(chosen))
        self.hold_out.refresh()
        for widget in self._result_widgets:
            widget.setEnabled(tuning is not None)
        self.note.set_dim(not self._warnings())
        if tuning is None:
            self.say(obstacle or _HINT)
            return
        self.view.show_table(video_table(tuning) if self.by_video.isChecked() else tuning_table(tuning))
        *notices, split = tuning.notices
        if warning := self.outdated():
            self.say(warning)
        else:
            self.say(split, list(dict.fromkeys([*self._warnings(), *tuning.verdicts, *notices])))

    def _warnings(self) -> list[str]:
        """The verdicts of the methods whose held-out F fell."""
        pairs = zip(self.result.methods, self.result.verdicts, strict=True) if self.result else ()
        return [verdict for tuned, verdict in pairs if tuned.fell]

    def _recipes(self) -> list[Recipe]:
        return [pane.recipe for pane in self._chosen() if pane.recipe]

    def _ask_bounds(self) -> None:
        def chosen(bounds: Bounds) -> None:
            self._bounds = {
                key: ends for key, ends in self._bounds.items() if key not in dialog.rows
            } | bounds

        dialog = BoundsDialog(self, self._recipes(), bounds_for(self._recipes(), self._bounds), chosen)
        present(dialog)

    def _chosen(self) -> list[Pane]:
        return [
            pane
            for pane in self._session.experiment.panes
            if pane.recipe and pane.number not in self._left_out
        ]

    @property
    def _tuned(self) -> list[Pane]:
        """Each with the number of the pane that it came from."""
        assert self.result is not None
        return [
            replace(new, number=old.number)
            for old, new in zip(self.measured.panes, self.result.panes, strict=True)
        ]

    def _fill_methods(self, menu: QMenu) -> None:
        def leave_out(numbers: set[int | None]) -> None:
            self._left_out = numbers
            self.refresh()

        panes = [pane for pane in self._session.experiment.panes if pane.recipe]
        titles = {pane.number: title for pane, title in zip(panes, pane_titles(panes), strict=True)}
        for number, title in titles.items():
            add_item(menu, title, partial(leave_out, self._left_out ^ {number}), number not in self._left_out)
        menu.addSeparator()
        add_item(menu, "All", partial(leave_out, set()))
        for number, title in titles.items():
            add_item(menu, f"Only {title}", partial(leave_out, set(titles) - {number}))

    def _apply(self) -> None:
        assert self.result is not None
        others = [
            pane for pane, tuned in zip(self._tuned, self.result.methods, strict=True) if not tuned.fell
        ]
        if not self._warnings():
            self._give(self._tuned)
            return
        answers = {"Apply only the others": partial(self._give, others)} if others else {}
        ask_which(
            self, "\n\n".join(self._warnings()), answers | {"Apply anyway": partial(self._give, self._tuned)}
        )

    def _give(self, tuned: list[Pane]) -> None:
        session = self._session
        session.change(with_own_values(session.experiment, tuned))
        session.say("The panes have their tuned values. Undo takes them back.")

    def _add(self) -> None:
        experiment = self._session.experiment
        shown = [pane.source for pane in experiment.panes]
        new = [as_new_pane(pane) for pane in self._tuned if pane.source not in shown]
        self._session.change(replace(experiment, panes=(*experiment.panes, *new)))
        added = "The tuned methods are in panes of their own. Undo removes them."
        self._session.say(added if new else "The panes have these values already.")

    def _export(self) -> None:
        if tuning := self.result:
            name = f"{self.measured.name}-tuning"
            ask_export(self._writer, name, self.view.table(), tuning.cases, **tuning.protocol)
