"""How the process's memory budget is spent, and at what size a large clip opens.

## Long and large clips

A clip always opens with all its frames. A clip with truth also opens at full size, unless streaming it would
take more memory than the machine has. If the frames of any other clip don't fit in the memory budget, the
window lowers the working resolution, and says so in the bottom bar. It stops at 640×360, or as many pixels,
unless even streaming at that size is over the budget. The budget is a third of the machine's memory unless
you change it. **Edit › Range, size and start** changes the range, the resolution, the crop and the budget.
The first three are part of the experiment. A dataset's scores, exports and experiment file use only the range
and resolution that you chose yourself.

A clip that still doesn't fit streams. Sliders show their previews as usual, but the exact masks after a
slider or a jump have to be decoded from the last checkpoint or from the start. The timeline's curves and the
pixel's history grow as the clip is read, and the sliders' curves follow. During playback they advance only as
far as the frames played. If the masks don't all fit either, the pixel's final and true labels are shown only
for the frames whose masks are kept.

Frames, masks and saved models share one cache within the budget. A sweep, a tuning or an export takes its
memory from that cache while it runs, and waits for another if both don't fit. A rule's model is counted at
the size of its fields, and inspecting a pixel of a rule that sees its neighbours takes a second model.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Protocol

from mogstudio.clips.clip import Clip
from mogstudio.clips.scope import Scope
from mogstudio.clips.scoped import ScopedClip
from mogstudio.methods.method import Method
from mogstudio.methods.recipe import Recipe
from mogstudio.methods.rule import Rule
from mogstudio.methods.rule_compiler.runner import layout_of
from mogstudio.replay.engine.cache import Shelf
from mogstudio.replay.memory import MACHINE_MEMORY
from mogstudio.replay.sources import MaskSource

GIB = 2**30
DEFAULT_BUDGET = max(round(4 * MACHINE_MEMORY / 3 / GIB), 2) * GIB // 4
"""A third of the machine's memory, to the nearest quarter of a GiB."""

_LIBRARIES = 440 * 2**20
_MODEL_BYTES = 75
"""For each pixel and pane: a usual mixture, or what a rule needs besides the fields of its pixel."""
_WORKING_BYTES = 110
"""For each pixel: pictures on their way to the screen, and the decoder's buffers."""
_SOURCE_BYTES = 12
"""For each pixel of the source, however small the working size: frames and truth being decoded."""
_DECODER_BYTES, _LARGEST_VIDEO = 48, 4096 * 2304
"""For each pixel of the source: the further decoders that passes and traces keep at their own places."""
_BLOCK_PIXELS = 8_000_000
_BLOCKS_IN_FLIGHT = 4
_FEWEST_BLOCKS = 6
_CLEAR_PIXELS = 640 * 360
"""A long clip streams at this size or more, instead of shrinking until all its frames fit."""
_FEWEST_PIXELS = 320 * 240
_SCALES = (1, 1 / 2, 1 / 3, 1 / 4, 1 / 6, 1 / 8, 1 / 16)


class HasSource(Protocol):
    @property
    def source(self) -> MaskSource: ...


Panes = Sequence[HasSource]


def block_length(pixels: int) -> int:
    """Frames to a block: enough to keep a tile's state in cache, few enough to stop soon when asked."""
    return min(max(_BLOCK_PIXELS // pixels, 1), 32)


def model_bytes(clip: Clip, source: MaskSource) -> int:
    """What is set aside for one model. Nothing is allocated, and no code of a plugin runs."""
    method = getattr(source.method, "inner", source.method) if isinstance(source, Recipe) else Method
    fields = 0
    if issubclass(method, Rule):
        # Only a rule that sees its neighbours and has no components updates its pixels in place.
        copies = 2 if method.pixelwise or method.count_map else 1
        fields = copies * 8 * layout_of(method).pixel.words
    return clip.width * clip.height * (_MODEL_BYTES + fields)


def least_budget(clip: Clip, panes: Panes) -> int:
    """The memory that streaming this clip takes, with a pixel inspected."""
    # Tracing a rule that sees its neighbours takes a second model, which borrows from the cache.
    recipes = [pane.source for pane in panes if isinstance(pane.source, Recipe)]
    traced = [each for each in recipes if getattr(each.method, "sees_neighbours", False)]
    borrowed = sum(model_bytes(clip, each) for each in traced)
    return _overhead(clip, panes) + borrowed + _FEWEST_BLOCKS * _block_bytes(clip)


def cache_capacity(clip: Clip, panes: Panes, budget: int) -> int:
    return max(budget, least_budget(clip, panes)) - _overhead(clip, panes)


def frames_held(clip: Clip, capacity: int) -> int:
    return int(capacity * Shelf.FRAMES.value) // (clip.width * clip.height * 3)


def fitting_scope(clip: Clip, scope: Scope, panes: Panes, budget: int) -> Scope:
    """`scope` with its whole range, and at a lower resolution if that helps it to fit."""
    scales = [scope.scale, *(scale for scale in _SCALES if scale < scope.scale)]
    sizes = [ScopedClip(clip, replace(scope, scale=scale)) for scale in scales]
    # Scores at another size aren't the clip's, so truth is scaled only if the machine couldn't stream it.
    if len(sizes[0].truth_indices) and least_budget(sizes[0], panes) <= max(budget, MACHINE_MEMORY):
        return scope
    for scoped, smaller in pairwise(sizes):
        if least_budget(scoped, panes) > budget:
            shrink = scoped.width * scoped.height > _FEWEST_PIXELS
        else:
            streams = frames_held(scoped, cache_capacity(scoped, panes, budget)) < len(scoped)
            shrink = streams and smaller.width * smaller.height >= _CLEAR_PIXELS
        if not shrink:
            return scoped.scope
    return sizes[-1].scope


def _block_bytes(clip: Clip) -> int:
    pixels = clip.width * clip.height
    return block_length(pixels) * pixels * 3


def _overhead(clip: Clip, panes: Panes) -> int:
    source = clip.clip if isinstance(clip, ScopedClip) else clip
    working = clip.width * clip.height
    at_work = working * _WORKING_BYTES + (source.width * source.height - working) * _SOURCE_BYTES
    if source.width * source.height <= _LARGEST_VIDEO:  # anything larger is taken to be photos
        at_work += source.width * source.height * _DECODER_BYTES
    in_flight = _BLOCKS_IN_FLIGHT * _block_bytes(clip)
    models = sum(model_bytes(clip, pane.source) for pane in panes)
    return _LIBRARIES + clip.resident_bytes + models + at_work + in_flight
