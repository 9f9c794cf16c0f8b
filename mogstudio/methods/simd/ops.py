"""Sixteen pixels at a time: explicit SIMD for Numba kernels, on any processor that LLVM targets.

`Lanes` are 16 float32 and `Flags` 16 booleans. They take Python's operators, and a plain number stands for 16
copies of itself. No operation is reordered, or fused unasked, so a pixel's result doesn't
depend on its lane or its neighbours. All of this works only inside kernels.
"""

import operator
from collections.abc import Callable
from functools import partial
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from mogstudio.methods.simd.llvm import (
    BOOLS,
    FLAGS,
    FLOATS,
    INT32,
    INTS,
    WIDTH,
    as_bools,
    as_flags,
    emit_any,
    emit_call,
    emit_choice,
    emit_compare,
)

Lanes = Any
Flags = Any
Rows = Any

_BYTES = ir.VectorType(ir.IntType(8), WIDTH)
_COLOURS = ir.VectorType(ir.IntType(8), 3 * WIDTH)


def _declare(name: str, layout: ir.Type) -> Any:
    """A Numba type that is held as the given LLVM type. It must stay picklable, for the cache."""
    kind = globals()[name] = type(name, (types.Type,), {"__module__": __name__})
    register_model(kind)(lambda manager, declared: models.PrimitiveModel(manager, declared, layout))
    return kind(name)


LANES = _declare("_LanesType", FLOATS)
_flags = _declare("_FlagsType", FLAGS)
_rows = _declare("_RowsType", ir.LiteralStructType([FLOATS.as_pointer(), cgutils.intp_t]))


def emit_vector(context: Any, builder: Any, value: Any, kind: Any) -> Any:
    if kind in (LANES, _flags):
        return value
    layout, element = (BOOLS, types.boolean) if isinstance(kind, types.Boolean) else (FLOATS, types.float32)
    first = builder.insert_element(layout(None), context.cast(builder, value, kind, element), INT32(0))
    copies = builder.shuffle_vector(first, first, INTS(None))
    return as_flags(builder, copies) if layout is BOOLS else copies


def _on_vectors(emit: Callable[..., Any]) -> Callable[..., Any]:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pairs = zip(values, signature.args, strict=True)
        return emit(builder, *(emit_vector(context, builder, value, kind) for value, kind in pairs))

    return lower


def _binary(function: Any, operand: Any, result: Any, emit: Callable[..., Any]) -> None:
    """Lowered in place, which compiles far quicker than an overload would."""
    plain = types.Number if operand == LANES else types.Boolean
    type_callable(function)(lambda context: lambda a, b: result if operand in (a, b) else None)
    for kinds in ((operand, operand), (operand, plain), (plain, operand)):
        lower_builtin(function, *kinds)(_on_vectors(emit))


def _unary(function: Any, operand: Any, emit: Callable[..., Any]) -> None:
    type_callable(function)(lambda context: lambda a: operand if a == operand else None)
    lower_builtin(function, operand)(_on_vectors(emit))


for _name, _emit in (("add", "fadd"), ("sub", "fsub"), ("mul", "fmul"), ("truediv", "fdiv")):
    for _prefix in ("", "i"):
        _binary(getattr(operator, _prefix + _name), LANES, LANES, getattr(ir.IRBuilder, _emit))
for _name, _sign in (("lt", "<"), ("le", "<="), ("gt", ">"), ("ge", ">="), ("eq", "==")):
    _binary(getattr(operator, _name), LANES, _flags, partial(emit_compare, _sign))
for _function in (operator.and_, operator.iand):
    _binary(_function, _flags, _flags, ir.IRBuilder.and_)
for _function in (operator.or_, operator.ior):
    _binary(_function, _flags, _flags, ir.IRBuilder.or_)
_unary(operator.invert, _flags, ir.IRBuilder.not_)


@intrinsic
def fill(typing: Any, value: Any) -> Any:
    """The same number, or the same boolean, in every lane."""
    return (_flags if isinstance(value, types.Boolean) else LANES)(value), _on_vectors(lambda _, a: a)


@intrinsic
def where(typing: Any, flags: Any, chosen: Any, otherwise: Any) -> Any:
    return LANES(flags, chosen, otherwise), _on_vectors(emit_choice)


@intrinsic
def larger(typing: Any, a: Any, b: Any) -> Any:
    return LANES(a, b), _on_vectors(lambda ir_, x, y: ir_.select(ir_.fcmp_ordered(">", x, y), x, y))


