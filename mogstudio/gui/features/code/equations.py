"""One frame's update, equation by equation, beside the model before and after it."""

from collections import Counter
from collections.abc import Sequence
from html import escape

from mogstudio.gui.features.code.lines import LineTracer, reads_html, state_html
from mogstudio.gui.pixel.table import channels_text, component_row, heading_row
from mogstudio.inspection.component_tracks import Standing
from mogstudio.inspection.inspected_pixel import InspectedPixel, Look
from mogstudio.methods.readings import Step
from mogstudio.methods.rule import Rule

_MOST_REPEATS = 6


def equations_html(look: Look, tracer: LineTracer) -> tuple[str, str]:
    """The steps, and the states."""
    subject = look.subject
    if not (subject and look.verdict):
        return escape(look.note), ""
    method = subject.recipe.method
    if not issubclass(method, Rule):
        steps = subject.trace.arithmetic(look.row)
        note = "" if steps else "This method lists no steps."
        states = _mixtures_html(look, subject) if subject.has_components else ""
        return _steps_html(look, subject, steps, note), states
    lines, note = tracer.trace(look)
    if subject.trace.k.any() and not method.keeps_samples:
        states = _mixtures_html(look, subject) + (reads_html(lines.trace) if lines else "")
    else:
        states = state_html(lines.trace) if lines else ""
    return _steps_html(look, subject, _shortened(lines.steps) if lines else (), note), states


def _shortened(steps: Sequence[Step]) -> list[Step]:
    """A loop over many samples shows its first turns, and says how many more there were."""
    totals, seen = Counter((step.title, step.formula) for step in steps), Counter[tuple[str, str]]()
    kept = []
    for step in steps:
        line = step.title, step.formula
        seen[line] += 1
        if totals[line] <= _MOST_REPEATS or seen[line] < 3:
            kept.append(step)
        elif seen[line] == 3:
            kept.append(Step(*line, f"… {totals[line] - 2} more …"))
    return kept


def _mixtures_html(look: Look, subject: InspectedPixel) -> str:
    rows = _state_rows("Before", look.standing) if look.standing.before else ""
    rows += _state_rows("After", subject.tracks.after(look.row))
    return f"<table width=100% cellspacing=0 cellpadding=1>{rows}</table>"


def _steps_html(look: Look, subject: InspectedPixel, steps: Sequence[Step], note: str) -> str:
    rows, value = "", subject.trace.values[look.row].tolist()
    formulas = any(step.formula for step in steps)
    for place, step in enumerate(steps):
        repeated = place and step.formula == steps[place - 1].formula
        cells = [f"<b>{escape(step.title)}</b>", escape(step.numbers)]
        if formulas:
            cells.insert(1, "" if repeated else escape(step.formula))
        style = "" if place % 2 else "stripe"
        rows += f"<tr class='{style}'><td class=whole>{'&nbsp;</td><td>'.join(cells)}</td></tr>"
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
