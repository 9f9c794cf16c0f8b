"""Editing a plugin that came in a pack. The pack stays as it is, and the user's own copy takes its place."""

from functools import partial
from pathlib import Path

from PyQt6.QtCore import QObject
from PyQt6.QtWidgets import QWidget

from mogstudio.experiments.plugin_files import is_packed
from mogstudio.gui.code_editor import open_in_editor
from mogstudio.gui.common.messages import ask_folder, confirm
from mogstudio.gui.features.rules.reloader import Reloader
from mogstudio.gui.session import Session
from mogstudio.methods.code import Code
from mogstudio.methods.new_method import write_code
from mogstudio.methods.plugins import continue_in

_GROUP = "own-copies/"


class PackedFiles(QObject):
    def __init__(self, parent: QWidget, session: Session, reloader: Reloader) -> None:
        super().__init__(parent)
        self._parent, self._session, self._reloader = parent, session, reloader
        self._seen: set[Code] = set()
        session.experiment_changed.connect(self._offer_earlier_copies)

    def edit(self, code: Code) -> None:
        def chosen(folder: str) -> None:
            path = Path(folder, code.label)
            if path.exists():
                self._offer(code, path, edit=True)
                return
            with self._session.reporting():
                write_code(code, path, code.source)
                self._use(code, path, edit=True)

        ask_folder(self._parent, f"Choose a folder for your own {code.label}", chosen)

    def _offer_earlier_copies(self) -> None:
        for pane in self._session.experiment.panes:
            if pane.recipe and (code := pane.recipe.code) and is_packed(code) and code not in self._seen:
                self._seen.add(code)
                path = self._session.settings.value(_GROUP + code.digest, "", str)
                if path and Path(path).is_file():
                    self._offer(code, Path(path), edit=False)

    def _offer(self, code: Code, path: Path, edit: bool) -> None:
        question = f"You already have {path}.\n\nUse it in place of the pack's file? That runs its code."
        confirm(self._parent, question, "Go on with my copy", partial(self._use, code, path, edit))

    def _use(self, code: Code, path: Path, edit: bool) -> None:
        self._session.settings.setValue(_GROUP + code.digest, str(path))
        continue_in(code, path)
        self._reloader.load(path, lambda names: None)
        if edit:
            open_in_editor(self._session, path)
