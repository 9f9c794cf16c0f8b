"""Finding the frames where masks are most wrong, or most unlike. This runs on a working thread."""

from collections.abc import Sequence

import cv2
import numpy as np

from mogstudio.clips.scoped import ScopedClip
from mogstudio.common import Array, Progress
from mogstudio.evaluation.frame_metrics import wrong_pixels
from mogstudio.evaluation.scores import score_sources, scoring_stream
from mogstudio.replay.engine.cache import Shelf
from mogstudio.replay.engine.frames import FrameStore
from mogstudio.replay.engine.score_pass import ScorePass
from mogstudio.replay.sources import MaskSource
from mogstudio.replay.stream import Stream

_PEAKS = 10
_NEIGHBOURHOODS = 40


def peaks(pixels: Array) -> list[tuple[int, int]]:
    """The highest (index, pixels), highest first. Their neighbours show the same event, and are left out."""
    left = np.nan_to_num(pixels)
    reach = np.count_nonzero(~np.isnan(pixels)) // _NEIGHBOURHOODS
    found: list[tuple[int, int]] = []
    while len(found) < _PEAKS and left.any():
        index = int(left.argmax())
        found.append((index, int(left[index])))
        left[max(index - reach, 0) : index + reach + 1] = 0
    return found


def errors(clip: ScopedClip, source: MaskSource, score_pass: ScorePass | None, progress: Progress) -> Array:
    """Each frame's wrong pixels, or NaN where there is no truth."""
    if score_pass and score_pass.complete:
        return wrong_pixels(score_pass.rows)
    pixels = np.full(len(clip), np.nan)
    pixels[list(clip.truth_indices)] = wrong_pixels(
        score_sources(scoring_stream(clip), [source], progress)[0].frames
    )
    return pixels


def differences(
    clip: ScopedClip,
    sources: Sequence[MaskSource],
    score_passes: Sequence[ScorePass | None],
    frames: FrameStore,
    progress: Progress,
) -> Array:
    """Each frame's pixels that two sources label differently, or NaN where one has no mask."""
    pixels = np.full(len(clip), np.nan)
    first, second = score_passes
    if first and second and first.complete and second.complete:
        has_masks = ~np.isnan(first.rows[:, -1] + second.rows[:, -1])
        for block in range(frames.block_count):
            progress(block, frames.block_count)
            packed = [frames.cache.get(Shelf.MASKS, score_pass, block) for score_pass in score_passes]
            if not all(packed):
                break
            for offset, index in enumerate(frames.span(block)):
                pixels[index] = _unlike(*(each.image(offset) for each in packed))
        else:
            return np.where(has_masks, pixels, np.nan)
    for moment in Stream(clip).run(sources, progress=progress):
        pixels[moment.index] = _unlike(*moment.results)
    return pixels


def _unlike(first: Array | None, second: Array | None) -> float:
    return np.nan if first is None or second is None else cv2.countNonZero(cv2.bitwise_xor(first, second))
