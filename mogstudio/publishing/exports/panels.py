"""The panes at chosen frames, with the pictures that the window shows. Figures and videos lay them out."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import cv2

from mogstudio.clips.scoped import ScopedClip
from mogstudio.common import Array, Progress
from mogstudio.errors import InputError
from mogstudio.evaluation.counting import count
from mogstudio.evaluation.error_map import error_maps
from mogstudio.experiments.experiment import Pane
from mogstudio.experiments.pane_names import pane_titles
from mogstudio.experiments.pictures import ERROR_MAP, Context, Picture, pane_picture, wanted_by
from mogstudio.names import distinct
from mogstudio.publishing.exports.printing import PrintStyle
from mogstudio.replay.engine.requests import FrameResult, PaneRequest, PaneResult
from mogstudio.replay.stream import Moment, Stream

ORIGINAL, TRUTH = "Original", "Ground truth"


@dataclass(frozen=True, eq=False)
class Panel:
    """One picture of a figure, a video or a worksheet: the frame, the truth or a pane."""

    picture: Picture | None
    """Cut to the zoom."""
    note: str = ""
    """Its F-measure, or why it has no picture."""
    grey: bool = False
    """Whether the picture is known to be grey, so that scaling one channel is enough."""


def panel_titles(panes: Sequence[Pane]) -> list[str]:
    return distinct([ORIGINAL, TRUTH, *pane_titles(panes)], " ")


def panels_at(
    scoped: ScopedClip,
    panes: Sequence[Pane],
    indices: Sequence[int] | None,
    look: PrintStyle,
    progress: Progress,
    ready: FrameResult | None = None,
) -> Iterator[tuple[int, dict[str, Panel]]]:
    """Each frame's index and its panels, by their `panel_titles`. With no `indices`, every frame's.

    `ready` is a final result for this clip. If it is all that is needed, no model runs.
    """
    region, titles = zoomed_region(scoped, look), panel_titles(panes)

    def panel(pane: Pane, result: PaneResult, frame: Array, truth: Array | None, context: Context) -> Panel:
        picture = pane_picture(pane, result, frame, truth, look.boxes, context)
        if picture is None or result.mask is None:
            return Panel(None, "No mask")
        note = ""
        if look.scores and truth is not None:
            f = count(result.mask, truth).f_measure
            note = "F –" if f is None else f"F {f:.2f}"
        return Panel(_cut(picture, region), note, grey=pane.view == "mask" and not picture.legend)

    mapped = [pane.source for pane in panes if pane.view == ERROR_MAP]
    maps = error_maps(scoped, mapped, progress) if len(scoped.truth_indices) else None
    for moment in _moments(scoped, [wanted_by(pane) for pane in panes], indices, progress, ready):
        rgb = scoped[moment.index] if moment.frame is None else moment.frame
        frame = cv2.cvtColor(rgb, cv2.COLOR_RGB2BGRA)
        truth = Panel(None, "No truth")
        if moment.truth is not None and look.truth:
            truth = Panel(_cut(Picture(cv2.cvtColor(moment.truth, cv2.COLOR_GRAY2BGRA)), region), grey=True)
        context = Context(panes, moment.results, maps)
        own = (panel(*each, frame, moment.truth, context) for each in zip(panes, moment.results, strict=True))
        yield moment.index, dict(zip(titles, [Panel(_cut(Picture(frame), region)), truth, *own], strict=True))


def _moments(
    scoped: ScopedClip,
    wanted: list[PaneRequest],
    indices: Sequence[int] | None,
    progress: Progress,
    ready: FrameResult | None,
) -> Iterable[Moment]:
    if ready and indices == [ready.request.index] and set(wanted) <= set(ready.request.panes):
        results = [ready.results[ready.request.panes.index(pane)] for pane in wanted]
        return [Moment(ready.request.index, ready.frame, ready.truth, results)]
    return Stream(scoped, indices, with_truth=bool(len(scoped.truth_indices))).results(wanted, progress)


def zoomed_region(scoped: ScopedClip, look: PrintStyle) -> tuple[int, int, int, int]:
    """The x, y, width and height to show, in whole working pixels."""
    if look.zoom is None:
        return 0, 0, scoped.width, scoped.height
    x, y, width, height = look.zoom
    left, top = (max(math.floor(round(end, 6)), 0) for end in scoped.from_source(x, y))
    right, bottom = (math.ceil(round(end, 6)) for end in scoped.from_source(x + width, y + height))
    right, bottom = min(right, scoped.width), min(bottom, scoped.height)
    if right <= left or bottom <= top:
        raise InputError(
            f"The zoom of {width:g}×{height:g} at ({x:g}, {y:g}) shows nothing of {scoped.name}."
        )
    return left, top, right - left, bottom - top


def shown_size(scoped: ScopedClip, look: PrintStyle) -> tuple[float, int]:
    """A panel's width and height in square pixels."""
    _, _, width, height = zoomed_region(scoped, look)
    return width * scoped.pixel_aspect, height


def _cut(picture: Picture, region: tuple[int, int, int, int]) -> Picture:
    left, top, width, height = region
    if picture.image.shape[:2] == (height, width):
        return picture
    boxes = [(x - left, y - top, across, down) for x, y, across, down in picture.boxes]
    return replace(picture, image=picture.image[top : top + height, left : left + width], boxes=boxes)
