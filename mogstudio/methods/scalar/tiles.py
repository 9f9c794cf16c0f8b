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
from mogstudio.methods.scalar.state import ALIVE

# An unpacked pixel is these 64-bit words, its fields, then slots. A slot is those words, then its fields.
PIXEL_HEADER = ("_first", "_count", "_used", "_capacity", "_now")
SLOT_HEADER = ("_next", "_removed_at", "_key")
_FIRST, _COUNT, _USED, _CAPACITY = range(4)
_NEXT, _REMOVED_AT = range(2)
_PIXEL, _SLOT = len(PIXEL_HEADER), len(SLOT_HEADER)

_CHUNK = 64
"""The pixels that go through all the frames together, while their state stays in the nearest cache."""

ENTRY = ir.FunctionType(ir.IntType(64), [ir.IntType(64)] * 7)
"""A compiled rule: (settings, pixels, stride, count, values, labels, t) to 0, or fault × 2³² + pixel."""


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
        return builder.call(function, [builder.extract_value(values[1], index) for index in range(7)])

    return types.int64(types.int64, types.UniTuple(types.int64, 7)), emit


@lane_piece
def _address(array: Array) -> int:
    return np.int64(array.ctypes.data)


@lane_piece
def _stride(tile: Tile, capacity: int) -> int:
    """An odd number of cache lines, so that neighbours don't compete for the same place in the cache."""
    words = _PIXEL + tile.pixels.shape[1] + (2 * capacity + 2) * (_SLOT + tile.components.shape[1])
    return ((words + 7) // 8 | 1) * 8


@lane_piece
def _unpack(tile: Tile, pixel: int, component: int, capacity: int, scratch: Array, at: int) -> None:
    count = tile.counts[pixel]
    scratch[at + _COUNT], scratch[at + _USED], scratch[at + _CAPACITY] = count, count, capacity
    for word in range(tile.pixels.shape[1]):
        scratch[np.uint64(at + _PIXEL + word)] = tile.pixels[pixel, word]
    link, slot = at + _FIRST, at + _PIXEL + tile.pixels.shape[1]
    for row in range(component, component + count):
        scratch[link], scratch[slot + _REMOVED_AT] = _address(scratch) + 8 * slot, ALIVE
        for word in range(tile.components.shape[1]):
            scratch[np.uint64(slot + _SLOT + word)] = tile.components[row, word]
        link, slot = slot + _NEXT, slot + _SLOT + tile.components.shape[1]
    scratch[link] = 0


@lane_piece
def _pack(scratch: Array, at: int, tile: Tile, pixel: int, component: int) -> int:
    """Returns the row of the next pixel's first component."""
    tile.counts[pixel] = scratch[at + _COUNT]
    for word in range(tile.pixels.shape[1]):
        tile.pixels[pixel, word] = scratch[np.uint64(at + _PIXEL + word)]
    link = scratch[at + _FIRST]
    while link:
        slot = (link - _address(scratch)) >> 3
        for word in range(tile.components.shape[1]):
            tile.components[component, word] = scratch[np.uint64(slot + _SLOT + word)]
        link, component = scratch[slot + _NEXT], component + 1
    return component


@kernel
def _with_room(tile: Tile, used: int, rows: int) -> Tile:
    """A copy of the first `used` components, in an array of this many rows."""
    components = np.empty((rows, tile.components.shape[1]), np.int64)
    for row in range(used):
        for word in range(components.shape[1]):
            components[row, word] = tile.components[row, word]
    return Tile(tile.counts, tile.pixels, components)


@kernel
def advance(
    entry: int,
    settings: Array,
    capacity: int,
    tile: Tile,
    frames: Array,
    labels: Array,
    first: int,
    seen: int,
    history: bool,
) -> tuple[Tile, int, int, int]:
    """Run pixels from `first` on through (n, pixels, 3) frames, and fill in their (n, pixels) labels.

    Returns the new tile, its count of components, and any fault with its frame. With `history` the tile is
    one pixel, and the new one has that pixel after each frame.
    """
    size, stride = len(tile.counts), _stride(tile, capacity)
    scratch = np.empty(min(size, _CHUNK) * stride, np.int64)
    rows = len(frames) if history else size
    new = Tile(np.empty(rows, np.int32), np.empty((rows, tile.pixels.shape[1]), np.int64), tile.components)
    read = written = packed = 0
    for pixel in range(size):
        read += tile.counts[pixel]
    new, read = _with_room(new, 0, read + read // 16), 0
    for start in range(0, size, _CHUNK):
        count = min(_CHUNK, size - start)
        for pixel in range(count):
            _unpack(tile, start + pixel, read, capacity, scratch, pixel * stride)
            read += tile.counts[start + pixel]
        for frame in range(len(frames)):
            at = frame * labels.shape[1] + first + start
            values, out = _address(frames) + 3 * at, _address(labels) + at
            arguments = _address(settings), _address(scratch), 8 * stride, count, values, out, seen + frame
            fault = _call(entry, arguments)
            if fault:
                return tile, 0, fault + start, frame
            if history or frame == len(frames) - 1:
                needed = written
                for pixel in range(count):
                    needed += scratch[pixel * stride + _COUNT]
                if needed > len(new.components):
                    new = _with_room(
                        new, written, min(2 * needed, needed * rows // (packed + count) * 9 // 8)
                    )
                for pixel in range(count):
                    written = _pack(scratch, pixel * stride, new, packed + pixel, written)
                packed += count
    if len(new.components) > written + written // 4:
        new = _with_room(new, written, written)
    return new, written, 0, 0
