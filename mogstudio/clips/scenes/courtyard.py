"""The outdoor set: a café on a paved square, with a street in front."""

from functools import cache
from itertools import pairwise

import numpy as np

from mogstudio.clips.scenes.canvas import (
    HEIGHT,
    WIDTH,
    Colour,
    Drawing,
    lay_over,
    mix,
    mottle,
    shade,
    weathered,
)
from mogstudio.clips.scenes.scenery import foliage
from mogstudio.common import Array

WALL_FOOT, KERB = 152, 203
IRON, STONE, CREAM = (38, 46, 50), (208, 196, 176), (246, 238, 220)
KIOSK_SCREEN = (181, 116, 24, 32)


@cache
def courtyard() -> Array:
    random = np.random.default_rng(7)
    canvas = Drawing(WIDTH, HEIGHT)
    _distance(canvas, random)
    _garden_wall(canvas, random)
    _ground(canvas, random)
    _house(canvas, random)
    _cafe(canvas)
    _door(canvas)
    _street_furniture(canvas, random)
    land, picture = canvas.finished(), _sky()
    lay_over(picture, land)
    grain = 0.016 * mottle(1, WIDTH, HEIGHT, 1, 1, 4, 22)
    grain[KERB + 5 :] *= 2.2
    return weathered(picture, grain * (land[..., 3] / 255))


def _sky() -> Array:
    depth = np.linspace(0, 1.9, HEIGHT).clip(0, 1)[:, None, None]
    sky = (1 - depth) * (84, 148, 220) + depth * (214, 230, 238)
    billows = 2 * mottle(12, WIDTH, HEIGHT, 22, stretch=3)
    billows += mottle(3, WIDTH, HEIGHT, 10, 10, 10, 4, stretch=2)
    cloud = 0.85 * np.clip((billows - 0.6) / 3, 0, 1)[..., None]
    return ((1 - cloud) * sky + cloud * (250, 248, 244)).astype(np.uint8)


def _distance(canvas: Drawing, random: np.random.Generator) -> None:
    x = np.linspace(0, WIDTH, 60)
    for level, wave, colour in ((100, 31, (156, 182, 204)), (113, 23, (128, 162, 164))):
        ridge = level + 6 * np.sin(x / wave + 1) + 2 * np.sin(x / 9)
        canvas.polygon([*zip(x, ridge, strict=True), (WIDTH, WALL_FOOT), (0, WALL_FOOT)], colour)
    for left in range(160, WIDTH, 15):
        top, width = random.uniform(108, 120), random.uniform(10, 15)
        canvas.box(left, top, width, 30, mix((226, 214, 198), (190, 192, 200), random.random()))
        roof = [(left - 1, top), (left + 2, top - 4), (left + width - 2, top - 4), (left + width + 1, top)]
        canvas.polygon(roof, (190, 146, 134))
        for window in (2.5, 7):
            canvas.box(left + window, top + 3, 1.4, 2.4, (136, 144, 160))


def _garden_wall(canvas: Drawing, random: np.random.Generator) -> None:
    canvas.box(160, 128, 160, 12, (36, 72, 46))
    for x in range(164, WIDTH + 8, 8):
        foliage(canvas, random, x, 130 + random.uniform(-2, 1), 8, 0.36)
    canvas.box(160, 137, 160, WALL_FOOT - 137, (150, 132, 114))
    for row, y in enumerate(range(138, WALL_FOOT, 4)):
        for x in range(160 - 5 * (row % 2), WIDTH, 10):
            canvas.box(x, y, 9, 3, shade((196, 174, 146), random.uniform(0.86, 1.08)))
    canvas.box(160, 135.5, 160, 2.4, shade(STONE, 1.08))


