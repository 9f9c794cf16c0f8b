"""The bar above the panes that says what became of the last save of a plugin's file."""

import time
from collections.abc import Callable

from PyQt6.QtCore import Qt
from PyQt6.QtGui import QColor, QPainter, QPaintEvent

from mogstudio.colours import WRONG
from mogstudio.gui.common.docks import Bar
from mogstudio.gui.common.messages import describe
from mogstudio.gui.common.widgets import button
from mogstudio.gui.features.rules.code_editor import open_in_editor
from mogstudio.gui.features.rules.copies import keep_version
from mogstudio.gui.features.rules.reloader import PluginFile, Reloader
from mogstudio.gui.session import Session


class SaveBar(Bar):
    def __init__(self, session: Session, reloader: Reloader, compare: Callable[[], object]) -> None:
        self.keep = button(
            "Keep the version before",
            lambda: keep_version(session, reloader, self._file) if self._file else None,
            tip="Write it to a file of its own, and show it in a pane beside the new one.",
        )
        self.compare = button("Compare…", compare, tip="Find where two methods first part.")
        self.edit = button(
            "Edit the file", lambda: open_in_editor(session, self._file.path) if self._file else None
        )
        hide = button("Hide this bar", lambda: self.say(""), "close")
        super().__init__(self.keep, self.compare, self.edit, hide, wrap=True)
        self.text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._session, self._reloader = session, reloader
        self._file: PluginFile | None = None
        self.wrong = False
        reloader.changed.connect(self._show_file)
        reloader.failed_here.connect(lambda file, error: self._show(file, describe(error), wrong=True))
        reloader.recovered.connect(lambda: self._show_file(self._file) if self._file else None)
        session.experiment_changed.connect(self._hide_if_unused)

    def paintEvent(self, event: QPaintEvent | None) -> None:
        if self.wrong:
            tint = QColor(WRONG)
            with QPainter(self) as painter:
                painter.fillRect(0, 0, 4, self.height(), tint)
                tint.setAlpha(50)
                painter.fillRect(self.rect(), tint)

    def _in_use(self, file: PluginFile) -> bool:
        return bool(file.when_loaded or self._reloader.recipes_of(file.path))

    def _hide_if_unused(self) -> None:
        if self._file and not self._in_use(self._file):
            self._file = None
            self.say("")

    def _show_file(self, file: PluginFile) -> None:
        """A mistake stays in sight until it is mended, whatever becomes of other files."""
        files = [each for each in (file, *self._reloader.files.values()) if self._in_use(each)]
        if not files or (file not in files and file is not self._file):
            return
        file = next((each for each in files if each.compiling or each.mistake), files[0])
        if file.compiling:
            self._show(file, f"Compiling {file.path.name}…")
        elif file.mistake:
            running = " The last good version is still running." if file.code else " Mend it, and save it."
            self._show(file, describe(file.mistake) + running, wrong=True)
        elif file.earlier:
            text = f"The pane shows {file.path.name} as saved at {time.strftime('%X', file.time)}."
            added = ", ".join(each.label or each.name for each in file.new_parameters)
            self._show(file, text + f" New among the sliders: {added}." * bool(added))
        else:
            self._show(file, f"Edit {file.path} and save it. Its pane follows each save.")

    def _show(self, file: PluginFile, text: str, wrong: bool = False) -> None:
        self._file, self.wrong = file, wrong
        self.keep.setVisible(bool(file.earlier) and not wrong)
        self.compare.setVisible(not wrong)
        for each in (self.keep, self.compare):
            each.setEnabled(not file.compiling)
        self.say(text)
        self.update()
