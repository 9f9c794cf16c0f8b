"""LLVM code for a rule's state: fields, lists and components. `state` has the same in Python."""

import operator
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.imputils import RefType, iternext_impl
from numba.extending import lower_builtin

from mogstudio.errors import InputError
from mogstudio.methods.rule_compiler.colour import Colour
from mogstudio.methods.rule_compiler.numba_types import (
    COLOUR,
    DOUBLES,
    POINTER,
    TYPES,
    ColourType,
    ComponentsType,
    Cursor,
    PackedType,
    RecordType,
    RowType,
    Sequence,
    constant_type,
    describe,
    is_number,
)
from mogstudio.methods.rule_compiler.operations import I32, I64, Emitter, Value, constant
from mogstudio.methods.rule_compiler.state import HUGE, KINDS, OWN_PIXEL_ONLY, SMALL, Field

_STORED = {Colour: ir.VectorType(ir.FloatType(), 4), float: ir.DoubleType(), int: I32, bool: ir.IntType(8)}
_LINKS = ("_first", "_next")
_IDENTITY = {operator.is_: "==", operator.eq: "==", operator.is_not: "!=", operator.ne: "!="}


def offset(emit: Emitter, pointer: Any, distance: Any, kind: Any = POINTER.pointee) -> Any:
    moved = emit.builder.gep(
        pointer, [I64(distance) if isinstance(distance, int) else distance], inbounds=True
    )
    return emit.builder.bitcast(moved, kind.as_pointer())


def _header(emit: Emitter, owner: Value, name: str) -> tuple[Any, Any] | None:
    """The type and address of a word that only the studio uses."""
    is_list = isinstance(owner.type, ComponentsType)
    record, component = (owner.type.pixel, owner.type.item) if is_list else (owner.type, owner.type)
    if name not in record.header:
        return None
    kind = component if name in _LINKS else types.float64 if name == "_key" else types.int64
    return kind, offset(emit, owner.ir, 8 * record.header.index(name), emit.context.get_value_type(kind))


def _field(emit: Emitter, record: Value, name: str) -> tuple[Field, Any]:
    fields = record.type.fields
    field = fields.find(name)
    return field, offset(emit, record.ir, 8 * len(record.type.header) + fields.offset(name))


def get(emit: Emitter, owner: Value, name: str) -> Value:
    if word := _header(emit, owner, name):
        return Value(word[0], emit.builder.load(word[1]))
    field, address = _field(emit, owner, name)
    return read(emit, field, address, writable=bool(owner.type.header))


def read(emit: Emitter, field: Field, address: Any, writable: bool = False) -> Value:
    return Value(RowType(field, writable), address) if field.length else _load(emit, field, address)


def put(emit: Emitter, owner: Value, name: str, value: Value) -> None:
    if word := _header(emit, owner, name):
        emit.builder.store(_pointer(emit, value) if name in _LINKS else emit.cast(value, word[0]), word[1])
        return
    field, address = _field(emit, owner, name)
    if not field.length:
        _store(emit, field, address, value)
        return
    other = value.type.field if isinstance(value.type, RowType) else None
    if not other or other.dtype != field.dtype or other.kind != field.kind:
        raise InputError(f"{name} is a list, so set its items one by one, or give it another such field")
    cgutils.raw_memmove(emit.builder, address, value.ir, I64(field.length), field.item.itemsize)


def put_default(emit: Emitter, owner: Value, name: str) -> None:
    field, address = _field(emit, owner, name)
    for index, each in enumerate(field.default if field.length else [field.default]):
        _store(emit, field, offset(emit, address, index * field.item.itemsize), literal(emit, each))


def literal(emit: Emitter, value: Any) -> Value:
    kind = constant_type(value) or emit.context.typing_context.resolve_value_type(value)
    return Value(kind, emit.context.get_constant_generic(emit.builder, kind, value))


def _load(emit: Emitter, field: Field, address: Any) -> Value:
    builder, kind = emit.builder, TYPES[field.kind]
    if field.small:
        return Value(kind, _load_small(emit, field, address))
    stored = builder.load(offset(emit, address, 0, _STORED[field.kind]), align=min(field.item.itemsize, 4))
    if field.kind is float:
        return Value(kind, emit.known_finite(stored))
    widen = {int: builder.sext, bool: builder.trunc, Colour: builder.fpext}[field.kind]
    wide = widen(stored, emit.context.get_value_type(kind))
    if field.kind is Colour:
        wide.opname += " nnan ninf"  # `known_finite`, for a vector
    return Value(kind, wide)


