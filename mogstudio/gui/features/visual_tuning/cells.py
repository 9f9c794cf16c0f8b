"""The contact sheet's grid of masks, with the values along two of its sides."""

from collections.abc import Callable, Sequence

from PyQt6.QtCore import QRectF, Qt
from PyQt6.QtGui import QPainter, QPaintEvent, QResizeEvent
from PyQt6.QtWidgets import QSizePolicy, QWidget

from mogstudio.gui.common.widgets import plain_tip
from mogstudio.gui.features.visual_tuning.thumbnail import Thumbnail

_GAP = 4


class Cells(QWidget):
    def __init__(self, chosen: Callable[[int], object]) -> None:
        super().__init__()
        self.cells: list[Thumbnail] = []
        """Row by row."""
        self._chosen = chosen
        self._across: Sequence[str] = ()
        self._down: Sequence[str] = ()
        self._aspect = 1.0
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    @property
    def columns(self) -> int:
        return len(self._across) or 1

    def set_grid(self, across: Sequence[str], down: Sequence[str], aspect: float) -> None:
        if (across, down) != (self._across, self._down):
            self._across, self._down = across, down
            for cell in self.cells:
                cell.hide()
                cell.deleteLater()
            names = [f"{top}, {side}" for side in down for top in across]
            self.cells = [self._cell(place, name) for place, name in enumerate(names)]
        self._aspect = aspect
        self._arrange()

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        self._arrange()

    def paintEvent(self, event: QPaintEvent | None) -> None:
        metrics, flags = self.fontMetrics(), Qt.AlignmentFlag
        with QPainter(self) as painter:
            for text, cell in zip(self._across, self.cells, strict=False):
                fits = all(metrics.horizontalAdvance(each) <= cell.width() for each in self._across)
                box = QRectF(cell.x() - _GAP, 0, cell.width() + 2 * _GAP, cell.y() - 2)
                shown = text if fits else text.rpartition(" ")[2]
                painter.drawText(box, flags.AlignHCenter | flags.AlignBottom, shown)
            for text, cell in zip(self._down, self.cells[:: self.columns], strict=True):
                box = QRectF(0, cell.y(), cell.x() - 2 * _GAP, cell.height())
                painter.drawText(box, flags.AlignRight | flags.AlignVCenter, text)

    def _cell(self, place: int, name: str) -> Thumbnail:
        cell = Thumbnail()
        cell.setParent(self)
        cell.setAccessibleName(name)
        cell.setToolTip(plain_tip(name))
        cell.clicked.connect(lambda: self._chosen(place))
        cell.show()
        return cell

    def _arrange(self) -> None:
        if not self.cells:
            return
        metrics, columns, rows = self.fontMetrics(), self.columns, len(self._down)
        left, top = max(map(metrics.horizontalAdvance, self._down)) + 2 * _GAP, metrics.height() + _GAP
        room = (self.width() - left) / columns - _GAP, (self.height() - top) / rows - _GAP
        width = max(int(min(room[0], room[1] * self._aspect)), 1)
        height = max(int(width / self._aspect), 1)
        left += (self.width() - left - columns * (width + _GAP)) // 2
        for place, cell in enumerate(self.cells):
            line, column = divmod(place, columns)
            cell.setGeometry(left + column * (width + _GAP), top + line * (height + _GAP), width, height)
        self.update()
