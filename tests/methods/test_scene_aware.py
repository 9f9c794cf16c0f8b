"""What each ingredient of scene-aware is for, on small made-up scenes."""

import re
from itertools import product
from pathlib import Path

import cv2
import numpy as np
import pytest

import mogstudio
from mogstudio import Recipe
from mogstudio.errors import InputError
from mogstudio.evaluation.counting import count
from mogstudio.evaluation.metrics import Counts
from mogstudio.experiments.setup_schema import pane_from_dict
from mogstudio.methods import threads
from mogstudio.methods.method import SHADOW
from mogstudio.methods.scene_aware.messages import min_sum

HEIGHT, WIDTH = 90, 120
RED = (200, 40, 40)
BOX = np.s_[30:60, 40:70]
INSIDE = np.s_[34:56, 44:66]


def scenery(height=HEIGHT, width=WIDTH):
    grain = cv2.GaussianBlur(np.random.default_rng(1).normal(0, 45, (height, width)), (0, 0), 1.5)
    return grain[..., None] + np.array([120.0, 140.0, 125.0])


SCENE = scenery()
SCENE[72:, :32] *= 0.15  # a clear edge, without which the scene would count as faint


def painted(colour, where=BOX, scene=SCENE):
    picture = scene.copy()
    picture[where] = colour
    return picture


def film(*shots):
    """Noisy frames from (picture, how many frames) pairs."""
    pictures = np.array([picture for picture, length in shots for _ in range(length)])
    return (pictures + np.random.default_rng(2).normal(0, 1.5, pictures.shape)).clip(0, 255).astype(np.uint8)


def run(frames, **params):
    model = Recipe.of("scene-aware", params).start(*frames.shape[1:3])
    return model, model.apply_many(frames)


def share(masks, label=255):
    return (masks == label).mean()


def test_a_still_object_is_held_for_about_the_stated_time():
    frames = film((SCENE, 60), (painted(RED), 200))
    model, masks = run(frames)
    assert not masks[:60].any()
    assert share(masks[-1][INSIDE]) == 1
    assert (masks[-1] == 255).sum() < 1.15 * 30 * 30
    assert model.read(55, 45).reason.startswith("Foreground: the colour is")
    assert not model.read(55, 45).learning
    assert np.abs(model.background() - SCENE).max() < 6
    assert not run(frames, hold=50)[1][-1].any()


def test_a_ghost_goes_within_frames_and_the_object_stays():
    elsewhere = np.s_[30:60, 80:110]
    frames = film((painted(RED), 30), (painted(RED, elsewhere), 12))
    model, masks = run(frames)
    assert share(masks[-1][BOX]) == 0
    assert share(masks[-1][elsewhere]) > 0.95
    assert np.abs(model.background() - SCENE)[INSIDE].max() < 8
    assert "a ghost" in run(frames[:33])[0].read(55, 45).reason
    assert share(run(frames, ghosts=False)[1][-1][INSIDE]) == 1


def test_a_soft_shadow_is_marked_as_one():
    dimming = cv2.GaussianBlur(painted(0.7, scene=np.ones_like(SCENE)), (0, 0), 3)
    frames = film((SCENE, 40), (SCENE * dimming, 1))
    model, masks = run(frames)
    assert share(masks[-1][INSIDE], SHADOW) == 1
    assert share(masks[-1]) == 0
    assert re.search(r"shadow. It has (6[7-9]|7[0-3])% of", model.read(55, 45).reason)
    assert not mogstudio.create("scene-aware").apply_many(frames).any()
    assert share(run(frames, shadows=False)[1][-1][INSIDE]) == 1


def test_hard_shadows_are_learnt_but_an_object_as_dark_is_not():
    places = [np.s_[30:60, left : left + 30] for left in range(0, 90, 3)]
    shadows = film((SCENE, 30), *((painted(SCENE[place] * 0.4, place), 1) for place in places))
    objects = film((SCENE, 30), *((painted((48, 56, 50), place), 1) for place in places))
    last = np.s_[-1, 34:56, 91:113]
    assert share(run(shadows)[1][last], SHADOW) > 0.9
    assert share(run(shadows, shadows=False)[1][last]) == 1
    assert share(run(objects)[1][last]) == 1


