"""All that a feature of the window is handed. Features never import each other."""

from dataclasses import dataclass

from PyQt6.QtWidgets import QMainWindow

from mogstudio.gui.commands import Commands
from mogstudio.gui.opener import Opener
from mogstudio.gui.pixel.inspection import Inspection
from mogstudio.gui.session import Session
from mogstudio.gui.writer import Writer


@dataclass(frozen=True)
class Studio:
    window: QMainWindow
    """Dialogs open over it."""
    session: Session
    commands: Commands
    opener: Opener
    writer: Writer
    inspection: Inspection
