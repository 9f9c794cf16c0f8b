"""Where the panes and the plot go, so that the pictures are as large as they can be."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from PyQt6.QtCore import QRect, QSize

GAP = 6
_NARROWEST = 8
"""In lines of text: what a title and a score need, however slim the picture."""
_PLOT_LINES = QSize(15, 12)
"""The least room in which the plot can be read."""
_MOST_IN_A_ROW = 6
_ABOVE_SHARE, _TWO_ROWS_SHARE = 0.45, 0.6
"""The most that the pictures take of a height which is meant for something else."""


class Tiles(NamedTuple):
    picture_width: float
    cards: list[QRect]
    plot: QRect = QRect()

    @property
    def bottom(self) -> int:
        return max((card.bottom() + 1 for card in self.cards), default=0)


@dataclass(frozen=True)
class Tiler:
    count: int
    aspect: float
    trim: int
    """The height of a card that isn't picture."""
    line: int

    def alone(self, area: QSize) -> Tiles:
        return max(self._grids(area, self.count), key=self._merit)

    def above(self, area: QSize) -> Tiles:
        """The rest of the area is left for a large plot, or for another workspace's page."""
        share = _ABOVE_SHARE if self.count <= _MOST_IN_A_ROW else _TWO_ROWS_SHARE
        tiles = self.alone(QSize(area.width(), round(share * area.height()))) if self.count else Tiles(0, [])
        top = tiles.bottom + GAP * bool(self.count)
        return tiles._replace(plot=QRect(0, top, area.width(), area.height() - top))

    def with_plot(self, area: QSize) -> Tiles:
        """The plot is a cell of the grid, or a column beside it, or a row below it."""
        least, options = _PLOT_LINES * self.line, []
        for tiles in self._grids(area, self.count + 1, tall=True):
            place = max(place for place, card in enumerate(tiles.cards) if card.top() == 0)
            cell = tiles.cards.pop(place)
            if cell.width() >= least.width() and cell.height() >= least.height():
                options.append(tiles._replace(plot=cell))
        below = self.alone(area - QSize(0, least.height() + GAP))
        top = below.bottom + GAP
        options.append(below._replace(plot=QRect(0, top, area.width(), area.height() - top)))
        beside = self.alone(area - QSize(least.width() + GAP, 0))
        options.append(
            beside._replace(plot=QRect(area.width() - least.width(), 0, least.width(), beside.bottom))
        )
        return max(options, key=self._merit)

    def _merit(self, tiles: Tiles) -> float:
        return float(tiles.picture_width * min(tiles.cards[0].width() / (_NARROWEST * self.line), 1) ** 4)

    def _grids(self, area: QSize, count: int, tall: bool = False) -> Iterator[Tiles]:
        """One for each number of columns. A card is as wide as its column, and shows more when zoomed in."""
        for columns in range(1, count + 1):
            rows = math.ceil(count / columns)
            if math.ceil(count / rows) < columns:
                continue
            across, down = (area.width() + GAP) // columns, (area.height() + GAP // 2) // rows
            width = max(min(across - GAP, (down - GAP // 2 - self.trim) * self.aspect), 1)
            height = down - GAP // 2 if tall else round(width / self.aspect) + self.trim
            places = (divmod(place, columns) for place in range(count))
            cards = [QRect(x * across, y * (height + GAP // 2), across - GAP, height) for y, x in places]
            yield Tiles(width, cards)
