"""What a clip's results depend on: its frames, truth, regions and labels. Every cache and record asks here.

A stamp comes from the files' names, sizes and times. It is quick, and holds on one machine. A digest comes
from all their bytes, and holds anywhere.
"""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from hashlib import file_digest, sha256
from pathlib import Path

from mogstudio.clips.limits import reading_file
from mogstudio.clips.readers.file_series import Series
from mogstudio.errors import InputError

Place = str | Path | Series | None

_digests: dict[str, str] = {}
"""By stamp, so that files are read once."""


class Files:
    """Some files and folders as they are now. Two are equal if nothing changed between them."""

    def __init__(self, *places: Place) -> None:
        self._places = [place for place in places if place]
        self.stamp = short_digest(repr(self._listing()).encode())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Files) and self.stamp == other.stamp

    def __hash__(self) -> int:
        return hash(self.stamp)

    def __bool__(self) -> bool:
        return bool(self._places)

    def __repr__(self) -> str:
        return self.stamp

    def digest(self, name: str) -> str:
        """Of the files as they were, so it fails if they have changed. `name` is their clip's."""
        listing, found = self._listing(), _digests.get(self.stamp)
        if found is None:
            contents = [(inner, _file_digest(path)) for path, inner, *_ in listing]
            found, listing = short_digest(repr(contents).encode()), self._listing()
        if short_digest(repr(listing).encode()) != self.stamp:
            raise changed(name)
        return _digests.setdefault(self.stamp, found)

    def _listing(self) -> list[tuple[str, str, int, int, int]]:
        """Copying can keep a file's size and time of writing, so the time of any change counts too."""
        return [
            (path, inner, state.st_size, state.st_mtime_ns, state.st_ctime_ns)
            for place in self._places
            for path, inner, state in _files_at(place)
        ]


@dataclass(frozen=True)
class Identity:
    """A clip as it was opened. One that is generated or in memory has no files."""

    frames: Files = field(default_factory=Files)
    truth: Files = field(default_factory=Files)
    """With the files that say which pixels and frames count."""
    labels: str = ""
    """A digest of the painted labels, which a clip holds in memory."""
    options: str = ""
    """How the files were read."""


def changed(name: str) -> InputError:
    return InputError(f"The files of {name} changed after it was opened. Open the clip again.")


def short_digest(data: bytes | Iterable[bytes]) -> str:
    """Sixteen hex digits for some bytes, which may come in pieces."""
    digest = sha256()
    for piece in [data] if isinstance(data, bytes) else data:
        digest.update(piece)
    return digest.hexdigest()[:16]


def _files_at(place: str | Path | Series) -> Iterator[tuple[str, str, os.stat_result]]:
    """Each file's path, its name inside the place, and its state. What is missing isn't listed."""
    with suppress(OSError):
        if isinstance(place, Series):
            yield from _files_in(place.folder, set(place.names))
        elif Path(place).is_dir():
            yield from _files_in(place)
        else:
            yield os.fspath(place), "", Path(place).stat()


def _files_in(folder: str | Path, names: set[str] | None = None) -> Iterator[tuple[str, str, os.stat_result]]:
    # On Windows a listing brings the sizes and times along, which is far quicker than asking for each.
    with os.scandir(folder) as found:
        entries = sorted(found, key=lambda entry: entry.name)
    for entry in entries:
        if entry.name.startswith(".") or entry.name == "Thumbs.db" or (names and entry.name not in names):
            continue
        with suppress(OSError):
            if entry.is_dir():
                yield from _files_in(entry.path)
            else:
                yield entry.path, entry.name, entry.stat()


def _file_digest(path: str) -> bytes:
    with reading_file(path), Path(path).open("rb", buffering=0) as file:
        return file_digest(file, sha256).digest()
