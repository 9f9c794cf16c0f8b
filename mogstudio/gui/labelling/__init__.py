"""Painting truth for a clip that has none."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from mogstudio.gui.drawing import ToolBar, add_tool
from mogstudio.gui.labelling.keeper import Keeper

if TYPE_CHECKING:
    from mogstudio.gui.window import Window


def install(window: "Window") -> None:
    keeper = Keeper(window)

    def build(left: Callable[[], object]) -> ToolBar:
        from mogstudio.gui.labelling.bar import LabelBar

        return LabelBar(window, keeper, left)

    window.menus.separate("Tools")
    add_tool(window, "&Label frames", "L", build)
