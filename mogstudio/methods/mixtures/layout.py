"""The names of the fields in the kernels' arrays.

A *group* is 16 neighbouring pixels. A *slab* holds one component for each of them, as rows of 16 floats. A
group's slabs form a linked list that starts at the group's own index, and a slab's place in it is its *slot*.
Each pixel keeps its components in the first slots, oldest first; a weight of 0 means that a slot is empty.
"""

from typing import Any, NamedTuple

import numpy as np

from mogstudio.common import Array

# Rows of a slab. MEAN is three rows, and VARIANCE is one or three.
BORN, COUNT, WEIGHT, MEAN, VARIANCE = 0, 1, 2, 3, 6

# Rows of a group's episodes: the frames left to learn, and how many components the last episode kept.
REMAINING, KEPT = 0, 1

# Rows of a slot's scratch space.
MATCHED = 0  # its weight if it matched, else 0
MERIT = 1  # what decides between several matches
SCORE = 2  # rises with w/σ
AHEAD = 3  # the sum of the weights that outrank it
SHARE = 4  # a copy of its weight
SCRATCH_ROWS = 5

# A band's header: the free list, the replacements made for want of room, and where a replay is to go on.
FIRST_FREE, FREE_COUNT, REPLACEMENTS, NEXT_TILE, NEXT_FRAME, LOGGED = range(6)

# Columns of the log, which has a line for each component of a probed pixel: its slab's rows, then these.
LOG_SCRATCH = VARIANCE + 3
LOG_MEMBER = LOG_SCRATCH + SCRATCH_ROWS
LOG_COLUMNS = LOG_MEMBER + 1

# Rows of a summary.
SUMMARY_K, SUMMARY_SIGMA, SUMMARY_MEAN, SUMMARY_ROWS = 0, 1, 2, 5

TILE = 16
"""The groups that go through a block of frames together, while their slabs stay in the nearest cache."""

BOUNDS = 96
"""The bytes of a group's bounds: 16 lowest colours that match, then 16 highest."""

RESTING = 1 << 16
"""In a group's `labels`, above its 16 last ones: it is at rest, and its `bounds` are current."""

END = 2**32 - 1
"""The link of a last slab."""

RATES = ("alpha", "lee", "density")
ALPHA_RATE, LEE_RATE, DENSITY_RATE = range(3)

CONFIG = np.dtype(
    [
        ("seen", np.int64),  # frames before this block
        ("learn_until", np.int64),
        ("rank_until", np.int64),  # B follows every frame of an episode until this many are seen
        ("rate", np.int64),
        ("capacity", np.float32),
        ("alpha", np.float32),
        ("decay", np.float32),  # of the weights that didn't match
        ("threshold", np.float32),
        ("surely_background", np.float32),  # a heavier component is in B whatever its rank
        ("new_variance", np.float32),
        ("least_variance", np.float32),
        ("gate", np.float32),  # squared, as a multiple of the variance
        ("least_gate", np.float32),  # squared
        ("episode", np.float32),
        ("spherical", np.bool_),
        ("episodic", np.bool_),
        ("restless", np.bool_),  # episodes run back to back
    ],
    align=True,
)
Config = Any
"""One record of CONFIG: the numbers that make the kernel one of the three methods."""

NOTE = np.dtype(
    [
        ("learning", np.bool_),
        ("chosen", np.int16),  # the slot that learnt, or -1
        ("replaced", np.int16),  # the slot that made room, or -1
        ("remaining", np.int16),
        ("unpruned", np.int16),  # lines logged just before an episode's end, else 0
        ("k", np.int16),  # lines logged after the frame
        ("rate", np.float32),
        ("gained", np.float32),  # the weight of the match or newcomer, before normalising
        ("total", np.float32),
    ],
    align=True,
)
"""What the kernel decided for a probed pixel in one frame."""


class Pool(NamedTuple):
    """One band's arrays, as the pieces of a kernel pass them on."""

    slabs: Array
    links: Array
    episodes: Array
    bounds: Array
    labels: Array
    scratch: Array
    header: Array
