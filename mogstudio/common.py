"""Types that every layer shares."""

from collections.abc import Callable
from typing import Any

from numpy.typing import NDArray

Array = NDArray[Any]

GREY = (0.2989, 0.5870, 0.1140)
"""How much red, green and blue count in a grey level."""

Progress = Callable[[int, int], None]
"""Called with (done, total) during long work, on the working thread. It may raise `Cancelled`."""


def no_progress(done: int, total: int) -> None:
    """The `Progress` of callers that show none."""


def share_of(progress: Progress, part: int, parts: int) -> Progress:
    """The `Progress` of one of several equal parts, numbered from 0, which reports on the whole."""
    steps = 1000
    return lambda done, total: progress(steps * part + steps * done // max(total, 1), steps * parts)
