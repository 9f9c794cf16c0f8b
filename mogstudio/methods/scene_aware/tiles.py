"""Squares of 16 pixels a side. Most hold nothing of interest, and the costlier steps pass them by."""

import numpy as np

from mogstudio.common import Array
from mogstudio.methods.compiling import kernel
from mogstudio.methods.simd.ops import WIDTH, fill, lane, larger, some
from mogstudio.methods.simd.planes import load


def no_tiles(plane: Array) -> Array:
    return np.zeros((plane.shape[0] // WIDTH, plane.shape[1] // WIDTH), np.uint8)


@kernel
def mark_tiles(plane: Array, least: int, marks: Array) -> None:
    """Mark the tiles whose positive values add up to `least`, and the neighbours that those values touch."""
    tall, wide = marks.shape
    width = wide * WIDTH
    for row in range(tall):
        for column in range(wide):
            first, columns = (row * width + column) * WIDTH, fill(0.0)
            for line in range(WIDTH):
                columns += larger(load(plane, first + line * width), 0)
            if not some(columns > 0):
                continue
            total = 0.0
            for i in range(WIDTH):
                total += lane(columns, i)
            if total >= least:
                marks[row, column] = 1
                marks[row, max(column - 1, 0)] |= lane(columns, 0) > 0
                marks[row, min(column + 1, wide - 1)] |= lane(columns, WIDTH - 1) > 0
                marks[max(row - 1, 0), column] |= some(load(plane, first) > 0)
                marks[min(row + 1, tall - 1), column] |= some(load(plane, first + (WIDTH - 1) * width) > 0)
