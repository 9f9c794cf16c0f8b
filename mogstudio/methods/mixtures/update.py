"""One frame for one group of pixels: label it, then learn from it. Equation numbers are the paper's."""

import math

from mogstudio.common import Array
from mogstudio.methods.compiling import lane_piece
from mogstudio.methods.mixtures.components import append, compact, rank, release_empty
from mogstudio.methods.mixtures.gaussians import (
    ROUGHNESS,
    Colour,
    learn,
    log_likelihood,
    matches,
    reach,
    rough_log_likelihood,
    score,
)
from mogstudio.methods.mixtures.layout import (
    AHEAD,
    BOUNDS,
    END,
    KEPT,
    MATCHED,
    MEAN,
    MERIT,
    REMAINING,
    RESTING,
    SCORE,
    SHARE,
    VARIANCE,
    WEIGHT,
    Config,
    Pool,
)
from mogstudio.methods.simd.ops import (
    Flags,
    Lanes,
    fill,
    lane,
    larger,
    multiply_add,
    rows,
    smaller,
    some,
    store_rgb,
    where,
)

LEAST_WEIGHT = 1e-25
NOWHERE = 1000.0
"""The slot of a lane that has none."""


@lane_piece
def step(
    pool: Pool, group: int, x: Colour, seen: int, config: Config, notes: Array, frame: int
) -> tuple[Flags, Flags, Flags]:
    """Returns which lanes are foreground, replaced a component, and end an episode.

    Work that no lane needs is skipped, and that never changes what another lane gets.
    """
    nobody = fill(False)
    if pool.links[group] == END and seen < config.learn_until and not len(notes):
        slab = rows(pool.slabs, group)
        plain, learning = (slab[WEIGHT] == 1) & matches(slab, x, config), fill(True)
        if config.episodic:
            learning = (rows(pool.episodes, group)[REMAINING] > 0) | config.restless
            plain &= some(learning) & (len(pool.scratch) > 1)
        if not some(~plain):
            learn(slab, x, learning, config)
            return nobody, nobody, learning & (_count_down(pool, group, learning, config) == 0)

    total, weight, oldest, contested, crowded = _match(pool, group, x, config)
    matched = weight > 0
    learning, background = fill(seen < config.learn_until), weight > config.surely_background
    unsure = matched & ~background
    if config.episodic:
        episodes = rows(pool.episodes, group)
        learning &= (episodes[REMAINING] > 0) | ~matched | config.restless
        if not some(learning | (episodes[REMAINING] > 0)):
            if not some(~matched):
                _set_bounds(pool, group, oldest, config)
            return ~matched, nobody, nobody
        ranked = follows_rank(pool, group, seen, config)
        background = (ranked & background) | (~ranked & (oldest < episodes[KEPT]))
        unsure &= ranked

    creating = learning & ~matched
    full = creating & crowded
    last = fill(NOWHERE)
    if some(unsure | full):
        lowest = fill(math.inf)
        for slot in range(rank(pool, group, unsure | full, config)):
            scratch = rows(pool.scratch, slot)
            background |= unsure & (scratch[MATCHED] > 0) & (scratch[AHEAD] <= config.threshold)
            lower = full & (scratch[SCORE] <= lowest)
            lowest, last = where(lower, scratch[SCORE], lowest), where(lower, slot, last)
    foreground = ~background & (total > 0)
    if not some(learning):
        return foreground, nobody, nobody

    chosen = oldest
    contested &= learning
    rough = not (config.spherical or len(notes))
    while some(contested):
        chosen, weight, lead = _choose(pool, group, x, contested, chosen, weight, rough, config)
        contested &= rough & (lead < ROUGHNESS)
        rough = False
    if some(full):
        total = _drop(pool, group, last, config)
    # Eq. 7, and α for a newcomer.
    gained = where(fill(seen > 0), multiply_add(config.alpha, 1 - weight, weight), 1)
    total = multiply_add(total - weight, config.decay, gained)
    scale = 1 / total  # Eq. 8
    rate = _learn(pool, group, x, learning, chosen, gained * scale, config.decay * scale, config)
    if some(creating):
        append(pool, group, creating, x, gained * scale, seen, config)

    remaining = _count_down(pool, group, learning, config)
    if len(notes):
        note = notes[frame]
        note.learning = True
        note.chosen, note.replaced = lane(where(matched, chosen, -1), 0), lane(where(full, last, -1), 0)
        note.rate, note.gained, note.total = lane(rate, 0), lane(gained, 0), lane(total, 0)
        note.remaining = lane(smaller(remaining, config.episode), 0)
    return foreground, full, learning & (remaining == 0)


@lane_piece
def follows_rank(pool: Pool, group: int, seen: int, config: Config) -> Flags:
    """The lanes whose B is the present order's. In the others it is what the last episode kept."""
    if not config.episodic:
        return fill(True)
    return (rows(pool.episodes, group)[REMAINING] > 0) & (min(seen, config.learn_until) < config.rank_until)


@lane_piece
def prune(pool: Pool, group: int, ending: Flags, config: Config) -> None:
    """At an episode's end, keep only B (Eq. 9) and normalise its weights."""
    kept, index = fill(0), group
    for slot in range(rank(pool, group, ending, config)):
        slab, scratch = rows(pool.slabs, index), rows(pool.scratch, slot)
        slab[WEIGHT] = where(ending & (scratch[AHEAD] > config.threshold), 0, scratch[SHARE])
        kept += where(slab[WEIGHT] > 0, 1, 0)
        index = pool.links[index]
    total = where(ending, compact(pool, group), 1)
    release_empty(pool, group)
    index = group
    while index != END:
        rows(pool.slabs, index)[WEIGHT] /= total
        index = pool.links[index]
    episodes = rows(pool.episodes, group)
    episodes[KEPT] = where(ending, kept, episodes[KEPT])


