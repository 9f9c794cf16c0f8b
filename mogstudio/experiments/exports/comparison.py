"""A figure of clips by methods, like the paper's Fig. 2."""

import textwrap
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from mogstudio.clips.clip import FOREGROUND
from mogstudio.common import Array, Progress, no_progress
from mogstudio.errors import InputError
from mogstudio.evaluation.progress import share_of
from mogstudio.experiments.cases import Case
from mogstudio.experiments.exports.printing import PAGE_WIDTH, check_figure_paths, printed
from mogstudio.experiments.pane_names import pane_titles
from mogstudio.replay.stream import Stream

MOST_ROWS = 100
_CANDIDATES = 12


def export_comparison(
    cases: Sequence[Case], *paths: Path, force: bool = False, progress: Progress = no_progress
) -> None:
    """A row for each case's frame and each of its bookmarks, and a column for each pane."""
    check_figure_paths(paths, force)
    shown = [_frames_to_show(case) for case in cases]
    if sum(map(len, shown)) > MOST_ROWS:
        raise InputError(f"This figure would have {sum(map(len, shown))} rows, and the limit is {MOST_ROWS}.")
    rows = [
        row
        for position, case in enumerate(cases)
        for row in _rows(case, shown[position], share_of(progress, position, len(cases)))
    ]
    columns = list(dict.fromkeys(title for _, tiles in rows for title in tiles))
    if all(tiles["Ground truth"] is None for _, tiles in rows):
        columns.remove("Ground truth")
    shapes = [
        case.scoped.height / case.scoped.width for case, each in zip(cases, shown, strict=True) for _ in each
    ]
    shapes = [min(shape, 2) for shape in shapes]
    tile_width = (PAGE_WIDTH - 0.4) / len(columns)
    headings = [textwrap.fill(title, max(10, int(16 * tile_width))) for title in columns]
    height = tile_width * sum(shapes) + 0.1 + 0.13 * max(heading.count("\n") + 1 for heading in headings)
    frames = [[case.scoped.number(index) for index in each] for case, each in zip(cases, shown, strict=True)]
    with printed((PAGE_WIDTH, height), paths, cases, frames=frames) as figure:
        figure.set_layout_engine("constrained", w_pad=0.015, h_pad=0.015, wspace=0, hspace=0)
        grid = figure.subplots(len(rows), len(columns), squeeze=False, height_ratios=shapes)
        for line, (label, tiles) in zip(grid, rows, strict=True):
            line[0].set_ylabel(label, fontsize=7)
            for axes, title in zip(line, columns, strict=True):
                axes.set(xticks=[], yticks=[])
                axes.spines[:].set_visible(False)
                if (tile := tiles.get(title)) is not None:
                    crisp = "none" if tile.shape[1] <= 300 * tile_width else "antialiased"
                    axes.imshow(tile, cmap="gray", vmin=0, vmax=255, interpolation=crisp)
        for axes, heading in zip(grid[0], headings, strict=True):
            axes.set_title(heading, pad=3)


def _rows(case: Case, indices: list[int], progress: Progress) -> list[tuple[str, dict[str, Array | None]]]:
    scoped, panes = case.scoped, case.experiment.panes
    moments = Stream(scoped, indices, with_truth=True).run(
        [pane.source for pane in panes], lambda mask, truth: mask.copy(), progress
    )
    return [
        (
            f"{case.name}\nframe {scoped.number(moment.index)}",
            {"Original": scoped[moment.index], "Ground truth": moment.truth}
            | dict(zip(pane_titles(panes), moment.results, strict=True)),
        )
        for moment in moments
    ]


def _frames_to_show(case: Case) -> list[int]:
    """With no frame chosen: of some truth frames, the one with the most foreground; or else the last."""
    scoped, experiment = case.scoped, case.experiment
    numbers = {number for number in experiment.bookmarks if number in scoped.numbers}
    if chosen := numbers | ({experiment.frame} if experiment.frame is not None else set()):
        return sorted(map(scoped.index, chosen))
    candidates = scoped.truth_indices[:: -max(1, len(scoped.truth_indices) // _CANDIDATES)]
    fullest = max(
        candidates, key=lambda index: np.sum(scoped.truth(index) == FOREGROUND), default=len(scoped) - 1
    )
    return [int(fullest)]
