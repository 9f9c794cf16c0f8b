"""One pool of threads for all kernels.

Numba's own can't be called from two threads at once, and an executor's futures cost a tenth of a small frame.
"""

import os
from collections.abc import Callable, Sequence
from functools import partial
from queue import SimpleQueue
from threading import Lock, Thread
from typing import Any, TypeVar

import numba

T = TypeVar("T")
R = TypeVar("R")

_count: int = numba.config.NUMBA_NUM_THREADS
_helpers: list[Thread]
_tasks: SimpleQueue[Callable[[], None]]


def thread_count() -> int:
    return _count


def set_thread_count(count: int) -> None:
    """Results don't depend on it."""
    global _count
    _count = max(1, count)


def for_each(work: Callable[[T], R], items: Sequence[T]) -> list[R]:
    """Map `work` over the items, on all cores. The caller works too, so a busy pool never stalls it."""
    waiting = enumerate(items)
    results: list[Any] = [None] * len(items)
    errors: list[BaseException] = []

    def drain() -> None:
        for place, item in waiting:
            results[place] = work(item)

    # A call for help may wait in the queue long after the work is done, and mustn't keep its frames alive.
    unfinished = [drain]

    def assist(turn: Any) -> None:
        if turn.acquire(blocking=False):
            try:
                unfinished[0]()
            except BaseException as error:
                errors.append(error)
            finally:
                turn.release()

    turns = [Lock() for _ in range(min(_count, len(items)) - 1)]
    while len(_helpers) < len(turns):
        helper = Thread(target=_serve, name=f"kernel_{len(_helpers)}", daemon=True)
        _helpers.append(helper)
        helper.start()
    for turn in turns:
        _tasks.put(partial(assist, turn))
    try:
        drain()
    finally:
        for turn in turns:
            turn.acquire()  # waits for a helper that has begun, and turns away one that hasn't
        unfinished.clear()
    if errors:
        raise errors[0]
    return results


def _serve() -> None:
    while True:
        _tasks.get()()


def _new_pool() -> None:
    global _helpers, _tasks
    _helpers, _tasks = [], SimpleQueue()


_new_pool()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_new_pool)
