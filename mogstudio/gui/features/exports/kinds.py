"""The kinds of export. Each has a preview, and writes with what the command line calls.

Their functions run on a working thread.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import cv2
import numpy as np

from mogstudio.common import Array, Pixel, Progress
from mogstudio.errors import InputError
from mogstudio.experiments.cases import Case
from mogstudio.experiments.experiment import Pane
from mogstudio.experiments.studies import score_cases
from mogstudio.gui.features.exports.choices import Choices
from mogstudio.gui.writer import CSV, FIGURES
from mogstudio.inspection.pixel_trace import trace
from mogstudio.methods.readings import Trace
from mogstudio.publishing.exports.comparison import (
    comparison_figure,
    comparison_rows,
    export_comparison,
    without_unmoved_playhead,
)
from mogstudio.publishing.exports.frame_curves import curves_figure, export_curves, frame_curves
from mogstudio.publishing.exports.masks import export_masks, mask_folders, mask_name, region_notices
from mogstudio.publishing.exports.montage import export_pane, pane_pixels
from mogstudio.publishing.exports.objects import OBJECT_COLUMNS, export_objects, object_rows
from mogstudio.publishing.exports.panels import panel_titles
from mogstudio.publishing.exports.printing import FONT_SIZE, PAGE_WIDTH
from mogstudio.publishing.exports.traces import export_trace, pixel_figure
from mogstudio.publishing.exports.video import export_video, video_frames
from mogstudio.publishing.reports import methods
from mogstudio.publishing.reports.held_out import held_out_note, held_out_part
from mogstudio.publishing.tables import Table

if TYPE_CHECKING:
    from mogstudio.publishing.exports.figure import PrintFigure

PREVIEW_CLIPS = 3
_PREVIEW_LINES = 20
_OBJECTS = "objects.csv"


@dataclass(frozen=True)
class Kind:
    title: str
    summary: str
    options: Sequence[str]
    """The names of the dialog's rows."""
    formats: str
    """As a file dialog takes them; empty for a folder."""
    preview: Callable[[Choices, Progress], Array | str]
    """An RGB picture, which is also what Copy gives, or text."""
    write: Callable[[Choices, Path, bool, Progress], list[str] | None]
    """Takes whether to replace files, and may return notices."""
    copyable: bool = True
    """False if the preview is only a sample."""


def _known(choices: Choices, key: object, make: Callable[[], Any]) -> Any:
    if key not in choices.known:
        choices.known[key] = make()
    return choices.known[key]


def _pixels(figure: "PrintFigure") -> Array:
    dpi = min(300, 3000 / max(figure.get_size_inches()))
    return cv2.imdecode(np.frombuffer(figure.to_bytes("png", dpi), np.uint8), cv2.IMREAD_COLOR_RGB)  # type: ignore[return-value]


def _figure_cases(choices: Choices, cases: list[Case]) -> list[Case]:
    """The open clip is at the frame on screen, whichever that is."""
    shown = choices.case.experiment.clip
    return [case if case.experiment.clip == shown else without_unmoved_playhead(case) for case in cases]


def _show_figure(choices: Choices, progress: Progress) -> Array:
    look = replace(choices.dataset_look, width=PAGE_WIDTH, font_size=FONT_SIZE)
    key = "rows", choices.dataset, look
    cases = _figure_cases(choices, choices.cases()[:PREVIEW_CLIPS])
    rows = _known(choices, key, lambda: comparison_rows(cases, look, progress, choices.ready))
    return _pixels(comparison_figure(rows, choices.look))


def _write_figure(choices: Choices, path: Path, force: bool, progress: Progress) -> list[str]:
    cases = _figure_cases(choices, choices.cases())
    export_comparison(
        cases, path, look=choices.dataset_look, ready=choices.ready, force=force, progress=progress
    )
    return region_notices(cases)


def _show_video(choices: Choices, progress: Progress) -> Array:
    case = choices.case
    index = case.scoped.index(case.experiment.frame or case.scoped.number(0))
    (picture,) = video_frames(case, case.scoped, [index], choices.look, progress, choices.ready)
    return cv2.cvtColor(picture, cv2.COLOR_BGRA2RGB)


def _write_video(choices: Choices, path: Path, force: bool, progress: Progress) -> None:
    export_video(choices.cases()[0], path, look=choices.look, force=force, progress=progress)


def _show_pane(choices: Choices, progress: Progress) -> Array:
    return pane_pixels(choices.case, choices.column, choices.look, progress, choices.ready)


def _write_pane(choices: Choices, path: Path, force: bool, progress: Progress) -> None:
    export_pane(
        choices.case,
        choices.column,
        path,
        look=choices.look,
        ready=choices.ready,
        force=force,
        progress=progress,
    )


def _curves(choices: Choices, progress: Progress) -> Any:
    return _known(choices, choices.curve, lambda: frame_curves(choices.case, choices.curve, progress))


def _show_curves(choices: Choices, progress: Progress) -> Array:
    return _pixels(curves_figure(choices.case, choices.curve, _curves(choices, progress), choices.look))


def _write_curves(choices: Choices, path: Path, force: bool, progress: Progress) -> None:
    curves = _curves(choices, progress)
    export_curves(
        choices.case, choices.curve, path, curves, look=choices.look, force=force, progress=progress
    )


