"""Writing files so that a crash or a full disk never leaves half of one."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from secrets import token_hex

from mogstudio.errors import InputError


@contextmanager
def atomic_path(target: str | Path) -> Iterator[Path]:
    """A hidden path with the same suffix to write to, which replaces `target` if the block succeeds.

    Missing folders are made.
    """
    # Resolved, so that saving to a link writes the file behind it and keeps the link.
    final = Path(os.path.realpath(target))
    temporary = final.with_name(f".{token_hex(6)}{Path(target).suffix}")
    try:
        final.parent.mkdir(parents=True, exist_ok=True)
        yield temporary
        with temporary.open("r+b") as written:
            os.fsync(written.fileno())
        temporary.replace(final)
    except OSError as error:
        raise InputError(f"Can't write {target}: {error.strerror or error}.") from error
    finally:
        with suppress(OSError):
            temporary.unlink()
