"""The answer to the newest of a series of questions, worked out off the GUI thread."""

from collections.abc import Callable
from typing import Generic, TypeVar

from mogstudio.errors import InputError
from mogstudio.gui.common.messages import describe
from mogstudio.gui.common.tasks import Tasks

T = TypeVar("T")


class Latest(Generic[T]):
    """`changed` is called when an answer has come. Until then, the one before stays."""

    def __init__(self, tasks: Tasks, changed: Callable[[], object]) -> None:
        self._tasks, self._changed = tasks, changed
        self._asked: object = None
        self.key: object = None
        """What `value` or `problem` answers."""
        self.value: T | None = None
        self.problem = ""

    def ask(self, key: object, work: Callable[[], T]) -> None:
        def take(value: T | None, problem: str = "") -> None:
            self.key, self.value, self.problem = key, value, problem
            self._changed()

        def fail(error: Exception) -> None:
            if not isinstance(error, InputError):
                self._tasks.failed.emit(error)
            take(None, describe(error))

        if key != self._asked:
            self._asked = key
            self._tasks.run("", lambda _: work(), take, failed=fail, slot=f"latest {id(self)}")
