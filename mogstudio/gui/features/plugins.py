"""Loading a plugin, and the offer to load those whose panes were open last time. Loading runs its code."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PyQt6.QtCore import pyqtSignal

from mogstudio.experiments.schema import pane_from_dict
from mogstudio.gui.common.docks import Bar
from mogstudio.gui.common.messages import ask_file
from mogstudio.gui.common.widgets import button
from mogstudio.gui.session import Session
from mogstudio.methods.filters import FILTERS
from mogstudio.methods.plugins import load_plugin
from mogstudio.methods.registry import find_method, method_names

Waiting = dict[int, dict[str, Any]]
"""The tables of panes whose plugin isn't loaded, by position."""


def waiting_panes(table: dict[str, Any]) -> Waiting:
    """Those of an experiment's table."""
    panes = table["pane"] if isinstance(table.get("pane"), list) else []
    return {
        position: pane
        for position, pane in enumerate(panes)
        if isinstance(pane, dict)
        and isinstance(name := pane.get("method"), str)
        and name not in method_names()
    }


class Plugins(Bar):
    waiting_changed = pyqtSignal()

    def __init__(self, session: Session) -> None:
        self.load_button = button("Load it", self._load_waiting)
        drop = button("Remove these panes", partial(self.set_waiting, {}), "close")
        super().__init__(self.load_button, drop, wrap=True)
        self._session = session
        self.waiting: Waiting = {}
        session.closing.connect(self._remember_files)
        session.clip_changed.connect(self._remember_files)

    def ask(self) -> None:
        ask_file(self.window() or self, "Load a plugin", self.load, "Python (*.py)")

    def load(self, path: str) -> None:
        """Panes of its methods take the new code. A method that has no pane gets one."""
        self._session.tasks.run("Loading the plugin", lambda _: load_plugin(path), self._show_methods)

    def set_waiting(self, waiting: Waiting) -> None:
        self.waiting = waiting
        names = ", ".join(dict.fromkeys(pane["method"] for pane in waiting.values()))
        file = self._waiting_file()
        self.load_button.setText("Load it" if file else "Find it…")
        self.say(
            names
            and f"To show {names} again, load the plugin{f' {file}' if file else ''}. That runs its code."
        )
        self.waiting_changed.emit()

    def _waiting_file(self) -> str:
        known = self._session.settings.value("plugins", {})
        files = (known.get(pane["method"], "") for pane in self.waiting.values())
        return next((file for file in files if Path(file).is_file()), "")

    def _load_waiting(self) -> None:
        self.load(file) if (file := self._waiting_file()) else self.ask()

    def _show_methods(self, names: list[str]) -> None:
        experiment = self._session.experiment
        panes = [
            replace(pane, source=pane.recipe.updated()) if pane.recipe and pane.recipe.name in names else pane
            for pane in experiment.panes
        ]
        back = {position: table for position, table in self.waiting.items() if table["method"] in names}
        for position, table in back.items():
            # The plugin may have been edited since, and have other parameters.
            known = {each.name for each in (*find_method(table["method"]).parameters, *FILTERS)}
            params = {name: value for name, value in table.get("params", {}).items() if name in known}
            own = [name for name in table.get("own", []) if name in known]
            panes.insert(position, pane_from_dict(table | {"params": params, "own": own}, Path()))
        experiment = replace(experiment, panes=tuple(panes))
        for name in names:
            if not back and not any(pane.recipe and pane.recipe.name == name for pane in panes):
                experiment = experiment.with_method(name)
        self._session.change(experiment)
        self._remember_files()
        self.set_waiting({at: table for at, table in self.waiting.items() if at not in back})

    def _remember_files(self) -> None:
        settings, recipes = self._session.settings, (pane.recipe for pane in self._session.experiment.panes)
        files = {each.name: str(each.code.path) for each in recipes if each and each.code and each.code.path}
        if files:
            settings.setValue("plugins", settings.value("plugins", {}) | files)
