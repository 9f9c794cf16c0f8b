"""Panels as pixels: several as one frame of a video, or one as a picture of its own."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageColor, ImageDraw
from PIL.PngImagePlugin import PngInfo

from mogstudio.colours import BOX
from mogstudio.common import Array, Progress, no_progress
from mogstudio.errors import InputError
from mogstudio.experiments.cases import Case
from mogstudio.experiments.pictures import Picture, colour_bar, panes_needed
from mogstudio.files import atomic_path
from mogstudio.publishing.exports.destinations import check_format, check_free
from mogstudio.publishing.exports.panels import ORIGINAL, Panel, panel_titles, panels_at, shown_size
from mogstudio.publishing.exports.printing import PrintStyle
from mogstudio.publishing.exports.record import record_of
from mogstudio.replay.engine.requests import FrameResult

_PANEL_SIDE = (320, 640)
_GAP, _TITLE, _KEY = 6, 26, 20
_BACKDROP = 32, 32, 32, 255


class Montage:
    """Titled panels in rows, as BGRA. Small frames grow by whole factors, which keeps pixels crisp."""

    def __init__(self, titles: Sequence[str], width: float, height: float) -> None:
        side = max(width, height)
        zoom = _PANEL_SIDE[1] / side if side > _PANEL_SIDE[1] else math.ceil(_PANEL_SIDE[0] / side)
        self._size = max(1, round(width * zoom)), max(1, round(height * zoom))
        rows = math.ceil(len(titles) / (3 if width >= height else 6))
        rows = min(rows, math.isqrt(len(titles) - 1) + 1)
        columns = math.ceil(len(titles) / rows)
        across, down = self._size[0] + _GAP, self._size[1] + _TITLE
        places = (divmod(position, columns) for position in range(len(titles)))
        self._corners = [(_GAP + column * across, _TITLE + row * down) for row, column in places]
        extent = _GAP + math.ceil(len(titles) / columns) * down, _GAP + columns * across
        self._titles = titles
        self.canvas = np.full((extent[0] + extent[0] % 2, extent[1] + extent[1] % 2, 4), _BACKDROP, np.uint8)

    def draw(self, panels: Mapping[str, Panel], number: int) -> Array:
        """Returns `canvas`, which the next call draws over."""
        width, height = self._size
        for title, (x, y) in zip(self._titles, self._corners, strict=True):
            panel, column = panels[title], self.canvas[:, x : x + width]
            bar, place = column[y - _TITLE : y], column[y : y + height]
            bar[:] = _BACKDROP[0]
            # Drawing text is slow, so the number is put together from digits that are drawn once.
            pieces = [f"{title}, frame ", *str(number)] if title == ORIGINAL else [title]
            _paste(bar, np.hstack([_label(piece, _TITLE) for piece in pieces]))
            if panel.note:
                _paste(bar[:, ::-1], _label(f"  {panel.note}", _TITLE)[:, ::-1])
            if panel.picture is None:
                place[:] = 0
                continue
            _fit(panel.picture, place, panel.grey)
            if panel.picture.caption:
                _paste(place, _label(f" {panel.picture.caption} ", _KEY))
            if (key := _key(panel.picture, width)) is not None:
                _paste(place[::-1], key[::-1])
        return self.canvas


def pane_image(picture: Picture, width: float, height: int) -> Array:
    """One pane as BGR, pixel for pixel if its pixels are square. A legend goes beneath, on a larger copy."""
    key = _key(picture, _PANEL_SIDE[0])
    zoom = 1 if key is None and not picture.boxes else math.ceil(_PANEL_SIDE[1] / max(width, height))
    size = zoom * height, max(1, round(zoom * width))
    image = np.full((size[0] + (0 if key is None else _KEY), size[1], 4), _BACKDROP, np.uint8)
    _fit(picture, image[: size[0]])
    if key is not None:
        _paste(image[size[0] :], key)
    return cv2.cvtColor(image, cv2.COLOR_BGRA2BGR)


def pane_pixels(
    case: Case,
    column: int,
    look: PrintStyle,
    progress: Progress = no_progress,
    ready: FrameResult | None = None,
) -> Array:
    """RGB, at the case's frame. `column` counts as in `panel_titles`: the original, the truth, the panes."""
    panes, frame = case.experiment.panes, case.experiment.frame
    with case.opened() as scoped:
        index = len(scoped) - 1 if frame is None else scoped.index(frame)
        own = panes_needed(panes, column - 2) if column > 1 else []
        ((_, panels),) = panels_at(scoped, own, [index], replace(look, truth=True), progress, ready)
        if (picture := list(panels.values())[min(column, 2)].picture) is None:
            raise InputError(f"{panel_titles(panes)[column]} has no picture at frame {scoped.number(index)}.")
        return cv2.cvtColor(pane_image(picture, *shown_size(scoped, look)), cv2.COLOR_BGR2RGB)


