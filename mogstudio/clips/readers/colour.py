"""From a decoded video frame to RGB, in whole-number arithmetic that is the same on every processor."""

import os

import av
import cv2
import numpy as np
from av.video.reformatter import VideoReformatter

from mogstudio.common import Array

NEAREST, AREA, ACCURATE_ROUNDING, BIT_EXACT = 0x10, 0x20, 0x40000, 0x80000
"""swscale's flags. Without the last two, x86 and ARM differ by up to three levels."""
FULL_CHROMA = 0x2000
"""Without this flag, swscale's tables for limited range turn white into 253. It halves the speed."""
_COMMON = ("yuv420p", "yuvj420p")
_BT_601, _BT_709 = (0.299, 0.114), (0.2126, 0.0722)
_MATRICES = {1: _BT_709, 2: _BT_601, 5: _BT_601, 6: _BT_601}
"""K_R and K_B, by FFmpeg's number for the colour space. 2 is a file that doesn't say."""
FULL_RANGE = 2
LARGE, THREADS = 1280 * 720, min(4, os.cpu_count() or 1)
HDR_CURVES = {16: "PQ", 18: "HLG"}


def stored_format(layout: av.VideoFormat) -> str:
    """Deep grey video is measurement, such as thermal, so its values are kept for the levels to map."""
    bits = layout.components[0].bits
    if not layout.name.startswith(("gray", "ya")) or bits <= 8:
        return "rgb24"
    return "grayf32le" if layout.name.startswith(("grayf", "yaf")) else f"gray{min(bits, 16)}le"


def pixels_of(
    frame: av.VideoFrame,
    converter: VideoReformatter,
    size: tuple[int, int],
    wanted: str,
    space: Array | None = None,
) -> Array:
    """`space` is a contiguous RGB image of this size. The commonest formats are converted into it."""
    same_size = (frame.width, frame.height) == size
    if same_size and wanted == "rgb24" and frame.format.name in _COMMON and frame.colorspace in _MATRICES:
        return _common_pixels(frame, space)
    flags = (NEAREST if same_size else AREA) | ACCURATE_ROUNDING | BIT_EXACT
    if not frame.format.name.startswith("yuvj"):
        flags |= FULL_CHROMA
    threads = THREADS if same_size and frame.width * frame.height >= LARGE else 1
    converted = converter.reformat(frame, *size, wanted, interpolation=flags, threads=threads)
    # An unconverted frame is the decoder's own memory, which later frames may be predicted from.
    return np.array(converted.to_ndarray(), copy=converted is frame or None)


def _common_pixels(frame: av.VideoFrame, space: Array | None) -> Array:
    """OpenCV has one matrix and range. It is used where it can be, since Numba is slow to load."""
    matrix = _MATRICES[frame.colorspace]
    full_range = frame.color_range == FULL_RANGE or frame.format.name == "yuvj420p"
    if matrix == _BT_601 and not full_range and frame.width % 2 == 0 and frame.height % 2 == 0:
        return cv2.cvtColor(frame.to_ndarray(), cv2.COLOR_YUV2RGB_I420, space)
    from mogstudio.clips.readers.yuv import yuv_to_rgb

    return yuv_to_rgb(frame, *matrix, full_range, space)
