"""Files in use and folders that can't be written, as Windows has them, on every platform."""

import errno
import os
from contextlib import contextmanager
from pathlib import Path

import pytest


def _denied(path):
    return PermissionError(errno.EACCES, "Access is denied", str(path))


@contextmanager
def held_open(path):
    """The file can't be replaced, renamed or deleted. On Windows, opening it is enough."""

    def guarded(real):
        def call(*paths, **options):
            if any(Path(each) == path for each in paths):
                raise _denied(paths[0])
            return real(*paths, **options)

        return call

    with path.open("rb"), pytest.MonkeyPatch.context() as patch:
        if os.name != "nt":
            for name in ("replace", "rename", "unlink", "remove"):
                patch.setattr(os, name, guarded(getattr(os, name)))
        yield


@contextmanager
def denied_folder(folder):
    """Nothing can be made in the folder, though `os.access` says that it can. Endless retries fail."""
    tries = []

    def guarded(real):
        def call(path, *rest, **options):
            if folder in Path(os.fsdecode(path)).parents and not os.path.exists(path):  # noqa: PTH110
                tries.append(path)
                assert len(tries) < 50, "it retries for ever"
                raise _denied(path)
            return real(path, *rest, **options)

        return call

    with pytest.MonkeyPatch.context() as patch:
        for name in ("mkdir", "open"):
            patch.setattr(os, name, guarded(getattr(os, name)))
        yield
