"""A thread that works in short steps and sleeps when there is nothing to do."""

import threading
from collections.abc import Callable

OnError = Callable[[Exception], None]


class Worker:
    """Calls `step` after each `wake`, until it returns False. Any thread may call the methods."""

    def __init__(self, name: str, step: Callable[[], bool], on_error: OnError) -> None:
        self._changed = threading.Condition()
        self._woken = False
        self._working = False
        self.closed = False
        self._thread = threading.Thread(target=self._loop, args=(step, on_error), name=name, daemon=True)
        self._thread.start()

    @property
    def busy(self) -> bool:
        with self._changed:
            return (self._woken or self._working) and not self.closed

    def wake(self) -> None:
        with self._changed:
            self._woken = True
            self._changed.notify()

    def close(self) -> None:
        """Stop after the present step, without waiting for it."""
        self.closed = True
        self.wake()

    def join(self) -> None:
        self._thread.join()

    def _loop(self, step: Callable[[], bool], on_error: OnError) -> None:
        while True:
            with self._changed:
                self._working = False
                self._changed.wait_for(lambda: self._woken or self.closed)
                self._woken, self._working = False, True
            if self.closed:
                return
            try:
                while not self.closed and step():
                    pass
            except Exception as error:
                if not self.closed:
                    on_error(error)
