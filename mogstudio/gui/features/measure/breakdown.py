"""The inspected pane's errors by reason. A click on a reason goes to an example of it."""

from functools import partial

from PyQt6.QtCore import QModelIndex, QRectF, Qt
from PyQt6.QtGui import QColor, QKeySequence, QPainter, QShortcut, QShowEvent
from PyQt6.QtWidgets import (
    QHeaderView,
    QMenu,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from mogstudio.colours import FALSE_NEGATIVE, FALSE_POSITIVE
from mogstudio.errors import InputError
from mogstudio.evaluation.error_reasons import Breakdown, Reason, error_breakdown
from mogstudio.experiments.pane_names import pane_titles, short_title
from mogstudio.gui.common.docks import Dock
from mogstudio.gui.common.menus import Menus
from mogstudio.gui.common.messages import describe
from mogstudio.gui.jobs import Task
from mogstudio.gui.common.widgets import Text, add_item, column, plain_tip
from mogstudio.gui.features.inspector.panel import Inspector
from mogstudio.gui.layout import Layout
from mogstudio.gui.features.panes.grid import PaneGrid
from mogstudio.gui.session import Session

_TITLE = "Errors by reason"
_DATA = Qt.ItemDataRole.UserRole
_SHARE_COLUMN = 2


class _ShareBar(QStyledItemDelegate):
    def paint(self, painter: QPainter | None, option: QStyleOptionViewItem, index: QModelIndex) -> None:
        if painter and (bar := index.data(_DATA)):
            share, colour = bar
            box = QRectF(option.rect).adjusted(0, 2, 0, -2)
            box.setWidth(box.width() * share)
            painter.fillRect(box, QColor(f"#A0{colour[1:]}"))
        super().paint(painter, option, index)


class BreakdownPanel(QWidget):
    """It works only while it is in sight."""

    def __init__(
        self,
        session: Session,
        menus: Menus,
        layout: Layout,
        grid: PaneGrid,
        inspector: Inspector,
        inspector_dock: Dock,
    ) -> None:
        super().__init__()
        self._session, self._grid, self._inspector, self._inspector_dock = (
            session,
            grid,
            inspector,
            inspector_dock,
        )
        self.breakdown: Breakdown | None = None
        self._asked: object = None
        self._task: Task | None = None
        self._visit: tuple[Reason | None, int] = None, 0
        self.note, self.table = Text(dim=True, wrap=True), QTreeWidget()
        self._build_table()
        self.setLayout(column(self.table, self.note, margin=6))
        self.dock = layout.add_dock(Dock(_TITLE, "bottom", 26, available=False))
        self.dock.setWidget(self)
        menus.add("Tools/evaluate", "&Errors by reason…", self.dock.reveal)
        grid.menu_opening.connect(self._add_to_menu)
        for signal in (session.experiment_changed, session.progressed, inspector.methods.currentIndexChanged):
            signal.connect(self._refresh)

    def showEvent(self, event: QShowEvent | None) -> None:
        self._refresh()

    def _build_table(self) -> None:
        table, header = self.table, self.table.header()
        assert header is not None
        table.setAccessibleName(_TITLE)
        table.setHeaderLabels(["Reason", "Pixels", "Share"])
        table.setRootIsDecorated(False)
        table.setItemsExpandable(False)
        table.setIndentation(8)
        table.setItemDelegateForColumn(_SHARE_COLUMN, _ShareBar(table))
        table.itemClicked.connect(self._go_to_example)
        for key in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            shortcut = QShortcut(QKeySequence(key), table, context=Qt.ShortcutContext.WidgetShortcut)
            shortcut.activated.connect(lambda: self._go_to_example(table.currentItem()))
        header.setStretchLastSection(False)
        header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)

    def _add_to_menu(self, menu: QMenu, place: int) -> None:
        position = place - len(self._grid.cards) + len(self._grid.methods)
        if position >= 0 and self._session.experiment.panes[position].recipe:
            add_item(menu, f"{_TITLE}…", partial(self._show_pane, position))

    def _show_pane(self, position: int) -> None:
        self._inspector.show_pane(position)
        self.dock.reveal()

    def _refresh(self) -> None:
        session, position = self._session, self._inspector.position
        clip, replay, panes = session.clip, session.replay, session.experiment.panes
        recipe = panes[position].recipe if position < len(panes) else None
        if self.isVisible() and position < len(panes):
            self.dock.set_heading(f"{_TITLE}: {short_title(pane_titles(panes)[position])}")
        if self._task and self._task.cancelled and self.breakdown is None:
            self.note.setText("Cancelled. Close this panel and open it again to count.")
        if (asked := (replay, clip, recipe) if self.isVisible() else None) == self._asked:
            return
        self._asked, self._task, self.breakdown = asked, None, None
        session.tasks.cancel(_TITLE)
        self.table.setEnabled(False)
        if not (asked and clip and replay and recipe and len(clip.truth_indices)):
            self.table.clear()
            self.note.setText("It needs a clip with ground truth, and a pane with a method. Click that pane.")
            return
        self.note.setText("Counting…")
        self._task = session.tasks.run(
            "Finding the errors' reasons",
            lambda progress: error_breakdown(replay.cached(clip), recipe, replay.low_priority(progress)),
            self._show,
            failed=self._fail,
            slot=_TITLE,
        )

    def _fail(self, error: Exception) -> None:
        self.note.setText(describe(error))
        if not isinstance(error, InputError):
            self._session.fail(error)

    def _show(self, breakdown: Breakdown) -> None:
        self.breakdown, self._visit = breakdown, (None, 0)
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
                    item.setToolTip(0, plain_tip(f"{reason.title}. {reason.meaning}"))
        self.table.expandAll()
        self.table.setEnabled(True)
        self.note.setText("Click a reason to go to an example.")

    def _go_to_example(self, item: QTreeWidgetItem | None) -> None:
        name = item.data(0, _DATA) if item else ""
        if not (name and self.breakdown):
            return
        reason = Reason[name]
        if not (examples := self.breakdown.examples[reason]):
            self.note.setText("No error has this reason.")
            return
        turn = (self._visit[1] + 1) % len(examples) if self._visit[0] is reason else 0
        self._visit, example = (reason, turn), examples[turn]
        self._session.select(example.x, example.y)
        self._session.go_to(example.index)
        self._inspector_dock.reveal()
        again = " Click again for the next." * (len(examples) > 1)
        self.note.setText(f"{reason.meaning} Example {turn + 1} of {len(examples)}.{again}")
