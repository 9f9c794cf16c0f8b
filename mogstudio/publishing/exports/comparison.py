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
from mogstudio.publishing.exports.printing import (
    USUAL_LOOK,
    Look,
    check_figure_paths,
    new_figure,
    save_figure,
)
from mogstudio.publishing.exports.tiles import TRUTH, Tile, shown_size, tile_titles, tiles_at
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
    """A tile's height over its width."""
    tiles: dict[str, Tile]


def export_comparison(
    cases: Sequence[Case],
    *paths: Path,
    look: Look = USUAL_LOOK,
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
    cases: Sequence[Case], look: Look, progress: Progress, ready: FrameResult | None = None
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
    case: Case, look: Look, progress: Progress, ready: FrameResult | None = None
) -> list[FigureRow]:
    """Pictures are reduced to what a printer can show, so that a row takes little memory."""
    panes = case.experiment.panes
    titles = tile_titles(panes)
    most = round(72 * look.width * _PIXELS_PER_POINT / (len(panes) + 1))
    with case.opened() as scoped:
        width, height = shown_size(scoped, look)
        return [
            FigureRow(
                case,
                scoped.number(index),
                height / width,
                {t: _reduced(tile, most) for t, tile in zip(titles, tiles, strict=True)},
            )
            for index, tiles in tiles_at(scoped, panes, _frames_to_show(case, scoped), look, progress, ready)
        ]


def comparison_figure(rows: Sequence[FigureRow], look: Look) -> "PrintFigure":
    from mogstudio.publishing.exports.fonts import wrapped

    columns = list(dict.fromkeys(title for row in rows for title in row.tiles))
    if not any(row.tiles[TRUTH].picture for row in rows):
        columns.remove(TRUTH)
    size, line = look.font_size, 1.25 * look.font_size
    left = 2 * line + _GAP
    step = (72 * look.width - left) / len(columns)
    if step < 3 * _GAP + size:
        raise InputError(f"{len(columns)} panes don't fit in {look.width:g} inches: make the figure wider.")
    grid = [[row.tiles.get(title, Tile(None)) for title in columns] for row in rows]
    with new_figure(look.width, 1, size) as figure:
        page = _Page(figure, size)
        headings = [wrapped(title, step - _GAP, size) for title in columns]
        top = line * max(map(len, headings)) + _GAP
        for column, heading in enumerate(headings):
            page.text(left + (column + 0.5) * step - _GAP / 2, top - _GAP, "\n".join(heading), va="bottom")
        for row, tiles, below in zip(rows, grid, [*grid[1:], []], strict=True):
            height = (step - _GAP) * min(row.shape, 2)
            page.side_label(left - _GAP, top, height, row.case.label, f"frame {row.frame}")
            for column, tile in enumerate(tiles):
                page.tile(tile, left + column * step, top, step - _GAP, height, row.shape)
            top += height + _GAP
            notes = [
                [
                    part
                    for note in _notes(tile, below[column : column + 1])
                    for part in wrapped(note, step - _GAP, size)
                ]
                for column, tile in enumerate(tiles)
            ]
            for column, note in enumerate(notes):
                page.text(left + (column + 0.5) * step - _GAP / 2, top, "\n".join(note), va="top")
            top += line * max(map(len, notes))
            top += max(
                (
                    page.key(picture, left + first * step, top, span * step)
                    for first, span, picture in _keys(tiles, below)
                ),
                default=0,
            )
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
        letters = [round(len(line) * height / text_width(line or " ", size)) for line in lines]
        cut = [
            line if len(line) <= n else line[: max(n - 1, 1)] + "…"
            for line, n in zip(lines, letters, strict=True)
        ]
        self.text(
            right, top + height / 2, "\n".join(cut), ha="right", ma="center", rotation=90, fontsize=size
        )

    def tile(self, tile: Tile, left: float, top: float, width: float, height: float, shape: float) -> None:
        from matplotlib.collections import PolyCollection

        if tile.picture is None:
            self.text(left + width / 2, top + height / 2, tile.note, color="0.5", fontsize="small")
            return
        left, width = left + (width - height / shape) / 2, height / shape
        self._image(tile.picture.image, left, top, width, height)
        if tile.picture.boxes:
            extent = np.array(tile.picture.image.shape[1::-1])
            boxes = np.array(tile.picture.boxes, float)[:, None]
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
            for end, side, at in zip(
                picture.scale, ("left", "right"), (left, left + width - _GAP), strict=True
            ):
                self.text(at, top + swatch / 2 + 1, f"{end:.3g}", ha=side, va="top")
            return swatch / 2 + line
        for colour, label in picture.legend:
            needed = swatch + 0.3 * size + text_width(label, size)
            if x > left and x + needed > left + width:
                x, y = left, y + line
            self._axes.add_patch(Rectangle((x, y - swatch / 2), swatch, swatch, fc=colour, ec="0.4", lw=0.4))
            self.text(x + swatch + 0.3 * size, y, label, ha="left", va="center_baseline")
            x += needed + size * bool(label)
        return y + line / 2 - top

    def _image(self, bgra: Any, left: float, top: float, width: float, height: float) -> None:
        crisp = "none" if bgra.shape[1] <= width * 300 / 72 else "antialiased"
        extent = left, left + width, top + height, top
        self._axes.imshow(bgra[..., 2::-1], extent=extent, aspect="auto", interpolation=crisp)


def _notes(tile: Tile, below: Sequence[Tile]) -> list[str]:
    """What stands under a picture. A caption is left to the next row if that has the same."""
    if tile.picture is None:
        return []
    repeated = any(each.picture and each.picture.caption == tile.picture.caption for each in below)
    is_count = any(map(str.isdigit, tile.picture.caption))
    return list(filter(None, (tile.note, tile.picture.caption * (is_count or not repeated))))


def _keys(tiles: Sequence[Tile], below: Sequence[Tile]) -> Iterator[tuple[int, int, Picture]]:
    """The first column, the span and a picture of each legend. Neighbours and the rows above share it."""

    def key_of(tile: Tile) -> object:
        picture = tile.picture
        return (picture.legend, picture.scale) if picture and (picture.legend or picture.scale) else None

    def needed(column: int) -> object:
        return None if below and key_of(below[column]) == key_of(tiles[column]) else key_of(tiles[column])

    for key, group in groupby(range(len(tiles)), needed):
        first, *others = group
        if key and (picture := tiles[first].picture):
            yield first, 1 + len(others), picture


def _reduced(tile: Tile, most: int) -> Tile:
    if tile.picture is None:
        return tile
    image, boxes = tile.picture.image, tile.picture.boxes
    height, width = image.shape[:2]
    share = min(most / width, 2 * most / height, 1)
    size = max(1, round(width * share)), max(1, round(height * share))
    reduced: Any = [tuple(share * each for each in box) for box in boxes]
    image = cv2.resize(image, size, interpolation=cv2.INTER_AREA)
    return replace(tile, picture=replace(tile.picture, image=image, boxes=reduced))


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
