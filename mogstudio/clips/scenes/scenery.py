"""Background that won't keep still: trees in the wind, screens that flicker, and the shadows of clouds."""

from dataclasses import dataclass
from functools import cache, cached_property
from math import cos, pi, sin, sqrt
from typing import Protocol

import cv2
import numpy as np

from mogstudio.clips.scenes.canvas import HEIGHT, WIDTH, Drawing, dim, lay_over, mix, mottle, overlap
from mogstudio.common import Array

DEEP_GREEN, SUNLIT_GREEN = (24, 62, 40), (158, 192, 74)
BARK = (78, 58, 44)


class Scenery(Protocol):
    def draw(self, picture: Array, index: int) -> None: ...


def foliage(
    canvas: Drawing, random: np.random.Generator, x: float, y: float, radius: float, light: float = 0.5
) -> None:
    """A round clump of leaves, lit from the upper right."""
    for turn, reach, chance, tilt in random.random((int(0.62 * radius**2) + 4, 4)).tolist():
        across, down = sqrt(reach) * cos(2 * pi * turn), sqrt(reach) * sin(2 * pi * turn)
        lit = min(1, max(0, light + 0.16 * across - 0.3 * down + 0.36 * (chance - 0.5)))
        green = mix(DEEP_GREEN, SUNLIT_GREEN, lit)
        canvas.oval(x + radius * across, y + 0.8 * radius * down, 2, 1, green, 180 * tilt)


@dataclass(frozen=True)
class Tree:
    x: int
    ground: int
    radius: int
    wind: float = 2.0
    """About how far the top sways, in pixels."""

    @cached_property
    def _sprite(self) -> Array:
        radius, random = self.radius, np.random.default_rng(self.x)
        width, height = 2 * round(1.3 * radius), round(2.75 * radius)
        canvas = Drawing(width, height, (width / 2, 1.12 * radius))
        fork, foot = (-1.0, 0.8 * radius), (0.0, height - 1.12 * radius)
        canvas.limb(foot, fork, 0.085 * radius, 0.06 * radius, BARK)
        canvas.limb((2, foot[1]), (0.6, fork[1]), 0.035 * radius, 0.02 * radius, (122, 96, 70))
        # Clumps on a sunflower spiral fill the crown evenly and leave gaps of sky.
        spiral = [
            (sqrt((n + 0.5) / 34) * cos(2.4 * n), sqrt((n + 0.5) / 34) * sin(2.4 * n)) for n in range(34)
        ]
        clumps = (np.array(spiral) + random.normal(0, 0.04, (34, 2))) * (0.84 * radius, 0.76 * radius)
        for x, y in clumps[::2]:
            canvas.limb(fork, (x, y), 0.04 * radius, 0.4, BARK)
        for x, y in clumps[::-1]:
            light = 0.48 + (0.2 * x - 0.24 * y) / radius
            foliage(canvas, random, x, y, radius * random.uniform(0.19, 0.27), light)
        return canvas.finished()

    @cached_property
    def _motions(self) -> Array:
        """The grid at rest, then ways to bend it: one sway of the whole crown, and flutters of its parts."""
        height, width = self._sprite.shape[:2]
        y, x = np.mgrid[:height, :width].astype(np.float32)
        give = self.wind * np.clip(1 - y / (0.8 * height), 0, 1) ** 0.7
        flutters = [
            [0.42 * give * mottle(self.x + 2 * n + axis, width, height, 13) for axis in (0, 1)]
            for n in range(3)
        ]
        return np.array([np.dstack(pair) for pair in ([x, y], [give, 0 * give], *flutters)], np.float32)

    def draw(self, picture: Array, index: int) -> None:
        time = index + self.x
        sway = 0.75 * sin(time / 4.7) + 0.35 * sin(time / 11.3)
        grid = self._motions[0]
        amounts = sway, sin(time / 1.7), cos(time / 2.3), sin(time / 3.1)
        for motion, amount in zip(self._motions[1:], amounts, strict=True):
            grid = cv2.scaleAdd(motion, amount, grid)
        bent = cv2.remap(self._sprite, grid[..., 0], grid[..., 1], cv2.INTER_LINEAR)
        if parts := overlap(picture, bent, self.x - bent.shape[1] // 2, self.ground - bent.shape[0]):
            lay_over(*parts)


@dataclass(frozen=True)
class Screen:
    """A display with bars rolling down it, so that each of its pixels has two values."""

    x: int
    y: int
    width: int
    height: int
    flickers: bool = True

    @cached_property
    def _pictures(self) -> tuple[Array, Array]:
        canvas = Drawing(self.width, self.height)
        canvas.fade(0, 0, self.width, self.height, (70, 190, 240), (65, 140, 235))
        share = np.linspace(0.08, 0.92, 40)
        bells = 0.5 * np.exp(-(((share - 0.35) / 0.12) ** 2)) + 0.3 * np.exp(-(((share - 0.7) / 0.1) ** 2))
        outline = np.column_stack([share * self.width, (0.88 - bells) * self.height])
        canvas.polygon(outline, (240, 248, 250))
        bright = canvas.finished()[..., :3].copy()
        return bright, cv2.convertScaleAbs(bright, alpha=0.64)

    def draw(self, picture: Array, index: int) -> None:
        in_bar = ((np.arange(self.height) - 3 * index) % 24 < 12) & self.flickers
        bright, dark = self._pictures
        part = picture[self.y : self.y + self.height, self.x : self.x + self.width]
        part[...] = np.where(in_bar[:, None, None], dark, bright)


@cache
def _cloud_shadows() -> Array:
    """Gains of 255 over three widths of the frame. They fade in, so the first clouds have soft edges too."""
    fade = np.minimum(np.arange(3 * WIDTH) / 90, 1)
    cover = np.clip(0.6 + 0.7 * mottle(11, 3 * WIDTH, HEIGHT, 110), 0, 1) * fade
    return np.rint(255 * (1 - cover[..., None] * (0.48, 0.45, 0.38))).astype(np.uint8)


@dataclass(frozen=True)
class Clouds:
    """Their shadows come in from the right, three pixels a frame, and fall on the figures too."""

    arrival: int

    def draw(self, picture: Array, index: int) -> None:
        if parts := overlap(picture, _cloud_shadows(), WIDTH - 3 * (index - self.arrival), 0):
            dim(*parts)
