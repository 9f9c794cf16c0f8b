"""The Export submenu of File."""

from typing import TYPE_CHECKING

from PyQt6.QtWidgets import QMenu

if TYPE_CHECKING:
    from mogstudio.gui.window import Window


def install(window: "Window") -> None:
    def fill(menu: QMenu) -> None:
        from mogstudio.gui.features.exports.commands import fill_menu

        fill_menu(window, menu)

    window.menus.separate("File")
    menu = window.menus.add_submenu("File", "&Export", fill)
    window.menus.add(
        "Tools",
        "&Export…",
        lambda: menu.popup(window.grid.mapToGlobal(window.grid.rect().topLeft())),
        "Ctrl+E",
    )
