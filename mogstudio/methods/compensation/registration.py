"""Image registration: the homography from the background to a frame, by coarse-to-fine patch tracking.

Patches come from the background, not the last frame, so objects find no match and errors don't add up.
"""

import cv2
import numpy as np

from mogstudio.common import Array
from mogstudio.methods.compensation.algebra import compose, invert, similarity, solve
from mogstudio.methods.compensation.patches import (
    ACROSS,
    DOWN,
    XX,
    XY,
    YY,
    X,
    Y,
    choose_patches,
    search_shift,
    track_patches,
)
from mogstudio.methods.compensation.pictures import Size, padded
from mogstudio.methods.compensation.warping import warp
from mogstudio.methods.compiling import kernel

_SMALLEST_LEVEL = 40
"""The coarsest level of the pyramid shows at least this many pixels of the frame's shorter side."""
_FEWEST_MATCHES = 4
_AGREEMENT = 0.35
"""A patch agrees with a homography that leads to within this many pixels of its match."""
_LEAST, _SURE = 1 / 6, 1 / 3
"""Shares of agreeing patches. Below the first a fit is dropped, and below the second a search is tried."""
_CERTAIN, _CLEARLY = 0.6, 0.03
"""Below this share a fit is checked. It must make the picture this much more alike than no motion does."""
_STEPS = 6
_STRAIGHTENING = 0.01
"""A weak pull toward no shear and no perspective, which would drift where the scene has little texture."""
_STIFFNESS = np.array([0.001, 0.001, 0.02, 0.02, 0.3, 0.3, 0.3, 0.3])
"""Ridge penalties on shift, zoom and roll, shear, and perspective: a camera mostly does the first ones."""

Level = tuple[Array, Array, Array, Size]
"""Of the pyramid: the reference, its usable pixels, the frame, and the frame's size."""


@kernel
def _refit(matches: Array, size: Size, pull: Array, tolerance: float, p: Array) -> int:
    """One round of reweighted least squares on the eight terms `p`. Returns how many matches agreed."""
    normal, target, agreeing = np.zeros((8, 8)), np.empty(8), 0
    for i in range(8):
        normal[i, i], target[i] = _STIFFNESS[i], pull[i]
    unit = max(size[0], size[1]) / 2
    for k in range(len(matches)):
        x, y = (matches[k, X] - size[1] / 2) / unit, (matches[k, Y] - size[0] / 2) / unit
        xx, xy, yy = matches[k, XX], matches[k, XY], matches[k, YY]
        across, down = (1.0, 0.0, x, -y, x, y, x * x, x * y), (0.0, 1.0, y, x, -y, x, x * y, y * y)
        miss_x, miss_y = matches[k, ACROSS], matches[k, DOWN]
        for i in range(8):
            miss_x, miss_y = miss_x - p[i] * across[i], miss_y - p[i] * down[i]
        miss = xx * miss_x * miss_x + 2 * xy * miss_x * miss_y + yy * miss_y * miss_y
        doubt = 1 + miss / (tolerance * tolerance)
        agreeing += 2 * miss < _AGREEMENT * _AGREEMENT
        for i in range(8):
            along_x = (xx * across[i] + xy * down[i]) / (doubt * doubt)
            along_y = (xy * across[i] + yy * down[i]) / (doubt * doubt)
            target[i] += along_x * matches[k, ACROSS] + along_y * matches[k, DOWN]
            for j in range(8):
                normal[i, j] += along_x * across[j] + along_y * down[j]
    solve(normal, target)
    for i in range(8):
        p[i] = target[i]
    return agreeing


