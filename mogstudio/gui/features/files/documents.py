"""Opening, saving and packing experiments."""

import os
from dataclasses import replace
from pathlib import Path

from PyQt6.QtCore import QObject
from PyQt6.QtWidgets import QWidget

from mogstudio.common import Progress
from mogstudio.errors import InputError
from mogstudio.experiments.experiment import Experiment
from mogstudio.experiments.exports.destinations import check_format
from mogstudio.experiments.file import ClipMissing, is_experiment, load_experiment, save_experiment
from mogstudio.experiments.lessons.file import is_lesson
from mogstudio.gui.common.messages import ask_file, ask_folder, confirm, inform
from mogstudio.gui.features.exports.writing import Writer
from mogstudio.gui.opener import OPENING, Adjust, Opener
from mogstudio.gui.session import Session
from mogstudio.replay.sources import ImportedMasks


class Documents(QObject):
    def __init__(self, parent: QWidget, session: Session, opener: Opener, writer: Writer) -> None:
        super().__init__(parent)
        self._parent, self._session, self._opener, self._writer = parent, session, opener, writer
        self._files: dict[str, Path] = {}
        """Where Save writes, by the clip that the file is about. Opening anything else empties it."""
        opener.handlers.append(self._open)
        opener.opened.connect(self._files.clear)

    def save(self) -> None:
        path = self._files.get(self._session.experiment.clip)
        if path and self._session.clip:
            self._write(self._session.snapshot(), path)
        else:
            self.save_as()

    def save_as(self) -> None:
        case = self._session.case()
        if case and not case.experiment.clip:
            inform(
                self._parent, "This clip is only in memory. Save it first, or pack the experiment with it."
            )
        elif case:
            kinds = "Experiment (*.toml)"
            self._writer.ask_target(
                "Save the experiment",
                case.name,
                kinds,
                lambda path: self._write(case.experiment, path),
            )

    def pack(self) -> None:
        case = self._session.case()
        if case is None:
            return

        def write(path: Path, force: bool, progress: Progress) -> None:
            from mogstudio.experiments.packing import pack_experiment

            pack_experiment(case, path, force=force, progress=progress)

        self._writer.export_file("Pack the experiment with its clip", case.name, "Pack (*.zip)", write)

    def _write(self, experiment: Experiment, path: Path) -> None:
        """At once, so that quitting straight after saving can't lose the file."""
        try:
            check_format(path, [".toml"])
            save_experiment(experiment, path)
        except InputError as error:
            self._session.fail(error)
        else:
            self._adopt(experiment, path)
            self._session.say(f"Saved {path}")

    def _adopt(self, experiment: Experiment, path: Path) -> None:
        self._opener.remember(str(path))
        if path.suffix.lower() == ".toml":
            self._files[experiment.clip] = path

    def _open(self, text: str, adjust: Adjust) -> bool:
        if not is_experiment(text) or is_lesson(text):
            return False
        opener, path = self._opener, Path(text).absolute()

        def show(experiment: Experiment) -> None:
            opener.load(adjust(experiment), lambda: self._adopt(experiment, path))

        def failed(error: Exception) -> None:
            if not isinstance(error, ClipMissing):
                opener.fail(error)
                return
            lost = error.experiment
            ask = ask_file if Path(lost.clip).suffix else ask_folder
            title = f"Where is {Path(lost.clip).name}?"
            confirm(
                self._parent,
                f"{error}\n\nIf it has moved, show where it is now. Everything else stays as it was saved.",
                "Find it…",
                lambda: ask(self._parent, title, lambda clip: show(_moved(lost, clip))),
            )

        self._session.tasks.run(
            f"Opening {path.name}", lambda _: load_experiment(path), show, failed=failed, slot=OPENING
        )
        return True


def _moved(experiment: Experiment, clip: str) -> Experiment:
    """With the clip in its new place, and whatever went along with it."""

    def follow(path: str) -> str:
        if Path(path).exists() or Path(path).anchor != Path(experiment.clip).anchor:
            return path
        beside = os.path.normpath(Path(clip, os.path.relpath(path, experiment.clip)))
        return beside if Path(beside).exists() else path

    start = experiment.scope.start_from
    if start and start.image:
        start = replace(start, image=follow(start.image))
    return replace(
        experiment.with_scope(start_from=start),
        clip=os.path.normpath(clip),
        truth=experiment.truth and follow(experiment.truth),
        labels=experiment.labels and follow(experiment.labels),
        panes=tuple(
            replace(pane, source=ImportedMasks(follow(pane.source.path)))
            if isinstance(pane.source, ImportedMasks)
            else pane
            for pane in experiment.panes
        ),
    )
