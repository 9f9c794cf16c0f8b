"""The list of sliders. The selected pane's come first, and rarer parameters wait under More."""

from collections.abc import Callable, Hashable, Sequence
from functools import partial
from itertools import pairwise

from PyQt6.QtCore import Qt
from PyQt6.QtGui import QShowEvent
from PyQt6.QtWidgets import QWIDGETSIZE_MAX, QMenu, QWidget

from mogstudio.common import counted
from mogstudio.gui.common.widgets import (
    Header,
    Line,
    Text,
    add_item,
    boxed,
    column,
    flat_menu,
    scrolled,
    switch,
)
from mogstudio.gui.features.sliders.editors import Editor
from mogstudio.gui.features.sliders.hints import SliderHints
from mogstudio.gui.features.sliders.presets import fill_presets_menu
from mogstudio.gui.features.sliders.rows import SliderRow
from mogstudio.gui.features.sliders.sliders import (
    SharedSlider,
    Slider,
    is_minor,
    pane_sliders,
    shared_sliders,
)
from mogstudio.gui.jobs import Job
from mogstudio.gui.studio import Studio
from mogstudio.methods.filters import FILTERS
from mogstudio.methods.mixtures.absorption import frames_to_absorb
from mogstudio.methods.parameters import Parameter, Stage, Value
from mogstudio.methods.recipe import Recipe
from mogstudio.methods.registry import find_method, method_names
from mogstudio.replay.subset import exact_on_subsets

_HEADINGS = {
    Stage.MODEL: "Model",
    Stage.REFINE: "After the model",
    Stage.PRE: "Filters on the frames",
    Stage.POST: "Filters on the mask",
}
_LINK_TIP = "The paper runs the methods at different rates. Link them to compare fairly."
_ALONE_TIP = "A slider that you move then leaves the other panes as they are."


