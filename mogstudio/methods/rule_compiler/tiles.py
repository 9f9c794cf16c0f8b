"""Taking a tile of pixels through a block of frames. These kernels serve every rule.

At rest a tile is packed, so that memory follows the components in use, and is never changed, so that a
checkpoint is a reference to it. A few pixels at a time are unpacked into linked lists for the rule.
"""

from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from mogstudio.common import Array
from mogstudio.methods.compiling import kernel, lane_piece
from mogstudio.methods.rule_compiler.state import ALIVE
from mogstudio.methods.simd.ops import prefetch

# An unpacked pixel is these 64-bit words, its fields, then slots. A slot is those words, then its fields.
PIXEL_HEADER = ("_first", "_count", "_used", "_capacity", "_sorts", "_now")
SLOT_HEADER = ("_next", "_removed_at", "_key")
_FIRST, _COUNT, _USED, _CAPACITY, _SORTS = range(5)
_NEXT, _REMOVED_AT = range(2)
_PIXEL, _SLOT = len(PIXEL_HEADER), len(SLOT_HEADER)

_CHUNK = 64
"""The pixels that go through all the frames together, while their state stays in the nearest cache."""

ENTRY = ir.FunctionType(ir.IntType(64), [ir.IntType(64)] * 9)
"""A compiled rule: from (settings, pixels, stride, count, values, labels, t, the table of planes, the first
pixel's index) to 0, or to fault × 2³² + pixel."""


class Tile(NamedTuple):
    counts: Array
    """How many components each pixel has."""
    pixels: Array
    components: Array
    """The first pixel's, then the second's, and so on."""


