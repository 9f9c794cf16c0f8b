"""The whole model over time: the share of pixels with one component, and the share that is learning."""

from functools import partial

import numpy as np
from PyQt6.QtCore import QTimer
from PyQt6.QtGui import QHideEvent

from mogstudio.clips.scoped import ScopedClip
from mogstudio.colours import ORANGE, SKY
from mogstudio.common import Array
from mogstudio.gui.common.frame_plot import FramePlot
from mogstudio.gui.common.glossary_tips import glossary_tip
from mogstudio.gui.common.messages import describe
from mogstudio.gui.common.plot_lanes import LINE, Lane, faded
from mogstudio.gui.common.plot_saving import Columns
from mogstudio.gui.jobs import Task
from mogstudio.gui.common.widgets import Text, button, column
from mogstudio.gui.pixel.follower import Follower
from mogstudio.gui.features.inspector.page import Focus, Page
from mogstudio.gui.session import Session
from mogstudio.inspection.model_stats import ModelStats, measure_model
from mogstudio.methods.parameters import Stage
from mogstudio.methods.recipe import Recipe

_SLOT = "model statistics"
_SETTLE_MS = 150


class ModelStatsPlot(FramePlot):
    def __init__(self) -> None:
        super().__init__("The whole model over time", "Shares of all the pixels outside ignored regions.")
        self.model_stats: ModelStats | None = None
        self.note = " "
        self._lane = self.add_lane()
        self._lane.axis.home = 0, 101
        self._lane.axis.set_title("% of all pixels")

    def show_stats(self, model_stats: ModelStats | None, note: str) -> None:
        self.model_stats = model_stats
        self.set_content(model_stats, "" if model_stats else note)

    def prepare(self) -> None:
        legend = [
            (LINE, self.strong(colour), f"{meaning}: {shares.mean():.0f} % on average")
            for shares, colour, meaning in self._curves()
        ]
        self._lane.set_heading("Share of all pixels", legend=legend)

    def draw(self) -> None:
        assert self.model_stats is not None
        for shares, colour, _ in self._curves():
            self._lane.curve(self.model_stats.indices, shares, faded(colour, 0), fill=faded(colour, 0.12))
            self._lane.curve(self.model_stats.indices, shares, self.strong(colour), 2)

    def readout(self, lane: Lane, x: float, y: float) -> str:
        assert self.model_stats is not None
        place = np.abs(self.model_stats.indices - x).argmin()
        lines = [f"{meaning}: {shares[place]:.1f} %" for shares, _, meaning in self._curves()]
        return "\n".join([f"frame {self.numbers[self.model_stats.indices[place]]}", *lines])

    def data(self) -> Columns:
        assert self.model_stats is not None
        frames = [self.numbers[index] for index in self.model_stats.indices]
        return {"frame": frames, **{f"{meaning} (%)": shares for shares, _, meaning in self._curves()}}

    def _curves(self) -> list[tuple[Array, str, str]]:
        assert self.model_stats is not None
        curves = (
            (self.model_stats.single, SKY, "one component"),
            (self.model_stats.learning, ORANGE, "learning"),
        )
        return [(100 * shares, colour, meaning) for shares, colour, meaning in curves if shares is not None]


class ModelPage(Page):
    """It counts while it is in sight, once the settings have held still for a moment."""

    def __init__(self, session: Session, follower: Follower) -> None:
        super().__init__(session, follower)
        self.plot, self.summary = ModelStatsPlot(), Text(wrap=True)
        self.plot.sought.connect(self.sought)
        self.option = button("Count again", self._count, tip="Run the count again, if it was cancelled.")
        self._wanted: tuple[ScopedClip, Recipe] | None = None
        self._counted: tuple[tuple[ScopedClip, Recipe], ModelStats] | None = None
        self._task: Task | None = None
        self._problem = ""
        self._settle = QTimer(self)
        self._settle.setSingleShot(True)
        self._settle.timeout.connect(self._count)
        layout = column(self.plot, self.summary, spacing=4)
        layout.setStretch(0, 1)
        self.setLayout(layout)

    @property
    def up_to_date(self) -> bool:
        return self._counted is not None and self._counted[0] == self._wanted

    def show_focus(self, focus: Focus) -> None:
        clip, panes = self.session.clip, self.session.experiment.panes
        recipe = panes[focus.position].recipe if focus.position < len(panes) else None
        wanted = (clip, recipe.through(Stage.MODEL)) if clip and recipe and recipe.method.count_map else None
        if wanted != self._wanted:
            self._stop()
            self._wanted = wanted
            if wanted and not self.up_to_date:
                self._settle.start(_SETTLE_MS)
        if self._counted and (not wanted or self._counted[0][0] is not clip):
            self._counted = None
        if clip:
            self.plot.set_numbers(clip.numbers)
        self._show()

    def show_index(self, index: int) -> None:
        self.plot.set_index(index)

    def hideEvent(self, event: QHideEvent | None) -> None:
        self._stop()
        self._wanted = None

    def _stop(self) -> None:
        self._settle.stop()
        self.session.tasks.cancel(_SLOT)
        self._task, self._problem = None, ""

    def _count(self) -> None:
        wanted, frames = self._wanted, self.session.frames
        if not (wanted and frames):
            return

        def take(model_stats: ModelStats) -> None:
            self._counted = wanted, model_stats
            self._show()

        def fail(error: Exception) -> None:
            self._counted, self._problem = None, describe(error)
            self._show()

        work, self._problem = partial(measure_model, wanted[1], wanted[0], frames), ""
        self._task = self.session.tasks.run("Counting components", work, take, failed=fail, slot=_SLOT)
        self._show()

    def _show(self) -> None:
        model_stats, index = self._counted[1] if self._counted else None, self.session.index
        stopped = bool(self._problem or (self._task and self._task.cancelled))
        note = self._problem or ("The count was cancelled." if stopped else "Counting…")
        if self._wanted is None:
            note = "This tab needs a clip, and a method that keeps components."
        assert self.option is not None
        self.option.setEnabled(stopped)
        self.plot.set_index(index)
        self.plot.show_stats(model_stats, note)
        self.plot.final = self.up_to_date
        self.summary.set_dim(not self.up_to_date)
        self.summary.setText(
            self._summary(index) if self.up_to_date else f"Out of date. {note}" * bool(model_stats)
        )
        self.summary.setToolTip(glossary_tip(self.summary.text()))

    def _summary(self, index: int) -> str:
        assert self._counted is not None
        (clip, _), model_stats = self._counted
        place = int(np.searchsorted(model_stats.indices, index, "right")) - 1
        text = f"After frame {clip.number(int(model_stats.indices[place]))}, "
        text += f"{100 * model_stats.single[place]:.1f} % of the pixels have one component"
        if model_stats.learning is not None:
            text += f" and {100 * model_stats.learning[place]:.1f} % are learning"
        counted = (f" {name} in the whole clip: {count:,}." for name, count in model_stats.counters.items())
        return f"{text}.{''.join(counted)}"