@intrinsic
def smaller(typing: Any, a: Any, b: Any) -> Any:
    return LANES(a, b), _on_vectors(lambda ir_, x, y: ir_.select(ir_.fcmp_ordered("<", x, y), x, y))


@intrinsic
def sqrt(typing: Any, a: Any) -> Any:
    return LANES(a), _on_vectors(lambda builder, x: emit_call(builder, "llvm.sqrt.v16f32", FLOATS, x))


@intrinsic
def multiply_add(typing: Any, a: Any, b: Any, c: Any) -> Any:
    """a·b + c, with one rounding on processors that can do that."""
    return LANES(a, b, c), _on_vectors(
        lambda builder, *x: emit_call(builder, "llvm.fmuladd.v16f32", FLOATS, *x)
    )


@intrinsic
def as_integer(typing: Any, a: Any) -> Any:
    """The value of a float's bits: for a positive a, 2²³·(log₂ a + 127 − e), with e from 0 to 0.087."""
    return LANES(a), _on_vectors(lambda builder, x: builder.sitofp(builder.bitcast(x, INTS), FLOATS))


@intrinsic
def split_exponent(typing: Any, a: Any) -> Any:
    """(m, e) such that a positive a = m·2^e, with m between √½ and √2."""

    def emit(builder: Any, value: Any) -> Any:
        raw = builder.bitcast(value, INTS)
        exponent = builder.ashr(builder.sub(raw, INTS([0x3F3504F3] * WIDTH)), INTS([23] * WIDTH))
        mantissa = builder.sub(raw, builder.shl(exponent, INTS([23] * WIDTH)))
        parts = builder.bitcast(mantissa, FLOATS), builder.sitofp(exponent, FLOATS)
        return cgutils.pack_array(builder, parts)

    return types.UniTuple(LANES, 2)(a), _on_vectors(emit)


@intrinsic
def some(typing: Any, flags: Any) -> Any:
    """Whether any lane is set."""
    return types.boolean(flags), _on_vectors(emit_any)


@intrinsic
def bits(typing: Any, flags: Any) -> Any:
    """The flags as a whole number, with lane 0 in the lowest bit."""

    def emit(builder: Any, value: Any) -> Any:
        return builder.zext(builder.bitcast(as_bools(builder, value), ir.IntType(WIDTH)), ir.IntType(64))

    return types.int64(flags), _on_vectors(emit)


@intrinsic
def lane(typing: Any, lanes: Any, index: Any) -> Any:
    return types.float32(lanes, types.intp), lambda _, builder, __, values: builder.extract_element(*values)


def _check(context: Any, builder: Any, index: Any, length: Any) -> None:
    if context.enable_boundscheck:
        with builder.if_then(builder.icmp_unsigned(">=", index, length), likely=False):
            context.call_conv.return_user_exc(builder, IndexError, ("lanes are out of bounds",))


@intrinsic
def rows(typing: Any, array: Any, index: Any) -> Any:
    """`array[index]` of a contiguous (n, m, 16) float32 array, whose m rows are read and set as lanes."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        held = context.make_array(array)(context, builder, values[0])
        count, length, _ = cgutils.unpack_tuple(builder, held.shape)
        _check(context, builder, values[1], count)
        start = builder.bitcast(held.data, FLOATS.as_pointer())
        first = builder.gep(start, [builder.mul(values[1], length)])
        return cgutils.make_anonymous_struct(builder, [first, length])

    return _rows(array, types.intp), lower


def _row(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    index = context.cast(builder, values[1], signature.args[1], types.intp)
    _check(context, builder, index, builder.extract_value(values[0], 1))
    return builder.gep(builder.extract_value(values[0], 0), [index])


type_callable(operator.getitem)(lambda context: lambda held, index: LANES if held == _rows else None)
type_callable(operator.setitem)(lambda context: lambda held, index, a: types.none if held == _rows else None)


@lower_builtin(operator.getitem, _rows, types.Integer)
def _get_row(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return builder.load(_row(context, builder, signature, values), align=4)


@lower_builtin(operator.setitem, _rows, types.Integer, types.Any)
def _set_row(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    value = emit_vector(context, builder, values[2], signature.args[2])
    builder.store(value, _row(context, builder, signature, values), align=4)
    return context.get_dummy_value()


def emit_span(context: Any, builder: Any, signature: Any, values: Any, layout: ir.VectorType) -> Any:
    """A pointer to the bytes that begin at a flat offset in a contiguous uint8 array."""
    held = context.make_array(signature.args[0])(context, builder, values[0])
    for offset in (0, layout.count - 1):
        _check(context, builder, builder.add(values[1], cgutils.intp_t(offset)), held.nitems)
    return builder.bitcast(builder.gep(held.data, [values[1]]), layout.as_pointer())


@intrinsic
def load_rgb(typing: Any, array: Any, offset: Any) -> Any:
    """The red, green and blue lanes of the 48 bytes at a flat offset."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        packed = builder.load(emit_span(context, builder, signature, values, _COLOURS), align=1)
        picks = [INTS(list(range(channel, 3 * WIDTH, 3))) for channel in range(3)]
        channels = [builder.zext(builder.shuffle_vector(packed, packed, pick), INTS) for pick in picks]
        return cgutils.pack_array(builder, [builder.sitofp(channel, FLOATS) for channel in channels])

    return types.UniTuple(LANES, 3)(array, types.intp), lower


