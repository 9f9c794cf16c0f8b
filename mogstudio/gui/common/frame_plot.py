"""A plot over the frames of a clip."""

import math
from bisect import bisect_left
from collections.abc import Sequence

from PyQt6.QtCore import QRect, QRectF, Qt, pyqtSignal
from PyQt6.QtGui import QPainter

from mogstudio.gui.common.plot_lanes import Lane
from mogstudio.gui.common.plots import Plot

_FEWEST_FRAMES = 20


class FramePlot(Plot):
    """Frames run across, with x as the index, under a playhead. A click or a drag seeks."""

    sought = pyqtSignal(int)

    def __init__(self, name: str, tip: str = "") -> None:
        super().__init__(name, f"{tip} Click to go to a frame.")
        self.numbers: Sequence[int] = range(1)
        self.index = 0
        self.bottom.set_title("frame")
        self.bottom.least = _FEWEST_FRAMES
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)

    @property
    def frames(self) -> range:
        """The indices in sight."""
        low, high = self.bottom.span
        return range(max(math.floor(low + 0.5), 0), min(math.ceil(high + 0.5), len(self.numbers)))

    def set_numbers(self, numbers: Sequence[int]) -> None:
        """The number that each frame is shown with."""
        if numbers is not self.numbers and numbers != self.numbers:
            self.numbers, self.bottom.home = numbers, (-0.5, len(numbers) - 0.5)
            self.reset_zoom()

    def set_index(self, index: int) -> None:
        """A zoomed plot pans to keep the playhead in sight."""
        if index != self.index:
            self._update_playhead()
            self.index = index
            self._update_playhead()
            if self.bottom.zoom and index not in self.frames:
                self.bottom.move(index - len(self.frames) // 8 - self.frames[0])
                self.redraw()

    def index_at(self, x: float) -> int:
        return min(max(round(x), self.frames[0]), self.frames[-1])

    def pick(self, lane: Lane, x: float, y: float) -> bool:
        self.sought.emit(self.index_at(x))
        return True

    def draw_over(self, painter: QPainter) -> None:
        reach = 2 if self.hasFocus() else 1
        for lane in self._shown if self.index in self.frames else ():
            x = round(lane.place_of(self.index, 0).x())
            box = QRectF(x - reach, lane.box.top(), 2 * reach, lane.box.height())
            painter.fillRect(box, self.palette().highlight())

    def _lay_out(self) -> None:
        super()._lay_out()
        numbers, frames = self.numbers, self.frames
        first, last = numbers[frames[0]], numbers[frames[-1]]
        rounds = [
            each for _, level in self.bottom.tickValues(first, last, self.bottom.width()) for each in level
        ]
        places = sorted(
            {bisect_left(numbers, each) for each in rounds or [first] if each == round(each) <= last}
        )
        room = (len(str(last)) + 2) * self.line / 2
        step = max(math.ceil(room * len(places) / self.bottom.width()), 1)
        self.bottom.set_ticks((place, str(numbers[place])) for place in places[::step])

    def _centre(self) -> float:
        return self.index

    def _update_playhead(self) -> None:
        if self._shown and self.index in self.frames:
            x = round(self._shown[0].place_of(self.index, 0).x())
            self.viewport().update(QRect(x - 8, 0, 17, self.height()))
