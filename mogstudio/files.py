"""Writing files so that a crash, a full disk or a file in use never loses the old or the new version.

`tempfile` isn't used in the user's folders. On Windows it retries for ever in a folder that can't be written,
and gives its files permissions that lock other users out.
"""

import itertools
import os
import shutil
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from secrets import token_hex

from mogstudio.errors import InputError

_RETRY_SECONDS = (0.02, 0.08, 0.3)
"""On Windows, a virus scanner or another thread may hold a file open for a moment."""
_IN_USE = "it is read-only, or open in another program"


def check_writable(path: Path) -> None:
    """Refuse a file that can't be made or replaced, before the work for it is done.

    It tries for real, because `os.access` ignores Windows' permissions and open files.
    """
    try:
        with staging_folder(Path(os.path.realpath(path)).parent):
            pass
    except OSError as error:
        raise _unwritable(path, error) from error
    try:
        if path.is_file():
            _move(path, path)
    except OSError as error:
        raise InputError(f"Can't replace {path}: {_IN_USE}.") from error


@contextmanager
def atomic_path(target: str | Path, *, rescue: bool = False) -> Iterator[Path]:
    """A hidden path with the same suffix to write to, which replaces `target` if the block succeeds.

    Missing folders are made. If `target` is in use, `rescue` keeps the new file beside it, and the error says
    where.
    """
    # Resolved, so that saving to a link writes the file behind it and keeps the link.
    final = Path(os.path.realpath(target))
    temporary = final.with_name(f".{token_hex(6)}{Path(target).suffix}")
    try:
        final.parent.mkdir(parents=True, exist_ok=True)
        yield temporary
        with temporary.open("r+b") as written:
            os.fsync(written.fileno())
        try:
            _move(temporary, final)
        except PermissionError as error:
            if final.is_dir():  # which Windows reports as a denied access
                raise InputError(f"Can't write {target}: it is a folder.") from error
            kept = f" The new file is {_keep(temporary, final)}." if rescue else ""
            raise InputError(f"Can't replace {target}: {_IN_USE}.{kept}") from error
    except OSError as error:
        raise _unwritable(target, error) from error
    finally:
        with suppress(OSError):
            temporary.unlink()


@contextmanager
def staging_folder(near: Path) -> Iterator[Path]:
    """A new hidden folder in `near`, or in its nearest parent that exists. It is removed afterwards."""
    nearest = next((each for each in (near, *near.absolute().parents) if each.exists()), near)
    stage = nearest / f".{token_hex(6)}"
    stage.mkdir()
    try:
        yield stage
    finally:
        shutil.rmtree(stage, ignore_errors=True)


def replace_files(stage: Path, folder: Path, old: Iterable[Path] = ()) -> None:
    """Move the files below `stage` into `folder`, and remove the `old` ones there: all of it, or nothing.

    If a file is in use, `folder` stays as it was, the new files are kept beside it, and the error says where.
    """
    new = [(path, folder / path.relative_to(stage)) for path in sorted(stage.rglob("*")) if path.is_file()]
    outgoing = [path for path in dict.fromkeys([*old, *(place for _, place in new)]) if path.is_file()]
    done: list[tuple[Path, Path]] = []
    with staging_folder(folder) as aside:
        # The old files all go first, so that two runs are never found mixed.
        moves = [(path, aside / str(number)) for number, path in enumerate(outgoing)] + new
        try:
            for parent in {place.parent for _, place in new}:
                parent.mkdir(parents=True, exist_ok=True)
            for source, place in moves:
                _move(source, place)
                done.append((source, place))
        except BaseException as error:
            for source, place in reversed(done):
                _move(place, source)
            if not isinstance(error, PermissionError):
                raise
            kept = _keep(stage, folder / "new")
            raise InputError(
                f"Can't replace {error.filename}: {_IN_USE}. The old files are unchanged, and the new ones "
                f"are in {kept}."
            ) from error


def _move(source: Path, place: Path) -> None:
    for seconds in _RETRY_SECONDS:
        try:
            source.replace(place)
            return
        except PermissionError:
            time.sleep(seconds)
    source.replace(place)


def _keep(finished: Path, wanted: Path) -> Path:
    """Give finished work the first free name like `wanted`, such as "scores (2).csv"."""
    numbered = (wanted.with_stem(f"{wanted.stem} ({number})") for number in itertools.count(2))
    return finished.rename(next(path for path in itertools.chain([wanted], numbered) if not path.exists()))


def _unwritable(target: str | Path, error: OSError) -> InputError:
    return InputError(f"Can't write {target}: {error.strerror or error}.")
