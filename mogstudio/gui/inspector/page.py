"""What the inspector's pages have in common."""

from dataclasses import dataclass

from PyQt6.QtCore import pyqtSignal
from PyQt6.QtWidgets import QWidget

from mogstudio.gui.inspector.follower import Follower
from mogstudio.gui.inspector.inspected_pixel import Look
from mogstudio.gui.session import Session
from mogstudio.inspection.inspector_state import AUTO


@dataclass(frozen=True)
class Focus:
    """What the inspector is showing: a pane, its look at the selected or practice pixel, and a channel."""

    position: int
    look: Look
    channel: str


class Page(QWidget):
    """Only the page in sight is told of changes."""

    sought = pyqtSignal(int)
    """The user chose a frame, or a step of the practice pixel."""

    def __init__(self, session: Session, follower: Follower) -> None:
        super().__init__()
        self.session, self.follower = session, follower
        self._focus = Focus(0, Look(0), AUTO)
        self.option: QWidget | None = None
        """A control that the inspector shows beside the tabs."""

    def show_focus(self, focus: Focus) -> None:
        self._focus = focus
        self._show()

    def _show(self) -> None:
        raise NotImplementedError

    def show_index(self, index: int) -> None:
        """Called for every frame, so it only moves playheads."""

    def _lines(self) -> tuple[float, float]:
        """The width and height, in lines of text."""
        line = self.fontMetrics().height()
        return self.width() / line, self.height() / line
