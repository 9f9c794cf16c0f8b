"""A pixel's Gaussians, which keep brightness and colour apart.

The model is a (K × blocks, FIELDS, 16) float32 array: first every block's heaviest component, then
the second, and so on. A weight counts the frames that a component has explained, slowly forgotten.
"""

from mogstudio.methods.compiling import lane_piece
from mogstudio.methods.scene_aware.colours import Colour
from mogstudio.methods.simd.ops import Flags, Lanes, Rows, larger, smaller, where

K = 3
WEIGHT, LUMA, RED, BLUE, LUMA_VARIANCE, CHROMA_VARIANCE, BORN = range(7)
FIELDS = 7

EMPTY = 1e-6
"""The weight of a free slot."""
BACKGROUND_SHARE = 0.12
"""A component is background when its weight is more than this share of the heaviest's."""

_LUMA_FLOOR, _LUMA_FLOOR_SLOPE = 2.0, 0.015
_CHROMA_FLOOR, _CHROMA_FLOOR_SLOPE = 1.75, 0.004

Component = tuple[Lanes, Lanes, Lanes, Lanes, Lanes, Lanes, Lanes]
Variances = tuple[Lanes, Lanes]
"""Of brightness and of colour."""


@lane_piece
def fetch(held: Rows) -> Component:
    return (
        held[WEIGHT],
        held[LUMA],
        held[RED],
        held[BLUE],
        held[LUMA_VARIANCE],
        held[CHROMA_VARIANCE],
        held[BORN],
    )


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
def floors(luma: Lanes, unit: float) -> Variances:
    """What is added to the learnt variances: changes this small mean nothing, however clean the camera."""
    noise = (_LUMA_FLOOR + _LUMA_FLOOR_SLOPE * luma) * unit
    tint = (_CHROMA_FLOOR + _CHROMA_FLOOR_SLOPE * luma) * unit
    return noise * noise, tint * tint


@lane_piece
def squared_distance(component: Component, colour: Colour, floor: Variances, least: Variances) -> Lanes:
    """Mahalanobis distance², under variances that are no less than the frame's noise, `least`."""
    luma, chroma = residuals(component, colour)
    luma_variance = larger(component[LUMA_VARIANCE] + floor[0], least[0])
    chroma_variance = larger(component[CHROMA_VARIANCE] + floor[1], least[1])
    return (luma * chroma_variance + chroma * luma_variance) / (luma_variance * chroma_variance)
