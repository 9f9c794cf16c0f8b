"""The lanes of a pixel's history: its value, its weights, its count of components and its labels."""

from functools import cached_property

import numpy as np
from PyQt6.QtCore import QRectF

from mogstudio.clips import clip as truths
from mogstudio.common import Array
from mogstudio.gui.inspector.drawing import COMPONENTS, FOREGROUND, RIGHT, WRONG, Colour, Scale, Sheet, faded
from mogstudio.gui.inspector.follower import Labels
from mogstudio.gui.inspector.inspected_pixel import CHANNELS, InspectedPixel
from mogstudio.replay.engine.score_pass import NOT_YET

LEARNING_OPACITY = 0.08


class HistoryRows:
    """Frames are gathered into columns at least a pixel wide, so the work hardly grows with the clip.

    A column shows the components after its first frame, and the values, counts and labels of all its frames.
    """

    def __init__(self, sheet: Sheet, subject: InspectedPixel, frames: range, across: Scale) -> None:
        self._sheet, self._subject, self._trace, self._across = sheet, subject, subject.trace, across
        self._span = slice(frames.start, min(frames.stop, len(subject.trace)))
        edges = np.linspace(frames.start, frames.stop, min(len(frames), int(across.end - across.start)) + 1)
        edges = np.unique(edges.round().astype(int).clip(max=self._span.stop))
        self._rows: Array = edges[:-1]
        self._lefts, self._rights = across(edges[:-1] - 0.5), across(edges[1:] - 0.5)

    @property
    def rests(self) -> bool:
        """Whether learning comes in episodes, and so is worth marking."""
        return not self._trace.learning.all()

    def learning(self, box: QRectF) -> None:
        if self.rests:
            self._mark(box, self._trace.learning, faded(self._sheet.ink, LEARNING_OPACITY))

    def components(self, up: Scale, channel: str, gates: bool) -> None:
        """Means as lines, bold while in the background set, and gates as bands about them."""
        sheet, trace, rows = self._sheet, self._trace, self._rows
        means, reach = (part[rows] @ CHANNELS[channel] for part in (trace.means, trace.gates))
        heights, members = up(means), trace.in_background[rows]
        for colour, own in self._by_colour if gates else ():
            for cells, opacity in ((own & members, 0.26), (own & ~members, 0.09)):
                column, mean, gate = _columns(cells), means[cells], reach[cells]
                left, right = self._lefts[column], self._rights[column]
                sheet.boxes(left, up(mean + gate), right, up(mean - gate), faded(colour, opacity))
        born, middles = trace.born[rows], (self._lefts + self._rights) / 2
        for colour, own in self._by_colour:
            for cells, width, opacity in ((own & ~members, 1, 0.75), (own & members, 2, 1)):
                column, y = _columns(cells), heights[cells]
                earlier = np.maximum(column - 1, 0)
                same = (born[earlier] == born[cells][:, None]) & self._used[earlier]
                goes_on = same.any(axis=1) & (column > 0)
                from_x = np.where(goes_on, middles[earlier], self._lefts[column])
                from_y = np.where(goes_on, heights[earlier, same.argmax(axis=1)], y)
                sheet.segments(from_x, from_y, middles[column], y, faded(colour, opacity), width)

    def values(self, up: Scale, channel: str) -> None:
        sheet, foreground = self._sheet, self._trace.foreground[self._span]
        x = self._across(np.arange(self._span.start, self._span.stop))
        y = up(np.arange(256))[self._subject.levels(channel)[self._span]]
        pitch = float(self._across(1) - self._across(0))
        size, solid = min(max(pitch, 2.4), 4.5), max(0.04 / pitch, 1)
        sheet.dots(x[~foreground], y[~foreground], faded(sheet.ink, 0.5), size, solid)
        sheet.dots(x[foreground], y[foreground], FOREGROUND, size + 0.6, solid)

    def weights(self, box: QRectF) -> None:
        up = Scale(0, 1, box.bottom(), box.top())
        self._sheet.left_axis(box, up, (0, 1))
        weights, members = self._trace.weights[self._rows], self._trace.in_background[self._rows]
        tops = weights.cumsum(axis=1)
        for colour, own in self._by_colour:
            for cells, opacity in ((own & members, 0.9), (own & ~members, 0.35)):
                column, top = _columns(cells), tops[cells]
                left, right = self._lefts[column], self._rights[column]
                self._sheet.boxes(left, up(top), right, up(top - weights[cells]), faded(colour, opacity))

    def counts(self, box: QRectF, member_colour: Colour) -> None:
        sheet = self._sheet
        k, b = (self._most(counts) for counts in (self._trace.k, self._trace.b))
        most = int(k.max(initial=2))
        up = Scale(0, most, box.bottom(), box.top())
        ticks = [tick for tick in up.ticks(sheet.line) if 0 < up(tick) - up(most) > sheet.line * 0.9]
        sheet.left_axis(box, up, [*(tick for tick in ticks if tick), most])
        sheet.boxes(self._lefts, up(b), self._rights, box.bottom(), member_colour)
        y = np.round(up(k)) + 0.5
        sheet.segments(self._lefts, y, self._rights, y, sheet.ink, 1.6)
        steps = np.flatnonzero(np.diff(y))
        sheet.segments(self._rights[steps], y[steps], self._rights[steps], y[steps + 1], sheet.ink)

    def labels(self, box: QRectF, labels: Labels | None) -> None:
        """Where the final label hasn't come yet, the model's own stands in, paler."""
        sheet, length = self._sheet, len(self._trace)
        unknown = np.full(length, NOT_YET)
        final, truth = (labels.final[:length], labels.truth[:length]) if labels else (unknown, unknown)
        scored = np.isin(truth, (truths.BACKGROUND, truths.SHADOW, truths.FOREGROUND))
        known, truly = final != NOT_YET, truth == truths.FOREGROUND
        faint, pending = faded(sheet.rule, 0.6), faded(FOREGROUND, 0.4)
        strips: dict[str, list[tuple[Array, Colour]]] = {
            "label": [(known, faint), (~known & self._trace.foreground, pending), (final > 0, FOREGROUND)],
            "truth": [(scored, faint), (truly, sheet.ink)],
            "wrong": [(known & scored & ((final > 0) != truly), WRONG)],
        }
        if not self._subject.clip.truth_indices:
            strips = {"label": strips["label"]}
        height = box.height() / len(strips)
        for place, (name, marks) in enumerate(strips.items()):
            strip = QRectF(box.left(), box.top() + place * height + 2, box.width(), height - 4)
            sheet.label(box.left() - 5, strip.center().y(), name, RIGHT)
            for flags, colour in marks:
                self._mark(strip, flags, colour)

    def _mark(self, box: QRectF, flags: Array, colour: Colour) -> None:
        marked = self._most(flags)
        self._sheet.boxes(self._lefts[marked], box.top(), self._rights[marked], box.bottom(), colour)

    def _most(self, series: Array) -> Array:
        return np.maximum.reduceat(series[: self._span.stop], self._rows)

    @cached_property
    def _used(self) -> Array:
        return np.arange(self._trace.born.shape[1]) < self._trace.k[self._rows, None]

    @cached_property
    def _by_colour(self) -> list[tuple[str, Array]]:
        """Each colour in use, with its (column, slot) cells."""
        colours = np.where(self._used, self._subject.tracks.colours(self._trace.born[self._rows]), -1)
        return [(colour, own) for place, colour in enumerate(COMPONENTS) if (own := colours == place).any()]


def _columns(cells: Array) -> Array:
    return np.flatnonzero(cells) // cells.shape[1]