def test_a_change_of_gain_keeps_the_object():
    frames = film((SCENE, 40), (painted(RED), 5), (painted(RED) * 1.3, 1))
    model, masks = run(frames)
    assert share(masks[-1][INSIDE]) == 1
    assert share(masks[-1]) < 0.1
    assert "only after lighting compensation" in model.read(5, 5).reason
    assert np.abs(model.background() - 1.3 * SCENE).mean() < 3
    assert np.abs(run(frames, lighting=False)[0].background() - 1.3 * SCENE).mean() > 25


def test_uneven_new_light_is_undone():
    dark = scenery() * np.linspace(0.3, 0.6, WIDTH)[:, None] * (1, 0.6, 1.3)
    masks = run(film((dark, 30), (scenery(), 10), (painted(RED, scene=scenery()), 1)))[1]
    assert share(masks[32:-1]) == 0
    assert share(masks[-1][INSIDE]) == 1


def test_wholly_new_light_starts_the_model_again():
    dark = np.full_like(SCENE, 4)
    frames = film((dark, 30), (SCENE, 10), (painted(RED), 1))
    model, masks = run(frames)
    assert not masks[33:-1].any()
    assert share(masks[-1][INSIDE]) == 1
    assert list(model.counters().values()) == [1]
    assert "starts again" in run(frames[:34])[0].read(5, 5).reason


def test_shake_is_taken_out_and_masks_follow_the_frame():
    world = 2 * scenery(HEIGHT + 20, WIDTH + 20) - 128
    shaken = painted(RED, scene=world[15 : 15 + HEIGHT, 3 : 3 + WIDTH])
    frames = film((world[10:-10, 10:-10], 30), (shaken, 1))
    model, masks = run(frames)
    assert ((masks[-1] == 255) != painted(True, scene=np.zeros((HEIGHT, WIDTH), bool))).sum() < 150
    assert model.maps()["evidence"].values[31:59, 41:69].min() > 0
    assert ((run(frames, shake=False)[1][-1] == 255) != (masks[-1] == 255)).sum() > 450


def test_a_camera_that_stays_knocked_sees_the_whole_frame_again():
    world = 2 * scenery(HEIGHT + 20, WIDTH + 20) - 128
    knocked, edge = world[10:-10, 20:], np.s_[30:60, -9:]
    masks = run(film((world[10:-10, 10:-10], 30), (knocked, 150), (painted(RED, edge, knocked), 1)))[1]
    assert share(masks[:-1]) < 0.001
    assert share(masks[-1][edge]) > 0.9


def test_water_is_learnt():
    rng = np.random.default_rng(4)
    ripples = [cv2.GaussianBlur(rng.normal(0, 150, (30, 30)), (0, 0), 1)[..., None] for _ in range(120)]
    frames = film(*((painted(SCENE[BOX] + ripple), 1) for ripple in ripples), (painted(RED), 1))
    masks = run(frames)[1]
    assert share(masks[100:120]) < 0.002
    assert share(masks[-1][INSIDE]) == 1


def test_water_is_learnt_after_a_fresh_start_too():
    rng = np.random.default_rng(4)
    ripples = [
        cv2.GaussianBlur(rng.normal(0, 100, (HEIGHT, WIDTH)), (0, 0), 1)[..., None] for _ in range(150)
    ]
    model, masks = run(
        film((np.full_like(SCENE, 5), 20), *((SCENE + each, 1) for each in ripples), (painted(RED), 1))
    )
    assert 1 <= sum(model.counters().values()) < 10
    assert share(masks[-10:-1]) < 0.01
    assert share(masks[-1][INSIDE]) == 1


