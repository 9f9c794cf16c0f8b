"""A grid of exact masks with labels along two sides: a sweep at one frame, or the panes at the bookmarks."""

from bisect import bisect_left
from collections.abc import Callable, Container, Sequence
from itertools import product

from PyQt6.QtCore import QRectF, Qt
from PyQt6.QtGui import QHideEvent, QPainter, QPaintEvent, QResizeEvent, QShowEvent
from PyQt6.QtWidgets import QSizePolicy, QWidget

from mogstudio.common import Array, Progress, counted
from mogstudio.evaluation.counting import count_labels
from mogstudio.experiments.pane_names import pane_titles, short_title
from mogstudio.gui.common.widgets import Text, column, discard, score_text, stretched
from mogstudio.gui.features.measure.thumbnail import Thumbnail
from mogstudio.gui.jobs import Job
from mogstudio.gui.session import Session
from mogstudio.replay.engine.masks_at_frames import masks_at
from mogstudio.replay.sources import MaskSource

_GAP = 4
_MOST_BOOKMARKS = 5
_BOOKMARKS_HINT = "B makes one, and J goes to the next. The masks follow the sliders."
_NO_BOOKMARKS = "Press B to bookmark a frame. This page then shows every pane's mask at each bookmark."
Cell = tuple[MaskSource, int]
"""Whose mask, and at which frame's index."""


class MaskSheet(QWidget):
    def __init__(
        self, session: Session, chosen: Callable[[int], object], changed: Callable[[], object]
    ) -> None:
        super().__init__()
        self._session, self._chosen, self._changed = session, chosen, changed
        self.job = Job[None](session.tasks, self._show_masks, "Making the masks")
        self.cells: list[Cell] = []
        self.thumbnails: list[Thumbnail] = []
        """Row by row."""
        self._masks: dict[Cell, tuple[Array | None, str]] = {}
        self._across: Sequence[str] = ()
        self._down: Sequence[str] = ()
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        session.clip_changed.connect(self.forget)
        for signal in (session.progressed, session.viewport.moved):
            signal.connect(self._show_masks)

    def forget(self) -> None:
        self.job.clear()
        self._masks, self.cells = {}, []
        self._label((), ())

    def show_cells(
        self,
        sources: Sequence[MaskSource],
        indices: Sequence[int],
        across: Sequence[str],
        down: Sequence[str],
    ) -> None:
        """Each source at each frame. The masks that still hold are kept."""
        clip, engine, cells = self._session.clip, self._session.engine, list(product(sources, indices))
        assert clip and engine
        self._label(across, down)
        if cells != self.job.asked:
            masks = self._masks = {cell: found for cell, found in self._masks.copy().items() if cell in cells}
            lacking = [source for source in sources if any((source, index) not in masks for index in indices)]

            def work(progress: Progress) -> None:
                for source, index, mask in masks_at(
                    engine, clip, lacking, indices, engine.low_priority(progress)
                ):
                    truth = clip.truth(index)
                    counts = None if mask is None or truth is None else count_labels(mask, truth)
                    masks[source, index] = mask, f"F {score_text(counts.f_measure)}" if counts else ""

            self.cells = cells
            self.job.ask(cells, work)
        self._show_masks()

    def mark(self, cells: Container[Cell]) -> None:
        for cell, thumbnail in zip(self.cells, self.thumbnails, strict=True):
            thumbnail.set_current(cell in cells)

    def status(self) -> str:
        return self.job.status(f"{len(self._masks)} of {len(self.cells)} masks.")

    def hideEvent(self, event: QHideEvent | None) -> None:
        self.job.clear()

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        self._arrange()

    def paintEvent(self, event: QPaintEvent | None) -> None:
        metrics, flags = self.fontMetrics(), Qt.AlignmentFlag
        with QPainter(self) as painter:
            for text, cell in zip(self._across, self.thumbnails, strict=False):
                fits = all(metrics.horizontalAdvance(each) <= cell.width() for each in self._across)
                box = QRectF(cell.x() - _GAP, 0, cell.width() + 2 * _GAP, cell.y() - 2)
                painter.drawText(
                    box, flags.AlignHCenter | flags.AlignBottom, text if fits else text.rpartition(" ")[2]
                )
            for text, cell in zip(self._down, self.thumbnails[:: len(self._across) or 1], strict=True):
                box = QRectF(0, cell.y(), cell.x() - 2 * _GAP, cell.height())
                painter.drawText(box, flags.AlignRight | flags.AlignVCenter, text)

    def _show_masks(self) -> None:
        if self.isVisible():
            for cell, thumbnail in zip(self.cells, self.thumbnails, strict=False):
                mask, caption = self._masks.get(cell, (thumbnail.mask_shown, ""))
                thumbnail.show_mask(mask, cell not in self._masks, caption, self._session.viewport.visible)
            self._changed()

    def _label(self, across: Sequence[str], down: Sequence[str]) -> None:
        if (across, down) == (self._across, self._down):
            return
        self._across, self._down = across, down
        for thumbnail in self.thumbnails:
            discard(thumbnail)
        self.thumbnails = []
        for place, (side, top) in enumerate(product(down, across)):
            self.thumbnails.append(thumbnail := Thumbnail())
            thumbnail.setParent(self)
            thumbnail.setAccessibleName(", ".join(filter(None, (top, side))))
            thumbnail.clicked.connect(lambda _, place=place: self._chosen(place))
            thumbnail.show()
        self._arrange()

    def _arrange(self) -> None:
        self.update()
        if not self.thumbnails:
            return
        metrics, viewport = self.fontMetrics(), self._session.viewport
        columns, rows = len(self._across), len(self._down)
        left, top = max(map(metrics.horizontalAdvance, self._down)) + 2 * _GAP, metrics.height() + _GAP
        room = (self.width() - left) / columns - _GAP, (self.height() - top) / rows - _GAP
        width = max(int(min(room[0], room[1] * viewport.aspect)), 1)
        height = max(int(width / viewport.aspect), 1)
        left += (self.width() - left - columns * (width + _GAP)) // 2
        for place, thumbnail in enumerate(self.thumbnails):
            y, x = divmod(place, columns)
            thumbnail.setGeometry(left + x * (width + _GAP), top + y * (height + _GAP), width, height)


