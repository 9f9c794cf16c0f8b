"""LLVM code for a `Place`, which reads the planes through a table. `place` has the same in Python."""

from typing import Any

from llvmlite import ir
from numba.core import types

from mogstudio.errors import InputError
from mogstudio.methods.rule_compiler import access
from mogstudio.methods.rule_compiler.colour import NOISE_STEPS
from mogstudio.methods.rule_compiler.numba_types import (
    NEIGHBOUR,
    PLACE,
    POINTER,
    Callee,
    PackedType,
)
from mogstudio.methods.rule_compiler.operations import I32, I64, Emitter, Value, as_chance, mixed
from mogstudio.methods.rule_compiler.place import FIRST_PLANE, HEIGHT, KEY, NEAR_TAKES, WIDTH, Place
from mogstudio.methods.rule_compiler.state import Field, Fields

TURNS, TABLE, CHANCE = range(3)
"""The words of one call of `update`, whose address each of the rule's functions gets."""
_FURTHEST = 2**31


class Neighbours:
    """It notes in `shared` which fields the rule reads at other places, so that only those are copied."""

    def __init__(self, planes: Fields, pixel: Fields, component: Fields | None) -> None:
        self._planes, self._pixel, self._component = planes, pixel, component
        self.shared: set[str] = set()

    def attribute(self, emit: Emitter, owner: Value, name: str) -> Value:
        if owner.type == NEIGHBOUR:
            self.shared.add(name)
            if name == "components" and self._component:
                address = _address(emit, owner, len(self._planes) + len(self._pixel))
                return Value(PackedType(self._component), address)
            field = self._pixel.find(name)
            return access.read(
                emit, field, _address(emit, owner, len(self._planes) + list(self._pixel).index(name))
            )
        if name in ("near", "random"):
            return Value(Callee(getattr(Place, name), PLACE), owner.ir)
        if name == "pixel":
            return Value(NEIGHBOUR, owner.ir)
        if name in ("column", "row"):
            return Value(types.int64, _position(emit, owner)[name == "row"])
        if name in ("width", "height"):
            return Value(types.int64, _word(emit, WIDTH if name == "width" else HEIGHT))
        field = self._planes.find(name)
        return _read(emit, field, _address(emit, owner, list(self._planes).index(name)))


def own_place(emit: Emitter, call: Any, table: Any, index: Any) -> Value:
    """Begin the call of `update` for the pixel at this index, in reading order."""
    builder, words = emit.builder, emit.builder.inttoptr(table, I64.as_pointer())
    index, width = builder.trunc(index, I32), builder.trunc(_constant(emit, words, WIDTH), I32)
    place = _place(emit, *(builder.zext(part(index, width), I64) for part in (builder.urem, builder.udiv)))
    start = builder.mul(builder.ptrtoint(place.ir, I64), I64(NOISE_STEPS[0]))
    builder.store(table, builder.gep(call, [I32(TABLE)]))
    builder.store(
        mixed(builder, builder.add(_constant(emit, words, KEY), start)), builder.gep(call, [I32(CHANCE)])
    )
    return place


def near(emit: Emitter, place: Value, *steps: Value) -> Value:
    if len(steps) != 2 or not all(isinstance(step.type, types.Integer) for step in steps):
        raise InputError(NEAR_TAKES)
    builder, moved = emit.builder, []
    for start, step, size in zip(_position(emit, place), steps, (WIDTH, HEIGHT), strict=True):
        distance = _clamped(builder, emit.cast(step, types.int64), I64(-_FURTHEST), I64(_FURTHEST))
        moved.append(
            _clamped(builder, builder.add(start, distance), I64(0), builder.sub(_word(emit, size), I64(1)))
        )
    return _place(emit, *moved)


def random(emit: Emitter, _: Value, *others: Value) -> Value:
    if others:
        raise InputError(
            "random takes no arguments: for a whole number under n, write int(n * here.random())"
        )
    builder = emit.builder
    chance = builder.gep(_call(emit), [I32(CHANCE)])
    builder.store(state := builder.add(builder.load(chance), I64(NOISE_STEPS[0])), chance)
    return as_chance(builder, mixed(builder, state))


METHODS = {Place.near: near, Place.random: random}


def _read(emit: Emitter, field: Field, address: Any) -> Value:
    """A plane never changes while the pixels run, so LLVM may keep what it has read."""
    block = emit.builder.block
    start, value = len(block.instructions), access.read(emit, field, address)
    for instruction in block.instructions[start:]:
        if instruction.opname == "load":
            emit.invariant(instruction)
    return value


def _clamped(builder: Any, number: Any, low: Any, high: Any) -> Any:
    number = builder.select(builder.icmp_signed("<", number, low), low, number)
    return builder.select(builder.icmp_signed(">", number, high), high, number)


def _place(emit: Emitter, column: Any, row: Any) -> Value:
    builder = emit.builder
    builder.assume(builder.icmp_unsigned("<", builder.or_(column, row), I64(_FURTHEST)))
    return Value(PLACE, builder.inttoptr(builder.or_(builder.shl(row, I64(32)), column), POINTER))


def _position(emit: Emitter, place: Value) -> tuple[Any, Any]:
    bits = emit.builder.ptrtoint(place.ir, I64)
    return emit.builder.and_(bits, I64(2**32 - 1)), emit.builder.lshr(bits, I64(32))


def _call(emit: Emitter) -> Any:
    """A function that only finds a type has no arguments."""
    has_call = emit.builder.function.args
    return emit.context.call_conv.turns(emit.builder) if has_call else I64.as_pointer()(ir.Undefined)


def _constant(emit: Emitter, words: Any, index: int) -> Any:
    return emit.invariant(emit.builder.load(emit.builder.gep(words, [I32(index)])))


def _word(emit: Emitter, index: int) -> Any:
    table = emit.builder.load(emit.builder.gep(_call(emit), [I32(TABLE)]))
    return _constant(emit, emit.builder.inttoptr(table, I64.as_pointer()), index)


def _address(emit: Emitter, place: Value, plane: int) -> Any:
    builder, (column, row) = emit.builder, _position(emit, place)
    start, stride = (_word(emit, FIRST_PLANE + 2 * plane + part) for part in range(2))
    index = builder.add(builder.mul(row, _word(emit, WIDTH)), column)
    return access.offset(emit, builder.inttoptr(start, POINTER), builder.mul(index, stride))
