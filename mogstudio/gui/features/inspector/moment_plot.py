"""The base of the plots that show the components that labelled one frame."""

from PyQt6.QtGui import QColor

from mogstudio.colours import COMPONENTS, FOREGROUND
from mogstudio.gui.common.plots import Plot
from mogstudio.inspection.batch_em import Fit
from mogstudio.inspection.component_tracks import Standing
from mogstudio.inspection.inspected_pixel import InspectedPixel, Look


class MomentPlot(Plot):
    look: Look
    subject: InspectedPixel
    standing: Standing
    index = 0
    channel = ""
    fit: Fit | None = None

    def __init__(self, name: str, tip: str) -> None:
        super().__init__(name, tip)
        self.note = " "
        self._place: object = None

    def show_look(self, look: Look, channel: str) -> None:
        if look.subject and look.verdict:
            self.look, self.subject, self.index, self.fit = look, look.subject, look.index, look.fit
            self.standing, self.channel = look.standing, channel
            self.final = not look.stale
            self.setAccessibleDescription(look.verdict.text)
            if (place := (look.subject.clip, look.subject.pixel)) != self._place:
                self._place = place
                self.reset_zoom()
        note = "" if look.verdict else look.note or " "
        self.set_content((look.subject, look.index, look.playing, self.channel, look.fit), note)

    def colour(self, slot: int) -> QColor:
        return self.strong(COMPONENTS[self.standing.colours[slot]])

    @property
    def value_colour(self) -> QColor:
        return QColor(FOREGROUND) if self.subject.trace.foreground[self.look.row] else self.ink
