"""The limits on input, and the check that a file is still the one that was opened."""

from pathlib import Path

from mogstudio.errors import InputError

MAX_SIDE = 16_384
MAX_PIXELS = 8192 * 8192
MAX_FRAMES = 10_000_000
SIZE_LIMIT = f"the limit is {MAX_PIXELS // 10**6} million pixels a frame and {MAX_SIDE:,} a side"


def check_size(name: object, width: int, height: int) -> None:
    if max(width, height) > MAX_SIDE or width * height > MAX_PIXELS:
        raise InputError(f"{name} is too large at {width}×{height}: {SIZE_LIMIT}.")


def check_count(name: object, frames: int) -> None:
    if frames > MAX_FRAMES:
        raise InputError(f"{name} is too long: the limit is {MAX_FRAMES:,} frames.")


def unreadable(path: object, error: Exception) -> InputError:
    return InputError(f"Can't read {path}: {getattr(error, 'strerror', None) or error}.")


class Watch:
    """Notices that a file differs from when it was first checked, so that no run mixes two versions."""

    def __init__(self) -> None:
        self._seen: dict[str, int] = {}

    def check(self, path: Path) -> None:
        try:
            status = path.stat()
        except FileNotFoundError:
            raise InputError(f"{path} was moved or deleted after it was opened.") from None
        except OSError as error:
            raise unreadable(path, error) from error
        version = hash((status.st_size, status.st_mtime_ns))
        if self._seen.setdefault(path.name, version) != version:
            raise InputError(f"{path} changed after it was opened. Open the clip again.")
