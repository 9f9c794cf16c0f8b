"""Registration and the light estimate against known answers, and the two steps before other methods."""

import pickle

import cv2
import numpy as np
import pytest

import mogstudio
from mogstudio import Recipe
from mogstudio.methods.compensation.algebra import compose, invert, project, similarity, solve
from mogstudio.methods.compensation.camera import CameraMotion
from mogstudio.methods.compensation.compensator import Compensator
from mogstudio.methods.compensation.pictures import to_frame, to_picture
from mogstudio.methods.compensation.registration import register
from mogstudio.methods.compensation.warping import warp

SIZE = HEIGHT, WIDTH = 120, 160
RED = (220, 30, 30)
BOX = np.s_[40:80, 60:90]


def scenery(height=HEIGHT, width=WIDTH):
    rng = np.random.default_rng(1)
    grain = cv2.GaussianBlur(rng.normal(0, 70, (height, width)), (0, 0), 1.2)[..., None]
    return 120 + grain + cv2.GaussianBlur(rng.normal(0, 450, (height, width, 3)), (0, 0), 6)


def recorded(light, seed=0):
    return (light + np.random.default_rng(seed).normal(0.5, 1, light.shape)).clip(0, 255).astype(np.uint8)


def with_box(light):
    light = light.copy()
    light[BOX] = RED
    return light


def test_small_matrices_agree_with_numpy():
    rng = np.random.default_rng(0)
    a, b, vector = np.eye(3) + rng.normal(0, 0.1, (3, 3)), rng.normal(size=(3, 3)), rng.normal(size=3)
    assert np.allclose(compose(a, b), a @ b)
    assert np.allclose(invert(a), np.linalg.inv(a) / np.linalg.inv(a)[2, 2])
    expected = np.linalg.solve(a @ a.T, vector)
    solve(a @ a.T, vector)
    assert np.allclose(vector, expected)


def test_warping_agrees_with_opencv():
    frame, homography = (
        recorded(scenery()),
        np.array([[1.1, 0.08, -9.3], [-0.06, 0.93, 4.6], [2e-4, -1e-4, 1]]),
    )
    picture, inside = warp(to_picture(frame), SIZE, homography, (128, 192))
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    expected = cv2.warpPerspective(
        frame, homography, (192, 128), flags=flags, borderMode=cv2.BORDER_REPLICATE
    )
    assert 0.6 < (inside > 0).mean() < 0.8
    assert np.abs(to_frame(picture).astype(int) - expected)[inside > 0].max() <= 2


@pytest.mark.parametrize("shift, degrees, zoom", [((0.6, -0.3), 0, 1), ((-11, 7), 0, 1), ((2, 1), 1.5, 1.03)])
def test_registration_finds_the_view_despite_new_light_and_an_object(shift, degrees, zoom):
    view = cv2.getRotationMatrix2D((80, 60), degrees, zoom) + np.array([[0, 0, shift[0]], [0, 0, shift[1]]])
    seen = 0.6 * with_box(cv2.warpAffine(scenery(), view, (WIDTH, HEIGHT), borderMode=cv2.BORDER_REFLECT))
    reference, frame = (to_picture(recorded(each))[1] for each in (scenery(), seen))
    found, _ = register(reference, np.full_like(reference, 255), frame, SIZE, similarity(), moving=False)
    corners = np.array([[10.0, 150, 10, 150], [10, 10, 110, 110]])
    assert np.abs(project(found, *corners) - (view[:, :2] @ corners + view[:, 2:])).max() < 0.4


ROWS = np.arange(HEIGHT)[:, None, None]
LIGHTS = {
    "clipping exposure": lambda light: light * 1.7,
    "white balance": lambda light: light * (1.25, 1, 0.7),
    "bands": lambda light: light * (1 + 0.15 * np.sin(ROWS / 18)),
    "haze": lambda light: 0.5 * light + 100,
    "gamma": lambda light: 255 * (light / 255) ** 0.7,
    "infrared": lambda light: (light @ (0.65, 0.3, 0.05))[..., None].repeat(3, axis=2),
}


