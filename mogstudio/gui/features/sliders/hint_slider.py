"""A slider that shows where to go: each pane's curve above its track, and the pixel's label along it."""

from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from itertools import groupby

import numpy as np
from PyQt6.QtCore import QEvent, QPointF, QRectF, QSize, Qt, pyqtSignal
from PyQt6.QtGui import QColor, QHelpEvent, QMouseEvent, QPainter, QPaintEvent, QPen, QPolygonF
from PyQt6.QtWidgets import QSlider, QToolTip

from mogstudio.colours import FOREGROUND
from mogstudio.common import Array
from mogstudio.evaluation.slider_curves import SliderCurve
from mogstudio.inspection.what_if import LabelTrack
from mogstudio.methods.parameters import Parameter

_LEAST_SPAN, _MOST_SPAN = 0.1, 0.5
"""Of F, from bottom to top: noise isn't magnified, and hopeless values don't flatten the rest."""


@dataclass(frozen=True)
class PaneCurve:
    title: str
    colour: str
    curve: SliderCurve
    stale: bool = False
    """It belongs to earlier values of the other sliders."""


class HintSlider(QSlider):
    pointed = pyqtSignal(str)
    """What is drawn under the pointer, or nothing."""

    def __init__(self, parameter: Parameter) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.parameter = parameter
        self.curves: tuple[PaneCurve, ...] = ()
        self.scored = True
        """Whether the curves are F-measures. Else they are shares of foreground, which have no best."""
        self.labels: LabelTrack | None = None
        self._grip = 0.0
        self.setMouseTracking(True)

    def show_hints(self, curves: tuple[PaneCurve, ...], scored: bool, labels: LabelTrack | None) -> None:
        if (curves, scored, labels) != (self.curves, self.scored, self.labels):
            self.curves, self.scored, self.labels = curves, scored, labels
            self.setAccessibleDescription(" ".join(self.hint_lines()))
            self.update()

    def sizeHint(self) -> QSize:
        return QSize(super().sizeHint().width(), round(1.9 * self.fontMetrics().height()))

    def minimumSizeHint(self) -> QSize:
        return QSize(super().minimumSizeHint().width(), self.sizeHint().height())

    def hint_lines(self) -> list[str]:
        lines = [self._describe(each) for each in self.curves if not each.stale]
        if any(not each.curve.values for each in self.curves):
            lines.append("Measure › Sweep gives exact scores.")
        if self.labels:
            whose = "mask" if self.labels.final else "model"
            lines.append(f"The track is pink where the {whose} makes the inspected pixel foreground.")
        return lines

    def mousePressEvent(self, event: QMouseEvent | None) -> None:
        """A press goes to the value under the pointer, such as a curve's best. A drag goes on from there."""
        assert event is not None
        if event.button() == Qt.MouseButton.LeftButton:
            x = event.position().x()
            offset = x - self._x_at(self.value() / self.maximum())
            self._grip = offset if abs(offset) <= self._handle / 2 else 0
            self.setSliderDown(True)
            if abs(offset) > self._handle / 2:
                self._slide_to(x)

    def mouseMoveEvent(self, event: QMouseEvent | None) -> None:
        if event and self.isSliderDown():
            self._slide_to(event.position().x() - self._grip)
        elif event:
            self.pointed.emit(self._meaning_at(event.position().y()))

    def leaveEvent(self, event: QEvent | None) -> None:
        self.pointed.emit("")

    def mouseReleaseEvent(self, event: QMouseEvent | None) -> None:
        if event and event.button() == Qt.MouseButton.LeftButton:
            self.setSliderDown(False)

    def event(self, event: QEvent | None) -> bool:
        if (
            isinstance(event, QHelpEvent)
            and event.type() == QEvent.Type.ToolTip
            and (lines := self.hint_lines())
        ):
            parts = map(escape, filter(None, [self.parameter.help, *lines]))
            QToolTip.showText(event.globalPos(), "".join(f"<p>{part}</p>" for part in parts), self)
            return True
        return super().event(event)

    def paintEvent(self, event: QPaintEvent | None) -> None:
        left, right = self._x_at(0), self._x_at(1)
        track = QRectF(left, self._middle - self._handle / 6, right - left, self._handle / 3)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self._draw_track(painter, track)
            self._draw_handle(painter)
            self._draw_curves(painter, 3, track.top() - 2)

    @property
    def _handle(self) -> int:
        """Its width, which grows with the type."""
        return round(0.85 * self.fontMetrics().height())

    @property
    def _middle(self) -> float:
        """The track's height. It makes way for curves."""
        return self.height() - self._handle / 2 if self.curves else self.height() / 2

    def _x_at(self, position: float) -> float:
        return self._handle / 2 + position * (self.width() - self._handle)

    def _xs_of(self, values: Sequence[float]) -> Array:
        """A pane on a shared slider may allow values beyond that slider's ends."""
        parameter, left = self.parameter, self._x_at(0)
        positions = map(parameter.position, np.clip(values, parameter.low, parameter.high).tolist())
        return left + np.fromiter(positions, float) * (self._x_at(1) - left)

    def _slide_to(self, x: float) -> None:
        self.setSliderPosition(
            round((x - self._handle / 2) / max(self.width() - self._handle, 1) * self.maximum())
        )

    def _meaning_at(self, y: float) -> str:
        if self.labels and (not self.curves or y > self._middle - self._handle / 2):
            return self.hint_lines()[-1]
        what = "an estimate of the clip's F-measure" if self.scored else "the share of foreground"
        about = f"The curves show {what} at each value, in each pane's colour. A dotted one is rough."
        return about if self.curves else self.parameter.help

    def _describe(self, shown: PaneCurve) -> str:
        curve, name = shown.curve, self.parameter.symbol or self.parameter.name
        if not curve.values:
            return f"{shown.title}: no curve, because {curve.note}."
        if self.scored:
            found = (
                f"best F about {curve.scores[curve.best]:.2f}, at {name} = {curve.values[curve.best]:.10g}"
            )
        else:
            found = f"foreground share from {min(curve.scores):.1%} to {max(curve.scores):.1%}"
        kind = f"A rough estimate (±{curve.margin:.2f})" if curve.rough else "An estimate"
        if curve.exact:
            kind = "So far," if curve.growing else "This is"
        return f"{shown.title}: {found}. {kind} from {curve.note}."

    def _draw_track(self, painter: QPainter, track: QRectF) -> None:
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(self.palette().mid())
        painter.drawRoundedRect(track, 2, 2)
        if self.labels:
            xs = self._xs_of(self.labels.values)
            edges, start = np.r_[track.left(), (xs[1:] + xs[:-1]) / 2, track.right()], 0
            painter.setBrush(QColor(FOREGROUND))
            for foreground, run in groupby(self.labels.foreground):
                stop = start + len(list(run))
                if foreground:
                    painter.drawRect(
                        QRectF(edges[start], track.top(), edges[stop] - edges[start], self._handle / 3)
                    )
                start = stop

    def _draw_curves(self, painter: QPainter, top: float, bottom: float) -> None:
        drawn = [each for each in self.curves if each.curve.values]
        if not drawn:
            return
        scores = [score for each in drawn for score in each.curve.scores]
        high = max(scores)
        span = min(max(high - min(scores), _LEAST_SPAN), _MOST_SPAN) if self.scored else high or 1
        for each in drawn:
            curve, colour = each.curve, QColor(each.colour)
            colour.setAlphaF(0.3 if each.stale else 1)
            xs = self._xs_of(curve.values)
            ys = (top + (bottom - top) * min((high - score) / span, 1) for score in curve.scores)
            points = list(map(QPointF, xs, ys))
            painter.setPen(QPen(colour, 1.2, Qt.PenStyle.DotLine if curve.rough else Qt.PenStyle.SolidLine))
            painter.drawPolyline(QPolygonF(points))
            if self.scored and not each.stale and not curve.flat:
                painter.setPen(QPen(self.palette().window().color(), 1))
                painter.setBrush(colour)
                painter.drawEllipse(points[curve.best], 3, 3)

    def _draw_handle(self, painter: QPainter) -> None:
        palette, x = self.palette(), self._x_at(self.sliderPosition() / max(self.maximum(), 1))
        colour = (palette.highlight() if self.hasFocus() else palette.windowText()).color()
        if self.curves:
            painter.setPen(QPen(palette.placeholderText().color(), 1))
            painter.drawLine(QPointF(x, 1), QPointF(x, self.height() - 2))
        painter.setPen(QPen(palette.window().color(), 1))
        painter.setBrush(colour)
        painter.drawEllipse(QPointF(x, self._middle), self._handle / 2 - 0.5, self._handle / 2 - 0.5)