def test_a_blinking_sign_becomes_a_second_component():
    frames = film(*[(SCENE, 14), (painted(RED), 6)] * 14)
    model, masks = run(frames)
    assert share(masks[-20:]) == 0
    mixture = model.mixture(55, 45)
    assert mixture.in_background.tolist() == [True, True]
    assert np.allclose(mixture.means, [SCENE[45, 55], RED], atol=4)
    assert model.maps()["K"].values[45, 55] == 2
    assert share(run(frames, recurrence=False)[1][-1][INSIDE]) == 1


def test_files_that_name_a_removed_switch_still_open():
    saved = {"method": "scene-aware", "params": {"sleepers": False, "unrest": True}}
    assert pane_from_dict(saved, Path()).recipe == Recipe.of("scene-aware")
    with pytest.raises(InputError, match="sleepers"):
        Recipe.of("scene-aware", {"sleepers": True})
    assert Recipe.of("scene-aware").method.identity()["revision"] == 3


def f_measure(frames, where=BOX):
    """Of the last frame."""
    truth = np.zeros(frames.shape[1:3], np.uint8)
    truth[where] = 255
    return count(mogstudio.create("scene-aware").apply_many(frames)[-1], truth).f_measure


@pytest.mark.parametrize("gain", [1.6, 0.5, (1.25, 1, 0.7)])
def test_a_change_of_exposure_or_white_balance_is_not_taken_for_a_shift(gain):
    scene = SCENE + np.linspace(-50, 50, WIDTH)[:, None]
    assert f_measure(film((scene, 30), (painted(RED, scene=scene) * gain, 2))) > 0.93


@pytest.mark.parametrize("ratio", [0.65, 0.8])
@pytest.mark.parametrize("grain", [0, 3])
def test_a_grey_object_that_is_moderately_darker_is_no_shadow(ratio, grain):
    scene = 180 + grain * (SCENE[..., :1] - 120).repeat(3, axis=2)
    scene[:, :16] = 0
    places = [np.s_[30:50, left : left + 14] for left in range(20, 80, 2)]
    frames = film((scene, 30), *((painted(180 * ratio, place, scene), 1) for place in places))
    assert f_measure(frames, places[-1]) > 0.85


def test_thresholds_follow_the_contrast_and_the_noise():
    frames = film((SCENE, 30), (painted(SCENE.mean(axis=(0, 1)) - 45), 2))
    noise = np.random.default_rng(3).normal(0, 1, frames.shape)
    assert f_measure(np.uint8(0.12 * frames + 180.5 + 0.5 * noise)) > 0.9
    assert f_measure(np.uint8((0.3 * frames + 6 * noise).clip(0))) > 0.9


def test_a_camera_that_pans_zooms_and_rolls():
    world, shots = 2 * scenery(200, 300) - 128, []
    for step in range(50):
        view = cv2.getRotationMatrix2D((60, 45), step / 4, 1 + step / 200) - np.array(
            [[0, 0, 20 + 2 * step], [0, 0, 50]]
        )
        shots.append((cv2.warpAffine(world, view, (WIDTH, HEIGHT), borderMode=cv2.BORDER_REFLECT), 1))
    frames = film(*shots, (painted(RED, scene=shots[-1][0]), 1))
    assert share(run(frames[:-1])[1]) < 0.01
    assert f_measure(frames) > 0.9


def test_overexposure_during_a_pan_spoils_nothing():
    world = 2 * scenery(HEIGHT, 200) - 128 + 50 * np.sin(np.arange(200) / 6)[:, None]
    lefts, gains = (
        [0] * 25 + [*range(0, 12, 2)] + [*range(12, 0, -2)] + [0] * 8,
        [1] * 20 + [1.7] * 17 + [1] * 8,
    )
    shots = [(world[:, left : left + WIDTH] * gain, 1) for left, gain in zip(lefts, gains, strict=True)]
    model, masks = run(film(*shots))
    assert share(masks[-8:]) < 0.002
    assert np.abs(model.background() - shots[-1][0].clip(0, 255))[5:-5, 5:-5].mean() < 6


