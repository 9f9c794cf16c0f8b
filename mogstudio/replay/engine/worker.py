"""Threads that work in short steps, and sleep when there is nothing to do."""

import logging
import threading
from collections.abc import Callable
from weakref import WeakMethod

OnError = Callable[[Exception], None]

_log = logging.getLogger(__name__)


class Workers:
    """One engine's workers. Any thread may call.

    If `synchronous`, there are no threads: `wake` does all the work that follows from it before it returns,
    and errors are raised.
    """

    def __init__(self, on_error: OnError, synchronous: bool = False) -> None:
        self.synchronous = synchronous
        self.on_error = on_error
        self.closed = False
        self._all: list[Worker] = []
        self._draining = threading.Lock()
        self._releases: list[WeakMethod[Callable[[], None]]] = []

    def add(self, name: str, step: Callable[[], bool]) -> "Worker":
        self._all.append(Worker(self, name, step))
        return self._all[-1]

    def on_close(self, release: Callable[[], None]) -> None:
        """Have this method free its owner's memory, even if somebody still holds the closed engine."""
        self._releases.append(WeakMethod(release))

    def release(self) -> None:
        """On closing, and again as each thread ends, since its last step may have taken more."""
        for each in self._releases:
            if release := each():
                release()

    @property
    def busy(self) -> bool:
        # Twice round, since a worker may wake one that was already asked, and then go idle.
        return any(worker.busy for worker in self._all * 2)

    def close(self) -> None:
        self.closed = True
        for worker in self._all:
            worker.close()
        self.release()

    def join(self) -> None:
        for worker in self._all:
            worker.join()

    def drain(self) -> None:
        """Step the woken workers on this thread, the first added first, until all are idle."""
        while self.busy and self._draining.acquire(blocking=False):
            try:
                while worker := next((each for each in self._all if each.busy), None):
                    worker.step_here()
            finally:
                self._draining.release()


class Worker:
    """Calls `step` after each `wake`, until it returns False. Any thread may call the methods."""

    def __init__(self, group: Workers, name: str, step: Callable[[], bool]) -> None:
        self.closed = False
        self._group = group
        self._step: Callable[[], bool] = step
        self._changed = threading.Condition()
        self._woken = self._working = False
        self._alarm: float | None = None
        self._thread = threading.Thread(target=self._loop, name=name, daemon=True)
        if not group.synchronous:
            self._thread.start()

    @property
    def busy(self) -> bool:
        with self._changed:
            return (self._woken or self._working) and not self.closed

    def wake(self) -> None:
        with self._changed:
            self._woken = True
            self._changed.notify()
        if self._group.synchronous:
            self._group.drain()

    def wake_after(self, seconds: float) -> None:
        """For `step`: be called again after this long, and count as idle until then."""
        self._alarm = seconds

    def pause(self, seconds: float) -> None:
        """For `step`: wait this long or until woken, and count as busy."""
        with self._changed:
            self._changed.wait_for(lambda: self._woken, seconds)

    def step_here(self) -> None:
        self._woken = False
        if self._step():
            self._woken = True

    def close(self) -> None:
        """Stop after the present step, without waiting for it."""
        self.closed = True
        self._step = lambda: False  # the step's owner holds this worker, and a cycle would keep its memory
        self.wake()

    def join(self) -> None:
        if self._thread.is_alive():
            self._thread.join()

    def _loop(self) -> None:
        while True:
            with self._changed:
                self._working = False
                self._changed.wait_for(lambda: self._woken or self.closed, self._alarm)
                self._woken, self._working, self._alarm = False, True, None
            if self.closed:
                self._group.release()
                return
            try:
                while not self.closed and self._step():
                    self._woken = False  # the next step sees whatever that was for
            except Exception as error:
                _log.info("The %s thread failed", self._thread.name, exc_info=True)
                if not self.closed:
                    self._group.on_error(error)
