"""A pane's result as a picture, for the window and for exports.

## Panes

All panes share one zoom, pan and crosshair. Scroll to zoom, drag to pan, and click a pixel to
inspect it. Above a mask are this frame's F and the whole clip's F. A wide pane also shows
this frame's precision P and recall R. Loaded masks that lack some frames say "partial F".

To make one pane large, double-click it, or point at it and press F. Esc goes back. Shift+T hides the truth
pane.

A pane keeps its colour and its badge, such as SG, for as long as it exists. If two panes have the same
method, their headers show the values that differ.

A pane's menu chooses its view:

- Mask: Foreground in white. Methods that detect shadows show them in blue.
- Overlay, Outline: The mask on the frame.
- Errors: True positives in white, false positives in orange, misses in blue, and ignored pixels in grey.
- Errors over the whole clip, Differences from…: [Where the errors are](window.md#where-the-errors-are), and
  where two panes differ.
- Background image: Each pixel's likeliest background colour.
- Components K_j, Spread σ, Who is learning: A map of the model, with its colour bar or legend. K_j is the
  number of components at pixel j. Panes that show the same map share one scale.
- Smoothing at work: For `proposed`: the boxes, the cluster colours and the pixels filled.

A pane that is not final says so:

- **preview**: it comes from a sample of the pixels, or from the settings a moment ago. It has no scores.
- **Replaying**: there is no preview yet. The models are on their way to this frame.
- **Getting ready**: the method is being compiled. That takes some seconds, once for each installation.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from weakref import WeakKeyDictionary

import cv2
import numpy as np

from mogstudio import colours
from mogstudio.clips.clip import BACKGROUND, FOREGROUND, OUTSIDE, SHADOW, UNKNOWN
from mogstudio.common import Array, counted
from mogstudio.evaluation.error_map import Box, ErrorMap
from mogstudio.evaluation.objects import find_objects
from mogstudio.experiments.experiment import Pane
from mogstudio.experiments.pane_names import pane_titles, with_badges
from mogstudio.methods.parameters import Stage
from mogstudio.methods.readings import Map
from mogstudio.replay.engine.requests import BACKGROUND_VIEW, PaneRequest, PaneResult
from mogstudio.replay.sources import MaskSource

ERROR_MAP = "error-map"
_DIFFERENCES = "differences-"
"""The other pane's number follows, counted from 1. A pane keeps its number when it moves."""
_MASK_VIEWS = {
    "mask": "Mask",
    "overlay": "Overlay on the frame",
    "outline": "Outline on the frame",
    "errors": "Errors against the truth",
}
_MOST_BOXES = 2000
_ERRORS_LEGEND = (colours.FALSE_POSITIVE, "FP"), (colours.FALSE_NEGATIVE, "FN")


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
    final: bool = True
    """False while it waits for more than its own pane's result."""


@dataclass(frozen=True, eq=False)
class Context:
    """What some views need besides their own pane's result."""

    panes: Sequence[Pane] = ()
    results: Sequence[PaneResult] = ()
    error_maps: Mapping[MaskSource, ErrorMap] | None = None
    """Those that are ready. None if the clip has no truth."""


def views_of(pane: Pane, panes: Sequence[Pane] = ()) -> dict[str, str]:
    """What this pane can show, with titles. It can be compared with any other of `panes`."""
    views = _MASK_VIEWS | {ERROR_MAP: "Errors over the whole clip"}
    for other, numbered, title in zip(panes, with_badges(panes), pane_titles(panes), strict=True):
        if other is not pane:
            views[_differences_from(numbered)] = f"Differences from {title}"
    if pane.recipe and pane.recipe.method.readable:
        views[BACKGROUND_VIEW] = "Background image"
        views |= {name: pane.recipe.method.map_title(name) for name in pane.recipe.method.map_names}
    if _smooths(pane):
        views["smoothing"] = "Smoothing at work"
    return views


