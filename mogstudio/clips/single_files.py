"""Opening the clips that are one file."""

from pathlib import Path

from mogstudio.clips.arrays import NumpyFile
from mogstudio.clips.images import IMAGE_SUFFIXES
from mogstudio.clips.levels import Levels
from mogstudio.clips.pages import PagedFile, is_stack
from mogstudio.clips.stored import StoredClip


def is_frame(path: Path) -> bool:
    """Whether a file is a single image, which may be one of a sequence."""
    return path.suffix.lower() in IMAGE_SUFFIXES and not is_stack(path)


def open_file(path: Path, levels: Levels | None) -> StoredClip:
    suffix = path.suffix.lower()
    if suffix in IMAGE_SUFFIXES:
        return (NumpyFile if suffix == ".npy" else PagedFile)(path, levels)
    from mogstudio.clips.video import Video  # PyAV is slow to import.

    return Video(path, levels)
