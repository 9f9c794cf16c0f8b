"""Compiling a rule to one native function that takes a row of pixels through one frame.

Numba infers the types and writes LLVM code for each of the rule's functions. They go into one module, which
is optimised once, and that takes a fraction of the time of compiling them one by one.
"""

import inspect
import math
import operator
from dataclasses import dataclass
from secrets import token_hex
from types import FunctionType
from typing import Any

import numpy as np
from llvmlite import binding, ir
from numba import types
from numba.core import cgutils, codegen, compiler, cpu, funcdesc, imputils, registry, targetconfig, typing
from numba.core.callconv import create_error_model
from numba.core.compiler_lock import global_compiler_lock

from mogstudio.errors import InputError, unknown_name
from mogstudio.kernel_cache import LibraryCache
from mogstudio.methods.code import is_ours
from mogstudio.methods.guard import SourceError
from mogstudio.methods.method import SHADOW
from mogstudio.methods.parameters import Parameter
from mogstudio.methods.rule_compiler import access, builtin, neighbours, state
from mogstudio.methods.rule_compiler.colour import CHANNELS
from mogstudio.methods.rule_compiler.inference import Typed, as_callee, infer, is_internal, typing_context
from mogstudio.methods.rule_compiler.lowering import UNPLACED, Faults, Lowering
from mogstudio.methods.rule_compiler.neighbours import Neighbours
from mogstudio.methods.rule_compiler.numba_types import (
    COLOUR,
    DOUBLES,
    POINTER,
    Callee,
    Choice,
    Classed,
    ComponentsType,
    PlaceType,
    RecordType,
    RowType,
    SettingsType,
    describe,
    is_whole,
    plain,
)
from mogstudio.methods.rule_compiler.numbers import calculate
from mogstudio.methods.rule_compiler.operations import (
    F64,
    FUNCTIONS,
    I32,
    I64,
    TOO_BIG,
    Emitter,
    Value,
    arithmetic,
)
from mogstudio.methods.rule_compiler.state import OWN_PIXEL_ONLY, Components, Fields
from mogstudio.methods.rule_compiler.syntax import simplified
from mogstudio.methods.rule_compiler.tiles import ENTRY, PIXEL_HEADER, SLOT_HEADER

LABELS = "update must return True for foreground or False for background, on every path"
_CACHE_LINE, _PIXELS_AHEAD = 64, 4
_BYTE = ir.IntType(8)
_SEQUENCES = RowType | types.UniTuple | types.Array | types.RangeType
_ON_SEQUENCES = {max: builtin.largest, min: builtin.smallest, operator.contains: builtin.contains}


@dataclass(frozen=True)
class Program:
    address: int
    places: list[tuple[str, int]]
    """The file and line of each fault, from number 2 on."""
    shared: set[str]
    """The fields that it reads of its neighbours."""
    library: Any
    """It owns the code."""


@dataclass(frozen=True)
class Layout:
    pixel: Fields
    component: Fields
    planes: Fields
    parameters: tuple[Parameter, ...]
    """Those that the rule can read."""


def compile_rule(rule: Any, layout: Layout) -> Program:
    """A mistake raises `SourceError`. Only built-in rules are kept on disk: others may import anything."""
    with global_compiler_lock:
        target = registry.cpu_target.target_context
        cache = LibraryCache.of(rule.update) if is_ours(rule) else None
        key = rule.__qualname__, repr(layout.parameters)
        if not (built := cache and cache.load_overload(key, target)):
            target.refresh()
            builder = _Compiler(target, rule, layout)
            built = builder.build(), list(builder.places), builder.neighbours.shared
            if cache:
                cache.save_overload(key, built)
        library, places, shared = built
        return Program(library.get_pointer_to_function(library.name), places, shared, library)


