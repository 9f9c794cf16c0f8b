"""Everything that adds commands or panels to the window, in the order of its menu items."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mogstudio.gui.window import Window

_FEATURES = (
    "commands",
    "inspector",
    "files",
    "datasets",
    "camera",
    "lessons",
    "presentation",
    "research",
    "exports",
    "labelling",
    "regions",
    "by_eye",
    "help",
)


def install_features(window: "Window") -> None:
    for name in _FEATURES:
        import_module(f"mogstudio.gui.{name}").install(window)
