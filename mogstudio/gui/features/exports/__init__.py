"""The Export and Report commands, and the Copy and Save items of the panes and the timeline."""

from collections.abc import Callable

from PyQt6.QtWidgets import QMenu

from mogstudio.gui.common.menus import Menus
from mogstudio.gui.common.widgets import add_item
from mogstudio.gui.controls.timeline import Timeline
from mogstudio.gui.writer import Writer
from mogstudio.gui.features.panes.grid import PaneGrid
from mogstudio.gui.session import Session


def install(
    session: Session,
    menus: Menus,
    writer: Writer,
    inspected: Callable[[], int],
    grid: PaneGrid,
    timeline: Timeline,
) -> None:
    """`inspected` gives the position of the pane that the inspector shows."""

    def run(kind: str, column: int | None = None, copy: bool = False) -> None:
        from mogstudio.gui.features.exports import commands  # only now, to keep the start quick

        column = 2 + inspected() if column is None else column
        if choices := commands.on_screen(session, grid, column, timeline.curves.currentText()):
            (commands.copy if copy else commands.open_dialog)(writer, kind, choices)

    def add_items(menu: QMenu, kind: str, noun: str, column: int | None = None) -> None:
        menu.addSeparator()
        add_item(menu, f"Copy {noun}", lambda: run(kind, column, copy=True))
        add_item(menu, f"Save {noun}…", lambda: run(kind, column))

    menus.add("File/export", "&Export…", lambda: run("Figure"), "Ctrl+E")
    menus.add("File/export", "&Report…", lambda: run("Report"))
    grid.menu_opening.connect(lambda menu, column: add_items(menu, "One pane", "picture", column))
    timeline.track.menu_opening.connect(lambda menu: add_items(menu, "Timeline curve", "curves"))
