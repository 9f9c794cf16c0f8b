"""The menu items that copy and save a plot's picture and numbers."""

from collections.abc import Callable, Mapping, Sequence
from itertools import zip_longest
from pathlib import Path
from typing import Any

from PyQt6.QtGui import QGuiApplication, QPixmap
from PyQt6.QtWidgets import QMenu, QWidget

from mogstudio.common import Array
from mogstudio.errors import InputError
from mogstudio.files import atomic_path
from mogstudio.gui.common.messages import ask_save
from mogstudio.gui.common.widgets import add_item
from mogstudio.publishing.tables import Table, csv_text, tab_separated

Columns = Mapping[str, Sequence[Any] | Array]


def add_saving(
    menu: QMenu, plot: QWidget, picture: Callable[[], QPixmap], data: Callable[[], Columns], final: bool
) -> None:
    """What is saved is taken before the file is asked for, since the clip may be playing."""
    clipboard = QGuiApplication.clipboard()
    assert clipboard is not None

    def save_picture() -> None:
        taken = picture()
        _save(plot, "Save the picture", "PNG (*.png)", ".png", lambda path: taken.save(str(path)))

    def save_data() -> None:
        text = csv_text(_table(data()))
        _save(plot, "Save the data", "CSV (*.csv)", ".csv", lambda path: path.write_bytes(text.encode()))

    commands = {
        "Copy picture": lambda: clipboard.setPixmap(picture()),
        "Copy data": lambda: clipboard.setText(tab_separated(_table(data()))),
        "Save picture…": save_picture,
        "Save data…": save_data,
    }
    for text, command in commands.items():
        add_item(menu, text if final else f"{text} (not final yet)", command).setEnabled(final)


def _table(columns: Columns) -> Table:
    """NaN, and the end of a short column, are empty cells."""
    rows = [
        {name: cell for name, cell in zip(columns, cells, strict=True) if cell == cell}
        for cells in zip_longest(*columns.values())
    ]
    return Table.keyed(columns, rows)


def _save(plot: QWidget, title: str, kinds: str, suffix: str, write: Callable[[Path], object]) -> None:
    # A plot may be gone by the time that the dialog closes.
    window: Any = plot.window()

    def chosen(name: str) -> None:
        with window.session.reporting():
            window.check_output(Path(name))
            with atomic_path(name) as temporary:
                if Path(name).suffix.lower() != suffix or not write(temporary):
                    raise InputError(f"Can't write {name}. Choose a writable folder and a {suffix} name.")

    ask_save(window, title, f"plot{suffix}", kinds, chosen)