def view_of(pane: Pane) -> str:
    known = pane.view in _MASK_VIEWS or pane.view.startswith(_DIFFERENCES) or pane.view in views_of(pane)
    return pane.view if known else "mask"


def compared_position(pane: Pane, panes: Sequence[Pane]) -> int | None:
    """Where the pane is whose differences this one shows, if it shows any."""
    if not pane.view.startswith(_DIFFERENCES):
        return None
    views = [_differences_from(each) for each in with_badges(panes)]
    return next((at for at, view in enumerate(views) if view == pane.view and panes[at] is not pane), None)


def panes_needed(panes: Sequence[Pane], position: int) -> list[Pane]:
    """The pane at this position, and after it the one that it is compared with, if any."""
    panes = with_badges(panes)
    other = compared_position(panes[position], panes)
    return [panes[position]] if other is None else [panes[position], replace(panes[other], view="mask")]


def _differences_from(pane: Pane) -> str:
    return f"{_DIFFERENCES}{(pane.number or 0) + 1}"


def wanted_by(pane: Pane) -> PaneRequest:
    view = view_of(pane)
    return PaneRequest(pane.source, view if _painter(view) is _model else None)


def colour_bar() -> Array:
    """(1, 256, 4) BGRA, from low to high."""
    return _heat(np.arange(256, dtype=np.uint8)[None])


@dataclass(frozen=True, eq=False)
class _Inputs:
    pane: Pane
    result: PaneResult
    frame: Array
    truth: Array | None
    context: Context

    @property
    def mask(self) -> Array:
        assert self.result.mask is not None
        return self.result.mask


def pane_picture(
    pane: Pane,
    result: PaneResult,
    frame: Array,
    truth: Array | None,
    boxes: bool = False,
    context: Context | None = None,
) -> Picture | None:
    """The pane's view of its result. `frame` is BGRA."""
    if result.mask is None:
        return None
    inputs = _Inputs(pane, result, frame, truth, context or Context())
    view = view_of(inputs.pane)
    picture = _painter(view)(inputs)
    if picture and view not in _MASK_VIEWS and not picture.caption:
        picture = replace(picture, caption=views_of(inputs.pane).get(view, ""))
    if picture and boxes and view != ERROR_MAP:
        found = [blob[:4] for blob in find_objects(result.mask)]
        caption = " · ".join(filter(None, (picture.caption, counted(len(found), "object"))))
        picture = replace(picture, boxes=found[:_MOST_BOXES], caption=caption)
    return picture


def _smooths(pane: Pane) -> bool:
    return pane.recipe is not None and pane.recipe.method.smooths


def filled_pixels(pane: Pane, result: PaneResult) -> int | None:
    """How many pixels the method's smoothing turned to foreground."""
    recipe = pane.recipe
    if not (recipe and _smooths(pane)) or result.mask is None or result.raw is None or result.seen is None:
        return None
    unfiltered = recipe.through(Stage.REFINE) == recipe
    smoothed = result.mask if unfiltered else recipe.refine(result.seen, result.raw)
    return cv2.countNonZero(cv2.subtract(smoothed, result.raw))


def _mask(inputs: _Inputs) -> Picture:
    recipe, raw = inputs.pane.recipe, inputs.result.raw
    if recipe and recipe.method.marks_shadows and raw is not None:
        table = {FOREGROUND: "#FFFFFF", SHADOW: colours.SHADOW}
        labels = recipe.with_shadows(inputs.mask, raw)
        return Picture(_coloured(labels, table), ((colours.SHADOW, "shadow"),))
    return Picture(cv2.cvtColor(inputs.mask, cv2.COLOR_GRAY2BGRA))


def _overlay(inputs: _Inputs) -> Picture:
    tinted = cv2.addWeighted(inputs.frame, 0.4, _coloured(inputs.mask, {255: colours.FOREGROUND}), 0.6, 0)
    return Picture(cv2.copyTo(tinted, inputs.mask, inputs.frame.copy()))


