"""All panes, wrapped into the rows that make their pictures largest."""

import math
from bisect import bisect_left
from collections.abc import Collection, Sequence
from functools import partial
from typing import Literal

import numpy as np
from PyQt6.QtCore import QEvent, QSize, pyqtSignal
from PyQt6.QtGui import QResizeEvent
from PyQt6.QtWidgets import QMenu, QWidget

from mogstudio.clips.clip import Clip
from mogstudio.gui.common.messages import describe
from mogstudio.gui.common.widgets import add_item
from mogstudio.gui.features.panes.card import Card
from mogstudio.gui.features.panes.method_card import MethodCard
from mogstudio.gui.viewport import Viewport
from mogstudio.gui.session import Session

Part = Literal["original", "truth", "methods"]
_GAP = 8
_NARROWEST = 10
"""In line heights: what a title and its scores need, however slim the picture."""
_LEAST_SHARE = 0.7
"""Of its share of the width, a pane takes at least this much."""
_WORTH_A_ROW = 1.15
"""Another row takes height from the inspector, so it has to make the pictures this much wider."""


class PaneGrid(QWidget):
    settings_wanted = pyqtSignal(int)
    shape_changed = pyqtSignal()
    fill_wanted = pyqtSignal(Card)
    pane_clicked = pyqtSignal(int)
    menu_opening = pyqtSignal(QMenu, int)
    """A card's menu, and its place in `cards`."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.viewport = Viewport(self)
        self.original = Card(self.viewport, "Original")
        self.truth = Card(self.viewport, "Ground truth")
        self.methods: list[MethodCard] = []
        self.solo: Card | None = None
        self._presenting = False
        self._only: Collection[Part] | None = None
        self._legends_for: object = None
        self.shows_truth = session.settings.value("truth-pane", True, bool)
        self.truth.menu_opening.connect(lambda menu: add_item(menu, "Hide", partial(self.show_truth, False)))
        for card in self.cards:
            self._adopt(card)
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

    def show_only(self, parts: Collection[Part] | None) -> None:
        """Just these panes, for a lesson's step. None shows all again."""
        self._only = parts
        self.set_solo(self.solo)

    @property
    def is_empty(self) -> bool:
        """Whether a lesson's step needs no pane at all."""
        return self._only is not None and not self._only

    def show_truth(self, shown: bool) -> None:
        self.shows_truth = shown
        self._session.settings.setValue("truth-pane", shown)
        self.set_solo(self.solo)

    @property
    def _views(self) -> list[tuple[str, str]]:
        return [(pane.source.name, pane.view) for pane in self._session.experiment.panes]

    @property
    def _on_show(self) -> list[Card]:
        if self.solo and self.solo in self.cards:
            return [self.solo]
        parts: dict[Part, Sequence[Card]] = {
            "original": [self.original],
            "truth": [self.truth],
            "methods": self.methods,
        }
        wanted = self._only or [part for part in parts if self.shows_truth or part != "truth"]
        return [card for part, cards in parts.items() if part in wanted for card in cards] or [self.original]

    def height_within(self, most: int) -> int:
        """The height that the panes fill, given at most this much."""
        rows, card = self._best_layout(most)
        return rows * (card.height() + _GAP // 2)

    def sizeHint(self) -> QSize:
        return self.minimumSizeHint()

    def minimumSizeHint(self) -> QSize:
        return QSize(200, 100)

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        self._arrange()

    def event(self, event: QEvent | None) -> bool:
        if event is not None and event.type() == QEvent.Type.LayoutRequest:
            self._arrange()
        return super().event(event)

    def _best_layout(self, height: int) -> tuple[int, QSize]:
        """The number of rows, and a card's size."""
        cards, viewport = self._on_show, self.viewport
        aspect = viewport.width * viewport.pixel_aspect / viewport.height
        trim = max(card.trim_height for card in cards)
        narrowest = _NARROWEST * self.fontMetrics().height()

        def room(rows: int) -> float:
            return (self.width() - _GAP) / math.ceil(len(cards) / rows) - _GAP

        def picture_width(rows: int) -> float:
            return max(min(room(rows), (height // rows - _GAP // 2 - trim) * aspect), 1)

        def merit(rows: int) -> float:
            return float(picture_width(rows) / _WORTH_A_ROW**rows * min(room(rows) / narrowest, 1) ** 6)

        rows = max(range(1, len(cards) + 1), key=merit)
        width = picture_width(rows)
        # A canvas that is wider than its picture has room for the title, and shows more when zoomed in.
        wide = max(width, narrowest, room(rows) * _LEAST_SHARE)
        return rows, QSize(
            int(room(rows) if self.solo else min(wide, room(rows))), int(width / aspect) + trim
        )

    def _arrange(self) -> None:
        """Rows differ in length by at most one pane, and are centred."""
        for card in self.cards:
            card.legend.setVisible(self._views == self._legends_for)
        rows, size = self._best_layout(self.height())
        cards, down = self._on_show, size.height() + _GAP // 2
        columns = math.ceil(len(cards) / rows)
        spare = self.width() - columns * size.width()
        across = size.width() + max(_GAP, (spare - size.width() // 2) // max(columns - 1, 1))
        top = (self.height() - rows * down + _GAP // 2) // 2
        for card in self.cards:
            card.setVisible(card in cards)
            card.aside.setHidden(self._presenting)
        for line, members in enumerate(np.array_split(np.arange(len(cards)), rows)):
            left = (self.width() - (len(members) - 1) * across - size.width()) // 2
            for place, position in enumerate(members):
                cards[position].setGeometry(
                    left + place * across, top + line * down, size.width(), size.height()
                )

    def _show_clip(self) -> None:
        if clip := self._session.clip:
            self._fit_to(clip)
            self._session.set_visible(self.viewport.visible)

    def _fit_to(self, clip: Clip) -> None:
        viewport, shape = self.viewport, (clip.width, clip.height, clip.pixel_aspect)
        if shape != (viewport.width, viewport.height, viewport.pixel_aspect):
            viewport.set_size(*shape)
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
        card.canvas.clicked.connect(partial(self.pane_clicked.emit, position))
        self._adopt(card)
        QWidget.setTabOrder(self.cards[-1].canvas, card.menu_button)
        QWidget.setTabOrder(card.menu_button, card.canvas)
        self.methods.append(card)

    def _adopt(self, card: Card) -> None:
        card.setParent(self)
        card.fill_wanted.connect(partial(self.fill_wanted.emit, card))
        card.menu_opening.connect(lambda menu: self.menu_opening.emit(menu, self.cards.index(card)))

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
        self._make_room_for_legends()

    def _make_room_for_legends(self) -> None:
        """All panes get the line, and keep it until a view changes, so that pictures hold still."""
        pictures = (card.canvas.picture for card in self.methods)
        if any(each and (each.legend or each.scale) for each in pictures):
            self._legends_for = self._views
        if (self._views == self._legends_for) == self.original.legend.isHidden():
            self.set_solo(self.solo)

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
            return "No ground truth.\nAdd it with File › Attach truth, or paint it with Tools › Label frames."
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
