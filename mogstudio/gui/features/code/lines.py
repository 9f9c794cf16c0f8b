"""The rule's source for one pixel and frame: the lines that ran, their values, and the state."""

import re
import textwrap
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from html import escape
from typing import NamedTuple

from PyQt6.QtGui import QColor, QFontDatabase
from PyQt6.QtWidgets import QWidget

from mogstudio.colours import WRONG
from mogstudio.common import Pixel, Progress, counted
from mogstudio.gui.jobs import Job
from mogstudio.gui.pixel.table import heading_row
from mogstudio.gui.session import Failure, Session
from mogstudio.inspection.inspected_pixel import InspectedPixel, Look
from mogstudio.inspection.line_trace import LineTrace, has_code, trace_lines, trace_update
from mogstudio.methods.parameters import Stage
from mogstudio.methods.readings import Step
from mogstudio.methods.recipe import Recipe
from mogstudio.methods.rule import Rule
from mogstudio.replay.engine.run import Run
from mogstudio.replay.memory import Reservation

_MOST_VALUES = 6
"""Of a line in a loop."""
_LONGEST_VALUE, _LONGEST_READ = 160, 30
_MOST_ITEMS = 4
"""Of a list in the state."""
_ITEM = re.compile(r"\([^()]*\)|[^,\s]+")
_GREY = re.compile(r"\(([^,]+), \1, \1\)")


class Lines(NamedTuple):
    trace: LineTrace
    steps: Sequence[Step]
    """The frame's arithmetic."""
    when: str


class LineTracer:
    """Runs a rule line by line on a working thread. `changed` is called when it has."""

    def __init__(self, session: Session, changed: Callable[[], object]) -> None:
        self._session, self._job = session, Job[Lines](session.tasks, changed)
        self._run: Run | None = None
        self._failing: Recipe | None = None
        self._memory = Reservation()
        session.clip_changed.connect(self.release)
        session.closing.connect(self.release)

    def release(self) -> None:
        """Let go of the whole model, and of the clip."""
        self._job.clear()
        self._run, self._memory = None, Reservation()

    def trace(self, look: Look, failing: Recipe | None = None) -> tuple[Lines | None, str]:
        """The newest trace, and a note unless it is that of `look`. `failing` replaces the pane's recipe."""
        session, subject, job = self._session, look.subject, self._job
        recipe = failing or (session.selected.recipe if session.selected else None)
        whole = failing or (recipe and getattr(recipe.method, "sees_neighbours", False))
        if whole and recipe and session.clip and session.pixel and not session.view.practice:
            key: object = recipe, session.pixel, look.index
            work = partial(self._update, self._run_of(recipe), session.pixel, look.index)
        elif not (subject and look.verdict):
            return None, look.note
        elif (method := subject.recipe.method).pixelwise and has_code(method):
            key, work = (subject, look.index), partial(_trace, subject, look.index)
        else:
            return None, f"{method.title} is not written as a rule for one pixel, so it has no lines to show."
        if session.playing and not session.view.practice:
            return None, "Pause the clip to see the lines that ran."
        if failing is not self._failing:  # another version's lines can't stand in
            self._failing = failing
            job.clear()
        job.ask(key, work)
        if job.key != key or (look.stale and not whole):
            return job.value, "Out of date." if job.value else "Running the rule line by line…"
        return job.value, job.value.trace.note if job.value else job.problem

    def failure(self, index: int) -> Failure | None:
        """The version that failed is followed at its pixel, up to the frame at which it failed."""
        session, failure = self._session, self._session.failure
        if not (failure and session.selected) or session.view.practice or index > failure.index:
            return None
        here = session.pixel == failure.pixel and session.selected.source.name == failure.recipe.name
        return failure if here else None

    def _run_of(self, recipe: Recipe) -> Run:
        """It starts from the checkpoints of the pane's run, and is kept for the next frame."""
        clip, frames = self._session.clip, self._session.frames
        assert clip and frames
        if not (self._run and self._run.serves(recipe)):
            self._run = Run(recipe.through(Stage.MODEL), clip, frames)
        return self._run

    def _update(self, run: Run, pixel: Pixel, index: int, progress: Progress) -> Lines:
        memory, model = self._memory, run.model_before(index, progress)
        assert isinstance(model, Rule)
        memory.resize(model.nbytes if run is self._run else 0)
        lines = trace_update(model, run.frames.frame(index, run.feed.pre), *pixel)
        return Lines(lines, lines.steps, f"frame {run.frames.clip.number(index)}")