@lane_piece
def _count_down(pool: Pool, group: int, learning: Flags, config: Config) -> Lanes:
    """Open or go on with the learning lanes' episodes. Returns the frames that those have left."""
    if not config.episodic:
        return fill(math.inf)
    episodes = rows(pool.episodes, group)
    remaining = where(episodes[REMAINING] > 0, episodes[REMAINING], config.episode) - 1
    episodes[REMAINING] = where(learning, remaining, 0)
    return remaining


@lane_piece
def _match(pool: Pool, group: int, x: Colour, config: Config) -> tuple[Lanes, Lanes, Lanes, Flags, Flags]:
    """The sums of all weights and of the matches', the oldest match's slot, who has several, who is full."""
    total, matching, oldest, weight = fill(0), fill(0), fill(NOWHERE), fill(0)
    matched, contested = fill(False), fill(False)
    place, slot, index = fill(0), 0, group
    while index != END:
        slab = rows(pool.slabs, index)
        weight = slab[WEIGHT]
        match = (weight > 0) & matches(slab, x, config)
        contested |= match & matched
        matched |= match
        oldest = where(match, smaller(oldest, place), oldest)
        rows(pool.scratch, slot)[MATCHED] = where(match, weight, 0)
        matching += where(match, weight, 0)
        total += weight
        place, slot, index = place + 1, slot + 1, pool.links[index]
    return total, matching, oldest, contested, (weight > 0) & (slot == len(pool.scratch))


@lane_piece
def _choose(
    pool: Pool,
    group: int,
    x: Colour,
    contested: Flags,
    chosen: Lanes,
    weight: Lanes,
    rough: bool,
    config: Config,
) -> tuple[Lanes, Lanes, Lanes]:
    """The best of several matches, by w/σ or else by w·η (Eq. 2): its slot, its weight and its lead."""
    best, second, slot, index = fill(-math.inf), fill(-math.inf), 0, group
    while index != END:
        slab, scratch = rows(pool.slabs, index), rows(pool.scratch, slot)
        rival = contested & (scratch[MATCHED] > 0)
        if some(rival):
            if rough:
                merit = rough_log_likelihood(slab, x)
            else:
                merit = scratch[MERIT] = score(slab, config) if config.spherical else log_likelihood(slab, x)
            second = where(rival, larger(second, smaller(best, merit)), second)
            better = rival & (merit > best)
            best, chosen = where(better, merit, best), where(better, slot, chosen)
            weight = where(better, slab[WEIGHT], weight)
        slot, index = slot + 1, pool.links[index]
    return chosen, weight, best - second


@lane_piece
def _set_bounds(pool: Pool, group: int, chosen: Lanes, config: Config) -> None:
    """Note the bytes that surely match the chosen components: a resting group need test only those."""
    red = green = blue = of_red = of_green = of_blue = fill(0)
    slot, index = 0, group
    while index != END:
        slab, here = rows(pool.slabs, index), chosen == slot
        red, of_red = where(here, slab[MEAN], red), where(here, slab[VARIANCE], of_red)
        green, of_green = where(here, slab[MEAN + 1], green), where(here, slab[VARIANCE + 1], of_green)
        blue, of_blue = where(here, slab[MEAN + 2], blue), where(here, slab[VARIANCE + 2], of_blue)
        slot, index = slot + 1, pool.links[index]
    reds, greens, blues = (
        reach(red, of_red, config),
        reach(green, of_green, config),
        reach(blue, of_blue, config),
    )
    store_rgb(pool.bounds, group * BOUNDS, reds[0], greens[0], blues[0])
    store_rgb(pool.bounds, group * BOUNDS + BOUNDS // 2, reds[1], greens[1], blues[1])
    pool.labels[group] = RESTING


@lane_piece
def _drop(pool: Pool, group: int, dropped: Lanes, config: Config) -> Lanes:
    """Remove the component in each lane's `dropped` slot. Returns the sum of the other weights."""
    slot, index = 0, group
    while index != END:
        slab = rows(pool.slabs, index)
        slab[WEIGHT] = where(dropped == slot, 0, slab[WEIGHT])
        slot, index = slot + 1, pool.links[index]
    if config.episodic:
        episodes = rows(pool.episodes, group)
        episodes[KEPT] -= where(dropped < episodes[KEPT], 1, 0)
    return compact(pool, group)


@lane_piece
def _learn(
    pool: Pool,
    group: int,
    x: Colour,
    learning: Flags,
    chosen: Lanes,
    gained: Lanes,
    scale: Lanes,
    config: Config,
) -> Lanes:
    """The chosen component learns x and gets the weight `gained`; the rest are scaled. Returns its rate."""
    rate, slot, index = fill(0), fill(0), group
    while index != END:
        slab = rows(pool.slabs, index)
        here, weight = learning & (chosen == slot), slab[WEIGHT]
        weight = where(learning & (weight > 0), larger(weight * scale, LEAST_WEIGHT), weight)
        slab[WEIGHT] = where(here, gained, weight)
        if some(here):
            rate = where(here, learn(slab, x, here, config), rate)
        slot, index = slot + 1, pool.links[index]
    return rate
