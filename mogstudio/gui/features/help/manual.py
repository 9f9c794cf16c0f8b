"""The manual in a window of its own. It works without a network."""

import re
from pathlib import Path
from typing import Any

from PyQt6.QtCore import QSignalBlocker, Qt, QUrl
from PyQt6.QtGui import (
    QDesktopServices,
    QFont,
    QImage,
    QKeySequence,
    QTextCursor,
    QTextDocument,
    QTextFormat,
    QTextOption,
    QTextTable,
)
from PyQt6.QtWidgets import QDialog, QLineEdit, QListWidget, QScrollBar, QTextBrowser, QWidget

import mogstudio
from mogstudio.gui.common.widgets import button, column, row

FIRST_PAGE = "Start here"


def manual_folder() -> Path:
    """A clone has the pages at its root, and a wheel installs them beside the package."""
    root = Path(mogstudio.__file__).parents[1]
    return root if (root / "pyproject.toml").exists() else root / "mogstudio_manual"


def manual_pages() -> dict[str, Path]:
    """By title, in the order of the README's table."""
    readme = manual_folder() / "README.md"
    table = readme.read_text(encoding="utf-8").partition("## Manual")[2]
    links = re.findall(r"\[([^]]+)\]\(([^)#]+\.md)\)", table)
    return {FIRST_PAGE: readme} | {title: readme.parent / target for title, target in links}


class Manual(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("mogstudio manual")
        self._pages = manual_pages()
        self.contents, self.search, self.page = QListWidget(), QLineEdit(), _Page()
        self.contents.setAccessibleName("Pages")
        self.contents.addItems(self._pages)
        self.contents.setSpacing(2)
        self.contents.setFixedWidth(self.contents.sizeHintForColumn(0) + 32)
        self.contents.currentTextChanged.connect(self.show_page)
        self.search.setAccessibleName("Find on this page")
        self.search.setPlaceholderText("Find on this page")
        self.search.returnPressed.connect(self._find)
        self.page.anchorClicked.connect(self._follow)
        self._left: list[tuple[Path, int]] = []
        """Each page that a link was followed from, and how far it was scrolled."""
        self.back = button("Back", self._go_back, "back")
        self.back.setShortcut(QKeySequence(QKeySequence.StandardKey.Back))
        self.setLayout(row(self.contents, column(row(self.back, self.search), self.page), margin=8))
        self.resize(min(84 * self.fontMetrics().height(), parent.width()), parent.height() * 9 // 10)

    def show_page(self, title: str, heading: str = "") -> None:
        self.show()
        self.raise_()
        with QSignalBlocker(self.contents):
            self.contents.setCurrentRow(list(self._pages).index(title))
        self.page.show_file(self._pages[title], heading)

    def _follow(self, link: QUrl) -> None:
        if link.scheme():
            QDesktopServices.openUrl(link)
            return
        path = (self.page.file.parent / link.path()).resolve() if link.path() else self.page.file
        if path.suffix in (".md", ".py", ".toml") and path.is_file():
            self._left.append((self.page.file, self.page.scroller.value()))
            self._show_file(path, link.fragment())
        else:
            QDesktopServices.openUrl(QUrl.fromLocalFile(str(path if path.is_dir() else path.parent)))

    def _go_back(self) -> None:
        if self._left:
            path, scrolled = self._left.pop()
            self._show_file(path)
            self.page.moveCursor(QTextCursor.MoveOperation.End)  # lays the whole page out
            self.page.scroller.setValue(scrolled)

    def _show_file(self, path: Path, heading: str = "") -> None:
        titles = [title for title, page in self._pages.items() if page.resolve() == path.resolve()]
        self.show_page(titles[0], heading) if titles else self.page.show_file(path, heading)

    def _find(self) -> None:
        if not self.page.find(self.search.text()):
            self.page.moveCursor(QTextCursor.MoveOperation.Start)
            self.page.find(self.search.text())


class _Page(QTextBrowser):
    def __init__(self) -> None:
        super().__init__()
        self.file = manual_folder() / "README.md"
        self.setAccessibleName("The page")
        self.setOpenLinks(False)
        self.setWordWrapMode(QTextOption.WrapMode.WordWrap)
        self.scroller = QScrollBar()
        self.setVerticalScrollBar(self.scroller)
        font = QFont()
        font.setPointSizeF(font.pointSizeF() * 1.1)
        self.setFont(font)

    def show_file(self, path: Path, heading: str) -> None:
        self.file, text = path, path.read_text(encoding="utf-8")
        self.setMarkdown(text if path.suffix == ".md" else f"`{path}`\n\n```\n{text}\n```")
        document = self.document()
        assert document is not None
        document.setDocumentMargin(16)
        _pad_tables(document)
        block = document.begin()
        while block.isValid():
            cursor, look = QTextCursor(block), block.blockFormat()
            if look.headingLevel() and block.position():
                look.setTopMargin(18)
                look.setBottomMargin(6)
            if look.hasProperty(QTextFormat.Property.BlockCodeFence):
                look.setBackground(self.palette().window())
            look.setNonBreakableLines(False)
            cursor.setBlockFormat(look)
            if heading and look.headingLevel() and anchor(block.text()) == heading:
                # From the end, so that the heading stops at the top of the view.
                self.moveCursor(QTextCursor.MoveOperation.End)
                self.setTextCursor(cursor)
            block = block.next()

    def loadResource(self, kind: int, name: QUrl) -> Any:
        """Pictures are made as narrow as the page."""
        image, ratio = QImage(str(self.file.parent / name.path())), self.devicePixelRatioF()
        room = round((self.width() - 64) * ratio)
        if image.width() > room:
            image = image.scaledToWidth(room, Qt.TransformationMode.SmoothTransformation)
            image.setDevicePixelRatio(ratio)
        return image


def _pad_tables(document: QTextDocument) -> None:
    root = document.rootFrame()
    for table in root.childFrames() if root else ():
        if isinstance(table, QTextTable):
            look = table.format()
            look.setCellPadding(5)
            look.setBorderCollapse(True)
            look.setBottomMargin(10)
            table.setFormat(look)


def anchor(heading: str) -> str:
    return re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
