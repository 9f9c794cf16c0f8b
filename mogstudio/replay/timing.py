"""The one measure of time a frame, for the window and for scores."""

import math
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock
from time import perf_counter

_BINS_PER_DOUBLING = 128


class Stopwatch:
    """The median wall time a frame of one stage. Any thread may call.

    A median leaves out the laps in which something was compiled, or another program had the cores.
    """

    def __init__(self) -> None:
        self._frames: Counter[int] = Counter()
        """By the logarithm of their time, so that memory doesn't grow with the clip."""
        self._lock = Lock()

    @staticmethod
    def start() -> float:
        return perf_counter()

    @contextmanager
    def lap(self, frames: int = 1) -> Iterator[None]:
        started = self.start()
        yield
        self.stop(started, frames)

    def stop(self, started: float, frames: int = 1) -> None:
        """End a lap that began with `start`. For inner loops it is cheaper than `lap`."""
        if frames:
            place = round(math.log2((perf_counter() - started) / frames + 1e-9) * _BINS_PER_DOUBLING)
            with self._lock:
                self._frames[place] += frames

    @property
    def seconds(self) -> float:
        """0 before the first lap."""
        with self._lock:
            bins, left = sorted(self._frames.items()), self._frames.total() / 2
        for place, frames in bins:
            if (left := left - frames) <= 0:
                return 2 ** (place / _BINS_PER_DOUBLING)
        return 0.0


def ms_per_frame(preprocessing: Stopwatch, model: Stopwatch, *finishing: Stopwatch) -> float:
    """From a decoded frame to its final mask."""
    return 1000 * sum(stage.seconds for stage in (preprocessing, model, *finishing))
