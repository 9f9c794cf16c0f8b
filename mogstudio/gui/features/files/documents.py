"""Opening, saving and packing experiments."""

from collections.abc import Callable, Collection
from functools import partial
from pathlib import Path

from PyQt6.QtCore import QObject
from PyQt6.QtWidgets import QWidget

from mogstudio.common import Progress
from mogstudio.errors import InputError
from mogstudio.experiments.cases import Case, find_cases
from mogstudio.experiments.experiment import Experiment
from mogstudio.experiments.file import ClipMissing, is_experiment, load_experiment, save_experiment
from mogstudio.gui.common.messages import ask_for_clip, ask_which
from mogstudio.gui.consent import Opening
from mogstudio.gui.opener import Adjust, Opener
from mogstudio.gui.session import Session
from mogstudio.gui.writer import Writer
from mogstudio.lessons.file import is_lesson
from mogstudio.publishing.exports.destinations import check_format


class Documents(QObject):
    def __init__(self, parent: QWidget, session: Session, opener: Opener, writer: Writer) -> None:
        super().__init__(parent)
        self._parent, self._session, self._opener, self._writer = parent, session, opener, writer
        self._files: dict[object, Path] = {}
        """Where Save writes, by the clip or dataset that the file is about."""
        opener.handlers.append(self._open)
        opener.opened.connect(self._forget_other_files)

    def save(self) -> None:
        path = self._files.get(_subject(self._session.experiment))
        if path and self._session.clip and not self._opener.in_lesson:
            self._write(self._to_save(), path)
        else:
            self.save_as()

    def save_as(self) -> None:
        case = self._session.case()
        if not case.experiment.clip:
            self._session.fail(
                InputError("This clip is only in memory. Save it first, or pack the experiment with it.")
            )
        else:
            kinds, experiment = "Experiment (*.toml)", self._to_save()
            self._writer.ask_target(
                "Save the experiment",
                experiment.dataset.name if experiment.dataset else case.name,
                kinds,
                lambda path: self._write(experiment, path),
            )

    def pack(self) -> None:
        case = self._session.case()

        def pack(name: str, cases: Callable[[], list[Case]]) -> None:
            def write(path: Path, force: bool, progress: Progress) -> None:
                from mogstudio.publishing.packing import pack_experiment

                pack_experiment(cases(), path, force=force, progress=progress)

            self._writer.export_file("Pack the experiment with its clip", name, "Pack (*.zip)", write)

        experiment, alone = self._to_save(), partial(pack, case.name, lambda: [case])
        if dataset := experiment.dataset:
            whole = partial(pack, dataset.name, partial(find_cases, experiment))
            answers = {f"Only {case.name}": alone, f"All {len(dataset.entries):,} clips": whole}
            ask_which(self._parent, "Which clips should go into the pack?", answers)
        else:
            alone()

    def _to_save(self) -> Experiment:
        """One clip is saved as it is shown. A dataset's clips are all treated alike, opened or not."""
        return self._session.unfitted() if self._session.experiment.dataset else self._session.snapshot()

    def _forget_other_files(self) -> None:
        experiment = self._session.experiment
        if not (self._opener.in_lesson or (experiment.dataset and _subject(experiment) in self._files)):
            self._files.clear()

    def _write(self, experiment: Experiment, path: Path) -> None:
        """At once, so that quitting straight after saving can't lose the file."""
        with self._session.reporting():
            check_format(path, [".toml"])
            save_experiment(experiment, path)
            self._adopt(experiment, path)
            self._session.say(f"Saved {path}")

    def _adopt(self, experiment: Experiment, path: Path) -> None:
        self._opener.remember(str(path))
        if path.suffix.lower() == ".toml" and not self._opener.in_lesson:
            self._files[_subject(experiment)] = path

    def _open(self, text: str, adjust: Adjust) -> bool:
        if not is_experiment(text) or is_lesson(text):
            return False
        opener, path = self._opener, Path(text).absolute()

        def read(without: Collection[str], moved_to: str = "") -> Experiment:
            return load_experiment(path, without=without, moved_to=moved_to)

        def found(place: str) -> None:
            opening.read = partial(read, moved_to=place)
            opening.start()

        def show(experiment: Experiment) -> None:
            # With panes left out, Save must not write over the file that has them.
            opener.load(
                adjust(experiment), None if opening.left_out else lambda: self._adopt(experiment, path)
            )

        def failed(error: Exception) -> None:
            if isinstance(error, ClipMissing):
                ask_for_clip(self._parent, error, found)
            else:
                self._session.fail(error)

        opening = Opening(self._parent, self._session, path.name, read, show, failed)
        opening.start()
        return True


def _subject(experiment: Experiment) -> object:
    return experiment.dataset.paths if experiment.dataset else experiment.clip
