"""Watching a rule run, uncompiled, for one pixel and frame: which lines ran, and with what values."""

import ast
import copy
import io
import sys
import tokenize
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from types import CodeType, FrameType
from typing import Any

from mogstudio.methods.readings import Step
from mogstudio.methods.rule_compiler.colour import Colour, Flags
from mogstudio.methods.rule_compiler.place import Place
from mogstudio.methods.rule_compiler.state import Record
from mogstudio.methods.rule_compiler.syntax import definition

_MOST_RUNS = 5000
_SHOWN = bool | int | float | str | Colour | Flags | Place | None


@dataclass(frozen=True)
class LineRun:
    """One statement, run once."""

    line: int
    last_line: int
    depth: int
    """0 in `update`, 1 in a function that it calls, and so on."""
    text: str
    """The statement with its values put in, as in "beta = (1 - 0.1) / 2 + 0.1 = 0.55"."""
    writes_state: bool


@dataclass
class _Visit:
    node: Any
    depth: int
    values: dict[str, Any]
    """Of the names and fields in the statement, by their source, before it ran."""
    returned: dict[str, list[Any]] = field(default_factory=lambda: defaultdict(list))
    """By the rule's own functions that it called."""
    results: dict[str, Any] = field(default_factory=dict)
    entered: bool = False
    failed: bool = False


class Watcher:
    """Follows the functions of one file through `sys.settrace`."""

    def __init__(self, file: str) -> None:
        self._file = file
        self._visits: list[_Visit] = []
        self._open: dict[FrameType, _Visit | None] = {}
        self._statements: dict[CodeType, dict[int, Any]] = {}

    def watch(self, work: Callable[[], Any]) -> Any:
        before = sys.gettrace()
        sys.settrace(self._enter)
        try:
            return work()
        finally:
            sys.settrace(before)

    def runs(self, name: Callable[[Record], str]) -> list[LineRun]:
        """`name` says what to call a component."""
        found = []
        for visit in self._visits:
            node = visit.node
            writes = any(isinstance(target, ast.Attribute | ast.Subscript) for target in _targets(node))
            found.append(
                LineRun(node.lineno, _head(node).end_lineno, visit.depth, _text(visit, name), writes)
            )
        return found

    def _enter(self, frame: FrameType, event: str, argument: Any) -> Any:
        code = frame.f_code
        if code.co_filename != self._file or not (tree := self._statements.get(code) or _statements(frame)):
            return None
        self._statements[code], self._open[frame] = tree, None
        return self._follow

    def _follow(self, frame: FrameType, event: str, argument: Any) -> Any:
        visit, node = self._open[frame], self._statements[frame.f_code].get(frame.f_lineno)
        if visit and event == "exception":
            visit.failed = not issubclass(argument[0], StopIteration)
        if event == "exception" or (event == "line" and (node is None or (visit and visit.node is node))):
            return self._follow
        if visit:
            visit.results = _evaluate(_targets(visit.node), frame)
            visit.entered = event == "line" and node in getattr(visit.node, "body", ())
            if event == "return":
                visit.results["return"] = argument
        if event == "return":
            del self._open[frame]
            if frame.f_back and (caller := self._open.get(frame.f_back)):
                caller.returned[frame.f_code.co_name].append(argument)
        elif len(self._visits) < _MOST_RUNS:
            values = _evaluate([each for each in ast.walk(_head(node)) if _is_lookup(each)], frame)
            self._open[frame] = _Visit(node, len(self._open) - 1, values)
            self._visits.append(self._open[frame])  # type: ignore[arg-type]
        else:
            self._open[frame] = None
        return self._follow


def _statements(frame: FrameType) -> dict[int, Any]:
    """The statement that each line of a function is part of."""
    tree = definition(frame.f_code, frame.f_globals)
    nodes = (
        [node for node in ast.walk(tree) if isinstance(node, ast.stmt) and node is not tree] if tree else []
    )
    return {line: node for node in nodes for line in range(node.lineno, _head(node).end_lineno + 1)}


def _head(node: Any) -> Any:
    """A statement without the block that it opens."""
    return getattr(node, "test", None) or getattr(node, "iter", node)


