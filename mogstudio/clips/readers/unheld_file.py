"""Reading a file without holding it open."""

import io
from pathlib import Path
from typing import Any

from mogstudio.clips.limits import reading_file


class UnheldFile(io.RawIOBase):
    """Opens the file for each read. So Windows can rename it, and no process runs out of open files."""

    def __init__(self, path: Path) -> None:
        self.name, self._position = str(path), 0
        with reading_file(path):
            self.size = path.stat().st_size

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        origin = {io.SEEK_SET: 0, io.SEEK_CUR: self._position, io.SEEK_END: self.size}[whence]
        self._position = max(0, origin + offset)
        return self._position

    def readinto(self, buffer: Any) -> int:
        if self._position >= self.size:
            return 0
        with reading_file(self.name), io.FileIO(self.name) as file:
            file.seek(self._position)
            count = file.readinto(buffer)
        self._position += count
        return count
