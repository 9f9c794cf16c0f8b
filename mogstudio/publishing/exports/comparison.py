"""A figure of clips by panes, like the paper's Fig. 2."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any

import cv2
import numpy as np

from mogstudio.clips.clip import FOREGROUND
from mogstudio.clips.scoped import ScopedClip
from mogstudio.colours import BOX
from mogstudio.common import Progress, no_progress, share_of
from mogstudio.errors import InputError
from mogstudio.experiments.cases import Case
from mogstudio.experiments.pictures import Picture, colour_bar
from mogstudio.experiments.scored_part import scored_note
from mogstudio.publishing.exports.panels import TRUTH, Panel, panels_at, shown_size
from mogstudio.publishing.exports.printing import (
    USUAL_LOOK,
    PrintStyle,
    check_figure_paths,
    new_figure,
    save_figure,
)
from mogstudio.replay.engine.requests import FrameResult

if TYPE_CHECKING:
    from mogstudio.publishing.exports.figure import PrintFigure

MOST_ROWS = 100
_CANDIDATES = 12
_GAP = 2.0
"""Points, as are all lengths here."""
_PIXELS_PER_POINT = 600 / 72


@dataclass(frozen=True, eq=False)
class FigureRow:
    case: Case
    frame: int
    shape: float
    """A panel's height over its width."""
    panels: dict[str, Panel]


def export_comparison(
    cases: Sequence[Case],
    *paths: Path,
    look: PrintStyle = USUAL_LOOK,
    ready: FrameResult | None = None,
    force: bool = False,
    progress: Progress = no_progress,
) -> None:
    """A row for each case's frame and each of its bookmarks, and a column for each pane."""
    check_figure_paths(paths, force, cases)
    rows = comparison_rows(cases, look, progress, ready)
    frames = [[row.frame for row in own] for _, own in groupby(rows, lambda row: row.case)]
    save_figure(comparison_figure(rows, look), paths, cases, progress, frames=frames)


def comparison_rows(
    cases: Sequence[Case], look: PrintStyle, progress: Progress, ready: FrameResult | None = None
) -> list[FigureRow]:
    count = sum(len({*case.experiment.bookmarks, case.experiment.frame} - {None}) or 1 for case in cases)
    if count > MOST_ROWS:
        raise InputError(f"This figure would have {count} rows, and the limit is {MOST_ROWS}.")
    return [
        row
        for position, case in enumerate(cases)
        for row in figure_rows(case, look, share_of(progress, position, len(cases)), ready)
    ]


def figure_rows(
    case: Case, look: PrintStyle, progress: Progress, ready: FrameResult | None = None
) -> list[FigureRow]:
    """Pictures are reduced to what a printer can show, so that a row takes little memory."""
    panes, rows = case.experiment.panes, []
    most = round(72 * look.width * _PIXELS_PER_POINT / (len(panes) + 1))
    with case.opened() as scoped:
        width, height = shown_size(scoped, look)
        for index, panels in panels_at(scoped, panes, _frames_to_show(case, scoped), look, progress, ready):
            reduced = {title: _reduced(panel, most) for title, panel in panels.items()}
            rows.append(FigureRow(case, scoped.number(index), height / width, reduced))
    return rows


