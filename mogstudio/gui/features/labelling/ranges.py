"""Asks for a range of frames."""

from collections.abc import Callable

from PyQt6.QtWidgets import QDialog, QDialogButtonBox, QSpinBox, QWidget

from mogstudio.gui.common.widgets import STRETCH, Text, column, row


class RangeDialog(QDialog):
    def __init__(
        self,
        parent: QWidget,
        title: str,
        note: str,
        limits: range,
        here: int,
        then: Callable[[range], object],
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.first, self.last = QSpinBox(), QSpinBox()
        for box, name, value in ((self.first, "First frame", here), (self.last, "Last frame", here)):
            box.setAccessibleName(name)
            box.setRange(limits[0], limits[-1])
            box.setValue(value)
        self.first.selectAll()
        buttons = QDialogButtonBox(
            QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel
        )
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.accepted.connect(lambda: then(self._chosen()))
        numbers = row(Text("From frame"), self.first, Text("to"), self.last, STRETCH)
        self.setLayout(column(numbers, Text(note, dim=True, wrap=True), buttons, spacing=10, margin=12))
        self.setMinimumWidth(22 * self.fontMetrics().height())

    def _chosen(self) -> range:
        first, last = sorted((self.first.value(), self.last.value()))
        return range(first, last + 1)
