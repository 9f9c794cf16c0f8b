"""One pool of threads for all kernels. Numba's own can't be called from two threads at once."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import numba

T = TypeVar("T")

_count: int = numba.config.NUMBA_NUM_THREADS
_pool: ThreadPoolExecutor


def thread_count() -> int:
    return _count


def set_thread_count(count: int) -> None:
    """Results don't depend on it."""
    global _count
    _count = max(1, count)
    _new_pool()


def for_each(work: Callable[[T], object], items: Sequence[T]) -> None:
    """Call `work` on every item, on all cores. The caller works too, so a busy pool never stalls it."""
    waiting = iter(items)

    def drain() -> None:
        for item in waiting:
            work(item)

    helpers = [_pool.submit(drain) for _ in range(min(_count, len(items)) - 1)]
    try:
        drain()
    finally:
        for helper in helpers:
            if not helper.cancel():
                helper.result()


def _new_pool() -> None:
    global _pool
    _pool = ThreadPoolExecutor(max(1, _count - 1), thread_name_prefix="kernel")


_new_pool()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_new_pool)
