"""A table of results on screen, to sort, copy and export."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import Any

from PyQt6.QtCore import QAbstractTableModel, QModelIndex, Qt
from PyQt6.QtGui import QFont, QGuiApplication, QKeyEvent, QKeySequence, QResizeEvent
from PyQt6.QtWidgets import QMenu, QTableView

from mogstudio.common import Row
from mogstudio.experiments.cases import Case
from mogstudio.gui.common.widgets import add_item, plain_tip
from mogstudio.gui.session import Session
from mogstudio.gui.writer import TABLES, Writer
from mogstudio.publishing.exports.text import export_table
from mogstudio.publishing.tables import Table, tab_separated

_Role = Qt.ItemDataRole
_NO_PARENT = QModelIndex()
VIDEO, CATEGORY, OVERALL = range(3)
"""The `level` of a row."""


def fill_copy_menu(session: Session, table: Callable[[], Table], menu: QMenu) -> None:
    def copy(as_text: Callable[[Table], str]) -> None:
        session.copy(as_text(table()), "the table")

    for text, as_text in (
        ("For a spreadsheet", tab_separated),
        ("As LaTeX", Table.latex),
        ("As Markdown", Table.markdown),
    ):
        add_item(menu, text, partial(copy, as_text))


def ask_export(writer: Writer, name: str, table: Table, cases: Sequence[Case], **details: object) -> None:
    writer.export_file(
        "Export the table",
        name,
        TABLES,
        lambda path, force, progress: export_table(table, cases, path, force=force, **details),
    )


class TableView(QTableView):
    """A row with `stale` set is dimmed. Rows with a higher `level`, such as means, stay below the others."""

    def __init__(self, name: str, hidden: Iterable[str] = ()) -> None:
        super().__init__()
        self._whole, self._hidden = Table({}, []), set(hidden)
        self._sorting: tuple[str, bool] | None = None
        self._model = _Model(self)
        self.setModel(self._model)
        self.setAccessibleName(name)
        self.setAlternatingRowColors(True)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        across, down = self.horizontalHeader(), self.verticalHeader()
        assert across is not None and down is not None
        self._header = across
        down.hide()
        down.setDefaultSectionSize(self.fontMetrics().height() + 6)
        across.setHighlightSections(False)
        across.setResizeContentsPrecision(60)
        across.setToolTip("Click a heading to sort, or press Enter in its column.")
        across.sectionClicked.connect(self._sort_by)

    def table(self) -> Table:
        """As it is shown: these columns, in this order of rows."""
        return self._model.table

    def show_table(self, table: Table) -> None:
        self._whole = table
        self._arrange()

    def fill_columns_menu(self, menu: QMenu) -> None:
        def toggle(key: str) -> None:
            self._hidden ^= {key}
            self._arrange()

        for key, heading in self._whole.columns.items():
            shown = key not in self._hidden
            add_item(menu, heading, partial(toggle, key), shown).setEnabled(
                not shown or len(self.table().columns) > 1
            )

    def keyPressEvent(self, event: QKeyEvent | None) -> None:
        assert event is not None
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.currentIndex().isValid():
            self._sort_by(self.currentIndex().column())
        elif event.matches(QKeySequence.StandardKey.Copy):
            QGuiApplication.clipboard().setText(tab_separated(self.table()))  # type: ignore[union-attr]
        else:
            super().keyPressEvent(event)

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        self._fit_columns()

    def _fit_columns(self) -> None:
        """Spare room goes between the columns, less what a scroll bar may need."""
        columns, line = range(self._model.columnCount()), self.fontMetrics().height()
        sorted_by = self._sorting and self._sorting[0]
        # The header's own hint would leave room for the sorting arrow in every column.
        headings = [
            self.fontMetrics().horizontalAdvance(heading) + line // 2 + (line if key == sorted_by else 0)
            for key, heading in self.table().columns.items()
        ]
        needs = [max(self.sizeHintForColumn(each) + line // 3, headings[each]) for each in columns]
        gap = min(max((self.width() - 2 * line - sum(needs)) // max(len(needs), 1), 0), line)
        for each in columns:
            self.setColumnWidth(each, needs[each] + gap)

    def _sort_by(self, column: int) -> None:
        """Numbers begin with the highest and names with A. A second click turns that round."""
        key = list(self.table().columns)[column]
        again = self._sorting and self._sorting[0] == key
        self._sorting = (
            key,
            (not self._sorting[1] if self._sorting and again else not _is_text(self._whole, key)),
        )
        self._arrange()

    def _arrange(self) -> None:
        columns = {key: heading for key, heading in self._whole.columns.items() if key not in self._hidden}
        rows = list(self._whole.rows)
        key, descending = self._sorting or ("", False)
        self._header.setSortIndicatorShown(key in columns)
        if key in columns:
            defined = sorted(
                (row for row in rows if row.get(key) is not None),
                key=lambda row: row[key],
                reverse=descending,
            )
            rows = sorted(
                [*defined, *(row for row in rows if row.get(key) is None)],
                key=lambda row: row.get("level", VIDEO),
            )
        table = replace(self._whole, columns=columns, rows=rows)
        if table != self.table():
            current = self.currentIndex()
            place = current.row(), current.column()
            self._model.show(table)
            self.setCurrentIndex(self._model.index(*place))
        self._fit_columns()
        if key in columns:
            order = Qt.SortOrder.DescendingOrder if descending else Qt.SortOrder.AscendingOrder
            self._header.setSortIndicator(list(columns).index(key), order)


def _is_text(table: Table, key: str) -> bool:
    return any(isinstance(row.get(key), str) for row in table.rows)


class _Model(QAbstractTableModel):
    def __init__(self, parent: QTableView) -> None:
        super().__init__(parent)
        self.show(Table({}, []))

    def show(self, table: Table) -> None:
        self.beginResetModel()
        self.table, self._keys = table, list(table.columns)
        sides = Qt.AlignmentFlag.AlignRight, Qt.AlignmentFlag.AlignLeft
        texts = [_is_text(table, key) for key in self._keys]
        self._alignments = [sides[text] | Qt.AlignmentFlag.AlignVCenter for text in texts]
        # Text would otherwise touch the right-aligned number before it.
        self._indents = [
            "\N{EM SPACE}" if text and not before else "" for before, text in pairwise([True, *texts])
        ]
        self.endResetModel()

    def rowCount(self, parent: QModelIndex = _NO_PARENT) -> int:
        return 0 if parent.isValid() else len(self.table.rows)

    def columnCount(self, parent: QModelIndex = _NO_PARENT) -> int:
        return 0 if parent.isValid() else len(self._keys)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole) -> Any:
        if orientation != Qt.Orientation.Horizontal or section >= len(self._keys):
            return None
        if role == _Role.TextAlignmentRole:
            return self._alignments[section]
        heading = self._indents[section] + self.table.columns[self._keys[section]]
        return heading if role == _Role.DisplayRole else None

    def data(self, index: QModelIndex, role: int = _Role.DisplayRole) -> Any:
        row, key = self.table.rows[index.row()], self._keys[index.column()]
        if role == _Role.DisplayRole:
            return self._indents[index.column()] + _cell_text(row, key)
        if role == _Role.TextAlignmentRole:
            return self._alignments[index.column()]
        if role == _Role.ToolTipRole:
            return plain_tip("Out of date" if row.get("stale") else str(row.get(key) or ""))
        if role == _Role.ForegroundRole and row.get("stale"):
            return QGuiApplication.palette().placeholderText()
        if role == _Role.FontRole:
            font = QFont()
            font.setItalic(bool(row.get("stale")))
            font.setBold(row.get("level") == OVERALL)
            return font
        return None


def _cell_text(row: Row, key: str) -> str:
    value = row.get(key, "")
    if isinstance(value, float):
        return f"{value:.4f}"
    return "–" if value is None else f"{value:,}" if isinstance(value, int) else str(value)
