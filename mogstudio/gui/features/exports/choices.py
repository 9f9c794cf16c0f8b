"""What the user has chosen in the export dialog, as a frozen value that a working thread can use."""

from dataclasses import dataclass, field, replace
from typing import Any

from mogstudio.clips.scope import Polygon
from mogstudio.errors import InputError
from mogstudio.evaluation.frame_metrics import F_MEASURE
from mogstudio.experiments.cases import Case, find_cases
from mogstudio.experiments.experiment import Experiment
from mogstudio.publishing.exports.printing import USUAL_LOOK, PrintStyle
from mogstudio.publishing.reports.options import ReportOptions
from mogstudio.replay.engine.requests import FrameResult


@dataclass(frozen=True)
class Choices:
    case: Case
    """The open clip, as it is on screen."""
    experiment: Experiment
    """With its dataset, and without a scale that the window chose by itself."""
    look: PrintStyle = USUAL_LOOK
    dataset: bool = False
    column: int = 2
    """The pane, counted as `panel_titles` does."""
    only: int | None = None
    """The position of the one pane to export; None for all."""
    objects: bool = False
    """Whether a folder of masks also gets their objects."""
    keep_shadows: bool = False
    shared_regions: tuple[Polygon, ...] = ()
    """Ignored in every clip of the dataset, beside its own regions."""
    curve: str = F_MEASURE
    report: ReportOptions = field(default_factory=ReportOptions)
    view: FrameResult | None = None
    """The panes' results on screen, if they are final."""
    known: dict[Any, Any] = field(default_factory=dict)
    """Results that outlast a change of the other choices, such as the curves that the window has already."""

    @property
    def name(self) -> str:
        return self.experiment.dataset.name if self.dataset and self.experiment.dataset else self.case.name

    @property
    def dataset_look(self) -> PrintStyle:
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
        return list(map(self._with_regions, find_cases(self.experiment))) if self.dataset else [self.case]

    def _with_regions(self, case: Case) -> Case:
        scope = case.experiment.scope
        return case.with_scope(
            replace(scope, ignore=tuple(dict.fromkeys(scope.ignore + self.shared_regions)))
        )