def export_pane(
    case: Case,
    column: int,
    path: Path,
    *,
    look: PrintStyle,
    ready: FrameResult | None,
    force: bool,
    progress: Progress,
) -> None:
    check_format(path, [".png"])
    check_free([path], force, [case])
    text = PngInfo()
    text.add_text("Description", record_of([case], pane=panel_titles(case.experiment.panes)[column]))
    with atomic_path(path, rescue=True) as temporary:
        Image.fromarray(pane_pixels(case, column, look, progress, ready)).save(temporary, pnginfo=text)
        progress(1, 1)


def _fit(picture: Picture, place: Array, grey: bool = False) -> None:
    image, size = picture.image, (place.shape[1], place.shape[0])
    across, down = size[0] / image.shape[1], size[1] / image.shape[0]
    # Down to a half, linear interpolation sees every pixel, and it is several times quicker than averaging.
    shrinking = cv2.INTER_LINEAR if min(across, down) >= 0.5 else cv2.INTER_AREA
    if min(across, down) >= 1:
        cv2.resize(image, size, place, interpolation=cv2.INTER_NEAREST)
    elif grey:
        small = cv2.resize(cv2.extractChannel(image, 0), size, interpolation=shrinking)
        cv2.cvtColor(small, cv2.COLOR_GRAY2BGRA, place)
    else:
        cv2.resize(image, size, place, interpolation=shrinking)
    for x, y, width, height in picture.boxes:
        near = round(x * across), round(y * down)
        far = round((x + width) * across), round((y + height) * down)
        cv2.rectangle(place, near, far, _bgra(BOX))


def _key(picture: Picture, width: int) -> Array | None:
    """A strip with the legend or the colour bar."""
    parts = []
    for colour, label in picture.legend:
        parts += [_label(" ", _KEY), _framed(np.full((1, 1, 4), _bgra(colour), np.uint8), 10)]
        if label:
            parts.append(_label(f" {label} ", _KEY))
    if picture.scale:
        low, high = (_label(f" {end:.3g} ", _KEY) for end in picture.scale)
        parts += [low, _framed(colour_bar(), max(width - low.shape[1] - high.shape[1], 10)), high]
    return np.hstack(parts) if parts else None


def _framed(colours: Array, width: int) -> Array:
    bar = cv2.resize(colours, (width, 10))
    return cv2.copyMakeBorder(bar, 5, _KEY - 15, 0, 0, cv2.BORDER_CONSTANT, value=_BACKDROP)


@lru_cache(256)
def _label(text: str, height: int) -> Array:
    from mogstudio.publishing.exports.fonts import font_runs  # here, since it loads Matplotlib

    runs = font_runs(text, 14 if height == _TITLE else 12)
    strip = Image.new("RGBA", (math.ceil(sum(font.getlength(run) for run, font in runs)), height), _BACKDROP)
    left = 0.0
    for run, font in runs:
        ImageDraw.Draw(strip).text((left, height - 6), run, "white", font, anchor="ls")
        left += font.getlength(run)
    return np.asarray(strip)


def _paste(place: Array, strip: Array) -> None:
    """At the top left, cut to fit."""
    height, width = min(len(place), len(strip)), min(place.shape[1], strip.shape[1])
    place[:height, :width] = strip[:height, :width]


def _bgra(colour: str) -> tuple[int, ...]:
    return *ImageColor.getrgb(colour)[2::-1], 255
