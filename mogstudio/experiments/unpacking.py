"""Opening a pack, which may come from anyone."""

import hashlib
import os
import shutil
import zipfile
import zlib
from contextlib import suppress
from pathlib import Path, PureWindowsPath
from secrets import token_hex
from typing import Any

from platformdirs import user_data_path

from mogstudio.clips.identity import Files
from mogstudio.clips.source import Source
from mogstudio.errors import InputError
from mogstudio.experiments.fields import as_path, relative_path, with_paths
from mogstudio.files import staging_folder

FILE_NAME = "experiment.toml"
MOST_BYTES = 16 << 30
MOST_FILES = 500_000
_ORIGIN = ".origin"
"""The suffix of a file beside an unpacked folder, which holds the path of its pack."""
_STAMP = ".stamp"
"""The same, for the stamp that the folder had when it was unpacked."""


def unpack(path: Path) -> Path:
    """The pack's experiment file, in a folder that holds exactly what the pack does."""
    try:
        with zipfile.ZipFile(path) as archive:
            members = archive.infolist()
            _check(members, path.name)
            listing = repr([(each.filename, each.CRC, each.file_size) for each in members])
            folder = _packs_folder() / hashlib.sha256(listing.encode()).hexdigest()[:16]
            if not _is_untouched(folder):
                _extract(archive, folder, path.name)
    except OSError as error:
        raise InputError(f"Can't unpack {path}: {error.strerror or error}.") from error
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InputError(f"Can't unpack {path}: {error}.") from error
    with suppress(OSError):
        folder.with_suffix(_ORIGIN).write_bytes(os.fsencode(path.resolve()))
    return folder / FILE_NAME


def _is_untouched(folder: Path) -> bool:
    stamp = folder.with_suffix(_STAMP)
    return stamp.exists() and stamp.read_text("ascii", "replace") == Files(folder).stamp


def own_labels(folder: Path) -> Path:
    """Where painting goes for this folder of labels: to the folder itself, unless it is a pack's."""
    if not folder.is_relative_to(_packs_folder()):
        return folder
    return user_data_path("mogstudio") / "packs" / folder.relative_to(_packs_folder())


def _check(members: list[zipfile.ZipInfo], name: str) -> None:
    if FILE_NAME not in {member.filename for member in members}:
        raise InputError(
            f"{name} isn't a packed experiment: it has no {FILE_NAME}. If it holds a clip, unzip it."
        )
    if len(members) > MOST_FILES or sum(member.file_size for member in members) > MOST_BYTES:
        raise InputError(
            f"{name} is past the limit for a pack: {MOST_BYTES >> 30} GiB in {MOST_FILES:,} files."
        )
    for member in members:
        place = PureWindowsPath(member.filename)  # which knows drives, and both kinds of slash
        if place.anchor or ".." in place.parts:
            raise InputError(f"{name} is refused: {member.filename!r} would land outside its folder.")


def _extract(archive: zipfile.ZipFile, folder: Path, name: str) -> None:
    folder.parent.mkdir(parents=True, exist_ok=True)
    size = sum(member.file_size for member in archive.infolist())
    if size > shutil.disk_usage(folder.parent).free:
        raise InputError(f"{name} needs {size >> 20} MiB, and {folder.parent} has less free.")
    with staging_folder(folder.parent) as staging:
        archive.extractall(staging / "pack")
        if folder.exists():  # Somebody has changed it, and may want what they did.
            folder.rename(folder.with_name(f"{folder.name}-changed-{token_hex(4)}"))
        (staging / "pack").rename(folder)
    folder.with_suffix(_STAMP).write_text(Files(folder).stamp, "ascii")


def check_contained(table: object, folder: Path) -> None:
    """A pack may name no place but its own, since labels are written where an experiment says.

    It takes the file's table, since reading that as an experiment already looks at the places.
    """

    def check(key: str, text: str) -> None:
        path = as_path(text, folder)
        is_demo = key == "clip" and Source.parse(path).is_demo
        if not (is_demo or Path(path).is_relative_to(folder.absolute())):
            raise InputError(f"It is refused, because it refers to {path}, outside the pack.")

    with_paths(table, check)


def with_packed_paths(table: dict[str, Any], folder: Path) -> dict[str, Any]:
    """For a file that others will read: what came from a pack is named as `study.zip/clip/highway`."""
    packs = _packs_folder()

    def packed(_: str, text: str) -> str | None:
        with suppress(ValueError, OSError):
            name, *inside = Path(as_path(text, folder)).relative_to(packs).parts
            origin = os.fsdecode((packs / name).with_suffix(_ORIGIN).read_bytes())
            return relative_path(str(Path(origin, *inside)), folder)
        return text

    return with_paths(table, packed)


def with_unpacked_paths(table: dict[str, Any], folder: Path) -> dict[str, Any]:
    """The reverse of `with_packed_paths`."""

    def unpacked(_: str, text: str) -> str:
        path = Path(as_path(text, folder) if ".zip" in text.lower() else "")
        pack = next((each for each in path.parents if each.suffix.lower() == ".zip" and each.is_file()), None)
        return str(unpack(pack).parent / path.relative_to(pack)) if pack else text

    return with_paths(table, unpacked)


def _packs_folder() -> Path:
    return (user_data_path("mogstudio") / "unpacked").resolve()
