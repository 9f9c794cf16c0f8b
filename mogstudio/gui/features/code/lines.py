"""The rule's source for one pixel and frame: the lines that ran, their values, and the state."""

import re
import textwrap
from collections.abc import Callable, Sequence
from html import escape
from typing import NamedTuple

from PyQt6.QtGui import QFontDatabase
from PyQt6.QtWidgets import QWidget

from mogstudio.gui.jobs import Job, Tasks
from mogstudio.gui.pixel.inspected_pixel import InspectedPixel, Look
from mogstudio.gui.pixel.table import heading_row
from mogstudio.inspection.line_trace import LineTrace, has_code, trace_lines
from mogstudio.methods.readings import Step

_MOST_VALUES = 6
"""Of a line in a loop."""
_LONGEST_VALUE = 160
_GREY = re.compile(r"\(([^,]+), \1, \1\)")


class Lines(NamedTuple):
    trace: LineTrace
    steps: Sequence[Step]
    """The frame's arithmetic."""


class LineTracer:
    """Runs a rule line by line on a working thread. `changed` is called when it has."""

    def __init__(self, tasks: Tasks, changed: Callable[[], object]) -> None:
        self._job = Job[Lines](tasks, changed)

    def trace(self, look: Look) -> tuple[Lines | None, str]:
        """The newest trace, and a note unless it is that of `look`."""
        subject, job = look.subject, self._job
        if not (subject and look.verdict):
            return None, look.note
        method = subject.recipe.method
        if not (method.pixelwise and has_code(method)):
            return None, f"{method.title} is not written as a rule for one pixel, so it has no lines to show."
        if look.playing:
            return None, "Pause the clip to see the lines that ran."
        job.ask((subject, look.index), lambda _: _trace(subject, look.index))
        if job.key != (subject, look.index) or look.stale:
            return job.value, "Out of date." if job.value else "Running the rule line by line…"
        return job.value, job.value.trace.note if job.value else job.problem


def _trace(subject: InspectedPixel, index: int) -> Lines:
    recipe, start = subject.recipe, subject.clip.starting_background() if subject.clip else None
    if start is not None and subject.pixel:
        start = recipe.seen_alone(start)[subject.pixel[::-1]]
    lines = trace_lines(recipe.method, recipe.params, subject.trace.values[: index + 1], start)
    return Lines(lines, subject.trace.arithmetic(index))


def lines_html(look: Look, tracer: LineTracer, whole: bool, style_of: QWidget) -> tuple[str, str]:
    """The source, and the states."""
    found, note = tracer.trace(look)
    if not (found and look.subject):
        return escape(note), ""
    lines, title = found.trace, f"{look.subject.unit} {look.subject.numbers[look.index]}"
    heading = f"<b>{escape(lines.file)}</b>, {title}: x = {tuple(lines.value)}. {escape(note)}"
    source = f"<table width=100% cellspacing=0>{_rows(lines, whole, style_of)}</table>"
    return heading + source, state_html(lines)


def _rows(lines: LineTrace, whole: bool, style_of: QWidget) -> str:
    """A statement's values stand under its last line."""
    ends = {run.last_line: run.line for run in lines.runs}
    ran = {number for last, first in ends.items() for number in range(first, last + 1)}
    headers = [at for at, text in enumerate(lines.source, 1) if text.lstrip().startswith("def ")]
    entered = {max((each for each in headers if each <= number), default=number) for number in ran}
    rows = []
    # The body of `update` comes first, and then the functions that it calls.
    numbers = sorted(ran | entered, key=lambda number: (number < lines.first_line, number))
    for number in range(1, len(lines.source) + 1) if whole else numbers:
        style = "stripe" if number in entered else "" if number in ran else "dim"
        anchor = "<a name=update></a>" if number == lines.first_line else ""
        text = _line_html(lines.source[number - 1], lines.by_line.get(ends.get(number, 0), []), style_of)
        label = f"<td class=whole align=right>{anchor}<span class=dim>{number} </span></td>"
        rows.append(f"<tr class='{style}'>{label}<td width=100%>{text}</td></tr>")
    return "".join(rows)


def _line_html(line: str, values: list[str], style_of: QWidget) -> str:
    code, mark, comment = line.strip().partition("  # ")
    mono = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont).family()
    html = f"<font face='{mono}'>{escape(code)}</font><span class=dim>{escape(mark + comment)}</span>"
    values = [
        textwrap.shorten(each, _LONGEST_VALUE, placeholder=" …") for each in values if each != code.strip()
    ]
    if len(values) > _MOST_VALUES:
        values[_MOST_VALUES - 1 : -1] = [f"… {len(values) - _MOST_VALUES} more …"]
    if any(values):
        between = "<br>" if max(map(len, values)) > 30 else " | "
        ink = style_of.palette().link().color().name()
        html += f"<br><font color={ink}>{between.join(map(escape, values))}</font>"
    indent = (len(line) - len(line.lstrip())) * style_of.fontMetrics().height() // 4
    return f"<div style='margin-left: {indent}px'>{html}</div>"


def state_html(lines: LineTrace) -> str:
    """Each field before and after the frame. Components have the numbers that they have after it."""
    rows = heading_row("", ("Before", "After")) + _field_rows(lines.before.pixel, lines.after.pixel)
    before = {each["born"]: each for each in lines.before.components}
    pairs = [
        (f"component {number}", before.pop(each["born"], {}), each)
        for number, each in enumerate(lines.after.components, 1)
    ]
    for name, old, new in pairs + [("removed", each, {}) for each in before.values()]:
        rows += f"<tr class=stripe><th align=left colspan=3>{name}{'' if old else ' (new)'}</th></tr>"
        rows += _field_rows(old, new)
    return f"<table width=100% cellspacing=0 cellpadding=1>{rows}</table>"


def _field_rows(before: dict[str, str], after: dict[str, str]) -> str:
    rows = ""
    for name in [each for each in before or after if each != "born"]:
        old, new = (escape(_GREY.sub(r"\1", each.get(name, "–")).strip("()")) for each in (before, after))
        cell = "class=dim>the same" if old == new else f"class=marked>{new}"
        rows += f"<tr><td class=whole>{escape(name)} </td>"
        rows += f"<td align=center>{old}</td><td align=center {cell}</td></tr>"
    return rows
