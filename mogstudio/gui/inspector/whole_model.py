"""The whole model over time: the share of pixels with one component, and the share that is learning."""

from functools import partial

import numpy as np
from PyQt6.QtCore import QRectF, QTimer
from PyQt6.QtGui import QHideEvent

from mogstudio.clips.scoped import ScopedClip
from mogstudio.gui.common import theme
from mogstudio.gui.common.messages import describe
from mogstudio.gui.common.tasks import Task
from mogstudio.gui.common.widgets import Line, button, column
from mogstudio.gui.inspector.chart import TimeChart
from mogstudio.gui.inspector.drawing import LegendEntry, Scale, Sheet, faded
from mogstudio.gui.inspector.follower import Follower
from mogstudio.gui.inspector.pages import Focus, Page
from mogstudio.gui.session import Session
from mogstudio.inspection.model_stats import ModelStats, has_census, take_census
from mogstudio.methods.parameters import Stage
from mogstudio.methods.recipe import Recipe

_SLOT = "census"
_SETTLE_MS = 150


class ModelStatsChart(TimeChart):
    def __init__(self) -> None:
        super().__init__("The whole model over time", "Shares of all the pixels outside ignored regions.")
        self.model_stats: ModelStats | None = None

    def show_census(self, model_stats: ModelStats | None, note: str) -> None:
        self.model_stats = model_stats
        self.set_content(model_stats, "" if model_stats else note)

    def draw(self, sheet: Sheet, box: QRectF) -> None:
        assert self.model_stats is not None
        model_stats, line = self.model_stats, sheet.line
        plot = box.adjusted(sheet.width_of("100 %") + 8, 1.7 * line, 0, -line - 4)
        self.draw_axis(sheet, plot)
        up, x = Scale(0, 100, plot.bottom(), plot.top()), self.across(model_stats.indices)
        sheet.left_axis(plot, up, up.ticks(1.5 * line), "{:g} %")
        marks: list[LegendEntry] = []
        sheet.painter.setClipRect(plot.adjusted(0, -2, 0, 2))
        curves = (
            (model_stats.single, theme.SKY, "with K_j = 1"),
            (model_stats.learning, theme.ORANGE, "learning"),
        )
        for shares, colour, meaning in curves:
            if shares is not None:
                y = up(100 * shares)
                sheet.area(x, y, plot.bottom(), faded(colour, 0.12))
                sheet.segments(x[:-1], y[:-1], x[1:], y[1:], colour, 2)
                marks.append(("line", colour, f"{meaning}: {100 * shares.mean():.0f} % on average"))
        sheet.painter.setClipping(False)
        heading = QRectF(box.left(), box.top(), box.width(), line)
        sheet.legend(heading.adjusted(sheet.title(heading, "Share of all pixels") + line, 0, 0, 0), marks)


class ModelPage(Page):
    """It counts while it is in sight, once the settings have held still for a moment."""

    needs_subject = False

    def __init__(self, session: Session, follower: Follower) -> None:
        super().__init__(session, follower)
        self.chart, self.summary = ModelStatsChart(), Line()
        self.chart.sought.connect(session.seek)
        self.option = button("Count again", self._count, tip="Run the count again, if it was cancelled.")
        self._wanted: tuple[ScopedClip, Recipe] | None = None
        self._counted: tuple[tuple[ScopedClip, Recipe], ModelStats] | None = None
        self._task: Task | None = None
        self._problem = ""
        self._settle = QTimer(self)
        self._settle.setSingleShot(True)
        self._settle.timeout.connect(self._count)
        layout = column(self.chart, self.summary, spacing=4)
        layout.setStretch(0, 1)
        self.setLayout(layout)

    @property
    def up_to_date(self) -> bool:
        return self._counted is not None and self._counted[0] == self._wanted

    def show_focus(self, focus: Focus) -> None:
        clip, panes = self.session.clip, self.session.experiment.panes
        recipe = panes[focus.position].recipe if focus.position < len(panes) else None
        wanted = (clip, recipe.through(Stage.MODEL)) if clip and recipe and has_census(recipe) else None
        if wanted != self._wanted:
            self._stop()
            self._wanted = wanted
            if wanted and not self.up_to_date:
                self._settle.start(_SETTLE_MS)
        if self._counted and (not wanted or self._counted[0][0] is not clip):
            self._counted = None
        self.chart.set_clip(clip)
        self._show()

    def show_index(self, index: int) -> None:
        self.chart.set_index(index)

    def hideEvent(self, event: QHideEvent | None) -> None:
        self._stop()
        self._wanted = None

    def _stop(self) -> None:
        self._settle.stop()
        self.session.tasks.cancel(_SLOT)
        self._task, self._problem = None, ""

    def _count(self) -> None:
        wanted, replay = self._wanted, self.session.replay
        if not (wanted and replay):
            return

        def take(model_stats: ModelStats) -> None:
            self._counted = wanted, model_stats
            self._show()

        def fail(error: Exception) -> None:
            self._counted, self._problem = None, describe(error)
            self._show()

        work, self._problem = partial(take_census, wanted[1], wanted[0], replay.frames), ""
        self._task = self.session.tasks.run("Counting components", work, take, failed=fail, slot=_SLOT)
        self._show()

    def _show(self) -> None:
        model_stats, index = self._counted[1] if self._counted else None, self.session.index
        stopped = bool(self._problem or (self._task and self._task.cancelled))
        note = self._problem or ("The count was cancelled." if stopped else "Counting…")
        if self._wanted is None:
            note = "This needs a clip, and a method whose pixels have a number of components."
        assert self.option is not None
        self.option.setEnabled(stopped)
        self.chart.set_index(index)
        self.chart.show_census(model_stats, note)
        self.summary.set_dim(not self.up_to_date)
        self.summary.setText(
            self._summary(index) if self.up_to_date else f"Out of date. {note}" * bool(model_stats)
        )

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
