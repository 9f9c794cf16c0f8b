"""Small widgets that the whole window builds from. Each has a name that a screen reader can read."""

import html
from collections.abc import Callable, Iterable
from functools import reduce

from PyQt6.QtCore import QEvent, QObject, QRect, QSize, Qt, QTimer, pyqtSignal
from PyQt6.QtGui import QAction, QColor, QFont, QMouseEvent, QPainter, QPaintEvent, QPalette, QWheelEvent
from PyQt6.QtWidgets import (
    QApplication,
    QBoxLayout,
    QCheckBox,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QDoubleSpinBox,
    QFrame,
    QLabel,
    QLayout,
    QMenu,
    QScrollArea,
    QSizePolicy,
    QSpinBox,
    QTabBar,
    QToolButton,
    QWidget,
)

from mogstudio.colours import BLUE, ON_COLOUR
from mogstudio.gui.common.icons import icon
from mogstudio.methods.parameters import Parameter, Value

STRETCH = None


def plain_tip(text: str) -> str:
    """A tooltip that wraps, and in which users' text stays text."""
    return f"<qt>{html.escape(text)}</qt>" if text else ""


def plain_menu_text(text: str) -> str:
    return text.replace("&", "&&")


def full_label(parameter: Parameter) -> str:
    return " ".join(filter(None, (parameter.label or parameter.name, parameter.symbol)))


def value_text(value: Value) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    return "none" if value is None else value if isinstance(value, str) else f"{value:.10g}"


def score_text(value: float | None, digits: int = 2) -> str:
    return "–" if value is None else f"{value:.{digits}f}"


class Text(QLabel):
    """A label that never reads its text as markup."""

    def __init__(self, text: str = "", *, dim: bool = False, bold: bool = False, wrap: bool = False) -> None:
        super().__init__(text)
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setWordWrap(wrap)
        self.set_dim(dim)
        if bold:
            font = QFont()
            font.setBold(True)
            self.setFont(font)

    def set_dim(self, dim: bool) -> None:
        self.setForegroundRole(QPalette.ColorRole.PlaceholderText if dim else QPalette.ColorRole.WindowText)


class Line(Text):
    """One line that takes the room it gets and ends in an ellipsis, so new text never moves the layout."""

    def __init__(self, text: str = "", *, dim: bool = False, bold: bool = False) -> None:
        super().__init__(text, dim=dim, bold=bold)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._line = text

    def text(self) -> str:
        return self._line

    def setText(self, text: str | None) -> None:
        # QLabel's own would have the whole window laid out again, on every frame.
        if text != self._line:
            self._line = text or ""
            self.setAccessibleName(self._line)
            self.update()

    def sizeHint(self) -> QSize:
        return QSize(0, self.fontMetrics().height())

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def paintEvent(self, event: QPaintEvent | None) -> None:
        shown = self.fontMetrics().elidedText(self._line, Qt.TextElideMode.ElideRight, self.width())
        with QPainter(self) as painter:
            painter.drawText(self.rect(), self.alignment(), shown)


class Header(QWidget):
    """The row at the top of a pane or a plot. It is hardly taller than its text."""

    clicked = pyqtSignal()
    double_clicked = pyqtSignal()

    def __init__(self, *items: QWidget) -> None:
        super().__init__()
        self.row = row(*items, spacing=4)
        self.row.setSizeConstraint(QLayout.SizeConstraint.SetNoConstraint)
        self.setLayout(self.row)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.changeEvent(None)

    def sizeHint(self) -> QSize:
        return QSize(0, self.fontMetrics().height() + 4)

    def changeEvent(self, event: QEvent | None) -> None:
        self.setFixedHeight(self.sizeHint().height())

    def mousePressEvent(self, event: QMouseEvent | None) -> None:
        self.clicked.emit()

    def mouseDoubleClickEvent(self, event: QMouseEvent | None) -> None:
        self.double_clicked.emit()


