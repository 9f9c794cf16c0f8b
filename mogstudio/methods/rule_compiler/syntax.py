"""A rule's source, and the rewriting of some everyday Python that Numba lacks."""

import ast
import inspect
import linecache
from importlib.util import decode_source
from types import CodeType, FunctionType
from typing import Any

from mogstudio.methods.guard import SourceError
from mogstudio.methods.parsing import parse
from mogstudio.methods.rule_compiler.builtin import lost_in_sum, with_lost
from mogstudio.methods.rule_compiler.colour import hamming

_EXTREME = """
_found = False
LOOP
    _item = ITEM
    _key = KEY
    if not _found:
        _found, _best, _limit = True, _item, _key
    elif _key {} _limit:
        _best, _limit = _item, _key
if _found:
    return _best
DEFAULT
"""
_SUM = """
_total, _lost = 0, 0.0
LOOP
    _item = ITEM
    _lost += _lost_in_sum(_total, _item)
    _total += _item
return _with_lost(_total, _lost)
"""
_REDUCTIONS = {
    "sum": _SUM,
    "any": "LOOP\n    if ITEM:\n        return True\nreturn False",
    "all": "LOOP\n    if not ITEM:\n        return False\nreturn True",
    "max": _EXTREME.format(">"),
    "min": _EXTREME.format("<"),
}
_CONTAINERS = (
    "a rule can't make a list, set or dict: loop over the components, or declare a list as a field "
    "and set its items one by one"
)
_REFUSED = {
    (ast.List, ast.ListComp, ast.Set, ast.SetComp, ast.Dict, ast.DictComp): _CONTAINERS,
    (ast.GeneratorExp,): "`... for ... in ...` works only inside sum, any, all, min and max",
    (ast.Try, ast.With, ast.Match, ast.Yield, ast.Delete, ast.ClassDef): "a rule can't use this statement",
    (ast.FunctionDef, ast.Import, ast.ImportFrom): "move this line out of the function",
    (ast.Global, ast.Nonlocal): "a rule can change only its pixel: declare a field in `class Pixel`",
    (ast.NamedExpr,): "a rule can't use :=, so assign on a line of its own",
    (ast.JoinedStr,): "a rule can't make text",
}


def source_lines(code: CodeType, namespace: dict[str, Any]) -> list[str]:
    """The file or notebook cell of a function, as it was when that was loaded."""
    if "__source__" in namespace:
        return [line + "\n" for line in decode_source(namespace["__source__"]).removesuffix("\n").split("\n")]
    return linecache.getlines(code.co_filename, namespace)


def definition(code: CodeType, namespace: dict[str, Any]) -> ast.FunctionDef | None:
    """A function's syntax tree, with its true line numbers. None if its source isn't known."""
    lines = source_lines(code, namespace)[code.co_firstlineno - 1 :]
    if not lines or code.co_name.startswith("<"):
        return None
    indented = lines[0][0].isspace()
    node: Any = parse(("if True:\n" if indented else "") + "".join(inspect.getblock(lines))).body[0]
    return ast.increment_lineno(node.body[0] if indented else node, code.co_firstlineno - 1 - indented)


def simplified(function: FunctionType, rule: type) -> FunctionType:
    """The same function in the Python that Numba knows, with the same line numbers."""
    code = function.__code__
    node = None if "__simplified__" in function.__globals__ else definition(code, function.__globals__)
    if node is None:
        return function
    cells = zip(code.co_freevars, function.__closure__ or (), strict=True)
    namespace = function.__globals__ | {name: cell.cell_contents for name, cell in cells}
    namespace |= {"__simplified__": True, "_lost_in_sum": lost_in_sum, "_with_lost": with_lost}
    rewriter = _Rewriter(node, code.co_filename, namespace, rule)
    return rewriter.define(node.name, list(inspect.signature(function).parameters), node.body, node)


