"""Trouble laid over real clips: changing light, fog, noise, a moving camera and a very large frame.

    python -m benchmarks.trouble [FOLDER] [--method NAME]... [--kind NAME]... [--clip NAME]...

Each kind changes the frames by a formula. Where it moves pixels it moves the truth with them, so the truth
stays exact. FOLDER (default: MOGSTUDIO_DATA) holds the clips.
"""

import os
from collections.abc import Callable, Iterator
from functools import cache
from statistics import fmean

import cv2
import numpy as np

import mogstudio
from benchmarks.accuracy import Shot, clip_parser, find, run, show
from mogstudio.clips.scenes.canvas import mottle
from mogstudio.common import Array

CLIPS = ("highway", "office", "CAVIAR2", "traffic", "canoe", "HighwayI")
LENGTH, LEAD, UNSCORED = 300, 100, 50
"""An excerpt begins LEAD frames before the first object in the truth, and its start isn't scored."""
FULL_HD = 1080, 1920

Trouble = Callable[[Array, Array | None, int], Shot]


@cache
def _noise(size: int) -> Array:
    return np.random.default_rng(0).standard_normal(2 * size, np.float32)


def recorded(light: Array, index: int, sigma: float = 0) -> Array:
    """What a sensor with this much noise records, clipped to 0–255."""
    if sigma:
        start = np.random.default_rng(index).integers(light.size)
        light = light + sigma * _noise(light.size)[start:][: light.size].reshape(light.shape)
    return np.rint(light.clip(0, 255)).astype(np.uint8)


def _rows(frame: Array) -> Array:
    """From 0 at the top to 1 at the bottom."""
    return np.linspace(0, 1, len(frame), dtype=np.float32)[:, None, None]


def exposure(frame: Array, truth: Array | None, index: int) -> Shot:
    gain = (1, 1.7, 0.8, 0.45, 1.35)[index // 60 % 5]
    return recorded(frame * np.float32(gain), index, 1), truth


def white_balance(frame: Array, truth: Array | None, index: int) -> Shot:
    gains = ((1, 1, 1), (1.25, 1, 0.7), (0.8, 1, 1.25), (0.9, 1.15, 0.9))[index // 70 % 4]
    return recorded(frame * np.float32(gains), index), truth


def flicker(frame: Array, truth: Array | None, index: int) -> Shot:
    """The whole frame flickers, and three bands roll through it."""
    bands = 1 + 0.15 * np.sin(2 * np.pi * (3 * _rows(frame) + 0.13 * index))
    return recorded(frame * bands * np.float32(1 + 0.1 * np.sin(2.1 * index)), index), truth


@cache
def _cloud_cover(height: int, width: int) -> Array:
    blotches = mottle(3, width + 2 * LENGTH, height + LENGTH // 2, width / 4)
    return 1 - 0.5 * (0.5 + 0.6 * blotches).clip(0, 1)


def clouds(frame: Array, truth: Array | None, index: int) -> Shot:
    height, width = frame.shape[:2]
    cover = _cloud_cover(height, width)[index // 2 :, 2 * index :][:height, :width, None]
    return recorded(frame * cover, index), truth


def infrared(frame: Array, truth: Array | None, index: int) -> Shot:
    """From frame 130 the picture is grey, with other weights and another curve, and lit from the middle."""
    if index < 130:
        return frame, truth
    y, x = np.ogrid[-1 : 1 : frame.shape[0] * 1j, -1 : 1 : frame.shape[1] * 1j]
    grey = 255 * (frame @ np.float32([0.65, 0.3, 0.05]) / 255) ** 0.7 * (1 - 0.2 * (x * x + y * y))
    return cv2.cvtColor(recorded(grey, index, 2), cv2.COLOR_GRAY2RGB), truth


def _fogged(frame: Array, index: int, density: float) -> Array:
    """At full density, 15 % of the contrast is left at the top and 35 % at the bottom."""
    clear = (0.15 + 0.2 * _rows(frame)) ** np.float32(density)
    return recorded(frame * clear + 200 * (1 - clear), index, 1)


def fog(frame: Array, truth: Array | None, index: int) -> Shot:
    return _fogged(frame, index, 1), truth


def rising_fog(frame: Array, truth: Array | None, index: int) -> Shot:
    return _fogged(frame, index, min(max((index - 40) / 120, 0), 1)), truth


def night(frame: Array, truth: Array | None, index: int) -> Shot:
    return recorded(frame * np.float32(0.3), index, 6), truth


def moving_camera(frame: Array, truth: Array | None, index: int) -> Shot:
    """A view of the middle of the frame pans, tilts, zooms and rolls, and never leaves the frame."""
    height, width = frame.shape[:2]
    size = width * 3 // 4, height * 3 // 4
    centre = width * (0.5 + 0.1 * np.sin(index / 17)), height * (0.5 + 0.05 * np.sin(index / 29))
    view = cv2.getRotationMatrix2D(centre, 4 * np.sin(index / 23), 1.17 - 0.15 * np.cos(index / 37))
    view[:, 2] += np.divide(size, 2) - centre
    if truth is not None:
        truth = cv2.warpAffine(truth, view, size, flags=cv2.INTER_NEAREST, borderMode=cv2.BORDER_REPLICATE)
    return cv2.warpAffine(frame, view, size, borderMode=cv2.BORDER_REPLICATE), truth


@cache
def _wall(index: int) -> Array:
    return recorded(110 + 12 * mottle(5, *FULL_HD[::-1], 200, 9)[..., None].repeat(3, axis=2), index, 1.5)


def small_scene(frame: Array, truth: Array | None, index: int) -> Shot:
    """The clip keeps its size, on a wall that fills a 1080p frame."""
    place = np.s_[403 : 403 + frame.shape[0], 1101 : 1101 + frame.shape[1]]
    large, labels = _wall(index % 7).copy(), np.zeros(FULL_HD, np.uint8)
    large[place] = frame
    if truth is None:
        return large, None
    labels[place] = truth
    return large, labels


KINDS: dict[str, Trouble] = {
    each.__name__.replace("_", "-"): each
    for each in (
        *(exposure, white_balance, flicker, clouds, infrared),
        *(fog, rising_fog, night, moving_camera, small_scene),
    )
}


def excerpt(path: str | os.PathLike[str]) -> list[Shot]:
    clip = mogstudio.open_clip(path)
    first = next(index for index in clip.truth_indices if (clip.truth(index) == 255).any())
    start = max(first - LEAD, 0)
    frames = clip.read(start, min(start + LENGTH, len(clip)))
    return [
        (frame, clip.truth(start + index) if index >= UNSCORED else None)
        for index, frame in enumerate(frames)
    ]


def troubled(shots: list[Shot], kind: str) -> Iterator[Shot]:
    for index, shot in enumerate(shots):
        yield shot if kind == "none" else KINDS[kind](*shot, index)


def main() -> None:
    parser = clip_parser(__doc__)
    parser.add_argument("--kind", action="append", choices=["none", *KINDS])
    given = parser.parse_args()
    clips = find(given.folder, given.clip or CLIPS)
    excerpts = {name: excerpt(path) for name, path in clips.items()}
    for method in given.method or ["scene-aware"]:
        rows = {}
        for kind in given.kind or KINDS:
            row = {
                name: run(troubled(shots, kind), method).f_measure or 0.0 for name, shots in excerpts.items()
            }
            rows[kind] = row | {"mean": fmean(row.values())}
        show(f"{method}: F-measure", rows)


if __name__ == "__main__":
    main()