def _traced(choices: Choices) -> tuple[Case, Pane, Pixel, Trace]:
    case, position = choices.case, choices.column - 2
    pixel, pane = case.experiment.pixel, case.experiment.panes[max(position, 0)]
    if not (pixel and case.scoped.working_pixel(*pixel)):
        raise InputError("No pixel is chosen. Close this, and click one in any pane.")
    recipe = pane.recipe
    if position < 0 or not recipe:
        title = panel_titles(case.experiment.panes)[choices.column]
        raise InputError(f"{title} has no model to plot. Choose another pane.")
    whole = _known(
        choices, recipe, lambda: trace(case.scoped.clip, recipe, *pixel, scope=case.experiment.scope)
    )
    return case, pane, pixel, whole


def _show_trace(choices: Choices, progress: Progress) -> Array:
    return _pixels(pixel_figure(*_traced(choices), choices.look))


def _write_trace(choices: Choices, path: Path, force: bool, progress: Progress) -> None:
    export_trace(*_traced(choices), path, look=choices.look, force=force, progress=progress)


def _show_masks(choices: Choices, progress: Progress) -> str:
    cases, lines = choices.cases(), []
    for case, places in zip(cases[:PREVIEW_CLIPS], mask_folders(cases, Path()), strict=False):
        with case.opened() as scoped:
            first, last = (mask_name(scoped.number(end)) for end in (0, -1))
            lines += [f"{place / first} to {last}   {scoped.width}×{scoped.height}" for place in places]
    if choices.objects:
        lines.append(_OBJECTS)
    return "\n".join([*lines, "", *region_notices(cases)])


def _write_masks(choices: Choices, folder: Path, force: bool, progress: Progress) -> list[str]:
    cases = choices.cases()
    objects = folder / _OBJECTS if choices.objects else None
    export_masks(
        cases, folder, objects=objects, keep_shadows=choices.keep_shadows, force=force, progress=progress
    )
    return region_notices(cases)


def _show_objects(choices: Choices, progress: Progress) -> str:
    rows = list(islice(chain.from_iterable(object_rows(choices.cases()[0], progress)), _PREVIEW_LINES))
    return Table({key: key for key in OBJECT_COLUMNS}, rows, frozenset(OBJECT_COLUMNS)).text()


def _write_objects(choices: Choices, path: Path, force: bool, progress: Progress) -> list[str]:
    cases = choices.cases()
    export_objects(cases, path, force=force, progress=progress)
    return region_notices(cases)


def _show_report(choices: Choices, progress: Progress) -> str:
    """Its main table, and the curves that it will draw."""
    from mogstudio.publishing.reports.score_tables import ScoreTables

    options = choices.report
    cases, notices = methods.chosen(choices.cases(), options)
    _, cases, left_out = held_out_part(cases)
    notices += [*left_out, held_out_note(cases)]
    panes = cases[0].experiment.panes
    key = "scores", choices.dataset, options.with_defaults
    results = _known(choices, key, lambda: score_cases(cases[:PREVIEW_CLIPS], progress=progress))
    table = ScoreTables(results, methods.printed_names(panes), replace(options, against="")).by_video(
        options.metric
    )
    curves = [f"  {pane.title} along {name}" for pane, name, _ in methods.curve_plan(panes, options)]
    return "\n".join(
        [table.text(), *(["Curves:", *curves] if curves else []), "", *notices, *region_notices(cases)]
    )


def _write_report(choices: Choices, folder: Path, force: bool, progress: Progress) -> list[str]:
    from mogstudio.publishing.reports.report import write_report

    options = replace(choices.report, look=replace(choices.look, zoom=None, truth=True))
    made = write_report(choices.cases(), folder, options, force=force, progress=progress)
    return [f"Open {made.page.name} there to read it.", *made.verdicts, *made.notices]


_PRINT = "width", "font_size"
_KINDS = (
    Kind(
        "Figure",
        "The panes as they are on screen, with a row for this frame and for each bookmark.",
        ("clips", *_PRINT, "zoom", "boxes", "scores"),
        FIGURES,
        _show_figure,
        _write_figure,
    ),
    Kind(
        "Video",
        "The panes as they are on screen, side by side.",
        ("zoom", "boxes", "scores"),
        "MP4 (*.mp4);;GIF (*.gif)",
        _show_video,
        _write_video,
    ),
    Kind(
        "One pane",
        "Its picture at this frame. Set a pane's view to Background image to save that.",
        ("pane", "zoom", "boxes"),
        "PNG (*.png)",
        _show_pane,
        _write_pane,
    ),
    Kind(
        "Timeline curve",
        "A value for each frame and pane, as a plot or as CSV.",
        ("curve", *_PRINT),
        f"{FIGURES};;{CSV}",
        _show_curves,
        _write_curves,
    ),
    Kind(
        "Pixel",
        "The inspected pixel's model, as plots or as CSV with a row for each component of each frame.",
        ("pane", *_PRINT),
        f"{FIGURES};;{CSV}",
        _show_trace,
        _write_trace,
    ),
    Kind(
        "Masks",
        "A PNG file for each frame and pane.",
        ("clips", "regions", "masks_of", "keep_shadows", "objects"),
        "",
        _show_masks,
        _write_masks,
        False,
    ),
    Kind(
        "Objects",
        "The box, centroid and area of each object in each frame.",
        ("clips", "regions", "masks_of"),
        CSV,
        _show_objects,
        _write_objects,
        False,
    ),
    Kind(
        "Report",
        "LaTeX tables, a significance test, curves and figures, with a web page that shows them all.",
        ("clips", "metric", "decimals", "against", "with_defaults", "curves", *_PRINT, "scores"),
        "",
        _show_report,
        _write_report,
        False,
    ),
)
KINDS = {kind.title: kind for kind in _KINDS}
