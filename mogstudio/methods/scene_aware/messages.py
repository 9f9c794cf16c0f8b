"""A Potts model with two labels, solved by min-sum belief propagation.

Neighbours with different labels cost the strength of their link. Messages are exact along one row or column,
and alternating between rows and columns comes close to the best labelling of all.
"""

import numpy as np

from mogstudio.common import Array
from mogstudio.methods.compiling import kernel, lane_piece
from mogstudio.methods.simd.ops import WIDTH, fill, rows
from mogstudio.methods.simd.planes import clamp, load, store, transpose

_ROUNDS = 2
_UNMARKED, _OFF_FRAME = -1, -2


@lane_piece
def _sweep(heard: Array, links: Array, sides: Array, outside: float, carried: Array, messages: Array) -> None:
    """Fill `messages` with what each line of each tile hears from the lines before and after it.

    `sides` is (2, n): the tile before each tile, and the one after.
    """
    for tile in range(len(heard)):
        own, link, result, before = rows(heard, tile), rows(links, tile), rows(messages, tile), sides[0, tile]
        message = rows(carried, before)[0] if before >= 0 else fill(outside if before == _UNMARKED else 0.0)
        for line in range(WIDTH):
            result[line] = message
            message = clamp(message + own[line], 0 - link[line], link[line])
        rows(carried, tile)[0] = message
    for tile in range(len(heard) - 1, -1, -1):
        own, link, result, after = rows(heard, tile), rows(links, tile), rows(messages, tile), sides[1, tile]
        total = rows(carried, after)[0] if after >= 0 else fill(outside if after == _UNMARKED else 0.0)
        for line in range(WIDTH - 1, -1, -1):
            message = clamp(total, 0 - link[line], link[line])
            result[line] = result[line] + message
            total = message + own[line]
        rows(carried, tile)[0] = total


@lane_piece
def _add(a: Array, b: Array, tile: int, total: Array) -> None:
    for line in range(WIDTH):
        rows(total, tile)[line] = rows(a, tile)[line] + rows(b, tile)[line]


@kernel
def min_sum(
    evidence: Array, across: Array, down: Array, marks: Array, outside: float, beliefs: Array
) -> None:
    """Fill the marked tiles of `beliefs` with each pixel's evidence plus what its neighbours tell it.

    `across` and `down` are the links to the next pixel, and `outside` is what unmarked tiles say.
    """
    tall, wide = marks.shape
    width, count = wide * WIDTH, 0
    numbers, firsts = np.full((tall + 2, wide + 2), _OFF_FRAME), np.empty(marks.size, np.int64)
    for row in range(tall):
        for column in range(wide):
            numbers[row + 1, column + 1] = count if marks[row, column] else _UNMARKED
            if marks[row, column]:
                firsts[count] = (row * width + column) * WIDTH
                count += 1
    shape = count, WIDTH, WIDTH
    own = np.empty(shape, np.float32)
    heard = np.empty(shape, np.float32)
    messages = np.empty(shape, np.float32)
    row_links, column_links = np.empty(shape, np.float32), np.empty(shape, np.float32)
    carried, spare = np.empty((count, 1, WIDTH), np.float32), np.empty((1, WIDTH, WIDTH), np.float32)
    row_sides, column_sides = np.empty((2, count), np.int64), np.empty((2, count), np.int64)
    for tile in range(count):
        row, column = firsts[tile] // WIDTH // width + 1, firsts[tile] // WIDTH % width + 1
        row_sides[0, tile], row_sides[1, tile] = numbers[row, column - 1], numbers[row, column + 1]
        column_sides[0, tile], column_sides[1, tile] = numbers[row - 1, column], numbers[row + 1, column]
        for line in range(WIDTH):
            offset = firsts[tile] + line * width
            rows(own, tile)[line] = load(evidence, offset)
            rows(row_links, tile)[line] = load(across, offset)
            rows(column_links, tile)[line] = load(down, offset)
            rows(messages, tile)[line] = 0
        transpose(row_links, tile, spare)
    for _ in range(_ROUNDS):
        for tile in range(count):
            _add(own, messages, tile, heard)
            transpose(heard, tile, spare)
        _sweep(heard, row_links, row_sides, outside, carried, messages)
        for tile in range(count):
            transpose(messages, tile, spare)
            _add(own, messages, tile, heard)
        _sweep(heard, column_links, column_sides, outside, carried, messages)
    for tile in range(count):
        for line in range(WIDTH):
            store(beliefs, firsts[tile] + line * width, rows(heard, tile)[line] + rows(messages, tile)[line])
