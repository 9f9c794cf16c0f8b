"""Tuning without truth: the contact sheet, and bookmarks with their strip."""

from bisect import bisect_left, bisect_right
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from mogstudio.gui.features.visual_tuning.bookmark_strip import Strip, bookmarked

if TYPE_CHECKING:
    from mogstudio.gui.window import Window


def install(window: "Window") -> None:
    menus = window.menus
    menus.add("Tools", "Contact sheet…", partial(_show_sheet, window), "Ctrl+B")
    menus.separate("Go")
    menus.add("Go", "Bookmark this frame, or remove its bookmark", partial(_toggle_bookmark, window), "B")
    menus.add("Go", "Next bookmark", partial(_go_to_bookmark, window, 1), "J")
    menus.add("Go", "Previous bookmark", partial(_go_to_bookmark, window, -1), "Shift+J")
    menus.add("Go", "Remove all bookmarks", partial(_set_bookmarks, window, set()))
    window.upper.addWidget(Strip(window))


def _show_sheet(window: "Window") -> None:
    from mogstudio.gui.features.visual_tuning.contact_sheet import ContactSheet

    session = window.session
    if not (session.clip and any(pane.recipe for pane in session.experiment.panes)):
        window.status.say("A contact sheet needs a clip and a method.")
        return
    session.set_playing(False)
    sheet = next((each for each in window.findChildren(ContactSheet) if each.isVisible()), None)
    sheet = sheet or ContactSheet(window)
    sheet.show()
    sheet.activateWindow()


def _toggle_bookmark(window: "Window") -> None:
    session = window.session
    if session.clip:
        _set_bookmarks(window, set(session.experiment.bookmarks) ^ {session.clip.number(session.index)})


def _set_bookmarks(window: "Window", numbers: set[int]) -> None:
    window.session.change(replace(window.session.experiment, bookmarks=tuple(sorted(numbers))))


def _go_to_bookmark(window: "Window", direction: int) -> None:
    here = window.session.index
    if indices := bookmarked(window.session):
        place = bisect_right(indices, here) if direction > 0 else bisect_left(indices, here) - 1
        window.timeline.go_to(indices[place % len(indices)])
    else:
        window.status.say("There are no bookmarks. Press B to make one.")
