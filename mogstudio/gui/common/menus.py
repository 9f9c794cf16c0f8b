"""The menu bar, to which each feature adds its own commands."""

from collections.abc import Callable, Iterator
from typing import Literal, get_args

from PyQt6.QtGui import QAction, QKeySequence
from PyQt6.QtWidgets import QMainWindow, QMenu

from mogstudio.gui.common.widgets import on_show

Shortcut = str | QKeySequence.StandardKey
# fmt: off
Section = Literal[
    "File/open", "File/camera", "File/attach", "File/save", "File/export", "File/quit",
    "Edit/undo", "Edit/scope", "Edit/copy",
    "View/zoom", "View/panes", "View/inspector", "View/layout", "View/presentation",
    "Go/frames", "Go/truth", "Go/pixels", "Go/errors", "Go/bookmarks",
    "Methods/add", "Methods/presets",
    "Scenes/scenes", "Scenes/lessons",
    "Tools/evaluate", "Tools/draw", "Tools/look",
    "Help/help",
]
"""Every menu and its sections, in their order on screen."""
# fmt: on


class Menus:
    def __init__(self, window: QMainWindow) -> None:
        self._window = window
        self._menus: dict[str, QMenu] = {}
        self._ends: dict[str, QAction | None] = {}
        bar = window.menuBar()
        assert bar is not None
        for section in get_args(Section):
            name = section.partition("/")[0]
            if name not in self._menus:
                self._menus[name] = QMenu(f"&{name}", window)
                self._menus[name].setToolTipsVisible(True)
                bar.addMenu(self._menus[name])
            self._ends[section] = self._menus[name].addSeparator()

    def __getitem__(self, name: str) -> QMenu:
        """A menu by its name, such as "File"."""
        return self._menus[name.partition("/")[0]]

    def add(self, section: Section, text: str, act: Callable[[], object], shortcut: Shortcut = "") -> QAction:
        action = QAction(text, self._window)
        if isinstance(shortcut, str):
            action.setShortcut(QKeySequence(shortcut))
        else:
            action.setShortcuts(shortcut)
        action.triggered.connect(lambda: act())
        self[section].insertAction(self._ends[section], action)
        # Shortcuts go on working while the menu bar is hidden.
        self._window.addAction(action)
        return action

    def add_switch(
        self,
        section: Section,
        text: str,
        switch: Callable[[bool], object],
        shortcut: str = "",
        checked: bool = False,
    ) -> QAction:
        action = self.add(section, text, lambda: switch(action.isChecked()), shortcut)
        action.setCheckable(True)
        action.setChecked(checked)
        return action

    def add_submenu(self, section: Section, text: str, fill: Callable[[QMenu], object]) -> QMenu:
        submenu = on_show(QMenu(text, self._window), fill)
        self[section].insertMenu(self._ends[section], submenu)
        return submenu

    def shortcuts(self) -> Iterator[tuple[str, QAction]]:
        """Every command that has a key, with its menu."""
        for name, menu in self._menus.items():
            yield from ((name, action) for action in menu.actions() if not action.shortcut().isEmpty())
