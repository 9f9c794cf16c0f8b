"""Loads each save of a plugin's file, and goes back to the last good version if the new one fails."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from time import localtime, struct_time

from PyQt6.QtCore import QObject, pyqtSignal

from mogstudio.clips.scoped import ScopedClip
from mogstudio.experiments.plugin_files import is_packed
from mogstudio.gui.features.rules.watcher import Watcher
from mogstudio.gui.session import Failure, Session
from mogstudio.methods.code import Code
from mogstudio.methods.guard import PluginError
from mogstudio.methods.parameters import Parameter
from mogstudio.methods.plugins import load_plugin, loaded_plugins, methods_of, newest_version, restore
from mogstudio.methods.recipe import Recipe


@dataclass(eq=False)
class PluginFile:
    path: Path
    code: Code | None = None
    """The version that runs."""
    when_loaded: Callable[[list[str]], object] | None = None
    """Takes the names of its methods, once a version is good."""
    earlier: list[tuple[Code, list[Recipe]]] = field(default_factory=list)
    """The good versions before it, oldest first, each with the recipes that its panes had."""
    time: struct_time = field(default_factory=localtime)
    """When it was last saved."""
    compiling: bool = False
    saved_again: bool = False
    """While it was compiling."""
    mistake: Exception | None = None
    """Why the file as it is saved doesn't run."""
    failure: Failure | None = None
    """Where `mistake` happened, if that was in an update of the clip."""
    on_trial: tuple[ScopedClip | None, list[Recipe]] = (None, [])
    """A failure is the new version's fault only on the clip and with the values that it came in with."""

    @property
    def new_parameters(self) -> list[Parameter]:
        """Those that the version before didn't have."""
        if not (self.code and self.earlier):
            return []
        before, now = (
            {each.name: each for method in methods_of(code).values() for each in method.parameters}
            for code in (self.earlier[-1][0], self.code)
        )
        return [each for name, each in now.items() if name not in before]


class Reloader(QObject):
    changed = pyqtSignal(PluginFile)
    failed_here = pyqtSignal(PluginFile, Exception, object)
    """The version in use fails with the present clip or values, and there is none to go back to."""
    recovered = pyqtSignal()
    """Nothing fails any more."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self.files: dict[Path, PluginFile] = {}
        self._reported: set[Recipe] = set()
        self._watcher = Watcher(self)
        self._watcher.changed.connect(self._saved)
        session.closing.connect(self._watcher.close)
        session.experiment_changed.connect(self._watch)
        session.progressed.connect(self._look_for_failures)
        self._watch()

    def recipes_of(self, path: Path) -> list[Recipe]:
        recipes = (pane.recipe for pane in self._session.experiment.panes)
        return [each for each in recipes if each and each.code and each.code.path == path]

    def load(self, path: Path, then: Callable[[list[str]], object]) -> None:
        """A file with a mistake is watched too, and `then` is called once that is mended."""
        path = path.resolve()
        file = self.files.setdefault(path, PluginFile(path))
        file.when_loaded = then
        self._watch()
        self._compile(file)

    def _saved(self, path: Path, code: Code | None) -> None:
        file = self.files[path]
        if code is None or code != file.code or file.mistake or file.compiling:
            self._compile(file)

    def _compile(self, file: PluginFile) -> None:
        if file.compiling:
            file.saved_again = True
            return
        before, shown = file.code, self.recipes_of(file.path)

        def finish(mistake: Exception | None) -> None:
            file.compiling, file.mistake, file.code = False, mistake, newest_version(file.path) or before
            file.failure, file.time = None, localtime()
            if before and file.code != before:
                file.earlier.append((before, shown))
                self._show(file)
            if file.saved_again:
                self._compile(file)
            else:
                self.changed.emit(file)

        def loaded(names: list[str]) -> None:
            then, file.when_loaded = file.when_loaded, None
            self._session.follow_plugins()
            if then:
                then(names)
            finish(None)

        file.compiling, file.saved_again = True, False
        self.changed.emit(file)
        self._session.tasks.run("", lambda _: load_plugin(file.path), loaded, failed=finish)

    def _watch(self) -> None:
        codes = [newest_version(code.path) for code in loaded_plugins() if code.path]
        for code in codes:
            if code and code.path and code.path not in self.files and not is_packed(code):
                self.files[code.path] = PluginFile(code.path, code)
        self._watcher.watch(self.files)

    def _show(self, file: PluginFile) -> None:
        self._session.follow_plugins()
        file.on_trial = self._session.clip, self.recipes_of(file.path)

    def _look_for_failures(self) -> None:
        failures = self._failures()
        reported, self._reported = self._reported, set(failures)
        if reported and not failures:
            self.recovered.emit()
        for recipe, error in failures.items():
            file = self.files.get(recipe.code.path) if recipe.code and recipe.code.path else None
            if file is None or recipe.code != file.code or recipe in reported:
                continue
            clip, recipes = file.on_trial
            failure = Failure.of(self._session.clip, recipe, error)
            if file.compiling:
                self._reported.remove(recipe)
            elif file.earlier and clip is self._session.clip and recipe in recipes:
                file.failure = file.failure if file.mistake else failure
                file.code, file.mistake = file.earlier.pop()[0], file.mistake or error
                restore(file.code)
                self._show(file)
                self.changed.emit(file)
            else:
                self.failed_here.emit(file, error, failure)

    def _failures(self) -> dict[Recipe, Exception]:
        """At the frame on screen, or anywhere in the clip once the score pass has come there."""
        session = self._session
        errors = [
            (pane.recipe, score_pass.error)
            for pane in session.experiment.panes
            if (score_pass := session.score_pass(pane))
        ]
        if display := session.display:
            shown = zip(display.order.looks, display.panes, strict=True)
            errors += [(pane.recipe, each.result.error) for pane, each in shown]
        return {recipe: error for recipe, error in errors if recipe and isinstance(error, PluginError)}
