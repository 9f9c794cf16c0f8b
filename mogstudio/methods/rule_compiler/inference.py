"""Numba's type inference for a rule's functions, with each mistake put in plain words at its line."""

import builtins
import copy
import operator
import re
import sys
from collections.abc import Callable
from types import FunctionType, ModuleType
from typing import Any, NamedTuple

import numpy as np
from numba import types
from numba.core import analysis, compiler, errors, ir, ir_utils, postproc, ssa, typeinfer, typing, utils
from numba.core.typed_passes import PreLowerStripPhis

from mogstudio.errors import InputError, unknown_name
from mogstudio.methods.guard import SourceError
from mogstudio.methods.rule_compiler import builtin, state
from mogstudio.methods.rule_compiler.numba_types import (
    Callee,
    classes_of,
    constant_type,
    describe,
    is_number,
    number_type,
)
from mogstudio.methods.rule_compiler.operations import FUNCTIONS

IN_PLACE = {
    utils.INPLACE_BINOPS_TO_OPERATORS[f"{key}="]: plain
    for key, plain in utils.BINOPS_TO_OPERATORS.items()
    if f"{key}=" in utils.INPLACE_BINOPS_TO_OPERATORS
}
_LIBRARIES = {"numpy", "scipy", "cv2", *sys.stdlib_module_names}
_OF_TABLES = ("shape", "size", "ndim", "T")
_ALLOCATED = types.List | types.Set | types.DictType | types.ListType | types.UnicodeType | types.Array

Result = Callable[..., Any]
"""From (function, argument types, keyword types) to the result's type, or to None to leave it to Numba."""


class Typed(NamedTuple):
    """A function in Numba's intermediate form, for some types of arguments."""

    ir: Any
    variables: dict[str, Any]
    result: Any
    calls: Any
    unsure: set[str]
    """The variables that may be used before they are set."""


def plain_function(kind: Any) -> Any:
    """The Python function or operator that a type stands for."""
    if isinstance(kind, types.NumberClass):
        return np.dtype(kind.instance_type.name).type
    function = kind if isinstance(kind, Callee) else getattr(kind, "typing_key", kind)
    return IN_PLACE.get(function, function)


def as_callee(value: Any) -> Callee | None:
    """The type of a function that the compiler handles itself."""
    home = f"{getattr(value, '__module__', '')} {type(getattr(value, '__self__', None)).__module__}"
    if callable(value) and re.search(r"\b_?random\b", home):
        raise InputError("a rule must give the same masks each time: use noise(t, x), or a place's random()")
    value = getattr(value, "py_func", value)  # a function under @njit gets a rule's checks too
    if isinstance(value, FunctionType) and str(value.__module__).partition(".")[0] not in _LIBRARIES:
        return Callee(value)
    return Callee(value) if callable(value) and value in FUNCTIONS else None


class _Context(typing.Context):
    """It asks `result` about every operation before it asks Numba."""

    result: Result

    def resolve_value_type(self, value: Any) -> Any:
        return constant_type(value) or as_callee(value) or super().resolve_value_type(value)

    def resolve_function_type(self, function: Any, arguments: Any, keywords: Any) -> Any:
        if function == "static_getitem":
            return super().resolve_function_type(function, arguments, keywords)
        plain = plain_function(function)
        try:
            if result := self.result(plain, tuple(arguments), tuple(dict(keywords).items())):
                return typing.signature(result, *arguments)
            native = (
                super().resolve_value_type(function.function) if isinstance(function, Callee) else function
            )
            held = tuple(getattr(each, "held", each) for each in arguments)
            signature = super().resolve_function_type(native, held, keywords)
        except InputError:
            raise
        except (errors.TypingError, TypeError, ValueError):
            signature = None
        if signature and not isinstance(signature.return_type, _ALLOCATED):
            return signature
        plain = plain.function if isinstance(plain, Callee) else plain
        given = " and ".join(map(describe, [*arguments, *dict(keywords).values()])) or "nothing"
        if plain == "getiter":
            raise InputError(f"a loop can't go over {given}")
        if isinstance(plain, types.Type):
            raise InputError(f"this is {describe(plain)}, which can't be called")
        name = utils.OPERATORS_TO_BUILTINS.get(plain) or getattr(plain, "__name__", plain)
        hint = ". For a power, write **" if name in ("^", "^=") else ""
        raise InputError(f"`{name}` can't take {given} in a rule{hint}")

    def resolve_getattr(self, owner: Any, name: str) -> Any:
        if name == "__call__":
            return super().resolve_getattr(owner, name)
        if isinstance(owner, types.Array) and name not in _OF_TABLES:
            raise InputError(f"a rule can't use an array's {name} here: write a loop")
        found = self.result(getattr, (owner, types.literal(name)), ()) or super().resolve_getattr(owner, name)
        if found is None:
            owner = owner.pymod.__name__ if isinstance(owner, types.Module) else describe(owner)
            raise InputError(f"{owner} has no {name!r} that a rule can use")
        return found

    def resolve_setattr(self, owner: Any, name: str, value: Any) -> Any:
        self.result(setattr, (owner, types.literal(name), value), ())
        return typing.signature(types.none, owner, value)

    def resolve_setitem(self, owner: Any, index: Any, value: Any) -> Any:
        if not self.result(operator.setitem, (owner, index, value), ()):
            raise InputError(f"a rule can't change {describe(owner)}")
        return typing.signature(types.none, owner, index, value)

    def unify_pairs(self, first: Any, second: Any) -> Any:
        if is_number(first) and is_number(second) and first != second:
            return number_type(classes_of(first) | classes_of(second))
        if (found := super().unify_pairs(first, second)) is None:
            raise InputError(
                f"a value here is {describe(first)} on one path and {describe(second)} on another"
            )
        return found


