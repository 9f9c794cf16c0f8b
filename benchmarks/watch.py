"""A real window, and a stopwatch that runs from an input event to the painted result."""

import tempfile
import threading
import time
from contextlib import contextmanager
from pathlib import Path

from PyQt6.QtCore import QEvent, QObject, QSettings, Qt, QTimer
from PyQt6.QtWidgets import QApplication

from mogstudio.gui.app import start_application
from mogstudio.gui.common.theme import apply_theme
from mogstudio.gui.window import Window
from tests.gui.driver import Driver

_HEARTBEAT_MS = 5
_ENGINE_THREADS = ("compile", "decode", "present", "replay", "trace", "task")
_application = None


class _PatientDriver(Driver):
    def tasks(self):
        """The sliders' curves too, which would else take the cores from what is timed."""
        return self.session.tasks.active


@contextmanager
def studio():
    global _application
    _application = QApplication.instance() or start_application()
    apply_theme("Dark")
    with tempfile.TemporaryDirectory() as folder:
        window = Window(QSettings(str(Path(folder, "window.ini")), QSettings.Format.IniFormat))
        window.resize(1366, 768)
        window.show()
        try:
            yield _PatientDriver(window)
        finally:
            window.close()
            # A thread that is inside OpenCV when Python ends would abort the process.
            for thread in threading.enumerate():
                if thread.name in _ENGINE_THREADS:
                    thread.join()


class Paints(QObject):
    """Calls `painted` just after a repaint of the window has reached the screen's buffer."""

    def __init__(self, window, painted):
        super().__init__(window)
        self._painted = painted
        window.installEventFilter(self)

    def eventFilter(self, window, event):
        if event.type() != QEvent.Type.UpdateRequest:
            return False
        window.event(event)
        self._painted()
        return True


def seconds_until(driver, act, *conditions):
    """The time from `act` to the first repaint after which each condition holds."""
    times = [None] * len(conditions)

    def check():
        for place, condition in enumerate(conditions):
            if times[place] is None and condition():
                times[place] = time.perf_counter() - started

    paints = Paints(driver.window, check)
    started = time.perf_counter()
    act()
    driver.wait(lambda: None not in times)
    driver.window.removeEventFilter(paints)
    return times


class Heartbeat:
    """Finds the longest time for which the event loop was held."""

    def __init__(self):
        self.longest = 0.0
        self._last = time.perf_counter()
        self._timer = QTimer()
        self._timer.setTimerType(Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._beat)
        self._timer.start(_HEARTBEAT_MS)

    def stop(self):
        self._timer.stop()
        return self.longest

    def _beat(self):
        now = time.perf_counter()
        self.longest, self._last = max(self.longest, now - self._last), now
