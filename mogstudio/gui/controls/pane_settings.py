"""Every parameter of one pane, its filters included."""

from collections.abc import Sequence

from mogstudio.gui.common.widgets import Text
from mogstudio.gui.controls.slider_list import Heading, SliderList
from mogstudio.gui.controls.sliders import PaneSlider, pane_sliders
from mogstudio.gui.session import Session
from mogstudio.methods.filters import FILTERS
from mogstudio.methods.parameters import Parameter, Stage

_FILTERS = {each.name for each in FILTERS}
_HEADINGS = {
    Stage.MODEL: "Model",
    Stage.REFINE: "After the model",
    Stage.PRE: "Filters on the frames",
    Stage.POST: "Filters on the mask",
}


def _section(parameter: Parameter) -> Stage:
    """A filter that holds state runs with the model, but to the user it is a filter on the frames."""
    return Stage.PRE if parameter.stage is Stage.MODEL and parameter.name in _FILTERS else parameter.stage


def by_stage(sliders: Sequence[PaneSlider]) -> list[PaneSlider | Heading]:
    items: list[PaneSlider | Heading] = []
    for stage, heading in _HEADINGS.items():
        if found := [each for each in sliders if _section(each.parameter) is stage]:
            items += [(heading, None), *found]
    return items


class PaneSettings(SliderList):
    def __init__(self, session: Session, position: int) -> None:
        super().__init__(session)
        self.position = position
        self._number = session.experiment.panes[position].number
        self._summary = Text(dim=True, wrap=True)
        self.follow()

    def follow(self) -> bool:
        """Show the pane's values, wherever it has moved. False if it has gone."""
        experiment = self._session.experiment
        for position, pane in enumerate(experiment.panes):
            if pane.number == self._number and pane.recipe:
                self.position = position
                self._summary.setText(pane.recipe.method.summary)
                self.show_items([self._summary, *by_stage(pane_sliders(experiment, position))])
                return True
        return False