def _targets(node: Any) -> list[Any]:
    targets = getattr(node, "targets", None) or ([node.target] if hasattr(node, "target") else [])
    return [each for target in targets[:1] for each in getattr(target, "elts", [target])]


def _is_lookup(node: ast.AST) -> bool:
    """Whether it can be evaluated again with no effect."""
    is_length = isinstance(node, ast.Call) and ast.unparse(node.func) == "len"
    calls = sum(isinstance(each, ast.Call | ast.NamedExpr) for each in ast.walk(node))
    return (is_length or isinstance(node, ast.Name | ast.Attribute | ast.Subscript)) and calls == is_length


def _evaluate(nodes: list[Any], frame: FrameType) -> dict[str, Any]:
    values = {}
    for source in map(ast.unparse, nodes):
        with suppress(Exception):  # not set yet, or on a path that won't be taken
            values[source] = eval(source, frame.f_globals, frame.f_locals)
    return values


def show(value: Any, name: Callable[[Record], str] = repr) -> str:
    if isinstance(value, Record):
        return name(value) if "born" in vars(value) else "a pixel"
    if isinstance(value, tuple | list):
        return "(" + ", ".join(show(each, name) for each in value) + ")"
    return f"{value:.5g}" if isinstance(value, float) else repr(value)


def _text(visit: _Visit, name: Callable[[Record], str]) -> str:
    node = visit.node

    class Substitution(ast.NodeTransformer):
        def visit(self, part: Any) -> Any:
            source = ast.unparse(part)
            value = visit.values.get(source, ...)
            if isinstance(part, ast.Call) and (calls := returned.get(ast.unparse(part.func).split(".")[-1])):
                value = calls.pop(0) if part is not whole or not isinstance(node, ast.Expr) else ...
            if isinstance(value, _SHOWN) or (isinstance(value, Record) and "born" in vars(value)):
                text = show(value, name)
                return ast.Name(f"({text})" if text[0] == "-" and part is not whole else text)
            return part if isinstance(part, ast.GeneratorExp | ast.Lambda) else self.generic_visit(part)

    returned = {function: list(values) for function, values in visit.returned.items()}
    expression = getattr(node, "test", None) or getattr(node, "value", None)
    if isinstance(node, ast.AugAssign):
        expression = ast.BinOp(node.target, node.op, node.value)
    whole = copy.deepcopy(expression)
    working = ast.unparse(Substitution().visit(whole)) if expression else ""
    targets = [ast.unparse(target) for target in _targets(node)]
    results = ", ".join(show(visit.results[each], name) for each in targets if each in visit.results)
    if visit.failed:
        return working
    if isinstance(node, ast.If | ast.While):
        return f"{'yes' if visit.entered else 'no'}: {working}"
    if isinstance(node, ast.For):
        return f"{', '.join(targets)} = {results}" if visit.entered else "done"
    if isinstance(node, ast.Return):
        return "returns " + _chain(working, show(visit.results.get("return"), name))
    return f"{', '.join(targets)} = {_chain(working, results)}" if targets else working


def _chain(working: str, result: str) -> str:
    return result if working in ("", result, f"({result})") else f"{working} = {result}"


def as_steps(runs: list[LineRun], source: list[str]) -> list[Step]:
    """The lines that have a comment beside them or that change the state. "Eq. 5: formula" gives a title."""
    comments = {}
    with suppress(tokenize.TokenError, SyntaxError):  # a notebook cell needn't be Python throughout
        for token in tokenize.generate_tokens(io.StringIO("".join(source)).readline):
            if token.type == tokenize.COMMENT:
                comments[token.start[0]] = token.string.lstrip("# ")
    steps = []
    for run in runs:
        comment = next((comments[n] for n in range(run.line, run.last_line + 1) if n in comments), "")
        if (comment or run.writes_state) and run.text not in ("", "done"):
            title, _, formula = comment.partition(": ") if ": " in comment else ("", "", comment)
            steps.append(Step(title or f"Line {run.line}", formula or source[run.line - 1].strip(), run.text))
    return steps
