"""The Help menu."""

import html
from functools import cache

from PyQt6.QtGui import QKeySequence
from PyQt6.QtWidgets import QDialog, QDialogButtonBox, QTextBrowser, QWidget

from mogstudio import __version__
from mogstudio.gui.common.menus import Menus
from mogstudio.gui.common.messages import inform, present
from mogstudio.gui.common.widgets import column
from mogstudio.gui.features.help.manual import FIRST_PAGE, GLOSSARY_TITLE, Manual

_GESTURES = {
    "Click": "Inspect a pixel",
    "Double-click": "Fill the window with a pane or a panel, and go back",
    "Wheel, drag": "Zoom and pan all panes",
    "Arrows, on a picture": "Move the inspected pixel (by 10 with Shift)",
    "Arrows, on a slider": "Change it by a step (by more with Page Up and Page Down)",
    "Arrows, on the timeline": "Step through the frames",
    "Tab": "Go to the next control",
}
_ABOUT = f"""mogstudio {__version__}

A studio for background subtraction with Gaussian mixtures.

It uses PyQt6, which is under the GNU GPL, version 3. That binds whoever redistributes the studio."""


def install(parent: QWidget, menus: Menus) -> None:
    manual = cache(lambda: Manual(parent))
    menus.add("Help/help", "&Manual", lambda: manual().show_page(FIRST_PAGE), "Shift+F1")
    menus.add("Help/help", "&Glossary", lambda: manual().show_page(GLOSSARY_TITLE))
    menus.add("Help/help", "Keys and mouse", lambda: _show_keys(parent, menus), "F1")
    menus.add("Help/help", "About mogstudio", lambda: inform(parent, _ABOUT))


def _show_keys(parent: QWidget, menus: Menus) -> None:
    groups: dict[str, dict[str, str]] = {"Mouse and focus": _GESTURES}
    for menu, action in menus.shortcuts():
        keys = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        groups.setdefault(menu, {})[keys] = action.text().replace("&", "").rstrip("…")
    rows = []
    for title, entries in groups.items():
        rows.append(f"<tr><td colspan=2><h3>{title}</h3></td></tr>")
        rows += [
            f"<tr><td><b>{html.escape(keys)}</b></td><td>{html.escape(text)}</td></tr>"
            for keys, text in entries.items()
        ]
    page = QTextBrowser()
    page.setAccessibleName("Keys and mouse")
    page.setHtml(f"<table cellpadding=3>{''.join(rows)}</table>")
    dialog = QDialog(parent)
    dialog.setWindowTitle("Keys and mouse")
    close = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
    close.rejected.connect(dialog.reject)
    dialog.setLayout(column(page, close, margin=10))
    dialog.resize(42 * dialog.fontMetrics().height(), parent.height() * 4 // 5)
    present(dialog)
