"""Experiment files, packs, presets, imported masks, and the state that comes back after a restart."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from PyQt6.QtWidgets import QApplication, QMenu

from mogstudio.clips.truth.imported_masks import open_masks
from mogstudio.common import Progress
from mogstudio.experiments.cases import choose_panes
from mogstudio.experiments.experiment import Experiment, Pane
from mogstudio.experiments.snippets import as_command, as_python
from mogstudio.gui.common.messages import ask_file, ask_folder
from mogstudio.gui.common.widgets import add_item, menu_button
from mogstudio.gui.features.exports.cases import open_case
from mogstudio.gui.features.files.documents import Documents
from mogstudio.gui.features.files.last_state import LastState
from mogstudio.gui.features.files.presets import fill_presets_menu
from mogstudio.gui.opener import Adjust, Then
from mogstudio.replay.sources import ImportedMasks

if TYPE_CHECKING:
    from mogstudio.gui.window import Window


def install(window: "Window") -> None:
    menus, documents = window.menus, Documents(window)
    LastState(window)

    def fill_masks(menu: QMenu) -> None:
        load = partial(_load_masks, window)
        add_item(menu, "A folder of masks…", lambda: ask_folder(window, "Load masks as a pane", load))
        add_item(menu, "A video of masks…", lambda: ask_file(window, "Load masks as a pane", load))
        for action in menu.actions():
            action.setEnabled(window.session.clip is not None)

    menus.add_submenu("File", "Load &masks as a pane", fill_masks)
    menus.separate("File")
    menus.add("File", "&Save experiment", documents.save, "Ctrl+S")
    menus.add("File", "Save experiment &as…", documents.save_as, "Ctrl+Shift+S")
    menus.add("File", "&Pack with its clip…", documents.pack)
    menus.separate("Edit")
    menus.add("Edit", "Copy as &command", lambda: _copy(window, as_command, "a command for each pane"))
    menus.add("Edit", "Copy as &Python", lambda: _copy(window, as_python, "Python that gives these masks"))
    menus.add_submenu("Methods", "P&resets", partial(fill_presets_menu, window))
    window.controls.header.insertWidget(1, menu_button("Presets", partial(fill_presets_menu, window)))


def restore(window: "Window", adjust: Adjust, otherwise: Then) -> None:
    """Bring back the last state, or call `otherwise` if there is none that can be opened."""
    state = window.findChild(LastState)
    assert state is not None
    state.restore(adjust, otherwise)


def _copy(window: "Window", as_text: Callable[[Experiment], str], what: str) -> None:
    def done(text: str) -> None:
        if clipboard := QApplication.clipboard():
            clipboard.setText(text)
            window.status.say(f"Copied {what}.")

    if case := open_case(window):
        window.session.tasks.run("", lambda _: as_text(case.experiment), done)


def _load_masks(window: "Window", path: str) -> None:
    session, case = window.session, open_case(window)
    if case is None:
        return

    def check(progress: Progress) -> tuple[Pane, str]:
        (pane,) = choose_panes([case], masks=[path])[0].experiment.panes
        assert isinstance(pane.source, ImportedMasks)
        masks = open_masks(pane.source.path, case.scoped)
        found = f"Found masks for {len(masks.indices):,} of {len(case.scoped):,} frames."
        return pane, " ".join([found, *masks.notices])

    def add(checked: tuple[Pane, str]) -> None:
        if session.clip and session.experiment.clip == case.experiment.clip:
            session.change(replace(session.experiment, panes=(*session.experiment.panes, checked[0])))
            window.status.say(checked[1])

    session.tasks.run("Loading the masks", check, add)
