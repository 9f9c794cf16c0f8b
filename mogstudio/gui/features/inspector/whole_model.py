"""The whole model over time: the share of pixels with one component, and the share that is learning."""

from functools import partial

import numpy as np
from PyQt6.QtGui import QHideEvent
from PyQt6.QtWidgets import QWidget

from mogstudio.clips.scoped import ScopedClip
from mogstudio.colours import ORANGE, SKY
from mogstudio.common import Array
from mogstudio.gui.common.frame_plot import FramePlot
from mogstudio.gui.common.glossary_tips import glossary_tip
from mogstudio.gui.common.plot_lanes import LINE, Lane, faded
from mogstudio.gui.common.plot_saving import Columns
from mogstudio.gui.common.widgets import Text, choice, column, row, stretched
from mogstudio.gui.jobs import Job
from mogstudio.gui.studio import Studio
from mogstudio.inspection.inspected_pixel import Look
from mogstudio.inspection.model_stats import ModelStats, measure_model
from mogstudio.methods.parameters import Stage


class ModelStatsPlot(FramePlot):
    def __init__(self) -> None:
        super().__init__("The whole model over time", "Of all the pixels outside ignored regions.")
        self.model_stats: ModelStats | None = None
        self.note = " "
        self._lane = self.add_lane()
        self._map = ""
        """The map whose mean is drawn, for a method without components."""

    def show_stats(self, model_stats: ModelStats | None, note: str, map_name: str) -> None:
        self.model_stats, self._map = model_stats, map_name
        self.set_content(model_stats and (model_stats, map_name), "" if model_stats else note)

    def prepare(self) -> None:
        form, unit = (".3g", "") if self._map else (".0f", " %")
        legend = [
            (LINE, self.strong(colour), f"{meaning}: {shares.mean():{form}}{unit} on average")
            for shares, colour, meaning in self._curves()
        ]
        self._lane.set_heading("Mean of all pixels" if self._map else "Share of all pixels", legend=legend)
        self._lane.axis.set_title(self._map or "% of all pixels")
        values = self._curves()[0][0] if self._map else np.array([100])
        self._lane.set_home(min(values.min(), 0), 1.01 * values.max() if values.max() > 0 else 1)

    def draw(self) -> None:
        assert self.model_stats is not None
        for shares, colour, _ in self._curves():
            self._lane.curve(self.model_stats.indices, shares, faded(colour, 0), fill=faded(colour, 0.12))
            self._lane.curve(self.model_stats.indices, shares, self.strong(colour), 2)

    def readout(self, lane: Lane, x: float, y: float) -> str:
        assert self.model_stats is not None
        place = np.abs(self.model_stats.indices - x).argmin()
        form, unit = (".4g", "") if self._map else (".1f", " %")
        lines = [f"{meaning}: {shares[place]:{form}}{unit}" for shares, _, meaning in self._curves()]
        return "\n".join([f"frame {self.numbers[self.model_stats.indices[place]]}", *lines])

    def data(self) -> Columns:
        assert self.model_stats is not None
        frames = [self.numbers[index] for index in self.model_stats.indices]
        unit = "" if self._map else " (%)"
        return {"frame": frames, **{meaning + unit: shares for shares, _, meaning in self._curves()}}

    def _curves(self) -> list[tuple[Array, str, str]]:
        assert self.model_stats is not None
        if self._map:
            return [(self.model_stats.means[self._map], SKY, self._map)]
        curves = (
            (self.model_stats.single, SKY, "one component"),
            (self.model_stats.learning, ORANGE, "learning"),
        )
        return [(100 * shares, colour, meaning) for shares, colour, meaning in curves if shares is not None]


class ModelPage(QWidget):
    """It counts while it is in sight."""

    def __init__(self, studio: Studio) -> None:
        super().__init__()
        self._session = session = studio.session
        self.plot, self.summary = ModelStatsPlot(), Text(wrap=True)
        self.job = Job[ModelStats](session.tasks, self._show, "Reading the whole model")
        self.maps = choice("Number to plot", (), lambda _: self._show())
        self.plot.sought.connect(session.seek)
        session.clip_changed.connect(self.job.clear)
        below = stretched(row(self.maps, self.summary), 0, 1)
        self.setLayout(stretched(column(self.plot, below, spacing=4), 1))

    def show_look(self, look: Look, channel: str) -> None:
        session, pane = self._session, self._session.selected
        if session.clip and session.frames and pane and pane.recipe and pane.recipe.method.map_names:
            recipe = pane.recipe.through(Stage.MODEL)
            self.job.ask(recipe, partial(measure_model, recipe, session.clip, session.frames))
            self.plot.set_numbers(session.clip.numbers)
        else:
            self.job.clear()
        self._show()

    def hideEvent(self, event: QHideEvent | None) -> None:
        self.job.stop()

    def _show(self) -> None:
        job, clip, index = self.job, self._session.clip, self._session.index
        note = job.status("Counting…") or "This plot needs a clip, and a method that has maps."
        self.plot.set_index(index)
        names = list(job.value.means) if job.value else []
        if names != [self.maps.itemText(each) for each in range(self.maps.count())]:
            self.maps.clear()
            self.maps.addItems(names)
        self.maps.setVisible(bool(names))
        self.plot.show_stats(job.value, note, self.maps.currentText())
        self.plot.final = job.current
        self.summary.set_dim(not job.current)
        if job.value and clip:
            text = _summary(job.value, clip, index, self.maps.currentText())
            self.summary.setText(text if job.current else f"Out of date. {note}")
        else:
            self.summary.clear()
        self.summary.setToolTip(glossary_tip(self.summary.text()))


def _summary(model_stats: ModelStats, clip: ScopedClip, index: int, map_name: str) -> str:
    place = int(np.searchsorted(model_stats.indices, index, "right")) - 1
    text = f"After frame {clip.number(int(model_stats.indices[place]))}, "
    if map_name:
        text += f"the mean of {map_name} is {model_stats.means[map_name][place]:.4g}"
    else:
        text += f"{100 * model_stats.single[place]:.1f} % of the pixels have one component"
    if model_stats.learning is not None:
        text += f" and {100 * model_stats.learning[place]:.1f} % are learning"
    counts = (f" {name} in the whole clip: {count:,}." for name, count in model_stats.counters.items())
    return f"{text}.{''.join(counts)}"
