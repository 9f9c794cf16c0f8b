"""Sliders in rows, each with its label, its value and a way back."""

from collections.abc import Hashable, Sequence

from PyQt6.QtCore import Qt, pyqtSignal
from PyQt6.QtWidgets import QGridLayout, QWidget

from mogstudio.experiments.experiment import Experiment
from mogstudio.experiments.pane_names import pane_badges, pane_colours, pane_titles
from mogstudio.gui.common.glossary_tips import glossary_tip
from mogstudio.gui.common.widgets import Line, Tags, Text, boxed, button, row
from mogstudio.gui.controls.editors import Editor, full_label
from mogstudio.gui.controls.sliders import SharedSlider, Slider
from mogstudio.gui.session import Session
from mogstudio.methods.parameters import Value

Heading = tuple[str, int | None]
"""Its text, and the position of the pane whose badge it has."""


def slider_name(slider: Slider) -> str:
    return ", ".join(filter(None, (full_label(slider.parameter), slider.group)))


class SliderRow:
    def __init__(self, slider: Slider, session: Session, parent: "SliderList") -> None:
        self.slider, name = slider, slider_name(slider)
        self.editor = Editor(slider.parameter, name, session, parent)
        self.editor.edited.connect(lambda value: parent.moved.emit(self.slider, value))
        self.label, self.tags = Text(name), Tags()
        self.label.setToolTip(glossary_tip(slider.parameter.symbol, slider.parameter.help))
        follows = slider.parameter.slider and not isinstance(slider, SharedSlider)
        self.reset = button(
            f"Reset {name}",
            lambda: session.change(self.slider.reset(session.experiment)),
            "reset",
            "Follow the shared slider again" if follows else "Back to the default",
        )
        self.reset.setFixedSize(*[self.label.fontMetrics().height() + 5] * 2)
        self.widgets = [self.label, self.editor.control, self.editor.field, self.reset, self.tags]


class SliderList(QWidget):
    """A row lives for as long as it is listed, so a change to the list never interrupts a drag."""

    moved = pyqtSignal(object, object)
    """A `Slider` and its new value."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.rows: dict[Hashable, SliderRow] = {}
        self.editors: dict[str, Editor] = {}
        """By the name of the shared slider; else by that of the parameter, for the first pane with it."""
        self._items: object = None
        self._headings: list[QWidget] = []
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 2, 0)
        self._grid.setVerticalSpacing(2)
        self._grid.setHorizontalSpacing(4)
        self._grid.setColumnStretch(1, 1)
        self._grid.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.moved.connect(self._move)

    def show_items(self, items: Sequence[Slider | Heading | QWidget]) -> None:
        """A widget is a note, which stays its owner's."""
        experiment = self._session.experiment
        listed = items, pane_badges(experiment.panes), pane_colours(experiment.panes)
        if listed != self._items:
            self._items = listed
            self._lay_out(items, experiment)
        for each in self.rows.values():
            each.editor.show_value(each.slider.value(experiment))
            each.reset.setEnabled(each.slider.can_reset(experiment))

    def with_value(self, slider: Slider, value: Value) -> Experiment:
        return slider.moved(self._session.experiment, value)

    def _move(self, slider: Slider, value: Value) -> None:
        self._session.change(self.with_value(slider, value), f"{slider.positions} {slider.parameter.name}")

    def _lay_out(self, items: Sequence[Slider | Heading | QWidget], experiment: Experiment) -> None:
        grid, old, panes = self._grid, self.rows, experiment.panes
        tags = list(zip(pane_badges(panes), pane_colours(panes), strict=True))
        titles = pane_titles(panes)
        placed = [item.widget() for item in iter(lambda: grid.takeAt(0), None)]
        gone, self._headings, self.rows = self._headings, [], {}
        self.editors.clear()
        for line, item in enumerate(items):
            if isinstance(item, QWidget):
                grid.addWidget(item, line, 0, 1, -1)
            elif isinstance(item, tuple):
                self._headings.append(_heading(item[0], [] if item[1] is None else [tags[item[1]]]))
                grid.addWidget(self._headings[-1], line, 0, 1, -1)
            else:
                shared = isinstance(item, SharedSlider)
                key = item.parameter, item.group, None if shared else panes[item.positions[0]].number
                each = self.rows[key] = old.pop(key) if key in old else SliderRow(item, self._session, self)
                each.slider = item
                driven = item.positions if shared and len(panes) > 1 else ()
                each.tags.set_tags(
                    [tags[at] for at in driven], "Drives " + ", ".join(titles[at] for at in driven)
                )
                self.editors.setdefault(item.parameter.slider if shared else item.parameter.name, each.editor)
                self._place(each, line)
        for each in old.values():
            each.editor.deleteLater()
            gone += filter(None, each.widgets)
        for widget in filter(None, placed):
            widget.setVisible(grid.indexOf(widget) >= 0)
        for widget in gone:
            widget.deleteLater()
        for item in items:
            if isinstance(item, QWidget):
                item.show()

    def _place(self, each: SliderRow, line: int) -> None:
        for column, widget in enumerate(each.widgets):
            if widget:
                self._grid.addWidget(
                    widget, line, column, 1, 2 if column == 1 and not each.editor.field else 1
                )


def _heading(text: str, tags: list[tuple[str, str]]) -> QWidget:
    badge = Tags()
    badge.set_tags(tags, text)
    items = row(*[badge] * len(tags), Line(text, bold=True))
    items.setContentsMargins(0, 6, 0, 0)
    items.setStretch(len(tags), 1)
    return boxed(items)
