"""Turns the engine's views into pictures. This runs on the engine's thread, so the GUI's only copies."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import cv2

from mogstudio.evaluation.counting import count_labels
from mogstudio.evaluation.error_map import ErrorMap
from mogstudio.evaluation.metrics import Counts
from mogstudio.experiments.experiment import Pane
from mogstudio.experiments.pictures import Context, Picture, filled_pixels, pane_picture
from mogstudio.replay.engine.requests import FrameResult, PaneResult, Request
from mogstudio.replay.sources import MaskSource


@dataclass(frozen=True, eq=False)
class DisplayRequest(Request):
    """A request, with how its results are to be drawn."""

    looks: tuple[Pane, ...] = ()
    boxes: bool = False
    error_maps: Mapping[MaskSource, ErrorMap] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class PaneDisplay:
    result: PaneResult
    picture: Picture | None = None
    counts: Counts | None = None
    """Never from a preview."""
    filled: int | None = None
    """How many pixels the method's smoothing turned to foreground."""


@dataclass(frozen=True, eq=False)
class Display:
    order: DisplayRequest
    view: FrameResult
    original: Picture | None
    truth: Picture | None
    panes: tuple[PaneDisplay, ...]


def compose(view: FrameResult) -> Display:
    order = view.request
    assert isinstance(order, DisplayRequest)
    if view.frame is None:
        return Display(order, view, None, None, tuple(map(PaneDisplay, view.results)))
    original = Picture(cv2.cvtColor(view.frame, cv2.COLOR_RGB2BGRA))
    truth = None if view.truth is None else Picture(cv2.cvtColor(view.truth, cv2.COLOR_GRAY2BGRA))
    context = Context(order.looks, view.results, order.error_maps if len(order.clip.truth_indices) else None)
    panes = []
    for pane, result in zip(order.looks, view.results, strict=True):
        picture = pane_picture(pane, result, original.image, view.truth, order.boxes, context)
        counts = None
        if result.final and result.mask is not None and view.truth is not None:
            counts = count_labels(result.mask, view.truth)
        panes.append(PaneDisplay(result, picture, counts, filled_pixels(pane, result)))
    return Display(order, view, original, truth, tuple(panes))