def _trace(subject: InspectedPixel, index: int, progress: Progress) -> Lines:
    recipe, start = subject.recipe, subject.clip.starting_background() if subject.clip else None
    if start is not None and subject.pixel:
        start = recipe.seen_alone(start)[subject.pixel[::-1]]
    lines = trace_lines(recipe.method, recipe.params, subject.trace.values[: index + 1], start)
    return Lines(lines, subject.trace.arithmetic(index), f"{subject.unit} {subject.numbers[index]}")


def lines_html(look: Look, tracer: LineTracer, whole: bool, style_of: QWidget) -> tuple[str, str]:
    """The source, and the states."""
    failure = tracer.failure(look.index)
    found, note = tracer.trace(look, failure.recipe if failure else None)
    if not found:
        return escape(note), ""
    lines, version = found.trace, ", in the version that failed" if failure else ""
    heading = f"<b>{escape(lines.file)}</b>{version}, {found.when}: x = {lines.value}. {escape(note)}"
    source = f"<table width=100% cellspacing=0>{_rows(lines, whole, style_of)}</table>"
    return heading + source, state_html(lines)


def _rows(lines: LineTrace, whole: bool, style_of: QWidget) -> str:
    """A statement's values stand under its last line."""
    ends = {run.last_line: run.line for run in lines.runs}
    ran = {number for last, first in ends.items() for number in range(first, last + 1)}
    headers = [at for at, text in enumerate(lines.source, 1) if text.lstrip().startswith("def ")]
    entered = {max((each for each in headers if each <= number), default=number) for number in ran}
    rows, failed_line = [], lines.failed_line
    # The body of `update` comes first, and then the functions that it calls.
    numbers = sorted(ran | entered, key=lambda number: (number < lines.first_line, number))
    # The page is scrolled to the update's start, or to a few lines before its failure.
    top = numbers[max(numbers.index(failed_line) - 3, 0)] if failed_line in numbers else lines.first_line
    for number in range(1, len(lines.source) + 1) if whole else numbers:
        style = "stripe" if number in entered else "" if number in ran else "dim"
        anchor = "<a name=update></a>" if number == top else ""
        text = _line_html(lines.source[number - 1], lines.by_line.get(ends.get(number, 0), []), style_of)
        if number == failed_line:
            text += f"<b><font color={QColor(WRONG).name()}>{escape(lines.note)}</font></b>"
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
    return f"<table width=100% cellspacing=0 cellpadding=1>{rows}</table>{reads_html(lines)}"


def reads_html(lines: LineTrace) -> str:
    """Each thing that the update read through its place, with the offsets that it was read at."""
    found = defaultdict(list)
    for read, value in lines.reads.items():
        place, _, name = read.partition(".")
        text = "" if name == "pixel" else textwrap.shorten(_plain(value), _LONGEST_READ, placeholder=" …")
        offset = place.removeprefix("here") or place
        found[name].append(f"<td class=whole><span class=dim>{offset}</span> {escape(text)}</td>")
    rows = ""
    for name, cells in found.items():
        label = f"<td class=whole>{escape(name)} </td>"
        if len(cells) == 1:
            rows += f"<tr>{label}{cells[0]}</tr>"
        else:
            rows += f"<tr>{label}</tr>"
            rows += "".join(f"<tr>{''.join(cells[at : at + 2])}</tr>" for at in range(0, len(cells), 2))
    heading = "<tr class=stripe><th align=left colspan=2>Read at (across, down) from here</th></tr>"
    return f"<table width=100% cellspacing=0 cellpadding=1>{heading}{rows}</table>" if rows else ""


def _field_rows(before: dict[str, str], after: dict[str, str]) -> str:
    rows = ""
    for field in [each for each in before or after if each != "born"]:
        for name, old, new in _changes(field, before.get(field, "–"), after.get(field, "–")):
            cell = "class=dim>the same" if old == new else f"class=marked>{escape(_plain(new))}"
            rows += f"<tr><td class=whole>{escape(name)} </td>"
            rows += f"<td align=center>{escape(_plain(old))}</td><td align=center {cell}</td></tr>"
    return rows


def _changes(name: str, before: str, after: str) -> list[tuple[str, str, str]]:
    """A field's name and values. Of a long list, only the items that changed."""
    old, new = (_ITEM.findall(each[1:-1]) for each in (before, after))
    if len(old) <= _MOST_ITEMS and not before.startswith("(("):
        return [(name, before, after)]
    changed = [(f"{name}[{at}]", a, b) for at, (a, b) in enumerate(zip(old, new, strict=False)) if a != b]
    if changed and len(changed) <= _MOST_ITEMS:
        return changed
    items = counted(len(old), "item")
    return [(name, items, f"{len(changed)} changed" if changed else items if new else after)]


def _plain(value: str) -> str:
    return _GREY.sub(r"\1", value).strip("()")
