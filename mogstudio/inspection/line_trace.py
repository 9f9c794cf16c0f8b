"""A rule at one pixel and frame: the lines that ran, their values, and the state before and after."""

import traceback
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from mogstudio.common import Array
from mogstudio.errors import InputError
from mogstudio.methods.guard import blaming
from mogstudio.methods.method import Method
from mogstudio.methods.parameters import Params
from mogstudio.methods.readings import Step
from mogstudio.methods.rule import Rule, pixels_of, rule_of
from mogstudio.methods.rule_compiler.history import WatchedFrame, oldest_first
from mogstudio.methods.rule_compiler.lines import LineRun, as_steps, show
from mogstudio.methods.rule_compiler.state import Record
from mogstudio.methods.rule_compiler.syntax import source_lines

__all__ = ["LineRun", "LineTrace", "State", "has_code", "trace_lines"]


@dataclass(frozen=True)
class State:
    """Each field's value, as text."""

    pixel: dict[str, str]
    components: list[dict[str, str]]
    """Oldest first, as the inspector numbers them. "born" tells them apart."""


@dataclass(frozen=True)
class LineTrace:
    file: str
    source: list[str]
    """The whole file. Line n is `source[n - 1]`."""
    first_line: int
    """Of `update`."""
    runs: list[LineRun]
    before: State
    after: State
    value: tuple[int, int, int]
    foreground: bool
    note: str = ""
    reads: dict[str, str] = field(default_factory=dict)
    """What the update read through its place, by names such as "here(1, 0).colour"."""
    failed_line: int | None = None
    """In this file. If a function of another file failed, it is the line that called it."""

    @cached_property
    def steps(self) -> list[Step]:
        """The lines that have a comment beside them, or that change the state."""
        return as_steps(self.runs, [f"{line}\n" for line in self.source])

    @cached_property
    def by_line(self) -> dict[int, list[str]]:
        """The texts of each line that ran: several, if it ran more than once."""
        texts: dict[int, list[str]] = {}
        for run in self.runs:
            texts.setdefault(run.line, []).append(run.text)
        return texts


def has_code(method: type[Method]) -> bool:
    return issubclass(method, Rule) or bool(method.reference_rule)


def trace_lines(method: type[Method], params: Params, values: Array, start: Array | None = None) -> LineTrace:
    """Follow the last of a pixel's values through a method's rule, line by line.

    Args:
        method: A `Rule` class, or a method that names one as its `reference_rule`.
        params: All the method's values, as in `Recipe.params`.
        values: The pixel's RGB values, (n, 3) uint8. The rule first learns all but the last.
        start: The pixel's colour in a clean background, which is learnt before them.

    Returns:
        The lines that ran with their values, the state before and after, and the label.
    """
    rule = rule_of(method)
    if rule is None:
        raise InputError(f"{method.title} is not written as a rule.")
    if not len(values):
        raise InputError("There is no value to follow.")
    if rule.sees_neighbours:
        raise InputError(f"{method.title} reads its neighbours, so one pixel's values are not enough.")
    with _blaming(rule):
        model, frames = rule(params, 1, 1), np.ascontiguousarray(values).reshape(-1, 1, 1, 3)
        if start is not None:
            model.start_from(start.reshape(1, 1, 3))
        model.apply_many(frames[:-1])
        model.copy().apply(frames[-1])  # compiled, it also stops loops that Python runs in C
        watched = pixels_of(model).watch(frames[-1], 0)
        if watched.error:
            raise watched.error
    lines = _line_trace(rule, watched, values[-1])
    if rule is not method and method.trace_pixel(values, params, start).foreground[-1] != lines.foreground:
        note = "The pane runs a faster form of this rule, which rounded a close decision the other way."
        return replace(lines, note=note)
    return lines


def trace_update(model: Rule, frame: Array, x: int, y: int) -> LineTrace:
    """Follow a pixel through the next frame of a whole model. If the update fails, `note` says why."""
    with _blaming(type(model)):
        watched = pixels_of(model).watch(frame, y * model.width + x)
    return _line_trace(type(model), watched, frame[y, x])


def _blaming(rule: type[Rule]) -> AbstractContextManager[None]:
    file = rule.update.__code__.co_filename
    return blaming(f"The rule {rule.name} ({Path(file).name}) failed", [file])


def _line_trace(rule: type[Rule], watched: WatchedFrame, value: Array) -> LineTrace:
    code, note, failed_line = rule.update.__code__, "", None
    source = [line.rstrip() for line in source_lines(code, rule.update.__globals__)]
    if watched.error:
        steps = traceback.extract_tb(watched.error.__traceback__)
        own = [step.lineno for step in steps if step.filename == code.co_filename]
        failed_line = own[-1] if own else code.co_firstlineno
        note = f"The last line that ran failed: {watched.error}."
    elif not source:
        note = "Python kept no source for this rule. Define it in a file or a notebook cell."
    reads = {name: show(each) for name, each in watched.reads.items()}
    states = _state(watched.before), _state(watched.after)
    file, foreground = Path(code.co_filename).name, watched.label == 255
    return LineTrace(
        file,
        source,
        code.co_firstlineno,
        watched.runs,
        *states,
        tuple(value.tolist()),
        foreground,
        note,
        reads,
        failed_line,
    )


def _state(pixel: Record) -> State:
    def texts(record: Record) -> dict[str, str]:
        return {name: show(getattr(record, name)) for name in record._fields}

    return State(texts(pixel), [texts(component) for component in oldest_first(pixel)])
