"""A pixel's Gaussians, which keep brightness and colour apart.

The model is a (K × blocks, FIELDS, 16) float32 array: first every block's heaviest component, then
the second, and so on. A weight counts the frames that a component has explained, slowly forgotten.
"""

from mogstudio.methods.compiling import lane_piece
from mogstudio.methods.scene_aware.planes import Colour
from mogstudio.methods.simd.ops import Flags, Lanes, Rows, larger, smaller, where

K = 3
WEIGHT, LUMA, RED, BLUE, LUMA_VARIANCE, CHROMA_VARIANCE, BORN = range(7)
FIELDS = 7

EMPTY = 1e-6
"""The weight of a free slot."""
BACKGROUND_SHARE = 0.12
"""A component is background when its weight is more than this share of the heaviest's."""

_LUMA_NOISE, _LUMA_NOISE_SLOPE = 2.0, 0.015
_CHROMA_NOISE, _CHROMA_NOISE_SLOPE = 1.75, 0.004
_LUMA_UNREST, _CHROMA_UNREST = 1.1, 0.16

Component = tuple[Lanes, Lanes, Lanes, Lanes, Lanes, Lanes, Lanes]
Floors = tuple[Lanes, Lanes, Lanes, Lanes]


@lane_piece
def lit(colour: Colour, gain: float) -> Colour:
    return smaller(colour[0] * gain, 255), colour[1] * gain, colour[2] * gain


@lane_piece
def fetch(held: Rows, gain: float) -> Component:
    """A component as it looks under the present light."""
    luma, red, blue = lit((held[LUMA], held[RED], held[BLUE]), gain)
    return held[WEIGHT], luma, red, blue, held[LUMA_VARIANCE], held[CHROMA_VARIANCE], held[BORN]


@lane_piece
def put(held: Rows, component: Component) -> None:
    for field in range(FIELDS):
        held[field] = component[field]


@lane_piece
def choose(flags: Flags, a: Component, b: Component) -> Component:
    return (
        where(flags, a[WEIGHT], b[WEIGHT]),
        where(flags, a[LUMA], b[LUMA]),
        where(flags, a[RED], b[RED]),
        where(flags, a[BLUE], b[BLUE]),
        where(flags, a[LUMA_VARIANCE], b[LUMA_VARIANCE]),
        where(flags, a[CHROMA_VARIANCE], b[CHROMA_VARIANCE]),
        where(flags, a[BORN], b[BORN]),
    )


@lane_piece
def chroma_change(colour: Colour, known: Colour) -> tuple[Lanes, Lanes]:
    """What is left of a change in chroma after allowing for the change in brightness."""
    ratio = smaller(1.3, (colour[0] + 16) / (known[0] + 16))
    return colour[1] - ratio * known[1], colour[2] - ratio * known[2]


@lane_piece
def residuals(component: Component, colour: Colour) -> tuple[Lanes, Lanes]:
    """The squared differences in brightness and in colour."""
    luma = colour[0] - component[LUMA]
    red, blue = chroma_change(colour, (component[LUMA], component[RED], component[BLUE]))
    return luma * luma, red * red + blue * blue


@lane_piece
def floors(luma: Lanes, unrest: Lanes) -> Floors:
    """For brightness and for colour, the variance of the camera's noise and the least that unrest implies."""
    noise, tint = _LUMA_NOISE + _LUMA_NOISE_SLOPE * luma, _CHROMA_NOISE + _CHROMA_NOISE_SLOPE * luma
    stir, stir_tint = _LUMA_UNREST * unrest, _CHROMA_UNREST * unrest
    return noise * noise, stir * stir, tint * tint, stir_tint * stir_tint


@lane_piece
def variances(component: Component, least: Floors) -> tuple[Lanes, Lanes]:
    """The variances of brightness and of colour that a value is judged by."""
    return larger(component[LUMA_VARIANCE] + least[0], least[1]), larger(
        component[CHROMA_VARIANCE] + least[2], least[3]
    )


@lane_piece
def squared_distance(component: Component, colour: Colour, least: Floors) -> Lanes:
    luma, chroma = residuals(component, colour)
    luma_variance, chroma_variance = variances(component, least)
    return (luma * chroma_variance + chroma * luma_variance) / (luma_variance * chroma_variance)
