"""The table of commands as actions and menus. Each feature binds the commands that it carries out."""

from collections.abc import Callable
from itertools import chain

from PyQt6.QtGui import QAction, QKeySequence
from PyQt6.QtWidgets import QAbstractButton, QApplication, QComboBox, QMainWindow, QMenu, QToolButton

from mogstudio.gui.command_table import MENUS, OTHERS, Command
from mogstudio.gui.common.widgets import button, on_show
from mogstudio.gui.session import Session

Condition = Callable[[], object]
_SPACE = QKeySequence("Space")


def keys_of(command: Command) -> list[QKeySequence]:
    keys = command.keys if isinstance(command.keys, tuple) else (command.keys,)
    return [
        each
        for key in keys
        for each in ([QKeySequence(key)] if isinstance(key, str) else QKeySequence.keyBindings(key))
    ]


def keys_text(command: Command) -> str:
    keys = command.keys if isinstance(command.keys, tuple) else (command.keys,)
    return " or ".join(QKeySequence(key).toString(QKeySequence.SequenceFormat.NativeText) for key in keys)


class Commands:
    def __init__(self, window: QMainWindow, session: Session) -> None:
        self._window, self._session = window, session
        self._table = {each.name: each for each in chain(*MENUS.values(), *OTHERS.values()) if each}
        self.actions = {name: QAction(name, window) for name in self._table}
        self._acts: dict[str, Callable[..., object]] = {}
        self._conditions: dict[str, Condition] = {}
        self._checks: dict[str, Condition] = {}
        self._keyed: object = None
        # On the window, so that keys go on working while the menu bar is hidden.
        window.addActions(self.actions.values())
        for title, commands in MENUS.items():
            menu = QMenu(f"&{title}", window)
            menu.aboutToShow.connect(self.refresh)
            for each in commands:
                menu.addAction(self.actions[each.name]) if each else menu.addSeparator()
            window.menuBar().addMenu(menu)  # type: ignore[union-attr]
        for signal in (session.experiment_changed, session.view_changed, session.history_changed):
            signal.connect(self.refresh)
        session.viewport.tool_changed.connect(self.refresh)

    def bind(
        self,
        name: str,
        act: Callable[..., object],
        when: Condition | None = None,
        checked: Condition | None = None,
    ) -> None:
        """`when` says whether it can act, beyond what the table says. With `checked` it is a switch."""
        self._acts[name] = act
        self.actions[name].triggered.connect(lambda: self.run(name))
        self.actions[name].setCheckable(checked is not None)
        self._conditions[name] = when or (lambda: True)
        if checked:
            self._checks[name] = checked

    def bind_menu(self, name: str, fill: Callable[[QMenu], object], when: Condition | None = None) -> None:
        """A submenu, which is filled each time that it opens."""
        self._acts[name], self._conditions[name] = fill, when or (lambda: True)
        self.actions[name].setMenu(on_show(QMenu(name, self._window), fill))

    def run(self, name: str, *arguments: object) -> None:
        self._acts[name](*arguments)
        self.refresh()

    def button(self, name: str, text: str = "", icon_name: str = "") -> QToolButton:
        """It follows the command, and its tooltip gives the key."""
        action, keys = self.actions[name], keys_text(self._table[name])
        made = button(text or name, action.trigger, icon_name, f"{name} ({keys})" if keys else name)

        def follow() -> None:
            made.setEnabled(action.isEnabled())
            made.setCheckable(action.isCheckable())
            made.setChecked(action.isChecked())

        action.changed.connect(follow)
        made.clicked.connect(follow)
        follow()
        return made

    def refresh(self) -> None:
        """Call it when a condition may have changed, other than through the session or a command."""
        for name, when in self._conditions.items():
            self.actions[name].setEnabled(bool(self._table[name].needs(self._session) and when()))
        for name, checked in self._checks.items():
            self.actions[name].setChecked(bool(checked()))
        # A button that was reached with Tab needs the space bar more than playback does.
        space_is_taken = isinstance(QApplication.focusWidget(), QAbstractButton | QComboBox)
        enabled = [action.isEnabled() for action in self.actions.values()]
        if (enabled, space_is_taken) != self._keyed:
            self._keyed = enabled, space_is_taken
            self._hand_out_keys({_SPACE} if space_is_taken else set())

    def _hand_out_keys(self, taken: set[QKeySequence]) -> None:
        for name, action in reversed(self.actions.items()):
            keys = [key for key in keys_of(self._table[name]) if key not in taken]
            action.setShortcuts(keys)
            if action.isEnabled():
                taken.update(keys)
