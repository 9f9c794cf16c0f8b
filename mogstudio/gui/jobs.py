"""Work that is too slow for the GUI thread, with progress and cancelling."""

import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from PyQt6.QtCore import QObject, Qt, pyqtSignal

from mogstudio.common import Progress
from mogstudio.errors import Cancelled, InputError
from mogstudio.gui.common.messages import describe

T = TypeVar("T")


@dataclass(eq=False)
class Task:
    title: str
    """Shown in the notice bar. A task with none is quiet."""
    work: Callable[[Progress], Any]
    done: Callable[[Any], object]
    failed: Callable[[Exception], object] | None
    slot: str
    writes: bool
    """Whether it makes files that the user asked for, so that quitting asks first."""
    fraction: float | None = None
    cancelled: bool = False
    thread: threading.Thread | None = field(default=None, repr=False)

    def cancel(self) -> None:
        self.cancelled = True
        self.release()

    def release(self) -> None:
        """A panel may keep its last task, which must not keep a closed clip's engine alive."""
        self.work, self.done, self.failed = lambda _: None, lambda _: None, None

    def progress(self, done: int, total: int) -> None:
        if self.cancelled:
            raise Cancelled
        self.fraction = done / total if total else None


class Tasks(QObject):
    """For the GUI thread, on which `done` and `failed` are called too. A cancelled task calls neither."""

    changed = pyqtSignal()
    failed = pyqtSignal(Exception)
    _ended = pyqtSignal(object, object, object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.active: list[Task] = []
        self._ended.connect(self._finish, Qt.ConnectionType.QueuedConnection)

    def run(
        self,
        title: str,
        work: Callable[[Progress], T],
        done: Callable[[T], object] = lambda result: None,
        *,
        failed: Callable[[Exception], object] | None = None,
        slot: str = "",
        writes: bool = False,
    ) -> Task:
        """Call `work` on a thread. Of the tasks with the same `slot`, only the newest counts."""
        task = Task(title, work, done, failed, slot, writes)
        self.cancel(slot)
        # Quiet tasks come in floods from sliders, so they queue; one that the user waits for starts at once.
        if title or not any(slot and other.slot == slot for other in self.active):
            self._start(task)
        self.active.append(task)
        self.changed.emit()
        return task

    def cancel(self, slot: str) -> None:
        for task in self.active:
            if slot and task.slot == slot:
                task.cancel()
        self.active = [task for task in self.active if task.thread or not task.cancelled]

    def close(self) -> None:
        for task in self.active:
            task.cancel()

    def _start(self, task: Task) -> None:
        work = task.work

        def attempt() -> None:
            try:
                result, error = work(task.progress), None
            except Exception as raised:
                result, error = None, raised
            with suppress(RuntimeError):  # the window has gone meanwhile
                self._ended.emit(task, result, error)

        task.thread = threading.Thread(target=attempt, name="task", daemon=True)
        task.thread.start()

    def _finish(self, task: Task, result: object, error: Exception | None) -> None:
        self.active = [
            other for other in self.active if other is not task and (other.thread or not other.cancelled)
        ]
        for waiting in self.active:
            if waiting.slot == task.slot and waiting.thread is None:
                self._start(waiting)
        done, failed = task.done, task.failed or self.failed.emit
        task.release()
        self.changed.emit()
        if task.cancelled or isinstance(error, Cancelled):
            return
        if error is None:
            done(result)
        else:
            failed(error)


class Job(Generic[T]):
    """The answer to the newest of a series of questions. Until it comes, the one before stays.

    `changed` is called when an answer or a failure has come. With a `title`, the user can see and cancel it.
    """

    def __init__(self, tasks: Tasks, changed: Callable[[], object], title: str = "") -> None:
        self._tasks, self._changed, self.title = tasks, changed, title
        self._task: Task | None = None
        self.asked: object = None
        self.key: object = None
        """The question that `value` or `problem` answers."""
        self.value: T | None = None
        self.problem = ""

    @property
    def current(self) -> bool:
        return self.asked is not None and self.key == self.asked

    @property
    def running(self) -> bool:
        return self._task is not None and not self._task.cancelled and self._task in self._tasks.active

    @property
    def fraction(self) -> float:
        return (self._task and self._task.fraction) or 0.0

    def status(self, working: str) -> str:
        """Why there is no present answer. Empty if there is one, or no question."""
        if self.current or self.asked is None:
            return self.problem
        return working if self.running else "Cancelled. Leave this page and come back, to start again."

    def ask(self, key: object, work: Callable[[Progress], T], again: bool = False) -> None:
        """Nothing happens if `key` was the last question too, unless it is asked `again`."""

        def take(value: T | None, problem: str = "") -> None:
            self.key, self.value, self.problem = key, value, problem
            self._changed()

        def fail(error: Exception) -> None:
            if not isinstance(error, InputError):
                self._tasks.failed.emit(error)
            take(None, describe(error))

        if again or key != self.asked:
            self.asked = key
            self._task = self._tasks.run(self.title, work, take, failed=fail, slot=f"job {id(self)}")

    def stop(self) -> None:
        """The last answer stays."""
        self._tasks.cancel(f"job {id(self)}")
        self.asked = self.key

    def clear(self) -> None:
        """An answer may hold on to a clip that has been closed."""
        self.key, self.value, self.problem = None, None, ""
        self.stop()