class _Target(cpu.CPUContext):
    call_conv = property(Faults)

    def cast(self, builder: Any, value: Any, source: Any, target: Any) -> Any:
        """It fails rather than risk changing a whole number, which Python would keep."""
        source, target = plain(source), plain(target)
        if source == types.uint64 and target in (types.int64, types.float64):  # a constant from 2**63 up
            Emitter(self, builder).require(builder.icmp_signed(">=", value, I64(0)), TOO_BIG)
        if source == types.int64 and target == types.float64:
            shifted = builder.add(value, I64(2**53))
            Emitter(self, builder).require(builder.icmp_unsigned("<=", shifted, I64(2**54)), TOO_BIG)
        return super().cast(builder, value, source, target)

    def get_constant_generic(self, builder: Any, kind: Any, value: Any) -> Any:
        if kind == COLOUR:
            return DOUBLES([*value, value[2]])
        if isinstance(kind, Classed):
            value = value.item()
        if isinstance(kind, types.Array):
            value = np.array(value, plain(kind.dtype).name, order="C")
        return super().get_constant_generic(builder, plain(kind), value)


class _Library(codegen.JITCodeLibrary):
    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        for function in self._final_module.functions:
            if not function.is_declaration and function.name != self.name:
                function.linkage = binding.Linkage.internal
        passes = self._codegen._pass_builder(opt=3, loop_vectorize=False, slp_vectorize=False)
        passes.getModulePassManager().run(self._final_module, passes)