@intrinsic
def store_rgb(typing: Any, array: Any, offset: Any, red: Any, green: Any, blue: Any) -> Any:
    """The inverse of `load_rgb`, for lanes from 0 to 255, which are rounded down."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        first, second, third = (builder.trunc(builder.fptosi(each, INTS), _BYTES) for each in values[2:])
        both = ir.VectorType(INT32, 2 * WIDTH)(list(range(2 * WIDTH)))
        halves = builder.shuffle_vector(first, second, both), builder.shuffle_vector(third, third, both)
        order = ir.VectorType(INT32, 3 * WIDTH)([at % 3 * WIDTH + at // 3 for at in range(3 * WIDTH)])
        packed = builder.shuffle_vector(*halves, order)
        builder.store(packed, emit_span(context, builder, signature, values, _COLOURS), 1)
        return context.get_dummy_value()

    return types.none(array, types.intp, red, green, blue), lower


@intrinsic
def between(typing: Any, array: Any, offset: Any, bounds: Any, bounds_offset: Any) -> Any:
    """Whether all 48 bytes at a flat offset lie within 96 bytes of bounds: 48 lowest, then 48 highest."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        def load(kind: Any, start: Any, skip: int) -> Any:
            place = start[0], builder.add(start[1], cgutils.intp_t(skip))
            return builder.load(emit_span(context, builder, types.none(kind), place, _BYTES), align=1)

        outside = _BYTES(None)
        for skip in range(0, 3 * WIDTH, WIDTH):
            value = load(array, values[:2], skip)
            low, high = load(bounds, values[2:], skip), load(bounds, values[2:], skip + 3 * WIDTH)
            for pair in ((low, value), (value, high)):
                outside = builder.or_(outside, emit_call(builder, "llvm.usub.sat.v16i8", _BYTES, *pair))
        return builder.icmp_unsigned("==", builder.bitcast(outside, ir.IntType(128)), ir.IntType(128)(0))

    return types.boolean(array, types.intp, bounds, types.intp), lower


@intrinsic
def load_mask(typing: Any, array: Any, offset: Any) -> Any:
    """Which of the 16 bytes at a flat offset aren't 0."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        loaded = builder.load(emit_span(context, builder, signature, values, _BYTES), align=1)
        return as_flags(builder, builder.icmp_unsigned("!=", loaded, _BYTES(None)))

    return _flags(array, types.intp), lower


@intrinsic
def store_mask(typing: Any, array: Any, offset: Any, flags: Any) -> Any:
    """Write 16 bytes of 0 or 255 at a flat offset."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        mask = builder.sext(as_bools(builder, values[2]), _BYTES)
        builder.store(mask, emit_span(context, builder, signature, values, _BYTES), 1)
        return context.get_dummy_value()

    return types.none(array, types.intp, flags), lower


@intrinsic
def prefetch(typing: Any, array: Any, offset: Any) -> Any:
    """Fetch the line at a flat offset into the second cache. One past the array's end is harmless."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        held = context.make_array(array)(context, builder, values[0])
        address = builder.bitcast(builder.gep(held.data, [values[1]]), cgutils.voidptr_t)
        emit_call(builder, "llvm.prefetch.p0", ir.VoidType(), address, INT32(0), INT32(2), INT32(1))
        return context.get_dummy_value()

    return types.none(array, types.intp), lower
