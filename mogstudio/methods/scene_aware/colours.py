"""Colours and gradients of a (3, H, W) uint8 picture of luma and two chromas."""

from mogstudio.common import Array
from mogstudio.methods.compiling import lane_piece
from mogstudio.methods.simd.ops import WIDTH, Lanes
from mogstudio.methods.simd.planes import fabs, load

Colour = tuple[Lanes, Lanes, Lanes]


@lane_piece
def load_colour(picture: Array, offset: int) -> Colour:
    """Luma, and chromas around zero. They miss zero slightly, so that no mean decays into denormals."""
    area = picture.shape[1] * picture.shape[2]
    luma, red, blue = load(picture, offset), load(picture, area + offset), load(picture, 2 * area + offset)
    return luma + 0.001, red - 127.999, blue - 127.999


@lane_piece
def difference(a: Colour, b: Colour) -> Colour:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@lane_piece
def contrast(step: Colour) -> Lanes:
    """The size of a colour difference. Chroma counts double, as cameras record it more faintly."""
    return fabs(step[0]) + 2 * (fabs(step[1]) + fabs(step[2]))


@lane_piece
def gradient(picture: Array, offset: int) -> tuple[Lanes, Lanes, Lanes]:
    """Luma's central differences across and down, and the mean of the four neighbours."""
    width, area = picture.shape[2], picture.shape[1] * picture.shape[2]
    left, right = load(picture, max(offset - 1, 0)), load(picture, min(offset + 1, area - WIDTH))
    above = load(picture, offset - width if offset >= width else offset)
    below = load(picture, offset + width if offset + width < area else offset)
    return right - left, below - above, (left + right + above + below) * 0.25
