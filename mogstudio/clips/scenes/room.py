"""The indoor set: an office with a plain wall, a desk and a wooden floor."""

from functools import cache
from itertools import pairwise

import numpy as np

from mogstudio.clips.scenes.canvas import HEIGHT, WIDTH, Drawing, mix, mottle, shade, weathered
from mogstudio.clips.scenes.scenery import foliage
from mogstudio.common import Array

WALL, PAINT, OAK = (132, 164, 166), (238, 234, 224), (176, 128, 82)
FLOOR_LINE = 180
MONITOR_SCREEN = (238, 100, 42, 28)


@cache
def room() -> Array:
    random = np.random.default_rng(3)
    canvas = Drawing(WIDTH, HEIGHT)
    canvas.box(0, 0, WIDTH, FLOOR_LINE, WALL)
    canvas.box(0, 0, WIDTH, 9, PAINT)
    canvas.darken([(0, 10), (WIDTH, 10), (WIDTH, 12), (0, 12)], 0.2, 1)
    canvas.box(0, FLOOR_LINE - 7, WIDTH, 7, PAINT)
    _floor(canvas, random)
    _door(canvas)
    _picture(canvas)
    _shelf(canvas, random)
    _desk(canvas, random)
    grain = 0.007 * mottle(5, WIDTH, HEIGHT, 1, 3, 30)
    grain[FLOOR_LINE:] += 0.03 * mottle(6, WIDTH, HEIGHT - FLOOR_LINE, 1, stretch=18)
    return weathered(canvas.finished()[..., :3], grain)


def _floor(canvas: Drawing, random: np.random.Generator) -> None:
    canvas.box(0, FLOOR_LINE, WIDTH, HEIGHT - FLOOR_LINE, shade(OAK, 0.66))
    for top, bottom in pairwise(FLOOR_LINE + 60 * (np.geomspace(1, 2, 10) - 1)):
        length = 12 * (bottom - top)
        for x in np.arange(-length * random.random(), WIDTH, length):
            canvas.box(x, top + 0.6, length - 0.8, bottom - top - 0.8, shade(OAK, random.uniform(0.92, 1.12)))
    along_wall = [(0, FLOOR_LINE), (WIDTH, FLOOR_LINE), (WIDTH, FLOOR_LINE + 3), (0, FLOOR_LINE + 3)]
    canvas.darken(along_wall, 0.25, 1.2)


def _door(canvas: Drawing) -> None:
    canvas.box(8, 44, 58, FLOOR_LINE - 44, PAINT)
    canvas.box(12, 48, 50, FLOOR_LINE - 48, shade(PAINT, 0.88))
    for y, height in ((55, 56), (122, 50)):
        canvas.box(19, y, 36, height, shade(PAINT, 0.76))
        canvas.box(20.5, y + 1.5, 34, height - 2, shade(PAINT, 0.92))
    canvas.line((51, 116), (58, 116), 1.8, (120, 104, 66))
    canvas.box(72, 102, 7, 9, PAINT)
    canvas.box(74.5, 104.5, 2, 4, shade(PAINT, 0.6))


def _picture(canvas: Drawing) -> None:
    canvas.darken([(116, 28), (174, 28), (174, 66), (116, 66)], 0.25)
    canvas.box(118, 25, 58, 39, (58, 46, 40))
    canvas.box(120, 27, 54, 35, PAINT)
    canvas.fade(124, 31, 46, 27, (244, 176, 110), (250, 224, 170))
    canvas.oval(156, 42, 5, 5, (226, 92, 62))
    hills = [(124, 58), (124, 52), (137, 40), (149, 53), (158, 48), (170, 55), (170, 58)]
    canvas.polygon(hills, (62, 84, 112))


def _shelf(canvas: Drawing, random: np.random.Generator) -> None:
    canvas.darken([(222, 68), (302, 68), (300, 73), (220, 73)], 0.25, 1)
    canvas.box(222, 65, 82, 3, OAK)
    spines = ((176, 62, 54), (44, 78, 122), (226, 186, 92), (52, 108, 88), (232, 226, 210))
    for x in np.arange(226, 276, 4.6):
        height, colour = random.uniform(14, 21), spines[random.integers(len(spines))]
        canvas.box(x, 65 - height, 3.8, height, colour)
        canvas.box(x, 68 - height, 3.8, 1, mix(colour, PAINT, 0.6))
    canvas.polygon([(285, 56), (297, 56), (295, 65), (287, 65)], PAINT)
    foliage(canvas, random, 291, 50, 9)


def _desk(canvas: Drawing, random: np.random.Generator) -> None:
    canvas.darken([(216, 142), (308, 142), (308, 192), (208, 192)], 0.24, 2)
    canvas.box(216, 138, 98, 4.5, shade(OAK, 1.12))
    canvas.box(220, 142.5, 3.5, 48, (50, 52, 58))
    canvas.box(282, 142.5, 29, 48, shade(PAINT, 0.72))
    for y in (144, 159.5, 175):
        canvas.box(283, y, 27, 14, shade(PAINT, 0.94))
        canvas.box(292, y + 4, 9, 1, (70, 72, 78))
    x, y, width, height = MONITOR_SCREEN
    canvas.box(x - 2, y - 2, width + 3.6, height + 4.6, (32, 34, 40))
    canvas.box(x + 18, y + height + 2, 6, 7, (58, 60, 68))
    canvas.box(x + 11, 136, 20, 1.6, (58, 60, 68))
    canvas.box(294, 130, 7, 7.6, (206, 76, 60))
