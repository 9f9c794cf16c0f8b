"""Lighting compensation: a frame is brought back to the light in which the background was learnt.

The frame is taken to be gain × tone(background), clipped: one tone map for all, and a gain for each place.
"""

import cv2
import numpy as np

from mogstudio.common import Array
from mogstudio.methods.compensation.cells import (
    CELL,
    CLIPPED,
    CORRELATION,
    PIXELS,
    compare_cells,
    contrast,
)
from mogstudio.methods.compensation.gains import (
    interpolate_gains,
    measure_gains,
    near_expected,
    overall_gain,
    tone_cells,
)
from mogstudio.methods.compensation.pictures import AROUND, Size
from mogstudio.methods.compensation.plain import PlainCells
from mogstudio.methods.compensation.steadiness import Steadiness
from mogstudio.methods.compensation.tone import CONSTANT, SQUARE, Tone
from mogstudio.methods.compiling import kernel, lane_piece
from mogstudio.methods.simd.ops import WIDTH, Lanes, fill, larger, smaller, sqrt, where
from mogstudio.methods.simd.planes import RAMP, clamp, fabs, load, store

_ALIKE = 0.75
"""The correlation at which a cell has kept its texture."""
_SUPPORT = 6
"""Of the nine cells around, so many must be alike or plain. One that is alike alone is so by chance."""
_TOLERANCE = 0.08
"""As a share of the scene's contrast."""
_FEWEST_ALIKE = 0.12
"""With a smaller share of such cells the frame may be out of place, which a tone map would take for fog."""
_EVEN = 0.02
"""Gains that differ by less than this are taken to be equal."""
_MID_GREY = 128


@kernel
def _widen(field: Array) -> Array:
    """Interpolate each row of cells to the width of the picture."""
    planes, tall, wide = field.shape
    result = np.empty((planes, tall, wide * CELL), np.float32)
    x = (load(RAMP, 0) + 4.5) * (1 / CELL)
    for plane in range(planes):
        for row in range(tall):
            for pair in range(0, wide, 2):
                value = fill(0.0)
                for tap in range(4):
                    cell = min(max(pair + tap - 1, 0), wide - 1)
                    value += larger(1 - fabs(x - tap), 0) * field[plane, row, cell]
                store(result, ((plane * tall + row) * wide + pair) * CELL, value)
    return result


@lane_piece
def _terms(tone: Array, channel: int) -> tuple[Lanes, ...]:
    """Read once: the compiler can't know that the stores leave them alone."""
    red, green, blue, constant, square = tone[channel]
    return fill(red), fill(green), fill(blue), fill(constant * CONSTANT), fill(square * SQUARE)


@lane_piece
def _toned(terms: tuple[Lanes, ...], known: tuple[Lanes, Lanes, Lanes], square: Lanes) -> Lanes:
    return known[0] * terms[0] + known[1] * terms[1] + known[2] * terms[2] + terms[3] + square * terms[4]


@lane_piece
def _restored(
    seen: Lanes, known: Lanes, lit: Lanes, gain: Lanes, luma: Lanes, terms: tuple[Lanes, ...], curved: bool
) -> Lanes:
    """Solves seen = lit + slope × change + curve × change²."""
    slope = gain * (terms[0] + terms[1] + terms[2])
    if curved:
        curve = gain * terms[4]
        slope += 2 * curve * luma
        slope = (slope + sqrt(larger(slope * slope + 4 * curve * (seen - lit), 0))) * 0.5
    change = (seen - lit) / larger(slope, 0.03)
    return clamp(known + where(seen < CLIPPED, change, larger(change, 0)) + 0.5, 0, 255)


