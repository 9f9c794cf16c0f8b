"""The controls for labelling."""

from collections.abc import Callable
from functools import partial

from PyQt6.QtCore import Qt
from PyQt6.QtGui import QColor, QIcon, QPixmap
from PyQt6.QtWidgets import QMenu, QSlider, QToolButton

from mogstudio.clips.clip import BACKGROUND, FOREGROUND, UNKNOWN
from mogstudio.clips.truth.attach import contains
from mogstudio.common import Progress, counted
from mogstudio.evaluation.painting import FrameLabels
from mogstudio.gui.common.messages import present
from mogstudio.gui.common.widgets import (
    STRETCH,
    Line,
    Text,
    add_item,
    lit_when_checked,
    menu_button,
    row,
    stretched,
)
from mogstudio.gui.features.labelling.frame_queue import SUGGESTING, FrameQueue
from mogstudio.gui.features.labelling.label_editor import BRUSH, COLOURS, ERASER, POLYGON, LabelEditor
from mogstudio.gui.features.labelling.label_sync import LabelSync
from mogstudio.gui.features.labelling.ranges import RangeDialog
from mogstudio.gui.studio import Studio
from mogstudio.gui.tools import POLYGON_HINT, ToolBar

_KINDS = {
    BRUSH: "Paint all that moves, then press Done. Wheel: zoom. Right button: pan. H: hide the paint.",
    POLYGON: POLYGON_HINT,
    ERASER: "Drag to take paint off. Wheel: zoom. Right button: pan. H: hide the paint.",
}
_VALUES = {
    FOREGROUND: ("Foreground", "Paint foreground"),
    BACKGROUND: ("Background", "Paint background"),
    UNKNOWN: ("Ignore", "Paint what to ignore"),
}
_DONE = "Mark the frame as done, or not"
_SIZES = (1, 2, 3, 4, 6, 8, 11, 16, 22, 32, 45, 64, 90, 128, 180, 256, 360)
_ENOUGH_FRAMES = 5


