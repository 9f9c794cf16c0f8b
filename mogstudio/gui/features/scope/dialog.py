"""Chooses the part of the clip to work on, how models start, and the memory budget."""

from dataclasses import replace

from PyQt6.QtWidgets import QDialog, QFormLayout, QWidget

from mogstudio.clips.scope import CleanStart, Scope
from mogstudio.clips.scoped import ScopedClip
from mogstudio.errors import InputError
from mogstudio.gui.common.messages import ask_file
from mogstudio.gui.common.widgets import (
    STRETCH,
    Line,
    Text,
    boxed,
    button,
    choice,
    column,
    decimal_field,
    dialog_buttons,
    number_field,
    row,
)
from mogstudio.gui.features.scope.reading_fields import ReadingFields
from mogstudio.gui.opener import Opener
from mogstudio.gui.session import Session
from mogstudio.replay.engine.budget import (
    GIB,
    Panes,
    cache_capacity,
    fitting_scope,
    frames_held,
    least_budget,
)

_STARTS = {
    "The first frame": None,
    "The median of the range": "median",
    "Frames in which nothing moves": "frames",
    "An image or video of the empty scene": "image",
}


def memory_text(clip: ScopedClip, panes: Panes, budget: int) -> str:
    """Empty if the frames fit in the budget."""
    needed = least_budget(clip, panes)
    if needed > budget:
        return f"It streams, and needs {needed / GIB:.1f} GiB: over the budget of {budget / GIB:.3g} GiB."
    if frames_held(clip, cache_capacity(clip, panes, budget)) < len(clip):
        return f"It doesn't fit in {budget / GIB:.3g} GiB, so it streams: sliders and jumps take longer."
    return ""


