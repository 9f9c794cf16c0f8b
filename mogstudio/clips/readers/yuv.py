"""8-bit 4:2:0 Y′CbCr to RGB in fixed point. It is several times as fast as swscale's exact conversion."""

import av
import numpy as np
from numba import njit

from mogstudio.common import Array
from mogstudio.kernel_cache import cached

_BITS = 16


def yuv_to_rgb(
    frame: av.VideoFrame, red: float, blue: float, full_range: bool, rgb: Array | None = None
) -> Array:
    """`red` and `blue` are the matrix's K_R and K_B. Each chroma sample serves its 2×2 pixels."""
    luma, chroma = (1.0, 1.0) if full_range else (255 / 219, 255 / 224)
    to_red, to_blue, green = 2 * (1 - red) * chroma, 2 * (1 - blue) * chroma, 1 - red - blue
    factors = luma, to_red, to_red * red / green, to_blue * blue / green, to_blue
    y, cb, cr = (np.frombuffer(each, np.uint8).reshape(each.height, -1) for each in frame.planes)  # type: ignore[call-overload, unused-ignore]
    if rgb is None:
        rgb = np.empty((frame.height, frame.width, 3), np.uint8)
    fixed = np.rint(np.array(factors) * 2**_BITS).astype(np.int32)
    _convert(y, cb, cr, fixed, 0 if full_range else 16, rgb.reshape(frame.height, -1))
    return rgb


@cached
@njit(nogil=True)
def _convert(y: Array, cb: Array, cr: Array, factors: Array, black: int, rgb: Array) -> None:
    luma, cr_red, cr_green, cb_green, cb_blue = factors[0], factors[1], factors[2], factors[3], factors[4]
    width, base = rgb.shape[1] // 3, (1 << _BITS - 1) - luma * black
    offsets, levels = np.empty((3, width + 1), np.int32), np.empty((3, width), np.uint8)
    for row in range(len(rgb)):
        if row % 2 == 0:
            blues, reds = cb[row // 2], cr[row // 2]
            for x in range((width + 1) // 2):
                u, v = np.int32(blues[x]) - 128, np.int32(reds[x]) - 128
                offsets[0, 2 * x] = offsets[0, 2 * x + 1] = base + cr_red * v
                offsets[1, 2 * x] = offsets[1, 2 * x + 1] = base - cr_green * v - cb_green * u
                offsets[2, 2 * x] = offsets[2, 2 * x + 1] = base + cb_blue * u
        greys, out = y[row], rgb[row]
        # Separate loops over plain rows, so that LLVM vectorises each.
        for channel in range(3):
            offset, level = offsets[channel], levels[channel]
            for x in range(width):
                value = np.int32(np.int32(luma * np.int32(greys[x]) + offset[x]) >> _BITS)
                level[x] = min(max(value, np.int32(0)), np.int32(255))
        for x in range(width):
            out[3 * x], out[3 * x + 1], out[3 * x + 2] = levels[0, x], levels[1, x], levels[2, x]
