"""One frame for one group of pixels: label it, then learn from it. Equation numbers are the paper's."""

import math

from mogstudio.common import Array
from mogstudio.methods.compiling import lane_piece
from mogstudio.methods.lanes import Flags, Lanes, fill, lane, larger, rows, smaller, some, where
from mogstudio.methods.mixtures.components import append, compact, rank, release_empty
from mogstudio.methods.mixtures.gaussians import Colour, learn, log_likelihood, matches, score
from mogstudio.methods.mixtures.layout import (
    AHEAD,
    END,
    KEPT,
    MATCHED,
    MERIT,
    REMAINING,
    SCORE,
    SHARE,
    WEIGHT,
    Pool,
    Rule,
)

LEAST_WEIGHT = 1e-25
NOWHERE = 1000.0
"""The slot of a lane that has none."""


@lane_piece
def step(
    pool: Pool, group: int, x: Colour, seen: int, rule: Rule, notes: Array, frame: int
) -> tuple[Flags, Flags, Flags]:
    """Returns which lanes are foreground, replaced a component, and end an episode.

    Work that no lane needs is skipped, and that never changes what another lane gets.
    """
    k, total, heaviest, oldest, contested = _match(pool, group, x, rule)
    matched, nobody = oldest < NOWHERE, fill(False)
    learning, background = fill(seen < rule.learn_until), heaviest > rule.surely_background
    unsure = matched & ~background
    if rule.episodic:
        episodes = rows(pool.episodes, group)
        learning &= (episodes[REMAINING] > 0) | ~matched | rule.restless
        if not some(learning | (episodes[REMAINING] > 0)):
            return ~matched, nobody, nobody
        ranked = follows_rank(pool, group, seen, rule)
        background = (ranked & background) | (~ranked & (oldest < episodes[KEPT]))
        unsure &= ranked

    creating = learning & ~matched
    full = creating & (k >= rule.capacity)
    last = fill(NOWHERE)
    if some(unsure | full):
        lowest = fill(math.inf)
        for slot in range(rank(pool, group, unsure | full, rule)):
            scratch = rows(pool.scratch, slot)
            background |= unsure & (scratch[MATCHED] > 0) & (scratch[AHEAD] <= rule.threshold)
            lower = full & (scratch[SCORE] <= lowest)
            lowest, last = where(lower, scratch[SCORE], lowest), where(lower, slot, last)
    foreground = ~background & (k > 0)
    if not some(learning):
        return foreground, nobody, nobody

    chosen, weight = oldest, heaviest
    if some(contested & learning):
        chosen, weight = _choose(pool, group, x, contested & learning, oldest, heaviest, rule)
    if some(full):
        total = _drop(pool, group, last, rule)
    gained = where(k > 0, weight + rule.alpha * (1 - weight), 1)  # Eq. 7, and α for a newcomer
    total = (total - weight) * rule.decay + gained
    scale = 1 / total  # Eq. 8
    rate = _learn(pool, group, x, learning, chosen, gained * scale, rule.decay * scale, rule)
    if some(creating):
        append(pool, group, creating, x, gained * scale, seen, rule)

    remaining = fill(math.inf)
    if rule.episodic:
        episodes = rows(pool.episodes, group)
        remaining = where(episodes[REMAINING] > 0, episodes[REMAINING], rule.episode) - 1
        episodes[REMAINING] = where(learning, remaining, 0)
    if len(notes):
        note = notes[frame]
        note.learning = True
        note.chosen, note.replaced = lane(where(matched, chosen, -1), 0), lane(where(full, last, -1), 0)
        note.rate, note.gained, note.total = lane(rate, 0), lane(gained, 0), lane(total, 0)
        note.remaining = lane(smaller(remaining, rule.episode), 0)
    return foreground, full, learning & (remaining == 0)