class Tags(QWidget):
    """Coloured badges that stand for panes."""

    def __init__(self) -> None:
        super().__init__()
        self._tags: list[tuple[str, str]] = []
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)

    def set_tags(self, tags: list[tuple[str, str]], meaning: str) -> None:
        """`tags` are (badge, colour)."""
        if tags != self._tags or meaning != self.accessibleName():
            self._tags = tags
            self.setToolTip(plain_tip(meaning))
            self.setAccessibleName(meaning)
            self.updateGeometry()
            self.update()

    def sizeHint(self) -> QSize:
        return reduce(QRect.united, self._boxes(), QRect()).size()

    def paintEvent(self, event: QPaintEvent | None) -> None:
        font = self.font()
        font.setPixelSize(round(self.fontMetrics().height() * 0.6))
        font.setBold(True)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(font)
            for box, (badge, colour) in zip(self._boxes(), self._tags, strict=True):
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(QColor(colour))
                painter.drawRoundedRect(box, 4, 4)
                painter.setPen(QColor(ON_COLOUR))
                painter.drawText(box, Qt.AlignmentFlag.AlignCenter, badge)

    def _boxes(self) -> list[QRect]:
        side, boxes = self.fontMetrics().height(), list[QRect]()
        for badge, _ in self._tags:
            boxes.append(
                QRect(boxes[-1].right() + 2 if boxes else 0, 0, max(side, len(badge) * side // 2), side)
            )
        return boxes


def button(
    name: str, clicked: Callable[[], object] | None = None, icon_name: str = "", tip: str = ""
) -> QToolButton:
    """It shows the icon if there is one, else its name. A click leaves the keyboard's focus alone."""
    made = QToolButton()
    made.setText(name)
    made.setAccessibleName(name)
    made.setToolTip(plain_tip(tip or (name if icon_name else "")))
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    if icon_name:
        made.setIcon(icon(icon_name))
        made.setAutoRaise(True)
    if clicked:
        made.clicked.connect(lambda: clicked())
    return made


def lit_when_checked(made: QToolButton) -> QToolButton:
    """The style's own pressed look is too faint to tell which one is chosen."""

    def light(checked: bool) -> None:
        palette = QPalette()
        if checked:
            palette.setColor(QPalette.ColorRole.Button, QColor(BLUE))
            palette.setColor(QPalette.ColorRole.ButtonText, QColor("#FFFFFF"))
        made.setPalette(palette)

    made.toggled.connect(light)
    light(made.isChecked())
    return made


def on_show(menu: QMenu, fill: Callable[[QMenu], object]) -> QMenu:
    """Have the menu filled anew each time that it opens."""

    def refill() -> None:
        menu.clear()
        fill(menu)

    menu.setToolTipsVisible(True)
    menu.aboutToShow.connect(refill)
    return menu


def menu_button(name: str, fill: Callable[[QMenu], object], icon_name: str = "") -> QToolButton:
    made = button(name, icon_name=icon_name)
    menu = on_show(QMenu(made), fill)
    made.clicked.connect(lambda: menu.popup(made.mapToGlobal(made.rect().bottomLeft())))
    return made


def flat_menu(name: str, fill: Callable[[QMenu], object]) -> QToolButton:
    """A word with an arrow beside it."""
    made = menu_button(name, fill)
    made.setText(f"{name} ▾")
    made.setAutoRaise(True)
    return made


def add_item(
    menu: QMenu, text: str, chosen: Callable[[], object], checked: bool | None = None, tip: str = ""
) -> QAction:
    """A menu item whose text may be the user's."""
    action = QAction(plain_menu_text(text), menu)
    action.setCheckable(checked is not None)
    action.setChecked(bool(checked))
    action.setToolTip(plain_tip(tip))
    action.triggered.connect(lambda: chosen())
    menu.addAction(action)
    return action


class _Choice(QComboBox):
    def wheelEvent(self, event: QWheelEvent | None) -> None:
        """Scrolling a panel must not change whatever passes under the pointer."""
        if self.hasFocus():
            super().wheelEvent(event)
        elif event:
            event.ignore()


def choice(name: str, options: Iterable[str], chosen: Callable[[int], object]) -> QComboBox:
    """`chosen` hears only of the user's own choices."""
    made = _Choice()
    made.addItems(options)
    made.setAccessibleName(name)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    made.activated.connect(chosen)
    return made


def row(*items: QWidget | QLayout | None, spacing: int = 6, margin: int = 0) -> QBoxLayout:
    return _box(QBoxLayout.Direction.LeftToRight, items, spacing, margin)


def column(*items: QWidget | QLayout | None, spacing: int = 6, margin: int = 0) -> QBoxLayout:
    return _box(QBoxLayout.Direction.TopToBottom, items, spacing, margin)


def _box(
    direction: QBoxLayout.Direction, items: Iterable[QWidget | QLayout | None], spacing: int, margin: int
) -> QBoxLayout:
    box = QBoxLayout(direction)
    box.setSpacing(spacing)
    box.setContentsMargins(margin, margin, margin, margin)
    for item in items:
        if item is STRETCH:
            box.addStretch()
        elif isinstance(item, QLayout):
            box.addLayout(item)
        else:
            box.addWidget(item)
    return box


def discard(widget: QWidget) -> None:
    """It is deleted later, so until then nothing of it may take a click: an open menu outlasts `hide`."""
    if (popup := QApplication.activePopupWidget()) and widget.isAncestorOf(popup.parentWidget()):
        popup.close()
    widget.hide()
    widget.deleteLater()


def clear(layout: QLayout) -> None:
    """Delete its widgets."""
    while item := layout.takeAt(0):
        if widget := item.widget():
            discard(widget)


def stretched(box: QBoxLayout, *shares: int) -> QBoxLayout:
    """Give its items these shares of the spare room."""
    for place, share in enumerate(shares):
        box.setStretch(place, share)
    return box


def number_field(name: str, low: int, high: int, value: int = 0, tip: str = "") -> QSpinBox:
    box = QSpinBox()
    box.setAccessibleName(name)
    box.setToolTip(plain_tip(tip or name))
    box.setRange(low, high)
    box.setValue(value)
    return box


def decimal_field(name: str, low: float, high: float, decimals: int, suffix: str = "") -> QDoubleSpinBox:
    box = QDoubleSpinBox()
    box.setAccessibleName(name)
    box.setDecimals(decimals)
    box.setRange(low, high)
    box.setSuffix(suffix)
    return box


def switch(name: str, toggled: Callable[[], object], tip: str = "") -> QCheckBox:
    box = QCheckBox(name)
    box.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    box.setToolTip(plain_tip(tip))
    box.toggled.connect(lambda: toggled())
    return box


def tabs(name: str, titles: Iterable[str], chosen: Callable[[int], object]) -> QTabBar:
    bar = QTabBar()
    bar.setAccessibleName(name)
    bar.setDrawBase(False)
    bar.setExpanding(False)
    bar.setUsesScrollButtons(False)
    bar.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    for title in titles:
        bar.addTab(title)
    bar.currentChanged.connect(chosen)
    return bar


def dialog_buttons(dialog: QDialog, accept: Callable[[], object], verb: str = "OK") -> QDialogButtonBox:
    buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
    buttons.addButton(verb, QDialogButtonBox.ButtonRole.AcceptRole)
    buttons.accepted.connect(accept)
    buttons.rejected.connect(dialog.reject)
    return buttons


def once(owner: QObject, act: Callable[[], object]) -> QTimer:
    """A timer that acts once each time that it is started."""
    timer = QTimer(owner)
    timer.setSingleShot(True)
    timer.timeout.connect(act)
    return timer


def boxed(layout: QLayout) -> QWidget:
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def scrolled(name: str, content: QWidget | None = None, focus: bool = True) -> QScrollArea:
    """A frameless area, with scroll bars only while its content doesn't fit. `focus` lets Tab reach it."""
    area = QScrollArea()
    area.setAccessibleName(name)
    area.setWidgetResizable(True)
    area.setFrameShape(QFrame.Shape.NoFrame)
    area.setFocusPolicy(Qt.FocusPolicy.TabFocus if focus else Qt.FocusPolicy.NoFocus)
    area.setWidget(content)
    return area
