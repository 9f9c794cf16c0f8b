"""A mask's 8-connected blobs, found from its runs of foreground. These are pieces for kernels."""

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from mogstudio.common import Array
from mogstudio.methods.compiling import lane_piece, piece
from mogstudio.methods.simd.ops import WIDTH, bits, load_mask

# Columns of a run. It ends just before STOP.
ROW, START, STOP = range(3)
# Columns of a blob. It ends just before RIGHT and BOTTOM. The sums are of its pixels' indices.
LEFT, TOP, RIGHT, BOTTOM, SUM_X, SUM_Y, AREA = range(7)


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
def measure_blobs(runs: Array, min_area: int) -> Array:
    """The (n, 7) blobs of at least `min_area` pixels, in the order of their first runs."""
    parents = _join_runs(runs)
    blobs, places, count = np.empty((len(runs), 7), np.int64), np.empty(len(runs), np.int32), 0
    for run in range(len(runs)):
        y, start, stop = runs[run, ROW], runs[run, START], runs[run, STOP]
        if parents[run] == run:
            places[run], blobs[count, LEFT], blobs[count, TOP] = count, start, y
            for column in range(RIGHT, AREA + 1):
                blobs[count, column] = 0
            count += 1
        at = places[run] = places[parents[run]]
        blobs[at, LEFT], blobs[at, RIGHT] = min(blobs[at, LEFT], start), max(blobs[at, RIGHT], stop)
        blobs[at, BOTTOM] = y + 1
        blobs[at, SUM_X] += (stop - start) * (start + stop - 1) // 2
        blobs[at, SUM_Y] += (stop - start) * y
        blobs[at, AREA] += stop - start
    kept = 0
    for at in range(count):
        if blobs[at, AREA] >= min_area:
            for column in range(AREA + 1):
                blobs[kept, column] = blobs[at, column]
            kept += 1
    return blobs[:kept]


@piece
def _join_runs(runs: Array) -> Array:
    """Union-find. A run's parent is an earlier run of its blob, and a blob's first run is its own parent."""
    parents, above = np.empty(len(runs), np.int32), 0
    for run in range(len(runs)):
        y, start, stop = runs[run, ROW], runs[run, START], runs[run, STOP]
        parents[run] = root = run
        while runs[above, ROW] < y - 1 or (runs[above, ROW] == y - 1 and runs[above, STOP] < start):
            above += 1
        touching = above
        while runs[touching, ROW] < y and runs[touching, START] <= stop:
            other = touching
            while parents[other] != other:
                parents[other] = parents[parents[other]]
                other = parents[other]
            root, joined = min(root, other), max(root, other)
            parents[joined] = parents[run] = root
            touching += 1
    return parents
