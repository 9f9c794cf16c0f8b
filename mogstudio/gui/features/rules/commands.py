"""The commands for one's own methods, and the notice that says what became of the last save."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from mogstudio.experiments.plugin_files import is_packed
from mogstudio.gui.code_editor import fill_editor_menu, open_in_editor
from mogstudio.gui.common.messages import ask_file, describe, present
from mogstudio.gui.features.rules.copies import CopyDialog, keep_version
from mogstudio.gui.features.rules.packed_files import PackedFiles
from mogstudio.gui.features.rules.reloader import PluginFile, Reloader
from mogstudio.gui.session import SHOW_FAILURE, Failure
from mogstudio.gui.studio import Studio
from mogstudio.methods.new_method import can_copy
from mogstudio.methods.plugins import method_of
from mogstudio.methods.recipe import Recipe

_TOPIC = "rule file"


class Rules:
    def __init__(self, studio: Studio) -> None:
        window, commands = studio.window, studio.commands
        self._window, self._commands = window, commands
        self._session = session = studio.session
        self.reloader = reloader = Reloader(session)
        self._packed = PackedFiles(window, session, reloader)
        self._file: PluginFile | None = None
        commands.bind(
            "Load a plugin…",
            partial(ask_file, window, "Load a plugin, which runs its code", self.load, "Python (*.py)"),
        )
        commands.bind_menu("Code editor", partial(fill_editor_menu, window, session))
        commands.bind(
            "Edit a copy of this method…",
            self._copy,
            lambda: can_copy(method_of(self._recipe.name, self._recipe.code)),
        )
        commands.bind("Edit its file", self._edit, lambda: self._recipe.code and self._recipe.code.path)
        reloader.changed.connect(self._show_file)
        reloader.failed_here.connect(lambda file, error, at: self._tell(file, describe(error), True, at))
        reloader.recovered.connect(lambda: self._show_file(self._file) if self._file else None)
        session.panes_changed.connect(self._withdraw_if_unused)

    def load(self, path: str) -> None:
        """Each of its methods that has no pane gets one."""
        session = self._session

        def add(names: list[str]) -> None:
            experiment = session.experiment
            shown = {each.name for each in self.reloader.recipes_of(Path(path).resolve())}
            for name in names:
                experiment = experiment if name in shown else experiment.with_method(name)
            if experiment != session.experiment:
                session.change(experiment)
                session.select_pane(len(experiment.panes) - 1)

        self.reloader.load(Path(path), add)

    @property
    def _recipe(self) -> Recipe:
        assert self._session.selected and self._session.selected.recipe
        return self._session.selected.recipe

    def _copy(self) -> None:
        assert self._session.selected
        present(CopyDialog(self._window, self._session, self.reloader, self._session.selected))

    def _edit(self) -> None:
        code = self._recipe.code
        assert code and code.path
        self._packed.edit(code) if is_packed(code) else open_in_editor(self._session, code.path)

    def _in_use(self, file: PluginFile) -> bool:
        return bool(file.when_loaded or self.reloader.recipes_of(file.path))

    def _withdraw_if_unused(self) -> None:
        if self._file and not self._in_use(self._file):
            self._file = None
            self._session.notify(_TOPIC)

    def _show_file(self, file: PluginFile) -> None:
        """A mistake stays in sight until it is mended, whatever becomes of other files."""
        files = [each for each in (file, *self.reloader.files.values()) if self._in_use(each)]
        if not files or (file not in files and file is not self._file):
            return
        file = next((each for each in files if each.compiling or each.mistake), files[0])
        if file.compiling:
            self._tell(file, f"Compiling {file.path.name}…")
        elif file.mistake:
            advice = "The last good version is still running." if file.code else "Mend it, and save it."
            self._tell(file, f"{describe(file.mistake)} {advice}", True, file.failure)
        elif file.earlier:
            text = f"The pane shows {file.path.name} as saved at {time.strftime('%X', file.time)}."
            added = ", ".join(each.label or each.name for each in file.new_parameters)
            self._tell(file, f"{text} New among its sliders: {added}." if added else text)
        else:
            self._tell(file, f"Edit {file.path} and save it. Its pane follows each save.")

    def _tell(self, file: PluginFile, text: str, wrong: bool = False, failure: Failure | None = None) -> None:
        self._file, session = file, self._session
        actions: dict[str, Callable[[], object]] = {}
        if failure:
            actions[SHOW_FAILURE] = partial(session.show_failure, failure)
        if not (wrong or file.compiling):
            if file.earlier:
                actions["Keep the version before"] = partial(keep_version, session, self.reloader, file)
            if session.compared:
                actions["Compare"] = partial(self._commands.run, "Compare two methods")
        actions["Edit the file"] = partial(open_in_editor, session, file.path)
        session.notify(_TOPIC, text, actions, wrong=wrong)
