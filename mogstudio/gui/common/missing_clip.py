"""Asking where a clip has moved to."""

from collections.abc import Callable
from pathlib import Path

from PyQt6.QtWidgets import QWidget

from mogstudio.experiments.file import ClipMissing
from mogstudio.gui.common.messages import ask_file, ask_folder, confirm


def ask_for_clip(parent: QWidget, error: ClipMissing, then: Callable[[str], object]) -> None:
    lost = Path(error.experiment.clip)
    ask = ask_file if lost.suffix else ask_folder
    confirm(
        parent,
        f"{error}\n\nIf it has moved, show where it is now. Everything else stays as it was saved.",
        "Find it…",
        lambda: ask(parent, f"Where is {lost.name}?", then),
    )
