"""What each pixel says by itself: evidence for an object (above zero) or for the background (below)."""

from mogstudio.common import Array
from mogstudio.methods.compiling import kernel, lane_piece
from mogstudio.methods.scene_aware.components import (
    BACKGROUND_SHARE,
    WEIGHT,
    chroma_change,
    fetch,
    floors,
    lit,
    squared_distance,
)
from mogstudio.methods.scene_aware.planes import clamp, fabs, gradient, load, load_colour, store
from mogstudio.methods.simd.ops import WIDTH, Lanes, larger, rows, smaller, some, sqrt, where

UNIT = 16
"""Evidence is stored as int16, in these parts of one."""
DISTANCE_UNIT = 8
"""Distances are stored as uint8, in these parts of σ."""

_MOST_FOR, _MOST_AGAINST = 3.0, 1.6
_DIMMEST, _BRIGHTEST = 0.62, 1.1
"""Between these ratios a change of brightness alone is no evidence."""
_BEYOND_LIGHT = 10.0
_TINT_TOLERANCE = 3.0
_TEXTURE_NOISE, _TEXTURE_SLOPE = 3.0, 0.1
_TEXTURE_TOLERANCE, _MOST_FROM_TEXTURE = 1.3, 2.0


@lane_piece
def texture_change(picture: Array, background: Array, offset: int) -> tuple[Lanes, Lanes]:
    """How far the gradient is from the background's under the local light, and the size of the latter."""
    across, down, level = gradient(picture, offset)
    known_across, known_down, known_level = gradient(background, offset)
    ratio = smaller(1.3, (level + 8) / (known_level + 8))
    known_across, known_down = ratio * known_across, ratio * known_down
    return fabs(across - known_across) + fabs(down - known_down), fabs(known_across) + fabs(known_down)


@lane_piece
def _from_texture(
    picture: Array, background: Array, usual_change: Array, unrest: Array, offset: int
) -> Lanes:
    """Evidence from edges that have come or gone, which a change of light doesn't cause."""
    change, known = texture_change(picture, background, offset)
    usual = load(usual_change, offset) + _TEXTURE_NOISE + _TEXTURE_SLOPE * known + load(unrest, offset)
    return clamp(change / usual - _TEXTURE_TOLERANCE, 0, _MOST_FROM_TEXTURE)


@kernel
def weigh_pixels(
    picture: Array,
    background: Array,
    precisions: Array,
    mixed: Array,
    model: Array,
    unrest: Array,
    usual_change: Array,
    gain: float,
    threshold: float,
    shading: bool,
    texture: bool,
    evidence: Array,
    distance: Array,
    shade: Array,
) -> None:
    """Fill `evidence`, the `distance` to the nearest background component, and `shade`.

    `shade` is 1 where a pixel is too dark to match but may be in shadow, and -1 elsewhere. The heaviest
    component comes from `background` and `precisions`, so most blocks never touch the far larger `model`.
    """
    blocks = len(mixed)
    beyond_doubt = max(0.0, threshold - _MOST_AGAINST) ** 2
    for block in range(blocks):
        offset = block * WIDTH
        colour, known = load_colour(picture, offset), lit(load_colour(background, offset), gain)
        red, blue = chroma_change(colour, known)
        luma = colour[0] - known[0]
        tint = (red * red + blue * blue) * load(precisions, evidence.size + offset)
        square = from_first = luma * luma * load(precisions, offset) + tint
        if mixed[block] and some(square > beyond_doubt):
            least = floors(known[0], load(unrest, offset))
            needed = BACKGROUND_SHARE * rows(model, block)[WEIGHT]
            for slot in range(1, mixed[block] + 1):
                other = fetch(rows(model, slot * blocks + block), gain)
                square = where(
                    other[WEIGHT] > needed, smaller(square, squared_distance(other, colour, least)), square
                )
        sigmas = sqrt(square)
        weight = smaller(sigmas - threshold, _MOST_FOR)
        store(shade, offset, -1)
        if shading and some(weight > 0):
            ratio = (colour[0] + 4) / (known[0] + 4)
            not_light = _BEYOND_LIGHT * larger(0, larger(_DIMMEST - ratio, ratio - _BRIGHTEST))
            unexplained = larger(0, sqrt(tint) - _TINT_TOLERANCE) + not_light
            store(shade, offset, where((weight > 0) & (unexplained < 1) & (ratio < 1), 1, -1))
            weight = smaller(weight, unexplained)
        weight = larger(weight, -_MOST_AGAINST)
        if texture and some(square > beyond_doubt):
            # The texture that is known is the heaviest component's, and says nothing of the others.
            another = (square < from_first) & (sigmas < threshold)
            weight += where(another, 0, _from_texture(picture, background, usual_change, unrest, offset))
        store(evidence, offset, weight * UNIT)
        store(distance, offset, smaller(sigmas * DISTANCE_UNIT, 255))
