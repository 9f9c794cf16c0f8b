"""How the process's memory budget is spent, and what part of a large clip fits in it."""

from dataclasses import replace

from mogstudio.clips.clip import Clip
from mogstudio.clips.scope import Scope
from mogstudio.clips.scoped import ScopedClip
from mogstudio.replay.engine.cache import Shelf

GIB = 2**30
DEFAULT_BUDGET = 2 * GIB

_LIBRARIES = 440 * 2**20
_MODEL_BYTES = 75
"""For each pixel and pane."""
_WORKING_BYTES = 110
"""For each pixel: pictures on their way to the screen, and the decoder's buffers."""
_SOURCE_BYTES = 12
"""For each pixel of the source, however small the working size: frames and truth being decoded."""
_BLOCK_PIXELS = 8_000_000
_BLOCKS_IN_FLIGHT = 4
_FEWEST_BLOCKS = 6
_USEFUL_FRAMES = 750
_SPARE_PANES = 2
"""A range leaves room for these, so that the experiment still fits after methods are added."""
_SCALES = (1, 1 / 2, 1 / 3, 1 / 4, 1 / 6, 1 / 8, 1 / 16)


def block_length(pixels: int) -> int:
    """Frames to a block: enough to keep a tile's state in cache, few enough to stop soon when asked."""
    return min(max(_BLOCK_PIXELS // pixels, 1), 32)


def model_bytes(clip: Clip, panes: int) -> int:
    """What is set aside for the panes' models."""
    return clip.width * clip.height * panes * _MODEL_BYTES


def least_budget(clip: Clip, panes: int) -> int:
    """The memory that streaming this clip takes."""
    return _overhead(clip, panes) + _FEWEST_BLOCKS * _block_bytes(clip)


def cache_capacity(clip: Clip, panes: int, budget: int) -> int:
    return max(budget, least_budget(clip, panes)) - _overhead(clip, panes)


def frames_held(clip: Clip, capacity: int) -> int:
    return int(capacity * Shelf.FRAMES.value) // (clip.width * clip.height * 3)


def fitting_scope(clip: Clip, scope: Scope, panes: int, budget: int) -> Scope:
    """`scope` itself if it fits; else its beginning, at the finest scale that leaves a useful length."""
    for scale in [scope.scale, *(scale for scale in _SCALES if scale < scope.scale)]:
        scoped = ScopedClip(clip, replace(scope, scale=scale))
        held = frames_held(scoped, cache_capacity(scoped, panes, budget))
        fits = least_budget(scoped, panes) <= budget and held >= min(len(scoped), _USEFUL_FRAMES)
        if fits or scoped.width * scoped.height <= 320 * 240:
            break
    if held >= len(scoped):
        return scoped.scope
    held = frames_held(scoped, cache_capacity(scoped, panes + _SPARE_PANES, budget))
    return replace(scoped.scope, last=scoped.number(max(held, 1) - 1))


def _block_bytes(clip: Clip) -> int:
    pixels = clip.width * clip.height
    return block_length(pixels) * pixels * 3


def _overhead(clip: Clip, panes: int) -> int:
    source = clip.clip if isinstance(clip, ScopedClip) else clip
    working = clip.width * clip.height
    at_work = working * _WORKING_BYTES + (source.width * source.height - working) * _SOURCE_BYTES
    in_flight = _BLOCKS_IN_FLIGHT * _block_bytes(clip)
    return _LIBRARIES + clip.resident_bytes + model_bytes(clip, panes) + at_work + in_flight