class SliderPanel(QWidget):
    """A row lives for as long as it is listed, so a change to the list never interrupts a drag."""

    def __init__(self, studio: Studio) -> None:
        super().__init__()
        self._session = session = studio.session
        self.rows: dict[Hashable, SliderRow] = {}
        """In the order shown."""
        self._items: object = None
        self._rates: list[SharedSlider] = []
        self.link = switch("Link the two rates", self._link, _LINK_TIP)
        self.more = switch("More parameters", self._show)
        self.alone = switch("This pane only", lambda: session.show(alone=self.alone.isChecked()), _ALONE_TIP)
        self.absorption = Text(dim=True, wrap=True)
        self._absorbing: Job[str] = Job(session.tasks, lambda: self.absorption.setText(self._absorbing.value))
        self._headings = {stage: Text(title, bold=True) for stage, title in _HEADINGS.items()}
        menus: dict[str, Callable[[QMenu], None]] = {
            "Presets": partial(fill_presets_menu, self, session),
            "Add method": self._fill_methods,
        }
        for name, fill in menus.items():
            studio.commands.bind_menu(name, fill)
        self._header = Header(self.alone, Line(), *(flat_menu(name, fill) for name, fill in menus.items()))
        self._list = column(spacing=2)
        self._list.setAlignment(Qt.AlignmentFlag.AlignTop)
        self._content = boxed(self._list)
        self._area = scrolled("Sliders", self._content, focus=False)
        self._area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setLayout(column(self._header, self._area, spacing=4))
        self.hints = SliderHints(studio, self.rows.values())
        studio.commands.bind("Next slider", partial(self._choose, 1))
        studio.commands.bind("Previous slider", partial(self._choose, -1))
        for signal in (session.panes_changed, session.view_changed):
            signal.connect(self._show)
        session.display_ready.connect(self._show_notes)
        bar = self._area.verticalScrollBar()
        assert bar is not None
        for moved in (bar.valueChanged, bar.rangeChanged):
            moved.connect(lambda: self.hints.soon.start())
        self._show()

    @property
    def editors(self) -> dict[str, Editor]:
        """By the name of the shared slider, or else by that of the parameter."""
        return {_name(each.slider): each.editor for each in self.rows.values()}

    def showEvent(self, event: QShowEvent | None) -> None:
        self.hints.soon.start()

    def _fill_methods(self, menu: QMenu) -> None:
        session = self._session

        def add(name: str) -> None:
            session.change(session.experiment.with_method(name))
            session.select_pane(len(session.experiment.panes) - 1)

        for method in map(find_method, method_names()):
            add_item(menu, method.title, partial(add, method.name), tip=method.summary)

    def _choose(self, direction: int) -> None:
        """Give the arrow keys to the next slider. The first choice is one that is off its default, if any."""
        editors = [each.editor for each in self.rows.values()][::direction]
        focused = [place for place, editor in enumerate(editors) if editor.control.hasFocus()]
        moved = [place for place, editor in enumerate(editors) if editor.value != editor.parameter.default]
        if editors:
            control = editors[(focused[0] + 1) % len(editors) if focused else min(moved, default=0)].control
            control.setFocus()
            self._area.ensureWidgetVisible(control)

    def _move(self, slider: Slider, value: Value) -> None:
        experiment = self._session.experiment
        for each in self._rates if self.link.isChecked() and slider in self._rates else [slider]:
            experiment = each.moved(experiment, value)
        self._session.change(experiment, f"{slider.positions} {slider.parameter.name}")

    def _link(self) -> None:
        if self.link.isChecked():
            self._move(self._rates[0], self._rates[0].value(self._session.experiment))

    def _show(self) -> None:
        session, view = self._session, self._session.view
        shared = shared_sliders(session.experiment)
        grouped = [each for each in shared if each.group]
        self._rates = [each for each in grouped if each.parameter.name == grouped[0].parameter.name]
        if len({each.value(session.experiment) for each in self._rates}) != 1:
            self.link.setChecked(False)
        self.alone.setChecked(view.alone)
        self._header.setVisible(view.sliders is None and not view.presenting)
        if view.sliders is None:
            items = self._listed(shared)
        else:
            items = [each for each in shared if each.parameter.slider in view.sliders]
        if (listed := (items, session.selected and session.selected.number)) != self._items:
            self._items = listed
            self._lay_out(items)
        for each in self.rows.values():
            each.show_value()
        self._area.setMinimumHeight(0 if view.sliders is None else self._content.sizeHint().height())
        self._area.setMaximumHeight(QWIDGETSIZE_MAX if view.sliders is None else self._area.minimumHeight())
        self._show_notes()

    def _listed(self, shared: list[SharedSlider]) -> list[Slider | QWidget]:
        experiment, position = self._session.experiment, self._session.position
        shared = [] if self._session.view.alone else shared
        own = [each for each in shared if position in each.positions]
        covered = {each.parameter.slider for each in own}
        rest = pane_sliders(experiment, position) if experiment.panes else []
        rest = [each for each in rest if each.parameter.slider not in covered]
        minor = [each for each in rest if is_minor(each, experiment)]
        items: list[Slider | QWidget] = [*own, *(each for each in rest if each not in minor)]
        items += [*(each for each in shared if each not in own), self.more]
        if self.more.isChecked():
            items += [self.link, self.absorption] if self._rates else [self.absorption]
            for stage, heading in self._headings.items():
                if found := [each for each in minor if _section(each.parameter) is stage]:
                    items += [heading, *found]
        return items

    def _lay_out(self, items: Sequence[Slider | QWidget]) -> None:
        old, panes = dict(self.rows), self._session.experiment.panes
        before = [item.widget() for item in iter(lambda: self._list.takeAt(0), None)]
        self.rows.clear()
        widgets: list[QWidget] = []
        for item in items:
            if not isinstance(item, QWidget):
                key = (
                    item.parameter,
                    item.group,
                    None if isinstance(item, SharedSlider) else panes[item.position].number,
                )
                self.rows[key] = old.pop(key) if key in old else SliderRow(item, self._session, self._move)
                self.rows[key].slider, item = item, self.rows[key]
            self._list.addWidget(item)
            item.show()
            widgets.append(item)
        for widget in before:
            if widget and widget not in widgets:
                widget.hide()
        for gone in old.values():
            gone.deleteLater()
        stops = [
            part
            for each in self.rows.values()
            for part in (each.editor.control, each.editor.field, each.reset)
            if part
        ]
        for first, second in pairwise([self.alone, *stops]):
            QWidget.setTabOrder(first, second)
        self.hints.soon.start()

    def _show_notes(self) -> None:
        session, clip = self._session, self._session.clip
        for each in self.rows.values():
            each.show_note(self.more.isChecked())
        # Not before the panes have run, or this would be what compiles their kernels.
        if clip and self.more.isChecked() and session.exact:
            models = [
                (pane.badge, pane.recipe.through(Stage.MODEL))
                for pane in session.experiment.panes
                if pane.recipe
            ]
            fps = clip.fps if clip.timed else None
            self._absorbing.ask((models, fps), lambda _: _absorption_text(models, fps))


def _name(slider: Slider) -> str:
    return slider.parameter.slider if isinstance(slider, SharedSlider) else slider.parameter.name


def _section(parameter: Parameter) -> Stage:
    """A filter that holds state runs with the model, but to the user it is a filter on the frames."""
    is_filter = any(parameter.name == each.name for each in FILTERS)
    return Stage.PRE if parameter.stage is Stage.MODEL and is_filter else parameter.stage


def _absorption_text(models: list[tuple[str, Recipe]], fps: float | None) -> str:
    def wait(recipe: Recipe) -> str:
        if (frames := frames_to_absorb(recipe)) is None:
            return "never"
        return counted(frames, "frame") + (f" ({frames / fps:.1f} s)" if fps else "")

    waits = [
        f"{badge} {wait(recipe)}".replace(" ", "\N{NO-BREAK SPACE}")
        for badge, recipe in models
        if exact_on_subsets(recipe.method) and recipe.method.readable
    ]
    return f"Time to absorb a stopped object: {'; '.join(waits)}." if waits else ""
