"""The items of the Export menu. Each calls what the command line calls."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
from PyQt6.QtWidgets import QMenu

from mogstudio.clips.scoped import ScopedClip
from mogstudio.common import Array, Progress
from mogstudio.experiments import reproduction
from mogstudio.experiments.cases import Case, find_cases
from mogstudio.experiments.experiment import Pane
from mogstudio.experiments.exports.comparison import export_comparison
from mogstudio.experiments.exports.destinations import check_free
from mogstudio.experiments.exports.masks import export_masks
from mogstudio.experiments.exports.objects import export_objects
from mogstudio.experiments.exports.text import check_table_path, export_table
from mogstudio.experiments.exports.traces import export_trace
from mogstudio.experiments.studies import score_cases
from mogstudio.gui.common.messages import ask_folder, ask_which
from mogstudio.gui.common.widgets import add_item
from mogstudio.gui.features.exports.cases import cases_below, left_out
from mogstudio.gui.features.exports.writing import CSV, TABLES, Writer
from mogstudio.gui.panes.pictures import DisplayRequest, compose
from mogstudio.gui.session import Session
from mogstudio.inspection.pixel_trace import trace
from mogstudio.replay.engine.requests import FrameResult, PaneResult

Cases = Callable[[], list[Case]]
"""Called on the working thread, since finding a dataset's clips reads the disk."""

_VIEWS_OF_A_MASK = ("overlay", "outline", "errors")


def fill_menu(session: Session, writer: Writer, inspected: int, menu: QMenu) -> None:
    traced = _traced_pane(session, inspected)

    def of_clip(text: str, export: Callable[[Writer, Case], None], possible: bool = True) -> None:
        def chosen() -> None:
            session.set_playing(False)
            if case := session.case():
                export(writer, case)

        add_item(menu, text, chosen).setEnabled(possible and session.clip is not None)

    def of_dataset(text: str, export: Callable[[Writer, str, Cases], None]) -> None:
        def chosen(root: str) -> None:
            panes = session.experiment.panes
            session.say(" ".join(left_out(panes)))
            export(writer, Path(root).name, partial(cases_below, root, panes))

        add_item(menu, text, lambda: ask_folder(writer.parent, "Choose the dataset's folder", chosen))

    def alone(export: Callable[[Writer, str, Cases], None]) -> Callable[[Writer, Case], None]:
        return lambda writer, case: export(writer, case.name, lambda: [case])

    of_clip("Comparison figure…", alone(_comparison))
    of_clip("Table of scores…", alone(_scores), bool(session.clip and len(session.clip.truth_indices)))
    of_clip("Side-by-side video…", partial(_choose_length, _video))
    of_clip("Masks…", partial(_choose_length, alone(_masks)))
    of_clip("Objects as CSV…", partial(_choose_length, _objects))
    menu.addSeparator()
    of_clip("The pixel's plots…", partial(_trace, traced, as_figure=True), traced is not None)
    of_clip("The pixel's trace as CSV…", partial(_trace, traced, as_figure=False), traced is not None)
    menu.addSeparator()
    of_dataset("Comparison figure of a dataset…", _comparison)
    of_dataset("Table of a dataset's scores…", _scores)
    of_dataset("Masks of a dataset…", _masks)
    add_item(
        menu,
        "The paper's figure and tables…",
        lambda: ask_folder(writer.parent, "Choose the Wallflower folder", partial(_reproduction, writer)),
        tip="The paper's three methods at the paper's settings, whatever the sliders say.",
    )


def _choose_length(export: Callable[[Writer, Case], None], writer: Writer, case: Case) -> None:
    """A range that was cut short to fit in memory needn't cut the export short too."""
    shown, scope = case.scoped, case.experiment.scope
    first, last, end = shown.number(0), shown.number(-1), shown.clip.number(-1)
    if scope.last in (None, end):
        export(writer, case)
        return
    start = scope.start_from
    if start and start.kind == "median" and start.first is None and start.last is None:
        start = replace(start, first=first, last=last)
    longer = case.with_scope(replace(scope, last=None, start_from=start))
    answers = {
        f"Frames {first}–{end}": partial(export, writer, longer),
        f"Frames {first}–{last}": partial(export, writer, case),
    }
    question = f"The window shows frames {first}–{last}, but the clip goes on to {end}. Export which?"
    ask_which(writer.parent, question, answers)


