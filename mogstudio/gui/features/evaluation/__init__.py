"""Scores, sweeps and tuning, and jumps to the frames that are worth a look."""

from functools import partial
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING

from mogstudio.gui.features.evaluation.jumps import Jumps

if TYPE_CHECKING:
    from mogstudio.gui.window import Window


def install(window: "Window") -> None:
    menus, jumps = window.menus, Jumps(window)
    menus.separate("Go")
    menus.add("Go", "Next worst frame", jumps.next_worst, "W")
    menus.add_submenu("Go", "Worst frames of", jumps.fill_panes)
    menus.add("Go", "Next frame where two methods differ", jumps.next_difference, "D")
    menus.add_submenu("Go", "Differences between", jumps.fill_pairs)
    menus.separate("Tools")
    menus.add("Tools", "Score &table…", partial(_show_page, window, 0), "Ctrl+T")
    menus.add("Tools", "&Sweep…", partial(_show_page, window, 1), "Ctrl+J")
    menus.add("Tools", "&Auto-tune…", partial(_show_page, window, 2), "Ctrl+K")


def _show_page(window: "Window", position: int) -> None:
    def show(module: ModuleType) -> None:
        (window.findChild(module.EvaluationPanel) or module.EvaluationPanel(window)).show_page(position)

    window.session.tasks.run(
        "", lambda _: import_module("mogstudio.gui.features.evaluation.evaluation_panel"), show
    )