def comparison_figure(rows: Sequence[FigureRow], look: PrintStyle) -> "PrintFigure":
    from mogstudio.publishing.exports.fonts import wrapped

    columns = list(dict.fromkeys(title for row in rows for title in row.panels))
    if not any(row.panels[TRUTH].picture for row in rows):
        columns.remove(TRUTH)
    size, line = look.font_size, 1.25 * look.font_size
    left = 2 * line + _GAP
    step = (72 * look.width - left) / len(columns)
    if step < 3 * _GAP + size:
        raise InputError(f"{len(columns)} panes don't fit in {look.width:g} inches: make the figure wider.")
    grid = [[row.panels.get(title, Panel(None)) for title in columns] for row in rows]
    with new_figure(look.width, 1, size) as figure:
        page, width = _Page(figure, size), step - _GAP
        lefts = [left + column * step for column in range(len(columns))]
        headings = [wrapped(title, width, size) for title in columns]
        top = line * max(map(len, headings)) + _GAP
        for x, heading in zip(lefts, headings, strict=True):
            page.text(x + width / 2, top - _GAP, "\n".join(heading), va="bottom")
        for row, panels, below in zip(rows, grid, [*grid[1:], [Panel(None)] * len(columns)], strict=True):
            height, most_lines = width * min(row.shape, 2), 0
            page.side_label(left - _GAP, top, height, row.case.label, f"frame {row.frame}")
            for x, panel, under in zip(lefts, panels, below, strict=True):
                page.panel(panel, x, top, width, height, row.shape)
                lines = [part for note in _notes(panel, under) for part in wrapped(note, width, size)]
                page.text(x + width / 2, top + height + _GAP, "\n".join(lines), va="top")
                most_lines = max(most_lines, len(lines))
            top += height + _GAP + line * most_lines
            keys = [page.key(each, lefts[at], top, span * step) for at, span, each in _keys(panels, below)]
            top += max(keys, default=0)
        if look.scores and (scored := scored_note(list(dict.fromkeys(row.case for row in rows)))):
            lines = wrapped(scored, 72 * look.width, size)
            page.text(36 * look.width, top, "\n".join(lines), va="top")
            top += line * len(lines)
        page.finish(top)
    return figure


class _Page:
    """Draws in points from the top left corner, and takes its height at the end."""

    def __init__(self, figure: "PrintFigure", size: float) -> None:
        figure.set_layout_engine("none")
        self._figure, self._size = figure, size
        self._axes: Any = figure.add_axes((0, 0, 1, 1))
        self._axes.set_axis_off()

    def finish(self, height: float) -> None:
        self._figure.set_figheight(height / 72)
        self._axes.set(xlim=(0, 72 * self._figure.get_figwidth()), ylim=(height, 0))

    def text(self, x: float, y: float, text: str, **style: Any) -> None:
        if text:
            self._axes.text(x, y, text, **{"ha": "center", "va": "center"} | style)

    def side_label(self, right: float, top: float, height: float, *lines: str) -> None:
        from mogstudio.publishing.exports.fonts import text_width

        size = min(self._size, max(4, 0.92 * height / max(text_width(line, 1) for line in lines)))
        cut = []
        for line in lines:
            letters = round(len(line) * height / text_width(line or " ", size))
            cut.append(line if len(line) <= letters else line[: max(letters - 1, 1)] + "…")
        self.text(right, top + height / 2, "\n".join(cut), ha="right", ma="center", rotation=90, size=size)

    def panel(self, panel: Panel, left: float, top: float, width: float, height: float, shape: float) -> None:
        from matplotlib.collections import PolyCollection

        if panel.picture is None:
            self.text(left + width / 2, top + height / 2, panel.note, color="0.5", fontsize="small")
            return
        left, width = left + (width - height / shape) / 2, height / shape
        self._image(panel.picture.image, left, top, width, height)
        if panel.picture.boxes:
            extent = np.array(panel.picture.image.shape[1::-1])
            boxes = np.array(panel.picture.boxes, float)[:, None]
            corners = boxes[..., :2] + boxes[..., 2:] * [(0, 0), (1, 0), (1, 1), (0, 1)]
            corners = corners[(corners[:, 2] > 0).all(axis=1) & (corners[:, 0] < extent).all(axis=1)]
            placed = corners.clip(0, extent) / extent * (width, height) + (left, top)
            self._axes.add_collection(PolyCollection(list(placed), facecolors="none", edgecolors=BOX, lw=0.4))

    def key(self, picture: Picture, left: float, top: float, width: float) -> float:
        """A legend or a colour bar. Returns its height."""
        from matplotlib.patches import Rectangle

        from mogstudio.publishing.exports.fonts import text_width

        size, line = self._size, 1.35 * self._size
        x, y, swatch = left, top + line / 2, 0.8 * size
        if picture.scale:
            self._image(colour_bar(), left, top, width - _GAP, swatch / 2)
            (low, high), y = picture.scale, top + swatch / 2 + 1
            self.text(left, y, f"{low:.3g}", ha="left", va="top")
            self.text(left + width - _GAP, y, f"{high:.3g}", ha="right", va="top")
            return swatch / 2 + line
        for colour, label in picture.legend:
            needed = swatch + 0.3 * size + text_width(label, size)
            if x > left and x + needed > left + width:
                x, y = left, y + line
            self._axes.add_patch(Rectangle((x, y - swatch / 2), swatch, swatch, fc=colour, ec="0.4", lw=0.4))
            self.text(x + swatch + 0.3 * size, y, label, ha="left", va="center_baseline")
            x += needed + size if label else needed
        return y + line / 2 - top

    def _image(self, bgra: Any, left: float, top: float, width: float, height: float) -> None:
        crisp = "none" if bgra.shape[1] <= width * 300 / 72 else "antialiased"
        extent = left, left + width, top + height, top
        self._axes.imshow(bgra[..., 2::-1], extent=extent, aspect="auto", interpolation=crisp)


