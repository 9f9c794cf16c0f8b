"""The choice of what to measure on: the open clip, the open dataset or another dataset."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from PyQt6.QtCore import Qt, pyqtSignal
from PyQt6.QtGui import QShowEvent
from PyQt6.QtWidgets import QCheckBox, QComboBox

from mogstudio.errors import InputError
from mogstudio.experiments.cases import Case, files_of, find_cases
from mogstudio.experiments.experiment import ClipSetup, Dataset, Experiment, Pane, qualified_name
from mogstudio.gui.common.messages import ask_folder
from mogstudio.gui.common.widgets import plain_tip
from mogstudio.gui.session import Session

Paths = tuple[str, ...]


class ClipChoice(QComboBox):
    """A dataset that is opened in the window is chosen at once. `working_size` goes beside this box."""

    chosen = pyqtSignal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.dataset: Paths = ()
        """The chosen dataset's paths, or none for the open clip."""
        self._offered: list[Paths] = []
        self._open_paths: Paths = ()
        self._clips_seen = 0
        self.working_size = QCheckBox()
        self.working_size.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.working_size.setToolTip(
            plain_tip("Scale every clip as the open one is scaled, which is faster.")
        )
        self.working_size.toggled.connect(self.chosen)
        self.setAccessibleName("What to measure on")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(14)
        self.activated.connect(self._activated)
        session.clip_changed.connect(self._clip_changed)
        session.experiment_changed.connect(self._follow_dataset)
        self._follow_dataset()
        self._list()

    @property
    def identity(self) -> object:
        """Equal for as long as the same frames and truth are meant. It holds on to no clip."""
        if not self.dataset:
            return self._clips_seen
        dataset = self._session.unfitted().whole_dataset if self._is_open else None
        if dataset is None:
            return self.dataset, self._scale
        shared = _measured(dataset.shared)
        own = {setup.clip: _measured(setup) for setup in dataset.setups if _measured(setup) != shared}
        return self.dataset, self._scale, shared, own

    @property
    def name(self) -> str:
        clip = self._session.clip
        return self._name_of(self.dataset) if self.dataset else clip.name if clip else "none is open"

    @property
    def obstacle(self) -> str:
        """Why nothing can be measured, if that is so."""
        clip = self._session.clip
        if self.dataset or (clip and len(clip.truth_indices)):
            return ""
        if clip:
            return f"{clip.name} has no truth here: attach some, label a few frames, or choose a dataset."
        return "Open a clip, or choose a dataset."

    def outdated(self, identity: object, name: str) -> str:
        """A warning, if a result with this identity and name isn't about the present choice."""
        if identity == self.identity:
            return ""
        if name != self.name:
            return f"These results are for {name}."
        return "Out of date: the range, the size or the truth may have changed since."

    def cases(self, panes: Sequence[Pane]) -> Callable[[], list[Case]]:
        """To be called on a working thread, since finding a dataset's clips reads the disk."""
        if not self.dataset:
            case = self._session.case()
            return lambda: [case.with_panes(panes)] if case else []
        return partial(_dataset_cases, self._experiment, self._for_all(panes), self._scale)

    def files(self) -> Callable[[], object]:
        """The state of the chosen dataset's files. Like `cases`, it is for a working thread."""
        if not self.dataset:
            return lambda: None  # the session follows the open clip's
        experiment = self._experiment
        return lambda: [files_of(case.experiment) for case in find_cases(experiment)]

    def clip_names(self) -> Callable[[], list[str]]:
        """Of the chosen dataset. Like `cases`, it is for a working thread."""
        experiment = self._experiment
        return lambda: [qualified_name(case.entry) for case in find_cases(experiment)]

    def left_out(self, panes: Sequence[Pane]) -> list[str]:
        """Notices about the panes that `cases` can't measure on a dataset."""
        return [
            f"{pane.title} is left out, since its masks belong to one clip."
            for pane in panes
            if pane not in self._for_all(panes)
        ]

    @property
    def _experiment(self) -> Experiment:
        return self._session.unfitted() if self._is_open else Experiment(self.dataset[0])

    @property
    def _open(self) -> Dataset | None:
        return self._session.experiment.dataset

    @property
    def _is_open(self) -> bool:
        return self._open is not None and self._open.paths == self.dataset

    @property
    def _scale(self) -> float | None:
        scale = self._session.experiment.scope.scale
        return scale if self.working_size.isChecked() and scale < 1 else None

    def _for_all(self, panes: Sequence[Pane]) -> list[Pane]:
        return [pane for pane in panes if pane.recipe or (pane.tree and self._is_open)]

    def _name_of(self, paths: Paths) -> str:
        return self._open.name if self._open and self._open.paths == paths else Path(paths[0]).name

    def _clip_changed(self) -> None:
        self._clips_seen += 1
        self._list()

    def _follow_dataset(self) -> None:
        before, self._open_paths = self._open_paths, self._open.paths if self._open else ()
        if self._open_paths != before and (self._open_paths or self.dataset == before):
            self._choose(self._open_paths)

    def _list(self) -> None:
        clip, last = self._session.clip, self._session.settings.value("dataset", "", str)
        datasets = dict.fromkeys(filter(None, (self._open_paths, self.dataset, (last,) if last else ())))
        self._offered = [(), *datasets]
        self.clear()
        self.addItem(f"This clip: {clip.name}" if clip else "This clip")
        self.addItems(f"Dataset: {self._name_of(paths)}" for paths in datasets)
        self.addItem("Choose a dataset…")
        self.setCurrentIndex(self._offered.index(self.dataset))
        scale = self._session.experiment.scope.scale
        self.working_size.setText(f"at {scale:.0%} size")
        if self.working_size.parent():
            self.working_size.setVisible(bool(self.dataset) and scale < 1)

    def showEvent(self, event: QShowEvent | None) -> None:
        self._list()

    def _activated(self, position: int) -> None:
        def choose_folder(root: str) -> None:
            self._session.settings.setValue("dataset", str(Path(root)))
            self._choose((str(Path(root)),))

        if position < len(self._offered):
            self._choose(self._offered[position])
        else:
            self._list()
            ask_folder(self, "Choose the dataset's folder", choose_folder)

    def _choose(self, dataset: Paths) -> None:
        self.dataset = dataset
        self._list()
        self.chosen.emit()


def _measured(setup: ClipSetup) -> ClipSetup:
    """Without what has no effect on a score."""
    return replace(setup, clip="", panes=(), frame=None, pixel=None, pins=(), bookmarks=(), fps=None)


def _dataset_cases(experiment: Experiment, panes: list[Pane], scale: float | None) -> list[Case]:
    if not panes:
        raise InputError("Loaded masks belong to one clip. Add a method to run on the dataset.")
    return [
        case.with_panes(pane.for_clip(case.entry) for pane in panes).with_scope(
            replace(case.experiment.scope, scale=scale or case.experiment.scope.scale)
        )
        for case in find_cases(experiment)
    ]
