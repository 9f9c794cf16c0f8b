"""Scores, sweeps and tuning, and jumps to the frames that are worth a look."""

from collections.abc import Callable
from functools import cache, partial
from importlib import import_module

from mogstudio.gui.common.docks import Dock
from mogstudio.gui.common.menus import Menus
from mogstudio.gui.controls.panel import ControlPanel
from mogstudio.gui.features.evaluation.jumps import Jumps
from mogstudio.gui.features.exports.writing import Writer
from mogstudio.gui.layout import Layout
from mogstudio.gui.session import Session


def install(
    session: Session,
    menus: Menus,
    layout: Layout,
    writer: Writer,
    controls: ControlPanel,
    inspected: Callable[[], int],
) -> None:
    """`inspected` gives the position of the pane that the inspector shows."""
    jumps = Jumps(session, inspected)
    dock = layout.add_dock(Dock("Scores and sweeps", "bottom", 42, available=False))

    @cache
    def panel() -> Callable[[int], None]:
        from mogstudio.gui.features.evaluation.evaluation_panel import EvaluationPanel

        return EvaluationPanel(session, dock, writer, controls, inspected).show_page

    def show_page(position: int) -> None:
        # The import is slow, so a task does it first.
        module = "mogstudio.gui.features.evaluation.evaluation_panel"
        session.tasks.run("", lambda _: import_module(module), lambda _: panel()(position))

    menus.add("Go/errors", "Next worst frame", jumps.next_worst, "W")
    menus.add_submenu("Go/errors", "Worst frames of", jumps.fill_panes)
    menus.add("Go/errors", "Next frame where two methods differ", jumps.next_difference, "D")
    menus.add_submenu("Go/errors", "Differences between", jumps.fill_pairs)
    menus.add("Tools/evaluate", "Score &table…", partial(show_page, 0), "Ctrl+T")
    menus.add("Tools/evaluate", "&Sweep…", partial(show_page, 1), "Ctrl+J")
    menus.add("Tools/evaluate", "&Auto-tune…", partial(show_page, 2), "Ctrl+K")
