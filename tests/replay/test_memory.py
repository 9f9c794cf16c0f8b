import numpy as np
import psutil
import pytest

from mogstudio.clips.readers.arrays import ArrayClip
from mogstudio.clips.readers.camera import Recording
from mogstudio.clips.scope import Scope
from mogstudio.clips.scoped import ScopedClip
from mogstudio.experiments.experiment import Pane
from mogstudio.methods.recipe import Recipe
from mogstudio.replay.engine.budget import DEFAULT_BUDGET, GIB, fitting_scope, least_budget, model_bytes
from mogstudio.replay.engine.cache import Cache, Shelf

PANES = [Pane(Recipe.of("haque"))] * 3
BLOCK = np.zeros(10, np.uint8)


def blank_clip(length, width, height, truths=None):
    return ArrayClip(np.broadcast_to(np.uint8(0), (length, height, width, 3)), truths)


def test_a_clip_that_fits_is_left_alone():
    assert fitting_scope(blank_clip(795, 768, 576), Scope(), PANES, 2 * GIB) == Scope()


@pytest.mark.parametrize(
    ("length", "size", "opened"),
    [
        (100_000, (320, 240), (320, 240)),
        (100_000, (720, 576), (720, 576)),
        (500, (1920, 1080), (960, 540)),
        (15_000, (1920, 1080), (640, 360)),
        (15_000, (1080, 1920), (360, 640)),
        (15_000, (3840, 2160), (640, 360)),
    ],
)
def test_a_long_clip_opens_whole_and_at_a_clear_size(length, size, opened):
    clip = blank_clip(length, *size)
    scoped = ScopedClip(clip, fitting_scope(clip, Scope(), PANES, 2 * GIB))
    assert len(scoped) == length and (scoped.width, scoped.height) == opened


@pytest.mark.parametrize("budget", [GIB // 2, 2 * GIB])
@pytest.mark.parametrize("size", [(720, 576), (1920, 1080)])
def test_a_clip_with_truth_opens_whole_and_at_full_size(size, budget):
    clip = blank_clip(1200, *size, truths={300: np.zeros(size[::-1], np.uint8)})
    assert fitting_scope(clip, Scope(), PANES, budget) == Scope()


def test_truth_is_scaled_if_the_machine_could_not_stream_it(monkeypatch):
    monkeypatch.setattr("mogstudio.replay.engine.budget.MACHINE_MEMORY", 4 * GIB)
    clip = blank_clip(3, 6000, 4000, truths={0: np.zeros((4000, 6000), np.uint8)})
    assert fitting_scope(clip, Scope(), PANES, 2 * GIB) == Scope(scale=1 / 3)


def test_a_recording_too_large_for_the_budget_keeps_all_its_frames():
    frame = np.zeros((480, 640, 3), np.uint8)
    recording = Recording("Camera 0", [(index / 30, frame) for index in range(900)])
    assert fitting_scope(recording, Scope(), PANES, 2 * GIB) == Scope()
    assert fitting_scope(recording, Scope(), PANES, GIB) == Scope(scale=0.5)


def test_the_default_budget_is_a_third_of_the_machines_memory():
    assert abs(DEFAULT_BUDGET - psutil.virtual_memory().total / 3) <= GIB / 8


def test_streaming_needs_memory_for_the_frame_size_and_not_the_length():
    short, long = (least_budget(blank_clip(length, 1920, 1080), PANES) for length in (100, 100_000))
    assert short == long < 2 * GIB < least_budget(blank_clip(100, 3840, 2160), PANES)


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
    part = ScopedClip(clip, fitting_scope(clip, Scope(), PANES, 2 * GIB))
    assert len(part) == length and least_budget(part, PANES) <= 2 * GIB


def test_a_rules_real_size_is_set_aside():
    clip, recipe = blank_clip(3, 64, 48), Recipe.of("subsense")
    model = recipe.start(48, 64)
    model.apply_many(np.zeros((3, 48, 64, 3), np.uint8))
    assert model.nbytes <= model_bytes(clip, recipe) <= 1.2 * model.nbytes


def test_a_large_model_opens_at_a_lower_resolution():
    clip, panes = blank_clip(20, 1920, 1080), [Pane(Recipe.of("subsense"))]
    assert fitting_scope(clip, Scope(), PANES, 2 * GIB) == Scope()
    assert fitting_scope(clip, Scope(), panes, 2 * GIB) == Scope(scale=0.5)
