"""The rule's source for one pixel and frame: the lines that ran, their values, and the state."""

import re
import textwrap
from collections.abc import Callable, Sequence
from html import escape
from typing import NamedTuple

from PyQt6.QtGui import QFontDatabase

from mogstudio.gui.jobs import Tasks
from mogstudio.gui.common.widgets import choice
from mogstudio.gui.common.fitted_text import FittedText
from mogstudio.gui.pixel.follower import Follower
from mogstudio.gui.pixel.inspected_pixel import InspectedPixel, Look
from mogstudio.gui.features.inspector.latest import Latest
from mogstudio.gui.pixel.table import heading_row
from mogstudio.gui.features.inspector.text_page import TextPage
from mogstudio.gui.session import Session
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
        self._latest = Latest[Lines](tasks, changed)

    def trace(self, look: Look) -> tuple[Lines | None, str]:
        """The newest trace, and a note unless it is that of `look`."""
        subject, latest = look.subject, self._latest
        if not (subject and look.verdict):
            return None, look.note
        method = subject.recipe.method
        if not (method.pixelwise and has_code(method)):
            return None, f"{method.title} is not written as a rule for one pixel, so it has no lines to show."
        if look.playing:
            return None, "Pause the clip to see the lines that ran."
        latest.ask((subject, look.index), lambda: _trace(subject, look.index))
        if latest.key != (subject, look.index) or look.stale:
            return latest.value, "Out of date." if latest.value else "Running the rule line by line…"
        return latest.value, latest.value.trace.note if latest.value else latest.problem


def _trace(subject: InspectedPixel, index: int) -> Lines:
    recipe, start = subject.recipe, subject.clip.starting_background() if subject.clip else None
    if start is not None and subject.pixel:
        start = recipe.seen_alone(start)[subject.pixel[::-1]]
    lines = trace_lines(recipe.method, recipe.params, subject.trace.values[: index + 1], start)
    return Lines(lines, subject.trace.arithmetic(index))


class CodePage(TextPage):
    def __init__(self, session: Session, follower: Follower) -> None:
        super().__init__(
            session, follower, source := FittedText("The rule's source", 1.15, fits_height=False)
        )
        self.source = source
        self.states.fits_height = False
        self.what = choice("Which lines to show", ("Lines that ran", "Whole file"), self._choose)
        self._options.addWidget(self.what)
        self.lines: LineTrace | None = None
        self._tracer = LineTracer(session.tasks, self._show)

    def _show(self) -> None:
        look = self._focus.look
        lines, note = self._tracer.trace(look)
        self.lines = lines.trace if lines else None
        if not (self.lines and look.subject):
            self.source.write(escape(note))
            self.states.write("")
            return
        title = f"{look.subject.unit} {look.subject.numbers[look.index]}"
        heading = f"<b>{escape(self.lines.file)}</b>, {title}: x = {tuple(self.lines.value)}. {escape(note)}"
        self.source.write(f"{heading}<table width=100% cellspacing=0>{self._rows(self.lines)}</table>")
        self.states.write(state_html(self.lines))

    def _choose(self, _: int) -> None:
        self._show()
        self.source.scrollToAnchor("update")

    def _rows(self, lines: LineTrace) -> str:
        """A statement's values stand under its last line."""
        ends = {run.last_line: run.line for run in lines.runs}
        ran = {number for last, first in ends.items() for number in range(first, last + 1)}
        headers = [at for at, text in enumerate(lines.source, 1) if text.lstrip().startswith("def ")]
        entered = {max((each for each in headers if each <= number), default=number) for number in ran}
        whole, rows = bool(self.what.currentIndex()), []
        # The body of `update` comes first, and then the functions that it calls.
        numbers = sorted(ran | entered, key=lambda number: (number < lines.first_line, number))
        for number in range(1, len(lines.source) + 1) if whole else numbers:
            style = "stripe" if number in entered else "" if number in ran else "dim"
            anchor = "<a name=update></a>" * (number == lines.first_line)
            text = self._line_html(lines.source[number - 1], lines.by_line.get(ends.get(number, 0), []))
            label = f"<td class=whole align=right>{anchor}<span class=dim>{number} </span></td>"
            rows.append(f"<tr class='{style}'>{label}<td width=100%>{text}</td></tr>")
        return "".join(rows)

    def _line_html(self, line: str, values: list[str]) -> str:
        code, mark, comment = line.strip().partition("  # ")
        mono = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont).family()
        html = f"<font face='{mono}'>{escape(code)}</font><span class=dim>{escape(mark + comment)}</span>"
        values = [
            textwrap.shorten(each, _LONGEST_VALUE, placeholder=" …")
            for each in values
            if each != code.strip()
        ]
        if len(values) > _MOST_VALUES:
            values[_MOST_VALUES - 1 : -1] = [f"… {len(values) - _MOST_VALUES} more …"]
        if any(values):
            between = "<br>" if max(map(len, values)) > 30 else " | "
            ink = self.palette().link().color().name()
            html += f"<br><font color={ink}>{between.join(map(escape, values))}</font>"
        indent = (len(line) - len(line.lstrip())) * self.fontMetrics().height() // 4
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
        rows += f"<tr class=stripe><th align=left colspan=3>{name}{' (new)' * (not old)}</th></tr>"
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
