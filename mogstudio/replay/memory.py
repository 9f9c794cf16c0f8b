"""How passes over a clip share the memory budget with the window's cache. Any thread may call."""

from threading import RLock
from typing import Protocol, Self

_MOST = 1536 * 2**20
"""What batches may hold when no window is open."""


class Lender(Protocol):
    """A cache that gives way to reservations."""

    @property
    def spare(self) -> int: ...

    def trim(self) -> None: ...


lenders: set[Lender] = set()
_reserved = 0
_lock = RLock()  # the garbage collector may release a reservation while this thread holds it


def reserved() -> int:
    return _reserved


def allowance() -> int:
    """The bytes that new work may hold, beside what is reserved already."""
    return max(min([_MOST, *(lender.spare for lender in list(lenders))]) - _reserved, 0)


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
