"""Writing files so that a crash, a full disk or a file in use never loses the old or the new version.

`tempfile` isn't used in the user's folders. On Windows it retries for ever in a folder that can't be written,
and gives its files permissions that lock other users out.
"""

import itertools
import os
import shutil
import socket
import sys
import time
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from pathlib import Path
from secrets import token_hex
from typing import BinaryIO

from mogstudio.errors import InputError

_RETRY_SECONDS = (0.02, 0.08, 0.3)
"""On Windows, a virus scanner or another thread may hold a file open for a moment."""
_IN_USE = "it is read-only, or open in another program"
_CLAIM = f".lock-{zlib.crc32(os.fsencode(socket.gethostname())):08x}"
"""It names the computer, because a shared or synchronised folder may not pass locks on to others."""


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

    Missing folders are made. `rescue` is for long work: if `target` is in use, the new file is kept beside it
    and the error says where, and what a killed process leaves is cleared later.
    """
    # Resolved, so that saving to a link writes the file behind it and keeps the link.
    final = Path(os.path.realpath(target))
    temporary = final.with_name(f".{token_hex(6)}{Path(target).suffix}")
    stack = ExitStack()
    try:
        final.parent.mkdir(parents=True, exist_ok=True)
        if rescue:
            temporary = stack.enter_context(staging_folder(final.parent)) / temporary.name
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
        stack.close()


@contextmanager
def staging_folder(near: Path, *, disposable: bool = True) -> Iterator[Path]:
    """A new hidden folder in `near`, or in its nearest parent that exists. It is removed afterwards.

    If the process is killed, the next call for that place removes a folder that is `disposable`.
    """
    nearest = next((each for each in (near, *near.absolute().parents) if each.exists()), near)
    stage = nearest / f".{token_hex(6)}"
    _clear_abandoned(nearest)
    with _claimed(stage) if disposable else nullcontext():
        stage.mkdir()
        try:
            yield stage
        finally:
            shutil.rmtree(stage, ignore_errors=True)


@contextmanager
def _claimed(stage: Path) -> Iterator[None]:
    """Hold a lock on a file beside the folder. The system drops it when the process ends, however it ends."""
    claim = stage.with_suffix(_CLAIM)
    try:
        with claim.open("xb") as file:
            if not _lock(file):  # Nobody could tell later whether the folder is in use.
                with suppress(OSError):
                    claim.unlink()
            yield
    finally:
        with suppress(OSError):
            claim.unlink()


def _clear_abandoned(folder: Path) -> None:
    with suppress(OSError):
        for claim in list(folder.glob("." + "[0-9a-f]" * 12 + _CLAIM)):
            stage = claim.with_suffix("")
            # A folder is made only after its lock is taken, so look for the folder first.
            with suppress(OSError):
                if stage.is_dir():
                    with claim.open("r+b") as file:
                        if not _lock(file):
                            continue
                        shutil.rmtree(stage)
                    claim.unlink()


def _lock(file: BinaryIO) -> bool:
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError:
        return False
    return True


def replace_files(stage: Path, folder: Path, old: Iterable[Path] = ()) -> None:
    """Move the files below `stage` into `folder`, and remove the `old` ones there: all of it, or nothing.

    If a file is in use, `folder` stays as it was, the new files are kept beside it, and the error says where.
    """
    new = [(path, folder / path.relative_to(stage)) for path in sorted(stage.rglob("*")) if path.is_file()]
    outgoing = [path for path in dict.fromkeys([*old, *(place for _, place in new)]) if path.is_file()]
    done: list[tuple[Path, Path]] = []
    with staging_folder(folder, disposable=False) as aside:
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
