from dataclasses import replace

import numpy as np
import pytest

import mogstudio
from mogstudio import InputError, open_clip
from mogstudio.clips.scenes.catalogue import SCENES
from mogstudio.clips.scenes.scene import Scene


def change(clip, one, other):
    return np.abs(clip[one].astype(int) - clip[other]).max(axis=2)


@pytest.mark.parametrize("name", SCENES)
def test_frames_do_not_depend_on_the_order_of_reading(name):
    late = open_clip(f"demo:{name}")[155]
    assert np.array_equal(open_clip(f"demo:{name}").read(150, 156)[-1], late)


@pytest.mark.parametrize("name", SCENES)
def test_truth_is_exactly_what_the_actors_change(name):
    script = SCENES[name]
    furniture = tuple(actor for actor in script.actors if actor.is_furniture)
    clip, empty = open_clip(f"demo:{name}"), Scene(name, "", replace(script, actors=furniture))
    for index in range(0, len(clip), 45):
        changed, labelled = (clip[index] != empty[index]).any(axis=2), clip.truth(index) > 0
        assert not (changed & ~labelled).any()
        assert (labelled & ~changed).sum() <= 0.02 * labelled.sum()


def test_the_demo_is_busy_and_its_pixel_has_two_backgrounds():
    clip = open_clip("demo:")
    x, y = clip.suggested_pixel
    truths = np.array([clip.truth(index) for index in range(len(clip))])
    assert (truths[25:] == 255).any(axis=(1, 2)).mean() > 0.95
    assert set(np.unique(truths)) == {0, 50, 255}
    assert (truths[:, y, x] == 255).any()
    model = mogstudio.create("proposed")
    for start in range(0, len(clip), 60):
        model.apply_many(clip.read(start, start + 60)[:, y : y + 1, x : x + 1])
        assert model.mixture(x=0, y=0).in_background.sum() == 2


def test_light_changes_at_once_or_slowly():
    switch, dawn = open_clip("demo:light-switch"), open_clip("demo:time-of-day")
    assert (change(switch, 119, 120) > 15).mean() > 0.95
    assert (change(dawn, 60, 61) > 15).mean() < 0.001
    assert (change(dawn, 60, 479) > 15).mean() > 0.95


def test_background_moves_without_being_foreground():
    for name, one, other in ("moved-object", 0, 359), ("waving-trees", 10, 15):
        clip = open_clip(f"demo:{name}")
        assert not clip.truth(one).any() and not clip.truth(other).any()
        assert (change(clip, one, other) > 30).sum() > 2000


def test_foreground_hides_from_a_difference():
    for name, one, other in ("camouflage", 0, 150), ("foreground-aperture", 0, 130):
        clip = open_clip(f"demo:{name}")
        assert (change(clip, one, other)[clip.truth(other) == 255] < 18).mean() > 0.4


def test_bootstrap_is_never_empty_and_shadows_are_large():
    bootstrap, shadows = open_clip("demo:bootstrap"), open_clip("demo:shadows").truth(170)
    assert all((bootstrap.truth(index) == 255).sum() > 1000 for index in range(0, len(bootstrap), 10))
    assert (shadows == 50).sum() > (shadows == 255).sum() / 2


def test_a_mistyped_scene_gets_the_nearest_name():
    with pytest.raises(InputError, match="Did you mean 'light-switch'"):
        open_clip("demo:lightswitch")