def _fit(matches: Array, guess: Array, size: Size) -> tuple[Array, int]:
    """The small homography that most matches agree on, and how many agree."""
    unit, p = max(size) / 2, np.zeros(8)
    p[:2] = np.sort(matches[:, ACROSS : DOWN + 1], axis=0)[len(matches) // 2]
    (a, b, _), (c, d, _), (e, f, _) = guess.tolist()
    pull = np.array([0, 0, 0, 0, (d - a) / 2, -(b + c) / 2, e * unit, f * unit]) * (unit * _STRAIGHTENING)
    for tolerance in (2.0, 1.0, 0.5, 0.3, 0.3):
        agreeing = _refit(matches, size, pull, tolerance, p)
    x, y, zoom, roll, stretch, shear, pan, tilt = (p / unit).tolist()
    small = [[1 + zoom + stretch, shear - roll, x], [roll + shear, 1 + zoom - stretch, y], [-pan, -tilt, 1]]
    outward = similarity(unit, size[1] / 2, size[0] / 2)
    return compose(outward, compose(np.array(small), invert(outward))), agreeing


def count_still(reference: Array, frame: Array, usable: Array) -> tuple[int, int, int]:
    """How many patches are found where they were, how many are found at all, and how many were tried."""
    patches = choose_patches(reference, usable)
    matches = track_patches(reference, frame, patches, 1)
    return (
        int((matches[:, ACROSS] ** 2 + matches[:, DOWN] ** 2 < _AGREEMENT**2).sum()),
        len(matches),
        len(patches),
    )


def _halved(plane: Array) -> Array:
    return _padded(cv2.pyrDown(plane), cv2.BORDER_REPLICATE)


def _padded(plane: Array, border: int) -> Array:
    return cv2.copyMakeBorder(plane, 0, 0, 0, padded(plane.shape)[1] - plane.shape[1], border)


def register(
    reference: Array, usable: Array, frame: Array, size: Size, guess: Array, moving: bool
) -> tuple[Array, float]:
    """The homography from `reference` to a `frame` of this size, and the share of agreeing patches.

    In a dark or plain scene, patches follow noise, traffic or ripples. So a fit must make the whole picture
    clearly more alike than no motion does. For a camera known to be `moving`, it need only match the `guess`.
    """
    levels = [(reference, usable, frame, size)]
    while min(size) >= 2 * _SMALLEST_LEVEL:
        size = (size[0] + 1) // 2, (size[1] + 1) // 2
        reference, frame = _halved(reference), _halved(frame)
        usable = _padded(usable[::2, ::2], cv2.BORDER_CONSTANT)
        levels.append((reference, usable, frame, size))
    found = _descend(levels, guess, search=False)
    if found[1] < _SURE:
        found = max(found, _descend(levels, guess, search=True), key=lambda each: each[1])
    rest, margin = (guess, 0) if moving else (similarity(), _CLEARLY)
    if found[1] < _CERTAIN and _likeness(levels, found[0]) < _likeness(levels, rest) + margin:
        return rest, _LEAST
    return found


def _at_level(homography: Array, level: int) -> Array:
    return compose(similarity(0.5**level), compose(homography, similarity(2.0**level)))


@kernel
def _same_slopes(a: Array, b: Array, usable: Array) -> float:
    """From -1 to 1, by the signs of the differences across and down, which no light changes."""
    votes, count = 0, 1
    for y in range(a.shape[0] - 1):
        for x in range(a.shape[1] - 1):
            if usable[y, x]:
                for other in ((y, x + 1), (y + 1, x)):
                    votes += np.sign((np.int32(a[other]) - a[y, x]) * (np.int32(b[other]) - b[y, x]))
                count += 2
    return votes / count


def _likeness(levels: list[Level], homography: Array) -> float:
    reference, usable, frame, size = levels[-1]
    (seen,), inside = warp(frame[None], size, _at_level(homography, len(levels) - 1), reference.shape)
    return _same_slopes(reference, seen, usable & inside)


def _descend(levels: list[Level], guess: Array, search: bool) -> tuple[Array, float]:
    """Refine a guess from the coarsest level down. A blurred frame may match only at the coarse levels."""
    supports = []
    for level in [len(levels) - 1] * search + list(reversed(range(len(levels)))):
        reference, usable, frame, size = levels[level]
        local = _at_level(guess, level)
        (seen,), inside = warp(frame[None], size, local, reference.shape)
        patches = choose_patches(reference, usable & inside)
        if search:
            change, search = similarity(1, *search_shift(reference, seen, patches)), False
        else:
            matches = track_patches(reference, seen, patches, _STEPS)
            change, agreeing = _fit(matches, local, reference.shape) if len(matches) else (similarity(), 0)
            supports.append(
                agreeing / len(patches) if agreeing >= max(_FEWEST_MATCHES, _LEAST * len(patches)) else 0
            )
            if not supports[-1]:
                continue
        guess = _at_level(compose(local, change), -level)
    return guess / guess[2, 2], sum(supports[-2:]) / len(supports[-2:])
