"""Light and dark."""

from PyQt6.QtCore import Qt
from PyQt6.QtGui import QColor, QGuiApplication, QPalette
from PyQt6.QtWidgets import QApplication

THEMES = ("System", "Light", "Dark")

_Role = QPalette.ColorRole
_COLOURS = {  # light, dark
    _Role.Window: ("#F3F4F6", "#1D2025"),
    _Role.Base: ("#FFFFFF", "#14161A"),
    _Role.AlternateBase: ("#F0F2F5", "#22262C"),
    _Role.Button: ("#FBFBFC", "#30353D"),
    _Role.Light: ("#FFFFFF", "#454B55"),
    _Role.Midlight: ("#E4E7EB", "#383D46"),
    _Role.Mid: ("#C9CED6", "#434953"),
    _Role.Dark: ("#9AA1AC", "#0E1013"),
    _Role.WindowText: ("#1B1F24", "#E6E8EB"),
    _Role.Text: ("#1B1F24", "#E6E8EB"),
    _Role.ButtonText: ("#1B1F24", "#E6E8EB"),
    _Role.PlaceholderText: ("#5F6773", "#9BA3AF"),
    _Role.Highlight: ("#1F6FD0", "#3D8BEB"),
    _Role.Accent: ("#1F6FD0", "#3D8BEB"),
    _Role.HighlightedText: ("#FFFFFF", "#FFFFFF"),
    _Role.Link: ("#1F6FD0", "#7DB4F7"),
    _Role.ToolTipBase: ("#FFFFFF", "#30353D"),
    _Role.ToolTipText: ("#1B1F24", "#E6E8EB"),
}


def apply_theme(name: str) -> None:
    hints = QGuiApplication.styleHints()
    dark = name == "Dark" or (name == "System" and bool(hints and hints.colorScheme() == Qt.ColorScheme.Dark))
    palette = QPalette(QColor(_COLOURS[_Role.Button][dark]), QColor(_COLOURS[_Role.Window][dark]))
    for role, colours in _COLOURS.items():
        palette.setColor(role, QColor(colours[dark]))
    for role in (_Role.WindowText, _Role.Text, _Role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, role, QColor("#6B727D" if dark else "#9AA1AC"))
    QApplication.setStyle("Fusion")
    QApplication.setPalette(palette)
    # Fusion outlines an empty box in a darker shade of the window, which on a dark one can't be seen.
    if dark:
        palette.setColor(_Role.Base, QColor("#4C535E"))
    for kind in ("QCheckBox", "QRadioButton"):
        QApplication.setPalette(palette, kind)
