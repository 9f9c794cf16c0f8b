"""Making and saving figures. Matplotlib is slow to import, so it is loaded only when one is made."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mogstudio.common import Progress, no_progress
from mogstudio.errors import InputError
from mogstudio.experiments.cases import Case
from mogstudio.experiments.pane_names import pane_colours, pane_titles
from mogstudio.files import atomic_path
from mogstudio.publishing.exports.destinations import check_format, check_free
from mogstudio.publishing.exports.record import record_of

if TYPE_CHECKING:
    from mogstudio.publishing.exports.figure import PrintFigure

FIGURE_FORMATS = (".png", ".svg", ".pdf")
PAGE_WIDTH, COLUMN_WIDTH = 7.0, 3.4
"""Inches: the text width of a two-column page, and the width of one of its columns."""
FONT_SIZE = 8.0


@dataclass(frozen=True)
class PrintStyle:
    """How an export is drawn, besides each pane's own view."""

    width: float = PAGE_WIDTH
    """Of a figure, in inches."""
    font_size: float = FONT_SIZE
    """Of a figure, in points."""
    zoom: tuple[float, float, float, float] | None = None
    """The x, y, width and height of the part to show, in the source's pixels."""
    truth: bool = True
    """False leaves the truth out, even where there is some."""
    boxes: bool = False
    scores: bool = False
    """Whether each mask has its frame's F-measure."""

    def __post_init__(self) -> None:
        if not 1 <= self.width <= 30:
            raise InputError(f"A figure's width is from 1 to 30 inches, not {self.width:g}.")
        if not 4 <= self.font_size <= 36:
            raise InputError(f"The font size is from 4 to 36 points, not {self.font_size:g}.")


USUAL_LOOK = PrintStyle()


def pane_styles(cases: Sequence[Case]) -> dict[str, dict[str, Any]]:
    """By title: each pane's colour in the window, and a marker that tells it apart in grey too."""
    colours: dict[str, str] = {}
    for panes in (case.experiment.panes for case in cases):
        colours |= zip(pane_titles(panes), pane_colours(panes), strict=True)
    markers = cycle("osD^vPX")
    return {title: {"color": colour, "marker": next(markers)} for title, colour in colours.items()}


def check_figure_paths(paths: Sequence[Path], force: bool, cases: Sequence[Case] = ()) -> None:
    for path in paths:
        check_format(path, FIGURE_FORMATS)
    check_free(paths, force, cases)


@contextmanager
def new_figure(width: float, height: float, font_size: float = FONT_SIZE) -> Iterator["PrintFigure"]:
    """A figure of this many inches. What is drawn inside the block gets the style for print."""
    from mogstudio.publishing.exports.figure import PrintFigure, print_style

    with print_style(font_size):
        figure = PrintFigure((width, height), layout="constrained")
        figure.font_size = font_size
        yield figure


def save_figure(
    figure: "PrintFigure",
    paths: Sequence[Path],
    cases: Sequence[Case],
    progress: Progress = no_progress,
    **details: object,
) -> None:
    """With its record. Matplotlib can't be interrupted, so `progress` gets a last chance to cancel."""
    record = record_of(cases, None, **details)
    for path in paths:
        with atomic_path(path, rescue=True) as temporary:
            # Through memory, since the PDF backend turns a full disk into an unrelated error.
            temporary.write_bytes(figure.to_bytes(path.suffix[1:].lower(), record=record))
            progress(1, 1)
