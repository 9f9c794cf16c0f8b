"""A chart that is painted once and then copied, and one whose playhead moves over that copy."""

import math
from bisect import bisect_left

from PyQt6.QtCore import QEvent, QPointF, QRect, QRectF, QSize, Qt, pyqtSignal
from PyQt6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPixmap, QWheelEvent
from PyQt6.QtWidgets import QSizePolicy, QWidget

from mogstudio.clips.scoped import ScopedClip
from mogstudio.gui.common.widgets import plain_tip
from mogstudio.gui.inspector.drawing import CENTRE, Scale, Sheet

_FEWEST_FRAMES = 20
_PLAYHEAD_REACH = 8


class Chart(QWidget):
    def __init__(self, name: str, tip: str) -> None:
        super().__init__()
        self.note = ""
        """Shown in place of the chart."""
        self._content: object = None
        self._picture: QPixmap | None = None
        self.setAccessibleName(name)
        self.setToolTip(plain_tip(tip))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)

    def draw(self, sheet: Sheet, box: QRectF) -> None:
        raise NotImplementedError

    def draw_over(self, sheet: Sheet) -> None:
        """What changes too often to be kept in the picture."""

    def set_content(self, content: object, note: str = "") -> None:
        """The picture is kept for as long as `content` stays equal."""
        if (content, note) != (self._content, self.note):
            self._content, self.note = content, note
            self.redraw()

    def redraw(self) -> None:
        self._picture = None
        self.update()

    def changeEvent(self, event: QEvent | None) -> None:
        if event and event.type() in (QEvent.Type.PaletteChange, QEvent.Type.FontChange):
            self.redraw()

    def paintEvent(self, event: QPaintEvent | None) -> None:
        size = self.size() * self.devicePixelRatioF()
        if self._picture is None or self._picture.size() != size:
            self._picture = self._painted(size)
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, self._picture)
            if not self.note:
                self.draw_over(Sheet(painter, self.palette(), self.font()))

    def _painted(self, size: QSize) -> QPixmap:
        picture = QPixmap(size)
        picture.setDevicePixelRatio(self.devicePixelRatioF())
        picture.fill(self.palette().base().color())
        with QPainter(picture) as painter:
            sheet, box = (
                Sheet(painter, self.palette(), self.font()),
                QRectF(self.rect()).adjusted(8, 4, -10, -3),
            )
            if self.note:
                sheet.text(box, self.note, CENTRE | Qt.TextFlag.TextWordWrap)
            elif self._content is not None:
                self.draw(sheet, box)
        return picture


class TimeChart(Chart):
    """Frames run across. A click or a drag seeks, and the wheel or + and − zoom."""

    sought = pyqtSignal(int)

    def __init__(self, name: str, tip: str) -> None:
        super().__init__(name, f"{tip} Click to go to a frame, and scroll to zoom.")
        self.clip: ScopedClip | None = None
        self.index = 0
        self.frames = range(1)
        """Those in sight."""
        self.across = Scale(0, 1, 0, 1)
        self.lanes: list[QRectF] = []
        """Where the playhead is drawn."""
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def set_clip(self, clip: ScopedClip | None) -> None:
        if clip and clip is not self.clip:
            self.frames = range(len(clip))
            self.redraw()
        self.clip = clip

    def set_index(self, index: int) -> None:
        if index == self.index:
            return
        self._update_playhead()
        self.index = index
        self._update_playhead()
        if index not in self.frames:
            self._show(index - len(self.frames) // 8, len(self.frames))

    def draw_axis(self, sheet: Sheet, plot: QRectF) -> None:
        """Set `across` to span the plot, and number the frames below it."""
        assert self.clip is not None
        frames, numbers = self.frames, self.clip.numbers
        self.lanes = [plot]
        self.across = Scale(frames[0] - 0.5, frames[-1] + 0.5, plot.left(), plot.right())
        numbered = Scale(numbers[frames[0]], numbers[frames[-1]], plot.left(), plot.right())
        ticks = numbered.ticks(sheet.width_of(str(numbered.high)) + 2 * sheet.line)
        places = [bisect_left(numbers, tick) for tick in ticks]
        room = sheet.width_of(str(numbered.high)) / 2
        places = [place for place in places if self.across(place) + room < self.width()]
        sheet.bottom_axis(plot.bottom(), self.across, [(place, numbers[place]) for place in places])

    def draw_over(self, sheet: Sheet) -> None:
        x, colour = round(float(self.across(self.index))), self.palette().highlight().color()
        reach = 1 if self.hasFocus() else 0
        for lane in self.lanes:
            sheet.boxes(x - 1 - reach, lane.top(), x + 1 + reach, lane.bottom(), colour)

    def mousePressEvent(self, event: QMouseEvent | None) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent | None) -> None:
        if event and event.buttons() & Qt.MouseButton.LeftButton and not self.note:
            self.sought.emit(self.index_at(event.position()))

    def wheelEvent(self, event: QWheelEvent | None) -> None:
        assert event is not None
        self._zoom(1.4 ** (event.angleDelta().y() / 120), self.index_at(event.position()))

    def keyPressEvent(self, event: QKeyEvent | None) -> None:
        if event and event.text() in ("+", "=", "-"):
            self._zoom(0.5 if event.text() == "-" else 2, self.index)
        else:
            super().keyPressEvent(event)

    def index_at(self, point: QPointF) -> int:
        return min(max(round(self.across.value_at(point.x())), self.frames[0]), self.frames[-1])

    def _zoom(self, factor: float, about: int) -> None:
        length = max((math.floor if factor > 1 else math.ceil)(len(self.frames) / factor), _FEWEST_FRAMES)
        self._show(about - round((about - self.frames[0]) * length / len(self.frames)), length)

    def _show(self, first: int, length: int) -> None:
        if self.clip:
            length = min(length, len(self.clip))
            first = min(max(first, 0), len(self.clip) - length)
            self.frames = range(first, first + length)
            self.redraw()

    def _update_playhead(self) -> None:
        x = int(self.across(self.index).clip(-100, self.width() + 100))
        self.update(QRect(x - _PLAYHEAD_REACH, 0, 2 * _PLAYHEAD_REACH + 1, self.height()))
