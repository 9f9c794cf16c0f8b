"""How passes over a clip share the memory budget with the window's cache. Any thread may call."""

import ctypes
import platform
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Lock, RLock, get_ident
from typing import Protocol, Self

import psutil

MACHINE_MEMORY: int = psutil.virtual_memory().total
_MOST = 1536 * 2**20
"""What batches may hold when no window is open."""
_WORTH_RETURNING = 64 * 2**20


class Lender(Protocol):
    """A cache that gives way to reservations."""

    capacity: int

    @property
    def spare(self) -> int: ...

    def trim(self) -> None: ...


lenders: set[Lender] = set()
_reserved = _freed = 0
_lock = RLock()  # the garbage collector may release a reservation while this thread holds it
_threads_in_passes: list[int] = []
_admitting = Lock()


def reserved() -> int:
    return _reserved


def allowance() -> int:
    """The bytes that new work may hold. In a window, that is what the work under way leaves."""
    return max(min([_MOST, *(lender.spare - _reserved for lender in list(lenders))]), 0)


class Reservation:
    """Memory held outside the caches, which shrink by as much. It ends with its `with` block or its life."""

    def __init__(self, nbytes: int = 0) -> None:
        self.nbytes = 0
        self.resize(nbytes)

    def resize(self, nbytes: int) -> None:
        global _reserved
        with _lock:
            growth, self.nbytes = nbytes - self.nbytes, nbytes
            _reserved += growth
        if growth > 0:
            for lender in list(lenders):
                lender.trim()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *details: object) -> None:
        self.resize(0)

    def __del__(self) -> None:
        self.resize(0)


@contextmanager
def turn(nbytes: int, waiting: Callable[[], object]) -> Iterator[Reservation]:
    """A reservation for one pass. While it would break the budget, it waits for other threads' passes."""
    thread = get_ident()
    while True:
        with _admitting:
            room = min((each.capacity for each in list(lenders)), default=max(_MOST, MACHINE_MEMORY // 3))
            if _reserved + nbytes <= room or not _threads_in_passes or thread in _threads_in_passes:
                reservation = Reservation(nbytes)
                _threads_in_passes.append(thread)
                break
        waiting()
        time.sleep(0.02)
    try:
        with reservation:
            yield reservation
    finally:
        _threads_in_passes.remove(thread)


def note_freed(size: int) -> None:
    global _freed
    _freed += size


def return_freed() -> None:
    """Hand freed memory back to the system. Left alone, glibc keeps it for the thread that once used it.

    It can take tens of milliseconds, so it isn't for the GUI thread.
    """
    global _freed
    if _freed >= _WORTH_RETURNING:
        _freed = 0
        if platform.libc_ver()[0] == "glibc":
            ctypes.CDLL(None).malloc_trim(0)