class LabelBar(ToolBar):
    def __init__(self, studio: Studio) -> None:
        super().__init__(studio, "Label frames")
        session, commands = self.session, self.commands
        self.label_sync = label_sync = LabelSync(studio.window, session, studio.opener)
        self.tool = self.label_editor = LabelEditor(session, label_sync, self._refresh)
        self.frame_queue = FrameQueue(session, self._refresh)
        self._new_clip = self._may_suggest = True
        self._scope = session.experiment.scope
        self.size_text, self.state, self.hint, self.progress = (
            Text(),
            Text(bold=True),
            Line(dim=True),
            Text(dim=True),
        )
        self.size_text.setMinimumWidth(self.fontMetrics().horizontalAdvance("Size 000 px"))
        self.brush_size = self._size_slider()
        self._bind()
        kinds = [lit_when_checked(commands.button(kind)) for kind in _KINDS]
        values = [
            _swatch(commands.button(command, name), value) for value, (name, command) in _VALUES.items()
        ]
        self.undo, self.redo = commands.button("Undo"), commands.button("Redo")
        self.done = lit_when_checked(commands.button(_DONE, "✓ Done"))
        self.more = menu_button("More…", self._fill_menu)
        moves = (commands.button(f"{word} frame to label", word) for word in ("Previous", "Next"))
        groups = (kinds, values, (self.size_text, self.brush_size), (self.undo, self.redo))
        tools = row(Text("Label frames", bold=True), *(row(*each, spacing=1) for each in groups), spacing=12)
        frame = row(row(*moves, spacing=1), self.done, self.state, self.hint, self.progress, spacing=12)
        self.lay_out(row(tools, STRETCH, self.more), stretched(frame, 0, 0, 0, 1))
        for signal in (label_sync.changed, session.index_changed, session.playing_changed):
            signal.connect(self._refresh)
        session.clip_changed.connect(self._show_scope)
        label_sync.dropped.connect(self._drop)
        label_sync.reloading.connect(self.label_editor.put_down)

    def _bind(self) -> None:
        editor, size = self.label_editor, self.brush_size
        for kind in _KINDS:
            self.bind(kind, partial(self._set_kind, kind), partial(lambda kind: editor.kind == kind, kind))
        for value, (_, command) in _VALUES.items():
            self.bind(
                command, partial(self._set_value, value), partial(lambda value: editor.value == value, value)
            )
        self.bind("Smaller brush", lambda: size.setValue(size.value() - 1))
        self.bind("Larger brush", lambda: size.setValue(size.value() + 1))
        self.bind("Hide the paint, or show it", editor.peek)
        self.bind(_DONE, self._toggle_done, lambda: editor.page and editor.page.sheet.done)
        self.bind("Next frame to label", partial(self._go, 1))
        self.bind("Previous frame to label", partial(self._go, -1))

    def enter(self) -> None:
        super().enter()
        self.session.set_playing(False)
        if self._new_clip:
            self._new_clip, fitting = False, min(self.label_editor.seen[2:]) / 25
            self.brush_size.setValue(min(range(len(_SIZES)), key=lambda at: abs(_SIZES[at] - fitting)))
        self._may_suggest = True
        self.label_sync.find()
        self._refresh()

    def leave(self) -> None:
        if self.active:
            super().leave()
            self.label_editor.put_down()
            self.session.tasks.cancel(SUGGESTING)

    def _drop(self) -> None:
        self.leave()
        self.frame_queue.suggested, self._new_clip = [], True

    def _show_scope(self) -> None:
        if self._scope != self.session.experiment.scope:
            self._scope, self._may_suggest = self.session.experiment.scope, True
            self.session.tasks.cancel(SUGGESTING)
            self.tool.polygon.cancel()

    def _size_slider(self) -> QSlider:
        def resize(position: int) -> None:
            self.label_editor.size = _SIZES[position]
            self.size_text.setText(f"Size {_SIZES[position]} px")
            self.viewport.marks_changed.emit()

        slider = QSlider(Qt.Orientation.Horizontal)
        slider.setAccessibleName("Brush size")
        slider.setToolTip("The brush's width in the source's pixels ([ and ])")
        slider.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        slider.setRange(0, len(_SIZES) - 1)
        slider.setPageStep(2)
        slider.setFixedWidth(6 * self.fontMetrics().height())
        slider.valueChanged.connect(resize)
        resize(0)
        return slider

    def _set_kind(self, kind: str) -> None:
        self.label_editor.kind = kind
        self.tool.polygon.cancel()
        self._refresh()

    def _set_value(self, value: int) -> None:
        self.label_editor.value, self.tool.polygon.colour = value, COLOURS[value]
        self._set_kind(BRUSH) if self.label_editor.kind == ERASER else self._refresh()

    def _toggle_done(self) -> None:
        self.tool.polygon.close()
        self.label_editor.replace_sheet(
            lambda sheet: sheet.reopened() if sheet.done else sheet.finished(self.label_editor.seen)
        )
        self._refresh()

    def _go(self, direction: int) -> None:
        if book := self.label_sync.book:
            self.session.go_among(self.frame_queue.stops(book.done), direction)
            self.viewport.reset()  # or what moves out of sight would be marked as background

    def _refresh(self) -> None:
        book, clip = self.label_sync.book, self.session.clip
        label_editor, frame_queue = self.label_editor, self.frame_queue
        if not (self.active and book and clip):
            return
        label_editor.follow()
        if self._may_suggest:
            self._may_suggest = False
            if len(frame_queue.stops(book.done)) < _ENOUGH_FRAMES:
                frame_queue.suggest_more(book.done)
        number = clip.number(self.session.index)
        done = book.done.get(number)
        state = {True: "done", False: "not done yet, so it doesn't count", None: "no labels"}[done]
        self.state.setText(
            f"Frame {number}{' (suggested)' if number in frame_queue.suggested else ''}: {state}"
        )
        self.hint.setText(_KINDS[label_editor.kind])
        self.hint.setToolTip(self.hint.text())
        waiting = sum(not book.done.get(each) for each in frame_queue.suggested)
        saved = "NOT SAVED" if book in self.label_sync.failing else "saved" if book.saved else "saving…"
        parts = [
            f"{counted(sum(book.done.values()), 'frame')} done",
            f"{waiting} suggested (N)" if waiting else "",
        ]
        self.progress.setText(
            "  ·  ".join(filter(None, [*parts, saved if book.done or not book.saved else ""]))
        )
        self.commands.refresh()

    def _fill_menu(self, menu: QMenu) -> None:
        book = self.label_sync.book
        if book is None:
            return
        where = f"This clip's labels are saved, as you make them, in {book.folder}"
        add_item(menu, "Suggest more frames", lambda: self.frame_queue.suggest_more(book.done))
        add_item(menu, "Nothing moves in this range…", self._ask_empty_range)
        menu.addSeparator()
        add_item(menu, "Clear this frame", lambda: self.label_editor.replace_sheet(lambda _: book.blank))
        add_item(menu, "Clear a range…", self._ask_range_to_clear).setEnabled(bool(book.done))
        menu.addSeparator()
        add_item(
            menu, "Where are the labels?", partial(self.session.notify, "labels", where), tip=str(book.folder)
        )
        for text, stay in (("Save a copy…", False), ("Keep them in another folder…", True)):
            add_item(menu, text, partial(self.label_sync.save_elsewhere, book, stay)).setEnabled(
                bool(book.done)
            )

    def _ask_range(self, title: str, note: str, then: Callable[[range], object]) -> None:
        clip, book = self.session.clip, self.label_sync.book
        if clip:
            limits, here = range(clip.number(0), clip.number(-1) + 1), clip.number(self.session.index)
            present(
                RangeDialog(
                    self, title, note, limits, here, lambda span: book is self.label_sync.book and then(span)
                )
            )

    def _ask_empty_range(self) -> None:
        note = "These frames will count as all background. Those that have labels or truth keep them."
        self._ask_range("Nothing moves in this range", note, self._mark_empty)

    def _ask_range_to_clear(self) -> None:
        self._ask_range(
            "Clear a range", "Your labels on these frames will go. Undo brings them back.", self._clear
        )

    def _mark_empty(self, span: range) -> None:
        book, base, clip = self.label_sync.book, self.label_sync.base, self.session.clip
        if book and base and clip:
            taken = book.done.keys() | map(base.number, base.truth_indices)
            fresh = [number for number in span if number not in taken and contains(clip.numbers, number)]
            empty = book.blank.finished(self.label_editor.seen)
            self.label_editor.edit(book, base, dict.fromkeys(fresh, book.blank), dict.fromkeys(fresh, empty))
            self.session.say(f"Marked {counted(len(fresh), 'frame')} as empty.")

    def _clear(self, span: range) -> None:
        book, base = self.label_sync.book, self.label_sync.base
        if not (book and base):
            return
        numbers = [number for number in book.done if number in span]

        def read(progress: Progress) -> None:
            for place, number in enumerate(numbers):
                progress(place, len(numbers))
                book.read(number)

        def clear(_: None) -> None:
            if book is self.label_sync.book:
                before: dict[int, FrameLabels] = {number: book.read(number) for number in numbers}
                self.label_editor.edit(book, base, before, dict.fromkeys(numbers, book.blank))

        self.session.tasks.run("Clearing labels", read, clear)


def _swatch(choice: QToolButton, value: int) -> QToolButton:
    colour = QPixmap(10, 10)
    colour.fill(QColor(COLOURS[value]))
    choice.setIcon(QIcon(colour))
    choice.setIconSize(colour.size())
    choice.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    return lit_when_checked(choice)
