"""Chooses a frame with something to see in it, and a pixel of that thing, for a clip to open on."""

from typing import NamedTuple

import cv2
import numpy as np

from mogstudio.clips.clip import FOREGROUND, Clip
from mogstudio.common import Array, Progress

_SAMPLES = 12
_REACH = 250
"""Later frames take the models longer to reach."""
_CHANGE = 30
"""The least that counts: in levels, against the median of the samples."""
_WIDTH = 160
"""Frames are looked at about this wide."""


class FirstLook(NamedTuple):
    frame_index: int
    pixel: tuple[int, int]


def first_look(clip: Clip, progress: Progress) -> FirstLook:
    """An early frame with much true foreground; without truth, one in which much has changed."""
    step = max(clip.width // _WIDTH, 1)
    masks = (_true_objects if len(clip.truth_indices) else _changes)(clip, step, progress)
    most = max(mask.mean() for mask in masks.values())
    index = min(index for index, mask in masks.items() if mask.mean() >= 0.7 * most)
    if not most:
        return FirstLook(index, (clip.width // 2, clip.height // 2))
    x, y = deepest_pixel(masks[index])
    return FirstLook(index, (x * step, y * step))


def deepest_pixel(region: Array) -> tuple[int, int]:
    """The (x, y) furthest inside a mask, which is the most typical and the easiest to see."""
    depth = cv2.distanceTransform(np.pad(region, 1).astype(np.uint8), cv2.DIST_L2, 3)[1:-1, 1:-1]
    y, x = divmod(int(depth.argmax()), depth.shape[1])
    return x, y


def _true_objects(clip: Clip, step: int, progress: Progress) -> dict[int, Array]:
    truths, masks = np.asarray(clip.truth_indices), dict[int, Array]()
    for among in (truths[:_REACH], truths):
        for index in _sample(among):
            progress(0, 0)
            truth = clip.truth(index)
            masks[index] = np.zeros(1) if truth is None else truth[::step, ::step] == FOREGROUND
        if any(mask.any() for mask in masks.values()):
            break
    return masks


def _changes(clip: Clip, step: int, progress: Progress) -> dict[int, Array]:
    frames = {}
    for index in _sample(np.arange(min(len(clip), _REACH))):
        progress(0, 0)
        frames[index] = clip[index][::step, ::step].copy()
    median = np.median(list(frames.values()), axis=0)
    changes = {}
    for index, frame in frames.items():
        gain = np.median((frame + 1.0) / (median + 1))  # of the camera's exposure
        changes[index] = np.abs(frame - np.minimum(gain * median, 255)).max(axis=2)
    # An object stands out more than a passing shadow does.
    least = max(_CHANGE, *(cv2.blur(change, (3, 3)).max() / 2 for change in changes.values()))
    masks = {index: change > least for index, change in changes.items()}
    # A change of most of the frame is the light or the camera, and no object.
    return {index: mask & (mask.mean() < 0.5) for index, mask in masks.items()}


def _sample(indices: Array) -> list[int]:
    """Spread evenly, but not over the first fifth, where models have learnt little."""
    places = np.linspace(len(indices) // 5, len(indices) - 1, _SAMPLES).round().astype(int)
    return np.unique(indices[places]).tolist()
