"""Every pane's mask at each bookmarked frame, kept in step with the sliders."""

from functools import partial

import cv2
from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QFrame, QScrollArea

from mogstudio.clips.truth.attach import contains
from mogstudio.common import Array, Progress
from mogstudio.experiments.pane_names import pane_colours, pane_titles
from mogstudio.gui.common.widgets import STRETCH, Text, boxed, plain_tip, row
from mogstudio.gui.features.visual_tuning.thumbnail import Thumbnail
from mogstudio.gui.panes.grid import PaneGrid
from mogstudio.gui.session import Session
from mogstudio.replay.sources import MaskSource

_SLOT = "bookmarks"
_LINES = 4
"""A thumbnail's height, in lines of text."""
_KEPT_HEIGHT = 240


def bookmarked(session: Session) -> list[int]:
    """The indices of the bookmarked frames that are in scope."""
    clip, numbers = session.clip, sorted(set(session.experiment.bookmarks))
    return [clip.index(number) for number in numbers if contains(clip.numbers, number)] if clip else []


class Strip(QScrollArea):
    def __init__(self, session: Session, grid: PaneGrid) -> None:
        super().__init__()
        self.thumbnails: dict[tuple[int, int], Thumbnail] = {}
        """By the frame's index and the pane's position."""
        self._session, self._grid = session, grid
        self._masks: dict[tuple[MaskSource, int], Array | None] = {}
        self._built_for: object = None
        self._masks_for: object = None
        self._asked_for: object = None
        self.setAccessibleName("Bookmarks")
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setWidgetResizable(True)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.hide()
        if bar := self.horizontalScrollBar():
            bar.rangeChanged.connect(self._fit_height)
        for signal in (self._session.experiment_changed, grid.shape_changed):
            signal.connect(self._follow)
        for signal in (self._session.progressed, self._session.index_changed):
            signal.connect(self._show_masks)
        self._session.index_changed.connect(self._scroll_to_playhead)

    def _follow(self) -> None:
        session, indices = self._session, bookmarked(self._session)
        clip, frame_masks, panes = session.clip, session.frame_masks(), session.experiment.panes
        if not (clip and frame_masks and indices) or self._grid.solo:
            session.tasks.cancel(_SLOT)
            self._asked_for = self._masks_for = None
            self._set_shown(False)
            return
        if (
            looks := (clip.source, clip.scope, indices, pane_titles(panes), pane_colours(panes))
        ) != self._built_for:
            self._built_for = looks
            self._build(indices)
            self._scroll_to_playhead()
        self._set_shown(True)
        sources = [pane.source for pane in panes]
        if (frames := (session.frames, clip.scope)) != self._masks_for:
            self._masks_for, self._masks = frames, {}
        if (asked := (frames, sources, indices)) != self._asked_for:
            self._asked_for = asked
            kept = self._masks.copy().items()
            masks = self._masks = {key: mask for key, mask in kept if key[0] in sources and key[1] in indices}

            streams = session.streams

            def work(progress: Progress) -> None:
                # In memory, each frame is shown as the replay passes it. Streaming, one run serves them all.
                for batch in [indices] if streams else [[index] for index in indices]:
                    lacking = [each for each in sources if any((each, at) not in masks for at in batch)]
                    frame_masks.wait_for_panes(lacking, batch[-1], progress)
                    for source, index, mask in frame_masks.at(lacking, batch, progress):
                        masks[source, index] = mask if mask is None else _small(mask)

            # A method that fails says so in its own pane.
            session.tasks.run("", work, lambda _: self._show_masks(), failed=lambda error: None, slot=_SLOT)
        self._show_masks()

    def _set_shown(self, shown: bool) -> None:
        if shown == self.isHidden():
            self.setVisible(shown)

    def _build(self, indices: list[int]) -> None:
        clip, panes = self._session.clip, self._session.experiment.panes
        assert clip is not None
        height = round(_LINES * self.fontMetrics().height())
        self.thumbnails, groups = {}, []
        for index in indices:
            group = row(Text(str(clip.number(index)), bold=True), spacing=3)
            for position, (title, colour) in enumerate(
                zip(pane_titles(panes), pane_colours(panes), strict=True)
            ):
                thumbnail = self.thumbnails[index, position] = Thumbnail(colour)
                thumbnail.setFixedSize(max(round(height * clip.width / clip.height), 1), height)
                thumbnail.setAccessibleName(f"Frame {clip.number(index)}, {title}")
                thumbnail.setToolTip(plain_tip(thumbnail.accessibleName()))
                thumbnail.clicked.connect(partial(self._go_to, index))
                group.addWidget(thumbnail)
            groups.append(group)
        layout = row(*groups, STRETCH, spacing=14)
        layout.setContentsMargins(8, 2, 8, 2)
        self.setWidget(boxed(layout))
        layout.activate()
        self._fit_height()

    def _go_to(self, index: int, checked: bool) -> None:
        self._session.go_to(index)

    def _fit_height(self) -> None:
        bar, content = self.horizontalScrollBar(), self.widget()
        if bar and content:
            self.setFixedHeight(content.sizeHint().height() + bar.sizeHint().height() * (bar.maximum() > 0))

    def _scroll_to_playhead(self) -> None:
        if not self._session.playing and (thumbnail := self.thumbnails.get((self._session.index, 0))):
            self.ensureWidgetVisible(thumbnail, thumbnail.width() * len(self._session.experiment.panes), 0)

    def _show_masks(self) -> None:
        panes = self._session.experiment.panes
        if self.isHidden():
            return
        for (index, position), thumbnail in self.thumbnails.items():
            key = panes[min(position, len(panes) - 1)].source, index
            known = key in self._masks
            thumbnail.show_mask(self._masks[key] if known else thumbnail.mask_shown, stale=not known)
            thumbnail.set_current(index == self._session.index)


def _small(mask: Array) -> Array:
    height, width = mask.shape
    if height <= _KEPT_HEIGHT:
        return mask
    size = max(round(width * _KEPT_HEIGHT / height), 1), _KEPT_HEIGHT
    return cv2.resize(mask, size, interpolation=cv2.INTER_AREA)
