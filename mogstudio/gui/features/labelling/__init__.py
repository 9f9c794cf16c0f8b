"""Painting truth for a clip that has none."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from mogstudio.gui.common.polygon_tool import ToolBar, add_tool
from mogstudio.gui.features.labelling.label_sync import LabelSync

if TYPE_CHECKING:
    from mogstudio.gui.window import Window


def install(window: "Window") -> None:
    label_sync = LabelSync(window)

    def build(left: Callable[[], object]) -> ToolBar:
        from mogstudio.gui.features.labelling.bar import LabelBar

        return LabelBar(window, label_sync, left)

    window.menus.separate("Tools")
    add_tool(window, "&Label frames", "L", build)