@pytest.mark.parametrize("change", LIGHTS.values(), ids=LIGHTS)
def test_new_light_is_undone_at_once_and_an_object_is_not(change):
    scene = scenery()
    scene[BOX] += 50 - scene[BOX].mean()
    background, frame = to_picture(recorded(scene)), to_picture(recorded(change(with_box(scene.clip(0))), 1))
    compensator = Compensator(background, SIZE, None, False, True, dawn=3, median=3)
    for picture in (to_picture(recorded(scene, 2)), frame):
        restored = compensator.compensate(picture, background, np.zeros_like(background[0]))
    error = np.abs(restored.astype(int) - background).max(axis=0)[:HEIGHT]
    assert np.median(error[BOX]) > 50
    error[BOX] = 0
    assert (error > 12).mean() < 0.02


def test_a_step_of_light_is_undone_at_once_however_long_the_light_was_steady():
    background = to_picture(recorded(scenery()))
    for length in range(1, 7):
        compensator = Compensator(background, SIZE, None, False, True, dawn=3, median=3)
        for seed, gain in enumerate([1] * length + [0.93], 1):
            picture = to_picture(recorded(gain * scenery(), seed))
            restored = compensator.compensate(picture, background, np.zeros_like(background[0]))
        assert abs(restored.mean() - background.mean()) < 1


def test_noise_and_traffic_in_a_plain_scene_are_no_camera_motion():
    rng, scene = np.random.default_rng(2), 30 + 0.1 * (scenery() - 120)
    background = to_picture(recorded(scene))
    camera, last = CameraMotion(SIZE, np.zeros_like(background[0])), background
    for step in range(40):
        light = scene + rng.normal(0, 4, scene.shape)
        light[20:70] = 0.5 * np.roll(scenery(50)[::-1], 3 * step, axis=1)
        picture = to_picture(recorded(light))
        assert camera.follow(picture, background, last, np.zeros_like(last[0])) is None and camera.still
        last = picture


@pytest.fixture(scope="module")
def pan():
    """The camera rests, and then pans by more than a frame's width as the light comes up."""
    world, lefts = scenery(width=400), [0] * 10 + list(range(0, 200, 4))
    lights = [world[:, left : left + WIDTH] * (1 if left < 60 else 1.4) for left in lefts]
    return np.array([recorded(each, seed) for seed, each in enumerate([*lights, with_box(lights[-1])])])


BOTH = {"compensate_motion": True, "compensate_light": True}


@pytest.mark.parametrize("method", ["proposed", "stauffer-grimson", "haque", "running-average"])
def test_any_method_survives_a_pan_and_new_light(method, pan):
    masks = mogstudio.create(method, **BOTH).apply_many(pan) > 0
    assert masks[5:-1].mean() < 0.01
    assert masks[-1][BOX].mean() > 0.95 and masks[-1].mean() < 0.08
    assert (mogstudio.create(method).apply_many(pan)[20:30] > 0).mean() > 0.1


def test_the_steps_are_off_by_default_and_a_fixed_camera_keeps_its_masks(pan):
    assert Recipe.of("haque").method.pixelwise and not Recipe.of("haque", BOTH).method.pixelwise
    frames = np.array([*pan[:10], with_box(pan[0])])
    steadied = mogstudio.create("haque", compensate_motion=True).apply_many(frames)
    assert steadied[-1].any() and np.array_equal(steadied, mogstudio.create("haque").apply_many(frames))


def test_blocks_copies_and_pickles_change_nothing(pan):
    recipe = Recipe.of("proposed", BOTH)
    expected, model = recipe.start(*SIZE).apply_many(pan), recipe.start(*SIZE)
    model.apply_many(pan[:33])
    twins = model.copy(), pickle.loads(pickle.dumps(model))
    model.apply_many(255 - pan[:3])
    for twin in twins:
        assert np.array_equal([twin.apply(frame) for frame in pan[33:]], expected[33:])


def test_readings_are_in_the_frames_own_view_and_light(pan):
    model = Recipe.of("stauffer-grimson", BOTH).start(*SIZE)
    model.apply_many(pan[:26])
    assert np.abs(model.background().astype(int) - pan[25])[4:-4, 4:120].mean() < 3
    assert all(each.values.shape == SIZE for each in model.maps().values())
    reading = model.read(30, 30)
    assert "only after camera motion and lighting compensation" in reading.reason
    assert np.abs(reading.mixture.means - pan[25, 30, 30]).max(axis=1).min() < 8
