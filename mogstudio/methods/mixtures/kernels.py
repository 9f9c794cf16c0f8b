"""The compiled entry points. `layout` describes their arrays."""

from mogstudio.common import Array
from mogstudio.methods.compiling import kernel, lane_piece
from mogstudio.methods.mixtures.components import rank
from mogstudio.methods.mixtures.gaussians import grey_sigma, score
from mogstudio.methods.mixtures.layout import (
    AHEAD,
    BOUNDS,
    COUNT,
    END,
    FREE_COUNT,
    KEPT,
    LOG_MEMBER,
    LOG_SCRATCH,
    LOGGED,
    MEAN,
    NEXT_FRAME,
    NEXT_TILE,
    REPLACEMENTS,
    RESTING,
    SCRATCH_ROWS,
    SUMMARY_K,
    SUMMARY_MEAN,
    SUMMARY_SIGMA,
    TILE,
    VARIANCE,
    WEIGHT,
    Config,
    Pool,
)
from mogstudio.methods.mixtures.update import follows_rank, prune, step
from mogstudio.methods.simd.ops import (
    WIDTH,
    Flags,
    between,
    bits,
    fill,
    lane,
    load_rgb,
    prefetch,
    rows,
    some,
    sqrt,
    store_mask,
    where,
)

_FRAMES_AHEAD = 2
_GROUPS_AHEAD = 8


@kernel
def replay(
    pool: Pool,
    configs: Array,
    frames: Array,
    masks: Array,
    replacements: Array,
    first_pixel: int,
    overlap: int,
    notes: Array,
    log: Array,
) -> bool:
    """Take one band through (n, pixels, 3) frames, tile by tile, and write its part of the (n, pixels) masks.

    `replacements` counts, for each frame, the components dropped for want of room. The band's last group
    repeats `overlap` pixels of the one before. Unless `notes` is empty, the band is one pixel, whose history
    goes there and into `log`. Returns False if it stopped for want of free slabs.
    """
    config, labels, header = configs[0], pool.labels, pool.header
    groups, (count, pixels) = len(labels), masks.shape
    for tile in range(header[NEXT_TILE], groups, TILE):
        for frame in range(header[NEXT_FRAME], count):
            if header[FREE_COUNT] < TILE:
                header[NEXT_TILE], header[NEXT_FRAME] = tile, frame
                return False
            seen = config.seen + frame
            for group in range(tile, min(tile + TILE, groups)):
                at = frame * pixels + min(first_pixel + group * WIDTH, pixels - WIDTH)
                if frame + _FRAMES_AHEAD < count:
                    prefetch(frames, 3 * (at + _FRAMES_AHEAD * pixels))
                    prefetch(masks, at + _FRAMES_AHEAD * pixels)
                if frame == 0 and group + _GROUPS_AHEAD < groups:
                    _prefetch_group(pool, group + _GROUPS_AHEAD)
                resting = labels[group] == RESTING and not len(notes)
                if resting and between(frames, 3 * at, pool.bounds, group * BOUNDS):
                    store_mask(masks, at, fill(False))
                    continue
                labels[group] = 0
                colours = load_rgb(frames, 3 * at)
                foreground, full, ending = step(pool, group, colours, seen, config, notes, frame)
                store_mask(masks, at, foreground)
                labels[group] |= bits(foreground)
                replaced = bits(full) >> (overlap if group == groups - 1 else 0)
                while replaced:
                    header[REPLACEMENTS] += 1
                    replacements[frame] += 1
                    replaced &= replaced - 1
                if some(ending):
                    if len(notes):
                        notes[frame].unpruned = _record(pool, group, 0, seen + 1, config, log)
                    prune(pool, group, ending, config)
                if len(notes):
                    notes[frame].k = _record(pool, group, 0, seen + 1, config, log)
        header[NEXT_FRAME] = 0
    header[NEXT_TILE] = 0
    return True


@kernel
def record(pool: Pool, configs: Array, places: Array, counts: Array, log: Array) -> None:
    """Log the components of the pixels at these places (group × 16 + lane), and count each one's."""
    config = configs[0]
    pool.header[LOGGED] = 0
    for index in range(len(places)):
        counts[index] = _record(pool, places[index] // WIDTH, places[index] % WIDTH, config.seen, config, log)


@kernel
def summarise(pool: Pool, configs: Array, found: Array) -> None:
    """Fill (groups, SUMMARY_ROWS, 16) with each pixel's K and the first of its background components."""
    config = configs[0]
    for group in range(len(found)):
        result = rows(found, group)
        best, slot, index = fill(-1), 0, group
        while index != END:
            slab = rows(pool.slabs, index)
            present = slab[WEIGHT] > 0
            eligible = follows_rank(pool, group, config.seen, config) | _was_kept(pool, group, slot, config)
            merit = where(eligible, score(slab, config), 0)
            better = present & (merit > best)
            best = where(better, merit, best)
            sigma = sqrt(slab[VARIANCE]) if config.spherical else grey_sigma(slab)
            result[SUMMARY_K] += where(present, 1, 0)
            result[SUMMARY_SIGMA] = where(better, sigma, result[SUMMARY_SIGMA])
            for channel in range(3):
                row = SUMMARY_MEAN + channel
                result[row] = where(better, slab[MEAN + channel], result[row])
            slot, index = slot + 1, pool.links[index]


@lane_piece
def _was_kept(pool: Pool, group: int, slot: int, config: Config) -> Flags:
    return rows(pool.episodes, group)[KEPT] > slot if config.episodic else fill(False)


@lane_piece
def _prefetch_group(pool: Pool, index: int) -> None:
    if pool.labels[index] == RESTING:
        return
    size = pool.slabs.shape[1]
    while index != END:
        for row in range(COUNT, size):
            prefetch(pool.slabs, (index * size + row) * WIDTH)
        index = pool.links[index]


@lane_piece
def _record(pool: Pool, group: int, pixel: int, seen: int, config: Config, log: Array) -> int:
    ranked, k, index = follows_rank(pool, group, seen, config), 0, group
    for slot in range(rank(pool, group, fill(True), config)):
        if pool.slabs[index, WEIGHT, pixel] == 0:
            break
        line = pool.header[LOGGED] + slot
        for row in range(pool.slabs.shape[1]):
            log[line, row] = pool.slabs[index, row, pixel]
        for row in range(SCRATCH_ROWS):
            log[line, LOG_SCRATCH + row] = pool.scratch[slot, row, pixel]
        leading = rows(pool.scratch, slot)[AHEAD] <= config.threshold
        member = (ranked & leading) | (~ranked & _was_kept(pool, group, slot, config))
        log[line, LOG_MEMBER] = lane(where(member, 1, 0), pixel)
        k, index = k + 1, pool.links[index]
    pool.header[LOGGED] += k
    return k
