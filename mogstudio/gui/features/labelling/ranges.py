"""Asks for a range of frames."""

from collections.abc import Callable

from PyQt6.QtWidgets import QDialog, QWidget

from mogstudio.gui.common.widgets import STRETCH, Text, column, dialog_buttons, number_field, row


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
        self.first, self.last = (
            number_field(f"{end} frame", limits[0], limits[-1], here) for end in ("First", "Last")
        )
        self.first.selectAll()
        self.accepted.connect(lambda: then(self._chosen()))
        numbers = row(Text("From frame"), self.first, Text("to"), self.last, STRETCH)
        self.setLayout(
            column(
                numbers,
                Text(note, dim=True, wrap=True),
                dialog_buttons(self, self.accept),
                spacing=10,
                margin=12,
            )
        )
        self.setMinimumWidth(22 * self.fontMetrics().height())

    def _chosen(self) -> range:
        first, last = sorted((self.first.value(), self.last.value()))
        return range(first, last + 1)
