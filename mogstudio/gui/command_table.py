"""Every command of the window: its name, its keys, and what it needs in order to act."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from PyQt6.QtGui import QKeySequence

from mogstudio.gui.session import Session

Key = str | QKeySequence.StandardKey
_Standard = QKeySequence.StandardKey


def _always(session: Session) -> object:
    return True


def _clip(session: Session) -> object:
    return session.clip is not None


def _picture(session: Session) -> object:
    return session.clip is not None or session.live


def _truth(session: Session) -> object:
    return session.clip is not None and len(session.clip.truth_indices)


def _method(session: Session) -> object:
    return session.selected and session.selected.recipe


def _two_panes(session: Session) -> object:
    return session.clip is not None and session.compared


def _bookmarks(session: Session) -> object:
    return session.experiment.bookmarks


class Command(NamedTuple):
    name: str
    keys: Key | tuple[Key, ...] = ()
    needs: Callable[[Session], object] = _always
    """Its feature may ask for more when it binds the command."""


MENUS: dict[str, Sequence[Command | None]] = {
    "File": [
        Command("Open…", _Standard.Open),
        Command("Open folder…", "Ctrl+Shift+O"),
        Command("Open recent"),
        Command("Open a scene"),
        Command("Open camera"),
        None,
        Command("Attach truth", needs=_clip),
        Command("Load masks as a pane", needs=_clip),
        None,
        Command("Save experiment", "Ctrl+S", _clip),
        Command("Save experiment as…", "Ctrl+Shift+S", _clip),
        Command("Pack with its clip…", needs=_clip),
        Command("Export…", "Ctrl+E", _clip),
        Command("Report…", needs=_clip),
        None,
        Command("Quit", "Ctrl+Q"),
    ],
    "Edit": [
        Command("Undo", _Standard.Undo, lambda session: session.history.canUndo()),
        Command("Redo", _Standard.Redo, lambda session: session.history.canRedo()),
        None,
        Command("Range, size and start…", "Ctrl+R", _clip),
        Command("Ignore regions", "Ctrl+L", _clip),
        Command("Label frames", "L", _clip),
        None,
        Command("Copy as command", needs=_clip),
        Command("Copy as Python", needs=_clip),
    ],
    "View": [
        Command("All panes show"),
        Command("Box the objects", "X", _picture),
        Command("Show the truth pane", "Shift+T"),
        Command("Show the dataset's clips", needs=lambda session: session.experiment.dataset),
        Command("Curves on the sliders"),
        None,
        Command("Plot", needs=_clip),
        Command("Fill the pictures' area, or go back", "F", _picture),
        Command("Presentation", ("F5", "F11")),
        Command("Theme"),
    ],
    "Go": [
        Command("Frame number…", "Ctrl+G", _clip),
        Command("Next frame with truth", "G", _truth),
        Command("Next worst frame", "W", _truth),
        Command("Next frame where two methods differ", "D", _two_panes),
        None,
        Command("Next interesting pixel", "I", _clip),
        Command("Pin or unpin the pixel", "P", lambda session: session.pixel),
        Command("Unpin all", needs=lambda session: session.experiment.pins),
        None,
        Command("Bookmark this frame, or remove its bookmark", "B", _clip),
        Command("Next bookmark", "J", _bookmarks),
        Command("Remove all bookmarks", needs=_bookmarks),
    ],
    "Methods": [
        Command("Add method"),
        Command("Presets"),
        None,
        Command("Edit a copy of this method…", needs=_method),
        Command("Edit its file", needs=_method),
        Command("Load a plugin…"),
        Command("Compare two methods", needs=_two_panes),
        Command("Code editor"),
    ],
    "Lessons": [
        Command("First course"),
        Command("Lab: complete Stauffer-Grimson…"),
        Command("Other lessons"),
        None,
        Command("Next step, or start the lesson", "N"),
        Command("Add this view as a step", needs=_clip),
        Command("Hand the lesson out…"),
    ],
    "Help": [Command("Manual", "Shift+F1"), Command("Keys and mouse", "F1"), Command("About mogstudio")],
}

OTHERS: dict[str, Sequence[Command | None]] = {
    "Workspaces": [
        Command("Explore", "1"),
        Command("Code", "2"),
        Command("Measure", "3"),
        Command("Scores", "Ctrl+T"),
        Command("Errors by reason"),
        Command("Bookmarks"),
        Command("Sweep", "Ctrl+J"),
        Command("Sweep as masks", "Ctrl+B", _clip),
        Command("Tune", "Ctrl+K"),
        Command("Go back", "Esc"),
    ],
    "Panes and sliders": [
        Command("Masks", "M"),
        Command("Overlays", "O"),
        Command("Errors", "E"),
        Command("Errors over the whole clip", "Shift+E"),
        Command("Zoom in", (_Standard.ZoomIn, "Ctrl+="), _picture),
        Command("Zoom out", _Standard.ZoomOut, _picture),
        Command("Whole frame", "Ctrl+0", _picture),
        Command("Select the next pane", "C"),
        Command("Next slider", "S"),
        Command("Previous slider", "Shift+S"),
        Command("Copy picture", needs=_clip),
        Command("Save picture…", needs=_clip),
    ],
    "Frames": [
        Command("Play or pause", "Space", _clip),
        Command("Step back", ",", _clip),
        Command("Step forward", ".", _clip),
        Command("First frame", "Ctrl+Home", _clip),
        Command("Last frame", "Ctrl+End", _clip),
        Command("Previous frame with truth", "Shift+G", _truth),
        Command("Previous bookmark", "Shift+J", _bookmarks),
        Command("Pause the camera", "Space", lambda session: session.live),
    ],
    "In a lesson": [
        Command("Next step", "PgDown"),
        Command("Previous step", ("Shift+N", "PgUp")),
        Command("Answer the question", "Q"),
    ],
    "Labelling": [
        Command("Brush", "B"),
        Command("Polygon", "P"),
        Command("Eraser", "E"),
        Command("Paint foreground", "1"),
        Command("Paint background", "2"),
        Command("Paint what to ignore", "3"),
        Command("Smaller brush", "["),
        Command("Larger brush", "]"),
        Command("Hide the paint, or show it", "H"),
        Command("Mark the frame as done, or not", ("Return", "Enter")),
        Command("Next frame to label", "N"),
        Command("Previous frame to label", "Shift+N"),
    ],
    "Labelling and regions": [
        Command("Put the tool down", "Esc"),
        Command("Click at the inspected pixel", "A"),
        Command("Remove the chosen region", ("Del", "Backspace")),
        Command("Close the polygon", ("Return", "Enter")),
        Command("Take a corner back", ("Backspace", _Standard.Undo)),
        Command("Give up the polygon", "Esc"),
    ],
}
"""These have a key or a button, and no place in the menus. A key goes to the last command that can act."""
