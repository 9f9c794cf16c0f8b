"""The choice of what to measure on: the open clip or a dataset."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PyQt6.QtCore import Qt, pyqtSignal
from PyQt6.QtWidgets import QComboBox

from mogstudio.experiments.cases import Case
from mogstudio.experiments.experiment import Pane
from mogstudio.gui.common.messages import ask_folder
from mogstudio.gui.features.exports.cases import cases_below
from mogstudio.gui.session import Session


class ClipChoice(QComboBox):
    chosen = pyqtSignal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.dataset: str | None = None
        """The dataset's root, or None for the open clip."""
        self._clips_seen = 0
        self.setAccessibleName("What to measure on")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(22)
        self.activated.connect(self._activated)
        self._session.clip_changed.connect(self._clip_changed)
        self._list()

    @property
    def identity(self) -> object:
        """Equal for as long as the same frames and truth are meant. It holds on to no clip."""
        return self.dataset or self._clips_seen

    @property
    def name(self) -> str:
        clip = self._session.clip
        return Path(self.dataset).name if self.dataset else clip.name if clip else "none is open"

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
        """A warning, if a result with this identity and name isn't about the present subject."""
        if identity == self.identity:
            return ""
        if name != self.name:
            return f"These results are for {name}."
        return "Out of date: the range or the truth may have changed since."

    def cases(self, panes: Sequence[Pane]) -> Callable[[], list[Case]]:
        """To be called on a working thread, since finding a dataset's clips reads the disk."""
        if self.dataset:
            return partial(cases_below, self.dataset, panes)
        case = self._session.case()
        return lambda: [case.with_panes(panes)] if case else []

    def _clip_changed(self) -> None:
        self._clips_seen += 1
        self._list()

    def _list(self) -> None:
        clip, last = self._session.clip, self.dataset or self._session.settings.value("dataset", "", str)
        self.clear()
        self.addItem(f"This clip: {clip.name}" if clip else "This clip")
        if last:
            self.addItem(f"Dataset: {Path(last).name}", last)
        self.addItem("Choose a dataset…")
        self.setCurrentIndex(1 if self.dataset else 0)

    def _activated(self, position: int) -> None:
        if position == self.count() - 1:
            self._list()
            ask_folder(self, "Choose the dataset's folder", self._choose)
        else:
            self._choose(self.itemData(position))

    def _choose(self, dataset: str | None) -> None:
        self.dataset = dataset
        if dataset:
            self._session.settings.setValue("dataset", dataset)
        self._list()
        self.chosen.emit()
