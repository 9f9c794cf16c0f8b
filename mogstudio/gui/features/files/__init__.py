"""Experiment files, packs, presets, imported masks, and the state that comes back after a restart."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PyQt6.QtWidgets import QApplication, QMenu, QWidget

from mogstudio.clips.truth.imported_masks import open_masks
from mogstudio.common import Progress
from mogstudio.experiments.cases import choose_panes
from mogstudio.experiments.experiment import Experiment, Pane
from mogstudio.experiments.snippets import as_command, as_python
from mogstudio.gui.common.menus import Menus
from mogstudio.gui.common.messages import ask_file, ask_folder
from mogstudio.gui.common.widgets import add_item, menu_button
from mogstudio.gui.controls.panel import ControlPanel
from mogstudio.gui.writer import Writer
from mogstudio.gui.features.files.documents import Documents
from mogstudio.gui.features.files.presets import fill_presets_menu
from mogstudio.gui.opener import Opener
from mogstudio.gui.session import Session
from mogstudio.replay.sources import ImportedMasks


def install(
    parent: QWidget, session: Session, opener: Opener, menus: Menus, writer: Writer, controls: ControlPanel
) -> None:
    documents = Documents(parent, session, opener, writer)
    fill_presets = partial(fill_presets_menu, parent, session)

    def fill_masks(menu: QMenu) -> None:
        load = partial(_load_masks, session)
        add_item(menu, "A folder of masks…", lambda: ask_folder(parent, "Load masks as a pane", load))
        add_item(menu, "A video of masks…", lambda: ask_file(parent, "Load masks as a pane", load))
        for action in menu.actions():
            action.setEnabled(session.clip is not None)

    menus.add_submenu("File/attach", "Load &masks as a pane", fill_masks)
    menus.add("File/save", "&Save experiment", documents.save, "Ctrl+S")
    menus.add("File/save", "Save experiment &as…", documents.save_as, "Ctrl+Shift+S")
    menus.add("File/save", "&Pack with its clip…", documents.pack)
    menus.add("Edit/copy", "Copy as &command", lambda: _copy(session, as_command, "a command for each pane"))
    menus.add(
        "Edit/copy",
        "Copy as &Python",
        lambda: _copy(session, as_python, "Python that gives this clip's masks"),
    )
    menus.add_submenu("Methods/presets", "P&resets", fill_presets)
    controls.header.insertWidget(1, menu_button("Presets", fill_presets))


def _copy(session: Session, as_text: Callable[[Experiment], str], what: str) -> None:
    def done(text: str) -> None:
        if clipboard := QApplication.clipboard():
            clipboard.setText(text)
            session.say(f"Copied {what}.")

    if case := session.case():
        whole = as_text is as_command and session.experiment.dataset
        experiment = session.unfitted() if whole else case.experiment
        session.tasks.run("", lambda _: as_text(experiment), done)


def _load_masks(session: Session, path: str) -> None:
    case = session.case()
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
            panes = session.experiment.panes
            pane = replace(checked[0], view=panes[-1].view) if panes else checked[0]
            session.change(replace(session.experiment, panes=(*panes, pane)))
            session.say(checked[1])

    session.tasks.run("Loading the masks", check, add)
