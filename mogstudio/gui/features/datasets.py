"""A dataset's clips in a side panel, by category and with thumbnails."""

from collections.abc import Sequence
from functools import partial

import cv2
from PyQt6.QtCore import QSize, Qt
from PyQt6.QtGui import QIcon, QPixmap, QResizeEvent, QShowEvent
from PyQt6.QtWidgets import QTreeWidget, QTreeWidgetItem, QWidget

from mogstudio.clips.datasets.listing import DatasetEntry
from mogstudio.clips.opening import open_clip
from mogstudio.common import Array, counted
from mogstudio.gui.common.marks import as_image
from mogstudio.gui.common.messages import describe
from mogstudio.gui.common.widgets import Header, Line, button, column, plain_tip
from mogstudio.gui.opener import Opener
from mogstudio.gui.session import Session
from mogstudio.gui.studio import Studio

_SLOT = "thumbnail"
_PATH = Qt.ItemDataRole.UserRole


class DatasetPanel(QWidget):
    def __init__(self, studio: Studio) -> None:
        super().__init__()
        self._session = studio.session
        self.title, self.clips = Line(bold=True), _ClipTree(studio.session, studio.opener)
        self._entries: object = None
        hide = button("Hide the clips", partial(studio.commands.run, "Show the dataset's clips"), "close")
        self.setLayout(column(Header(self.title, hide), self.clips, spacing=2))
        self.setFixedWidth(12 * self.fontMetrics().height())
        studio.session.experiment_changed.connect(self._show)

    def _show(self) -> None:
        dataset = self._session.experiment.dataset
        if dataset and dataset.entries != self._entries:
            self._entries = dataset.entries
            self.title.setText(f"{dataset.name}: {counted(len(dataset.entries), 'clip')}")
            self.clips.set_entries(dataset.entries)


class _ClipTree(QTreeWidget):
    """Only the clips in sight are read for their thumbnails, one at a time."""

    def __init__(self, session: Session, opener: Opener) -> None:
        super().__init__()
        self._session, self._opener = session, opener
        self.by_path: dict[str, QTreeWidgetItem] = {}
        self._unread: set[str] = set()
        self._reading = False
        line = self.fontMetrics().height()
        self.setAccessibleName("The dataset's clips")
        self.setHeaderHidden(True)
        self.setIndentation(line // 2)
        self.setVerticalScrollMode(QTreeWidget.ScrollMode.ScrollPerPixel)
        self.itemClicked.connect(self._open)
        self.itemActivated.connect(self._open)
        self.itemCollapsed.connect(self._read_next)
        self.itemExpanded.connect(self._read_next)
        self._session.clip_changed.connect(self._mark_open_clip)

    def set_entries(self, entries: Sequence[DatasetEntry]) -> None:
        self._session.tasks.cancel(_SLOT)
        self.by_path, self._reading = {}, False
        self.clear()
        self.setIconSize(QSize(4, 3) * self.fontMetrics().height())
        blank = QPixmap(self.iconSize())
        blank.fill(self.palette().mid().color())
        placeholder, row_size = QIcon(blank), self.iconSize() + QSize(0, 6)
        groups: dict[str, QTreeWidgetItem] = {}
        for entry in entries:
            if entry.category and entry.category not in groups:
                groups[entry.category] = self._add_group(entry.category)
            item = QTreeWidgetItem(groups.get(entry.category, self), [entry.name])
            item.setData(0, _PATH, str(entry.path))
            item.setIcon(0, placeholder)
            item.setSizeHint(0, row_size)
            self.by_path[str(entry.path)] = item
        self.setRootIsDecorated(bool(groups))
        self.expandAll()
        self._unread = set(self.by_path)
        self._mark_open_clip()
        self._read_next()

    def showEvent(self, event: QShowEvent | None) -> None:
        super().showEvent(event)
        self._read_next()

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        self._read_next()

    def scrollContentsBy(self, across: int, down: int) -> None:
        super().scrollContentsBy(across, down)
        self._read_next()

    def _add_group(self, category: str) -> QTreeWidgetItem:
        group, font = QTreeWidgetItem(self, [category]), self.font()
        font.setBold(True)
        group.setFont(0, font)
        group.setFlags(Qt.ItemFlag.ItemIsEnabled)
        return group

    def _open(self, item: QTreeWidgetItem) -> None:
        if path := item.data(0, _PATH):
            self._opener.open(path)

    def _mark_open_clip(self) -> None:
        self.setCurrentItem(self.by_path.get(self._session.experiment.clip))

    def _read_next(self) -> None:
        item = self.itemAt(0, 0) if self.isVisible() and not self._reading else None
        while item and self.visualItemRect(item).top() < self.height():
            if (path := item.data(0, _PATH)) in self._unread:
                self._reading = True
                work = partial(_thumbnail, path, self.iconSize() * self.devicePixelRatioF())
                show = partial(self._show_thumbnail, path)
                self._session.tasks.run("", work, show, failed=show, slot=_SLOT)
                return
            item = self.itemBelow(item)

    def _show_thumbnail(self, path: str, result: tuple[Array, str] | Exception) -> None:
        item = self.by_path[path]
        if isinstance(result, Exception):
            facts, tip = "can't be read", describe(result)
        else:
            picture = QPixmap.fromImage(as_image(result[0]).copy())
            picture.setDevicePixelRatio(self.devicePixelRatioF())
            thumbnail = QIcon(picture)
            thumbnail.addPixmap(picture, QIcon.Mode.Selected)
            item.setIcon(0, thumbnail)
            facts, tip = result[1], path
        item.setText(0, f"{item.text(0)}\n{facts}")
        item.setToolTip(0, plain_tip(tip))
        self._unread.discard(path)
        self._reading = False
        self._read_next()


def _thumbnail(path: str, box: QSize, progress: object) -> tuple[Array, str]:
    """A BGRA picture that fills the box, and two lines of facts."""
    clip = open_clip(path)
    truths = clip.truth_indices
    # A frame with truth has something to see in it, where the first is often empty or dark.
    frame = clip[int(truths[len(truths) // 2]) if len(truths) else clip.default_start]
    size = QSize(clip.width, clip.height).scaled(box, Qt.AspectRatioMode.KeepAspectRatio)
    size = size.expandedTo(QSize(1, 1))
    small = cv2.resize(frame, (size.width(), size.height()), interpolation=cv2.INTER_AREA)
    across, down = box.width() - size.width(), box.height() - size.height()
    borders = down // 2, down - down // 2, across // 2, across - across // 2
    picture = cv2.cvtColor(cv2.copyMakeBorder(small, *borders, cv2.BORDER_CONSTANT), cv2.COLOR_RGB2BGRA)
    return picture, f"{counted(len(clip), 'frame')}\n{clip.width}×{clip.height}"
