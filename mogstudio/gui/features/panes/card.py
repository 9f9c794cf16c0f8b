"""A pane on screen: a title with its figures, and a canvas."""

from functools import partial

from PyQt6.QtCore import QRectF, QSize, Qt
from PyQt6.QtGui import QPainter, QPaintEvent, QResizeEvent
from PyQt6.QtWidgets import QMenu, QWidget

from mogstudio.gui.canvas import Canvas
from mogstudio.gui.common.marks import draw_key
from mogstudio.gui.common.widgets import (
    Header,
    Line,
    add_item,
    column,
    menu_button,
    on_show,
    plain_tip,
    stretched,
)
from mogstudio.gui.studio import Studio
from mogstudio.gui.view import METHODS

_SPACING = 2
_SCORES = "F 0.00 · clip 0.00 ", "F 0.00 "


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
    def __init__(self, studio: Studio, part: str, title: str = "") -> None:
        super().__init__()
        self._studio, self._session, self.part = studio, studio.session, part
        self.title, self.figures = Line(bold=True), Line(dim=True)
        self.figures.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.canvas = Canvas(studio.session.viewport)
        self.legend = _Legend(self.canvas)
        self.menu_button = menu_button("Pane menu", self._fill_menu, "down")
        self.menu = on_show(QMenu(self), self._fill_menu)
        self._titles, self._figures = [""], [""]
        self.header = Header(self.title, self.figures, self.menu_button)
        self.header.row.setStretchFactor(self.figures, 1)
        self.setLayout(stretched(column(self.header, self.canvas, self.legend, spacing=_SPACING), 0, 1))
        self.set_title(title)
        self.canvas.menu_wanted.connect(self.menu.popup)
        for signal in (self.header.double_clicked, self.canvas.double_clicked):
            signal.connect(self.fill)

    @property
    def trim_height(self) -> int:
        """The height that isn't picture."""
        legend = 0 if self.legend.isHidden() else self.legend.sizeHint().height() + _SPACING
        return legend + self.header.sizeHint().height() + _SPACING

    def fill(self) -> None:
        self._session.fill(self.part)

    def set_title(self, *titles: str) -> None:
        """The first that fits is shown."""
        if list(titles) != self._titles:
            self._titles = list(titles)
            self.title.setToolTip(plain_tip(titles[0]))
            self.canvas.setAccessibleName(f"{titles[0]} picture")
            self.menu_button.setAccessibleName(f"{titles[0]} menu")
            self._fit_header()

    def set_figures(self, *versions: str) -> None:
        """The first that fits beside the title is shown."""
        self._figures = list(versions)
        self._fit_header()

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        self._fit_header()

    def _fill_menu(self, menu: QMenu) -> None:
        add_item(menu, "Fill the pictures' area, or go back", self.fill)
        for name in ("Copy picture", "Save picture…"):
            command = partial(self._studio.commands.run, name, self.part)
            add_item(menu, name, command).setEnabled(self._session.clip is not None)

    def _fit_header(self) -> None:
        room = self.width() - self.header.row.minimumSize().width() + self.title.minimumWidth()
        wide, bold = self.fontMetrics().horizontalAdvance, self.title.fontMetrics().horizontalAdvance
        # Room is kept for scores that have yet to come, so that the title holds still.
        clip = self._session.clip
        scored = self.part == METHODS and clip is not None and len(clip.truth_indices) > 0
        for_both, for_title = (room - wide(scores if scored else "") for scores in _SCORES)
        fitting = [
            each
            for space, titles in ((for_both, self._titles[:2]), (for_title, self._titles))
            for each in titles
            if bold(each) < space
        ]
        title = fitting[0] if fitting else self._titles[-1]
        self.title.setText(title)
        self.title.setFixedWidth(width := max(min(bold(title) + 2, for_title), 0))
        self.figures.setText(next((each for each in self._figures if wide(each) < room - width), ""))
