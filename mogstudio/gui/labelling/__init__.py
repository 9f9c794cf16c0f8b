"""Painting truth for a clip that has none."""

from functools import cache
from typing import TYPE_CHECKING

from mogstudio.gui.labelling.keeper import Keeper

if TYPE_CHECKING:
    from mogstudio.gui.labelling.bar import LabelBar
    from mogstudio.gui.window import Window


def install(window: "Window") -> None:
    keeper = Keeper(window)

    @cache
    def bar() -> "LabelBar":
        from mogstudio.gui.labelling.bar import LabelBar

        return LabelBar(window, keeper, lambda: action.setChecked(False))

    def switch(on: bool) -> None:
        if on and window.session.clip:
            bar().enter()
        elif on:
            action.setChecked(False)
            window.status.say("Open a clip first, or pause the camera.")
        else:
            bar().leave()

    window.menus.separate("Tools")
    action = window.menus.add_switch("Tools", "&Label frames", switch, "L")
