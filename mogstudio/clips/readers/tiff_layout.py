"""Which page of a TIFF file is which frame and channel, and when it was taken.

## Stacks

ImageJ and OME files say what their pages are. Three channels are shown as red, green and blue; of any other
number, the first is shown until you choose one. If there are slices as well as times, the middle slice is
shown. A notice says so in each case. An OME file with an image for each frame is one clip. The cover picture
of an animated PNG is not a frame.
"""

import logging
import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np
from tifffile import TiffFile

from mogstudio.clips.limits import check_count, check_size, unreadable
from mogstudio.common import Array
from mogstudio.errors import InputError

MOST_CHANNELS = 4
"""A stack with more channels and no other axis is a recording whose axis was given the wrong name."""
SECONDS = {"ns": 1e-9, "us": 1e-6, "µs": 1e-6, "ms": 1e-3, "s": 1, "sec": 1, "min": 60, "h": 3600, "hr": 3600}
SECONDS |= {"msec": 1e-3, "second": 1, "minute": 60, "hour": 3600, "d": 86400, "day": 86400}
PLAIN = {"is_ome": False, "is_imagej": False, "is_shaped": False}

logging.getLogger("tifffile").addHandler(logging.NullHandler())


@dataclass
class TiffLayout:
    planes: Array
    """(frames, channels): each picture's place among the pages."""
    offsets: list[int]
    """Where each page's directory is. ImageJ writes only the first in a stack over 4 GB."""
    data_offset: int | None = None
    """Where the pixels begin, if all pages follow each other uncompressed."""
    seconds: Array | None = None
    notices: list[str] = field(default_factory=list)
    outgrew_description: bool = False
    """Whether the file describes one frame, and more like it follow."""


@contextmanager
def open_tiff(path: Path, **options: Any) -> Iterator[Any]:
    try:
        with TiffFile(path, **options) as tiff:
            yield tiff
    except InputError:
        raise
    except OSError as error:
        raise unreadable(path, error) from error
    except Exception as error:  # A damaged file can make tifffile or a codec raise anything.
        raise InputError(f"Can't read {path}: it is damaged or cut short.") from error


def read_layout(path: Path) -> TiffLayout:
    with open_tiff(path) as tiff:
        first = tiff.pages.first
        check_size(path, first.imagewidth, first.imagelength)
        if not _describes_itself(tiff):
            offsets = [page.offset for page in tiff.pages if not page.is_reduced] or [first.offset]
            layout = TiffLayout(np.arange(len(offsets))[:, None], offsets)
            tiff.filehandle.seek(tiff.pages.next_page_offset)
            if tiff.filehandle.read(tiff.tiff.offsetsize) != bytes(tiff.tiff.offsetsize):
                layout.notices.append(f"{path.name} is damaged or cut short after {len(offsets)} frames.")
            return layout
        series = tiff.series[0]
        outer = len(series.shape) - len(series.keyframe.shape)
        axes, shape = series.axes[:outer], series.shape[:outer]
        check_count(path, math.prod(shape))
        if math.prod(shape) < (promised := (tiff.imagej_metadata or {}).get("images", 0)):
            raise InputError(
                f"Can't read {path}: it is damaged or cut short, and should hold {promised} images."
            )
        pages = [series.keyframe] if series.dataoffset else list(series.pages)
        layout = TiffLayout(np.arange(math.prod(shape)).reshape(shape), [], series.dataoffset)
        layout.offsets = [page.offset if page is not None else 0 for page in pages]
        axis = _arrange(layout, axes, path.name)
        if len(layout.planes) == 1 and (tiff.is_ome or tiff.is_imagej) and "Z" not in axes:
            _add_following_frames(layout, path)
        if len(tiff.series) > 1 and not layout.outgrew_description:
            layout.notices.append(f"{path.name} holds {len(tiff.series)} recordings. The first is shown.")
        if axis == "T" or tiff.is_imagej or layout.outgrew_description:
            read_times = _ome_times if tiff.is_ome else _imagej_times
            layout.seconds = read_times(tiff, len(layout.planes))
        return layout


def _add_following_frames(layout: TiffLayout, path: Path) -> None:
    """A program that writes frame by frame may describe only the first, or each as an image of its own."""
    with open_tiff(path, **PLAIN) as tiff:
        kind = tiff.pages.first.shape, tiff.pages.first.dtype
        offsets = [page.offset for page in tiff.pages if (page.shape, page.dtype) == kind]
    channels = layout.planes.size
    if len(offsets) >= 2 * channels:
        layout.planes = np.arange(len(offsets) // channels * channels).reshape(-1, channels)
        layout.offsets, layout.data_offset, layout.outgrew_description = offsets, None, True


def _describes_itself(tiff: Any) -> bool:
    """Whether the file says what its pages are, and holds them itself."""
    if tiff.is_ome:
        named = {each.get("FileName") for each in _ome(tiff).iterfind(".//{*}UUID")}
        return len(named) <= 1
    return bool(tiff.is_imagej or (tiff.is_shaped and len(tiff.series) == 1))


def _arrange(layout: TiffLayout, axes: str, name: str) -> str:
    """Bring the planes to (frames, channels), and return the axis that the frames run along."""
    planes = layout.planes
    others = axes.replace("C", "")
    if "C" not in axes or (not others and len(planes) > MOST_CHANNELS):
        planes, axes = planes[..., None], axes.replace("C", "I") + "C"
    if "T" in axes and "Z" in axes:
        slices = planes.shape[axes.index("Z")]
        planes, axes = planes.take(slices // 2, axes.index("Z")), axes.replace("Z", "")
        layout.notices.append(f"{name} has {slices} slices at each time. Slice {slices // 2 + 1} is shown.")
    planes = np.moveaxis(planes, axes.index("C"), -1)
    layout.planes = planes.reshape(-1, planes.shape[-1])
    return axes.replace("C", "")


def _imagej_times(tiff: Any, count: int) -> Array | None:
    described = tiff.imagej_metadata or {}
    unit = SECONDS.get(str(described.get("tunit", "s")).lower())
    unit = unit or SECONDS.get(str(described.get("tunit")).lower().removesuffix("s"), 0)
    interval, fps = float(described.get("finterval", 0)) * unit, float(described.get("fps", 0))
    interval = interval or (1 / fps if fps else 0)
    return np.arange(count) * interval if 0 < interval < math.inf else None


def _ome(tiff: Any) -> ElementTree.Element:
    return ElementTree.fromstring(tiff.ome_metadata)


def _ome_times(tiff: Any, count: int) -> Array | None:
    images = _ome(tiff).findall(".//{*}Pixels")
    pixels = images[0]
    if pixels.get("SizeT") != "1":  # Otherwise each image is a frame.
        images = [pixels]
    taken = {
        place + int(plane.get("TheT", 0)): _ome_seconds(plane, "DeltaT")
        for place, image in enumerate(images)
        for plane in reversed(image.findall("{*}Plane[@DeltaT]"))
    }
    for seconds in (
        np.array([taken.get(index, math.nan) for index in range(count)]),
        np.arange(count) * _ome_seconds(pixels, "TimeIncrement"),
    ):
        if (np.diff(seconds) > 0).all():
            return seconds - seconds[0]
    return None


def _ome_seconds(element: ElementTree.Element, name: str) -> float:
    return float(element.get(name, "nan")) * SECONDS.get(element.get(f"{name}Unit", "s"), math.nan)
