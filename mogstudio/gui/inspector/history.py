"""A pixel over time, in lanes that share one axis."""

from PyQt6.QtCore import QEvent, QPointF, QRectF
from PyQt6.QtGui import QHelpEvent
from PyQt6.QtWidgets import QToolTip

from mogstudio.gui.inspector.chart import TimeChart
from mogstudio.gui.inspector.drawing import COMPONENTS, FOREGROUND, LEFT, LegendEntry, Scale, Sheet, faded
from mogstudio.gui.inspector.follower import Labels
from mogstudio.gui.inspector.history_rows import LEARNING_OPACITY, HistoryRows
from mogstudio.gui.inspector.inspected_pixel import InspectedPixel, Look


class HistoryChart(TimeChart):
    """The value with the means, and K_j. The `full` one adds gates, weights, episodes and labels."""

    def __init__(self, full: bool = False) -> None:
        super().__init__(
            "The pixel over time", "Each line is a component's mean, bold while it is background."
        )
        self.subject: InspectedPixel | None = None
        self.channel = ""
        self.labels: Labels | None = None
        self._full = full
        self._up = Scale(0, 1, 0, 1)

    def show_look(self, look: Look, chosen: str, labels: Labels | None = None) -> None:
        self.subject, self.channel, self.labels = look.subject, look.steady_channel(chosen), labels
        self.set_clip(look.subject.clip if look.subject else None)
        self.set_index(look.index)
        self.set_content((self.subject, self.channel, labels), "" if look.subject else look.note)

    def draw(self, sheet: Sheet, box: QRectF) -> None:
        assert self.subject is not None
        line = sheet.line
        margin = sheet.width_of("weights 10" if self._full else "255") + 8
        plot = box.adjusted(margin, line * 1.5, 0, -line - 4)
        self.draw_axis(sheet, plot)
        lanes = HistoryRows(sheet, self.subject, self.frames, self.across)
        (self._draw_all if self._full else self._draw_essentials)(sheet, lanes, box, plot)

    def draw_over(self, sheet: Sheet) -> None:
        super().draw_over(sheet)
        if self.subject and self.index < len(self.subject.trace):
            x, y = self.across(self.index), self._up(self.subject.levels(self.channel)[self.index])
            sheet.dots(x, y, sheet.paper, 11)
            sheet.dots(x, y, FOREGROUND if self.subject.trace.foreground[self.index] else sheet.ink, 7)

    def event(self, event: QEvent | None) -> bool:
        if isinstance(event, QHelpEvent) and self.subject:
            trace, index = self.subject.trace, self.index_at(QPointF(event.pos()))
            if index < len(trace):
                red, green, blue = trace.values[index]
                numbers = f"R {red}  G {green}  B {blue}, K_j = {trace.k[index]}, |B_j| = {trace.b[index]}"
                hint = "Click to go there, and scroll to zoom."
                text = f"Frame {self.subject.clip.number(index)}: {numbers}\n{hint}"
                QToolTip.showText(event.globalPos(), text, self)
                return True
        return super().event(event)

    def _draw_essentials(self, sheet: Sheet, lanes: HistoryRows, box: QRectF, plot: QRectF) -> None:
        line, member = sheet.line, faded(COMPONENTS[0], 0.35)
        roomy, counts = plot.height() > 8 * line, _part(plot, 0.8, 1)
        values = QRectF(plot.topLeft(), QPointF(plot.right(), counts.top() - (2 if roomy else 0.7) * line))
        self.lanes = [values, counts]
        marks: list[LegendEntry] = [("dot", sheet.dim, "value"), ("dot", FOREGROUND, "foreground")]
        title = f"{self.channel.capitalize()} over time" if roomy else f"{self.channel.capitalize()} and K_j"
        self._heading(sheet, box, box.top(), title, [*marks, ("line", COMPONENTS[0], "means")])
        self._draw_values(sheet, lanes, values)
        if roomy:
            marks = [("line", sheet.ink, "all"), ("area", member, "in the background")]
            self._heading(sheet, box, counts.top() - 1.6 * line, "Components K_j", marks)
        lanes.counts(counts, member)

    def _draw_all(self, sheet: Sheet, lanes: HistoryRows, box: QRectF, plot: QRectF) -> None:
        line, member = sheet.line, faded(COMPONENTS[0], 0.35)
        marks: list[LegendEntry] = [
            ("dot", FOREGROUND, "foreground"),
            ("line", COMPONENTS[1], "mean μ, bold in B"),
            ("area", faded(COMPONENTS[1], 0.35), "μ ± gate"),
            ("line", sheet.ink, "K_j"),
            ("area", member, "|B_j|"),
        ]
        if lanes.rests:
            marks.append(("area", faded(sheet.ink, 2 * LEARNING_OPACITY), "learning"))
        self._heading(sheet, box, box.top(), "The pixel over time", marks)
        above = plot.adjusted(
            0, 0, 0, -0.9 * line * (3 if self.subject and self.subject.clip.truth_indices else 1)
        )
        values, weights = _part(above, 0, 0.6).adjusted(0, 0, 0, -line * 0.7), _part(above, 0.6, 0.78)
        counts = _part(above, 0.78, 1).adjusted(0, line, 0, -3)
        for lane, name in ((values, self.channel), (weights, "weights"), (counts, "count")):
            sheet.label(box.left(), lane.center().y(), name, LEFT, sheet.ink)
        lanes.learning(above)
        self._draw_values(sheet, lanes, values)
        lanes.weights(weights)
        lanes.counts(counts, member)
        lanes.labels(QRectF(above.bottomLeft(), plot.bottomRight()), self.labels)

    def _draw_values(self, sheet: Sheet, lanes: HistoryRows, lane: QRectF) -> None:
        assert self.subject is not None
        self._up = up = Scale(*self.subject.span(self.channel), lane.bottom(), lane.top())
        sheet.left_axis(lane, up, up.ticks(1.5 * sheet.line))
        sheet.painter.setClipRect(lane)
        lanes.components(up, self.channel, gates=self._full)
        lanes.values(up, self.channel)
        sheet.painter.setClipping(False)

    @staticmethod
    def _heading(sheet: Sheet, box: QRectF, top: float, title: str, marks: list[LegendEntry]) -> None:
        row = QRectF(box.left(), top, box.width(), sheet.line)
        sheet.legend(row.adjusted(sheet.title(row, title) + sheet.line / 2, 0, 0, 0), marks)


def _part(box: QRectF, start: float, end: float) -> QRectF:
    return QRectF(box.left(), box.top() + start * box.height(), box.width(), (end - start) * box.height())
