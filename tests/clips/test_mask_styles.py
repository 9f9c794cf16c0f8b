"""One way from a mask to labels, for files and arrays."""

import cv2
import numpy as np
import pytest

import mogstudio
from mogstudio import ArrayClip, InputError, Scope, open_clip
from mogstudio.clips.scoped import ScopedClip
from mogstudio.clips.truth.imported_masks import open_masks
from tests.clips.making import mask, numbered, save_all

FRAMES = [numbered(number) for number in range(6)]


def objects(number, first, dtype=np.uint8):
    """The square as sixteen objects. In frame 2 it is one, whose number is also a label of CDnet's."""
    tiles = (np.arange(64)[:, None] // 4 % 4 * 4 + (np.arange(96) - 2 * number) // 4 % 4) + first
    return np.where(mask(number), 50 if number == 2 else tiles, 0).astype(dtype)


def coloured(number, ground, figure):
    return np.where(mask(number)[..., None], figure, ground).astype(np.uint8)


STYLES = {
    "ones": lambda number: mask(number) // 255,
    "numbers past 50": lambda number: objects(number, 45),
    "numbers around 128": lambda number: objects(number, 120),
    "numbers past 255": lambda number: objects(number, 300, np.uint16),
    "one dark grey": lambda number: mask(number) // 255 * 100,
    "numbers in one channel": lambda number: coloured(number, (0, 0, 0), (0, 0, 1)),
    "counted from one": lambda number: mask(number) // 255 + 1,
    "brown ground": lambda number: coloured(number, (96, 48, 16), (250, 50, 83)),
    "black on brown": lambda number: coloured(number, (96, 48, 16), (0, 0, 0)),
    "red on white": lambda number: coloured(number, (255, 255, 255), (200, 0, 0)),
    "black on white": lambda number: ~mask(number),
}


@pytest.mark.parametrize("style", STYLES)
def test_files_and_arrays_give_the_same_labels(tmp_path, style):
    frames = save_all(tmp_path / "a", "{}.png", range(6))
    in_files = open_clip(frames, save_all(tmp_path / "b", "{}.png", range(6), STYLES[style]))
    in_arrays = ArrayClip(FRAMES, {number: STYLES[style](number) for number in range(6)})
    for clip in (in_files, in_arrays):
        assert all(np.array_equal(clip.truth(number), mask(number)) for number in range(6))
        assert bool(clip.notices) == (style in list(STYLES)[6:])


@pytest.mark.parametrize("dtype", [bool, np.uint8, np.int64, np.float32])
def test_count_takes_truth_of_ones(dtype):
    assert mogstudio.count(mask(3), (mask(3) > 0).astype(dtype)).tp == 256


def test_the_background_can_be_named(tmp_path):
    frames = save_all(tmp_path / "a", "{}.png", range(6))
    truth = save_all(tmp_path / "b", "{}.png", range(6), STYLES["black on white"])
    clip = open_clip(frames, truth, truth_background=0)
    assert np.array_equal(clip.truth(1), ~mask(1)) and not clip.notices
    with pytest.raises(InputError, match="one number or three"):
        open_clip(frames, truth, truth_background=(1, 2))


@pytest.mark.parametrize(
    ("pattern", "make", "notice"),
    [
        ("{}.jpg", STYLES["ones"], "no foreground"),
        ("{}.png", lambda number: mask(number) // 3, "no foreground"),
        ("{}.png", lambda number: mask(number) | 255, "all foreground"),
    ],
)
def test_truth_that_lost_its_objects_in_saving_is_not_silent(tmp_path, pattern, make, notice):
    clip = open_clip(
        save_all(tmp_path / "a", "{}.png", range(6)), save_all(tmp_path / "b", pattern, range(6), make)
    )
    assert notice in clip.notices[0]


@pytest.mark.parametrize(
    "make",
    [
        lambda number: ~mask(number),
        lambda number: np.maximum(mask(number) * (number > 0), mask(30) // 2),
        lambda number: cv2.GaussianBlur(mask(number), (0, 0), 2) // (8 if number == 3 else 1),
    ],
)
def test_another_programs_masks_are_foreground_from_128(tmp_path, make):
    masks = open_masks(save_all(tmp_path, "{}.png", range(6), make), ScopedClip(ArrayClip(FRAMES), Scope()))
    assert all(np.array_equal(masks.mask(number) > 0, make(number) >= 128) for number in range(6))
