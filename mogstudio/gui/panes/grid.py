"""All panes, wrapped into the rows that make their pictures largest."""

import math
from bisect import bisect_left

from PyQt6.QtCore import QEvent, QSize, pyqtSignal
from PyQt6.QtGui import QResizeEvent
from PyQt6.QtWidgets import QWidget

from mogstudio.clips.clip import Clip
from mogstudio.gui.common.messages import describe
from mogstudio.gui.panes.card import Card
from mogstudio.gui.panes.method_card import MethodCard
from mogstudio.gui.panes.viewport import Viewport
from mogstudio.gui.session import Session

_GAP = 8
_NARROWEST = 13
"""In line heights: what a title and its scores need, however slim the picture."""
_WORTH_A_ROW = 1.15
"""Another row takes height from the inspector, so it has to make the pictures this much wider."""


class PaneGrid(QWidget):
    settings_wanted = pyqtSignal(int)
    shape_changed = pyqtSignal()
    fill_wanted = pyqtSignal(Card)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.viewport = Viewport(self)
        self.original = Card(self.viewport, "Original")
        self.truth = Card(self.viewport, "Ground truth")
        self.methods: list[MethodCard] = []
        self.solo: Card | None = None
        self._presenting = False
        for card in self.cards:
            card.setParent(self)
        self.viewport.picked.connect(session.select)
        self.viewport.moved.connect(self._viewport_moved)
        session.clip_changed.connect(self._show_clip)
        session.experiment_changed.connect(self._show_experiment)
        session.index_changed.connect(self._show_scene)
        session.display_ready.connect(self._show_scene)
        session.progressed.connect(self._show_progress)
        self._show_experiment()

    @property
    def cards(self) -> list[Card]:
        return [self.original, self.truth, *self.methods]

    def set_solo(self, solo: Card | None) -> None:
        """Show this card alone, as large as it can be; or all of them again."""
        self.solo = solo
        self._arrange()
        self.shape_changed.emit()

    def set_presenting(self, presenting: bool) -> None:
        self._presenting = presenting
        self._arrange()

    @property
    def _on_show(self) -> list[Card]:
        return [self.solo] if self.solo in self.cards and self.solo else self.cards

    def height_within(self, most: int) -> int:
        """The height that the panes fill, given at most this much."""
        columns, card = self._best_layout(most)
        return math.ceil(len(self._on_show) / columns) * (card.height() + _GAP)

    def minimumSizeHint(self) -> QSize:
        return QSize(200, 120)

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        self._arrange()

    def event(self, event: QEvent | None) -> bool:
        if event is not None and event.type() == QEvent.Type.LayoutRequest:
            self._arrange()
        return super().event(event)

    def _best_layout(self, height: int) -> tuple[int, QSize]:
        cards, aspect = self._on_show, self.viewport.width / self.viewport.height
        trim = max(card.trim_height for card in cards)
        narrowest = self.width() if self.solo else _NARROWEST * self.fontMetrics().height()

        def room(columns: int) -> float:
            return (self.width() - _GAP) / columns - _GAP

        def picture_width(columns: int) -> float:
            return min(room(columns), (height / math.ceil(len(cards) / columns) - _GAP - trim) * aspect)

        def merit(columns: int) -> float:
            return float(picture_width(columns) / _WORTH_A_ROW ** math.ceil(len(cards) / columns))

        columns = max(range(1, len(cards) + 1), key=merit)
        width = max(picture_width(columns), 1)
        return columns, QSize(int(max(width, min(narrowest, room(columns)))), round(width / aspect) + trim)

    def _arrange(self) -> None:
        columns, size = self._best_layout(self.height())
        cards, across, down = self._on_show, size.width() + _GAP, size.height() + _GAP
        left = (self.width() - columns * across + _GAP) // 2
        top = (self.height() - math.ceil(len(cards) / columns) * down + _GAP) // 2
        header_height = max(card.header.sizeHint().height() for card in self.methods or cards)
        for card in self.cards:
            card.setVisible(card in cards)
            card.aside.setHidden(self._presenting)
        for position, card in enumerate(cards):
            line, place = divmod(position, columns)
            card.title.setMinimumHeight(header_height)
            card.setGeometry(left + place * across, top + line * down, size.width(), size.height())

    def _show_clip(self) -> None:
        if clip := self._session.clip:
            self._fit_to(clip)
            self._session.set_visible(self.viewport.visible)

    def _fit_to(self, clip: Clip) -> None:
        if (clip.width, clip.height) != (self.viewport.width, self.viewport.height):
            self.viewport.set_size(clip.width, clip.height)
            self._arrange()
            self.shape_changed.emit()

    def _show_experiment(self) -> None:
        session, count = self._session, len(self._session.experiment.panes)
        if count != len(self.methods):
            for card in self.methods[count:]:
                card.hide()
                card.deleteLater()
            del self.methods[count:]
            for position in range(len(self.methods), count):
                self._add_card(position)
            self._arrange()
            self.shape_changed.emit()
        for card in self.methods:
            card.show_pane()
        self.viewport.set_marks(session.pixel, session.pins)

    def _add_card(self, position: int) -> None:
        card = MethodCard(self._session, self.viewport, position)
        card.settings_wanted.connect(self.settings_wanted)
        card.setParent(self)
        QWidget.setTabOrder(self.cards[-1].canvas, card.menu_button)
        QWidget.setTabOrder(card.menu_button, card.canvas)
        self.methods.append(card)

    def _show_scene(self) -> None:
        scene = self._session.display
        if scene is None:
            self.original.canvas.show_picture(None)
            self.truth.canvas.show_picture(None)
        else:
            self._fit_to(scene.order.clip)
            problem = describe(scene.view.error) if scene.view.error else ""
            self.original.canvas.show_picture(scene.original, "" if scene.original else problem)
            self.truth.canvas.show_picture(
                scene.truth, "" if scene.truth else problem or self._no_truth_text()
            )
        for card in self.methods:
            card.show_scene()
        self._show_hint()

    def _show_hint(self) -> None:
        """A first frame's masks are always empty, which a newcomer could take for a fault."""
        session, zoom = self._session, self.viewport.zoom
        waiting = session.clip is not None and session.index == 0 and not session.playing
        self.original.set_figures([f"zoom {zoom:.1f}×" if zoom > 1 else "Press Space to play" * waiting])

    def _no_truth_text(self) -> str:
        clip = self._session.clip
        if clip is None:
            return "A camera has no ground truth."
        if not len(clip.truth_indices):
            return "No ground truth.\nAdd it with File → Attach truth, or paint it with Tools → Label frames."
        following = bisect_left(clip.truth_indices, self._session.index) % len(clip.truth_indices)
        return (
            f"No truth at this frame.\nPress G to go to frame {clip.number(clip.truth_indices[following])}."
        )

    def _show_progress(self) -> None:
        for card in self.methods:
            card.show_progress()

    def _viewport_moved(self) -> None:
        self._show_hint()
        self._session.set_visible(self.viewport.visible)
