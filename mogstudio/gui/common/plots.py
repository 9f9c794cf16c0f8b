"""A pyqtgraph plot that looks like the rest of the window. The import is slow, so do it on first use."""

import html

import pyqtgraph as pg
from PyQt6.QtCore import QEvent
from PyQt6.QtGui import QPalette

_SIDES = ("left", "bottom", "right", "top")


class Plot(pg.PlotWidget):
    """Follows the palette and the font. It has no context menu, and the mouse neither pans nor zooms it."""

    def __init__(self, name: str, x_label: str = "", y_label: str = "") -> None:
        super().__init__(enableMenu=False)
        self.setAccessibleName(name)
        self.plotItem.setMouseEnabled(False, False)
        self.plotItem.hideButtons()
        self.plotItem.layout.setContentsMargins(2, 6, 10, 2)
        for side in _SIDES:
            self.plotItem.getAxis(side).enableAutoSIPrefix(False)
        self.set_labels(x_label, y_label)

    def set_labels(self, x_label: str, y_label: str) -> None:
        """Name the axes in plain text."""
        self.plotItem.getAxis("bottom").setLabel(html.escape(x_label) or None)
        self.plotItem.getAxis("left").setLabel(html.escape(y_label) or None)
        self._restyle()

    def add_legend(self) -> pg.LegendItem:
        """It lists the curves given a `name` from now on. Names are HTML, so escape users' text."""
        legend = self.plotItem.addLegend(offset=(-8, 4))
        self._restyle()
        return legend

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        # Qt sends these while pyqtgraph is still building the widget, and after it has closed it.
        if event.type() in (QEvent.Type.PaletteChange, QEvent.Type.FontChange) and vars(self).get("plotItem"):
            self._restyle()

    def _restyle(self) -> None:
        colour, role = self.palette().color, QPalette.ColorRole
        self.setBackground(colour(role.Base))
        for side in _SIDES:
            axis = self.plotItem.getAxis(side)
            axis.setPen(colour(role.Mid))
            axis.setTextPen(colour(role.PlaceholderText))
            axis.setTickFont(self.font())
            axis.label.setFont(self.font())
        if legend := self.plotItem.legend:
            legend.setBrush(colour(role.AlternateBase))
            legend.setLabelTextColor(colour(role.Text))
            for _, label in legend.items:
                label.setText(label.text)
