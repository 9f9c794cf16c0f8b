"""The Export submenu of File."""

from collections.abc import Callable

from PyQt6.QtCore import QPoint
from PyQt6.QtWidgets import QMenu

from mogstudio.gui.common.menus import Menus
from mogstudio.gui.features.exports.writing import Writer
from mogstudio.gui.session import Session


def install(session: Session, menus: Menus, writer: Writer, inspected: Callable[[], int]) -> None:
    """`inspected` gives the position of the pane that the inspector shows."""

    def fill(menu: QMenu) -> None:
        from mogstudio.gui.features.exports.commands import fill_menu

        fill_menu(session, writer, inspected(), menu)

    menu = menus.add_submenu("File/export", "&Export", fill)
    menus.add(
        "Tools/export", "&Export…", lambda: menu.popup(writer.parent.mapToGlobal(QPoint(8, 32))), "Ctrl+E"
    )
