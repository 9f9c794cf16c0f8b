"""Opening the clips that are one file."""

from pathlib import Path

from mogstudio.clips.readers.arrays import NumpyFile
from mogstudio.clips.readers.images import IMAGE_SUFFIXES
from mogstudio.clips.readers.levels import Levels
from mogstudio.clips.readers.multipage import PagedFile, is_stack
from mogstudio.clips.readers.stored import StoredClip


def is_frame(path: Path) -> bool:
    """Whether a file is a single image, which may be one of a sequence."""
    return path.suffix.lower() in IMAGE_SUFFIXES and not is_stack(path)


def open_file(path: Path, levels: Levels | None) -> StoredClip:
    suffix = path.suffix.lower()
    if suffix in IMAGE_SUFFIXES:
        return (NumpyFile if suffix == ".npy" else PagedFile)(path, levels)
    from mogstudio.clips.readers.video import Video

    return Video(path, levels)
