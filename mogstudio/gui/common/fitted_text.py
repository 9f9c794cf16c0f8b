"""Rich text whose type grows and shrinks to fill its room, and whose symbols explain themselves."""

from PyQt6.QtCore import QEvent, QSize, Qt
from PyQt6.QtGui import QFont, QFontInfo, QHelpEvent, QResizeEvent, QTextDocument
from PyQt6.QtWidgets import QApplication, QFrame, QSizePolicy, QTextBrowser, QToolTip

from mogstudio.gui.common.glossary_tips import term_html
from mogstudio.inspection.glossary import find_terms

_SMALLEST = 0.8
_ROOM = (44, 20)
"""The width and height, in lines of text, beyond which type grows."""


class FittedText(QTextBrowser):
    """Its HTML may use the classes `dim`, `stripe`, `marked` and `whole` (never wrapped).

    It scrolls only if the smallest type doesn't fit.
    """

    def __init__(self, name: str, largest: float = 1.6, fits_height: bool = True) -> None:
        super().__init__()
        self._html, self._largest, self.fits_height = "", largest, fits_height
        self._size, self._room = 0, QSize()
        self._document = QTextDocument(self)
        self._document.setUndoRedoEnabled(False)
        self._document.setDocumentMargin(3)
        self.setDocument(self._document)
        self.setAccessibleName(name)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)

    def write(self, html: str, steady: bool = False) -> None:
        """With `steady` the type never grows, so that it holds still while a clip plays."""
        if html != self._html and (bar := self.verticalScrollBar()):
            self._html, scrolled = html, bar.value()
            self._fill(steady)
            bar.setValue(scrolled)

    def tip_at(self, event: QHelpEvent) -> str:
        cursor = self.cursorForPosition(event.pos())
        if (self.cursorRect(cursor).center() - event.pos()).manhattanLength() > 1.5 * self._size:
            return ""
        place, terms = cursor.positionInBlock(), find_terms(cursor.block().text())
        return next(
            (f"<qt>{term_html(term)}</qt>" for start, end, term in terms if start <= place <= end), ""
        )

    def viewportEvent(self, event: QEvent | None) -> bool:
        if isinstance(event, QHelpEvent):
            QToolTip.showText(event.globalPos(), self.tip_at(event), self)
            return True
        return super().viewportEvent(event)

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        if self.size() != self._room:  # and not because a scroll bar came or went
            self._room = self.size()
            self._fit(steady=False)

    def changeEvent(self, event: QEvent | None) -> None:
        super().changeEvent(event)
        if event and event.type() in (QEvent.Type.PaletteChange, QEvent.Type.FontChange) and self._html:
            self._fill(steady=False)

    def _fill(self, steady: bool) -> None:
        palette, marked = self.palette(), self.palette().highlight().color()
        self._document.setDefaultStyleSheet(
            f".dim {{color: {palette.placeholderText().color().name()}}} .whole {{white-space: pre}} "
            f".stripe {{background-color: {palette.alternateBase().color().name()}}} "
            f".marked {{background-color: rgba({marked.red()}, {marked.green()}, {marked.blue()}, 45)}}"
        )
        self._document.setHtml(self._html)
        self._fit(steady)

    def _fit(self, steady: bool) -> None:
        usual, line, document = self.fontInfo().pixelSize(), self.fontMetrics().height(), self._document
        room = max(self.width() / _ROOM[0], self.height() / _ROOM[1] * self.fits_height) / line
        growth = min(max(room, 1), self._largest)
        largest = self._size if steady and self._size else round(usual * growth)
        self._allow_scrolling(not self.fits_height)
        smallest = round(_SMALLEST * min(usual, QFontInfo(QApplication.font()).pixelSize()))
        for self._size in range(largest, min(smallest, largest) - 1, -1):
            font = QFont(self.font())
            font.setPixelSize(self._size)
            if font != document.defaultFont():
                document.setDefaultFont(font)
            size = document.size()
            if size.width() <= self.width() and (size.height() <= self.height() or not self.fits_height):
                return
        self._allow_scrolling(True)

    def _allow_scrolling(self, allowed: bool) -> None:
        policy = Qt.ScrollBarPolicy.ScrollBarAsNeeded if allowed else Qt.ScrollBarPolicy.ScrollBarAlwaysOff
        if policy != self.verticalScrollBarPolicy():
            self.setVerticalScrollBarPolicy(policy)
            self.setHorizontalScrollBarPolicy(policy)