def test_a_cloud_shadow_that_crosses_plain_ground_is_light():
    scene, x = np.full((160, 240, 3), 170.0), np.arange(240)[:, None]
    scene[:40] = 2 * scenery(40, 240) - 128
    y, box = np.arange(160)[:, None, None], np.s_[90:120, 100:130]
    shots = [
        (scene * (1 - 0.5 * np.exp(-(((x - at) / 35) ** 2) - ((y - 110) / 45) ** 2)), 1)
        for at in range(-80, 120, 4)
    ]
    frames = film((scene, 30), *shots, (painted((30, 30, 30), box, shots[-1][0]), 1))
    assert share(run(frames[:-1])[1]) < 0.001
    assert f_measure(frames, box) > 0.9


def test_water_in_a_small_part_of_the_view_is_soon_learnt():
    rng, scene, pond = np.random.default_rng(4), 2 * scenery(200, 300) - 128, np.s_[100:180, 40:140]
    ripples = [cv2.GaussianBlur(rng.normal(0, 90, (80, 100)), (0, 0), 1)[..., None] for _ in range(45)]
    shots, boat = [(painted(150 + ripple, pond, scene), 1) for ripple in ripples], np.s_[130:150, 70:110]
    frames = film(*shots, (painted((40, 40, 40), boat, shots[0][0]), 1))
    assert share(run(frames[:-1])[1][30:, *pond]) < 0.02
    assert f_measure(frames, boat) > 0.9


def test_a_thin_thing_that_keeps_still_is_learnt_long_before_a_solid_one():
    glint = np.s_[10:14, 80:110]
    masks = run(film((SCENE, 60), (painted(RED, glint, painted(RED)), 100)))[1]
    assert share(masks[62][glint]) > 0.9 and share(masks[-1][glint]) == 0
    assert share(masks[-1][INSIDE]) == 1


def test_a_tiny_light_in_a_large_frame_is_found():
    frames = np.full((4, 1080, 1920, 3), 30, np.uint8)
    frames[-1, 500:506, 700:706] = 200
    assert f_measure(frames, np.s_[500:506, 700:706]) > 0.8


def test_something_that_waves_over_the_whole_view_is_no_new_scene():
    scene = 3 * scenery() - 256
    leaves = [(painted((20, 70 + 25 * (step % 3), 20), np.s_[:, 10:], scene), 1) for step in range(12)]
    model, masks = run(film((scene, 30), *leaves))
    assert share(masks[-1]) > 0.85 and not any(model.counters().values())


def test_evidence_counts_for_less_only_where_specks_keep_appearing():
    rng, shots = np.random.default_rng(7), []
    for _ in range(100):
        shots.append((SCENE.copy(), 1))
        shots[-1][0][BOX][rng.random((30, 30)) < 0.1] = rng.permutation([250, 120, 0])
    calm = np.s_[70:80, 95:110]
    frames = film((SCENE, 5), *shots, (painted((0, 0, 0), calm, painted((0, 0, 0))), 1))
    wary, plain = (run(frames, clutter=on)[0].maps()["evidence"].values for on in (True, False))
    assert wary[INSIDE].mean() < plain[INSIDE].mean() - 1.5
    assert np.allclose(wary[calm], plain[calm], atol=0.2)


def test_neighbours_remove_specks_and_fill_gaps():
    picture = painted(RED)
    picture[10, 10], picture[42:48, 52:58] = RED, SCENE[42:48, 52:58]
    frames = film((SCENE, 30), (picture, 1))
    model, masks = run(frames)
    assert (masks[-1][10, 10], masks[-1][45, 55]) == (0, 255)
    assert "taken for a speck" in model.read(10, 10).reason
    assert "neighbourhood is an object" in model.read(55, 45).reason
    assert run(frames, neighbourhood=False)[1][-1][10, 10] == 255


