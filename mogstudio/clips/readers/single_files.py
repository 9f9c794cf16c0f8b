"""Opening the clips that are one file. FFmpeg and tifffile are imported only for files that need them."""

from pathlib import Path

from mogstudio.clips.readers.animation import Animation
from mogstudio.clips.readers.arrays import NumpyFile
from mogstudio.clips.readers.images import IMAGE_SUFFIXES, is_tiff, load_stack, open_header
from mogstudio.clips.readers.levels import Levels
from mogstudio.clips.readers.stored import StoredClip


def is_stack(path: Path) -> bool:
    """Whether an image file holds several frames."""
    suffix = path.suffix.lower()
    if suffix == ".npy":
        return len(load_stack(path)) > 1
    if is_tiff(path):
        from mogstudio.clips.readers.tiff_layout import read_layout

        return len(read_layout(path).planes) > 1
    image = open_header(path) if suffix in (".png", ".webp") else None
    if image is None:
        return False
    with image:
        return bool(getattr(image, "is_animated", False))


def is_frame(path: Path) -> bool:
    """Whether a file is a single image, which may be one of a sequence."""
    return path.suffix.lower() in IMAGE_SUFFIXES and not is_stack(path)


def open_file(path: Path, levels: Levels | None, channel: int | None = None) -> StoredClip:
    suffix = path.suffix.lower()
    if is_tiff(path):
        from mogstudio.clips.readers.tiff import TiffStack

        return TiffStack(path, levels, channel)
    if suffix in IMAGE_SUFFIXES:
        return (NumpyFile if suffix == ".npy" else Animation)(path, levels, channel)
    from mogstudio.clips.readers.video import Video

    return Video(path, levels, channel)
