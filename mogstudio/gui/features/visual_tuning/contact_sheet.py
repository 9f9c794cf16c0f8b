"""The contact sheet: one frame's mask for every pair of values of two parameters."""

from math import dist

from PyQt6.QtCore import Qt, QTimer
from PyQt6.QtWidgets import QDialog, QWidget

from mogstudio.clips.scoped import ScopedClip
from mogstudio.common import Array, Progress
from mogstudio.errors import InputError
from mogstudio.evaluation.metrics import count_labels
from mogstudio.evaluation.sweeps import grid
from mogstudio.experiments.pane_names import pane_titles
from mogstudio.gui.common.messages import describe
from mogstudio.gui.common.tasks import Task
from mogstudio.gui.common.widgets import Line, button, choice, column, row, score_text
from mogstudio.gui.features.visual_tuning.axis import Axis, text_of
from mogstudio.gui.features.visual_tuning.cells import Cells
from mogstudio.gui.panes.viewport import Viewport
from mogstudio.gui.session import Session
from mogstudio.methods.recipe import Recipe
from mogstudio.replay.sources import MaskSource

_SLOT = "contact sheet"
_SETTLE_MS = 250
"""A drag of a slider or of the playhead should end before the sheet starts over."""


class ContactSheet(QDialog):
    def __init__(self, parent: QWidget, session: Session, viewport: Viewport) -> None:
        super().__init__(parent)
        self._session, self._viewport = session, viewport
        self.recipes: list[Recipe] = []
        """Each cell's."""
        self._results: dict[MaskSource, tuple[Array | None, str]] = {}
        self._results_for: tuple[ScopedClip, int] | None = None
        self._positions: list[int] = []
        self._method = self._problem = ""
        self._task: Task | None = None
        self._timer = QTimer(self)
        self._timer.setSingleShot(True)
        self._timer.timeout.connect(self._start)
        self.panes = choice("Pane", (), lambda _: self._follow())
        self.panes.setSizeAdjustPolicy(self.panes.SizeAdjustPolicy.AdjustToContents)
        tall = self._viewport.height > self._viewport.width
        self.across = Axis("Across", 7 if tall else 5, self._recipe, self._follow)
        self.down = Axis("Down", 3 if tall else 4, self._recipe, self._follow)
        self.grid = Cells(self._choose)
        self.note = Line()
        self.stop = button("Stop", self._stop_or_resume)
        footer = row(self.note, self.stop, button("Close", self.close))
        footer.setStretch(0, 1)
        header = row(self.panes, self.across.layout, self.down.layout, spacing=14)
        self.setLayout(column(header, self.grid, footer, spacing=8, margin=10))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(parent.size() * 0.85)
        for signal in (session.experiment_changed, session.index_changed, session.playing_changed):
            signal.connect(self._follow)
        self._viewport.moved.connect(self._show_cells)
        session.progressed.connect(self._show_cells)
        session.closing.connect(self.close)
        self._follow()
        self._timer.start(0)

    def done(self, result: int) -> None:
        self._timer.stop()
        self._session.tasks.cancel(_SLOT)
        super().done(result)

    @property
    def _working(self) -> bool:
        task = self._task
        return self._timer.isActive() or bool(
            task and task in self._session.tasks.active and not task.cancelled
        )

    def _recipe(self) -> Recipe | None:
        """Another experiment's clip moves the viewport before its panes are listed."""
        recipes = [pane.recipe for pane in self._session.experiment.panes if pane.recipe]
        return recipes[min(self.panes.currentIndex(), len(recipes) - 1)] if recipes else None

    def _follow(self) -> None:
        """Lay out the cells for the present frame and values, keeping the masks that still hold."""
        session, before = self._session, (self.recipes, self._results_for)
        self._list_panes()
        clip, recipe = session.clip, self._recipe()
        if not (clip and recipe):
            self.close()
            return
        if session.playing and self._results_for:
            return
        if recipe.name != self._method:
            self._method = recipe.name
            self.across.offer(recipe, 0)
            self.down.offer(recipe, 1)
        self.setWindowTitle(f"Contact sheet of frame {clip.number(session.index)}")
        try:
            self._lay_out(recipe, clip.width / clip.height)
        except InputError as error:
            self.recipes, self._problem = [], str(error)
            self.grid.set_grid((), (), 1)
            self.grid.update()
        frame = clip, session.index
        kept = self._results.copy().items() if frame == self._results_for else ()
        if before != (self.recipes, frame):
            self._results_for = frame
            self._results = {each: result for each, result in kept if each in self.recipes}
            session.tasks.cancel(_SLOT)
            self._timer.start(_SETTLE_MS)
        self._show_cells()

    def _list_panes(self) -> None:
        panes = self._session.experiment.panes
        self._positions = [position for position, pane in enumerate(panes) if pane.recipe]
        titles = [pane_titles(panes)[position] for position in self._positions]
        if titles != [self.panes.itemText(at) for at in range(self.panes.count())]:
            chosen, place, count = self.panes.currentText(), self.panes.currentIndex(), self.panes.count()
            self.panes.clear()
            self.panes.addItems(titles)
            usual = place if count == len(titles) else len(titles) - 1
            self.panes.setCurrentIndex(titles.index(chosen) if chosen in titles else usual)

    def _lay_out(self, recipe: Recipe, aspect: float) -> None:
        axes = self.down, self.across
        values = {axis.parameter.name: axis.values() for axis in axes}
        if len(values) == 1:
            raise InputError("Choose two different parameters.")
        self.recipes = grid(recipe, values)
        down, across = (
            [f"{axis.parameter.symbol or axis.parameter.name} = {text_of(value)}" for value in axis.values()]
            for axis in axes
        )
        self.grid.set_grid(across, down, aspect)

    def _start(self) -> None:
        session, results = self._session, self._results
        lacking = [recipe for recipe in self._nearest_first() if recipe not in results]
        if not ((frame_masks := session.frame_masks()) and lacking and self._results_for):
            return
        clip, index = self._results_for
        if clip is not session.clip:
            return
        self._problem = ""

        def work(progress: Progress) -> None:
            truth = clip.truth(index)
            for recipe, _, mask in frame_masks.at(lacking, [index], progress):
                counts = None if mask is None or truth is None else count_labels(mask, truth)
                results[recipe] = mask, f"F {score_text(counts.f_measure)}" if counts else ""

        self._task = session.tasks.run("Contact sheet", work, failed=self._fail, slot=_SLOT)
        self._show_cells()

    def _nearest_first(self) -> list[Recipe]:
        """The cells around the pane's present values are the likeliest to be wanted."""
        recipes, present, columns = self.recipes, self._recipe(), self.grid.columns
        centre = divmod(recipes.index(present) if present in recipes else len(recipes) // 2, columns)
        places = sorted(range(len(recipes)), key=lambda place: dist(divmod(place, columns), centre))
        return [recipes[place] for place in places]

    def _fail(self, error: Exception) -> None:
        self._problem = describe(error)
        self._show_cells()

    def _stop_or_resume(self) -> None:
        if self._working:
            self._timer.stop()
            self._session.tasks.cancel(_SLOT)
        else:
            self._start()
        self._show_cells()

    def _show_cells(self) -> None:
        clip, present = self._session.clip, self._recipe()
        same_clip = self._results_for and self._results_for[0] is clip
        for recipe, cell in zip(self.recipes, self.grid.cells, strict=True):
            mask, caption = self._results.get(recipe, (None, ""))
            cell.show_mask(
                mask, recipe not in self._results, caption, self._viewport.visible if same_clip else None
            )
            cell.set_current(recipe == present)
        known, total = len(self._results), len(self.recipes)
        hint = "Click a mask to take its values. Zoom in a pane to look closer."
        if not total or (self._problem and known < total and not self._working):
            self.note.setText(self._problem)
        else:
            self.note.setText(hint if known == total else f"{known} of {total} masks. {hint}")
        self.stop.setVisible(known < total)
        self.stop.setText("Stop" if self._working else "Resume")
        self.stop.setAccessibleName(self.stop.text())

    def _choose(self, place: int) -> None:
        experiment, position = self._session.experiment, self._positions[self.panes.currentIndex()]
        if self.recipes[place].name != experiment.panes[position].source.name:
            return
        for parameter in (self.across.parameter, self.down.parameter):
            pane, value = experiment.panes[position], self.recipes[place].params[parameter.name]
            if parameter.slider and pane.driven_by(parameter.slider):
                experiment = experiment.with_slider(parameter.slider, value)
            else:
                experiment = experiment.with_pane(position, pane.with_values({parameter.name: value}))
        self._session.change(experiment)