@kernel
def _relight(picture: Array, background: Array, tone: Array, field: Array, restore: bool) -> Array:
    """The picture in the background's light, or if not `restore`, the background in the picture's.

    `field` is three gains and their slack. Within the slack, each pixel takes the gain that suits it best.
    """
    _, height, width = picture.shape
    area, tall, result = height * width, field.shape[1], np.empty_like(picture)
    plane = tall * width
    terms, curved = (_terms(tone, 0), _terms(tone, 1), _terms(tone, 2)), tone[1, 4] != 0
    for row in range(height):
        cell, share = divmod(row + CELL // 2, CELL)
        upper, lower, part = max(cell - 1, 0) * width, min(cell, tall - 1) * width, (share + 0.5) / CELL
        for column in range(0, width, WIDTH):
            at, a, b = row * width + column, upper + column, lower + column
            red = load(field, a) * (1 - part) + load(field, b) * part
            green = load(field, plane + a) * (1 - part) + load(field, plane + b) * part
            blue = load(field, 2 * plane + a) * (1 - part) + load(field, 2 * plane + b) * part
            slack = load(field, 3 * plane + a) * (1 - part) + load(field, 3 * plane + b) * part
            seen = load(picture, at), load(picture, area + at), load(picture, 2 * area + at)
            known = load(background, at), load(background, area + at), load(background, 2 * area + at)
            luma = (known[0] + known[2]) * 0.25 + known[1] * 0.5
            square = luma * luma
            lit = (
                red * _toned(terms[0], known, square),
                green * _toned(terms[1], known, square),
                blue * _toned(terms[2], known, square),
            )
            if not restore:
                for channel in range(3):
                    store(result, channel * area + at, clamp(lit[channel] + 0.5, 0, 255))
                continue
            expected = smaller(lit[0], 255) + smaller(lit[1], 255) + smaller(lit[2], 255)
            more = clamp((seen[0] + seen[1] + seen[2] + 1) / larger(expected + 1, 1), 1 - slack, 1 + slack)
            red = _restored(seen[0], known[0], lit[0] * more, red * more, luma, terms[0], curved)
            green = _restored(seen[1], known[1], lit[1] * more, green * more, luma, terms[1], curved)
            blue = _restored(seen[2], known[2], lit[2] * more, blue * more, luma, terms[2], curved)
            store(result, at, red)
            store(result, area + at, green)
            store(result, 2 * area + at, blue)
    return result


class Light:
    """The light of the last frame, relative to the background's."""

    def __init__(self, shape: Size, median: int, gain: Array | float = 1) -> None:
        self._median = median
        self._tone = Tone()
        self._negligible = _EVEN
        """A gain this near to 1 needn't be undone. In a faint scene it must be nearer."""
        self.overall = np.full(3, gain, np.float32)
        """The median gain of each channel."""
        cells = shape[0] // CELL, shape[1] // CELL
        self._field = np.zeros((4, *cells), np.float32)
        self._field[:3] = self.overall[:, None, None]
        self._plain, self._steadiness, self._trusted = PlainCells(cells), Steadiness(), np.zeros(cells, bool)

    def estimate(self, picture: Array, background: Array, valid: Array, free: Array, sudden: bool) -> Array:
        """Measure the light from two RGB pictures, and return the cells that it was measured in.

        A `sudden` change of all the view may bring hard shadows, so then the gains are smoothed less.
        """
        if not self._steadiness.holds(picture):
            last = self._field[:3].copy()
            self._trusted = self._estimate(picture, background, valid, free, last, sudden)
            self._steadiness.note(last, self._field[:3])
        return self._trusted & valid

    def _estimate(
        self, picture: Array, background: Array, valid: Array, free: Array, last: Array, sudden: bool
    ) -> Array:
        cells, gains = compare_cells(picture, background, self._tone.veil), self._field[:3]
        alike = valid & (cells[CORRELATION] > _ALIKE)
        plain, sigmas = self._plain.find(cells, valid, free)
        sound = alike | plain & free
        voters = sound & (cells[PIXELS] >= CELL)
        if np.count_nonzero(alike) >= _FEWEST_ALIKE * np.count_nonzero(voters):
            self._tone.follow(cells, voters)
        toned = tone_cells(cells, self._tone.weights)
        if not (found := overall_gain(cells, toned, voters, valid, gains)):
            return np.zeros_like(valid)
        self.overall, change = found
        gains *= change[:, None, None]
        supported = cv2.boxFilter(sound.view(np.uint8), -1, (3, 3), normalize=False) >= _SUPPORT
        levels = _TOLERANCE * contrast(toned[1], valid)
        tolerances = levels * float(self.overall[1]) + sigmas / 4
        self._negligible = min(levels / _MID_GREY, _EVEN)
        eligible = sound | plain & near_expected(cells, toned, gains)
        trusted = measure_gains(cells, toned, alike & supported, eligible, tolerances, last, gains)
        interpolate_gains(gains, trusted, self.overall)
        measured = alike & supported & sudden
        for plane in gains:
            np.copyto(plane, cv2.medianBlur(plane, 3 if sudden else self._median), where=~measured)
        np.clip(gains, 0.01, 100, out=gains)
        spread = cv2.morphologyEx(gains[1], cv2.MORPH_GRADIENT, AROUND) / gains[1]
        self._field[3] = (spread / 2 - _EVEN).clip(0, 0.5)
        return trusted

    @property
    def uneven(self) -> bool:
        """Whether it has hard edges, which cells can't follow."""
        return bool((self._field[3] > 4 * _EVEN).mean() > 1 / 4)

    def undo(self, picture: Array, background: Array) -> Array:
        """The picture as it would look in the background's light."""
        unchanged = np.array_equal(self._tone.weights, np.eye(*self._tone.weights.shape))
        if unchanged and np.abs(self._field[:3] - 1).max() < self._negligible:
            return picture
        return _relight(picture, background, self._tone.weights, _widen(self._field), True)

    def apply(self, background: Array, withheld: Array | float = 1) -> Array:
        """The background as it would look in the present light, less a `withheld` gain in each channel."""
        field = self._field.copy()
        field[:3] /= np.reshape(withheld, (-1, 1, 1))
        return _relight(background, background, self._tone.weights, _widen(field), False)
