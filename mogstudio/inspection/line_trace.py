"""A rule at one pixel and frame: the lines that ran, their values, and the state before and after."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from mogstudio.common import Array
from mogstudio.errors import InputError
from mogstudio.methods.guard import blaming
from mogstudio.methods.method import Method
from mogstudio.methods.parameters import Params
from mogstudio.methods.rule import Rule, rule_of
from mogstudio.methods.rule_compiler.history import History, oldest_first
from mogstudio.methods.rule_compiler.lines import LineRun, show
from mogstudio.methods.rule_compiler.state import Record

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
    code = rule.update.__code__
    file = Path(code.co_filename).name
    with blaming(f"The rule {rule.name} ({file}) failed", [code.co_filename]):
        history = History(rule, params, values, start)
        watched = history.watch(-1)
    foreground, note = watched.label == 255, ""
    if not history.source:
        note = "Python kept no source for this rule. Define it in a file or a notebook cell."
    elif rule is not method and method.trace_pixel(values, params, start).foreground[-1] != foreground:
        note = "The pane runs a faster form of this rule, which rounded a close decision the other way."
    source = [line.rstrip() for line in history.source]
    before, after, value = _state(watched.before), _state(watched.after), tuple(values[-1].tolist())
    return LineTrace(file, source, code.co_firstlineno, watched.runs, before, after, value, foreground, note)


def _state(pixel: Record) -> State:
    def texts(record: Record) -> dict[str, str]:
        return {name: show(getattr(record, name)) for name in record._fields}

    return State(texts(pixel), [texts(component) for component in oldest_first(pixel)])