def _outline(inputs: _Inputs) -> Picture:
    width = 2 * max(1, inputs.mask.shape[1] // 300) + 1
    edge = cv2.subtract(inputs.mask, cv2.erode(inputs.mask, np.ones((width, width), np.uint8)))
    return Picture(cv2.copyTo(_coloured(edge, {255: colours.FOREGROUND}), edge, inputs.frame.copy()))


def _errors(inputs: _Inputs) -> Picture:
    if inputs.truth is None:
        return replace(_mask(inputs), caption="No truth at this frame")
    # Every label but FOREGROUND has a free neighbour, so the sum tells the mask's verdict too.
    codes = inputs.truth + (inputs.mask & 2)
    true_positive = (FOREGROUND + 2) % 256
    table = {true_positive: colours.TRUE_POSITIVE, FOREGROUND: colours.FALSE_NEGATIVE}
    table |= dict.fromkeys((BACKGROUND + 2, SHADOW + 2), colours.FALSE_POSITIVE)
    table |= dict.fromkeys((OUTSIDE, OUTSIDE + 2, UNKNOWN, UNKNOWN + 2), colours.IGNORED)
    legend = (colours.TRUE_POSITIVE, "TP"), *_ERRORS_LEGEND, (colours.IGNORED, "ignored")
    return Picture(_coloured(codes, table), legend)


def _error_map(inputs: _Inputs) -> Picture:
    maps = inputs.context.error_maps
    if maps is None:
        return replace(_mask(inputs), caption="No truth, so no errors")
    grey = cv2.convertScaleAbs(cv2.cvtColor(inputs.frame, cv2.COLOR_BGRA2GRAY), alpha=0.2)
    backdrop = cv2.cvtColor(grey, cv2.COLOR_GRAY2BGRA)
    if (found := maps.get(inputs.pane.source)) is None:
        return Picture(backdrop, _ERRORS_LEGEND, caption="Counting errors…", final=False)
    if found not in _error_layers:
        _error_layers[found] = _error_layer(found)
    layer, brightest = _error_layers[found]
    scale = f" in 1 to {brightest:,}+ frames" if brightest > 1 else ""
    legend = (colours.FALSE_POSITIVE, "FP"), (colours.FALSE_NEGATIVE, f"FN{scale}")
    caption = "Whole clip" if brightest else "No errors"
    return Picture(cv2.max(backdrop, layer), legend, boxes=found.hot_spots, caption=caption)


def _error_layer(found: ErrorMap) -> tuple[Array, int]:
    """The errors in their colours, and the count from which a pixel is brightest: the 99th percentile."""
    errors = found.false_positives + found.misses
    brightest = int(np.quantile(errors[errors > 0], 0.99, method="higher")) if errors.any() else 0
    layer: Array = np.zeros((*errors.shape, 4), np.uint8)
    kinds = {colours.FALSE_POSITIVE: found.false_positives, colours.FALSE_NEGATIVE: found.misses}
    for colour, counts in kinds.items():
        roots = np.sqrt(counts / max(brightest, 1), dtype=np.float32)
        levels = cv2.cvtColor(cv2.convertScaleAbs(roots, alpha=255), cv2.COLOR_GRAY2BGRA)
        tint = _coloured(np.zeros(errors.shape, np.uint8), {0: colour})
        layer = cv2.add(layer, cv2.multiply(levels, tint, scale=1 / 255))
    return layer, brightest


def _differences(inputs: _Inputs) -> Picture:
    panes, results = inputs.context.panes, inputs.context.results
    at = compared_position(inputs.pane, panes)
    if at is None:
        return _mask(inputs)
    other, badge = results[at], with_badges(panes)[at].badge
    if other.mask is None:
        return replace(_mask(inputs), caption=f"No mask in {badge}", final=other.final)
    codes = (inputs.mask & 1) | (other.mask & 2)
    table = {1: colours.ORANGE, 2: colours.SKY, 3: colours.IGNORED}
    legend = (table[1], "only here"), (table[2], f"only {badge}"), (table[3], "both")
    differing = cv2.countNonZero(cv2.bitwise_xor(inputs.mask, other.mask))
    caption = f"{differing:,} pixel{'s differ' if differing != 1 else ' differs'} from {badge}"
    return Picture(_coloured(codes, table), legend, caption=caption, final=other.final)


def _smoothing(inputs: _Inputs) -> Picture:
    recipe, raw, seen = inputs.pane.recipe, inputs.result.raw, inputs.result.seen
    assert recipe and raw is not None and seen is not None
    work = recipe.method.smoothing(seen, raw, recipe.params)
    if work is None:
        return replace(_mask(inputs), caption="Smoothing is off")
    image = cv2.copyTo(inputs.frame, raw, cv2.convertScaleAbs(inputs.frame, alpha=0.3))
    image[..., 3] = 255
    filled = cv2.subtract(work.mask, raw)
    cv2.copyTo(_coloured(filled, {255: colours.FOREGROUND}), filled, image)
    centres = [("#{:02X}{:02X}{:02X}".format(*map(round, centre)), "") for centre in work.kept]
    if centres:
        centres[-1] = centres[-1][0], "clusters"
    legend = (*centres, (colours.FOREGROUND, f"{cv2.countNonZero(filled):,} filled"))
    corners = work.boxes[:_MOST_BOXES].tolist()
    boxes = [(left, top, right - left, bottom - top) for left, top, right, bottom in corners]
    return Picture(image, legend, boxes=boxes)


def _model(inputs: _Inputs) -> Picture | None:
    model = inputs.result.model
    if not isinstance(model, Map):
        return None if model is None else Picture(cv2.cvtColor(model, cv2.COLOR_RGB2BGRA))
    if inputs.pane.recipe and view_of(inputs.pane) == inputs.pane.recipe.method.learning_map:
        learning = model.values.astype(np.uint8)
        legend = (colours.ORANGE, f"learning ({learning.mean():.0%})"), ("#000000", "resting")
        return Picture(_coloured(learning, {1: colours.ORANGE}), legend)
    low, high = _shared_scale(inputs, model)
    shares = (model.values.astype(np.float32) - low) / max(high - low, 1e-9)
    return Picture(_heat((shares.clip(0, 1) * 255).astype(np.uint8)), scale=(low, high))


def _shared_scale(inputs: _Inputs, own: Map) -> tuple[float, float]:
    """Panes that show the same map have one scale, so that a colour means the same in each."""
    maps = [own]
    for pane, result in zip(inputs.context.panes, inputs.context.results, strict=True):
        if pane.view == inputs.pane.view and isinstance(result.model, Map):
            maps.append(result.model)
    return min(each.low for each in maps), max(each.high for each in maps)


def _heat(levels: Array) -> Array:
    return cv2.cvtColor(cv2.applyColorMap(levels, cv2.COLORMAP_VIRIDIS), cv2.COLOR_BGR2BGRA)


def _coloured(codes: Array, colour_of: dict[int, str]) -> Array:
    """BGRA with each code in its colour, and the rest black."""
    table = np.full(256, 0xFF000000, np.uint32)
    table[list(colour_of)] |= np.array([int(colour[1:], 16) for colour in colour_of.values()], np.uint32)
    return cv2.LUT(codes, table.view(np.int32)).view(np.uint8).reshape(*codes.shape, 4)


def _painter(view: str) -> Callable[[_Inputs], Picture | None]:
    return _differences if view.startswith(_DIFFERENCES) else _PAINTERS.get(view, _model)


_error_layers: WeakKeyDictionary[ErrorMap, tuple[Array, int]] = WeakKeyDictionary()
_PAINTERS: dict[str, Callable[[_Inputs], Picture | None]] = {
    "mask": _mask,
    "overlay": _overlay,
    "outline": _outline,
    "errors": _errors,
    ERROR_MAP: _error_map,
    "smoothing": _smoothing,
}
