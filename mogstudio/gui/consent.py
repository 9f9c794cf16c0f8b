"""Opening a file that names a plugin: the user sees the code, and none of it runs until they agree."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from importlib.util import decode_source
from typing import Generic, TypeVar

from PyQt6.QtCore import Qt
from PyQt6.QtGui import QFontDatabase
from PyQt6.QtWidgets import QDialog, QDialogButtonBox, QPlainTextEdit, QPushButton, QWidget

from mogstudio.experiments.plugin_files import PluginNeeded, is_packed, plugin_needed
from mogstudio.gui.code_editor import open_in_editor
from mogstudio.gui.common.messages import describe, present
from mogstudio.gui.common.widgets import Text, column
from mogstudio.gui.opener import OPENING, Failed
from mogstudio.gui.session import Session
from mogstudio.methods.code import Code
from mogstudio.methods.plugins import approve

T = TypeVar("T")
_Answers = dict[str, Callable[[], object]]


@dataclass
class Opening(Generic[T]):
    """Reads a file on a task, and asks about each plugin that it names."""

    parent: QWidget
    session: Session
    name: str
    read: Callable[[Collection[str]], T]
    """Takes the methods whose panes are to be left out."""
    done: Callable[[T], object]
    failed: Failed | None = None
    cancelled: Failed = lambda error: None
    can_leave_out: bool = True
    left_out: tuple[str, ...] = ()

    def start(self) -> None:
        self.session.tasks.run(
            f"Opening {self.name}",
            lambda _: self.read(self.left_out),
            self.done,
            failed=self._ask,
            slot=OPENING,
        )

    def _ask(self, error: Exception) -> None:
        needed = plugin_needed(error)
        if needed is None or not (needed.code or self.can_leave_out):
            (self.failed or self.session.fail)(error)
        elif code := needed.code:
            later = "" if is_packed(code) else " It runs again each time that the file is saved."
            text = (
                f"The method {needed.method} in {self.name} is Python code. Like any program, it can read "
                f"and change your files. Run it only if you trust it.{later}"
            )
            self._show(needed, text, {"Run it and open": lambda: self._run(needed, code)})
        else:
            self._show(
                needed, f"{needed.problem} Put it back, or go on without it.", {"Try again": self.start}
            )

    def _run(self, needed: PluginNeeded, code: Code) -> None:
        def failed(error: Exception) -> None:
            dialog = self._show(needed, describe(error), {"Try again": self.start})
            if code.path and not is_packed(code):
                path = code.path
                dialog.add_button("Edit the file", lambda: open_in_editor(self.session, path), closes=False)

        self.session.tasks.run(
            f"Compiling {code.label}",
            lambda _: approve(code),
            lambda _: self.start(),
            failed=failed,
            slot=OPENING,
        )

    def _show(self, needed: PluginNeeded, text: str, answers: _Answers) -> "ConsentDialog":
        def leave_out() -> None:
            self.left_out += (needed.method,)
            self.start()

        dialog = ConsentDialog(self.parent, needed, text)
        for label, then in (answers | ({"Open without it": leave_out} if self.can_leave_out else {})).items():
            dialog.add_button(label, then)
        dialog.rejected.connect(lambda: self.cancelled(needed))
        present(dialog)
        return dialog


class ConsentDialog(QDialog):
    def __init__(self, parent: QWidget, needed: PluginNeeded, text: str) -> None:
        super().__init__(parent)
        self.needed = needed
        self.setWindowTitle("Run this code?" if needed.code else "A plugin is missing")
        self.text, self.file = Text(text, wrap=True), Text(bold=True, wrap=True)
        self.source = QPlainTextEdit(readOnly=True, tabChangesFocus=True)  # type: ignore[call-overload]
        self.source.setAccessibleName("The plugin's code")
        self.source.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self._buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self._buttons.rejected.connect(self.reject)
        self._buttons.buttons()[0].setDefault(True)  # type: ignore[attr-defined]
        self.setLayout(column(self.text, self.file, self.source, self._buttons, spacing=8, margin=12))
        for label in (self.text, self.file):
            label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        line = self.fontMetrics().height()
        if code := needed.code:
            self.file.setText(f"{code.label}, from the pack" if is_packed(code) else str(code.path))
            texts = {place: _as_python_reads_it(source) for place, source in code.files.items()}
            modules = [
                f"\n\n# ----- {each.place}, which it imports -----\n{texts[each.place]}"
                for each in code.modules
            ]
            self.source.setPlainText("".join([texts[code.label], *modules]))
            self.resize(min(60 * line, parent.width()), min(36 * line, parent.height()))
        else:
            self.file.hide()
            self.source.hide()
            self.setMinimumWidth(30 * line)

    def add_button(self, label: str, then: Callable[[], object], closes: bool = True) -> None:
        """It is never the default, so a stray Enter can't agree."""
        made = QPushButton(label)
        made.setAutoDefault(False)
        self._buttons.addButton(made, QDialogButtonBox.ButtonRole.ActionRole)
        if closes:
            made.clicked.connect(self.accept)
        made.clicked.connect(lambda: then())


def _as_python_reads_it(source: bytes) -> str:
    """A file may declare its encoding, and the user must see what would run."""
    try:
        return decode_source(source)
    except (SyntaxError, ValueError, LookupError):
        return source.decode(errors="replace")
