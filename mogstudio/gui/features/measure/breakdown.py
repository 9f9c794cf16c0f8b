"""The selected pane's errors by reason. A click on a reason goes to an example of it."""

from PyQt6.QtCore import QModelIndex, QRectF, Qt
from PyQt6.QtGui import QColor, QHideEvent, QKeySequence, QPainter, QShortcut, QShowEvent
from PyQt6.QtWidgets import (
    QHeaderView,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from mogstudio.colours import FALSE_NEGATIVE, FALSE_POSITIVE
from mogstudio.evaluation.error_reasons import Breakdown, ErrorReason, error_breakdown
from mogstudio.gui.common.widgets import Text, column, plain_tip
from mogstudio.gui.jobs import Job
from mogstudio.gui.session import Session

_TITLE = "Errors by reason"
_DATA = Qt.ItemDataRole.UserRole
_HEADINGS = "Pixels", "Share of the errors", "What it means"
_SHARE_COLUMN, _MEANING_COLUMN = 2, 3


class _ShareBar(QStyledItemDelegate):
    def paint(self, painter: QPainter | None, option: QStyleOptionViewItem, index: QModelIndex) -> None:
        if painter and (bar := index.data(_DATA)):
            share, colour = bar
            box = QRectF(option.rect).adjusted(0, 2, 0, -2)
            box.setWidth(box.width() * share)
            painter.fillRect(box, QColor(f"#A0{colour[1:]}"))
        super().paint(painter, option, index)


class ErrorsPage(QWidget):
    """It works only while it is in sight."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.job = Job[Breakdown](session.tasks, self._show, "Finding the errors' reasons")
        self._visit: tuple[ErrorReason | None, int] = None, 0
        self.note, self.table = Text(dim=True, wrap=True), QTreeWidget()
        self._build_table()
        self.setLayout(column(self.table, self.note))
        session.clip_changed.connect(self.job.clear)
        for signal in (session.panes_changed, session.view_changed, session.progressed):
            signal.connect(self._refresh)

    def showEvent(self, event: QShowEvent | None) -> None:
        self._refresh()

    def hideEvent(self, event: QHideEvent | None) -> None:
        self.job.stop()

    def _build_table(self) -> None:
        table, header = self.table, self.table.header()
        assert header is not None
        table.setAccessibleName(_TITLE)
        table.setHeaderLabels(["Reason", *_HEADINGS])
        table.setRootIsDecorated(False)
        table.setItemsExpandable(False)
        table.setIndentation(8)
        table.setStyleSheet("QTreeView::item { padding: 3px 6px }")
        table.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        table.setItemDelegateForColumn(_SHARE_COLUMN, _ShareBar(table))
        table.itemClicked.connect(self._go_to_example)
        for key in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            shortcut = QShortcut(QKeySequence(key), table, context=Qt.ShortcutContext.WidgetShortcut)
            shortcut.activated.connect(lambda: self._go_to_example(table.currentItem()))
        header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)

    def _refresh(self) -> None:
        session, job, pane = self._session, self.job, self._session.selected
        clip, engine, recipe = session.clip, session.engine, pane.recipe if pane else None
        if not self.isVisible():
            return
        if not (clip and engine and pane and recipe and len(clip.truth_indices)):
            job.clear()
            self.table.clear()
            self.note.setText("It needs a clip with ground truth, and a pane with a method. Click that pane.")
            return
        job.ask(
            recipe,
            lambda progress: error_breakdown(engine.cached(clip), recipe, engine.low_priority(progress)),
        )
        self.table.setHeaderLabels([f"Why {pane.title} is wrong", *_HEADINGS])
        self.table.setEnabled(job.current)
        if status := job.status("Counting…"):
            self.note.setText(status)

    def _show(self) -> None:
        self._refresh()
        if (breakdown := self.job.value) is None:
            return
        self._visit = None, 0
        self.table.clear()
        errors, bold = max(sum(breakdown.counts.values()), 1), self.font()
        bold.setBold(True)

        def add(parent: QTreeWidgetItem | None, title: str, count: int, colour: str) -> QTreeWidgetItem:
            item = QTreeWidgetItem(parent, [title, f"{count:,}", f"{count / errors:.0%}"])
            item.setData(_SHARE_COLUMN, _DATA, (count / errors, colour))
            for place in (1, _SHARE_COLUMN):
                item.setTextAlignment(place, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
            return item

        for kind, title, colour in (
            (True, "False positives", FALSE_POSITIVE),
            (False, "Misses", FALSE_NEGATIVE),
        ):
            heading = add(self.table.invisibleRootItem(), title, breakdown.total(kind), colour)
            heading.setFont(0, bold)
            for reason, count in breakdown.counts.items():
                if reason.false_positive == kind:
                    item = add(heading, reason.title, count, colour)
                    item.setData(0, _DATA, reason.name)
                    item.setText(_MEANING_COLUMN, reason.meaning)
                    item.setToolTip(_MEANING_COLUMN, plain_tip(reason.meaning))
        self.table.expandAll()
        self.note.setText("Click a reason to go to an example.")

    def _go_to_example(self, item: QTreeWidgetItem | None) -> None:
        name = item.data(0, _DATA) if item else ""
        if not (name and self.job.value):
            return
        reason = ErrorReason[name]
        if not (examples := self.job.value.examples[reason]):
            self.note.setText("No error has this reason.")
            return
        turn = (self._visit[1] + 1) % len(examples) if self._visit[0] is reason else 0
        self._visit, example = (reason, turn), examples[turn]
        self._session.select(example.x, example.y)
        self._session.go_to(example.index)
        again = " Click again for the next." if len(examples) > 1 else ""
        self.note.setText(f"{reason.meaning} Example {turn + 1} of {len(examples)}.{again}")