def _notes(panel: Panel, below: Panel) -> list[str]:
    """What stands under a picture. A caption is left to the next row if that has the same."""
    if panel.picture is None:
        return []
    caption = panel.picture.caption
    is_count = any(map(str.isdigit, caption))
    if below.picture and below.picture.caption == caption and not is_count:
        caption = ""
    return [text for text in (panel.note, caption) if text]


def _keys(panels: Sequence[Panel], below: Sequence[Panel]) -> Iterator[tuple[int, int, Picture]]:
    """The first column, the span and a picture of each legend. Neighbours and the rows above share it."""

    def key_of(panel: Panel) -> object:
        picture = panel.picture
        return (picture.legend, picture.scale) if picture and (picture.legend or picture.scale) else None

    def needed(column: int) -> object:
        return None if key_of(below[column]) == key_of(panels[column]) else key_of(panels[column])

    for key, group in groupby(range(len(panels)), needed):
        first, *others = group
        if key and (picture := panels[first].picture):
            yield first, 1 + len(others), picture


def _reduced(panel: Panel, most: int) -> Panel:
    if panel.picture is None:
        return panel
    image, boxes = panel.picture.image, panel.picture.boxes
    height, width = image.shape[:2]
    share = min(most / width, 2 * most / height, 1)
    size = max(1, round(width * share)), max(1, round(height * share))
    reduced: Any = [tuple(share * each for each in box) for box in boxes]
    image = cv2.resize(image, size, interpolation=cv2.INTER_AREA)
    return replace(panel, picture=replace(panel.picture, image=image, boxes=reduced))


def without_unmoved_playhead(case: Case) -> Case:
    """The window keeps a clip's frame even if nobody chose one. At the first, no model has learnt a thing."""
    if case.experiment.frame is None:
        return case
    with case.opened() as scoped:
        return case.without_frame() if scoped.index(case.experiment.frame) == 0 else case


def _frames_to_show(case: Case, scoped: ScopedClip) -> list[int]:
    """With no frame chosen: of some truth frames, the one with the most foreground; or else the last."""
    experiment = case.experiment
    numbers = {number for number in experiment.bookmarks if number in scoped.numbers}
    if chosen := numbers | ({experiment.frame} if experiment.frame is not None else set()):
        return sorted(map(scoped.index, chosen))
    candidates = scoped.truth_indices[:: -max(1, len(scoped.truth_indices) // _CANDIDATES)]
    fullest = max(
        candidates, key=lambda index: np.sum(scoped.truth(index) == FOREGROUND), default=len(scoped) - 1
    )
    return [int(fullest)]
