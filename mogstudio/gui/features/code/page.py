"""The lower part of Code: one update of the inspected pixel, or where two methods first differ."""

from dataclasses import replace
from functools import partial
from html import escape

from PyQt6.QtGui import QHideEvent, QShowEvent
from PyQt6.QtWidgets import QMenu, QWidget

from mogstudio.experiments.pane_names import pane_titles
from mogstudio.gui.applying import with_own_values
from mogstudio.gui.common.fitted_text import FittedText
from mogstudio.gui.common.glossary_tips import glossary_tip
from mogstudio.gui.common.widgets import (
    STRETCH,
    Text,
    add_item,
    boxed,
    button,
    column,
    flat_menu,
    row,
    stretched,
    tabs,
)
from mogstudio.gui.features.code.comparison_text import comparison_html
from mogstudio.gui.features.code.equations import equations_html
from mogstudio.gui.features.code.lines import LineTracer, lines_html
from mogstudio.gui.jobs import Job
from mogstudio.gui.studio import Studio
from mogstudio.gui.view import CODE, CODE_PAGES, DIFFERENCE, EQUATIONS, WHOLE_FILE
from mogstudio.inspection.comparison import Comparison, Parting, compare_recipes
from mogstudio.methods.recipe import Recipe

_EXAMPLE = "100 104 98 180 182 101"


class CodePage(QWidget):
    def __init__(self, studio: Studio) -> None:
        super().__init__()
        self._session = session = studio.session
        self._inspection = studio.inspection
        self.tracer = LineTracer(session, self._show)
        self.comparison = Job[Comparison](session.tasks, self._compared, "Comparing")
        self._goes_there = False
        self._scrolled_for: object = None
        self.tabs = tabs("What Code shows", CODE_PAGES, lambda place: session.show(code=CODE_PAGES[place]))
        self.text, self.states = FittedText("The update", 1.3), FittedText("The model before and after", 1.3)
        self.practise = button(
            "Practice pixel", self._practise, tip="Type a pixel's values, to check a calculation by hand."
        )
        self.practise.setCheckable(True)
        self.other = flat_menu("Compare with", self._fill_others)
        self.go = button("Go there", self._go, tip="Show the frame and the pixel where the two first differ.")
        self.textbook, self.departure = (
            button("Use the textbook's rule", self._switch_rule),
            Text(wrap=True, dim=True),
        )
        self._footer = boxed(stretched(row(self.departure, self.textbook), 1))
        header = row(self.tabs, STRETCH, self.go, self.practise, self.other)
        sides = stretched(row(self.text, self.states, spacing=4), 11, 6)
        self.setLayout(stretched(column(header, sides, self._footer, spacing=2), 0, 1))
        studio.commands.bind("Compare two methods", self._compare)
        self._inspection.changed.connect(self._show)
        session.clip_changed.connect(self.comparison.clear)

    def showEvent(self, event: QShowEvent | None) -> None:
        self._show()

    def hideEvent(self, event: QHideEvent | None) -> None:
        self.comparison.stop()
        self.tracer.release()
        self._goes_there = False

    def _practise(self) -> None:
        self._session.show(practice="" if self._session.view.practice else _EXAMPLE, practice_step=0)

    def _fill_others(self, menu: QMenu) -> None:
        session, panes = self._session, self._session.experiment.panes
        for pane, title in zip(panes, pane_titles(panes), strict=True):
            if pane is not session.selected:
                add_item(menu, title, partial(session.compare_with, pane), pane is session.compared)

    def _show(self) -> None:
        if not self.isVisible():
            return
        session, look, page = self._session, self._inspection.look, self._session.view.code
        self.tabs.setCurrentIndex(CODE_PAGES.index(page))
        self.practise.setChecked(bool(session.view.practice))
        self.other.setVisible(session.compared is not None and session.view.panes != ())
        self.text.fits_height = self.states.fits_height = page == EQUATIONS
        if page == DIFFERENCE:
            text, states = self._comparison_html(), ""
        elif page == EQUATIONS:
            text, states = equations_html(look, self.tracer)
        else:
            text, states = lines_html(look, self.tracer, page == WHOLE_FILE, self)
        self.text.write(text, look.playing)
        self.states.write(states, look.playing)
        # The lines may come a moment after their page was chosen.
        if (shown := (page, bool(states))) != self._scrolled_for:
            self._scrolled_for = shown
            self.text.scrollToAnchor("update")
        self.states.setVisible(page != DIFFERENCE)
        self.practise.setVisible(page != DIFFERENCE)
        self.go.setVisible(page == DIFFERENCE)
        self.go.setEnabled(self._parting is not None)
        self._offer_textbook(look.subject.recipe if look.subject and page == EQUATIONS else None)

    def _offer_textbook(self, recipe: Recipe | None) -> None:
        self._footer.setVisible(bool(recipe and recipe.method.textbook))
        if recipe:
            note, in_use = recipe.method.textbook_note, _follows_textbook(recipe)
            self.textbook.setText("Use our default rule" if in_use else "Use the textbook's rule")
            self.departure.setText(f"The textbook's rule is in use. {note}" if in_use else note)
            self._footer.setToolTip(glossary_tip(note, "The button changes this pane's parameters."))

    def _switch_rule(self) -> None:
        session, pane = self._session, self._session.selected
        assert pane and pane.recipe
        values = dict(pane.recipe.method.textbook)
        if _follows_textbook(pane.recipe):
            values = {name: pane.recipe.parameters[name].default for name in values}
        session.change(with_own_values(session.experiment, [pane.with_values(values)]))

    def _comparison_html(self) -> str:
        """Each change, such as a save of a rule, compares again."""
        session, job = self._session, self.comparison
        pair = [pane for pane in (session.compared, session.selected) if pane and pane.recipe]
        if not (session.engine and len(pair) == 2):
            job.clear()
            return "This takes a clip and two methods. Methods › Add method adds one."
        first, second = (pane.recipe for pane in pair if pane.recipe)
        scoped, engine = session.case().scoped, session.engine
        job.ask(
            (first, second),
            lambda progress: compare_recipes(scoped, first, second, engine.low_priority(progress)),
        )
        if not (job.current and job.value):
            return escape(job.status(f"Comparing: {job.fraction:.0%}"))
        return comparison_html(job.value, pair, pane_titles(pair))

    @property
    def _parting(self) -> Parting | None:
        job = self.comparison
        return job.value.parting if job.current and job.value else None

    def _compare(self) -> None:
        self._goes_there = True
        self._session.show(workspace=CODE, code=DIFFERENCE, filled="", practice="")
        if self.comparison.current:
            self._compared()

    def _compared(self) -> None:
        """Only the command moves the frame and the pixel. A save leaves them alone."""
        if self._goes_there:
            self._goes_there = False
            self._go()
        self._show()

    def _go(self) -> None:
        if parting := self._parting:
            self._session.go_to(parting.index)
            self._session.change(replace(self._session.experiment, pixel=parting.pixel))


def _follows_textbook(recipe: Recipe) -> bool:
    return all(recipe.params[name] == value for name, value in recipe.method.textbook.items())
