"""A pane on screen: a title, a canvas, and a line of figures."""

from PyQt6.QtCore import Qt
from PyQt6.QtGui import QResizeEvent
from PyQt6.QtWidgets import QSizePolicy, QWidget

from mogstudio.gui.common.widgets import Line, column, plain_tip, row
from mogstudio.gui.panes.canvas import Canvas
from mogstudio.gui.panes.viewport import Viewport

_SPACING = 3
_MARGIN = 12
_APART = "  "


class Card(QWidget):
    def __init__(self, viewport: Viewport, title: str) -> None:
        super().__init__()
        self.title = Line(bold=True)
        self.canvas = Canvas(viewport)
        self.figures = Line()
        self.aside = Line(dim=True)
        self.aside.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Preferred)
        self.aside.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self._figures: list[str] = []
        self.header = row(self.title, spacing=5)
        self.header.setStretch(0, 1)
        self.footer = row(self.figures, self.aside, spacing=0)
        self.footer.setContentsMargins(0, 0, _MARGIN, 0)
        self.footer.setStretch(0, 1)
        layout = column(self.header, self.canvas, self.footer, spacing=_SPACING)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        self.set_title(title)

    @property
    def trim_height(self) -> int:
        """The height that isn't picture."""
        return self.header.sizeHint().height() + self.footer.sizeHint().height() + 2 * _SPACING

    def set_title(self, title: str) -> None:
        if title != self.title.text():
            self.title.setText(title)
            self.title.setToolTip(plain_tip(title))
            self.canvas.setAccessibleName(f"{title} picture")

    def set_figures(self, figures: list[str]) -> None:
        """The last matters most, and stays when there isn't room for all."""
        self._figures = figures
        self._fit_footer()

    def set_aside(self, text: str) -> None:
        self.aside.setText(text)
        self._fit_footer()

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        self._fit_footer()

    def _fit_footer(self) -> None:
        advance = self.fontMetrics().horizontalAdvance
        aside = advance(f" {self.aside.text()} ") if self.aside.text() and not self.aside.isHidden() else 0
        self.aside.setFixedWidth(aside)
        text = _APART.join(self._figures)
        self.figures.setText(
            text if advance(text) <= self.width() - aside - _MARGIN else "".join(self._figures[-1:])
        )
