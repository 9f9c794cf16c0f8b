"""Hands freed memory back to the system. Left alone, glibc keeps it for the thread that once used it."""

import ctypes
import platform

_WORTH_RETURNING = 64 * 2**20

_freed = 0


def note_freed(size: int) -> None:
    global _freed
    _freed += size


def return_freed() -> None:
    """It can take tens of milliseconds, so it isn't for the GUI thread."""
    global _freed
    if _freed >= _WORTH_RETURNING:
        _freed = 0
        if platform.libc_ver()[0] == "glibc":
            ctypes.CDLL(None).malloc_trim(0)
