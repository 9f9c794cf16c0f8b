"""A page of text, with the pixel's state before and after the frame beside it."""

from PyQt6.QtGui import QResizeEvent
from PyQt6.QtWidgets import QBoxLayout

from mogstudio.gui.common.widgets import boxed, button, column, row
from mogstudio.gui.inspector.fitted_text import FittedText
from mogstudio.gui.inspector.follower import Follower
from mogstudio.gui.inspector.page import Page
from mogstudio.gui.session import Session


class TextPage(Page):
    def __init__(self, session: Session, follower: Follower, text: FittedText) -> None:
        super().__init__(session, follower)
        self._text, self.states = text, FittedText("The model before and after")
        self.switch = button(
            "Before and after", self._arrange, tip="Show the model before and after the frame."
        )
        self.switch.setCheckable(True)
        self._options = row(self.switch)
        self.option = boxed(self._options)
        self._sides = row(text, self.states, spacing=4)
        self._sides.setStretch(0, 11)
        self._sides.setStretch(1, 7)
        self._both_lines = 52
        self._column = column(self._sides, spacing=2)
        self._column.setStretch(0, 1)
        self.setLayout(self._column)

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        self._arrange()

    def _share_width(self, share: int, both_lines: int) -> None:
        """The state's share against the text's 11, and the width below which a button shows one of them."""
        if (share, both_lines) != (self._sides.stretch(1), self._both_lines):
            self._sides.setStretch(1, share)
            self._both_lines = both_lines
            self._arrange()

    def _arrange(self) -> None:
        (width, height), directions = self._lines(), QBoxLayout.Direction
        stacked = height > 0.8 * width
        both = stacked or width > self._both_lines
        self._sides.setDirection(directions.TopToBottom if stacked else directions.LeftToRight)
        self.switch.setVisible(not both)
        self._text.setVisible(both or not self.switch.isChecked())
        self.states.setVisible(both or self.switch.isChecked())
