"""What each pixel says by itself: evidence for an object (above zero) or for the background (below)."""

from mogstudio.common import Array
from mogstudio.methods.compiling import kernel, lane_piece
from mogstudio.methods.scene_aware.colours import gradient, load_colour
from mogstudio.methods.scene_aware.components import (
    BACKGROUND_SHARE,
    WEIGHT,
    chroma_change,
    fetch,
    floors,
    squared_distance,
)
from mogstudio.methods.scene_aware.noise import Noise, frame_variances
from mogstudio.methods.simd.ops import WIDTH, Lanes, larger, rows, smaller, some, sqrt, where
from mogstudio.methods.simd.planes import clamp, fabs, load, store

UNIT = 16
"""Evidence is stored as int16, in these parts of one."""
DISTANCE_UNIT = 8
"""Distances are stored as uint8, in these parts of σ."""

_MOST_FOR, _MOST_AGAINST = 3.0, 1.6
_DIMMEST, _BRIGHTEST = 0.38, 0.1
"""A change of brightness alone, by no more than these shares, may be a soft shadow or a reflection."""
_FOR_SHADE = 0.2
"""Its evidence is this little. That can't pay for a soft outline, but a grey object's sharp one is cheap."""
_BEYOND_LIGHT = 10.0
_TINT_TOLERANCE = 3.0
_TEXTURE_NOISE, _TEXTURE_SLOPE, _TEXTURE_PER_NOISE, _TEXTURE_PER_UNREST = 5.0, 0.1, 1.5, 3.5
_TEXTURE_TOLERANCE, _MOST_FROM_TEXTURE = 1.3, 1.7


@lane_piece
def texture_change(picture: Array, background: Array, offset: int) -> tuple[Lanes, Lanes]:
    """How far the gradient is from the background's under the local light, and the size of the latter."""
    across, down, level = gradient(picture, offset)
    known_across, known_down, known_level = gradient(background, offset)
    ratio = smaller(1.3, (level + 8) / (known_level + 8))
    known_across, known_down = ratio * known_across, ratio * known_down
    return fabs(across - known_across) + fabs(down - known_down), fabs(known_across) + fabs(known_down)


@kernel
def weigh_pixels(
    picture: Array,
    background: Array,
    variances: Array,
    mixed: Array,
    model: Array,
    usual_change: Array,
    noise: Noise,
    unrest: Array,
    threshold: float,
    shading: bool,
    texture: bool,
    evidence: Array,
    distance: Array,
    shade: Array,
) -> None:
    """Fill `evidence`, the `distance` to the nearest background component, and `shade`.

    `shade` is 1 where a pixel is too dark to match but may be in shadow, and -1 elsewhere. The heaviest
    component comes from `background` and `variances`, so most blocks never touch the far larger `model`.
    """
    blocks = len(mixed)
    beyond_doubt = max(0.0, threshold - _MOST_AGAINST) ** 2
    for block in range(blocks):
        offset = block * WIDTH
        colour, known = load_colour(picture, offset), load_colour(background, offset)
        least = frame_variances(noise, unrest, background, offset)
        red, blue = chroma_change(colour, known)
        luma = colour[0] - known[0]
        tint = (red * red + blue * blue) / larger(load(variances, evidence.size + offset), least[1])
        square = from_first = luma * luma / larger(load(variances, offset), least[0]) + tint
        if mixed[block] and some(square > beyond_doubt):
            floor = floors(known[0], noise.unit)
            needed = BACKGROUND_SHARE * rows(model, block)[WEIGHT]
            for slot in range(1, mixed[block] + 1):
                other = fetch(rows(model, slot * blocks + block))
                square = where(
                    other[WEIGHT] > needed,
                    smaller(square, squared_distance(other, colour, floor, least)),
                    square,
                )
        sigmas = sqrt(square)
        weight = smaller(sigmas - threshold, _MOST_FOR)
        store(shade, offset, -1)
        if shading and some(weight > 0):
            ratio = (colour[0] + 4) / (known[0] + 4)
            change = (ratio - 1) * (1 / noise.unit)
            not_light = _BEYOND_LIGHT * larger(0, larger(-_DIMMEST - change, change - _BRIGHTEST))
            unexplained = larger(0, sqrt(tint) - _TINT_TOLERANCE) + not_light + _FOR_SHADE
            store(shade, offset, where((weight > 0) & (unexplained < 1) & (ratio < 1), 1, -1))
            weight = smaller(weight, unexplained)
        weight = larger(weight, -_MOST_AGAINST)
        if texture and some(square > beyond_doubt):
            change, edge = texture_change(picture, background, offset)
            ripples = larger(load(unrest, offset) - noise.luma, 0)
            usual = load(usual_change, offset) + _TEXTURE_NOISE * noise.unit + _TEXTURE_PER_UNREST * ripples
            usual = larger(usual + _TEXTURE_SLOPE * edge, _TEXTURE_PER_NOISE * sqrt(least[0]))
            # The texture that is known is the heaviest component's, and says nothing of the others.
            another = (square < from_first) & (sigmas < threshold)
            weight += where(another, 0, clamp(change / usual - _TEXTURE_TOLERANCE, 0, _MOST_FROM_TEXTURE))
        store(evidence, offset, weight * UNIT)
        store(distance, offset, smaller(sigmas * DISTANCE_UNIT, 255))
