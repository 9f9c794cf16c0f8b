"""Turns the engine's views into pictures. This runs on the engine's thread, so the GUI's only copies."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import cv2
import numpy as np

from mogstudio.clips.clip import BACKGROUND, FOREGROUND, OUTSIDE, SHADOW, UNKNOWN
from mogstudio.common import Array
from mogstudio.evaluation.metrics import Counts, count
from mogstudio.evaluation.objects import find_objects
from mogstudio.experiments.experiment import Pane
from mogstudio.gui.common import theme
from mogstudio.methods.mixtures.smoothing import smooth
from mogstudio.methods.parameters import Stage
from mogstudio.methods.readings import Map
from mogstudio.replay.engine.requests import BACKGROUND_VIEW, FrameResult, PaneRequest, PaneResult, Request

Box = tuple[int, int, int, int]

_MASK_VIEWS = {
    "mask": "Mask",
    "overlay": "Overlay on the frame",
    "outline": "Outline on the frame",
    "errors": "Errors against the truth",
}
_MAP_TITLES = {"K": "Components K_j", "sigma": "Spread σ", "learning": "Who is learning"}
_SHADOW_COLOUR, _IGNORED_COLOUR, _MARK_COLOUR = "#3F5F9F", "#5A5A5A", "#FF3D8B"
_MOST_BOXES = 2000


@dataclass(frozen=True, eq=False)
class DisplayRequest(Request):
    """A request, with how its results are to be drawn."""

    looks: tuple[Pane, ...] = ()
    boxes: bool = False


@dataclass(frozen=True, eq=False)
class Picture:
    image: Array
    """(H, W, 4) BGRA, which Qt draws without converting."""
    legend: tuple[tuple[str, str], ...] = ()
    """Colours and what they mean."""
    scale: tuple[float, float] | None = None
    """The ends of the colour bar."""
    boxes: list[Box] = field(default_factory=list)
    caption: str = ""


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


def views_of(pane: Pane) -> dict[str, str]:
    """What this pane can show, with titles."""
    views = dict(_MASK_VIEWS)
    if pane.recipe and pane.recipe.method.readable:
        views[BACKGROUND_VIEW] = "Background image"
        views |= {name: _MAP_TITLES.get(name, name.capitalize()) for name in pane.recipe.method.map_names}
    if _smooths(pane):
        views["smoothing"] = "Smoothing at work"
    return views


def view_of(pane: Pane) -> str:
    return pane.view if pane.view in _MASK_VIEWS or pane.view in views_of(pane) else "mask"


def wanted_by(pane: Pane) -> PaneRequest:
    view = view_of(pane)
    return PaneRequest(pane.source, None if view in _PAINTERS else view)


def colour_bar() -> Array:
    """(1, 256, 4) BGRA, from low to high."""
    return _heat(np.arange(256, dtype=np.uint8)[None])


def compose(view: FrameResult) -> Display:
    order = view.request
    assert isinstance(order, DisplayRequest)
    if view.frame is None:
        return Display(order, view, None, None, tuple(map(PaneDisplay, view.results)))
    original = Picture(cv2.cvtColor(view.frame, cv2.COLOR_RGB2BGRA))
    truth = None if view.truth is None else Picture(cv2.cvtColor(view.truth, cv2.COLOR_GRAY2BGRA))
    panes = tuple(
        _pane_scene(_Inputs(pane, result, original.image, view.truth), order.boxes)
        for pane, result in zip(order.looks, view.results, strict=True)
    )
    return Display(order, view, original, truth, panes)


@dataclass(frozen=True, eq=False)
class _Inputs:
    pane: Pane
    result: PaneResult
    frame: Array
    truth: Array | None

    @property
    def mask(self) -> Array:
        assert self.result.mask is not None
        return self.result.mask


def _pane_scene(inputs: _Inputs, boxes: bool) -> PaneDisplay:
    result = inputs.result
    if result.mask is None:
        return PaneDisplay(result)
    view = view_of(inputs.pane)
    picture = _PAINTERS.get(view, _model)(inputs)
    if picture and view not in _MASK_VIEWS and not picture.caption:
        picture = replace(picture, caption=views_of(inputs.pane)[view])
    if picture and boxes:
        found = [blob[:4] for blob in find_objects(result.mask)]
        caption = " · ".join(
            filter(None, (picture.caption, f"{len(found):,} object{'s' * (len(found) != 1)}"))
        )
        picture = replace(picture, boxes=found[:_MOST_BOXES], caption=caption)
    counts = count(result.mask, inputs.truth) if result.final and inputs.truth is not None else None
    return PaneDisplay(result, picture, counts, _filled(inputs))


def _smooths(pane: Pane) -> bool:
    return pane.recipe is not None and pane.recipe.name == "proposed"


def _filled(inputs: _Inputs) -> int | None:
    recipe, result = inputs.pane.recipe, inputs.result
    if not (recipe and _smooths(inputs.pane)) or result.raw is None or result.seen is None:
        return None
    unfiltered = recipe.through(Stage.REFINE) == recipe
    smoothed = inputs.mask if unfiltered else recipe.refine(result.seen, result.raw)
    return cv2.countNonZero(cv2.subtract(smoothed, result.raw))


def _mask(inputs: _Inputs) -> Picture:
    recipe, raw = inputs.pane.recipe, inputs.result.raw
    if recipe and recipe.method.marks_shadows and raw is not None:
        colours = {FOREGROUND: "#FFFFFF", SHADOW: _SHADOW_COLOUR}
        labels = cv2.max(inputs.mask, cv2.bitwise_and(cv2.inRange(raw, SHADOW, SHADOW), SHADOW))  # type: ignore[call-overload]
        return Picture(_coloured(labels, colours), ((_SHADOW_COLOUR, "shadow"),))
    return Picture(cv2.cvtColor(inputs.mask, cv2.COLOR_GRAY2BGRA))


def _overlay(inputs: _Inputs) -> Picture:
    tinted = cv2.addWeighted(inputs.frame, 0.4, _coloured(inputs.mask, {255: _MARK_COLOUR}), 0.6, 0)
    return Picture(cv2.copyTo(tinted, inputs.mask, inputs.frame.copy()))


def _outline(inputs: _Inputs) -> Picture:
    width = 2 * max(1, inputs.mask.shape[1] // 300) + 1
    edge = cv2.subtract(inputs.mask, cv2.erode(inputs.mask, np.ones((width, width), np.uint8)))
    return Picture(cv2.copyTo(_coloured(edge, {255: _MARK_COLOUR}), edge, inputs.frame.copy()))


def _errors(inputs: _Inputs) -> Picture:
    if inputs.truth is None:
        return replace(_mask(inputs), caption="No truth at this frame")
    # Every label but FOREGROUND has a free neighbour, so the sum tells the mask's verdict too.
    codes = inputs.truth + (inputs.mask & 2)
    true_positive = (FOREGROUND + 2) % 256
    colours = {true_positive: "#FFFFFF", FOREGROUND: theme.SKY}
    colours |= dict.fromkeys((BACKGROUND + 2, SHADOW + 2), theme.VERMILION)
    colours |= dict.fromkeys((OUTSIDE, OUTSIDE + 2, UNKNOWN, UNKNOWN + 2), _IGNORED_COLOUR)
    legend = ("#FFFFFF", "TP"), (theme.VERMILION, "FP"), (theme.SKY, "FN"), (_IGNORED_COLOUR, "ignored")
    return Picture(_coloured(codes, colours), legend)


def _smoothing(inputs: _Inputs) -> Picture:
    recipe, raw, seen = inputs.pane.recipe, inputs.result.raw, inputs.result.seen
    assert recipe and raw is not None and seen is not None
    if not recipe.params["smoothing"]:
        return replace(_mask(inputs), caption="Smoothing is off")
    work = smooth(seen, raw, recipe.params)
    image = cv2.copyTo(inputs.frame, raw, cv2.convertScaleAbs(inputs.frame, alpha=0.3))
    image[..., 3] = 255
    filled = cv2.subtract(work.mask, raw)
    cv2.copyTo(_coloured(filled, {255: _MARK_COLOUR}), filled, image)
    centres = [("#{:02X}{:02X}{:02X}".format(*map(round, centre)), "") for centre in work.kept]
    if centres:
        centres[-1] = centres[-1][0], "clusters"
    legend = (*centres, (_MARK_COLOUR, f"{cv2.countNonZero(filled):,} filled"))
    corners = work.boxes[:_MOST_BOXES].tolist()
    boxes = [(left, top, right - left, bottom - top) for left, top, right, bottom in corners]
    return Picture(image, legend, boxes=boxes)


def _model(inputs: _Inputs) -> Picture | None:
    model = inputs.result.model
    if not isinstance(model, Map):
        return None if model is None else Picture(cv2.cvtColor(model, cv2.COLOR_RGB2BGRA))
    if view_of(inputs.pane) == "learning":
        learning = model.values.astype(np.uint8)
        legend = (theme.ORANGE, f"learning ({learning.mean():.0%})"), ("#000000", "resting")
        return Picture(_coloured(learning, {1: theme.ORANGE}), legend)
    shares = (model.values.astype(np.float32) - model.low) / max(model.high - model.low, 1e-9)
    return Picture(_heat((shares.clip(0, 1) * 255).astype(np.uint8)), scale=(model.low, model.high))


def _heat(levels: Array) -> Array:
    return cv2.cvtColor(cv2.applyColorMap(levels, cv2.COLORMAP_VIRIDIS), cv2.COLOR_BGR2BGRA)


def _coloured(codes: Array, colours: dict[int, str]) -> Array:
    """BGRA with each code in its colour, and the rest black."""
    table = np.full(256, 0xFF000000, np.uint32)
    table[list(colours)] |= np.array([int(colour[1:], 16) for colour in colours.values()], np.uint32)
    return cv2.LUT(codes, table.view(np.int32)).view(np.uint8).reshape(*codes.shape, 4)


_PAINTERS: dict[str, Callable[[_Inputs], Picture | None]] = {
    "mask": _mask,
    "overlay": _overlay,
    "outline": _outline,
    "errors": _errors,
    "smoothing": _smoothing,
}
