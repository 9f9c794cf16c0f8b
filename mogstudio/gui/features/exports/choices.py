"""What the user has chosen in the export dialog, as a frozen value that a working thread can use."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from mogstudio.errors import InputError
from mogstudio.evaluation.frame_metrics import F_MEASURE
from mogstudio.experiments.cases import Case, find_cases
from mogstudio.experiments.experiment import Dataset, Experiment
from mogstudio.experiments.exports.masks import region_notices
from mogstudio.experiments.exports.printing import USUAL_LOOK, Look
from mogstudio.experiments.reports.options import ReportOptions
from mogstudio.replay.engine.requests import FrameResult


@dataclass(frozen=True)
class Choices:
    case: Case
    """The open clip, as it is on screen."""
    experiment: Experiment
    """With its dataset, and without a range or scale that the window chose by itself."""
    look: Look = USUAL_LOOK
    dataset: bool = False
    folder: str = ""
    """A dataset's root, in place of the experiment's."""
    to_end: bool = False
    """Whether to go on past the range on screen, which may have been cut short to fit in memory."""
    column: int = 2
    """The pane, counted as `tile_titles` does."""
    only: int | None = None
    """The position of the one pane to export; None for all."""
    objects: bool = False
    """Whether a folder of masks also gets their objects."""
    curve: str = F_MEASURE
    report: ReportOptions = field(default_factory=ReportOptions)
    view: FrameResult | None = None
    """The panes' results on screen, if they are final."""
    known: dict[Any, Any] = field(default_factory=dict)
    """Results that outlast a change of the other choices, such as the curves that the window has already."""

    @property
    def name(self) -> str:
        if self.folder:
            return Path(self.folder).name
        return self.experiment.dataset.name if self.dataset and self.experiment.dataset else self.case.name

    @property
    def dataset_look(self) -> Look:
        """The zoom belongs to the open clip."""
        return replace(self.look, zoom=None) if self.dataset else self.look

    @property
    def ready(self) -> FrameResult | None:
        return None if self.dataset else self.view

    def cases(self) -> list[Case]:
        """For a working thread, since it may read the disk."""
        if self.only is None:
            return self._cases()
        pane = self.case.experiment.panes[self.only]
        if pane.recipe or not self.dataset:
            return [case.with_panes([pane]) for case in self._cases()]
        if not pane.tree:
            raise InputError(f"{pane.title} can't be exported for all clips: its masks belong to one.")
        return [case.with_panes([pane.for_clip(case.entry)]) for case in self._cases()]

    def _cases(self) -> list[Case]:
        if not self.dataset:
            return [self._extended() if self.to_end else self.case]
        experiment = self.experiment
        if self.folder:
            own = experiment.whole_dataset.setups if experiment.whole_dataset else ()
            found = Dataset.find([self.folder])
            setups = tuple(setup for setup in own if setup.clip in found)
            experiment = replace(experiment, dataset=replace(found, setups=setups))
        return find_cases(experiment)

    def notices(self, cases: list[Case]) -> list[str]:
        """What of the open clip's setup applies to which of these cases."""
        if not self.dataset or any(case.experiment.clip == self.experiment.clip for case in cases):
            return region_notices(cases)
        unused = f"The ignored regions of {self.case.name} don't apply, since it isn't one of these clips."
        return region_notices(cases) + [unused] * bool(self.experiment.scope.ignore)

    def _extended(self) -> Case:
        shown, scope = self.case.scoped, self.case.experiment.scope
        start = scope.start_from
        if start and start.kind == "median" and start.first is None and start.last is None:
            start = replace(start, first=shown.number(0), last=shown.number(-1))
        return self.case.with_scope(replace(scope, last=None, start_from=start))
