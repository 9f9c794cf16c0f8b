"""The panel of "Compare two methods": the choice of two panes, and the result."""

from dataclasses import replace
from html import escape

from PyQt6.QtWidgets import QWidget

from mogstudio.experiments.experiment import Experiment, Pane
from mogstudio.experiments.pane_names import pane_titles
from mogstudio.gui.common.messages import describe
from mogstudio.gui.common.tasks import Task
from mogstudio.gui.common.widgets import Text, button, choice, column, row
from mogstudio.gui.features.rules.comparison_text import comparison_html
from mogstudio.gui.inspector.fitted_text import FittedText
from mogstudio.gui.inspector.panel import Inspector
from mogstudio.gui.session import Session
from mogstudio.inspection.comparison import Comparison, compare_recipes

_SLOT = "comparing"


def default_pair(panes: list[Pane], inspected: Pane | None) -> list[Pane]:
    """A plugin's parent and the plugin, or else two neighbours. There must be two panes."""
    plugins = [pane for pane in panes if pane.recipe and pane.recipe.code]
    choices = plugins or panes
    second = inspected if inspected and inspected in choices else choices[-1]
    at = next(place for place, pane in enumerate(panes) if pane.number == second.number)
    others = [*reversed(panes[:at]), *panes[at + 1 :]]
    parent = getattr(second.recipe and second.recipe.method, "based_on", "")
    return [next((pane for pane in others if pane.source.name == parent), others[0]), second]


class ComparisonPanel(QWidget):
    def __init__(self, session: Session, inspector: Inspector) -> None:
        super().__init__()
        self._session, self._inspector = session, inspector
        self.choices = [
            choice(f"The {which} method", [], lambda _: self._choose()) for which in ("first", "second")
        ]
        self.start_button = button("Compare", self._start_or_cancel)
        self.go_button = button("Go there", self._go, tip="Show the frame and pixel where the two part.")
        self.code_button = button("Show the code", self._show_code, tip="The second method's lines there.")
        self.note = Text(dim=True, wrap=True)
        self.text = FittedText("The result", 1.2, fits_height=False)
        self.result: Comparison | None = None
        self._numbers: list[int | None] = []
        """Of the two panes, which may move."""
        self._task: Task | None = None
        self._asked: tuple[object, ...] = ()
        self._codes: list[object] = []
        self._shown: tuple[object, ...] = ()
        for each in self.choices:
            each.setSizeAdjustPolicy(each.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        top = row(self.choices[0], Text("and"), self.choices[1], self.start_button)
        bottom = row(self.note, self.go_button, self.code_button)
        layout = column(top, self.text, bottom, margin=6)
        for box, stretching in ((top, 0), (top, 2), (bottom, 0), (layout, 1)):
            box.setStretch(stretching, 1)
        self.setLayout(layout)
        self.setMinimumWidth(22 * self.fontMetrics().height())
        session.experiment_changed.connect(self._follow)
        session.progressed.connect(self._show_state)

    @property
    def pair(self) -> list[Pane]:
        """Fewer than two if a pane has gone."""
        return [pane for number in self._numbers for pane in self._methods if pane.number == number]

    @property
    def working(self) -> bool:
        return bool(self._task and not self._task.cancelled and self._task in self._session.tasks.active)

    def begin(self) -> None:
        """Compare the usual pair, unless the user has chosen one with the same plugin in it."""
        panes, methods = self._session.experiment.panes, self._methods
        if len(methods) > 1:
            usual = default_pair(methods, panes[self._inspector.position])
            if len(self.pair) < 2 or (usual[1].recipe and usual[1].recipe.code and usual[1] not in self.pair):
                self._numbers = [pane.number for pane in usual]
        self._list_panes()
        self._start(go=True)

    @property
    def _methods(self) -> list[Pane]:
        return [pane for pane in self._session.experiment.panes if pane.recipe]

    @property
    def _question(self) -> tuple[object, ...]:
        """All that the result depends on."""
        return self._session.clip, *(pane.recipe for pane in self.pair)

    @property
    def _obstacle(self) -> str:
        if self._session.clip is None:
            return "Open a clip first."
        if len(self._methods) < 2:
            return "Add a second method: Methods › Add method."
        return "Choose two different panes." if len({pane.number for pane in self.pair}) < 2 else ""

    def _list_panes(self) -> None:
        methods = self._methods
        titles, numbers = pane_titles(methods), [pane.number for pane in methods]
        for each, number in zip(self.choices, self._numbers or [None, None], strict=True):
            if titles != [each.itemText(place) for place in range(each.count())]:
                each.clear()
                each.addItems(titles)
            each.setCurrentIndex(numbers.index(number) if number in numbers else -1)

    def _choose(self) -> None:
        places = (each.currentIndex() for each in self.choices)
        self._numbers = [self._methods[place].number if place >= 0 else None for place in places]
        self._start(go=True)

    def _follow(self) -> None:
        """A save compares again, but leaves the frame and pixel alone."""
        self._list_panes()
        if self._asked != self._question:
            self._session.tasks.cancel(_SLOT)
            if self.isVisible() and self._codes != self._present_codes():
                self._start(go=False)
        self._show_state()

    def _present_codes(self) -> list[object]:
        return [pane.recipe.code for pane in self.pair if pane.recipe]

    def _start_or_cancel(self) -> None:
        if self.working:
            self._session.tasks.cancel(_SLOT)
            self._show_state()
        else:
            self._start(go=True)

    def _start(self, go: bool) -> None:
        session, pair, question = self._session, self.pair, self._question
        session.tasks.cancel(_SLOT)
        if not self._obstacle and (case := session.case()) and (replay := session.replay):
            first, second = (pane.recipe for pane in pair if pane.recipe)
            titles = [each.currentText() for each in self.choices]

            def show(result: Comparison | None, html: str) -> None:
                self.result, self._shown = result, question
                self.text.write(html)
                self._show_state()
                if go:
                    self._go()

            self._asked, self._codes = question, self._present_codes()
            self._task = session.tasks.run(
                "Comparing",
                lambda progress: compare_recipes(
                    case.scoped, first, second, progress if go else replay.low_priority(progress)
                ),
                lambda result: show(result, comparison_html(result, pair, titles)),
                failed=lambda error: show(None, escape(describe(error))),
                slot=_SLOT,
            )
        self._show_state()

    def _show_state(self) -> None:
        working, obstacle, current = self.working, self._obstacle, self._shown == self._question
        if working and self._task:
            note = f"Comparing: {self._task.fraction or 0:.0%}"
        elif current:
            note = "Each save compares again." if any(self._present_codes()) else ""
        else:
            note = obstacle or ("Out of date. Press Compare." if self._shown else "")
        self.note.setText(note)
        self.text.setEnabled(current)
        self.start_button.setText("Cancel" if working else "Compare")
        self.start_button.setAccessibleName(self.start_button.text())
        self.start_button.setEnabled(not obstacle)
        for each in (self.go_button, self.code_button):
            each.setEnabled(bool(current and self.result and self.result.parting))

    def _go(self) -> None:
        session = self._session
        if self.result and (parting := self.result.parting):
            session.go_to(parting.index)
            session.change(replace(session.experiment, pixel=parting.pixel))
            self._inspector.show_pane(_position(session.experiment, self.pair[1]))

    def _show_code(self) -> None:
        self._go()
        self._inspector.show_tab("code")


def _position(experiment: Experiment, pane: Pane) -> int:
    return [each.number for each in experiment.panes].index(pane.number)
