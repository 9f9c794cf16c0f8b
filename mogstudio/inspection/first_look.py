"""Chooses a frame with something to see in it, for a clip to open on."""

import numpy as np

from mogstudio.clips.clip import FOREGROUND, Clip
from mogstudio.common import Progress

_SAMPLES = 12
_REACH = 250
"""Later frames take the models longer to reach."""
_CHANGE = 30
"""In levels, against the median of the samples."""


def frame_to_show(clip: Clip, progress: Progress) -> int:
    """The index of an early frame with much true foreground; without truth, of one where much has changed."""
    truths = np.asarray(clip.truth_indices)
    if len(truths):
        shares = {}
        for among in (truths[:_REACH], truths):
            for index in _sample(among):
                progress(0, 0)
                truth = clip.truth(index)
                shares[index] = 0.0 if truth is None else float(np.mean(truth == FOREGROUND))
            if any(shares.values()):
                return _first_good(shares)
        return int(truths[0])
    indices, step = _sample(np.arange(min(len(clip), _REACH))), max(clip.width // 160, 1)
    frames = []
    for index in indices:
        progress(0, 0)
        frames.append(clip[index][::step, ::step].copy())
    changed = (np.abs(frames - np.median(frames, axis=0)).max(axis=3) > _CHANGE).mean(axis=(1, 2))
    # A change of most of the frame is the light or the camera, and no object.
    return _first_good(dict(zip(indices, np.where(changed < 0.5, changed, 0), strict=True)))


def _sample(indices: np.ndarray) -> list[int]:
    """Spread evenly, but not over the first fifth, where models have learnt little."""
    places = np.linspace(len(indices) // 5, len(indices) - 1, _SAMPLES).round().astype(int)
    return np.unique(indices[places]).tolist()


def _first_good(shares: dict[int, float]) -> int:
    return min(index for index, share in shares.items() if share >= 0.7 * max(shares.values()))
