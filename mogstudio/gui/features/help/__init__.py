"""The Help menu."""

import html
from functools import cache, partial

from PyQt6.QtWidgets import QDialog, QDialogButtonBox, QTextBrowser, QWidget

from mogstudio import __version__
from mogstudio.gui.command_table import MENUS, OTHERS
from mogstudio.gui.commands import keys_text
from mogstudio.gui.common.messages import present
from mogstudio.gui.common.widgets import column
from mogstudio.gui.features.help.manual import FIRST_PAGE, Manual
from mogstudio.gui.features.help.manual import GLOSSARY_TITLE as GLOSSARY_TITLE
from mogstudio.gui.studio import Studio

_GESTURES = {
    "Click": "Inspect a pixel, and select its pane",
    "Double-click": "Fill the pictures' area with a pane or the plot, and go back",
    "Wheel, drag": "Zoom and pan all panes",
    "Arrows, on a picture": "Move the inspected pixel (by 10 with Shift)",
    "Arrows, on a slider": "Change it by a step (by more with Page Up and Page Down)",
    "Arrows, on the timeline": "Step through the frames",
    "Wheel, + or −, on a plot": "Zoom it. Drag with Shift to pan",
    "Tab": "Go to the next control",
}
_ABOUT = f"""mogstudio {__version__}.

A studio for background subtraction with Gaussian mixtures.

It uses PyQt6, which is under the GNU GPL, version 3. That binds whoever redistributes the studio."""


def install(studio: Studio) -> None:
    window, commands = studio.window, studio.commands
    manual = cache(lambda: Manual(window))
    commands.bind("Manual", lambda: manual().show_page(FIRST_PAGE))
    commands.bind("Keys and mouse", partial(_show_keys, window))
    commands.bind("About mogstudio", partial(studio.session.notify, "about", " ".join(_ABOUT.split())))


def _show_keys(parent: QWidget) -> None:
    groups = {"Mouse and focus": list(_GESTURES.items())}
    for title, commands in {**MENUS, **OTHERS}.items():
        groups[title] = [
            (keys_text(each), each.name.rstrip("…")) for each in commands if each and each.keys != ()
        ]
    rows = []
    for title, entries in groups.items():
        rows.append(f"<tr><td colspan=2><h3>{title}</h3></td></tr>")
        rows += [
            f"<tr><td><b>{html.escape(keys)}</b></td><td>{html.escape(text)}</td></tr>"
            for keys, text in entries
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
