"""The background model, and how fast each pixel learns.

The scene is learnt at the full rate and objects hardly at all. By itself that would never admit
water, leaves or a blinking screen, so three signs of a moving background raise the rate under a mask.
"""

import numpy as np

from mogstudio.common import Array
from mogstudio.methods.compiling import kernel, lane_piece
from mogstudio.methods.lanes import (
    WIDTH,
    Flags,
    Lanes,
    fill,
    larger,
    load_mask,
    prefetch,
    rows,
    smaller,
    some,
    store_mask,
    where,
)
from mogstudio.methods.parameters import Params
from mogstudio.methods.scene_aware.components import (
    BACKGROUND_SHARE,
    BLUE,
    BORN,
    CHROMA_VARIANCE,
    EMPTY,
    FIELDS,
    LUMA,
    LUMA_VARIANCE,
    RED,
    WEIGHT,
    Component,
    Floors,
    K,
    choose,
    fetch,
    floors,
    lit,
    put,
    residuals,
    squared_distance,
    variances,
)
from mogstudio.methods.scene_aware.evidence import DISTANCE_UNIT, texture_change
from mogstudio.methods.scene_aware.planes import (
    Colour,
    clamp,
    contrast,
    difference,
    fabs,
    load,
    load_colour,
    store,
)

_FIRST_WEIGHT, _FIRST_LUMA_VARIANCE, _FIRST_CHROMA_VARIANCE = 3.0, 25.0, 4.0
_FIRST_UNREST, _FIRST_TEXTURE_CHANGE = 2.0, 4.0
_GATE = 3.5
_SLOWEST_MEAN = 0.02
_TEXTURE_RATE = 0.02
_UNREST_RATE, _COVERED_UNREST_RATE, _YOUNG_UNREST_RATE, _YOUTH = 0.02, 0.005, 2.0, 10.0
_UNMATCHED_RATE = 0.3
"""For pixels that match nothing, yet belong to no object."""
_CALM, _RESTLESS, _RESTLESS_RATE = 4.0, 14.0, 0.1
_PER_RETURN = 0.12
"""What a colour earns toward the background each time that it covers a pixel anew."""
_PER_STRAY, _PER_STRAY_AT_LEAST = 0.3, 0.2
"""What it earns for arriving with the colour of the background close by."""
_STRAY_CHANGE, _STRAY_TOLERANCE, _STRAY_REACH, _STRAY_SAMPLES = 10.0, 14.0, 8, 8
_EVICTION = 30.0


@lane_piece
def _teach(component: Component, colour: Colour, amount: Lanes, kept: Lanes) -> Component:
    luma, chroma = residuals(component, colour)
    weight = larger(component[WEIGHT] * kept, EMPTY) + amount
    pull, widen = larger(amount / weight, smaller(_SLOWEST_MEAN * amount, 1)), amount / (weight + 2)
    return (
        weight,
        component[LUMA] + pull * (colour[0] - component[LUMA]),
        component[RED] + pull * (colour[1] - component[RED]),
        component[BLUE] + pull * (colour[2] - component[BLUE]),
        larger(component[LUMA_VARIANCE] + widen * (luma - component[LUMA_VARIANCE]), 1e-3),
        larger(component[CHROMA_VARIANCE] + widen * (chroma - component[CHROMA_VARIANCE]), 1e-3),
        component[BORN],
    )


@lane_piece
def _show(component: Component, least: Floors, offset: int, image: Array, precisions: Array) -> None:
    area = image.shape[1] * image.shape[2]
    store(image, offset, clamp(component[LUMA] + 0.5, 0, 255))
    store(image, area + offset, clamp(component[RED] + 128.5, 0, 255))
    store(image, 2 * area + offset, clamp(component[BLUE] + 128.5, 0, 255))
    luma, chroma = variances(component, least)
    store(precisions, offset, 1 / luma)
    store(precisions, area + offset, 1 / chroma)


