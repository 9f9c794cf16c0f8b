"""The limits on input, and the check that a file is still the one that was opened.

## Limits

- A frame has at most 67 million pixels (8192×8192), and 16,384 a side. Its size is checked in its header,
  before any pixels are decoded.
- A clip has at most 10 million frames.
- At most 2,000 folders are searched for clips.
"""

import os
from array import array
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from mogstudio.errors import InputError

MAX_SIDE = 16_384
MAX_PIXELS = 8192 * 8192
MAX_FRAMES = 10_000_000
_MISSING = -1
"""No hash has this value."""
SIZE_LIMIT = f"the limit is {MAX_PIXELS // 10**6} million pixels a frame and {MAX_SIDE:,} a side"


def check_size(name: object, width: int, height: int) -> None:
    if max(width, height) > MAX_SIDE or width * height > MAX_PIXELS:
        raise InputError(f"{name} is too large at {width}×{height}: {SIZE_LIMIT}.")


def check_count(name: object, frames: int) -> None:
    if frames > MAX_FRAMES:
        raise InputError(f"{name} is too long: the limit is {MAX_FRAMES:,} frames.")


def unreadable(path: object, error: Exception) -> InputError:
    return InputError(f"Can't read {path}: {getattr(error, 'strerror', None) or error}.")


@contextmanager
def reading_file(path: object) -> Iterator[None]:
    """Report an `OSError` as an `InputError` that names the file."""
    try:
        yield
    except OSError as error:
        raise unreadable(path, error) from error


class Watch:
    """Notices that files differ from when it was made, so that no run mixes two versions."""

    def __init__(self, paths: Sequence[str | Path]) -> None:
        self._paths = paths
        self._versions = array("q", map(_version, paths))

    def check(self, index: int = 0) -> None:
        path = self._paths[index]
        version = _version(path)
        if version == _MISSING:
            raise InputError(f"{path} was moved or deleted after it was opened.")
        if version != self._versions[index]:
            raise InputError(f"{path} changed after it was opened. Open the clip again.")

    @contextmanager
    def reading(self, index: int = 0) -> Iterator[None]:
        """Check after a read. If the read fails, what is wrong with the file is said too."""
        try:
            yield
        except InputError as error:
            try:
                self.check(index)
            except InputError as change:
                is_there = Path(self._paths[index]).exists()
                raise InputError(f"{change} {error}" if is_there else str(change)) from error
            raise
        self.check(index)


def _version(path: str | Path) -> int:
    try:
        status = os.stat(path)  # noqa: PTH116, as making a Path takes longer
    except OSError:
        return _MISSING
    return hash((status.st_size, status.st_mtime_ns))
