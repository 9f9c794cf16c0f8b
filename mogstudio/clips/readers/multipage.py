"""Multi-page TIFF files and animated PNG and WebP."""

from pathlib import Path
from threading import Lock
from weakref import finalize

import cv2
import numpy as np

from mogstudio.clips.limits import Watch, check_size
from mogstudio.clips.readers.images import load_stack, open_header, swap_red_and_blue
from mogstudio.clips.readers.levels import Levels
from mogstudio.clips.readers.stored import StoredClip
from mogstudio.common import Array
from mogstudio.errors import InputError

BITS_PER_SAMPLE = 258
PILLOW_ERRORS = (OSError, ValueError, EOFError, SyntaxError, TypeError, KeyError)


def is_stack(path: Path) -> bool:
    """Whether an image file holds several frames."""
    suffix = path.suffix.lower()
    if suffix == ".npy":
        return len(load_stack(path)) > 1
    image = open_header(path) if suffix in (".tif", ".tiff", ".png", ".webp") else None
    if image is None:
        return False
    with image:
        return bool(getattr(image, "is_animated", False))


class PagedFile(StoredClip):
    def __init__(self, path: Path, levels: Levels | None = None) -> None:
        self.name, self.files, self.notices = path.stem, [path], []
        self._watch, self._lock = Watch(), Lock()
        self._watch.check(path)
        self._open()
        try:
            self.numbers = range(getattr(self._image, "n_frames", 1))
        except PILLOW_ERRORS as error:
            raise self._damaged() from error
        self._describe(self.stored(0), levels)

    def _open(self) -> None:
        image = open_header(self.files[0])
        if image is None:
            raise self._damaged()
        self._image, self._close = image, finalize(self, image.close)

    def _damaged(self) -> InputError:
        return InputError(f"Can't read {self.files[0]}: it is damaged or cut short.")

    def stored(self, index: int) -> Array:
        self._watch.check(self.files[0])
        with self._lock:
            try:
                return self._page(index)
            except InputError:
                raise
            except (*PILLOW_ERRORS, IndexError, cv2.error) as error:
                raise self._damaged() from error

    def _page(self, index: int) -> Array:
        if self._image.format == "PNG" and index < self._image.tell():  # Pillow loses its place on rewinding.
            self._close()
            self._open()
        image = self._image
        image.seek(index)
        check_size(self.files[0], *image.size)
        bits = getattr(image, "tag_v2", {}).get(BITS_PER_SAMPLE, (8,))
        if len(bits) > 1 and bits[0] > 8:  # Pillow would keep only the top byte of deep colour.
            data = np.memmap(self.files[0], mode="r")
            _, pages = cv2.imdecodemulti(data, cv2.IMREAD_UNCHANGED, None, (index, index + 1))
            return swap_red_and_blue(pages[0])
        plain = image.mode in ("L", "RGB", "F") or image.mode.startswith("I")
        return np.array(image if plain else image.convert("RGB"))
