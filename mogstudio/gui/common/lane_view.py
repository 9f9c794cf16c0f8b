"""The layout and painting of a plot: lanes above one horizontal axis, in the theme's colours."""

import pyqtgraph as pg
from PyQt6.QtCore import QEvent, QPointF, QRectF, QSize, Qt
from PyQt6.QtGui import (
    QColor,
    QFont,
    QFontMetrics,
    QPainter,
    QPaintEvent,
    QPixmap,
    QResizeEvent,
)
from PyQt6.QtWidgets import QSizePolicy

from mogstudio.gui.common.plot_axis import Axis, Colour
from mogstudio.gui.common.plot_lanes import Lane, faded


class LaneView(pg.GraphicsView):
    """pyqtgraph's picture is kept until `redraw`, so that what `draw_over` adds costs little."""

    margin = 3.5
    """The room for the vertical axes, in line heights."""

    def __init__(self) -> None:
        super().__init__()
        self.lanes: list[Lane] = []
        self.bottom = Axis("bottom")
        self.scene().addItem(self.bottom)
        self.note = ""
        """Shown in place of the plot."""
        self.plot_font, self.line = self.font(), self.fontMetrics().height()
        """The plot's type, and the height of a line of it."""
        self._content: object = None
        self._picture: QPixmap | None = None
        self._styled: object = None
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

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        self._picture = None

    def changeEvent(self, event: QEvent) -> None:
        if event.type() in (QEvent.Type.PaletteChange, QEvent.Type.FontChange):
            self.redraw()

    @property
    def _axes(self) -> list[Axis]:
        return [self.bottom, *(lane.axis for lane in self.lanes)]

    @property
    def _shown(self) -> list[Lane]:
        return [lane for lane in self.lanes if lane.share or lane.lines]

    def _kept_picture(self) -> QPixmap:
        if self._picture is None or self._picture.devicePixelRatio() != self.devicePixelRatioF():
            self._picture = self._render(self.devicePixelRatioF())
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
            self.draw()
            self.scene().prepareForPaint()
            self.scene().render(painter, box, box)
            for lane in self.lanes:
                lane.paint(painter)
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
            lane.show_spans(self.bottom.span)
            lane.axis.place(QRectF(4, lane.box.top(), left - 4, lane.box.height()))
            top = lane.box.bottom()
        self.bottom.place(QRectF(left, top, width, under))
