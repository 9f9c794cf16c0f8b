"""Finished scores of a batch that is still under way, on disk, so that it can resume after a kill.

## Resuming, and clusters

Each finished pass of a score, sweep, search or report is kept in your cache folder until the command ends.
After an interruption, run the same command again. A kept score is used only if the frame files, truth,
settings, mogstudio's code, and a plugin with its modules are unchanged. Scores of a class from a notebook
aren't kept.

With `pip install '.[cluster]'`, `--scheduler ADDRESS` sends the passes to a Dask cluster. Its workers need
the same mogstudio, and the clips at the same paths. A plugin's code is sent to them. If a worker is lost, the
others take over its passes, and while there is none the command says that it is waiting. Tuning's samples run
on your own machine. Clusters have been tested only on one machine.
"""

import hashlib
import io
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import asdict
from functools import cache
from importlib.metadata import version
from pathlib import Path
from time import time
from typing import Any

import cv2
import numpy as np
from platformdirs import user_cache_path

import mogstudio
from mogstudio.clips.fingerprints import local_key
from mogstudio.clips.identity import short_digest
from mogstudio.clips.scoped import ScopedClip
from mogstudio.common import Progress
from mogstudio.errors import InputError, Refusal
from mogstudio.evaluation.scores import Score
from mogstudio.files import atomic_path
from mogstudio.methods.recipe import Recipe

KEEP_DAYS = 30
_entries: ContextVar[set[Path] | None] = ContextVar("journal entries", default=None)


@contextmanager
def resumable(kept: set[Path] | None = None) -> Iterator[set[Path]]:
    """Keep finished scores until the outermost of these blocks ends without an error. Gives their files.

    A `Refusal` leaves none. With `kept`, the files are added to that set, and stay until `forget`.
    """
    if (outer := _entries.get()) is not None:
        yield outer
        return
    entries = set() if kept is None else kept
    token = _entries.set(entries)
    try:
        yield entries
    except Refusal:
        if kept is None:
            forget(entries)
        raise
    finally:
        _entries.reset(token)
    if kept is None:
        forget(entries)


def forget(entries: set[Path]) -> None:
    """Delete these files, and any that are too old."""
    for path in _folder().glob("*.npz"):
        with suppress(OSError):
            if path in entries or time() - path.stat().st_mtime > KEEP_DAYS * 86_400:
                path.unlink()


class Journal:
    """One clip's entries. They are named by the identities of the clip, the recipe and the program, so none
    can be stale. One that can't be written or read is computed again.

    `pixels` is the size of the sample that a score was taken on, or 0 for whole frames.
    """

    def __init__(self, scoped: ScopedClip, entries: set[Path], progress: Progress) -> None:
        self._context = _program_digest(), _clip_key(scoped, progress)
        self._entries = entries
        self.resumed = 0
        """How many of the recalled scores were left by an earlier, interrupted batch."""

    def recall(self, recipe: Recipe, pixels: int) -> Score | None:
        path = self._entry(recipe, pixels)
        earlier = path not in self._entries
        self._entries.add(path)
        try:
            entry = np.load(io.BytesIO(path.read_bytes()))
            notices = tuple(map(str, entry["notices"]))
            score = Score(entry["frames"], float(entry["ms_per_frame"]), notices)
        except Exception:  # missing, or damaged in any way
            return None
        self.resumed += earlier
        return score

    def record(self, recipe: Recipe, pixels: int, score: Score) -> None:
        # A class from a notebook may read variables that are no part of its code.
        if recipe.code and not recipe.code.path:
            return
        stored: dict[str, Any] = asdict(score) | {"ms_per_frame": score.ms_per_frame or 0.0}
        with suppress(InputError), atomic_path(self._entry(recipe, pixels)) as path:
            np.savez(path, **stored)

    def _entry(self, recipe: Recipe, pixels: int) -> Path:
        code = recipe.code and recipe.code.digest
        key = repr((self._context, pixels, recipe.name, code, sorted(recipe.params.items())))
        return _folder() / f"{hashlib.sha256(key.encode()).hexdigest()[:32]}.npz"


def _folder() -> Path:
    return user_cache_path("mogstudio") / "unfinished"


def _clip_key(scoped: ScopedClip, progress: Progress) -> str:
    background = scoped.starting_background(progress)
    first = short_digest(scoped[0].tobytes())  # a program may wrap a clip, and change its frames
    start = background is not None and short_digest(background.tobytes())
    return repr((local_key(scoped.clip), scoped.scope, scoped.source_indices, first, start))


@cache
def _program_digest() -> str:
    """Covers the code itself, since a working copy changes without a new version number."""
    package = Path(mogstudio.__file__).parent
    layers = ("clips", "methods", "replay", "evaluation")
    code = [path for layer in layers for path in sorted((package / layer).rglob("*.py"))]
    digest = hashlib.sha256(f"{mogstudio.__version__} {cv2.__version__} {version('av')}".encode())
    for path in code:
        digest.update(path.read_bytes())
    return digest.hexdigest()
