"""Checks on where an export is to go."""

import os
from collections.abc import Collection, Iterable
from pathlib import Path

from mogstudio.errors import InputError


class AlreadyExists(InputError):
    """Nothing was written. Ask the user, and call again with `force=True`."""

    def __init__(self, path: Path) -> None:
        super().__init__(f"{path} already exists.")
        self.path = path


def check_free(paths: Iterable[Path], force: bool) -> None:
    """Called before the work, so that it isn't done in vain."""
    for path in paths:
        try:
            if path.is_dir():
                raise InputError(f"Can't write {path}: it is a folder.")
            if path.exists() and not force:
                raise AlreadyExists(path)
            nearest = next(folder for folder in path.absolute().parents if folder.exists())
        except OSError as error:
            raise InputError(f"Can't write {path}: {error.strerror}.") from error
        if not nearest.is_dir() or not os.access(nearest, os.W_OK):
            raise InputError(f"Can't write {path}: {nearest} isn't a writable folder.")


def check_format(path: Path, suffixes: Collection[str]) -> str:
    """The path's suffix, which chooses the format."""
    if path.suffix.lower() not in suffixes:
        raise InputError(f"Can't tell the format of {path.name}: end its name with {' or '.join(suffixes)}.")
    return path.suffix.lower()
