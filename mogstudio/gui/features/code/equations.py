"""One frame's update, equation by equation, beside the model before and after it."""

from collections.abc import Sequence
from html import escape

from mogstudio.gui.common.glossary_tips import glossary_tip
from mogstudio.gui.common.widgets import Text, boxed, button, row
from mogstudio.gui.features.inspector.code import LineTracer, state_html
from mogstudio.gui.common.fitted_text import FittedText
from mogstudio.gui.pixel.follower import Follower
from mogstudio.gui.pixel.inspected_pixel import InspectedPixel, Look
from mogstudio.gui.pixel.table import channels_text, component_row, heading_row
from mogstudio.gui.features.inspector.text_page import TextPage
from mogstudio.gui.session import Session
from mogstudio.inspection.component_tracks import Standing
from mogstudio.methods.readings import Step
from mogstudio.methods.recipe import Recipe
from mogstudio.methods.rule import Rule


class ArithmeticPage(TextPage):
    def __init__(self, session: Session, follower: Follower) -> None:
        super().__init__(session, follower, steps := FittedText("The steps of the update"))
        self.steps = steps
        self.textbook, self.departure = button("Use the textbook's rule", self._switch_rule), Text(wrap=True)
        self._tracer = LineTracer(session.tasks, self._show)
        footer = row(self.departure, self.textbook)
        footer.setStretch(0, 1)
        self._footer = boxed(footer)
        self._column.addWidget(self._footer)

    def _show(self) -> None:
        look, subject = self._focus.look, self._focus.look.subject
        if not (subject and look.verdict):
            self._footer.hide()
            self.steps.write(escape(look.note))
            self.states.write("")
            return
        self._share_width(*((4, 46) if subject.grey else (5, 60)))
        states = _state_rows("Before", look.standing) if look.standing.before else ""
        states += _state_rows("After", subject.tracks.after(look.row))
        states = f"<table width=100% cellspacing=0 cellpadding=1>{states}</table>"
        if issubclass(subject.recipe.method, Rule):
            lines, note = self._tracer.trace(look)
            steps = lines.steps if lines else ()
            if not subject.trace.k.any():
                states = state_html(lines.trace) if lines else ""
        else:
            steps = subject.trace.arithmetic(look.row)
            note = "" if steps else "This method lists no steps."
        self.steps.write(_steps_html(look, subject, steps, note), look.playing)
        self.states.write(states, look.playing)
        self._offer_textbook(subject.recipe)

    def _offer_textbook(self, recipe: Recipe) -> None:
        note, in_use = recipe.method.textbook_note, _follows_textbook(recipe)
        self._footer.setVisible(bool(recipe.method.textbook))
        self.textbook.setText("Use our default rule" if in_use else "Use the textbook's rule")
        self.departure.setText("The textbook's rule is in use. " * in_use + note)
        self._footer.setToolTip(glossary_tip(note, "The button changes this pane's parameters."))

    def _switch_rule(self) -> None:
        experiment, position = self.session.experiment, self._focus.position
        pane = experiment.panes[position]
        assert pane.recipe is not None
        values = dict(pane.recipe.method.textbook)
        if _follows_textbook(pane.recipe):
            values = {
                each.name: each.default for each in pane.recipe.method.parameters if each.name in values
            }
        self.session.change(experiment.with_pane(position, pane.with_values(values)))


def _follows_textbook(recipe: Recipe) -> bool:
    return all(recipe.params[name] == value for name, value in recipe.method.textbook.items())


def _steps_html(look: Look, subject: InspectedPixel, steps: Sequence[Step], note: str) -> str:
    rows, value = "", subject.trace.values[look.row].tolist()
    formulas = any(step.formula for step in steps)
    for place, step in enumerate(steps):
        repeated = place and step.formula == steps[place - 1].formula
        cells = [f"<b>{escape(step.title)}</b>", *["" if repeated else escape(step.formula)] * formulas]
        rows += f"<tr{' class=stripe' * (place % 2 == 0)}><td class=whole>"
        rows += "&nbsp;</td><td>".join([*cells, escape(step.numbers)]) + "</td></tr>"
    title = f"{subject.unit.capitalize()} {subject.numbers[look.index]}"
    heading = f"<b>{title}:</b> x = {value[0] if subject.grey else tuple(value)}. {escape(note)}"
    padding = "<style>td {padding: 1px 4px}</style>"
    return f"{padding}{heading}<table width=100% cellspacing=0>{rows}</table>"


def _state_rows(title: str, standing: Standing) -> str:
    mixture, rows = standing.mixture, f"<tr><th align=left colspan=5>{title}</th></tr>"
    rows += heading_row("&nbsp;" * 4, ("w", "μ", "σ", "in B"))
    for slot in range(len(mixture)):
        cells = [
            f"{mixture.weights[slot]:.4f}",
            channels_text(mixture.means[slot], ".1f", ".5g"),
            channels_text(mixture.sigmas[slot], ".1f", ".5g"),
            "yes" if mixture.in_background[slot] else "no",
        ]
        rows += component_row(standing, slot, cells)
    return rows