@intrinsic
def _call(_: Any, address: Any, arguments: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        function = builder.inttoptr(values[0], ENTRY.as_pointer())
        return builder.call(function, [builder.extract_value(values[1], index) for index in range(9)])

    return types.int64(types.int64, types.UniTuple(types.int64, 9)), emit


@intrinsic(prefer_literal=True)
def _move(_: Any, target: Any, source: Any, size: Any) -> Any:
    """Copy a constant number of bytes between two addresses."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        piece = ir.VectorType(ir.IntType(8), size.literal_value).as_pointer()
        to, origin = (builder.inttoptr(each, piece) for each in values[:2])
        builder.store(builder.load(origin, align=8), to, align=8)

    return types.none(types.int64, types.int64, size), emit


@lane_piece
def _copy(target: int, source: int, words: int) -> None:
    """Most records take two moves, which may overlap. A loop over their words would cost far more."""
    end = 8 * words
    if words >= 4:
        while end > 64:
            end -= 32
            _move(target + end, source + end, 32)
        _move(target, source, 32)
        _move(target + end - 32, source + end - 32, 32)
    elif words >= 2:
        _move(target, source, 16)
        _move(target + end - 16, source + end - 16, 16)
    elif words:
        _move(target, source, 8)


@lane_piece
def _row(array: Array, index: int) -> int:
    return _address(array) + 8 * index * array.shape[1]


@lane_piece
def _address(array: Array) -> Any:
    return np.int64(array.ctypes.data)


@lane_piece
def _stride(tile: Tile, capacity: int) -> int:
    """An odd number of cache lines, so that neighbours don't compete for the same place in the cache."""
    words = _PIXEL + tile.pixels.shape[1] + (2 * capacity + 2) * (_SLOT + tile.components.shape[1])
    return ((words + 7) // 8 | 1) * 8


@lane_piece
def _unpack(tile: Tile, first: int, count: int, row: int, capacity: int, scratch: Array) -> int:
    """`count` pixels, whose components begin at `row`. Returns the row after theirs."""
    stride, own, each = _stride(tile, capacity), tile.pixels.shape[1], tile.components.shape[1]
    for pixel in range(count):
        at, size = pixel * stride, tile.counts[first + pixel]
        scratch[at + _COUNT], scratch[at + _USED], scratch[at + _CAPACITY] = size, size, capacity
        scratch[at + _SORTS] = 0
        _copy(_address(scratch) + 8 * (at + _PIXEL), _row(tile.pixels, first + pixel), own)
        link, slot = at + _FIRST, at + _PIXEL + own
        for _ in range(size):
            scratch[link], scratch[slot + _REMOVED_AT] = _address(scratch) + 8 * slot, ALIVE
            _copy(_address(scratch) + 8 * (slot + _SLOT), _row(tile.components, row), each)
            link, slot, row = slot + _NEXT, slot + _SLOT + each, row + 1
        scratch[link] = 0
    return row


@lane_piece
def _pack(tile: Tile, first: int, count: int, row: int, capacity: int, scratch: Array) -> int:
    """The inverse of `_unpack`."""
    stride, own, each = _stride(tile, capacity), tile.pixels.shape[1], tile.components.shape[1]
    for pixel in range(count):
        at = pixel * stride
        tile.counts[first + pixel], link = scratch[at + _COUNT], scratch[at + _FIRST]
        _copy(_row(tile.pixels, first + pixel), _address(scratch) + 8 * (at + _PIXEL), own)
        while link:
            _copy(_row(tile.components, row), link + 8 * _SLOT, each)
            link, row = scratch[((link - _address(scratch)) >> 3) + _NEXT], row + 1
    return row


@kernel
def _with_room(tile: Tile, used: int, rows: int) -> Tile:
    """A copy of the first `used` components, in an array of this many rows."""
    components = np.empty((rows, tile.components.shape[1]), np.int64)
    _copy(_address(components), _address(tile.components), used * components.shape[1])
    return Tile(tile.counts, tile.pixels, components)


@kernel
def gather_field(pixels: Array, offset: int, plane: Array) -> None:
    """Copy one field, as bytes, from each row of `pixels` to that of `plane`. NumPy takes far longer."""
    for pixel in range(len(pixels)):
        for byte in range(plane.shape[1]):
            plane[pixel, byte] = pixels[pixel, np.uint64(offset + byte)]


@kernel
def advance_in_place(
    entry: int,
    settings: Array,
    pixels: Array,
    frames: Array,
    labels: Array,
    first: int,
    seen: int,
    table: int,
) -> tuple[int, int]:
    """As `advance`, for pixels without components. They need no headers, so they run as they lie."""
    state = _address(pixels) - 8 * _PIXEL, 8 * pixels.shape[1], len(pixels)
    for frame in range(len(frames)):
        at = frame * labels.shape[1] + first
        values, out = _address(frames) + 3 * at, _address(labels) + at
        fault = _call(entry, (_address(settings), *state, values, out, seen + frame, table, first))
        if fault:
            return fault, frame
    return 0, 0


@kernel
def advance(
    entry: int,
    settings: Array,
    capacity: int,
    counts: Array,
    pixels: Array,
    components: Array,
    frames: Array,
    labels: Array,
    first: int,
    seen: int,
    table: int,
    history: bool,
) -> tuple[Array, Array, Array, int, int]:
    """Run pixels from `first` on through (n, pixels, 3) frames, and fill in their (n, pixels) labels.

    Returns the new tile's arrays, and any fault with its frame. With `history` the tile is
    one pixel, and the new one has that pixel after each frame.
    """
    tile = Tile(counts, pixels, components)  # Numba takes long to recognise a named tuple from Python
    size, stride = len(tile.counts), _stride(tile, capacity)
    scratch = np.empty(min(size, _CHUNK) * stride, np.int64)
    rows = len(frames) if history else size
    new = Tile(np.empty(rows, np.int32), np.empty((rows, tile.pixels.shape[1]), np.int64), tile.components)
    read = written = packed = 0
    for pixel in range(size):
        read += counts[pixel]
    new, read = _with_room(new, 0, read + read // 16), 0
    for start in range(0, size, _CHUNK):
        count = min(_CHUNK, size - start)
        read = _unpack(tile, start, count, read, capacity, scratch)
        for frame in range(len(frames)):
            at = frame * labels.shape[1] + first + start
            ahead = at + labels.shape[1] if frame + 1 < len(frames) else first + start + _CHUNK
            for line in range(4):
                prefetch(frames, 3 * ahead + 64 * line)
            prefetch(labels, ahead + 63)
            values, out = _address(frames) + 3 * at, _address(labels) + at
            arguments = _address(settings), _address(scratch), 8 * stride, count, values, out, seen + frame
            fault = _call(entry, (*arguments, table, first + start))
            if fault:
                return counts, pixels, components, fault + start, frame
            if history or frame == len(frames) - 1:
                needed = written
                for pixel in range(count):
                    needed += scratch[pixel * stride + _COUNT]
                if needed > len(new.components):
                    new = _with_room(
                        new, written, min(2 * needed, needed * rows // (packed + count) * 9 // 8)
                    )
                written = _pack(new, packed, count, written, capacity, scratch)
                packed += count
    if len(new.components) > written + written // 4:
        new = _with_room(new, written, written)
    return new.counts, new.pixels, new.components[:written], 0, 0
