"""The shared sliders in one row, with those that are off their defaults picked out."""

from dataclasses import replace
from functools import partial

from PyQt6.QtCore import QEvent, QObject
from PyQt6.QtGui import QFont, QPainter, QPaintEvent, QPalette, QPen, QShowEvent
from PyQt6.QtWidgets import QWidget

from mogstudio.experiments.experiment import Experiment
from mogstudio.gui.common.glossary_tips import glossary_tip
from mogstudio.gui.common.widgets import Line, column, row
from mogstudio.gui.controls.editors import Editor, full_label, value_text
from mogstudio.gui.controls.sliders import Slider, is_minor, shared_sliders, unshared_sliders
from mogstudio.gui.features.lessons.course import Course
from mogstudio.gui.session import Session
from mogstudio.methods.filters import FILTERS
from mogstudio.methods.parameters import Value

_MOST_SLIDERS = 7


class SliderStrip(QWidget):
    def __init__(self, session: Session, course: Course) -> None:
        super().__init__()
        self._session, self._course = session, course
        self.editors: dict[str, Editor] = {}
        self.labels: dict[str, Line] = {}
        self._sliders: dict[str, Slider] = {}
        self._cells: dict[QWidget, QWidget] = {}
        self._row = row(spacing=2)
        self._row.setContentsMargins(4, 2, 4, 0)
        self.setLayout(self._row)
        session.experiment_changed.connect(self._show_experiment)
        course.changed.connect(self._show_experiment)

    def showEvent(self, event: QShowEvent | None) -> None:
        self._show_experiment()

    def choose(self, direction: int) -> None:
        """Give the arrow keys to the next slider. The first choice is one that the step has moved, if any."""
        editors = list(self.editors.values())[::direction]
        focused = [place for place, editor in enumerate(editors) if editor.control.hasFocus()]
        moved = [place for place, editor in enumerate(editors) if editor.value != editor.parameter.default]
        if editors:
            editors[(focused[0] + 1) % len(editors) if focused else min(moved, default=0)].control.setFocus()

    def eventFilter(self, watched: QObject | None, event: QEvent | None) -> bool:
        if event and event.type() in (QEvent.Type.FocusIn, QEvent.Type.FocusOut):
            self.update()
        return False

    def paintEvent(self, event: QPaintEvent | None) -> None:
        """The usual focus ring can't be seen from the back of a room."""
        if (focused := self.focusWidget()) in self._cells and focused and focused.hasFocus():
            with QPainter(self) as painter:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.setPen(QPen(self.palette().highlight(), 2))
                painter.setBrush(self.palette().base())
                painter.drawRoundedRect(self._cells[focused].geometry().adjusted(0, 1, 0, -1), 5, 5)

    def _move(self, key: str, value: Value) -> None:
        self._session.change(self._sliders[key].moved(self._session.experiment, value), gesture=key)

    def _show_experiment(self) -> None:
        if not self.isVisible():
            return
        experiment = self._session.experiment
        sliders, step = _sliders_of(experiment), self._course.step
        if step and step.show_sliders is not None:
            sliders = {key: slider for key, slider in sliders.items() if key in step.show_sliders}
        if sliders != self._sliders:
            self._sliders = sliders
            self._build()
        for key, slider in sliders.items():
            editor, label = self.editors[key], self.labels[key]
            name = full_label(slider.parameter) if len(sliders) <= 3 and not slider.group else _name(slider)
            editor.show_value(slider.value(experiment))
            label.setText(f"{name} = {value_text(editor.value)}")
            label.setToolTip(glossary_tip(name, slider.parameter.help))
            moved, font = editor.value != editor.parameter.default, QFont()
            font.setBold(moved)
            label.setFont(font)
            label.setForegroundRole(QPalette.ColorRole.Link if moved else QPalette.ColorRole.WindowText)

    def _build(self) -> None:
        for cell in self._cells.values():
            cell.hide()
            cell.deleteLater()
        self.editors, self.labels, self._cells = {}, {}, {}
        for key, slider in self._sliders.items():
            cell = QWidget()
            editor = self.editors[key] = Editor(slider.parameter, _name(slider), self._session, cell)
            editor.edited.connect(partial(self._move, key))
            editor.control.installEventFilter(self)
            self.labels[key], self._cells[editor.control] = Line(), cell
            cell.setLayout(column(self.labels[key], editor.control, spacing=0, margin=4))
            self._row.addWidget(cell, len(_name(slider)) + 7)


def _sliders_of(experiment: Experiment) -> dict[str, Slider]:
    """The shared sliders, and then the methods' others while there is room."""
    shared = shared_sliders(experiment)
    sliders: dict[str, Slider] = {each.parameter.slider: each for each in shared}
    for each in sorted(unshared_sliders(experiment, shared), key=lambda each: is_minor(each, experiment)):
        if each.parameter in FILTERS:
            continue
        badge = experiment.panes[each.position].badge * (len(experiment.panes) > 1)
        sliders[f"{each.position} {each.parameter.name}"] = replace(each, group=badge)
    return dict([pair for pair in sliders.items() if pair[1].parameter.numeric][:_MOST_SLIDERS])


def _name(slider: Slider) -> str:
    """Short enough for large type: "Initial spread V0" becomes "Spread V0"."""
    parameter = slider.parameter
    word = (parameter.label or parameter.name).split()[-1] if parameter.symbol else full_label(parameter)
    if slider.group and parameter.symbol:
        word = slider.group
    elif slider.group:
        word = f"{slider.group} {word}"
    return f"{word[:1].upper()}{word[1:]} {parameter.symbol}".strip()