def _ground(canvas: Drawing, random: np.random.Generator) -> None:
    canvas.box(0, WALL_FOOT, WIDTH, KERB - WALL_FOOT, (164, 150, 132))
    rows = WALL_FOOT + (KERB - WALL_FOOT) * (np.geomspace(1, 2.1, 11) - 1) / 1.1

    def corner(column: float, y: float) -> tuple[float, float]:
        return 170 + column * (y - 70) / 7, y

    for row, (top, bottom) in enumerate(pairwise(rows)):
        for column in np.arange(-16, 15) + 0.5 * (row % 2):
            colour = shade(mix((214, 198, 172), (206, 178, 152), random.random()), random.uniform(0.94, 1.05))
            far, near, left, right = top + 0.7, bottom - 0.1, column + 0.03, column + 0.96
            slab = [corner(left, far), corner(right, far), corner(right, near), corner(left, near)]
            canvas.polygon(slab, colour)
    canvas.fade(0, KERB, WIDTH, HEIGHT - KERB, (96, 98, 106), (112, 113, 118))
    for x in range(-8, WIDTH, 26):
        canvas.box(x, KERB - 1, 25, 3, shade((216, 212, 204), random.uniform(0.95, 1.03)))
        canvas.box(x, KERB + 2, 25, 3, shade((150, 148, 146), random.uniform(0.93, 1.03)))
    canvas.darken([(0, KERB + 5), (WIDTH, KERB + 5), (WIDTH, KERB + 7), (0, KERB + 7)], 0.25)
    for x in range(6, WIDTH, 56):
        canvas.polygon([(x + 1, 234), (x + 31, 234), (x + 31, 236), (x, 236)], (222, 220, 208))
    canvas.darken([(0, WALL_FOOT), (WIDTH, WALL_FOOT), (WIDTH, WALL_FOOT + 2), (0, WALL_FOOT + 5)], 0.26, 1.2)
    turn = np.linspace(0, 2 * np.pi, 48)
    reach = random.uniform(0.78, 1.1, len(turn))
    under_tree = np.column_stack([238 + 46 * reach * np.cos(turn), 170 + 8 * reach * np.sin(turn)])
    canvas.darken(under_tree, 0.24, 0.8)


def _house(canvas: Drawing, random: np.random.Generator) -> None:
    canvas.fade(0, 34, 166, WALL_FOOT - 34, (240, 200, 138), (228, 178, 118))
    for row, y in enumerate(range(36, WALL_FOOT - 6, 7)):
        canvas.box(158 - 4 * (row % 2), y, 8 + 4 * (row % 2), 6, shade(CREAM, random.uniform(0.9, 0.97)))
    canvas.box(0, 144, 166, 8, shade(STONE, 0.86))
    canvas.box(0, 85, 167, 2.5, CREAM)
    canvas.box(112, 6, 12, 16, (176, 112, 86))
    canvas.box(110.5, 4.5, 15, 2.5, STONE)
    canvas.polygon([(0, 15), (156, 15), (173, 35), (0, 35)], (128, 58, 42))
    for y in range(15, 35, 4):
        for x in np.arange(-2, 153 + 0.85 * (y - 13), 4.2):
            canvas.box(x, y, 3.1, 3.1, shade((196, 98, 64), random.uniform(0.84, 1.12)))
    canvas.box(0, 35, 172, 1.6, (86, 66, 58))
    canvas.darken([(0, 37), (165, 37), (165, 42), (0, 42)], 0.3, 1)
    for x in (18, 68, 118):
        canvas.darken([(x - 10, 51), (x + 20, 51), (x + 20, 77), (x - 10, 77)], 0.2)
        canvas.box(x - 1.5, 47.5, 19, 29, CREAM)
        _glass(canvas, x, 49, 16, 26)
        canvas.box(x + 7.4, 49, 1, 26, CREAM)
        canvas.box(x, 58, 16, 0.8, CREAM)
        for shutter in (x - 9, x + 18):
            canvas.box(shutter, 48.5, 7, 27, (62, 122, 122))
            for y in np.arange(50.5, 74, 2.4):
                canvas.box(shutter + 1.2, y, 4.6, 0.5, (40, 88, 92))
        canvas.box(x - 2, 76, 20, 4, (150, 82, 56))
        for clump in (1, 8, 15):
            foliage(canvas, random, x + clump, 74.5, 3.6)
        for across, down in random.random((12, 2)):
            canvas.oval(x - 1 + 18 * across, 71.5 + 4 * down, 0.8, 0.8, (236, 74 + 60 * down, 96))