class _Compiler:
    def __init__(self, target: Any, rule: Any, layout: Layout) -> None:
        self.places: dict[tuple[str, int], int] = {}
        self.neighbours = Neighbours(
            layout.planes, layout.pixel, layout.component if rule.count_map else None
        )
        self._rule, self._parameters = rule, {each.name: each for each in layout.parameters}
        self._list = ComponentsType(
            RecordType(layout.pixel, PIXEL_HEADER), RecordType(layout.component, SLOT_HEADER)
        )
        self._target = target.subtarget(enable_nrt=False, enable_boundscheck=True, cached_internal_func={})
        self._target.__class__, self._target.compiled_call = _Target, self._call
        self._target.error_model = create_error_model("python", self._target)
        self._typing = typing_context(target.typing_context, self._result)
        self._library = _Library(target.codegen(), f"rule_{token_hex(8)}")
        self._library.enable_object_caching()
        self._results: dict[Any, Any] = {}
        self._typed: dict[Any, Typed | None] = {}
        self._lowered: dict[Any, Any] = {}

    def build(self) -> Any:
        flags = compiler.Flags()
        flags.nrt = False
        with targetconfig.ConfigStack().enter(flags), self._target.push_code_library(self._library):
            self._library.add_ir_module(self._entry())
        self._library.finalize()
        return self._library

    def _entry(self) -> Any:
        """For each pixel: label = update(settings, pixel, x, t), with its place if the rule takes that."""
        function = ir.Function(self._target.create_module("entry"), ENTRY, self._library.name)
        builder = ir.IRBuilder(function.append_basic_block())
        emit, code = Emitter(self._target, builder), self._rule.update.__code__
        stride, count, t = function.args[2], function.args[3], Value(types.int64, function.args[6])
        settings, pixels, values, labels = (
            builder.inttoptr(function.args[at], POINTER) for at in (0, 1, 4, 5)
        )
        place = code.co_filename, code.co_firstlineno
        after_parameters = access.offset(emit, settings, 8 * len(self._parameters), F64)
        most_turns = builder.fptosi(builder.load(after_parameters), I64)

        def fail(fault: Any) -> None:
            builder.ret(builder.or_(builder.shl(builder.zext(fault, I64), I64(32)), loop.index))

        with cgutils.for_range(builder, count) as loop:
            pixel = Value(self._list.pixel, access.offset(emit, pixels, builder.mul(loop.index, stride)))
            if self._rule.count_map:  # other pixels have no header
                access.put(emit, pixel, "_now", t)
            elif self._list.pixel.size > _CACHE_LINE * 4:
                self._prefetch(emit, builder.gep(pixel.ir, [builder.mul(stride, I64(_PIXELS_AHEAD))]))
            colour = access.offset(emit, values, builder.mul(loop.index, I64(3)))
            levels = [builder.zext(builder.load(access.offset(emit, colour, at)), I32) for at in range(3)]
            x = Value(COLOUR, builder.sitofp(emit.vector(levels), DOUBLES))
            arguments = [Value(SettingsType(), settings), pixel, x, t]
            turns = cgutils.alloca_once(builder, I64, size=neighbours.CHANCE + 1)
            builder.store(most_turns, turns)
            if code.co_argcount > len(arguments):
                table, first = function.args[7:]
                arguments.append(neighbours.own_place(emit, turns, table, builder.add(first, loop.index)))
            status, label = self._invoke(emit, self._rule.update, arguments, turns)
            with cgutils.if_unlikely(builder, status.is_error):
                fail(status.code)
            kind = getattr(label.type, "type", label.type)
            if not isinstance(kind, types.Boolean | types.Integer):
                raise SourceError(f"{LABELS}, and it returns {describe(kind)}", *place)
            number = emit.cast(
                Value(kind, label.ir if kind is label.type else builder.extract_value(label.ir, 0)),
                types.int64,
            )
            number = builder.select(builder.icmp_signed("==", number, I64(1)), I64(255), number)
            allowed = cgutils.false_bit
            for each in (0, 255, SHADOW) if self._rule.marks_shadows else (0, 255):
                allowed = builder.or_(allowed, builder.icmp_signed("==", number, I64(each)))
            with cgutils.if_unlikely(builder, builder.or_(status.is_none, builder.not_(allowed))):
                fail(I32(self.places.setdefault(place, len(self.places) + 2)))
            builder.store(builder.trunc(number, _BYTE), access.offset(emit, labels, loop.index))
        builder.ret(I64(0))
        return function.module

    def _prefetch(self, emit: Emitter, pixel: Any) -> None:
        """Large states come from main memory. A rule always needs its single values and its lists' heads."""
        kind = ir.FunctionType(ir.VoidType(), [POINTER, I32, I32, I32])
        prefetch = cgutils.get_or_insert_function(emit.builder.module, kind, "llvm.prefetch.p0")
        record = self._list.pixel
        starts = {8 * len(record.header) + record.fields.offset(name) for name in record.fields}
        for start in sorted({each // 32 * 32 + step for each in starts for step in (0, 32)}):
            emit.builder.call(prefetch, [emit.builder.gep(pixel, [I64(start)]), I32(1), I32(3), I32(1)])

    def _result(
        self, function: Any, arguments: tuple[Any, ...], keywords: tuple[tuple[str, Any], ...]
    ) -> Any:
        """An operation's type is found by writing its code into a function that is then thrown away."""
        key = function, arguments, keywords
        if key not in self._results:
            scrap = ir.Function(ir.Module(), ir.FunctionType(I32, []), "scrap")
            emit = Emitter(self._target, ir.IRBuilder(scrap.append_basic_block()))

            def unknown(kind: Any) -> Value:
                return Value(kind, self._target.get_value_type(kind)(ir.Undefined))

            named = {name: unknown(kind) for name, kind in keywords}
            found = self._operate(emit, function, list(map(unknown, arguments)), named, POINTER(None))
            self._results[key] = found and found.type
        return self._results[key]

    def _operate(
        self, emit: Emitter, function: Any, values: list[Value], named: dict[str, Value], receiver: Any
    ) -> Value | None:
        if function is getattr:
            return self._attribute(emit, values[0], values[1].type.literal_value)
        if function is setattr:
            owner, name = emit.present(values[0]), values[1].type.literal_value
            if isinstance(owner.type, PlaceType) or getattr(owner.type, "header", None) == ():
                raise InputError(OWN_PIXEL_ONLY)
            if not isinstance(owner.type, RecordType | ComponentsType):
                raise InputError(
                    f"{name} of {describe(owner.type)} can't be set: a rule changes only its pixel"
                )
            access.put(emit, owner, name, values[2])
            return values[2]
        if isinstance(function, Callee):
            values = [Value(function.receiver, receiver), *values] if function.receiver else values
            function = function.function
        if function in neighbours.METHODS and not named:
            return neighbours.METHODS[function](emit, *values)
        if function is Components.add:
            return self._add(emit, values, named)
        if function is access.slot:
            return access.slot(emit, *values)
        if function is operator.getitem and isinstance(values[0].type, ComponentsType):
            function, values = Components.__getitem__, [values[0], access.whole_index(emit, values[1])]
        if function is operator.contains and isinstance(values[0].type, ComponentsType):
            function = Components.__contains__
        if values and isinstance(values[0].type, types.IterableType) and not named:
            if function is sum and (values[0].type != COLOUR or len(values) > 1):
                start = values[1] if len(values) == 2 else access.literal(emit, 0)
                return emit.call(
                    builtin.add_up, values[0], start, access.literal(emit, not is_whole(start.type))
                )
            if function in _ON_SEQUENCES and isinstance(values[0].type, _SEQUENCES):
                function = _ON_SEQUENCES[function]
        if isinstance(function, FunctionType) and as_callee(function) and function not in FUNCTIONS:
            return self._call(emit, function, values, named)
        if named:
            if function is round or str(getattr(function, "__module__", "")).startswith("numpy"):
                raise InputError(f"in a rule, {function.__name__} takes its arguments without names")
            return None
        result = access.access(emit, function, values) or arithmetic(emit, function, values)
        return result or calculate(emit, function, values)

    def _attribute(self, emit: Emitter, owner: Value, name: str) -> Value | None:
        kind = getattr(owner.type, "type", owner.type)
        if isinstance(kind, types.Module):
            callee = as_callee(getattr(kind.pymod, name, None))
            return callee and Value(callee, POINTER(None))
        if kind == COLOUR and name in CHANNELS:
            return Value(types.float64, emit.channels(emit.present(owner).ir)[CHANNELS.index(name)])
        if isinstance(kind, PlaceType):
            return self.neighbours.attribute(emit, emit.present(owner), name)
        if isinstance(kind, SettingsType):
            return self._setting(emit, owner, name)
        if kind == self._list.pixel and name == "components":
            if not self._rule.count_map:
                raise InputError("declare `components: Components[Component]` in `class Pixel` first")
            return Value(self._list, owner.ir)
        if kind == self._list and name not in PIXEL_HEADER:
            method = access.slot if name == "_slot" else vars(Components).get(name)
            if not method:
                raise unknown_name("method of the components", name, ["add", "remove", "sort"])
            return Value(Callee(method, kind), owner.ir)
        if isinstance(kind, RecordType | ComponentsType):
            return access.get(emit, emit.present(owner), name)
        return None

    def _setting(self, emit: Emitter, settings: Value, name: str) -> Value:
        if parameter := self._parameters.get(name):
            place = access.offset(emit, settings.ir, 8 * list(self._parameters).index(name), ir.DoubleType())
            number = Value(types.float64, emit.invariant(emit.builder.load(place)))
            if isinstance(parameter.default, float) and math.isfinite(parameter.high - parameter.low):
                emit.known_finite(number.ir)
            if isinstance(parameter.default, str):
                return Value(Choice(name, parameter.choices), emit.cast(number, types.int64))
            kind = {bool: types.boolean, int: types.int64}.get(type(parameter.default), types.float64)
            return Value(kind, emit.cast(number, kind))
        own = self._rule.own_members()
        if name not in own:
            raise unknown_name("parameter or function", name, [*self._parameters, *own])
        if isinstance(member := own[name], staticmethod):
            return Value(Callee(member.__func__), settings.ir)
        if isinstance(member, FunctionType):
            return Value(Callee(member, settings.type), settings.ir)
        if isinstance(member, property) and isinstance(member.fget, FunctionType):
            return self._call(emit, member.fget, [settings], {})
        if not isinstance(member, int | float | tuple):
            raise InputError(f"self.{name} must be a number, a colour or a tuple for a rule to use it")
        return access.literal(emit, member)

    def _add(self, emit: Emitter, values: list[Value], named: dict[str, Value]) -> Value:
        if len(values) > 1:
            raise InputError("add takes the new component's fields by name, as in add(weight=1, mean=x)")
        new = self._call(emit, state.free_slot, values, {})
        self._call(emit, Components._append, [*values, new], {})
        for name in new.type.fields:
            if name not in (*named, "born"):
                access.put_default(emit, new, name)
        for name, value in named.items():
            access.put(emit, new, name, value)
        return new

    def _call(self, emit: Emitter, function: Any, values: list[Value], named: dict[str, Value]) -> Value:
        try:
            bound = inspect.signature(function).bind(*values, **named)
        except TypeError as error:
            raise InputError(f"the call doesn't fit {function.__name__}: {error}") from None
        bound.apply_defaults()
        values = [
            each if isinstance(each, Value) else access.literal(emit, each)
            for each in bound.arguments.values()
        ]
        if emit.builder.function.name == "scrap":
            kind = self._infer(function, _general(values)).result
            return Value(kind, self._target.get_value_type(kind)(ir.Undefined))
        status, result = self._invoke(emit, function, values, self._target.call_conv.turns(emit.builder))
        with cgutils.if_unlikely(emit.builder, status.is_error):
            self._target.call_conv.return_status_propagate(emit.builder, status)
        return result

    def _infer(self, function: Any, kinds: tuple[Any, ...]) -> Typed:
        key = function, kinds
        if key not in self._typed:
            self._typed[key] = None
            try:
                self._typed[key] = infer(self._typing, self._target, simplified(function, self._rule), kinds)
            except InputError:
                del self._typed[key]
                raise
        if (typed := self._typed[key]) is None:
            raise InputError(f"{function.__name__} calls itself, which a rule can't do: use a loop")
        return typed

    def _invoke(self, emit: Emitter, function: Any, values: list[Value], turns: Any) -> tuple[Any, Value]:
        kinds = _general(values)
        typed = self._infer(function, kinds)
        if (function, kinds) not in self._lowered:
            # The list's rarer steps stay calls, which keeps compiling quick.
            inline = function.__code__.co_filename != state.__file__ or function is Components.sort
            description = funcdesc.PythonFunctionDescriptor.from_specialized_function(
                typed.ir, typed.variables, typed.result, typed.calls, self._target.mangler, inline, False, ()
            )
            lowering = Lowering(self._target, self._library, description, typed.ir)
            lowering.typed, lowering.operate, lowering.fault_at = typed, self._operate, self._fault_at
            lowering.lower()
            self._lowered[function, kinds] = description
        arguments = [emit.cast(value, kind) for value, kind in zip(values, kinds, strict=True)]
        native = self._target.declare_function(emit.builder.module, self._lowered[function, kinds])
        signature = typing.signature(typed.result, *kinds)
        status, result = self._target.call_conv.call_counting(
            emit.builder, native, signature, arguments, turns
        )
        if isinstance(typed.result, types.Optional):
            result = imputils.fix_returning_optional(self._target, emit.builder, signature, status, result)
        return status, Value(typed.result, result)

    def _fault_at(self, place: Any) -> int:
        if is_internal(place.filename):
            return UNPLACED
        return self.places.setdefault((place.filename, place.line), len(self.places) + 2)


def _general(values: list[Value]) -> tuple[Any, ...]:
    """One compilation serves every constant of a type."""
    return tuple(
        each.type if isinstance(each.type, types.StringLiteral) else types.unliteral(each.type)
        for each in values
    )
