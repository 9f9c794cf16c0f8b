import numpy as np
import pytest

from mogstudio.clips.readers.arrays import ArrayClip
from mogstudio.clips.scope import Scope
from mogstudio.clips.scoped import ScopedClip
from mogstudio.replay.engine.budget import GIB, cache_capacity, fitting_scope, frames_held, least_budget
from mogstudio.replay.engine.cache import Cache, Shelf

BLOCK = np.zeros(10, np.uint8)


def blank_clip(length, width, height):
    return ArrayClip(np.broadcast_to(np.uint8(0), (length, height, width, 3)))


def test_a_clip_that_fits_is_left_alone():
    assert fitting_scope(blank_clip(795, 768, 576), Scope(), 3, 2 * GIB) == Scope()


@pytest.mark.parametrize("size", [(320, 240), (1920, 1080), (1080, 1920), (3840, 2160)])
def test_a_long_clip_gets_a_useful_range_that_fits_with_another_pane(size):
    clip = blank_clip(100_000, *size)
    part = ScopedClip(clip, fitting_scope(clip, Scope(), 3, 2 * GIB))
    assert 600 < len(part) <= frames_held(part, cache_capacity(part, 4, 2 * GIB))


def test_streaming_needs_memory_for_the_frame_size_and_not_the_length():
    short, long = (least_budget(blank_clip(length, 1920, 1080), 3) for length in (100, 100_000))
    assert short == long < 2 * GIB < least_budget(blank_clip(100, 3840, 2160), 3)


def test_a_flood_of_one_kind_leaves_the_others_their_share():
    cache = Cache(1000)
    for block in range(10):
        cache.put(Shelf.MASKS, "masks", block, BLOCK)
    for block in range(500):
        cache.put(Shelf.FRAMES, "frames", block, BLOCK)
    assert cache.used == 1000
    assert cache.blocks(Shelf.MASKS, "masks") == list(range(10))
    assert cache.blocks(Shelf.FRAMES, "frames") == list(range(410, 500))


def test_a_whole_clip_stays_when_masks_and_filtered_frames_press():
    cache = Cache(1000)
    for shelf, count in ((Shelf.WHOLE_CLIP, 80), (Shelf.MASKS, 100), (Shelf.FRAMES, 100)):
        for block in range(count):
            cache.put(shelf, "owner", block, BLOCK)
    assert len(cache.blocks(Shelf.WHOLE_CLIP, "owner")) == 80
    assert len(cache.blocks(Shelf.MASKS, "owner")) >= 13


@pytest.mark.parametrize(("length", "size"), [(3, (6000, 4000)), (4, (7680, 4320))])
def test_a_few_huge_photos_are_scaled_to_fit(length, size):
    clip = blank_clip(length, *size)
    part = ScopedClip(clip, fitting_scope(clip, Scope(), 3, 2 * GIB))
    assert len(part) == length and least_budget(part, 3) <= 2 * GIB