@lane_piece
def follows_rank(pool: Pool, group: int, seen: int, rule: Rule) -> Flags:
    """The lanes whose B is the present order's. In the others it is what the last episode kept."""
    if not rule.episodic:
        return fill(True)
    return (rows(pool.episodes, group)[REMAINING] > 0) & (min(seen, rule.learn_until) < rule.rank_until)


@lane_piece
def prune(pool: Pool, group: int, ending: Flags, rule: Rule) -> None:
    """At an episode's end, keep only B (Eq. 9) and normalise its weights."""
    kept, index = fill(0), group
    for slot in range(rank(pool, group, ending, rule)):
        slab, scratch = rows(pool.slabs, index), rows(pool.scratch, slot)
        slab[WEIGHT] = where(ending & (scratch[AHEAD] > rule.threshold), 0, scratch[SHARE])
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
def _match(pool: Pool, group: int, x: Colour, rule: Rule) -> tuple[Lanes, Lanes, Lanes, Lanes, Flags]:
    """K, the sum of the weights, the heaviest match's weight, the oldest one's slot, and who has several."""
    k, total, heaviest, oldest, contested = fill(0), fill(0), fill(0), fill(NOWHERE), fill(False)
    slot, index = fill(0), group
    depth = 0
    while index != END:
        slab = rows(pool.slabs, index)
        weight = slab[WEIGHT]
        match = (weight > 0) & matches(slab, x, rule)
        contested |= match & (heaviest > 0)
        oldest = where(match, smaller(oldest, slot), oldest)
        heaviest = where(match, larger(heaviest, weight), heaviest)
        rows(pool.scratch, depth)[MATCHED] = where(match, weight, 0)
        slot += 1
        k = where(weight > 0, slot, k)
        total += weight
        depth, index = depth + 1, pool.links[index]
    return k, total, heaviest, oldest, contested


@lane_piece
def _choose(
    pool: Pool, group: int, x: Colour, contested: Flags, chosen: Lanes, weight: Lanes, rule: Rule
) -> tuple[Lanes, Lanes]:
    """The slot and weight of the best of several matches: by w/σ, or else by w·η (Eq. 2)."""
    best, slot, index = fill(-math.inf), 0, group
    while index != END:
        slab, scratch = rows(pool.slabs, index), rows(pool.scratch, slot)
        rival = contested & (scratch[MATCHED] > 0)
        if some(rival):
            merit = score(slab, rule) if rule.spherical else log_likelihood(slab, x)
            scratch[MERIT] = merit
            better = rival & (merit > best)
            best, chosen = where(better, merit, best), where(better, slot, chosen)
            weight = where(better, slab[WEIGHT], weight)
        slot, index = slot + 1, pool.links[index]
    return chosen, weight


@lane_piece
def _drop(pool: Pool, group: int, dropped: Lanes, rule: Rule) -> Lanes:
    """Remove the component in each lane's `dropped` slot. Returns the sum of the other weights."""
    slot, index = 0, group
    while index != END:
        slab = rows(pool.slabs, index)
        slab[WEIGHT] = where(dropped == slot, 0, slab[WEIGHT])
        slot, index = slot + 1, pool.links[index]
    if rule.episodic:
        episodes = rows(pool.episodes, group)
        episodes[KEPT] -= where(dropped < episodes[KEPT], 1, 0)
    return compact(pool, group)


@lane_piece
def _learn(
    pool: Pool, group: int, x: Colour, learning: Flags, chosen: Lanes, gained: Lanes, scale: Lanes, rule: Rule
) -> Lanes:
    """The chosen component learns x and gets the weight `gained`; the rest are scaled. Returns its rate."""
    rate, slot, index = fill(0), fill(0), group
    while index != END:
        slab = rows(pool.slabs, index)
        here, weight = learning & (chosen == slot), slab[WEIGHT]
        weight = where(learning & (weight > 0), larger(weight * scale, LEAST_WEIGHT), weight)
        slab[WEIGHT] = where(here, gained, weight)
        if some(here):
            rate = where(here, learn(slab, x, here, rule), rate)
        slot, index = slot + 1, pool.links[index]
    return rate
