"""TIFF stacks: plain pages, ImageJ hyperstacks and OME-TIFF."""

import struct
from pathlib import Path
from typing import Any

import numpy as np
from tifffile import PHOTOMETRIC, TIFF, TiffPage

from mogstudio.clips.former import FormerReading
from mogstudio.clips.limits import check_size
from mogstudio.clips.readers.images import decode_image, is_tiff
from mogstudio.clips.readers.orientation import Orientation
from mogstudio.clips.readers.stored import ClipFile
from mogstudio.clips.readers.tiff_layout import PLAIN, TiffLayout, open_tiff, read_layout
from mogstudio.common import Array

SIMPLE_COLOURS = (PHOTOMETRIC.MINISBLACK, PHOTOMETRIC.MINISWHITE, PHOTOMETRIC.RGB, PHOTOMETRIC.PALETTE)


class TiffStack(ClipFile):
    @staticmethod
    def is_stack(path: Path) -> bool:
        return is_tiff(path) and len(read_layout(path).planes) > 1

    def _open(self, path: Path) -> int:
        self._layout = layout = read_layout(path)
        self.notices = layout.notices
        count, self.channels = layout.planes.shape
        if layout.seconds is not None:
            self.set_times(layout.seconds)
        if not np.array_equal(layout.planes.ravel(), np.arange(count)):
            self.former = FormerReading(renumbered="each channel and slice of this stack counted as a frame")
        if layout.outgrew_description:
            self.former = FormerReading(changed="only this file's first frame was read", count=1)
        return int(count)

    def _read(self, index: int) -> Array:
        return read_planes(self.files[0], self._layout, index, self._pages)


def read_planes(path: Path, layout: TiffLayout, index: int, channels: list[int]) -> Array:
    with open_tiff(path, **PLAIN) as tiff:
        planes = [_plane(path, tiff, layout, int(place)) for place in layout.planes[index, channels]]
    return planes[0] if len(planes) == 1 else np.dstack(planes)


def read_single_sample(path: Path) -> Array | None:
    """A file's first page, if it is grey or has a colour map. OpenCV misreads some of these."""
    with open_tiff(path, **PLAIN) as tiff:
        page = tiff.pages.first
        return _pixels(path, tiff, page) if page.samplesperpixel == 1 else None


def _plane(path: Path, tiff: Any, layout: TiffLayout, place: int) -> Array:
    tiff.filehandle.seek(layout.offsets[0 if layout.data_offset else place])
    page: Any = TiffPage(tiff, index=place)
    return _pixels(path, tiff, page, layout.data_offset and layout.data_offset + place * page.nbytes)


def _pixels(path: Path, tiff: Any, page: Any, data_offset: int | None = None) -> Array:
    check_size(path, page.imagewidth, page.imagelength)
    if not _is_simple(page):
        return _through_opencv(path, tiff, page)
    if data_offset:
        tiff.filehandle.seek(data_offset)
        pixels = tiff.filehandle.read_array(tiff.byteorder + page.dtype.char, page.size).reshape(page.shape)
    else:
        pixels = page.asarray(maxworkers=1)
    if page.axes == "SYX":
        pixels = np.moveaxis(pixels, 0, -1)
    if page.photometric == PHOTOMETRIC.PALETTE:
        # The standard asks for 16-bit colours, but some programs write 8.
        colours = page.colormap.T >> 8 if page.colormap.max() > 255 else page.colormap.T
        pixels = colours.astype(np.uint8)[pixels]
    return Orientation.of_exif(page.tags.valueof("Orientation")).apply(_with_black_lowest(pixels, page))


def _with_black_lowest(pixels: Array, page: Any) -> Array:
    if page.photometric != PHOTOMETRIC.MINISWHITE:
        return pixels
    return 1 - pixels if pixels.dtype.kind == "f" else ~pixels


def _is_simple(page: Any) -> bool:
    """Whether tifffile can decode the page without its optional codecs."""
    return bool(
        page.photometric in SIMPLE_COLOURS
        and page.bitspersample % 8 == 0
        and page.compression in TIFF.DECOMPRESSORS
        and page.predictor in (1, 2)
    )


def _through_opencv(path: Path, tiff: Any, page: Any) -> Array:
    """For LZW, JPEG and the like. OpenCV decodes a file's first page, so a private copy names this one."""
    data = np.memmap(path, mode="c")
    struct.pack_into(tiff.tiff.offsetformat, data.data, tiff.tiff.offsetsize, page.offset)
    pixels = decode_image(path, data)
    if pixels.dtype == np.uint8:
        return pixels
    # OpenCV inverts only up to 8 bits, and it moves 10 to 14 bits to the top of their 16.
    pixels = _with_black_lowest(pixels, page)
    return pixels >> (16 - page.bitspersample) if pixels.dtype == np.uint16 else pixels
