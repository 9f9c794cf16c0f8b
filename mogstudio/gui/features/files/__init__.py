"""Opening clips and truth, experiment files, packs, and the state that comes back after a restart."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PyQt6.QtWidgets import QMenu

from mogstudio.clips.scenes.catalogue import SCENES
from mogstudio.clips.source import Source
from mogstudio.clips.truth.imported_masks import open_masks
from mogstudio.common import Progress
from mogstudio.experiments.cases import choose_panes
from mogstudio.experiments.experiment import Experiment, Pane
from mogstudio.gui.common.messages import ask_file, ask_folder
from mogstudio.gui.common.widgets import add_item
from mogstudio.gui.features.files.disk_watch import DiskWatch
from mogstudio.gui.features.files.documents import Documents
from mogstudio.gui.session import Session
from mogstudio.gui.studio import Studio
from mogstudio.publishing.snippets import as_command, as_python
from mogstudio.replay.sources import ImportedMasks


def install(studio: Studio) -> None:
    window, session, commands, opener = studio.window, studio.session, studio.commands, studio.opener
    documents = Documents(window, session, opener, studio.writer)
    DiskWatch(session)

    def fill_recent(menu: QMenu) -> None:
        for path in opener.recent:
            add_item(menu, path, partial(opener.open, path))

    def fill_scenes(menu: QMenu) -> None:
        for name, scene in SCENES.items():
            add_item(menu, scene.title, partial(opener.open, str(Source("demo", name))), tip=scene.summary)

    def fill_masks(title: str, load: Callable[[str], None], menu: QMenu) -> None:
        add_item(menu, "A folder of masks…", partial(ask_folder, window, title, load))
        add_item(menu, "A video or one mask…", partial(ask_file, window, title, load))

    def copy(as_text: Callable[[Experiment], str], what: str) -> None:
        experiment = (
            session.unfitted() if as_text is as_command and session.experiment.dataset else session.snapshot()
        )
        session.tasks.run("", lambda _: as_text(experiment), lambda text: session.copy(text, what))

    commands.bind("Open…", partial(ask_file, window, "Open a video, a frame or an experiment", opener.open))
    commands.bind("Open folder…", partial(ask_folder, window, "Open frames or a dataset", opener.open))
    commands.bind_menu("Open recent", fill_recent, lambda: opener.recent)
    commands.bind_menu("Open a scene", fill_scenes)
    commands.bind_menu("Attach truth", partial(fill_masks, "Attach truth", opener.attach_truth))
    commands.bind_menu(
        "Load masks as a pane", partial(fill_masks, "Load masks as a pane", partial(_load_masks, session))
    )
    commands.bind("Save experiment", documents.save)
    commands.bind("Save experiment as…", documents.save_as)
    commands.bind("Pack with its clip…", documents.pack)
    commands.bind("Copy as command", partial(copy, as_command, "a command for each pane"))
    commands.bind("Copy as Python", partial(copy, as_python, "Python that gives this clip's masks"))


def _load_masks(session: Session, path: str) -> None:
    if session.clip is None:
        return
    case = session.case()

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