def _load_small(emit: Emitter, field: Field, address: Any) -> Any:
    builder, level = emit.builder, ir.IntType(8 * field.item.base.itemsize)
    if field.kind is int:
        return builder.zext(builder.load(offset(emit, address, 0, level), align=1), I64)
    four = builder.load(offset(emit, address, 0, ir.VectorType(level, 4)), align=1)
    levels = builder.shuffle_vector(four, four, ir.VectorType(I32, 4)([0, 1, 2, 2]))
    return builder.sitofp(builder.zext(levels, ir.VectorType(I32, 4)), DOUBLES)


def _store_small(emit: Emitter, field: Field, address: Any, wide: Any) -> None:
    builder, level = emit.builder, ir.IntType(8 * field.item.base.itemsize)
    if field.kind is int:
        emit.require(builder.icmp_unsigned("<", wide, I64(field.limit)))
    numbers = [wide] if field.kind is int else emit.channels(emit.whole_levels(wide, field.limit))
    for index, number in enumerate(numbers):
        builder.store(builder.trunc(number, level), offset(emit, address, index * level.width // 8, level), 1)


def _store(emit: Emitter, field: Field, address: Any, value: Value) -> None:
    builder, value, stored_type = emit.builder, emit.present(value), _STORED[field.kind]
    fits: dict[type, bool] = {bool: isinstance(value.type, types.Boolean), float: is_number(value.type)}
    fits |= {
        int: isinstance(value.type, types.Integer | types.Boolean),
        Colour: fits[float] or value.type == COLOUR,
    }
    if not fits[field.kind]:
        raise InputError(f"{field.name} holds {KINDS[field.kind]}, and this is {describe(value.type)}")
    wide = emit.as_float(value) if field.kind is float else emit.cast(value, TYPES[field.kind])
    if field.small:
        _store_small(emit, field, address, wide)
        return
    if field.kind is bool:
        stored = builder.zext(wide, stored_type)
    elif field.kind is int:
        stored = builder.trunc(wide, stored_type)
        emit.require(builder.icmp_signed("==", builder.sext(stored, I64), wide))
    else:
        emit.require(emit.compare("<", emit.intrinsic("fabs", wide), HUGE))
        stored = wide
    if field.kind is Colour:
        small = constant(wide.type, SMALL)
        stored = builder.fptrunc(builder.fsub(builder.fadd(wide, small), small), stored_type)
    builder.store(stored, offset(emit, address, 0, stored_type), align=min(field.item.itemsize, 4))


def _pointer(emit: Emitter, value: Value) -> Any:
    """A component's address, which is null for None."""
    if isinstance(value.type, types.Optional):
        optional = emit.context.make_helper(emit.builder, value.type, value.ir)
        return emit.builder.select(
            cgutils.as_bool_bit(emit.builder, optional.valid), optional.data, POINTER(None)
        )
    return POINTER(None) if value.type == types.none else value.ir


def _index(emit: Emitter, index: Value, length: Any) -> Any:
    builder, place = emit.builder, emit.cast(whole_index(emit, index), types.int64)
    place = builder.select(builder.icmp_signed("<", place, I64(0)), builder.add(place, length), place)
    emit.require(builder.icmp_unsigned("<", place, length))
    return place


def _ends(emit: Emitter, packed: Any) -> list[Any]:
    return [emit.builder.load(offset(emit, packed, distance, POINTER)) for distance in (0, 8)]


def whole_index(emit: Emitter, index: Value) -> Value:
    if not isinstance((index := emit.present(index)).type, types.Integer):
        raise InputError(f"an index must be a whole number, and this is {describe(index.type)}")
    return index


def slot(emit: Emitter, components: Value, index: Value) -> Value:
    kind = components.type
    distance = emit.builder.mul(emit.cast(index, types.int64), I64(kind.item.size))
    return Value(kind.item, offset(emit, offset(emit, components.ir, kind.pixel.size), distance))


def access(emit: Emitter, function: Any, values: list[Value]) -> Value | None:
    """Operators and built-in functions on state. None leaves the matter to others."""
    builder, kinds = emit.builder, [getattr(value.type, "type", value.type) for value in values]
    first = kinds[0] if kinds else None
    if any(isinstance(kind, RecordType) for kind in kinds):
        if function in _IDENTITY and all(isinstance(kind, RecordType | types.NoneType) for kind in kinds):
            pointers = [_pointer(emit, value) for value in values]
            return Value(types.boolean, builder.icmp_unsigned(_IDENTITY[function], *pointers))
        if function in (bool, operator.not_):
            test = cgutils.is_not_null if function is bool else cgutils.is_null
            return Value(types.boolean, test(builder, _pointer(emit, values[0])))
    if isinstance(first, ComponentsType) and function in (len, bool, operator.not_):
        count = get(emit, emit.present(values[0]), "_count")
        empty = builder.icmp_signed("!=" if function is bool else "==", count.ir, I64(0))
        return count if function is len else Value(types.boolean, empty)
    if isinstance(first, PackedType) and function in (len, operator.getitem):
        start, end = _ends(emit, values[0].ir)
        size = builder.sub(builder.ptrtoint(end, I64), builder.ptrtoint(start, I64))
        count = builder.udiv(size, I64(first.item.size))
        if function is len:
            return Value(types.int64, count)
        distance = builder.mul(_index(emit, values[1], count), I64(first.item.size))
        return Value(first.item, offset(emit, start, distance))
    if first == COLOUR and function is operator.getitem:
        return Value(
            types.float64,
            builder.extract_element(emit.present(values[0]).ir, _index(emit, values[1], I64(3))),
        )
    if first == COLOUR and function is len:
        return Value(types.int64, I64(3))
    if first == COLOUR and function is operator.setitem:
        raise InputError("a colour's channels can't be set one by one: assign a new Colour(red, green, blue)")
    if isinstance(first, RowType) and function is len:
        return Value(types.int64, I64(first.field.length))
    if isinstance(first, RowType) and function in (operator.getitem, operator.setitem):
        distance = builder.mul(
            _index(emit, values[1], I64(first.field.length)), I64(first.field.item.itemsize)
        )
        address = offset(emit, emit.present(values[0]).ir, distance)
        if function is operator.getitem:
            return _load(emit, first.field, address)
        if not first.writable:
            raise InputError(OWN_PIXEL_ONLY)
        _store(emit, first.field, address, values[2])
        return literal(emit, None)
    return None


@lower_builtin("getiter", ColourType)
def _loop_over_channels(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    kind = types.UniTuple(types.float64, 3)
    channels = context.make_tuple(builder, kind, Emitter(context, builder).channels(arguments[0]))
    return context.get_function("getiter", signature.return_type(kind))(builder, [channels])


@lower_builtin("getiter", Sequence)
def _start_loop(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """A pixel's first word, like a slot's, is the link to the next component."""
    cursor, (kind,) = cgutils.alloca_once(builder, POINTER, size=2), signature.args
    emit, ends = Emitter(context, builder), arguments
    if isinstance(kind, RowType):
        ends = [arguments[0], offset(emit, arguments[0], kind.field.dtype.itemsize)]
    elif isinstance(kind, PackedType):
        ends = _ends(emit, arguments[0])
    for index, end in enumerate(ends):
        builder.store(end, builder.gep(cursor, [I32(index)]))
    return cursor


@lower_builtin("iternext", Cursor)
@iternext_impl(RefType.UNTRACKED)
def _continue_loop(context: Any, builder: Any, signature: Any, arguments: Any, result: Any) -> None:
    emit, kind, (cursor,) = Emitter(context, builder), signature.args[0].sequence, arguments
    if isinstance(kind, RowType | PackedType):
        is_row, address = isinstance(kind, RowType), builder.load(cursor)
        more = builder.icmp_unsigned("!=", address, builder.load(builder.gep(cursor, [I32(1)])))
        with builder.if_then(more):
            result.yield_(_load(emit, kind.field, address).ir if is_row else address)
            size = kind.field.item.itemsize if is_row else kind.item.size
            builder.store(offset(emit, address, size), cursor)
    else:
        component = get(emit, Value(kind.item, builder.load(cursor)), "_next")
        builder.store(component.ir, cursor)
        more = cgutils.is_not_null(builder, component.ir)
        result.yield_(component.ir)
    result.set_valid(more)
