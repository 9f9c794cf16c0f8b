"""The blobs of a mask, as objects with a box, a centroid and an area."""

from typing import NamedTuple

import numpy as np

from mogstudio.common import Array
from mogstudio.errors import InputError
from mogstudio.methods.compiling import kernel, piece

_BYTE_PLACES = np.uint64(0x0001020304050607)
"""Times 256**k, its top byte is k."""


class Blob(NamedTuple):
    """The box covers columns `x` to `x + width - 1`. The centroid is the mean of the pixels' indices."""

    x: int
    y: int
    width: int
    height: int
    centroid_x: float
    centroid_y: float
    area: int


def find_objects(mask: Array) -> list[Blob]:
    """The 8-connected blobs of a mask, in its own coordinates, from the top down."""
    return [
        Blob(int(x), int(y), int(width), int(height), centroid_x, centroid_y, int(area))
        for x, y, width, height, centroid_x, centroid_y, area in blob_table(mask).tolist()
    ]


def blob_table(mask: Array) -> Array:
    """`find_objects` as an (n, 7) array of floats. Releases the GIL."""
    if np.ndim(mask) != 2:
        raise InputError(f"A mask has the shape (height, width), not {np.shape(mask)}.")
    mask = np.asarray(mask)
    pixels = np.ascontiguousarray(mask if mask.dtype == np.uint8 else mask != 0).view(np.uint8)
    pixels.flags.writeable = False  # always, so that the kernel is compiled for one signature
    return _measure_runs(_find_runs(pixels))


@kernel
def _find_runs(mask: Array) -> Array:
    """Run-length encoding: (row, first column, column after the last) for each run of foreground."""
    height, width = mask.shape
    ends = np.empty(3 * height * ((width + 1) // 2), np.int32)
    edges = np.zeros(width // 8 * 8 + 8, np.uint8)
    words, count = edges.view(np.uint64), 0
    for y in range(height if width else 0):
        line, inner, after = mask[y], edges[1:], mask[y, 1:]
        edges[0], edges[width] = line[0] != 0, line[width - 1] != 0
        for x in range(width - 1):
            inner[x] = (line[x] != 0) != (after[x] != 0)
        # Eight columns at a time, since most have no edge.
        starting = True
        for place in range(len(words)):
            word = words[place]
            while word:
                lowest = word & (~word + np.uint64(1))
                column = 8 * place + np.int64(lowest * _BYTE_PLACES >> np.uint64(56))
                if starting:
                    ends[count], ends[count + 1] = y, column
                else:
                    ends[count + 2] = column
                    count += 3
                word, starting = word ^ lowest, not starting
    return ends[:count].reshape(count // 3, 3)


@kernel
def _measure_runs(runs: Array) -> Array:
    """Connected-component labelling by union-find over runs, then each component's box and moments."""
    parents, above = np.arange(len(runs)), 0
    for run in range(len(runs)):
        y, start, stop = runs[run, 0], runs[run, 1], runs[run, 2]
        while runs[above, 0] < y - 1 or (runs[above, 0] == y - 1 and runs[above, 2] < start):
            above += 1
        other = above
        while runs[other, 0] == y - 1 and runs[other, 1] <= stop:
            first, second = _root(parents, run), _root(parents, other)
            parents[max(first, second)] = min(first, second)
            other += 1
    blobs, rows, count = np.zeros((len(runs), 7)), np.empty(len(runs), np.int64), 0
    for run in range(len(runs)):
        y, start, stop = runs[run, 0], runs[run, 1], runs[run, 2]
        if parents[run] == run:
            rows[run], blobs[count, 0], blobs[count, 1] = count, start, y
            count += 1
        blob = blobs[rows[_root(parents, run)]]
        blob[0], blob[2], blob[3] = min(blob[0], start), max(blob[2], stop), y + 1
        blob[4] += (stop - start) * (start + stop - 1) / 2
        blob[5] += (stop - start) * y
        blob[6] += stop - start
    for row in range(count):
        blob = blobs[row]
        blob[2], blob[3] = blob[2] - blob[0], blob[3] - blob[1]
        blob[4], blob[5] = blob[4] / blob[6], blob[5] / blob[6]
        _sift_left(blobs, row)
    return blobs[:count]


@piece
def _root(parents: Array, run: int) -> int:
    while parents[run] != run:
        parents[run] = parents[parents[run]]
        run = parents[run]
    return run


@piece
def _sift_left(blobs: Array, row: int) -> None:
    """One step of an insertion sort by top, left edge and width. Blobs arrive in order of their top."""
    while row and (blobs[row, 1], blobs[row, 0], blobs[row, 2]) < (
        blobs[row - 1, 1],
        blobs[row - 1, 0],
        blobs[row - 1, 2],
    ):
        for field in range(7):
            blobs[row, field], blobs[row - 1, field] = blobs[row - 1, field], blobs[row, field]
        row -= 1
