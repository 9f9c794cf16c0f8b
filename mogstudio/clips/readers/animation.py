"""Animated PNG and WebP."""

from contextlib import nullcontext
from io import BufferedReader
from pathlib import Path

import numpy as np
from PIL.ExifTags import Base

from mogstudio.clips.former import RENUMBERED, FormerReading
from mogstudio.clips.limits import check_size
from mogstudio.clips.readers.images import PILLOW_ERRORS, open_header, parse_exif
from mogstudio.clips.readers.orientation import Orientation
from mogstudio.clips.readers.pool import POOL
from mogstudio.clips.readers.stored import ClipFile
from mogstudio.clips.readers.unheld_file import UnheldFile
from mogstudio.common import Array
from mogstudio.errors import InputError


class _Player:
    """It only goes forward, because Pillow loses its place in a PNG on rewinding."""

    def __init__(self, path: Path) -> None:
        image = open_header(path, BufferedReader(UnheldFile(path)))
        if image is None:
            raise _damaged(path)
        check_size(path, *image.size)
        self.image, self.asked, self._path = image, 0, path
        self.covers = int(getattr(image, "default_image", None) or 0)
        """1 if a PNG begins with a picture for viewers that can't animate, which is no frame."""

    def can_reach(self, index: int) -> bool:
        return self.asked <= index

    def close(self) -> None:
        self.image.close()

    def seek(self, index: int) -> float:
        """Decode a frame, and return the seconds that it is shown for."""
        try:
            self.image.seek(self.covers + index)
            self.image.load()
        except PILLOW_ERRORS as error:
            raise _damaged(self._path) from error
        self.asked = index
        return self.image.info.get("duration", 0) / 1000


def _damaged(path: Path) -> InputError:
    return InputError(f"Can't read {path}: it is damaged or cut short.")


class Animation(ClipFile):
    @staticmethod
    def is_stack(path: Path) -> bool:
        with open_header(path) or nullcontext() as image:
            return bool(getattr(image, "is_animated", False))

    def _open(self, path: Path) -> int:
        self._key, player = object(), _Player(path)
        count = getattr(player.image, "n_frames", 1) - player.covers
        exif = parse_exif(player.image.info.get("exif", b""))
        self._orientation = Orientation.of_exif(exif.get(Base.Orientation))
        self.former = FormerReading(self._orientation)
        if player.covers:
            self.former = FormerReading(changed="this file's cover was frame 0", count=count + 1)
            self.notices.append(f"{path.name} has a cover picture, which is left out. {RENUMBERED}")
        durations = [player.seek(index) for index in range(count - 1)]
        player.close()
        if durations and all(durations):
            self.set_times(np.cumsum([0.0, *durations]))
        return count

    def release(self) -> None:
        POOL.release(self._key)

    def _read(self, index: int) -> Array:
        player = POOL.take(self._key, index)
        if not (player and player.can_reach(index)):
            player = _Player(self.files[0])
        player.seek(index)
        image = player.image
        plain = image.mode in ("L", "RGB", "F") or image.mode.startswith("I")
        pixels = np.array(image if plain else image.convert("RGB"))
        POOL.give(self._key, player, index)
        return self._orientation.apply(pixels)
