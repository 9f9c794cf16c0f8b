"""Tiles as one picture in pixels, for a video's frames and for the clipboard."""

import math
from collections.abc import Sequence
from functools import lru_cache

import cv2
import numpy as np
from PIL import Image, ImageColor, ImageDraw

from mogstudio.colours import BOX
from mogstudio.common import Array
from mogstudio.experiments.pictures import Picture, colour_bar
from mogstudio.publishing.exports.fonts import font_runs
from mogstudio.publishing.exports.tiles import Tile

_TILE_SIDE = (320, 640)
_GAP, _TITLE, _KEY = 6, 26, 20
_BACKDROP = 32, 32, 32, 255


class Sheet:
    """Titled tiles in rows, as BGRA. Small frames are enlarged by whole factors, which keeps pixels crisp."""

    def __init__(self, titles: Sequence[str], width: float, height: float) -> None:
        side = max(width, height)
        zoom = _TILE_SIDE[1] / side if side > _TILE_SIDE[1] else math.ceil(_TILE_SIDE[0] / side)
        self._size = max(1, round(width * zoom)), max(1, round(height * zoom))
        rows = math.ceil(len(titles) / (3 if width >= height else 6))
        rows = min(rows, math.isqrt(len(titles) - 1) + 1)
        columns = math.ceil(len(titles) / rows)
        across, down = self._size[0] + _GAP, self._size[1] + _TITLE
        self._corners = [
            (_GAP + i % columns * across, _TITLE + i // columns * down) for i in range(len(titles))
        ]
        extent = _GAP + math.ceil(len(titles) / columns) * down, _GAP + columns * across
        self._titles = titles
        self.canvas = np.full((extent[0] + extent[0] % 2, extent[1] + extent[1] % 2, 4), _BACKDROP, np.uint8)

    def draw(self, tiles: Sequence[Tile], number: int) -> Array:
        """Returns `canvas`, which the next call draws over."""
        width, height = self._size
        for position, (tile, (x, y)) in enumerate(zip(tiles, self._corners, strict=True)):
            bar, place = (
                self.canvas[y - _TITLE : y, x : x + width],
                self.canvas[y : y + height, x : x + width],
            )
            bar[:] = _BACKDROP[0]
            # Drawing text is slow, so the number is put together from digits that are drawn once.
            pieces = [self._titles[position]] if position else [f"{self._titles[0]}, frame ", *str(number)]
            _paste(bar, np.hstack([_label(piece, _TITLE) for piece in pieces]))
            if tile.note:
                _paste(bar[:, ::-1], _label(f"  {tile.note}", _TITLE)[:, ::-1])
            if tile.picture is None:
                place[:] = 0
                continue
            _fit(tile.picture, place, tile.grey)
            if tile.picture.caption:
                _paste(place, _label(f" {tile.picture.caption} ", _KEY))
            if (key := _key(tile.picture, width)) is not None:
                _paste(place[::-1], key[::-1])
        return self.canvas


def pane_image(picture: Picture, width: float, height: int) -> Array:
    """One pane as BGR, pixel for pixel if its pixels are square. A legend goes beneath, on a larger copy."""
    key = _key(picture, _TILE_SIDE[0])
    zoom = 1 if key is None and not picture.boxes else math.ceil(_TILE_SIDE[1] / max(width, height))
    size = zoom * height, max(1, round(zoom * width))
    image = np.full((size[0] + _KEY * (key is not None), size[1], 4), _BACKDROP, np.uint8)
    _fit(picture, image[: size[0]])
    if key is not None:
        _paste(image[size[0] :], key)
    return cv2.cvtColor(image, cv2.COLOR_BGRA2BGR)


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
        near, far = (
            (round(x * across), round(y * down)),
            (round((x + width) * across), round((y + height) * down)),
        )
        cv2.rectangle(place, near, far, _bgra(BOX))


def _key(picture: Picture, width: int) -> Array | None:
    """A strip with the legend or the colour bar."""
    parts = []
    for colour, label in picture.legend:
        parts += [_label(" ", _KEY), _framed(np.full((1, 1, 4), _bgra(colour), np.uint8), 10)]
        parts += [_label(f" {label} ", _KEY)] * bool(label)
    if picture.scale:
        low, high = (_label(f" {end:.3g} ", _KEY) for end in picture.scale)
        parts += [low, _framed(colour_bar(), max(width - low.shape[1] - high.shape[1], 10)), high]
    return np.hstack(parts) if parts else None


def _framed(colours: Array, width: int) -> Array:
    return cv2.copyMakeBorder(
        cv2.resize(colours, (width, 10)), 5, _KEY - 15, 0, 0, cv2.BORDER_CONSTANT, value=_BACKDROP
    )


@lru_cache(256)
def _label(text: str, height: int) -> Array:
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
