"""How a colour changes a pixel's components."""

from mogstudio.common import Array
from mogstudio.methods.compiling import kernel, lane_piece
from mogstudio.methods.scene_aware.colours import Colour, load_colour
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
    K,
    Variances,
    choose,
    fetch,
    floors,
    put,
    residuals,
    squared_distance,
)
from mogstudio.methods.scene_aware.noise import Noise, frame_variances
from mogstudio.methods.simd.ops import (
    WIDTH,
    Lanes,
    fill,
    larger,
    load_mask,
    prefetch,
    rows,
    smaller,
    some,
    where,
)
from mogstudio.methods.simd.planes import clamp, load, store

_FIRST_WEIGHT, _FIRST_LUMA_VARIANCE, _FIRST_CHROMA_VARIANCE = 3.0, 16.0, 4.0
_DRIFT = 8.0
"""Beyond this, only jumps between frames widen a variance. Noise jumps, and a creeping object doesn't."""
_GATE = 3.5
_FIRST_DOUBT = 5.0
"""Slows a young variance, which rests on few frames."""
_SLOWEST_MEAN = 0.085
"""Means follow the light at least this fast, however heavy their component. Faint objects need it slower."""
_EVICTION = 30.0
"""A new component takes the lightest one's place, unless that is this many times heavier."""


@lane_piece
def _teach(
    component: Component, colour: Colour, most: Lanes, amount: Lanes, kept: Lanes, unit: float
) -> Component:
    luma, chroma = residuals(component, colour)
    weight = larger(component[WEIGHT] * kept, EMPTY) + amount
    pull, widen = (
        larger(amount / weight, smaller(_SLOWEST_MEAN * unit * amount, 1)),
        amount / (weight + _FIRST_DOUBT),
    )
    return (
        weight,
        component[LUMA] + pull * (colour[0] - component[LUMA]),
        component[RED] + pull * (colour[1] - component[RED]),
        component[BLUE] + pull * (colour[2] - component[BLUE]),
        larger(component[LUMA_VARIANCE] + widen * (smaller(luma, most) - component[LUMA_VARIANCE]), 1e-3),
        larger(component[CHROMA_VARIANCE] + widen * (chroma - component[CHROMA_VARIANCE]), 1e-3),
        component[BORN],
    )


@lane_piece
def _show(component: Component, floor: Variances, offset: int, image: Array, variances: Array) -> None:
    area = image.shape[1] * image.shape[2]
    store(image, offset, clamp(component[LUMA] + 0.5, 0, 255))
    store(image, area + offset, clamp(component[RED] + 128.5, 0, 255))
    store(image, 2 * area + offset, clamp(component[BLUE] + 128.5, 0, 255))
    store(variances, offset, component[LUMA_VARIANCE] + floor[0])
    store(variances, area + offset, component[CHROMA_VARIANCE] + floor[1])


@kernel
def learn_colours(
    picture: Array,
    jumps: Array,
    amounts: Array,
    noise: Noise,
    unrest: Array,
    alpha: float,
    now: int,
    model: Array,
    image: Array,
    variances: Array,
    mixed: Array,
) -> None:
    """Give each pixel's amount of weight to the heaviest component that matches, or to a new one."""
    blocks = len(model) // K
    for block in range(blocks):
        offset = block * WIDTH
        for field in range(FIELDS):
            prefetch(model, ((block + 4) * FIELDS + field) * WIDTH)
        for slot in range(1, K):
            prefetch(model, (slot * blocks + block + 4) * FIELDS * WIDTH)
        colour, amount = load_colour(picture, offset), load(amounts, offset)
        jump = load(jumps, offset)
        most = jump * jump + (_DRIFT * noise.unit) ** 2
        slots = rows(model, block), rows(model, blocks + block), rows(model, 2 * blocks + block)
        a, b, c = fetch(slots[0]), fetch(slots[1]), fetch(slots[2])
        floor, kept = floors(a[LUMA], noise.unit), larger(0.5, 1 - alpha * amount)
        least = frame_variances(noise, unrest, image, offset)
        in_a = squared_distance(a, colour, floor, least) < _GATE**2
        if not some(~in_a):  # the usual case, in which the order can't change
            a = _teach(a, colour, most, amount, kept, noise.unit)
            slots[1][WEIGHT], slots[2][WEIGHT] = (
                larger(b[WEIGHT] * kept, EMPTY),
                larger(c[WEIGHT] * kept, EMPTY),
            )
        else:
            in_b = ~in_a & (b[WEIGHT] > EMPTY) & (squared_distance(b, colour, floor, least) < _GATE**2)
            in_c = (
                ~in_a & ~in_b & (c[WEIGHT] > EMPTY) & (squared_distance(c, colour, floor, least) < _GATE**2)
            )
            a = _teach(a, colour, most, where(in_a, amount, 0), kept, noise.unit)
            b = _teach(b, colour, most, where(in_b, amount, 0), kept, noise.unit)
            c = _teach(c, colour, most, where(in_c, amount, 0), kept, noise.unit)
            spreads = (
                larger(_FIRST_LUMA_VARIANCE * noise.unit**2, a[LUMA_VARIANCE]),
                larger(_FIRST_CHROMA_VARIANCE * noise.unit**2, a[CHROMA_VARIANCE]),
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
        _show(a, floor, offset, image, variances)
        needed = BACKGROUND_SHARE * a[WEIGHT]
        mixed[block] = some(slots[1][WEIGHT] > needed) + some(slots[2][WEIGHT] > needed)


@kernel
def replace_colours(
    picture: Array,
    chosen: Array,
    noise: Noise,
    now: int,
    model: Array,
    image: Array,
    variances: Array,
) -> None:
    blocks = len(model) // K
    for block in range(blocks):
        offset = block * WIDTH
        flags = load_mask(chosen, offset)
        if some(flags):
            luma, red, blue = load_colour(picture, offset)
            spreads = fill(_FIRST_LUMA_VARIANCE * noise.unit**2), fill(_FIRST_CHROMA_VARIANCE * noise.unit**2)
            new = (
                fill(_FIRST_WEIGHT),
                luma,
                red,
                blue,
                spreads[0],
                spreads[1],
                fill(now),
            )
            first = choose(flags, new, fetch(rows(model, block)))
            put(rows(model, block), first)
            _show(first, floors(first[LUMA], noise.unit), offset, image, variances)
            for slot in range(1, K):
                other = rows(model, slot * blocks + block)
                other[WEIGHT] = where(flags, EMPTY, other[WEIGHT])
