"""Tuning without truth: the contact sheet, and bookmarks with their strip."""

from bisect import bisect_left, bisect_right
from dataclasses import replace
from functools import partial

from PyQt6.QtWidgets import QWidget

from mogstudio.gui.common.menus import Menus
from mogstudio.gui.features.visual_tuning.bookmark_strip import Strip, bookmarked
from mogstudio.gui.layout import Layout
from mogstudio.gui.panes.grid import PaneGrid
from mogstudio.gui.session import Session


def install(parent: QWidget, session: Session, menus: Menus, layout: Layout, grid: PaneGrid) -> None:
    sheets: list[QWidget] = []
    """The contact sheet, while it is open."""

    def show_sheet() -> None:
        from mogstudio.gui.features.visual_tuning.contact_sheet import ContactSheet

        if not (session.clip and any(pane.recipe for pane in session.experiment.panes)):
            session.say("A contact sheet needs a clip and a method.")
            return
        session.set_playing(False)
        if not sheets:
            sheets.append(sheet := ContactSheet(parent, session, grid.viewport))
            sheet.finished.connect(sheets.clear)
        sheets[0].show()
        sheets[0].activateWindow()

    menus.add("Tools/look", "Contact sheet…", show_sheet, "Ctrl+B")
    add = partial(menus.add, "Go/bookmarks")
    add("Bookmark this frame, or remove its bookmark", partial(_toggle_bookmark, session), "B")
    add("Next bookmark", partial(_go_to_bookmark, session, 1), "J")
    add("Previous bookmark", partial(_go_to_bookmark, session, -1), "Shift+J")
    add("Remove all bookmarks", partial(_set_bookmarks, session, set()))
    layout.add_bar(Strip(session, grid), below=True)


def _toggle_bookmark(session: Session) -> None:
    if session.clip:
        _set_bookmarks(session, set(session.experiment.bookmarks) ^ {session.clip.number(session.index)})


def _set_bookmarks(session: Session, numbers: set[int]) -> None:
    session.change(replace(session.experiment, bookmarks=tuple(sorted(numbers))))


def _go_to_bookmark(session: Session, direction: int) -> None:
    here = session.index
    if indices := bookmarked(session):
        place = bisect_right(indices, here) if direction > 0 else bisect_left(indices, here) - 1
        session.go_to(indices[place % len(indices)])
    else:
        session.say("There are no bookmarks. Press B to make one.")
