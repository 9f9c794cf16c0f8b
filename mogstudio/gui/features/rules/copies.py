"""Copies of a method as new files with panes of their own: one to edit, or the version before a save."""

from dataclasses import replace
from itertools import count
from pathlib import Path

from PyQt6.QtCore import QStandardPaths
from PyQt6.QtWidgets import QDialog, QFormLayout, QLineEdit, QWidget

from mogstudio.errors import InputError
from mogstudio.experiments.experiment import Pane
from mogstudio.gui.code_editor import open_in_editor
from mogstudio.gui.common.messages import ask_folder, describe
from mogstudio.gui.common.widgets import Text, button, column, dialog_buttons, row
from mogstudio.gui.features.rules.reloader import PluginFile, Reloader
from mogstudio.gui.session import Session
from mogstudio.methods.new_method import new_method, write_renamed
from mogstudio.methods.plugins import method_of, methods_of
from mogstudio.methods.recipe import Recipe
from mogstudio.methods.registry import method_names
from mogstudio.replay.warm_up import warm_up

_FOLDER = "plugin-folder"


class CopyDialog(QDialog):
    def __init__(self, parent: QWidget, session: Session, reloader: Reloader, pane: Pane) -> None:
        super().__init__(parent)
        assert pane.recipe is not None
        self._session, self._reloader = session, reloader
        self._pane, self._recipe = pane, pane.recipe
        self.setWindowTitle(f"Edit a copy of {pane.recipe.method.title}")
        documents = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation)
        self.folder = QLineEdit(str(Path(session.settings.value(_FOLDER, documents, str))))
        self.folder.setAccessibleName("Folder")
        stem = f"my-{pane.recipe.name}"
        names = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
        self.name = QLineEdit(next(each for each in names if _is_free(each, self._path(each))))
        self.name.selectAll()
        self.note = Text(wrap=True)
        self.note.setMinimumSize(28 * self.fontMetrics().height(), 3 * self.fontMetrics().height())
        form = QFormLayout()
        form.addRow("&Name:", self.name)
        browse = button("Browse…", lambda: ask_folder(self, "Where to put the file", self.folder.setText))
        form.addRow("Folder:", row(self.folder, browse))
        self.setLayout(column(form, self.note, dialog_buttons(self, self._write, "Make the copy"), margin=12))
        for field in (self.name, self.folder):
            field.textChanged.connect(self._explain)
        self._explain()
        # All rules share a part that is slow to compile, and that can be done while the user types.
        session.tasks.run("", lambda _: warm_up(Recipe.of("zivkovic")))

    def _path(self, name: str) -> Path:
        return Path(self.folder.text().strip()).expanduser().absolute() / f"{name}.py"

    def _explain(self) -> None:
        self.note.setText(
            f"The method's code is written to {self.name.text().strip()}.py, which opens in your editor. "
            "The copy gets a pane of its own, and that follows each save."
        )

    def _write(self) -> None:
        session, reloader, pane, recipe = self._session, self._reloader, self._pane, self._recipe
        name = self.name.text().strip()
        path = self._path(name)
        try:
            if path.exists():
                raise InputError(f"{path} already exists. Choose another name or folder.")
            new_method(name, method_of(recipe.name, recipe.code), path)
        except (InputError, OSError) as error:
            self.note.setText(describe(error))
            return

        def add(names: list[str]) -> None:
            source = Recipe.of(name if name in names else names[0]).with_fitting(recipe.params)
            session.select_pane(_insert(session, pane, source, after=True))

        session.settings.setValue(_FOLDER, str(path.parent))
        reloader.load(path, add)
        open_in_editor(session, path)
        self.accept()


def keep_version(session: Session, reloader: Reloader, file: PluginFile) -> None:
    """As an ordinary plugin beside the file, so that it can be saved, packed and named like any other."""
    code, recipes = file.earlier[-1]
    methods, shown = methods_of(code), reloader.recipes_of(file.path)
    panes = [pane for pane in session.experiment.panes if pane.recipe in shown]
    for number in count(1):
        names = {name: f"{name}-v{number}" for name in methods}
        path = file.path.with_stem(f"{file.path.stem}-v{number}")
        if code.modules:  # which may have changed since, so it needs its own
            path = path.with_suffix("") / path.name
        if all(_is_free(name, path) for name in names.values()):
            break

    def add(_: list[str]) -> None:
        for old in {each.name: each for each in recipes or map(Recipe.of, methods.values())}.values():
            pane = next((each for each in panes if each.source.name == old.name), panes[0])
            assert pane.recipe is not None
            source = Recipe.of(names[old.name]).with_fitting({**old.params, **pane.recipe.changes})
            _insert(session, pane, source, after=False)
        session.say(f"The version before is kept as {path}")

    with session.reporting():
        write_renamed(code, names, path)
        reloader.load(path, add)


def _is_free(name: str, path: Path) -> bool:
    return name not in method_names() and not path.exists()


def _insert(session: Session, beside: Pane, source: Recipe, after: bool) -> int:
    """A pane that looks like its neighbour. It goes last if that has been removed meanwhile."""
    panes = session.experiment.panes
    at = next((place for place, each in enumerate(panes) if each.number == beside.number), len(panes))
    at = min(at + 1, len(panes)) if after else at
    pane = Pane(
        source, view=beside.view, own=beside.own.intersection(source.params), evidence=beside.evidence
    )
    session.change(replace(session.experiment, panes=(*panes[:at], pane, *panes[at:])))
    return at