class BookmarksPage(QWidget):
    """Every pane's mask at the bookmarks around the playhead, kept in step with the sliders."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self.note = session, Text(dim=True, wrap=True)
        self.sheet = MaskSheet(session, lambda place: session.go_to(self.sheet.cells[place][1]), self._say)
        self.setLayout(stretched(column(self.sheet, self.note), 1))
        for signal in (session.experiment_changed, session.index_changed):
            signal.connect(self._refresh)

    def showEvent(self, event: QShowEvent | None) -> None:
        self._refresh()

    def _refresh(self) -> None:
        session = self._session
        clip, panes, marked = session.clip, session.experiment.panes, session.bookmarks
        if self.isVisible() and clip and marked and panes:
            first = bisect_left(marked, session.index) - _MOST_BOOKMARKS // 2
            first = max(min(first, len(marked) - _MOST_BOOKMARKS), 0)
            indices, sources = marked[first : first + _MOST_BOOKMARKS], [pane.source for pane in panes]
            frames = [f"frame {clip.number(index)}" for index in indices]
            self.sheet.show_cells(sources, indices, frames, list(map(short_title, pane_titles(panes))))
            self.sheet.mark([(source, session.index) for source in sources])
        else:
            self.sheet.forget()
        # With no masks the note has the page to itself.
        self.sheet.setVisible(bool(marked))
        self.note.setAlignment(Qt.AlignmentFlag.AlignLeft if marked else Qt.AlignmentFlag.AlignCenter)
        self._say()

    def _say(self) -> None:
        count = len(self._session.bookmarks)
        hint = f"{counted(count, 'bookmark')}. {_BOOKMARKS_HINT}"
        self.note.setText(self.sheet.status() or (hint if count else _NO_BOOKMARKS))
