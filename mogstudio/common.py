"""Types that every layer shares."""

from collections.abc import Callable
from typing import Any

from numpy.typing import NDArray

Array = NDArray[Any]

Progress = Callable[[int, int], None]
"""Called with (done, total) during long work, on the working thread. It may raise `Cancelled`."""


def no_progress(done: int, total: int) -> None:
    """The `Progress` of callers that show none."""
