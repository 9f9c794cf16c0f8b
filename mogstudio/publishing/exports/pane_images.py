"""One pane at one frame as a picture of its own, such as a method's background image."""

from dataclasses import replace
from pathlib import Path

import cv2
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from mogstudio.common import Array, Progress, no_progress
from mogstudio.errors import InputError
from mogstudio.experiments.cases import Case
from mogstudio.experiments.pictures import panes_needed
from mogstudio.files import atomic_path
from mogstudio.publishing.exports.destinations import check_format, check_free
from mogstudio.publishing.exports.printing import USUAL_LOOK, Look
from mogstudio.publishing.exports.record import record_of
from mogstudio.publishing.exports.tiles import shown_size, tile_titles, tiles_at
from mogstudio.replay.engine.requests import FrameResult


def pane_pixels(
    case: Case, column: int, look: Look, progress: Progress = no_progress, ready: FrameResult | None = None
) -> Array:
    """RGB, at the case's frame. `column` counts as `tile_titles` does: the original, the truth, the panes."""
    from mogstudio.publishing.exports.sheet import pane_image

    panes, frame = case.experiment.panes, case.experiment.frame
    with case.opened() as scoped:
        index = len(scoped) - 1 if frame is None else scoped.index(frame)
        own = panes_needed(panes, column - 2) if column > 1 else []
        ((_, tiles),) = tiles_at(scoped, own, [index], replace(look, truth=True), progress, ready)
        if (picture := tiles[min(column, 2)].picture) is None:
            raise InputError(f"{tile_titles(panes)[column]} has no picture at frame {scoped.number(index)}.")
        return cv2.cvtColor(pane_image(picture, *shown_size(scoped, look)), cv2.COLOR_BGR2RGB)


def export_pane(
    case: Case,
    column: int,
    path: Path,
    *,
    look: Look = USUAL_LOOK,
    ready: FrameResult | None = None,
    force: bool = False,
    progress: Progress = no_progress,
) -> None:
    check_format(path, [".png"])
    check_free([path], force, [case])
    text = PngInfo()
    text.add_text("Description", record_of([case], pane=tile_titles(case.experiment.panes)[column]))
    with atomic_path(path, rescue=True) as temporary:
        Image.fromarray(pane_pixels(case, column, look, progress, ready)).save(temporary, pnginfo=text)
        progress(1, 1)
