"""The table of file formats. A new format is a subclass of `ClipFile`, and one entry in `FORMATS`."""

from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, NamedTuple

from mogstudio.clips.readers.levels import Levels

if TYPE_CHECKING:  # A clip's identity lists files by this table, so it can't import `Clip`.
    from mogstudio.clips.readers.stored import StoredClip


class FileFormat(NamedTuple):
    reader: str
    """As "module:class" within `readers`, imported only for files that need it. Empty for plain images."""
    suffixes: str
    is_image: bool = False
    """Whether a file is one frame of a sequence, unless its reader's `is_stack` says that it has several."""


_VIDEO = FileFormat(
    "video:Video",
    ".264 .265 .3gp .asf .avi .dav .dv .flv .gif .h264 .h265 .hevc .m2ts .m2v .m4v .mjpeg .mjpg .mkv .mov "
    ".mp4 .mpeg .mpg .mts .mxf .ogv .ts .vob .webm .wmv .y4m",
)
"""Also tried for any file whose suffix is not in the table."""
FORMATS = (
    _VIDEO,
    FileFormat("", ".bmp .jp2 .jpeg .jpg .pbm .pfm .pgm .pnm .ppm", is_image=True),
    FileFormat("animation:Animation", ".png .webp", is_image=True),
    FileFormat("arrays:NumpyFile", ".npy", is_image=True),
    FileFormat("tiff:TiffStack", ".tif .tiff", is_image=True),
)
BY_SUFFIX = {suffix: each for each in FORMATS for suffix in each.suffixes.split()}


def _format_of(path: Path) -> FileFormat:
    return BY_SUFFIX.get(path.suffix.lower(), _VIDEO)


def _reader_of(path: Path) -> Any:
    return resolve_name(f"mogstudio.clips.readers.{_format_of(path).reader}")


def is_image(path: Path) -> bool:
    return _format_of(path).is_image


def is_stack(path: Path) -> bool:
    """Whether an image file holds several frames."""
    return bool(is_image(path) and _format_of(path).reader and _reader_of(path).is_stack(path))


def is_frame(path: Path) -> bool:
    """Whether a file is a single image, which may be one of a sequence."""
    return is_image(path) and not is_stack(path)


def open_file(path: Path, levels: Levels | None, channel: int | None = None) -> "StoredClip":
    """A file that is a whole clip, and no single frame."""
    return _reader_of(path)(path, levels, channel)
