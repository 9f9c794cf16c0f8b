"""On footage without truth, the offer of a method whose masks need no tuning."""

from dataclasses import replace

from PyQt6.QtCore import pyqtSignal

from mogstudio.gui.common.docks import Bar
from mogstudio.gui.common.widgets import button
from mogstudio.gui.session import Session
from mogstudio.methods.recipe import Recipe
from mogstudio.methods.registry import CLEAN_METHOD


class CleanMaskOffer(Bar):
    added = pyqtSignal(int)
    """The new pane's position."""

    def __init__(self, session: Session) -> None:
        self.accept = button("Show a clean mask", self._add)
        super().__init__(self.accept, button("Hide this offer", self._decline, "close"))
        self._session, self._declined = session, False
        session.experiment_changed.connect(self._refresh)

    def _refresh(self) -> None:
        clip, panes = self._session.clip, self._session.experiment.panes
        missing = not any(pane.recipe and pane.recipe.name == CLEAN_METHOD for pane in panes)
        offered = clip and not len(clip.clip.truth_indices) and missing and not self._declined
        self.say(f"Do you want whole objects and less noise? Add the {CLEAN_METHOD} method." * bool(offered))

    def _add(self) -> None:
        """At its defaults, whatever the shared sliders say."""
        experiment = self._session.experiment.with_method(CLEAN_METHOD)
        position = len(experiment.panes) - 1
        pane = replace(experiment.panes[position], source=Recipe.of(CLEAN_METHOD))
        self._session.change(experiment.with_pane(position, pane))
        self.added.emit(position)

    def _decline(self) -> None:
        self._declined = True
        self._refresh()