def _comparison(writer: Writer, name: str, cases: Cases) -> None:
    writer.export_figure(
        "Export a comparison figure",
        f"{name}-comparison",
        lambda path, progress: export_comparison(cases(), path, progress=progress),
    )


def _scores(writer: Writer, name: str, cases: Cases) -> None:
    def write(path: Path, force: bool, progress: Progress) -> list[str]:
        check_table_path(path, force)
        results = score_cases(cases(), progress=progress)
        export_table(results.table(), results.cases, path, force=force)
        return results.notices

    writer.export_file("Export a table of scores", f"{name}-scores", TABLES, write)


def _masks(writer: Writer, name: str, cases: Cases) -> None:
    writer.export_folder(
        f"Choose a folder for the masks of {name}",
        lambda folder, force, progress: export_masks(cases(), folder, force=force, progress=progress),
    )


def _objects(writer: Writer, case: Case) -> None:
    writer.export_file(
        "Export each frame's objects",
        f"{case.name}-objects",
        CSV,
        lambda path, force, progress: export_objects(case, path, force=force, progress=progress),
    )


def _video(writer: Writer, case: Case) -> None:
    def write(path: Path, force: bool, progress: Progress) -> None:
        from mogstudio.experiments.exports.video import export_video

        export_video(case, path, paint=partial(_as_shown, case.scoped), force=force, progress=progress)

    writer.export_file(
        "Export the panes side by side", f"{case.name}-panes", "MP4 (*.mp4);;GIF (*.gif)", write
    )


def _as_shown(clip: ScopedClip, pane: Pane, frame: Array, mask: Array, truth: Array | None) -> Array:
    """A pane that shows its model is exported as its mask."""
    if pane.view not in _VIEWS_OF_A_MASK:
        return mask
    view = FrameResult(DisplayRequest(clip, 0, (), looks=(pane,)), frame, truth, (PaneResult(mask),))
    picture = compose(view).panes[0].picture
    assert picture is not None
    return cv2.cvtColor(picture.image, cv2.COLOR_BGRA2RGB)


def _traced_pane(session: Session, position: int) -> Pane | None:
    panes = session.experiment.panes
    pane = panes[position] if position < len(panes) else None
    return pane if session.pixel and pane and pane.recipe and pane.recipe.method.readable else None


def _trace(pane: Pane | None, writer: Writer, case: Case, as_figure: bool) -> None:
    session, pixel = writer.session, case.experiment.pixel
    if not (pane and pane.recipe and pixel and session.pixel):
        return
    recipe, traces = pane.recipe, session.traces
    shown = (
        traces.found.get((recipe, session.pixel)) if traces and traces.request.clip is session.clip else None
    )

    def write(path: Path, force: bool, progress: Progress) -> None:
        whole = shown
        if whole is None or len(whole) < len(case.scoped):
            whole = trace(case.scoped.clip, recipe.name, *pixel, recipe.params, case.experiment.scope)
        export_trace(case, pane, pixel, whole, path, force=force, progress=progress)

    name = "{}-pixel-{}-{}".format(case.name, *pixel)
    if as_figure:
        writer.export_figure(
            "Export the pixel's plots", name, lambda path, progress: write(path, False, progress)
        )
    else:
        writer.export_file("Export the pixel's trace", name, CSV, write)


def _reproduction(writer: Writer, root: str) -> None:
    def write(folder: Path, force: bool, progress: Progress) -> list[str]:
        check_free([folder / name for name in (*reproduction.FIGURES, *reproduction.TABLES)], force)
        # In a hidden folder first, so that a late cancel leaves none of its many files.
        with TemporaryDirectory(dir=folder, prefix=".") as stage:
            _, notices = reproduction.reproduce(find_cases(root), Path(stage), progress=progress)
            progress(1, 1)
            places = {file: folder / file.name for file in Path(stage).iterdir()}
            check_free(places.values(), force)
            for file, place in places.items():
                file.replace(place)
        return notices

    writer.export_folder("Choose a folder for the figure and the tables", write)
