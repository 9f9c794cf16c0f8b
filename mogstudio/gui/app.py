"""Starts the window, and ends the process promptly when it closes."""

import ctypes
import gc
import os
import signal
import socket
import sys
import threading
import time
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from PyQt6.QtCore import (
    QByteArray,
    QSettings,
    QSize,
    QSocketNotifier,
    Qt,
    QTimer,
    QtMsgType,
    qInstallMessageHandler,
)
from PyQt6.QtGui import QIcon
from PyQt6.QtWidgets import QApplication

from mogstudio.clips.source import Source
from mogstudio.errors import InputError
from mogstudio.experiments.experiment import Experiment
from mogstudio.files import atomic_path
from mogstudio.gui.common.theme import THEMES, apply_theme
from mogstudio.gui.consent import ConsentDialog
from mogstudio.gui.window import Window
from mogstudio.replay.engine.budget import GIB

_DEMO = str(Source("demo"))
_INTERRUPTED = 130
_GRACE_SECONDS = 1.0
_NO_DISPLAY = (
    "mogstudio: The window can't open: there is no display, or Qt's system libraries (such as "
    "libxcb-cursor0) are missing. The commands info, run, score, sweep and tune need neither."
)
_COMFORTABLE = QSize(1440, 860)


def launch(
    path: str | None,
    *,
    truth: str | None = None,
    frame: int | None = None,
    pixel: tuple[int, int] | None = None,
    screenshot: str | None = None,
    memory_gib: float | None = None,
) -> int:
    """Run the window until it closes, and return the exit code."""
    application = start_application()
    settings = QSettings(QSettings.Format.IniFormat, QSettings.Scope.UserScope, "mogstudio", "window")
    apply_theme(settings.value("theme", THEMES[0], str))
    if screenshot:
        # A picture neither depends on what the user last did, nor replaces it.
        scratch = TemporaryDirectory()
        settings = QSettings(str(Path(scratch.name, "window.ini")), QSettings.Format.IniFormat)
    window = Window(settings)
    if memory_gib:
        window.session.set_budget(round(memory_gib * GIB))
    if not window.restoreGeometry(settings.value("geometry", QByteArray(), QByteArray)):
        _fit_to_screen(window)
    window.show()
    given: dict[str, Any] = {"truth": truth and str(Path(truth).absolute()), "frame": frame, "pixel": pixel}

    def adjust(experiment: Experiment) -> Experiment:
        return replace(experiment, **{name: value for name, value in given.items() if value is not None})

    errors: list[BaseException] = []
    if screenshot:
        _shoot_when_settled(window, screenshot, errors)
    else:
        # Deferred, since changing the window inside a paint or a menu's own signal can crash Qt.
        sys.excepthook = lambda kind, error, trace: QTimer.singleShot(0, partial(window.session.fail, error))
    if path or screenshot or truth:
        window.opener.open(path or _DEMO, adjust)
    else:
        window.last_state.restore(adjust)
    with _Interrupts(window) as interrupts:
        application.exec()
    if not window.isFullScreen():
        settings.setValue("geometry", window.saveGeometry())
    settings.sync()
    code = _INTERRUPTED if interrupts.happened else 0
    if errors:
        raise errors[0]
    _end_threads(code)
    return code


def start_application() -> QApplication:
    # Qt calls give up the GIL, and by default would wait 5 ms for a working thread to hand it back.
    sys.setswitchinterval(0.0005)
    # A full collection that walked the libraries' objects would hold the window for several frames.
    gc.freeze()
    qInstallMessageHandler(_refuse_to_start)
    application = QApplication(["mogstudio"])
    qInstallMessageHandler(None)
    if sys.platform == "win32":  # else the taskbar shows Python's icon
        ctypes.windll.shell32.SetCurrentProcessExplicitAppUserModelID("mogstudio")
    application.setWindowIcon(QIcon(str(Path(__file__).with_name("icon.svg"))))
    return application


def _refuse_to_start(kind: QtMsgType, context: object, message: str | None) -> None:
    """Without a display Qt aborts the process, so there is no exception to catch."""
    if kind == QtMsgType.QtFatalMsg:
        print(_NO_DISPLAY, file=sys.stderr, flush=True)
        os._exit(1)


def _fit_to_screen(window: Window) -> None:
    screen = window.screen()
    # Without a real screen, as for a screenshot on a server, Qt reports a tiny one.
    if screen is None or QApplication.platformName() == "offscreen":
        window.resize(_COMFORTABLE)
    else:
        room = screen.availableGeometry().size()
        size = (room * 0.8).expandedTo(_COMFORTABLE)
        window.resize(size.boundedTo(room))
        window.setWindowState(Qt.WindowState.WindowMaximized)


def _shoot_when_settled(window: Window, path: str, errors: list[BaseException]) -> None:
    session, timer = window.session, QTimer(window)

    def fail(error: BaseException) -> None:
        errors.append(error)
        window.close()
        QApplication.exit()

    def shoot() -> None:
        if isinstance(asking := QApplication.activeModalWidget(), ConsentDialog):
            fail(asking.needed)
            return
        session.set_playing(False)
        if session.busy or (session.clip and not session.exact):
            return
        timer.stop()
        QTimer.singleShot(300, save)

    def save() -> None:
        window.check_output(Path(path))
        with atomic_path(Path(path)) as temporary:
            if not window.grab().save(str(temporary)):
                raise InputError(
                    f"Can't write the screenshot {path}: give it a name that ends in .png or .jpg."
                )
        window.close()
        QApplication.exit()

    sys.excepthook = lambda kind, error, trace: fail(error)
    session.failed.connect(fail)
    timer.timeout.connect(shoot)
    timer.start(50)


class _Interrupts:
    """Lets Ctrl-C close the window. Python sees a signal only when woken, and an idle window never polls."""

    def __init__(self, window: Window) -> None:
        self.happened = False
        self._window = window

    def __enter__(self) -> "_Interrupts":
        self._reader, self._writer = socket.socketpair()
        self._writer.setblocking(False)
        signal.set_wakeup_fd(self._writer.fileno())
        self._notifier = QSocketNotifier(self._reader.fileno(), QSocketNotifier.Type.Read)  # type: ignore[call-overload]
        self._notifier.activated.connect(lambda: self._reader.recv(1))
        self._previous = signal.signal(signal.SIGINT, self._interrupt)
        return self

    def __exit__(self, *details: object) -> None:
        signal.signal(signal.SIGINT, self._previous)
        signal.set_wakeup_fd(-1)
        self._notifier.setEnabled(False)
        self._reader.close()
        self._writer.close()

    def _interrupt(self, *details: object) -> None:
        self.happened = True
        self._window.session.tasks.close()  # so that closing asks nothing
        self._window.close()
        QApplication.exit()


def _end_threads(code: int) -> None:
    """Cancelled work gets a moment to tidy up. What can't be stopped, such as a compile, is abandoned."""
    deadline = time.monotonic() + _GRACE_SECONDS
    working = [thread for thread in threading.enumerate() if thread.daemon]
    for thread in working:
        thread.join(max(deadline - time.monotonic(), 0))
    if any(thread.is_alive() for thread in working):
        os._exit(code)