class ScopeDialog(QDialog):
    def __init__(self, parent: QWidget, session: Session, opener: Opener) -> None:
        super().__init__(parent)
        source = session.source
        assert source is not None
        self._session, self._opener, self._source = session, opener, source
        self.setWindowTitle("Range, size and start")
        numbers = source.number(0), source.number(-1)
        self.first, self.last = number_field("First frame", *numbers), number_field("Last frame", *numbers)
        self.step = number_field("Step between frames", 1, 10_000)
        self.crop = [
            number_field("Crop's left edge", 0, source.width - 1),
            number_field("Crop's top edge", 0, source.height - 1),
            number_field("Crop's width", 1, source.width),
            number_field("Crop's height", 1, source.height),
        ]
        for side, letter in zip(self.crop, "xywh", strict=True):
            side.setPrefix(f"{letter} ")
        self.scale = decimal_field("Working resolution", 1, 100, 1, " %")
        self.memory = decimal_field("Memory budget", 0.5, 1024, 2, " GiB")
        self.memory.setValue(session.budget / GIB)
        self.reading = ReadingFields(source, session.experiment)
        self.reading.background.textChanged.connect(self._update)
        self.start = choice("Start models from", _STARTS, lambda _: self._update())
        self.empty = number_field("First empty frame", *numbers), number_field("Last empty frame", *numbers)
        self.image = Line()
        self.summary = Text(wrap=True)
        self.summary.setMinimumHeight(2 * self.fontMetrics().height() + 4)
        self.buttons = dialog_buttons(self, self._apply)
        self._lay_out()
        self._show(session.experiment.scope)
        for box in (self.first, self.last, self.step, *self.crop, *self.empty, self.scale, self.memory):
            box.valueChanged.connect(self._update)  # type: ignore[attr-defined]

    def _lay_out(self) -> None:
        form = self._form = QFormLayout()
        self._empty_row = boxed(row(self.empty[0], Text("to"), self.empty[1], STRETCH))
        choose = button(
            "Choose…", lambda: ask_file(self, "An image or video of the empty scene", self._set_image)
        )
        self._image_row = boxed(row(choose, self.image))
        form.addRow("Frames", row(self.first, Text("to"), self.last, Text("in steps of"), self.step, STRETCH))
        in_view = button(
            "What is in view", self._crop_to_view, tip="Crop to the part that you have zoomed to."
        )
        in_view.setEnabled(self._session.viewport.zoom > 1)
        form.addRow("Crop", row(*self.crop, in_view))
        form.addRow("Working resolution", row(self.scale, STRETCH))
        self.reading.add_to(form)
        form.addRow("Start models from", row(self.start, STRETCH))
        form.addRow("Empty frames", self._empty_row)
        form.addRow("File", self._image_row)
        form.addRow("Memory budget", row(self.memory, STRETCH))
        whole = button("Whole clip, full size", self._whole_clip)
        fit = button("Fit in memory", self._fit, tip="Lower the resolution, unless the clip has truth.")
        self.setLayout(
            column(form, self.summary, row(whole, fit, STRETCH, self.buttons), spacing=10, margin=12)
        )

    def _show(self, scope: Scope) -> None:
        source, start = self._source, scope.start_from
        self._shown = scope
        self.first.setValue(source.number(source.default_start) if scope.first is None else scope.first)
        self.last.setValue(source.number(-1) if scope.last is None else scope.last)
        self.step.setValue(scope.step)
        for box, value in zip(self.crop, scope.crop or (0, 0, source.width, source.height), strict=True):
            box.setValue(value)
        self.scale.setValue(scope.scale * 100)
        self.start.setCurrentIndex(list(_STARTS.values()).index(start.kind if start else None))
        here = self._session.snapshot().frame or 0
        for box, number in zip(self.empty, (start.first, start.last) if start else (None, None), strict=True):
            box.setValue(here if number is None else number)
        self._set_image((start and start.image) or "")

    def _scope(self) -> Scope:
        source, shown = self._source, self._shown
        first, last, scale = self.first.value(), self.last.value(), self.scale.value()
        x, y, width, height = (box.value() for box in self.crop)
        return replace(
            shown,
            first=None if first == source.number(source.default_start) else first,
            last=None if last == source.number(-1) else last,
            step=self.step.value(),
            crop=None
            if (x, y, width, height) == (0, 0, source.width, source.height)
            else (x, y, width, height),
            scale=shown.scale if scale == round(shown.scale * 100, 1) else scale / 100,
            start_from=self._start_from(),
        )

    def _start_from(self) -> CleanStart | None:
        kind, shown = _STARTS[self.start.currentText()], self._shown.start_from
        if kind == "frames":
            return CleanStart("frames", self.empty[0].value(), self.empty[1].value())
        if kind == "image":
            return CleanStart("image", image=self.image.text())
        if kind == "median":
            return shown if shown and shown.kind == "median" else CleanStart("median")
        return None

    @property
    def _budget(self) -> int:
        return round(self.memory.value() * 1024) * 2**20

    def _update(self) -> bool:
        """Describe the present choice, and say whether it can be used."""
        kind = _STARTS[self.start.currentText()]
        self._form.setRowVisible(self._empty_row, kind == "frames")
        self._form.setRowVisible(self._image_row, kind == "image")
        try:
            clip = ScopedClip(self._source, self._scope())
            self.reading.changes()
        except InputError as error:
            self.summary.setText(str(error))
            return False
        memory = memory_text(clip, self._session.experiment.panes, self._budget) or "It fits in memory."
        self.summary.setText(f"{len(clip):,} frames at {clip.width}×{clip.height}. {memory}")
        return True

    def _set_image(self, path: str) -> None:
        self.image.setText(path)
        self._update()

    def _crop_to_view(self) -> None:
        clip, visible = self._session.clip, self._session.viewport.visible
        if clip and visible and self._update():
            rows, columns = visible
            left, top = map(round, clip.to_source(columns.start, rows.start))
            right, bottom = map(round, clip.to_source(columns.stop, rows.stop))
            self._show(replace(self._scope(), crop=(left, top, right - left, bottom - top)))

    def _whole_clip(self) -> None:
        self._show(Scope(ignore=self._shown.ignore, start_from=self._start_from()))

    def _fit(self) -> None:
        if self._update():
            self._show(
                fitting_scope(self._source, self._scope(), self._session.experiment.panes, self._budget)
            )

    def _apply(self) -> None:
        session = self._session
        if not self._update():
            return
        if session.source and session.source.source == self._source.source:
            if self._budget != session.budget:
                session.settings.setValue("memory", self._budget // 2**20)
                session.set_budget(self._budget)
            session.change(replace(session.experiment, scope=self._scope()))
            if changes := self.reading.changes():
                self._opener.load(replace(session.snapshot(), **changes), in_lesson=self._opener.in_lesson)
        self.accept()