@kernel
def _learn(
    picture: Array,
    amounts: Array,
    unrest: Array,
    gain: float,
    alpha: float,
    now: int,
    model: Array,
    image: Array,
    precisions: Array,
    mixed: Array,
) -> None:
    """Give each pixel's amount of weight to the heaviest component that matches, or to a new one."""
    blocks, gain = len(model) // K, np.float32(gain)
    for block in range(blocks):
        offset = block * WIDTH
        for field in range(FIELDS):
            prefetch(model, ((block + 4) * FIELDS + field) * WIDTH)
        for slot in range(1, K):
            prefetch(model, (slot * blocks + block + 4) * FIELDS * WIDTH)
        colour, amount = load_colour(picture, offset), load(amounts, offset)
        slots = rows(model, block), rows(model, blocks + block), rows(model, 2 * blocks + block)
        a, b, c = fetch(slots[0], gain), fetch(slots[1], gain), fetch(slots[2], gain)
        least, kept = floors(a[LUMA], load(unrest, offset)), larger(0.5, 1 - alpha * amount)
        in_a = squared_distance(a, colour, least) < _GATE**2
        if gain == 1 and not some(~in_a):  # the usual case, in which the order can't change
            a = _teach(a, colour, amount, kept)
            slots[1][WEIGHT], slots[2][WEIGHT] = (
                larger(b[WEIGHT] * kept, EMPTY),
                larger(c[WEIGHT] * kept, EMPTY),
            )
        else:
            in_b = ~in_a & (b[WEIGHT] > EMPTY) & (squared_distance(b, colour, least) < _GATE**2)
            in_c = ~in_a & ~in_b & (c[WEIGHT] > EMPTY) & (squared_distance(c, colour, least) < _GATE**2)
            a = _teach(a, colour, where(in_a, amount, 0), kept)
            b = _teach(b, colour, where(in_b, amount, 0), kept)
            c = _teach(c, colour, where(in_c, amount, 0), kept)
            spreads = (
                larger(_FIRST_LUMA_VARIANCE, a[LUMA_VARIANCE]),
                larger(_FIRST_CHROMA_VARIANCE, a[CHROMA_VARIANCE]),
            )
            new = amount, colour[0], colour[1], colour[2], spreads[0], spreads[1], fill(now)
            c = choose(~(in_a | in_b | in_c) & (amount * _EVICTION > c[WEIGHT]), new, c)
            swap = c[WEIGHT] > b[WEIGHT]
            b, c = choose(swap, c, b), choose(swap, b, c)
            swap = b[WEIGHT] > a[WEIGHT]
            a, b = choose(swap, b, a), choose(swap, a, b)
            put(slots[1], b)
            put(slots[2], c)
        put(slots[0], a)
        _show(a, least, offset, image, precisions)
        needed = BACKGROUND_SHARE * a[WEIGHT]
        mixed[block] = some(slots[1][WEIGHT] > needed) + some(slots[2][WEIGHT] > needed)


@kernel
def _replace(
    picture: Array,
    chosen: Array,
    unrest: Array,
    gain: float,
    now: int,
    model: Array,
    image: Array,
    precisions: Array,
) -> None:
    blocks, scale = len(model) // K, 1 / gain
    for block in range(blocks):
        offset = block * WIDTH
        flags = load_mask(chosen, offset)
        if some(flags):
            luma, red, blue = load_colour(picture, offset)
            spreads = fill(_FIRST_LUMA_VARIANCE), fill(_FIRST_CHROMA_VARIANCE)
            new = (
                fill(_FIRST_WEIGHT),
                luma * scale,
                red * scale,
                blue * scale,
                spreads[0],
                spreads[1],
                fill(now),
            )
            first = choose(flags, new, fetch(rows(model, block), 1.0))
            put(rows(model, block), first)
            _show(first, floors(first[LUMA], load(unrest, offset)), offset, image, precisions)
            for slot in range(1, K):
                other = rows(model, slot * blocks + block)
                other[WEIGHT] = where(flags, EMPTY, other[WEIGHT])


@kernel
def _follow_texture(picture: Array, image: Array, covered: Array, rate: float, usual_change: Array) -> None:
    for offset in range(0, covered.size, WIDTH):
        usual, change = load(usual_change, offset), texture_change(picture, image, offset)[0]
        store(
            usual_change,
            offset,
            where(load_mask(covered, offset), usual, larger(usual + rate * (change - usual), 0.01)),
        )


@kernel
def _follow_unrest(
    picture: Array,
    last_luma: Array,
    covered: Array,
    gain: float,
    rate: float,
    covered_rate: float,
    unrest: Array,
) -> None:
    """Step toward the median change between pictures, which passing objects hardly move."""
    for offset in range(0, covered.size, WIDTH):
        stir, factor = load(unrest, offset), 1 + where(load_mask(covered, offset), covered_rate, rate)
        change = fabs(load(picture, offset) - load(last_luma, offset) * gain)
        store(unrest, offset, where(change > stir, stir * factor, larger(0.5, stir / factor)))


@lane_piece
def _is_nearby(colour: Colour, image: Array, offset: int, steps: Array, gain: float) -> Flags:
    last, found = image.shape[1] * image.shape[2] - WIDTH, fill(False)
    for step in steps:
        known = lit(load_colour(image, min(max(offset + step, 0), last)), gain)
        found |= contrast(difference(colour, known)) < _STRAY_TOLERANCE
    return found


