"""Lanes to and from image planes of uint8, int16 or float32, at any flat offset."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from mogstudio.common import Array
from mogstudio.methods.compiling import lane_piece
from mogstudio.methods.simd.llvm import FLOATS, INTS, emit_call
from mogstudio.methods.simd.ops import LANES, WIDTH, Lanes, emit_span, emit_vector, larger, rows, smaller

_HALF = WIDTH // 2
RAMP = np.arange(WIDTH, dtype=np.float32)
"""Each lane's number."""


def _as_lanes(builder: Any, values: Any, dtype: Any) -> Any:
    if dtype == types.float32:
        return values
    return builder.sitofp((builder.sext if dtype.signed else builder.zext)(values, INTS), FLOATS)


def _loader(stride: int) -> Any:
    def load(typing: Any, plane: Any, offset: Any) -> Any:
        def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            layout = ir.VectorType(context.get_data_type(plane.dtype), stride * WIDTH)
            run = builder.load(emit_span(context, builder, signature, values, layout), align=1)
            picked = builder.shuffle_vector(run, run, INTS(list(range(0, layout.count, stride))))
            return _as_lanes(builder, picked, plane.dtype)

        return LANES(plane, types.intp), lower

    return intrinsic(load)


load = _loader(1)
load_alternate = _loader(2)
"""Every second one of 32 values."""


@intrinsic
def store(typing: Any, plane: Any, offset: Any, lanes: Any) -> Any:
    """Whole numbers are cut toward zero, and must fit the plane's type."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        layout = ir.VectorType(context.get_data_type(plane.dtype), WIDTH)
        value = emit_vector(context, builder, values[2], lanes)
        if plane.dtype != types.float32:
            value = builder.trunc(builder.fptosi(value, INTS), layout)
        builder.store(value, emit_span(context, builder, signature, values, layout), align=1)
        return context.get_dummy_value()

    return types.none(plane, types.intp, lanes), lower


@intrinsic
def look_up(typing: Any, table: Any, indices: Any) -> Any:
    """Each lane's entry of a float32 table."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        first = context.make_array(table)(context, builder, values[0]).data
        whole, entries = builder.fptosi(values[1], INTS), FLOATS(None)
        for lane in map(ir.IntType(32), range(WIDTH)):
            entry = builder.load(builder.gep(first, [builder.extract_element(whole, lane)]))
            entries = builder.insert_element(entries, entry, lane)
        return entries

    return LANES(table, LANES), lower


@intrinsic
def interleave(typing: Any, a: Any, b: Any) -> Any:
    """a₀ b₀ a₁ b₁ …, as two lanes."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        order = [place // 2 + place % 2 * WIDTH for place in range(2 * WIDTH)]
        halves = [builder.shuffle_vector(*values, INTS(part)) for part in (order[:WIDTH], order[WIDTH:])]
        return cgutils.pack_array(builder, halves)

    return types.UniTuple(LANES, 2)(LANES, LANES), lower


def _unary(name: str) -> Any:
    def unary(typing: Any, lanes: Any) -> Any:
        return LANES(LANES), lambda _, builder, __, values: emit_call(builder, name, FLOATS, *values)

    return intrinsic(unary)


fabs = _unary("llvm.fabs.v16f32")
floor = _unary("llvm.floor.v16f32")


@lane_piece
def clamp(value: Lanes, low: Lanes, high: Lanes) -> Lanes:
    return smaller(larger(value, low), high)


def _reduction(combine: Any) -> Any:
    """Lanes are combined in pairs, in a fixed order, so every processor rounds alike."""

    def lower(_: Any, builder: Any, __: Any, values: Any) -> Any:
        (value,) = values
        for step in (8, 4, 2, 1):
            partner = builder.shuffle_vector(value, value, INTS([place ^ step for place in range(WIDTH)]))
            value = combine(builder, value, partner)
        return builder.extract_element(value, ir.IntType(32)(0))

    def reduction(typing: Any, lanes: Any) -> Any:
        return types.float32(LANES), lower

    return intrinsic(reduction)


total = _reduction(ir.IRBuilder.fadd)
lowest = _reduction(lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b))
highest = _reduction(lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))


@lane_piece
def transpose(tiles: Array, index: int, spare: Array) -> None:
    """Transpose one of (n, 16, 16) tiles in place, by four perfect shuffles of its rows."""
    source, target = rows(tiles, index), rows(spare, 0)
    for _ in range(4):
        for line in range(_HALF):
            low, high = interleave(source[line], source[line + _HALF])
            target[2 * line] = low
            target[2 * line + 1] = high
        source, target = target, source
