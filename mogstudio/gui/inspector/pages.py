"""The pages that are made of charts: the overview, now, and over time."""

from dataclasses import dataclass

from PyQt6.QtWidgets import QWidget

from mogstudio.gui.common.widgets import button, column, row
from mogstudio.gui.inspector.bells import BellChart, EllipseChart
from mogstudio.gui.inspector.follower import Follower
from mogstudio.gui.inspector.history import HistoryChart
from mogstudio.gui.inspector.inspected_pixel import AUTO, Look
from mogstudio.gui.inspector.table import ComponentTable, WeightChart
from mogstudio.gui.session import Session
from mogstudio.inspection.batch_em import Fit, fit_mixture
from mogstudio.replay.engine.frames import preprocessing


@dataclass(frozen=True)
class Focus:
    """What the inspector is showing: a pane, its look at the selected pixel, and a channel."""

    position: int
    look: Look
    channel: str


class Page(QWidget):
    """Only the page in sight is told of changes."""

    needs_subject = True
    """Without one, the inspector shows a note in the page's place."""

    def __init__(self, session: Session, follower: Follower) -> None:
        super().__init__()
        self.session, self.follower = session, follower
        self._focus = Focus(0, Look(0), AUTO)
        self.option: QWidget | None = None
        """A control that the inspector shows beside the tabs."""

    def show_focus(self, focus: Focus) -> None:
        self._focus = focus
        self._show()

    def _show(self) -> None:
        raise NotImplementedError

    def show_index(self, index: int) -> None:
        """Called for every frame, so it only moves playheads."""


class OverviewPage(Page):
    def __init__(self, session: Session, follower: Follower) -> None:
        super().__init__(session, follower)
        self.bells, self.history = BellChart(), HistoryChart()
        self.history.sought.connect(session.seek)
        layout = row(self.bells, self.history, spacing=4)
        layout.setStretch(0, 5)
        layout.setStretch(1, 7)
        self.setLayout(layout)

    def _show(self) -> None:
        focus = self._focus
        # Side by side, both plots show one channel, and it changes only to show why a value is foreground.
        look = focus.look
        stands_out = look.verdict and look.verdict.foreground
        channel = look.telling_channel(focus.channel) if stands_out else look.steady_channel(focus.channel)
        self.bells.show_look(look, channel)
        self.history.show_look(look, channel)

    def show_index(self, index: int) -> None:
        self.history.set_index(index)


class TimePage(Page):
    def __init__(self, session: Session, follower: Follower) -> None:
        super().__init__(session, follower)
        self.history = HistoryChart(full=True)
        self.history.sought.connect(session.seek)
        self.setLayout(row(self.history))

    def _show(self) -> None:
        focus = self._focus
        labels = self.history.labels if focus.look.stale else self.follower.labels(focus.position)
        self.history.show_look(focus.look, focus.channel, labels)

    def show_index(self, index: int) -> None:
        self.history.set_index(index)


class NowPage(Page):
    def __init__(self, session: Session, follower: Follower) -> None:
        super().__init__(session, follower)
        self.bells, self.ellipses = BellChart(), EllipseChart()
        self.weights, self.table = WeightChart(), ComponentTable()
        tip = "Overlay scikit-learn's GaussianMixture, fitted to the values so far with K chosen by BIC."
        self.option = self.batch_em = button("Batch EM", tip=tip)
        self.batch_em.setCheckable(True)
        self.batch_em.toggled.connect(self._switch)
        self._asked: tuple[object, int] | None = None
        self._fitted: tuple[object, Fit] | None = None
        plots = row(self.bells, self.ellipses, spacing=4)
        plots.setStretch(0, 3)
        plots.setStretch(1, 2)
        layout = row(column(plots, self.weights, spacing=4), self.table, spacing=4)
        layout.setStretch(0, 6)
        layout.setStretch(1, 5)
        self.setLayout(layout)

    def _show(self) -> None:
        look, channel = self._focus.look, self._focus.channel
        self.bells.show_look(look, channel, self._fit(look) if self.batch_em.isChecked() else None)
        self.ellipses.show_look(look, channel)
        self.weights.show_look(look, channel)
        self.table.components.show_standing(self.weights.standing if look.verdict else None)

    def _switch(self, on: bool) -> None:
        self.batch_em.setText("Hide batch EM" if on else "Batch EM")
        self._asked = None
        self._show()

    def _fit(self, look: Look) -> Fit | None:
        """The fit is made again for each paused frame. While the clip plays, the last one stays."""
        if not (look.subject and look.verdict):
            return None
        subject = look.subject
        source = subject.clip, subject.pixel, preprocessing(subject.recipe.params)
        another = self._asked is None or self._asked[0] != source
        if another or (self._asked != (source, look.index) and not look.playing):
            title = "Fitting batch EM" if self._asked is None else ""
            self._asked, values = (source, look.index), subject.trace.values[: look.index + 1]

            def take(fit: Fit) -> None:
                self._fitted = source, fit
                self._show()

            self.session.tasks.run(
                title, lambda progress: fit_mixture(values, progress), take, slot="batch EM"
            )
        return self._fitted[1] if self._fitted and self._fitted[0] == source else None
