"""The gain field: how much light each cell gets in each channel, beyond what the tone map explains.

Light keeps a cell's texture, and varies smoothly. An object replaces the texture, and has an outline. So
cells that keep their texture are trusted, trust spreads from them over plain cells, along ramps but not
across steps, and the gain of all other cells is interpolated.
"""

import numpy as np

from mogstudio.common import Array
from mogstudio.methods.compensation.cells import CLIPPED, KNOWN, RAMPS, SEEN
from mogstudio.methods.compensation.tone import CONSTANT, SQUARE
from mogstudio.methods.compiling import kernel, piece

_DARK = 4.0
"""Cells much darker than this show no ratio, and keep the expected gain."""
_FEWEST_VOTERS, _MOST_VOTERS = 0.08, 256
_NEAR = 1.4
_STEP = 2.5
"""Trust crosses a step of this many tolerances between neighbours."""
_ONE_END = 0.3
"""The weight of a gain that is carried to the edge of the frame, where a line has only one end."""
_HORIZON = 10.0
"""Beyond about this many cells from a trusted one, the gain is that of the whole frame."""


@kernel
def tone_cells(cells: Array, tone: Array) -> Array:
    """The background's cells after the tone map, (3, rows, columns)."""
    _, tall, wide = cells.shape
    result = np.empty((3, tall, wide), np.float32)
    for channel in range(3):
        a, b, c, d, e = tone[channel]
        for row in range(tall):
            for column in range(wide):
                red, green, blue = (
                    cells[KNOWN, row, column],
                    cells[KNOWN + 1, row, column],
                    cells[KNOWN + 2, row, column],
                )
                square = SQUARE * ((red + blue) * 0.25 + green * 0.5) ** 2
                result[channel, row, column] = max(
                    a * red + b * green + c * blue + d * CONSTANT + e * square, 0
                )
    return result


def overall_gain(
    cells: Array, toned: Array, voters: Array, valid: Array, gains: Array
) -> tuple[Array, Array] | None:
    """For each channel, the voters' median gain and their median change from `gains`. None if too few."""
    places = np.flatnonzero(voters)
    if len(places) <= _FEWEST_VOTERS * np.count_nonzero(valid):
        return None
    places = places[:: len(places) // _MOST_VOTERS + 1]
    seen, known, last = (
        each.reshape(3, -1).take(places, axis=1) for each in (cells[SEEN:KNOWN], toned, gains)
    )
    ratios, middle = (seen + 0.5) / (known + 0.5), len(places) // 2
    return np.sort(ratios)[:, middle], np.sort(ratios / last)[:, middle]


@kernel
def near_expected(cells: Array, toned: Array, gains: Array) -> Array:
    """The cells whose brightness is close enough to the expected one to be light that was missed."""
    _, tall, wide = gains.shape
    near = np.empty((tall, wide), np.bool_)
    for row in range(tall):
        for column in range(wide):
            seen = cells[SEEN + 1, row, column] + _DARK
            expected = gains[1, row, column] * toned[1, row, column] + _DARK
            near[row, column] = max(seen, expected) < _NEAR * min(seen, expected)
    return near


@piece
def _misfit(seen: Array, toned: Array, place: int, gains: Array, other: int, factor: float) -> float:
    """How many grey levels a cell is from its background, under `factor` × the gain of some cell."""
    worst = 0.0
    for channel in range(3):
        worst = max(worst, abs(seen[channel, place] - factor * gains[channel, other] * toned[channel, place]))
    return worst


@piece
def _shared(a: float, b: float) -> float:
    """The ramp that two neighbours both have. A cloud's edge spans many cells, and an object's only one."""
    return np.sign(a) * min(abs(a + b) / 2, 2 * abs(a), 2 * abs(b), 1.0) if a * b > 0 else 0.0


@kernel
def measure_gains(
    cells: Array,
    toned: Array,
    alike: Array,
    plain: Array,
    tolerances: Array,
    last: Array,
    gains: Array,
) -> Array:
    """Replace the expected `gains` by the measured ones in the cells that are trusted, and return those."""
    tall, wide = alike.shape
    seen, known, field = cells.reshape(len(cells), -1), toned.reshape(3, -1), gains.reshape(3, -1)
    textured, eligible, before = alike.ravel(), plain.ravel(), last.reshape(3, -1)
    tolerance = tolerances.ravel()
    trusted, queue, end = np.zeros(alike.size, np.bool_), np.empty(alike.size, np.int64), 0
    for place in range(alike.size):
        if textured[place] or (
            eligible[place]
            and min(
                _misfit(seen, known, place, field, place, 1), _misfit(seen, known, place, before, place, 1)
            )
            < tolerance[place]
        ):
            trusted[place], queue[end], end = True, place, end + 1
    head = 0
    while head < end:
        place, head = queue[head], head + 1
        for channel in range(3):
            prior = _DARK * field[channel, place]
            gain = (seen[channel, place] + prior) / (known[channel, place] + _DARK)
            bound = seen[channel, place] > CLIPPED - _DARK
            field[channel, place] = max(gain, field[channel, place]) if bound else gain
        for other in (place - wide, place + wide, place - 1, place + 1):
            if 0 <= other < alike.size and eligible[other] and not trusted[other]:
                ramps = seen[RAMPS + (abs(other - place) > 1)]
                rise = np.sign(other - place) * _shared(ramps[place], ramps[other]) / 2
                misfit = _misfit(seen, known, other, field, place, (1 + rise) / (1 - rise))
                if abs(other % wide - place % wide) <= 1 and misfit < _STEP * max(
                    tolerance[place], tolerance[other]
                ):
                    trusted[other], queue[end], end = True, other, end + 1
    return trusted.reshape(tall, wide)


@kernel
def _bridge(gains: Array, trusted: Array) -> Array:
    """Along each row, a straight line over each gap: three planes of weighted gains, and the weights.

    A line counts for less if it is long, or if its ends disagree. So bands are bridged along their length.
    """
    tall, wide = trusted.shape
    sums = np.zeros((4, tall, wide), np.float32)
    for row in range(tall):
        before = -1
        for after in range(wide + 1):
            if after < wide and not trusted[row, after]:
                continue
            if after - before > 1 and (before >= 0 or after < wide):
                left, right = before if before >= 0 else after, after if after < wide else before
                a, b = gains[1, row, left], gains[1, row, right]
                agreement = _ONE_END if left == right else 1 / (1 + (40 * (a - b) / (a + b)) ** 2)
                for column in range(before + 1, after):
                    near, far = 1 / abs(column - left), 1 / abs(right - column)
                    for channel in range(3):
                        line = near * gains[channel, row, left] + far * gains[channel, row, right]
                        sums[channel, row, column] += agreement * line
                    sums[3, row, column] += agreement * (near + far)
            before = after
    return sums


def interpolate_gains(gains: Array, trusted: Array, overall: Array) -> None:
    """Fill in the gains of the cells that aren't trusted."""
    across = _bridge(gains, trusted)
    down = _bridge(gains.transpose(0, 2, 1).copy(), trusted.T.copy())
    sums, prior = across + down.transpose(0, 2, 1), np.float32(_ONE_END / _HORIZON)
    np.copyto(gains, (sums[:3] + prior * overall[:, None, None]) / (sums[3] + prior), where=~trusted)