def _glass(canvas: Drawing, x: float, y: float, width: float, height: float) -> None:
    canvas.fade(x, y, width, height, (92, 126, 158), (36, 48, 64))
    glint = [(0.55, 0), (0.85, 0), (0.3, 1), (0.12, 1)]
    canvas.polygon(np.array(glint) * (width, height) + (x, y), (98, 126, 152))


def _cafe(canvas: Drawing) -> None:
    green = (34, 76, 70)
    canvas.box(8, 90, 102, 62, green)
    canvas.text("CAFE GAUSS", 59, 98.6, 6.4, (244, 222, 160))
    for x in (12, 44, 76):
        _glass(canvas, x, 112, 29, 29)
        canvas.box(x + 1, 144, 27, 5, shade(green, 1.3))
        canvas.oval(x + 8, 124, 2.2, 1.6, (255, 214, 130))
    canvas.darken([(4, 114), (108, 114), (108, 122), (2, 122)], 0.35, 1.2)
    for stripe in range(14):
        colour: Colour = CREAM if stripe % 2 else (200, 62, 54)
        top, hem = 8 + stripe * 102 / 14, 3 + stripe * 8
        canvas.polygon([(top, 101), (top + 102 / 14, 101), (hem + 8, 112), (hem, 112)], colour)
        canvas.oval(hem + 4, 114, 3.8, 2.6, shade(colour, 0.86))
        canvas.box(hem, 112, 8, 2, shade(colour, 0.86))


def _door(canvas: Drawing) -> None:
    for inset, colour in ((0, shade(CREAM, 0.95)), (2.5, (112, 68, 44))):
        canvas.oval(134, 110, 14 - inset, 14 - inset, colour)
        canvas.box(120 + inset, 110, 28 - 2 * inset, 41, colour)
    canvas.oval(134, 108, 8, 6.5, (70, 96, 122))
    canvas.box(123, 109, 22, 7, (112, 68, 44))
    for x in (125, 135.5):
        for y in (113, 132):
            canvas.box(x, y, 7.5, 16, (90, 52, 34))
    canvas.oval(133, 131, 0.9, 0.9, (232, 196, 104))
    canvas.box(118, 150.5, 32, 3, STONE)


def _street_furniture(canvas: Drawing, random: np.random.Generator) -> None:
    x, y, width, height = KIOSK_SCREEN
    canvas.darken([(x - 2, 160), (x + width + 2, 160), (x + 4, 167), (x - 26, 167)], 0.26)
    canvas.box(x - 2.5, y - 3, width + 4.6, height + 8, IRON)
    canvas.box(x + 2, y + height + 4, width - 4, 9, shade(IRON, 1.5))
    for x in (114, 155):
        canvas.darken([(x - 4, 158), (x + 4, 158), (x - 4, 161), (x - 15, 161)], 0.26)
        canvas.polygon([(x - 5, 149), (x + 5, 149), (x + 3.5, 159), (x - 3.5, 159)], (184, 98, 64))
        foliage(canvas, random, x, 145, 6)
        foliage(canvas, random, x, 139, 4.5, 0.6)
    for x in (30, 78):
        canvas.darken([(x - 16, 163), (x + 16, 163), (x + 6, 167), (x - 28, 167)], 0.18, 1)
        canvas.line((x, 148), (x, 164), 1.2, IRON)
        canvas.oval(x, 164, 4, 0.9, IRON)
        canvas.oval(x, 147.5, 8.5, 1.7, CREAM)
        for side in (-1, 1):
            canvas.line((x + 16 * side, 143), (x + 15 * side, 164), 1, (150, 96, 54))
            canvas.line((x + 9 * side, 155), (x + 8.5 * side, 164), 1, (150, 96, 54))
            canvas.line((x + 8 * side, 154.5), (x + 15 * side, 154.5), 1.6, (190, 132, 76))
    canvas.oval(268, 163, 13, 2.8, STONE)
    canvas.oval(268, 162.6, 10.5, 1.8, (84, 64, 48))


@cache
def wide_courtyard() -> Array:
    """The square, continued to the right by the mirror image of its right part."""
    return np.hstack([courtyard(), courtyard()[:, :140:-1]])