class _Constraints(typeinfer.ConstraintNetwork):
    def propagate(self, inferer: Any) -> list[Exception]:
        """A mistake counts only if it is still there when the types have settled."""
        mistakes: list[Exception] = []
        for constraint in self.constraints:
            try:
                constraint(inferer)
            except (InputError, errors.NumbaError) as error:
                mistakes.append(located(error, constraint.loc))
        return mistakes


def located(error: Exception, place: Any) -> SourceError:
    """A mistake in one of the studio's own functions is put at the line that called it."""
    if isinstance(error, SourceError) and error.file and not is_internal(error.file):
        return error
    text = re.sub(r"\x1b\[[\d;]*m", "", str(error)).strip().partition("\n")[0]
    place = getattr(error, "loc", None) or place
    return SourceError(text, place.filename, place.line)


def is_internal(file: str) -> bool:
    return file in (state.__file__, builtin.__file__)


def typing_context(numbas: Any, result: Result) -> Any:
    context = copy.copy(numbas)
    context.__class__, context.result = _Context, result
    return context


def infer(context: Any, target: Any, function: FunctionType, arguments: tuple[Any, ...]) -> Typed:
    place = ir.Loc(function.__code__.co_filename, function.__code__.co_firstlineno)
    try:
        body = compiler.run_frontend(function)
        _check_statements(context, body, function)
        unsure = _maybe_unset(body.blocks)
        body = ssa.reconstruct_ssa(body)
        inferer = typeinfer.TypeInferer(context, body, errors.WarningsFixer(errors.NumbaWarning))  # type: ignore[attr-defined]
        inferer.constraints = _Constraints()
        with context.callstack.register(target.target, inferer, body.func_id, arguments):
            for index, (name, kind) in enumerate(zip(body.arg_names, arguments, strict=True)):
                inferer.seed_argument(name, index, kind)
            inferer.build_constraint()
            inferer.propagate()
            variables, result, calls = inferer.unify()
    except (InputError, errors.NumbaError) as error:
        raise located(error, place) from None
    body = PreLowerStripPhis()._strip_phi_nodes(body)
    body._definitions = ir_utils.build_definitions(body.blocks)
    postproc.PostProcessor(body).run()
    return Typed(body, variables, result, calls, unsure)


def _maybe_unset(blocks: dict[int, Any]) -> set[str]:
    """Live-variable analysis: what is live on entry is used, on some path, before it is set."""
    uses = analysis.compute_use_defs(blocks)
    live, grown = {label: set(uses.usemap[label]) for label in blocks}, True
    while grown:
        grown = False
        for label, block in blocks.items():
            later = set().union(*(live[each] for each in block.terminator.get_targets())) - uses.defmap[label]
            grown |= not later <= live[label]
            live[label] |= later
    return {name.partition(".")[0] for name in live[min(blocks)]}


def _check_statements(context: Any, body: Any, function: FunctionType) -> None:
    for block in body.blocks.values():
        if isinstance(last := block.body[-1], ir.Raise):
            block.body[-1] = ir.StaticRaise(None, None, last.loc)
        for statement in block.find_insts(ir.Assign):
            if isinstance(named := statement.value, ir.Global | ir.FreeVar):
                try:
                    _check_global(context, named.name, named.value, function)
                except InputError as error:
                    raise located(error, statement.loc) from None


def _check_global(context: Any, name: str, value: object, function: FunctionType) -> None:
    if value is ir.UNDEFINED:
        known = [*function.__code__.co_varnames, *function.__globals__, *vars(builtins)]
        hint = str(unknown_name("name", name, known)).partition(" Choose")[0]
        raise InputError(f"{hint} A parameter is self.{name}, and a function must be imported")
    try:
        kind = context.resolve_value_type(value)
    except InputError:
        raise
    except (ValueError, errors.TypingError):
        kind = None
    if kind is None or isinstance(kind, types.List | types.Set | types.DictType):
        usable = "numbers, colours, tuples, arrays and functions"
        what = "" if callable(value) or isinstance(value, ModuleType) else f", a {type(value).__name__}"
        raise InputError(f"a rule can't use {name}{what}: from outside it takes {usable}")
