"""Compensation must earn its place, ignored regions steer nothing, and no state is a trap."""

from pathlib import Path

import cv2
import numpy as np
import pytest

import mogstudio
from mogstudio import ArrayClip, Counts, Recipe, Scope, count
from mogstudio.experiments.setup_schema import pane_from_dict

HEIGHT, WIDTH = 120, 160
Y, X = np.mgrid[:HEIGHT, :WIDTH]
BOTH = {"compensate_motion": True, "compensate_light": True}
RECIPES = [Recipe.of("scene-aware"), Recipe.of("proposed", BOTH)]
each_recipe = pytest.mark.parametrize("recipe", RECIPES, ids=["scene-aware", "compensated"])


def blotches(rng, sigma, width=WIDTH):
    field = cv2.GaussianBlur(rng.normal(size=(HEIGHT, width)), (0, 0), sigma)
    return (field / field.std())[..., None]


def scenery(rng, width=WIDTH):
    return rng.uniform(100, 140, 3) + 14 * blotches(rng, 1.2, width) + 22 * blotches(rng, 6, width)


def with_walker(picture, step):
    inside = ((X - 25 - 2 * step % 110) / 6) ** 2 + ((Y - 90) / 13) ** 2 < 1
    return np.where(inside[..., None], (200, 30, 40), picture), inside


def recorded(pictures, rng):
    return np.array([(each + rng.normal(0.5, 1.5, each.shape)).clip(0, 255) for each in pictures], np.uint8)


def f_measure(recipe, shots, first):
    frames = recorded([picture for picture, _ in shots], np.random.default_rng(0))
    masks = mogstudio.create(recipe.name, **recipe.changes).apply_many(frames)
    truths = [truth * np.uint8(255) for _, truth in shots]
    return sum(map(count, masks[first:], truths[first:]), Counts()).f_measure


def covered(rng, scene):
    return [np.full_like(scene, rng.choice([3, 120, 240, 255]))] * rng.integers(2, 40), scene


def cut(rng, scene):
    return [], scenery(rng)


def knocked(rng, scene):
    return [], np.roll(scene, rng.integers(-25, 25, 2), (0, 1))


def swung(rng, scene):
    views = [np.roll(scene, step * rng.integers(8, 12), 1) for step in range(rng.integers(3, 30))]
    return [cv2.blur(each, (9, 1)) for each in views], views[-1]


def hard_shadows(rng, scene):
    lit = scene * np.where(blotches(rng, 7) > 0.3, rng.uniform(0.5, 0.8), rng.uniform(1.1, 1.3))
    return [scene + share * (lit - scene) for share in np.linspace(0, 1, rng.integers(2, 15))], lit


def interference(rng, scene):
    return [rng.uniform(0, 255, scene.shape) for _ in range(rng.integers(2, 30))], scene


def dusk(rng, scene):
    return [scene * 0.05] * rng.integers(5, 40), scene * rng.uniform(0.7, 1.1, 3)


@each_recipe
@pytest.mark.parametrize("seed", range(20))
def test_the_masks_are_right_within_100_steady_frames_whatever_has_happened(recipe, seed):
    rng = np.random.default_rng(seed)
    scene = scenery(rng)
    pictures = [scene] * rng.integers(5, 70)
    for disturbance in rng.choice([covered, cut, knocked, swung, hard_shadows, interference, dusk], 3):
        during, scene = disturbance(rng, scene)
        pictures += [*during, *[scene] * rng.integers(0, 12)]
    shots = [(each, Y < 0) for each in [*pictures, *[scene] * 100]]
    assert f_measure(recipe, shots + [with_walker(scene, step) for step in range(10)], len(shots)) > 0.9