@kernel
def _amounts(
    picture: Array,
    image: Array,
    model: Array,
    unrest: Array,
    distance: Array,
    covered: Array,
    last_luma: Array,
    last_covered: Array,
    gain: float,
    threshold: float,
    frames: int,
    hold: int,
    recurrence: bool,
    steps: Array,
) -> Array:
    """How much weight each pixel is to give to its colour."""
    amounts = np.empty_like(unrest)
    for offset in range(0, covered.size, WIDTH):
        hidden, unmatched = load_mask(covered, offset), load(distance, offset) > threshold * DISTANCE_UNIT
        amount = where(unmatched, _UNMATCHED_RATE, fill(1.0)) * frames
        if some(hidden):
            needed = BACKGROUND_SHARE * rows(model, offset // WIDTH)[WEIGHT]
            restless = clamp((load(unrest, offset) - _CALM) * (1 / (_RESTLESS - _CALM)), 0, 1)
            earned = (needed * (1 / hold) + _RESTLESS_RATE * restless) * frames
            if recurrence:
                earned += where(load_mask(last_covered, offset), 0, _PER_RETURN * needed)
                colour = load_colour(picture, offset)
                arrived = unmatched & (fabs(colour[0] - load(last_luma, offset) * gain) > _STRAY_CHANGE)
                strayed = arrived & _is_nearby(colour, image, offset, steps, gain)
                earned += where(strayed, _PER_STRAY * needed + _PER_STRAY_AT_LEAST, 0)
            amount = where(hidden, earned, amount)
        store(amounts, offset, amount)
        store_mask(last_covered, offset, hidden)
    return amounts


class Background:
    """Every pixel's mixture, started from one picture."""

    def __init__(self, picture: Array, params: Params, now: int) -> None:
        shape = picture.shape[1:]
        self._params = params
        self.model = np.zeros((K * picture[0].size // WIDTH, FIELDS, WIDTH), np.float32)
        self.image = picture.copy()
        """The mean of each pixel's heaviest component."""
        self.precisions = np.empty((2, *shape), np.float32)
        """One over its variances of brightness and of colour."""
        self.mixed = np.zeros(len(self.model) // K, np.uint8)
        """For each block, the most further components that any pixel has in its background."""
        self.unrest = np.full(shape, _FIRST_UNREST, np.float32)
        """The median change in luma between two pictures that were learnt."""
        self.texture_change = np.full(shape, _FIRST_TEXTURE_CHANGE, np.float32)
        """How far the gradient usually is from the background's."""
        self.born = self.learnt_at = now
        self._lessons = 0
        self._last_luma = picture[0].copy()
        self._last_covered = np.zeros(shape, np.uint8)
        self.replace(picture, np.ones(shape, np.uint8), 1.0, now)

    def replace(self, picture: Array, chosen: Array, gain: float, now: int) -> None:
        """Forget the chosen pixels, and start them again from this picture."""
        _replace(picture, chosen, self.unrest, gain, now, self.model, self.image, self.precisions)

    def learn(self, picture: Array, distance: Array, covered: Array, gain: float, now: int) -> None:
        """Learn a picture that stands for all the frames since the last one."""
        params, frames = self._params, now - self.learnt_at
        self.learnt_at = now
        self._lessons += 1
        texture_rate = max(_TEXTURE_RATE * frames, 1 / self._lessons)
        _follow_texture(picture, self.image, covered, texture_rate, self.texture_change)
        if params["unrest"]:
            young = _YOUNG_UNREST_RATE / (self._lessons + 1)
            rate = max(_UNREST_RATE * frames, young)
            covered_rate = max(_COVERED_UNREST_RATE * frames, young * min(1, _YOUTH / self._lessons))
            _follow_unrest(picture, self._last_luma, covered, gain, rate, covered_rate, self.unrest)
        amounts = _amounts(
            picture,
            self.image,
            self.model,
            self.unrest,
            distance,
            covered,
            self._last_luma,
            self._last_covered,
            gain,
            params["D"],
            frames,
            params["hold"],
            params["recurrence"],
            self._steps(),
        )
        _learn(
            picture,
            amounts,
            self.unrest,
            gain,
            params["alpha"],
            now,
            self.model,
            self.image,
            self.precisions,
            self.mixed,
        )
        self._last_luma[:] = picture[0]

    def _steps(self) -> Array:
        """Flat offsets to a few neighbours. Irrational strides cover the disc evenly over the lessons."""
        turns = self._lessons * _STRAY_SAMPLES + np.arange(_STRAY_SAMPLES)
        points = np.round(_STRAY_REACH * np.sqrt(turns * 0.7548777 % 1) * np.exp(2.399963j * turns))
        return (points.imag * self.image.shape[2] + points.real).astype(np.int64)

    def slots(self) -> Array:
        """A view of the model as (K, FIELDS, blocks, 16)."""
        return self.model.reshape(K, -1, FIELDS, WIDTH).swapaxes(1, 2)
