"""Painting truth for a clip that has none."""

from collections.abc import Callable

from PyQt6.QtWidgets import QWidget

from mogstudio.gui.common.menus import Menus
from mogstudio.gui.tools import ToolBar, add_tool
from mogstudio.gui.features.labelling.label_sync import LabelSync
from mogstudio.gui.layout import Layout
from mogstudio.gui.opener import Opener
from mogstudio.gui.features.panes.grid import PaneGrid
from mogstudio.gui.session import Session


def install(
    parent: QWidget, session: Session, opener: Opener, menus: Menus, layout: Layout, grid: PaneGrid
) -> LabelSync:
    label_sync = LabelSync(parent, session, opener)

    def build(left: Callable[[], object]) -> ToolBar:
        from mogstudio.gui.features.labelling.bar import LabelBar

        return LabelBar(session, layout, grid.truth, label_sync, left)

    add_tool(session, menus, "&Label frames", "L", build)
    return label_sync