class _Rewriter(ast.NodeTransformer):
    def __init__(self, function: ast.FunctionDef, file: str, namespace: dict[str, Any], rule: type) -> None:
        self._function, self._file, self._namespace, self._rule = function, file, namespace, rule
        self._locals = _names(function, ast.Store) | _arguments(function)

    def define(self, name: str, arguments: list[str], body: list[ast.stmt], place: Any) -> FunctionType:
        node: Any = _at(place, f"def {name}({', '.join(arguments)}): pass")[0]
        node.body = [self.visit(statement) for statement in body]
        made: dict[str, Any] = {}
        exec(compile(ast.Module([node], []), self._file, "exec"), self._namespace, made)
        return made[name]

    def generic_visit(self, node: Any) -> Any:
        for kinds, message in _REFUSED.items():
            if isinstance(node, kinds):
                raise SourceError(message, self._file, node.lineno)
        return super().generic_visit(node)

    def visit_Raise(self, node: ast.Raise) -> Any:
        """Only that it fails matters. Running the pixel again, uncompiled, gives the message."""
        return _at(node, "raise")[0]

    def visit_AnnAssign(self, node: ast.AnnAssign) -> Any:
        plain = ast.Assign([node.target], self.visit(node.value)) if node.value else ast.Pass()
        return ast.copy_location(plain, node)

    def visit_Compare(self, node: ast.Compare) -> Any:
        """`a in ("b", "c")` becomes a comparison with each."""
        (relation, *more), options = node.ops, node.comparators[0]
        if (
            isinstance(relation, ast.In | ast.NotIn)
            and isinstance(options, ast.Tuple | ast.List)
            and not more
        ):
            tests = " or ".join(
                f"({ast.unparse(node.left)}) == ({ast.unparse(each)})" for each in options.elts
            )
            negation = "not " if isinstance(relation, ast.NotIn) else ""
            return self.visit(_at(node, f"{negation}({tests or False})")[0].value)
        return self.generic_visit(node)

    def visit_Assert(self, node: ast.Assert) -> Any:
        return ast.copy_location(ast.Assert(self.visit(node.test)), node)

    def visit_Lambda(self, node: ast.Lambda) -> Any:
        if captured := self._captured(node):
            raise SourceError(
                f"a lambda can't use {captured[0]!r} here: write a def", self._file, node.lineno
            )
        name = self._lift([each.arg for each in node.args.args], f"return {ast.unparse(node.body)}", node)
        return _at(node, name)[0].value

    def visit_Call(self, node: ast.Call) -> Any:
        name = ast.unparse(node.func)
        if name in ("print", "breakpoint"):
            message = f"{name} works only in an uncompiled rule: add `compiled = False` to the class"
            raise SourceError(message, self._file, node.lineno)
        if name in ("sorted", "reversed") and name not in self._namespace:
            message = f"a rule can't use {name}: order the components with .sort(key=..., reverse=...)"
            raise SourceError(message, self._file, node.lineno)
        if isinstance(node.func, ast.Attribute) and node.func.attr == "bit_count":
            count = f"{self._alias(hamming)}(abs({ast.unparse(node.func.value)}), 0)"
            return self.visit(_at(node, count)[0].value)
        if name.startswith("super()."):
            parents = super(self._namespace["__class__"], self._rule)
            alias = self._alias(getattr(parents, name.removeprefix("super().")))
            call = _at(node, f"{alias}({self._function.args.args[0].arg})")[0].value
            node.func, node.args = call.func, call.args + node.args
        reduces = (
            name in _REDUCTIONS and name not in {*self._namespace, *self._locals} and len(node.args) == 1
        )
        if reduces and (node.keywords or isinstance(node.args[0], ast.GeneratorExp | ast.ListComp)):
            return self._reduction(name, node)
        return self.generic_visit(node)

    def _reduction(self, name: str, node: ast.Call) -> Any:
        """`sum(... for ...)` and its like become a call of a function that has the loop written out."""
        items: Any = node.args[0]
        if not isinstance(items, ast.GeneratorExp | ast.ListComp):
            items = _at(node, f"(_each for _each in {ast.unparse(items)})")[0].value
        options = {each.arg: each.value for each in node.keywords}
        if options.keys() - ({"key", "default"} if name in ("min", "max") else set()):
            raise SourceError(f"{name} can't take that keyword in a rule", self._file, node.lineno)
        key = f"_key = {ast.unparse(options['key'])}(_item)" if "key" in options else "_key = _item"
        if isinstance(function := options.get("key"), ast.Lambda):
            key = f"{ast.unparse(function.args)} = _item; _key = {ast.unparse(function.body)}"
        parts = {
            "_key = KEY": key,
            "DEFAULT": f"return {ast.unparse(options['default'])}" if "default" in options else "raise",
            "ITEM": f"({ast.unparse(items.elt)})",
        }
        heads = []
        for loop in items.generators:
            heads += [f"for {ast.unparse(loop.target)} in {ast.unparse(loop.iter)}:"]
            heads += [f"if {ast.unparse(test)}:" for test in loop.ifs]
        lines, extra = [], ""
        for line in _REDUCTIONS[name].splitlines():
            if line == "LOOP":
                lines += [" " * depth + head for depth, head in enumerate(heads)]
                extra = " " * len(heads)
                continue
            extra = extra if line.startswith(" ") else ""
            mark = next((mark for mark in parts if mark in line), None)
            lines.append(extra + (line.replace(mark, parts[mark]) if mark else line))
        captured = self._captured(node)
        return _at(node, f"{self._lift(captured, chr(10).join(lines), node)}({', '.join(captured)})")[0].value

    def _captured(self, node: ast.AST) -> list[str]:
        return sorted(_names(node, ast.Load) & self._locals - _names(node, ast.Store) - _arguments(node))

    def _lift(self, arguments: list[str], body: str, place: Any) -> str:
        return self._alias(self.define("expression", arguments, _at(place, body), place))

    def _alias(self, value: object) -> str:
        name = f"_lifted{len(self._namespace)}"
        self._namespace[name] = value
        return name


def _names(tree: ast.AST, use: type) -> set[str]:
    return {node.id for node in ast.walk(tree) if isinstance(node, ast.Name) and isinstance(node.ctx, use)}


def _arguments(tree: ast.AST) -> set[str]:
    return {node.arg for node in ast.walk(tree) if isinstance(node, ast.arg)}


def _at(place: Any, source: str) -> list[Any]:
    """Statements that seem to stand on the line of `place`."""
    module = parse(source)
    for node in ast.walk(module):
        vars(node).update(lineno=place.lineno, end_lineno=place.lineno, col_offset=0, end_col_offset=0)
    return module.body
