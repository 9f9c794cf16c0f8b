"""The menu bar, to which each feature adds its own commands."""

from collections.abc import Callable, Iterator

from PyQt6.QtGui import QAction, QKeySequence
from PyQt6.QtWidgets import QMainWindow, QMenu

from mogstudio.gui.common.widgets import on_show

Shortcut = str | QKeySequence.StandardKey
_TITLES = ("&File", "&Edit", "&View", "&Go", "&Methods", "&Scenes", "&Tools", "&Help")


class Menus:
    """Menus are named without their ampersand: "File"."""

    def __init__(self, window: QMainWindow) -> None:
        self._window = window
        self._menus = {title[1:]: QMenu(title, window) for title in _TITLES}
        bar = window.menuBar()
        assert bar is not None
        for menu in self._menus.values():
            menu.setToolTipsVisible(True)
            bar.addMenu(menu)

    def __getitem__(self, name: str) -> QMenu:
        return self._menus[name]

    def add(self, menu: str, text: str, act: Callable[[], object], shortcut: Shortcut = "") -> QAction:
        action = QAction(text, self._window)
        if isinstance(shortcut, str):
            action.setShortcut(QKeySequence(shortcut))
        else:
            action.setShortcuts(shortcut)
        action.triggered.connect(lambda: act())
        self._menus[menu].addAction(action)
        # Shortcuts go on working while the menu bar is hidden.
        self._window.addAction(action)
        return action

    def add_switch(
        self,
        menu: str,
        text: str,
        switch: Callable[[bool], object],
        shortcut: str = "",
        checked: bool = False,
    ) -> QAction:
        action = self.add(menu, text, lambda: switch(action.isChecked()), shortcut)
        action.setCheckable(True)
        action.setChecked(checked)
        return action

    def add_submenu(self, menu: str, text: str, fill: Callable[[QMenu], object]) -> QMenu:
        submenu = on_show(QMenu(text, self._window), fill)
        self._menus[menu].addMenu(submenu)
        return submenu

    def separate(self, menu: str) -> None:
        self._menus[menu].addSeparator()

    def shortcuts(self) -> Iterator[tuple[str, QAction]]:
        """Every command that has a key, with its menu."""
        for name, menu in self._menus.items():
            yield from ((name, action) for action in menu.actions() if not action.shortcut().isEmpty())
