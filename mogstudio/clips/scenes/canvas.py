"""Drawing smooth shapes, in frame pixels, on a finer grid."""

from collections.abc import Sequence
from math import hypot

import cv2
import numpy as np

from mogstudio.common import Array

WIDTH, HEIGHT = 320, 240
FINE = 3

Colour = tuple[float, float, float]
Point = tuple[float, float]


def shade(colour: Colour, gain: float) -> Colour:
    return colour[0] * gain, colour[1] * gain, colour[2] * gain


def mix(one: Colour, other: Colour, share: float) -> Colour:
    red, green, blue = (a + (b - a) * share for a, b in zip(one, other, strict=True))
    return red, green, blue


def mottle(seed: int, width: int, height: int, *sizes: float, stretch: float = 1) -> Array:
    """Smooth noise with σ near 1, whose blotches have these sizes in pixels."""
    random = np.random.default_rng(seed)
    total = np.zeros((height, width), np.float32)
    for size in sizes:
        coarse = random.standard_normal((int(height / size) + 2, int(width / size / stretch) + 2), np.float32)
        total += cv2.resize(coarse, (width, height), interpolation=cv2.INTER_CUBIC)
    return total / np.float32(len(sizes) ** 0.5)


class Drawing:
    """A transparent sheet. Shapes are given in `unit` pixels from `origin`."""

    def __init__(self, width: int, height: int, origin: Point = (0, 0), unit: float = 1) -> None:
        self.width, self.height = width, height
        self._origin, self._unit = np.array(origin), unit
        self._pixels = np.zeros((height * FINE, width * FINE, 4), np.uint8)

    def _fine(self, points: Sequence[Point] | Array) -> Array:
        return np.rint((np.asarray(points) * self._unit + self._origin) * FINE - 0.5).astype(np.int32)

    def polygon(self, points: Sequence[Point] | Array, colour: Colour) -> None:
        cv2.fillPoly(self._pixels, [self._fine(points)], (*colour, 255))

    def box(self, x: float, y: float, width: float, height: float, colour: Colour) -> None:
        corner, opposite = self._fine([(x, y), (x + width, y + height)]).tolist()
        cv2.rectangle(self._pixels, corner, opposite, (*colour, 255), cv2.FILLED)

    def fade(self, x: float, y: float, width: float, height: float, top: Colour, bottom: Colour) -> None:
        rows = int(height * self._unit) + 1
        for row in range(rows):
            self.box(x, y + height * row / rows, width, height / rows, mix(top, bottom, row / rows))

    def line(self, start: Point, end: Point, thickness: float, colour: Colour) -> None:
        one, other = self._fine([start, end]).tolist()
        cv2.line(self._pixels, one, other, (*colour, 255), max(1, round(thickness * self._unit * FINE)))

    def oval(self, x: float, y: float, across: float, down: float, colour: Colour, turn: float = 0) -> None:
        radii = round(across * self._unit * FINE), round(down * self._unit * FINE)
        cv2.ellipse(self._pixels, self._fine([(x, y)])[0].tolist(), radii, turn, 0, 360, (*colour, 255), -1)

    def limb(self, start: Point, end: Point, first: float, last: float, colour: Colour) -> None:
        """A rod with round ends whose radius tapers from `first` to `last`."""
        along = np.subtract(end, start)
        side = np.array([-along[1], along[0]]) / hypot(*along)
        corners = [start + side * first, end + side * last, end - side * last, start - side * first]
        self.polygon(corners, colour)
        self.oval(*start, first, first, colour)
        self.oval(*end, last, last, colour)

    def text(self, words: str, x: float, y: float, size: float, colour: Colour) -> None:
        """Words centred on x, standing on y."""
        font, scale = cv2.FONT_HERSHEY_DUPLEX, size * self._unit * FINE / 22
        left, base = self._fine([(x, y)])[0].tolist()
        left -= cv2.getTextSize(words, font, scale, 2)[0][0] // 2
        cv2.putText(self._pixels, words, (left, base), font, scale, (*colour, 255), 2)

    def darken(self, points: Sequence[Point] | Array, depth: float, blur: float = 0.7) -> None:
        """Cast a soft, slightly blue shadow."""
        outline, margin = self._fine(points), int(3 * blur * FINE) + 1
        left, top = np.maximum(outline.min(axis=0) - margin, 0)
        right, bottom = outline.max(axis=0) + margin
        part = self._pixels[top:bottom, left:right]
        cover: Array = np.zeros(part.shape[:2], np.uint8)
        cv2.fillPoly(cover, [outline - (left, top)], (255,))
        dim(part, shadow_gains(cv2.blur(cover, (margin, margin)), depth, with_alpha=True))

    def finished(self) -> Array:
        """(H, W, 4) uint8 RGBA, with the colours already multiplied by alpha."""
        return cv2.resize(self._pixels, (self.width, self.height), interpolation=cv2.INTER_AREA)


def shadow_gains(cover: Array, depth: float, with_alpha: bool = False) -> Array:
    """Gains of 255 for a slightly blue shadow, which takes the share `depth` of the light at full cover."""
    tints = (1.08, 1.0, 0.8, 0) if with_alpha else (1.08, 1.0, 0.8)
    return cv2.merge([cv2.convertScaleAbs(cover, alpha=-depth * tint, beta=255) for tint in tints])


def dim(picture: Array, gains: Array) -> None:
    """Multiply by gains of 255, in place."""
    picture[...] = cv2.multiply(picture, gains, scale=1 / 255)


def lay_over(picture: Array, sprite: Array) -> None:
    """Blend finished RGBA onto RGB of the same size, in place."""
    clear = cv2.cvtColor(~sprite[..., 3], cv2.COLOR_GRAY2RGB)
    dim(picture, clear)
    picture[...] = cv2.add(picture, cv2.cvtColor(sprite, cv2.COLOR_RGBA2RGB))


def overlap(image: Array, sprite: Array, left: int, top: int) -> tuple[Array, Array] | None:
    """The parts of an image and of a sprite placed on it that lie over each other."""
    x0, x1 = max(left, 0), min(left + sprite.shape[1], image.shape[1])
    y0, y1 = max(top, 0), min(top + sprite.shape[0], image.shape[0])
    if x0 >= x1 or y0 >= y1:
        return None
    return image[y0:y1, x0:x1], sprite[y0 - top : y1 - top, x0 - left : x1 - left]


def weathered(picture: Array, grain: Array) -> Array:
    """RGB with each pixel's brightness varied by a share, and a lens's darker corners."""
    y, x = np.ogrid[-1 : 1 : HEIGHT * 1j, -1 : 1 : WIDTH * 1j]
    gain = (1 + grain) * (1.02 - 0.07 * (x * x + y * y))
    return np.clip(picture * gain[..., None], 0, 255).astype(np.uint8)
