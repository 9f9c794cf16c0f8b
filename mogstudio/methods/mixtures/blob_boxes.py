"""The boxes of a mask's 8-connected blobs, found from its runs of foreground."""

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from mogstudio.common import Array
from mogstudio.methods.compiling import lane_piece, piece
from mogstudio.methods.simd.ops import WIDTH, bits, load_mask

# Columns of a run. It ends just before STOP.
ROW, START, STOP = range(3)
_LEFT, _RIGHT, _BOTTOM, _AREA = range(4)


@piece
def find_runs(mask: Array) -> tuple[Array, int]:
    """The (n, 3) runs in reading order, and the pixels in them."""
    height, width = mask.shape
    runs = np.empty((height * (width // 2 + 1), 3), np.int32)  # pages that stay unused cost nothing
    count = area = 0
    for y in range(height):
        inside = 0
        for x in range(0, width + 1, 2 * WIDTH):
            pattern = _pattern(mask, y, x) | _pattern(mask, y, x + WIDTH) << WIDTH
            edges = (pattern ^ (pattern << 1 | inside)) & 0xFFFFFFFF
            while edges:
                edge = x + trailing_zeros(edges)
                runs[count, ROW], runs[count, START + inside] = y, edge
                area += edge if inside else -edge
                count, inside = count + inside, 1 - inside
                edges &= edges - 1
    return runs[:count], area


@lane_piece
def _pattern(mask: Array, y: int, x: int) -> int:
    """16 pixels as bits, with none set past the row's end."""
    width = mask.shape[1]
    if x + WIDTH <= width:
        return bits(load_mask(mask, y * width + x))
    pattern = 0
    for column in range(x, width):
        pattern |= (mask[y, column] != 0) << (column - x)
    return pattern


@piece
def blob_boxes(runs: Array, min_area: int) -> Array:
    """Left, top, right and bottom of each blob of at least `min_area` pixels, from the top down."""
    parents, extents = np.empty(len(runs), np.int32), np.empty((len(runs), 4), np.int32)
    above = 0
    for run in range(len(runs)):
        y, start, stop = runs[run, ROW], runs[run, START], runs[run, STOP]
        parents[run] = root = run
        extents[run, _LEFT], extents[run, _RIGHT] = start, stop
        extents[run, _BOTTOM], extents[run, _AREA] = y + 1, stop - start
        while runs[above, ROW] < y - 1 or (runs[above, ROW] == y - 1 and runs[above, STOP] < start):
            above += 1
        touching = above
        while runs[touching, ROW] < y and runs[touching, START] <= stop:
            other = touching
            while parents[other] != other:
                parents[other] = parents[parents[other]]
                other = parents[other]
            if other != root:
                root, joined = min(root, other), max(root, other)
                parents[joined] = parents[run] = root
                extents[root, _LEFT] = min(extents[root, _LEFT], extents[joined, _LEFT])
                extents[root, _RIGHT] = max(extents[root, _RIGHT], extents[joined, _RIGHT])
                extents[root, _BOTTOM] = y + 1
                extents[root, _AREA] += extents[joined, _AREA]
            touching += 1

    boxes, count = np.empty((len(runs), 4), np.int32), 0
    for run in range(len(runs)):
        if parents[run] == run and extents[run, _AREA] >= min_area:
            boxes[count, 0], boxes[count, 1] = extents[run, _LEFT], runs[run, ROW]
            boxes[count, 2], boxes[count, 3] = extents[run, _RIGHT], extents[run, _BOTTOM]
            count += 1
    return boxes[:count]
