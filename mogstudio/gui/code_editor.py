"""Opening a Python file in the user's own editor. On Windows and macOS, plain "open" may run it."""

import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from PyQt6.QtCore import QProcess
from PyQt6.QtWidgets import QMenu, QWidget

from mogstudio.errors import InputError
from mogstudio.gui.common.messages import ask_file
from mogstudio.gui.common.widgets import add_item
from mogstudio.gui.session import Session

_SETTING = "code-editor"
_LAUNCHERS = ("open", "xdg-open")
"""These always start, and only their exit code says whether they found an editor."""
_LAUNCH_SECONDS = 3


def open_in_editor(session: Session, path: Path) -> None:
    program = session.settings.value(_SETTING, "", str)

    def done(started: bool) -> None:
        if not started:
            advice = f"Open {path} yourself, or choose a program under Methods › Code editor."
            session.fail(InputError(f"{program or 'An editor'} didn't start. {advice}"))

    session.tasks.run("", lambda _: start_editor(path, program), done)


def start_editor(path: Path, program: str = "", platform: str = sys.platform) -> bool:
    """Whether an editor has started. Without a `program`, it is the system's."""
    if program:
        return _start("open", "-a", program, path) if program.endswith(".app") else _start(program, path)
    if platform == "darwin":
        return _start("open", "-t", path)
    if platform == "win32":
        with suppress(OSError):  # no program has the verb
            os.startfile(path, "edit")  # type: ignore[attr-defined, unused-ignore]
            return True
        return _start("notepad.exe", path)
    return _start("xdg-open", path)


def _start(program: str, *arguments: object) -> bool:
    if program not in _LAUNCHERS:
        return QProcess.startDetached(program, map(str, arguments))[0]
    try:
        launcher = subprocess.Popen(
            [program, *map(str, arguments)], stdin=subprocess.DEVNULL, start_new_session=True
        )
        return launcher.wait(_LAUNCH_SECONDS) == 0
    except subprocess.TimeoutExpired:  # it waits for the editor
        return True
    except OSError:
        return False


def fill_editor_menu(parent: QWidget, session: Session, menu: QMenu) -> None:
    def choose(program: str) -> None:
        session.settings.setValue(_SETTING, program)

    chosen = session.settings.value(_SETTING, "", str)
    add_item(menu, "The system's editor", lambda: choose(""), not chosen)
    if chosen:
        add_item(menu, Path(chosen).stem, lambda: None, True, tip=chosen)
    add_item(
        menu, "Another program…", lambda: ask_file(parent, "Choose the program that edits Python", choose)
    )
