"""The components that judged this frame, in numbers, and their weights against T."""

from typing import Any

import numpy as np
from PyQt6.QtCore import QAbstractTableModel, QModelIndex, QObject, QRectF, QSize, Qt
from PyQt6.QtGui import QColor
from PyQt6.QtWidgets import QFrame, QHeaderView, QSizePolicy, QTableView

from mogstudio.common import Array
from mogstudio.gui.inspector.bells import MomentChart, when
from mogstudio.gui.inspector.drawing import CENTRE, COMPONENTS, ON_COLOUR, RIGHT, Scale, Sheet, faded
from mogstudio.gui.inspector.inspected_pixel import CHANNELS
from mogstudio.inspection.component_tracks import Standing
from mogstudio.methods.readings import Mixture

_Role = Qt.ItemDataRole
_COLUMNS = {
    "#": ("The component's number, as the sentence gives it", "out"),
    "w": ("Its weight", "0.000"),
    "μ": ("Its mean in red, green and blue, beside that colour", "000, 000, 000 00"),
    "σ": ("Its spread in red, green and blue", "00.0, 00.0, 00.0"),
    "w/σ": ("Its weight over its spread in grey, which orders the rows", "0.000"),
    "age": ("Frames since it was made", "0000"),
    "B": ("Whether it is in the background set", "yes"),
}
"""Each heading, with its tooltip and a text as wide as its cells."""


def merits(mixture: Mixture) -> Array:
    """w/σ, or NaN for a component that has no spread."""
    sigmas = mixture.sigmas @ CHANNELS["grey"]
    return mixture.weights / np.where(sigmas > 0, sigmas, np.nan)


def ranked(mixture: Mixture) -> Array:
    return np.argsort(-np.fmax(merits(mixture), mixture.weights * 1e-9), kind="stable")


class ComponentTable(QTableView):
    def __init__(self) -> None:
        super().__init__()
        self.components = _Components(self)
        self.setModel(self.components)
        self.setAccessibleName("The components")
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setSelectionMode(QTableView.SelectionMode.NoSelection)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self._rows, self._heads = QHeaderView(Qt.Orientation.Vertical), QHeaderView(Qt.Orientation.Horizontal)
        self.setVerticalHeader(self._rows)
        self.setHorizontalHeader(self._heads)
        self._rows.hide()

    def updateGeometries(self) -> None:
        """Columns share the width by what they may hold, and so hold still while the clip plays."""
        super().updateGeometries()
        metrics = self.fontMetrics()
        widths = np.array([metrics.horizontalAdvance(widest) + 8 for _, widest in _COLUMNS.values()])
        if hasattr(self, "_heads") and (viewport := self.viewport()):
            self._rows.setDefaultSectionSize(metrics.height() + 4)
            for column, width in enumerate(widths * max(viewport.width() / widths.sum(), 1)):
                self._heads.resizeSection(column, int(width))


class _Components(QAbstractTableModel):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.rows: list[list[str]] = []
        self._colours: list[tuple[QColor, QColor]] = []

    def show_standing(self, standing: Standing | None) -> None:
        rows, colours = [], []
        for slot in ranked(standing.mixture) if standing else ():
            assert standing is not None
            rows.append(_cells(standing, slot))
            mean = QColor(*(round(float(each)) for each in standing.mixture.means[slot].clip(0, 255)))
            colours.append((QColor(COMPONENTS[standing.colours[slot]]), mean))
        if (rows, colours) != (self.rows, self._colours):
            # Unlike a reset, this keeps the scroll position.
            self.layoutAboutToBeChanged.emit()
            self.rows, self._colours = rows, colours
            self.layoutChanged.emit()

    def rowCount(self, parent: QModelIndex | None = None) -> int:
        return len(self.rows)

    def columnCount(self, parent: QModelIndex | None = None) -> int:
        return len(_COLUMNS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole) -> Any:
        if orientation != Qt.Orientation.Horizontal:
            return None
        heading, (tip, _) = list(_COLUMNS.items())[section]
        return heading if role == _Role.DisplayRole else tip if role == _Role.ToolTipRole else None

    def data(self, index: QModelIndex, role: int = _Role.DisplayRole) -> Any:
        row, column = index.row(), index.column()
        if not 0 <= row < len(self.rows):
            return None
        if role == _Role.DisplayRole:
            return self.rows[row][column]
        if role == _Role.TextAlignmentRole:
            return CENTRE
        if role == _Role.DecorationRole and column == 2:
            return self._colours[row][1]
        if role == _Role.BackgroundRole and column == 0:
            return self._colours[row][0]
        return QColor(ON_COLOUR) if role == _Role.ForegroundRole and column == 0 else None


def _cells(standing: Standing, slot: int) -> list[str]:
    mixture = standing.mixture
    sigmas, merit = mixture.sigmas[slot], merits(mixture)[slot]
    spreads = ", ".join(f"{each:.1f}" for each in (sigmas if np.ptp(sigmas) else sigmas[:1]))
    return [
        standing.names[slot],
        f"{mixture.weights[slot]:.3f}",
        ", ".join(f"{each:.0f}" for each in mixture.means[slot]),
        spreads if sigmas.any() else "–",
        "–" if np.isnan(merit) else f"{merit:.3f}",
        str(standing.ages[slot]),
        "yes" if mixture.in_background[slot] else "no",
    ]


class WeightChart(MomentChart):
    def __init__(self) -> None:
        super().__init__(
            "The weights against T",
            "The weights end to end, in order of w/σ. When the background set is chosen, it takes "
            "those that begin at or before T. Solid ones are in it now.",
        )
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def sizeHint(self) -> QSize:
        return QSize(0, round(3.9 * self.fontMetrics().height()))

    def draw(self, sheet: Sheet, box: QRectF) -> None:
        line, standing, mixture = sheet.line, self.standing, self.standing.mixture
        heading = QRectF(box.left(), box.top(), box.width(), line)
        waits = self.subject.recipe.params.get("ranking") == "episode-end"
        subtitle = when(self.subject, self.index, standing) + "; B is chosen when an episode ends" * waits
        sheet.title(heading, "Weights by w/σ" if mixture.sigmas.any() else "Weights", subtitle)
        across, top, bottom = (
            Scale(0, 1, box.left(), box.right()),
            box.top() + 1.4 * line,
            box.bottom() - line,
        )
        order = ranked(mixture)
        for slot, end in zip(order, mixture.weights[order].cumsum(), strict=True):
            member, left, right = (
                mixture.in_background[slot],
                across(end - mixture.weights[slot]),
                across(end),
            )
            colour = faded(COMPONENTS[standing.colours[slot]], 1 if member else 0.35)
            sheet.boxes(left, top, max(right - 1, left + 1), bottom, colour)
            if right - left > sheet.width_of(standing.names[slot]) + 4:
                ink = ON_COLOUR if member else sheet.ink
                sheet.label((left + right) / 2, (top + bottom) / 2, standing.names[slot], CENTRE, ink)
        if (threshold := self.subject.recipe.params.get("T")) is not None:
            x, text = float(across(threshold)), f"T = {threshold:g}"
            sheet.boxes(x - 1, top - 3, x + 1, box.bottom(), sheet.ink)
            x += -5 if threshold > 0.5 else 5 + sheet.width_of(text)
            sheet.label(x, bottom + line / 2 + 1, text, RIGHT, sheet.ink)
