"""Reading a file without holding it open."""

import io
from pathlib import Path
from typing import Any

from mogstudio.clips.limits import unreadable


class UnheldFile(io.RawIOBase):
    """Opens the file for each read. So Windows can rename it, and no process runs out of open files."""

    def __init__(self, path: Path) -> None:
        self.name, self._position = str(path), 0
        try:
            self.size = path.stat().st_size
        except OSError as error:
            raise unreadable(path, error) from error

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = max(0, offset + (0, self._position, self.size)[whence])
        return self._position

    def readinto(self, buffer: Any) -> int:
        if self._position >= self.size:
            return 0
        try:
            with io.FileIO(self.name) as file:
                file.seek(self._position)
                count = file.readinto(buffer)
        except OSError as error:
            raise unreadable(self.name, error) from error
        self._position += count
        return count
