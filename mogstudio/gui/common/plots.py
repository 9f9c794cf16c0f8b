"""The plot that all plots on screen derive from. Importing pyqtgraph is slow, so import this on first use."""

import pyqtgraph as pg
from PyQt6.QtCore import QEvent, QLineF, QPointF, QRect, QRectF, QSize, Qt
from PyQt6.QtGui import (
    QColor,
    QContextMenuEvent,
    QFont,
    QFontMetrics,
    QHelpEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPixmap,
    QResizeEvent,
    QWheelEvent,
)
from PyQt6.QtWidgets import QMenu, QSizePolicy, QToolTip

from mogstudio.gui.common.glossary_tips import glossary_tip
from mogstudio.gui.common.plot_items import Axis, Colour
from mogstudio.gui.common.plot_lanes import Lane, faded
from mogstudio.gui.common.plot_saving import Columns, add_saving
from mogstudio.gui.common.widgets import add_item, button

_Button, _Modifier = Qt.MouseButton, Qt.KeyboardModifier
_ZOOM_PER_NOTCH = 1.4


class Plot(pg.GraphicsView):
    """Lanes above one horizontal axis, with zoom, pan, a readout under the pointer, and a menu to save it.

    A subclass sets its axes and headings in `prepare`, draws on its lanes in `draw`, and calls `redraw` or
    `set_content` when its data change. pyqtgraph's picture is kept, so that `draw_over` costs little.
    """

    zooms_both = False
    """The wheel zooms both axes, and not only the horizontal one."""
    margin = 3.5
    """The room for the vertical axes, in line heights."""

    def __init__(self, name: str, tip: str = "") -> None:
        super().__init__()
        self.lanes: list[Lane] = []
        self.bottom = Axis("bottom")
        self.scene().addItem(self.bottom)
        self.note = ""
        """Shown in place of the plot."""
        self.final = True
        """Whether it may be copied and saved."""
        self.plot_font, self.line = self.font(), self.fontMetrics().height()
        """The plot's type, and the height of a line of it."""
        self.pointer: QPointF | None = None
        self._tip = tip
        self._content: object = None
        self._picture: QPixmap | None = None
        self._styled: object = None
        self._dragged: tuple[QPointF, Lane | None] | None = None
        self.reset_button = button("Reset zoom", self.reset_zoom, tip="Show everything again (double-click).")
        self.reset_button.setParent(self)
        self.reset_button.hide()
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.setViewportUpdateMode(self.ViewportUpdateMode.NoViewportUpdate)
        self.setCacheMode(self.CacheModeFlag.CacheNone)
        self.setBackground(None)
        self.setAcceptDrops(False)
        self.scene().setItemIndexMethod(self.scene().ItemIndexMethod.NoIndex)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)

    def prepare(self) -> None:
        """Set each axis's `home` and title, and the lanes' headings."""

    def draw(self) -> None:
        """Draw on the lanes, and set any ticks. By now the lanes' sizes and spans are known."""
        raise NotImplementedError

    def draw_over(self, painter: QPainter) -> None:
        """What changes too often to be kept in the picture."""

    def data(self) -> Columns:
        """The numbers behind the plot, by column."""
        raise NotImplementedError

    def readout(self, lane: Lane, x: float, y: float) -> str:
        """The values under the pointer."""
        return f"{self.bottom.title} {x:.4g}\n{lane.axis.title} {y:.4g}"

    def pick(self, lane: Lane, x: float, y: float) -> bool:
        """A click, or a drag from it. Return False to let the drag pan."""
        return False

    def fill_menu(self, menu: QMenu) -> None:
        add_item(menu, "Reset zoom", self.reset_zoom).setEnabled(self.zoomed)
        menu.addSeparator()
        add_saving(menu, self, self.picture, self.data, self.final)

    def add_lane(self, share: float = 1, lines: float = 0) -> Lane:
        """Below the others. With no share and no lines, it is hidden."""
        self.lanes.append(Lane(self.scene(), share, lines))
        return self.lanes[-1]

    @property
    def ink(self) -> QColor:
        return self.palette().text().color()

    @property
    def dim(self) -> QColor:
        return self.palette().placeholderText().color()

    @property
    def paper(self) -> QColor:
        return self.palette().base().color()

    def strong(self, colour: Colour) -> QColor:
        """Darkened on light paper, where a thin line of it would be faint."""
        return QColor(colour).darker(125 if self.paper.lightness() > 128 else 100)

    @property
    def stroke(self) -> float:
        """The width of a line, which grows with the type."""
        return self.line / 8

    @property
    def zoomed(self) -> bool:
        return any(axis.zoom for axis in self._axes)

    def reset_zoom(self) -> None:
        for axis in self._axes:
            axis.zoom = None
        self.redraw()

    def set_content(self, content: object, note: str = "") -> None:
        """The picture is kept for as long as `content` stays equal."""
        if (content, note) != (self._content, self.note):
            self._content, self.note = content, note
            self.redraw()

    def redraw(self) -> None:
        self._picture = None
        self.viewport().update()

    def picture(self, ratio: float = 2) -> QPixmap:
        """As on screen, at `ratio` times the resolution."""
        picture = self._render(ratio)
        with QPainter(picture) as painter:
            self.draw_over(painter)
        return picture

    def place_of(self, x: float, y: float, lane: Lane | None = None) -> QPointF:
        """Where a point of a lane, or of the first, is in the widget."""
        self._kept_picture()
        return (lane or self.lanes[0]).place_of(x, y)

    def sizeHint(self) -> QSize:
        return QSize(20, 8) * self.line

    def minimumSizeHint(self) -> QSize:
        return QSize(0, 0)

    def paintEvent(self, event: QPaintEvent) -> None:
        picture = self._kept_picture()
        with QPainter(self.viewport()) as painter:
            painter.drawPixmap(0, 0, picture)
            if not self.note:
                self.draw_over(painter)
                self._draw_readout(painter)

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        self._picture = None

    def changeEvent(self, event: QEvent) -> None:
        if event.type() in (QEvent.Type.PaletteChange, QEvent.Type.FontChange):
            self.redraw()

    def viewportEvent(self, event: QEvent) -> bool:
        if not isinstance(event, QHelpEvent):
            return super().viewportEvent(event)
        inside = self.note or self._lane_at(QPointF(event.pos()))
        QToolTip.showText(event.globalPos(), "" if inside else self.explanation(), self)
        return True

    def explanation(self) -> str:
        """The tooltip of the headings and axes."""
        words = [axis.title for axis in self._axes] + [lane.heading.toPlainText() for lane in self.lanes]
        hint = "Scroll to zoom, and drag an axis to pan. Right-click to copy or save."
        return glossary_tip(" ".join(words), f"{self._tip} {hint}".strip())

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if not self.note:
            menu = QMenu(self)
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            self.fill_menu(menu)
            menu.popup(event.globalPos())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.note or event.button() == _Button.RightButton:
            return
        place, lane = event.position(), self._lane_at(event.position())
        picks = event.button() == _Button.LeftButton and not event.modifiers() & _Modifier.ShiftModifier
        if not (picks and lane and self.pick(lane, *lane.value_at(place))):
            self._dragged = place, self._lane_beside(place)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.pointer = place = event.position()
        if self._dragged and event.buttons():
            before, lane = self._dragged
            self._dragged = place, lane
            wide, tall = (lane or self._shown[0]).pixel
            self.bottom.move((before.x() - place.x()) * wide)
            if lane:
                lane.axis.move((place.y() - before.y()) * tall)
            self.redraw()
        elif event.buttons() & _Button.LeftButton and not self.note:
            lane = self._lane_beside(place) or self._shown[0]
            self.pick(lane, *lane.value_at(place))
        self.viewport().update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._dragged = None

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.reset_zoom()

    def leaveEvent(self, event: QEvent) -> None:
        self.pointer = None
        self.viewport().update()

    def wheelEvent(self, event: QWheelEvent) -> None:
        """Over a vertical axis, or with Ctrl, it zooms that axis."""
        if self.note:
            return
        self._kept_picture()
        place, turn, beside = event.position(), event.angleDelta(), self._lane_beside(event.position())
        lane, factor = beside or self._shown[0], _ZOOM_PER_NOTCH ** (turn.y() / 120)
        x, y = lane.value_at(place)
        upward = beside and (place.x() < lane.box.left() or event.modifiers() & _Modifier.ControlModifier)
        if upward or (beside and self.zooms_both):
            lane.axis.move(0, factor, y)
        if not upward:
            self.bottom.move(-turn.x() / 2 * lane.pixel[0], factor, x)
        self.redraw()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.text() in ("+", "=", "-"):
            self.bottom.move(0, 0.5 if event.text() == "-" else 2, self._centre())
            self.redraw()
        else:
            event.ignore()

    def _centre(self) -> float:
        return sum(self.bottom.span) / 2

    @property
    def _axes(self) -> list[Axis]:
        return [self.bottom, *(lane.axis for lane in self.lanes)]

    @property
    def _shown(self) -> list[Lane]:
        return [lane for lane in self.lanes if lane.share or lane.lines]

    def _lane_beside(self, place: QPointF) -> Lane | None:
        return next((lane for lane in self._shown if lane.box.top() <= place.y() <= lane.box.bottom()), None)

    def _lane_at(self, place: QPointF) -> Lane | None:
        self._kept_picture()
        return next((lane for lane in self._shown if lane.box.contains(place)), None)

    def _kept_picture(self) -> QPixmap:
        if self._picture is None or self._picture.devicePixelRatio() != self.devicePixelRatioF():
            self._picture = self._render(self.devicePixelRatioF())
            self.reset_button.adjustSize()
            self.reset_button.move(self.width() - self.reset_button.width() - 2, 2)
            self.reset_button.setVisible(self.zoomed and not self.note)
        return self._picture

    def _render(self, ratio: float) -> QPixmap:
        picture, box = QPixmap(self.size() * ratio), QRectF(self.rect())
        picture.setDevicePixelRatio(ratio)
        picture.fill(self.paper)
        if box.isEmpty():
            return picture
        with QPainter(picture) as painter:
            if self.note:
                painter.setPen(self.dim)
                painter.setFont(self.font())
                centred = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(box.adjusted(8, 0, -8, 0), centred, self.note)
                return picture
            self._restyle()
            self.prepare()
            self._lay_out()
            for lane in self.lanes:
                lane.begin(ratio)
            self.draw()
            for lane in self.lanes:
                lane.end()
            self.scene().prepareForPaint()
            self.scene().render(painter, box, box)
        return picture

    def _restyle(self) -> None:
        """The type is a little smaller than the window's, or larger in a plot that has much room."""
        font, usual, rule = QFont(self.font()), self.fontInfo().pixelSize(), self.palette().mid().color()
        roomy = min(self.width() / 48, self.height() / 36) > usual
        font.setPixelSize(round(usual * (1.15 if roomy else 0.92)))
        if (style := (font, self.palette().cacheKey(), len(self.lanes))) == self._styled:
            return
        self._styled, self.plot_font, self.line = style, font, QFontMetrics(font).height()
        for axis in self._axes:
            axis.setPen(rule if axis is self.bottom else faded(rule, 0))
            axis.setTickPen(rule)
            axis.setTextPen(self.dim)
            axis.setStyle(tickFont=font, tickAlpha=255 if axis is self.bottom else 120)
            axis.label.setFont(font)
        for lane in self.lanes:
            lane.font = font
            lane.heading.setFont(font)
            lane.heading.setDefaultTextColor(self.ink)

    def _lay_out(self) -> None:
        """By hand: a graphics layout would settle only after the first paint."""
        line, lanes = self.line, self._shown
        left, gap = round(self.margin * line), line // 2
        width, under = max(self.width() - left - line, 1), round((2.3 if self.bottom.title else 1.4) * line)
        headings = [lane.write_heading(self.width() - 12, self.dim) for lane in lanes]
        fixed = sum(headings) + sum(lane.lines * line + gap for lane in lanes) + under + 5
        free = max(self.height() - fixed, 0) / (sum(lane.share for lane in lanes) or 1)
        top = 3.0
        for lane in self.lanes:
            for item in (lane.view, lane.axis, lane.heading):
                item.setVisible(lane in lanes)
        for lane, heading in zip(lanes, headings, strict=True):
            lane.heading.setPos(8, top)
            top += heading + gap
            lane.box = QRectF(left, round(top), width, max(round(lane.lines * line + lane.share * free), 1))
            lane.view.setGeometry(lane.box)
            lane.view.setRange(xRange=self.bottom.span, yRange=lane.axis.span, padding=0)
            lane.axis.place(QRectF(4, lane.box.top(), left - 4, lane.box.height()))
            top = lane.box.bottom()
        self.bottom.place(QRectF(left, top, width, under))

    def _draw_readout(self, painter: QPainter) -> None:
        place = self.pointer
        if place is None or self._dragged or not (lane := self._lane_at(place)):
            return
        if not (text := self.readout(lane, *lane.value_at(place))):
            return
        painter.setPen(faded(self.ink, 0.4))
        painter.drawLine(QLineF(place.x(), lane.box.top(), place.x(), lane.box.bottom()))
        painter.setFont(self.plot_font)
        wrapped = Qt.TextFlag.TextWordWrap
        box = painter.boundingRect(QRect(0, 0, self.width() - 14, 0), wrapped, text).adjusted(-5, -3, 5, 3)
        x = place.x() + 12 if place.x() + 14 + box.width() < self.width() else place.x() - 12 - box.width()
        box.moveTo(max(round(x), 1), max(min(round(place.y()) + 12, self.height() - box.height() - 2), 1))
        painter.setPen(self.palette().mid().color())
        painter.setBrush(self.palette().toolTipBase())
        painter.drawRect(box)
        painter.setPen(self.palette().toolTipText().color())
        painter.drawText(box.adjusted(5, 3, 0, 0), wrapped, text)
