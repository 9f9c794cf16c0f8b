"""Lanes to and from image planes of uint8, int16 or float32, at any flat offset.

A picture is a (3, H, W) uint8 array of luma and two chromas. H is a multiple of 16, and W of 32.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from mogstudio.common import Array
from mogstudio.methods.compiling import lane_piece
from mogstudio.methods.simd.llvm import FLOATS, INTS, emit_call
from mogstudio.methods.simd.ops import LANES, WIDTH, Lanes, emit_span, emit_vector, larger, smaller

Colour = tuple[Lanes, Lanes, Lanes]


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


@lane_piece
def load_colour(picture: Array, offset: int) -> Colour:
    """Luma, and chromas around zero. They miss zero slightly, so that no mean decays into denormals."""
    area = picture.shape[1] * picture.shape[2]
    luma, red, blue = load(picture, offset), load(picture, area + offset), load(picture, 2 * area + offset)
    return luma + 0.001, red - 127.999, blue - 127.999


@lane_piece
def difference(a: Colour, b: Colour) -> Colour:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@lane_piece
def contrast(step: Colour) -> Lanes:
    """The size of a colour difference. Chroma counts double, as cameras record it more faintly."""
    return fabs(step[0]) + 2 * (fabs(step[1]) + fabs(step[2]))


@lane_piece
def gradient(picture: Array, offset: int) -> tuple[Lanes, Lanes, Lanes]:
    """Luma's central differences across and down, and the mean of the four neighbours."""
    width, area = picture.shape[2], picture.shape[1] * picture.shape[2]
    left, right = load(picture, max(offset - 1, 0)), load(picture, min(offset + 1, area - WIDTH))
    above = load(picture, offset - width if offset >= width else offset)
    below = load(picture, offset + width if offset + width < area else offset)
    return right - left, below - above, (left + right + above + below) * 0.25