@each_recipe
def test_what_is_ignored_steers_nothing(recipe):
    rng = np.random.default_rng(1)
    scene, clouds = scenery(rng), scenery(rng, 400)
    still = recorded([with_walker(scene, step)[0] if step > 20 else scene for step in range(60)], rng)
    drifting = still.copy()
    drifting[:, :70] = recorded(
        [clouds[:70, step : step + WIDTH] * (1 + step / 90) for step in range(60)], rng
    )
    scope = Scope(ignore=(((-1, -1), (WIDTH, -1), (WIDTH, 71), (-1, 71)),))
    masks = [
        np.array([mask for _, mask in mogstudio.masks(ArrayClip(each), recipe, scope=scope)])
        for each in (still, drifting)
    ]
    assert np.array_equal(*masks) and 200 < np.count_nonzero(masks[0][-1]) < 300


@each_recipe
@pytest.mark.parametrize("overlay", ["bars", "text"])
def test_what_is_fixed_to_the_frame_is_not_part_of_the_scene(recipe, overlay):
    world, shots = scenery(np.random.default_rng(2), 400), []
    for step in range(110):
        picture = world[:, max(step - 30, 0) :][:, :WIDTH].copy()
        picture, truth = with_walker(picture, step) if step > 50 else (picture, Y < 0)
        if overlay == "bars":
            picture[:20] = 0
        else:
            picture = picture.clip(0, 255).astype(np.uint8)
            for level, thickness in ((0, 3), (255, 1)):
                cv2.putText(
                    picture, f"CAM 7  09:30:{step // 20:02}", (4, 14), 0, 0.45, (level,) * 3, thickness
                )
        shots.append((picture, truth))
    assert f_measure(recipe, shots, 51) > 0.85


@each_recipe
def test_objects_that_flow_over_a_plain_ground_are_no_camera_motion(recipe):
    places, shots = np.random.default_rng(3).uniform(0, 1, (18, 2)) * (200, HEIGHT), []
    for step in range(130):
        inside = np.any([np.hypot(X + 20 - (x + 2 * step) % 200, Y - y) < 4 for x, y in places], axis=0)
        shots.append(
            (
                np.where(inside, 90.0, 190 - np.hypot(X - 80, Y - 60) ** 2 / 500)[..., None].repeat(3, 2),
                inside,
            )
        )
    assert f_measure(recipe, shots, 80) > 0.8


def test_something_that_fills_most_of_the_view_and_stops_is_no_new_scene():
    rng = np.random.default_rng(4)
    scene, coat = scenery(rng), scenery(rng) * 0.5
    shots = [(scene, Y < 0)] * 60
    for radius in [*range(5, 75, 3), *[75] * 40]:
        inside = np.hypot(X - 80, Y - 60) < radius
        shots.append((np.where(inside[..., None], coat, scene), inside))
    assert f_measure(RECIPES[0], shots, 60) > 0.95


def test_light_through_a_blind_is_learnt():
    scene = scenery(np.random.default_rng(5))
    changed = scene * np.where((X > 70) & ((Y + X // 3) % 24 < 12), 1.7, 1)[..., None]
    shots = [(scene, Y < 0)] * 80 + [(changed, Y < 0)] * 100
    assert f_measure(RECIPES[0], shots + [with_walker(changed, step) for step in range(30)], 180) > 0.9


def test_a_slow_crowd_is_no_change_of_the_scene():
    scene, shots = scenery(np.random.default_rng(6)), []
    for step in range(200):
        inside = ((X - step / 4) % 32 < 11) & (Y % 30 < 14) & (3 * (step - 60) > X)
        shots.append((np.where(inside[..., None], (200, 30, 40), scene), inside))
    assert f_measure(RECIPES[0], shots, 120) > 0.9


def test_a_saved_pane_with_a_step_is_told_that_its_masks_may_differ():
    def notices(params):
        pane = pane_from_dict({"method": "haque", "revision": 1, "params": params}, Path())
        return pane.saved_revision != pane.recipe.method.revision

    assert notices({"compensate_light": True}) and not notices({})
