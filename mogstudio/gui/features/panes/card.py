"""A pane on screen: a title, a canvas, and a line of figures."""

from PyQt6.QtCore import QRectF, QSize, Qt, pyqtSignal
from PyQt6.QtGui import QFont, QFontMetrics, QPainter, QPaintEvent, QResizeEvent
from PyQt6.QtWidgets import QMenu, QSizePolicy, QWidget

from mogstudio.experiments.pane_names import short_title
from mogstudio.gui.common.widgets import (
    Header,
    Line,
    add_item,
    button,
    column,
    on_show,
    plain_tip,
    row,
)
from mogstudio.gui.features.panes.canvas import Canvas
from mogstudio.gui.common.marks import draw_key
from mogstudio.gui.viewport import Viewport

_SPACING = 2
_MARGIN = 6
_APART = "  "
_STRETCHES = (100, 90, 82, 75, 70)
"""In percent: a title is set narrower before it is cut short."""


class _Legend(QWidget):
    """Below the picture, where it covers nothing."""

    def __init__(self, canvas: Canvas) -> None:
        super().__init__()
        self._canvas = canvas
        canvas.picture_changed.connect(self.update)
        self.hide()

    def sizeHint(self) -> QSize:
        return QSize(0, self.fontMetrics().height())

    def paintEvent(self, event: QPaintEvent | None) -> None:
        if picture := self._canvas.picture:
            with QPainter(self) as painter:
                draw_key(painter, QRectF(self.rect()), picture, self.palette().windowText().color())


class Card(QWidget):
    fill_wanted = pyqtSignal()
    menu_opening = pyqtSignal(QMenu)

    def __init__(self, viewport: Viewport, title: str) -> None:
        super().__init__()
        self.title = Line(bold=True)
        self.differences = Line()
        self.canvas = Canvas(viewport)
        self.legend = _Legend(self.canvas)
        self.figures = Line()
        self.aside = Line(dim=True)
        for line in (self.differences, self.aside):
            line.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Preferred)
            line.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.menu_button = button("Pane menu", self._open_menu, "down")
        self.menu = on_show(QMenu(self.menu_button), self._fill_menu)
        self.canvas.menu_wanted.connect(self.menu.popup)
        self.menu_button.setFixedSize(*[self.fontMetrics().height() + 5] * 2)
        self._title = ""
        self._figures: list[str] = []
        self.header = Header(row(self.title, self.differences, self.menu_button, spacing=3))
        self.header.row.setStretch(0, 1)
        self.footer = row(self.figures, self.aside, spacing=0)
        self.footer.setContentsMargins(0, 0, _MARGIN, 0)
        self.footer.setStretch(0, 1)
        layout = column(self.header, self.canvas, self.legend, self.footer, spacing=_SPACING)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        self.set_title(title)
        self.header.double_clicked.connect(self.fill_wanted)
        self.canvas.double_clicked.connect(self.fill_wanted)

    @property
    def trim_height(self) -> int:
        """The height that isn't picture."""
        legend = 0 if self.legend.isHidden() else self.legend.sizeHint().height() + _SPACING
        return legend + self.header.sizeHint().height() + self.footer.sizeHint().height() + 2 * _SPACING

    def set_title(self, title: str, differences: str = "") -> None:
        """`differences` are the values that tell this pane from others of its method."""
        if (title, differences) != (self._title, self.differences.text()):
            self._title = title
            self.differences.setText(differences)
            self.header.setToolTip(plain_tip(", ".join(filter(None, (title, differences)))))
            self.canvas.setAccessibleName(f"{title} picture")
            self.menu_button.setAccessibleName(f"{title} menu")
            self._fit_header()

    def set_figures(self, figures: list[str]) -> None:
        """The last matters most, and stays when there isn't room for all."""
        self._figures = figures
        self._fit_footer()

    def set_aside(self, text: str) -> None:
        self.aside.setText(text)
        self._fit_footer()

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        self._fit_header()
        self._fit_footer()

    def _open_menu(self) -> None:
        self.menu.popup(self.menu_button.mapToGlobal(self.menu_button.rect().bottomLeft()))

    def _fill_menu(self, menu: QMenu) -> None:
        add_item(menu, "Fill the window, or go back", self.fill_wanted.emit)
        self.menu_opening.emit(menu)

    def _fit_header(self) -> None:
        """What differs comes before the title, which the badge stands for."""
        room = self.width() - self.header.row.minimumSize().width() + self.differences.minimumWidth()
        wanted = self.fontMetrics().horizontalAdvance(self.differences.text())
        self.differences.setFixedWidth(max(min(wanted + 2 * bool(wanted), room), 0))
        room -= self.differences.width() + 1
        font, short = self.title.font(), short_title(self._title)
        for text, stretch in [(self._title, 100), *((short, each) for each in _STRETCHES)]:
            font.setStretch(stretch)
            if QFontMetrics(font).horizontalAdvance(text) < room:
                break
        if stretch != (self.title.font().stretch() or 100):
            own = QFont()  # only these two are set, so its size still follows the window's
            own.setBold(True)
            own.setStretch(stretch)
            self.title.setFont(own)
        self.title.setText(text)

    def _fit_footer(self) -> None:
        advance = self.fontMetrics().horizontalAdvance
        aside = advance(f" {self.aside.text()} ") if self.aside.text() and not self.aside.isHidden() else 0
        self.aside.setFixedWidth(aside)
        text = _APART.join(self._figures)
        self.figures.setText(
            text if advance(text) < self.width() - aside - _MARGIN - 1 else "".join(self._figures[-1:])
        )
