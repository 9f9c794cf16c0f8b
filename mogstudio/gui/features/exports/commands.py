"""From what is on screen to the export dialog, or straight to the clipboard."""

from contextlib import suppress
from dataclasses import replace
from functools import partial

from mogstudio.common import Array
from mogstudio.evaluation.frame_metrics import DIAGNOSTICS, F_MEASURE, curve
from mogstudio.experiments.pane_names import pane_titles
from mogstudio.gui.common.messages import present
from mogstudio.gui.features.exports.choices import Choices
from mogstudio.gui.features.exports.dialog import REMEMBERED, ExportDialog, copy_preview
from mogstudio.gui.features.exports.kinds import KINDS
from mogstudio.gui.session import Session
from mogstudio.gui.writer import Writer
from mogstudio.publishing.exports.printing import PrintStyle


def on_screen(session: Session, column: int) -> Choices:
    """Pauses."""
    session.set_playing(False)
    case, viewport = session.case(), session.viewport
    look = PrintStyle(truth=session.shows_truth, boxes=session.boxes)
    with suppress(ValueError):  # nothing is remembered yet
        width, size, scores = (float(str(session.settings.value(f"export/{name}"))) for name in REMEMBERED)
        look = replace(look, width=width, font_size=size, scores=bool(scores))
    if viewport.zoom > 1:
        region = viewport.region
        left, top = case.scoped.to_source(region.left(), region.top())
        right, bottom = case.scoped.to_source(region.right(), region.bottom())
        look = replace(look, zoom=(left, top, right - left, bottom - top))
    return Choices(
        case,
        session.unfitted(),
        look,
        column=min(column, len(case.experiment.panes) + 1),
        curve=F_MEASURE if len(case.scoped.truth_indices) > 1 else DIAGNOSTICS[0],
        view=session.display.view if session.display and session.exact else None,
        known=_worked_out(session),
    )


def _worked_out(session: Session) -> dict[object, object]:
    """The curves and the pixel's traces, where the window has them for the whole clip."""
    panes, traces, length = session.experiment.panes, session.traces, len(session.clip or ())
    known: dict[object, object] = {}
    rows = [each.rows for each in map(session.score_pass, panes) if each and len(each.rows) == length]
    for curve_name in (F_MEASURE, *DIAGNOSTICS) if len(rows) == len(panes) else ():
        known[curve_name] = {
            title: curve(each, curve_name) for title, each in zip(pane_titles(panes), rows, strict=True)
        }
    if traces and traces.request.clip is session.clip:
        found = traces.found.items()
        known |= {
            recipe: trace
            for (recipe, pixel), trace in found
            if pixel == session.pixel and len(trace) == length
        }
    return known


def open_dialog(writer: Writer, kind: str, choices: Choices) -> None:
    """A report is of the whole dataset, if one is open."""
    choices = replace(choices, dataset=kind == "Report" and choices.experiment.dataset is not None)
    present(ExportDialog(writer, choices, kind))


def copy(writer: Writer, kind: str, choices: Choices) -> None:
    def done(shown: Array | str) -> None:
        copy_preview(shown)
        writer.session.say("Copied.")

    writer.session.tasks.run("Copying", partial(KINDS[kind].preview, choices), done)
