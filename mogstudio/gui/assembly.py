"""Everything that adds commands or panels to the window, in the order of its menu items."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mogstudio.gui.window import Window

_FEATURES = (
    "features.commands",
    "inspector",
    "features.files",
    "features.datasets",
    "features.camera",
    "features.lessons",
    "features.presentation",
    "features.evaluation",
    "features.exports",
    "features.labelling",
    "features.regions",
    "features.visual_tuning",
    "features.help",
)


def install_features(window: "Window") -> None:
    for name in _FEATURES:
        import_module(f"mogstudio.gui.{name}").install(window)
