"""A group's list of components: ordering it, adding to it and dropping from it."""

from mogstudio.methods.compiling import lane_piece
from mogstudio.methods.mixtures.gaussians import Colour, score
from mogstudio.methods.mixtures.layout import (
    AHEAD,
    BORN,
    COUNT,
    END,
    FIRST_FREE,
    FREE_COUNT,
    MEAN,
    SCORE,
    SHARE,
    VARIANCE,
    WEIGHT,
    Config,
    Pool,
)
from mogstudio.methods.simd.ops import Flags, Lanes, fill, rows, some, where


@lane_piece
def rank(pool: Pool, group: int, wanted: Flags, config: Config) -> int:
    """Fill in SCORE and AHEAD (Eq. 9) for the wanted lanes, and return how many slots those use."""
    depth, index = 0, group
    while index != END:
        slab, scratch = rows(pool.slabs, index), rows(pool.scratch, depth)
        if not some(wanted & (slab[WEIGHT] > 0)):
            break
        scratch[SCORE], scratch[SHARE] = score(slab, config), slab[WEIGHT]
        ahead = fill(0)
        for slot in range(depth):
            older = rows(pool.scratch, slot)
            outranked = older[SCORE] >= scratch[SCORE]
            ahead += where(outranked, older[SHARE], 0)
            older[AHEAD] += where(outranked, 0, slab[WEIGHT])
        scratch[AHEAD] = ahead
        depth, index = depth + 1, pool.links[index]
    return depth


@lane_piece
def compact(pool: Pool, group: int) -> Lanes:
    """Close the gaps that zeroed weights left. Returns the sum of the weights."""
    filled, total, slot, index = fill(0), fill(0), 0, group
    while index != END:
        slab = rows(pool.slabs, index)
        present = slab[WEIGHT] > 0
        total += slab[WEIGHT]
        moving = present & (filled < slot)
        target_slot, target_index, waiting = 0, group, moving
        while some(waiting):
            arriving = waiting & (filled == target_slot)
            if some(arriving):
                target = rows(pool.slabs, target_index)
                for row in range(pool.slabs.shape[1]):
                    target[row] = where(arriving, slab[row], target[row])
            waiting &= ~arriving
            target_slot, target_index = target_slot + 1, pool.links[target_index]
        slab[WEIGHT] = where(moving, 0, slab[WEIGHT])
        filled += where(present, 1, 0)
        slot, index = slot + 1, pool.links[index]
    return total


@lane_piece
def release_empty(pool: Pool, group: int) -> None:
    """Give the slabs that no lane uses back to the pool."""
    last = group
    while pool.links[last] != END:
        index = pool.links[last]
        if some(rows(pool.slabs, index)[WEIGHT] > 0):
            last = index
        else:
            pool.links[last], pool.links[index] = pool.links[index], pool.header[FIRST_FREE]
            pool.header[FIRST_FREE] = index
            pool.header[FREE_COUNT] += 1


@lane_piece
def append(
    pool: Pool, group: int, waiting: Flags, x: Colour, weight: Lanes, seen: int, config: Config
) -> None:
    """Give each waiting lane a new component at x, in its first empty slot."""
    index = group
    while True:
        slab = rows(pool.slabs, index)
        arriving = waiting & (slab[WEIGHT] == 0)
        if some(arriving):
            slab[BORN] = where(arriving, seen, slab[BORN])
            slab[COUNT] = where(arriving, 1, slab[COUNT])
            slab[WEIGHT] = where(arriving, weight, slab[WEIGHT])
            for channel in range(3):
                slab[MEAN + channel] = where(arriving, x[channel], slab[MEAN + channel])
            for row in range(VARIANCE, pool.slabs.shape[1]):
                slab[row] = where(arriving, config.new_variance, slab[row])
            waiting &= ~arriving
            if not some(waiting):
                return
        if pool.links[index] == END:
            taken = pool.header[FIRST_FREE]
            pool.header[FIRST_FREE] = pool.links[taken]
            pool.header[FREE_COUNT] -= 1
            pool.links[index], pool.links[taken] = taken, END
            for row in range(pool.slabs.shape[1]):
                rows(pool.slabs, taken)[row] = 0 if row == WEIGHT else 1
        index = pool.links[index]