@pytest.mark.parametrize("along_rows", [True, False])
def test_messages_are_exact_on_a_chain(along_rows):
    """Across a tile's border, against trying every labelling."""
    rng, span = np.random.default_rng(5), np.s_[7, 12:21]
    evidence, links = np.zeros((32, 32), np.int16), np.zeros((32, 32), np.int16)
    evidence[span], links[7, 12:20] = rng.integers(-40, 40, 9), rng.integers(0, 50, 8)
    labels = np.array(list(product((0, 1), repeat=9)))
    worth = labels @ evidence[span] - np.abs(np.diff(labels)) @ links[7, 12:20]
    expected = [worth[column == 1].max() - worth[column == 0].max() for column in labels.T]
    none, beliefs = np.zeros_like(links), np.zeros_like(links)
    planes = (evidence, links, none) if along_rows else (evidence.T.copy(), none, links.T.copy())
    min_sum(*planes, np.ones((2, 2), np.uint8), 0.0, beliefs)
    assert (beliefs if along_rows else beliefs.T)[span].tolist() == expected


@pytest.fixture(scope="module")
def crowd():
    return mogstudio.open_clip("demo:bootstrap").read(0, 50)


def test_threads_and_checkpoints_change_nothing(crowd):
    before, expected = threads.thread_count(), run(crowd)[1]
    try:
        threads.set_thread_count(before + 2)
        model, masks = run(crowd[:25])
    finally:
        threads.set_thread_count(before)
    twin = model.copy()
    model.apply_many(255 - crowd[:3])
    assert np.array_equal(np.concatenate([masks, twin.apply_many(crowd[25:])]), expected)


@pytest.mark.parametrize("working_size", [200_000, 10_000])
def test_readings_agree_with_labels(crowd, working_size):
    model, masks = run(crowd, working_size=working_size)
    for y, x in product(range(100, 240, 7), range(0, 320, 7)):
        reading = model.read(x, y)
        assert reading.reason.startswith("Foreground: " if masks[-1][y, x] == 255 else "Background: ")
        assert reading.mixture.weights.sum() == pytest.approx(1)
        assert (np.diff(reading.mixture.born) > 0).all()


@pytest.mark.parametrize("shape", [(1, 1), (1, 70), (70, 1), (17, 33), (73, 75), (577, 721)])
def test_any_size(shape):
    model, masks = run(np.random.default_rng(6).integers(0, 256, (4, *shape, 3), np.uint8))
    assert masks.shape == (4, *shape)
    assert set(np.unique(masks)) <= {0, SHADOW, 255}
    assert model.background().shape == (*shape, 3)
    assert {name: each.values.shape for name, each in model.maps().items()} == dict.fromkeys(
        model.map_names, shape
    )
    assert len(model.mixture(shape[1] - 1, shape[0] - 1)) >= 1


@pytest.mark.parametrize("shape", [(5, 7), (16, 16), (30, 40), (50, 60), (10, 400)])
def test_noise_in_a_small_plain_crop_is_background(shape):
    masks = run(film((np.full((*shape, 3), 90.0), 20)))[1]
    assert share(masks[3:]) < 0.01


def test_a_large_frame_is_reduced_and_its_mask_still_fits():
    scene, box = scenery(480, 640), np.s_[101:301, 203:333]
    mask = run(film((scene, 4), (painted(RED, box, scene), 1)), working_size=200_000)[1][-1] == 255
    assert mask[box].mean() > 0.99
    assert mask.sum() < 1.06 * mask[box].size


def test_a_clean_start_shows_an_object_in_the_first_frame():
    clean, frame = film((SCENE, 1), (painted(RED), 1))
    assert share(Recipe.of("scene-aware").start(HEIGHT, WIDTH, clean).apply(frame)[INSIDE]) == 1


def test_it_stays_accurate_on_a_real_clip(data):
    clip, model, counts = (
        mogstudio.open_clip(data / "sbi" / "HighwayI"),
        mogstudio.create("scene-aware"),
        Counts(),
    )
    for index, frame in enumerate(clip):
        counts += count(model.apply(frame), clip.truth(index))
    assert counts.f_measure > 0.84
