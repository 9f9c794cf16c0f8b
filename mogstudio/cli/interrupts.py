"""Stopping promptly on Ctrl-C or a polite kill, and removing unfinished files on the way out."""

import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

INTERRUPTED = 130
"""The exit code."""
_CLEAN_UP_SECONDS = 2

_requested = threading.Event()


def stop_if_requested() -> None:
    """For progress callbacks: the compiler can swallow the first KeyboardInterrupt."""
    if _requested.is_set():
        raise KeyboardInterrupt


@contextmanager
def prompt_interrupts() -> Iterator[None]:
    on_main_thread = threading.current_thread() is threading.main_thread()
    numbers = (signal.SIGINT, signal.SIGTERM) if on_main_thread else ()
    earlier = {number: signal.signal(number, _interrupt) for number in numbers}
    try:
        yield
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)
        stop_if_requested()  # in place of whatever error a library made of it


def _interrupt(number: int, frame: object) -> None:
    _requested.set()
    sys.unraisablehook = lambda swallowed: None
    # A thread that is compiling, or inside a slow plugin, isn't waited for.
    deadline = threading.Timer(_CLEAN_UP_SECONDS, os._exit, [INTERRUPTED])
    deadline.daemon = True
    deadline.start()
    raise KeyboardInterrupt
