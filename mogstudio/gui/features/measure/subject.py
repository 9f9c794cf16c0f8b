"""What is measured: the open clip, or every clip of the open dataset."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import TypeVar

from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QCheckBox

from mogstudio.errors import InputError
from mogstudio.experiments.cases import Case, find_cases
from mogstudio.experiments.experiment import ClipSetup, Experiment, Pane
from mogstudio.gui.session import Session

T = TypeVar("T")
Paths = tuple[str, ...]


class Subject(QCheckBox):
    def __init__(self, session: Session) -> None:
        super().__init__("On every clip of the dataset")
        self._session, self._clips_seen = session, 0
        self.setChecked(True)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        session.clip_changed.connect(self._count_clip)

    @property
    def dataset(self) -> Paths:
        """The dataset's paths, or none for the open clip."""
        dataset = self._session.experiment.dataset
        return dataset.paths if dataset and self.isChecked() else ()

    @property
    def identity(self) -> object:
        """Equal for as long as the same frames and truth are meant. It holds on to no clip."""
        if not (self.dataset and (dataset := self._session.unfitted().whole_dataset)):
            return self._clips_seen
        shared = _measured(dataset.shared)
        own = {setup.clip: _measured(setup) for setup in dataset.setups if _measured(setup) != shared}
        return self.dataset, shared, own

    @property
    def name(self) -> str:
        named = self._session.experiment.dataset if self.dataset else self._session.clip
        return named.name if named else ""

    @property
    def obstacle(self) -> str:
        """Why nothing can be measured, if that is so."""
        clip = self._session.clip
        if self.dataset or (clip and len(clip.truth_indices)):
            return ""
        if clip:
            return f"{clip.name} has no truth here. Attach some, label a few frames, or try Sweep as masks."
        return "Open a clip, or a dataset's folder."

    def cases(self, panes: Sequence[Pane]) -> Callable[[], list[Case]]:
        """To be called on a working thread, since finding a dataset's clips reads the disk."""
        if self.dataset:
            return partial(
                _dataset_cases, self._session.unfitted(), [each for each in panes if each.recipe or each.tree]
            )
        case = self._session.case().with_panes(panes)
        return lambda: [case]

    def about_clips(self, read: Callable[[Case], T]) -> Callable[[], list[T]]:
        """Something of each clip of the dataset. Like `cases`, it is for a working thread."""
        experiment, whole = self._session.unfitted(), self.dataset
        return lambda: [read(case) for case in find_cases(experiment)] if whole else []

    def _count_clip(self) -> None:
        self._clips_seen += 1


def _measured(setup: ClipSetup) -> ClipSetup:
    """Without what has no effect on a score."""
    return replace(setup, clip="", panes=(), frame=None, pixel=None, pins=(), bookmarks=(), fps=None)


def _dataset_cases(experiment: Experiment, panes: list[Pane]) -> list[Case]:
    if not panes:
        raise InputError("Loaded masks belong to one clip. Add a method to run on the dataset.")
    return [case.with_panes(pane.for_clip(case.entry) for pane in panes) for case in find_cases(experiment)]
