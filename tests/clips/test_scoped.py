import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mogstudio import InputError, Scope, open_clip
from mogstudio.clips.readers.arrays import ArrayClip
from mogstudio.clips.scope import CleanStart
from mogstudio.clips.scoped import ScopedClip
from mogstudio.clips.truth.imported_masks import open_masks
from tests.clips.making import cdnet, mask, numbered, save, save_all, shown, video

CLIP = ArrayClip(
    [numbered(number) for number in range(20)], {number: mask(number) for number in (2, 5, 6, 17)}
)


def test_a_range_keeps_the_source_numbers_and_times():
    part = ScopedClip(CLIP, Scope(first=2, last=15, step=3))
    assert list(part.numbers) == [shown(frame) for frame in part.read(0, 5)] == [2, 5, 8, 11, 14]
    assert (list(part.truth_indices), part.timestamp(1)) == ([0, 1], CLIP.timestamp(5))
    assert np.array_equal(part.truth(1), mask(5))


def test_a_range_may_end_in_a_gap(tmp_path):
    clip = open_clip(save_all(tmp_path, "{}.png", [1, 4, 7, 10]))
    assert list(ScopedClip(clip, Scope(first=2, last=9)).numbers) == [4, 7]


@pytest.mark.parametrize(
    ("scope", "cause"),
    [
        (Scope(first=20), "no frame 20"),
        (Scope(first=5, last=4), "empty"),
        (Scope(step=0), "step"),
        (Scope(crop=(90, 0, 10, 10)), "96×64"),
        (Scope(crop=(0, 0, 0, 10)), "crop"),
        (Scope(scale=float("nan")), "scale"),
        (Scope(ignore=(((0, 0), (5, 5)),)), "three or more"),
        (Scope(start_from=CleanStart("frames", 30, 40)), "no frame 30"),
    ],
)
def test_a_scope_that_does_not_fit_is_refused(scope, cause):
    with pytest.raises(InputError, match=cause):
        ScopedClip(CLIP, scope)


@given(st.integers(0, 40), st.integers(0, 30), st.integers(1, 56), st.integers(1, 34), st.floats(0.01, 1))
def test_pixels_map_both_ways(left, top, width, height, scale):
    part = ScopedClip(CLIP, Scope(crop=(left, top, width, height), scale=scale))
    places = part.fit(np.dstack(np.meshgrid(np.arange(96), np.arange(64))))
    for y, x in np.ndindex(part.height, part.width):
        assert part.source_pixel(x, y) == tuple(places[y, x])
        assert part.working_pixel(*part.source_pixel(x, y)) == (x, y)
    assert part.to_source(part.width, part.height) == pytest.approx((left + width, top + height))
    assert part.from_source(left, top) == (0, 0)
    assert part.working_pixel(left + width, top) is None
    assert part[3].shape == (part.height, part.width, 3)


@pytest.mark.parametrize("rotation", [0, 90])
@pytest.mark.parametrize("crop", [None, (5, 7, 41, 33)])
def test_a_scaled_video_is_the_same_however_it_is_read(tmp_path, rotation, crop):
    clip = open_clip(video(tmp_path / "a.mp4", 30, rotation=rotation))
    part = ScopedClip(clip, Scope(step=2, crop=crop, scale=0.5))
    frames = part.read(0, 15)
    assert all(np.array_equal(part[index], frames[index]) for index in (14, 3, 9, 0))
    assert np.abs(frames[4].astype(int) - part.fit(clip[8], nearest=False)).mean() < 6


def test_regions_to_ignore_cover_the_pixels_whose_centres_they_hold():
    box, triangle = ((10, 20), (30, 20), (30, 28), (10, 28)), ((-1e9, 62), (1e9, 62), (0, 1e9))
    part = ScopedClip(CLIP, Scope(crop=(4, 4, 80, 60), scale=0.5, ignore=(box, triangle)))
    expected = np.zeros((30, 40), bool)
    expected[8:12, 3:13] = expected[29] = True
    assert np.array_equal(part.ignored, expected)
    assert np.array_equal(part.truth(5) == 85, expected)
    assert ScopedClip(CLIP, Scope()).ignored is None


def test_the_starting_background_is_a_median_or_an_image(tmp_path):
    def background(start):
        return ScopedClip(CLIP, Scope(first=5, crop=(0, 0, 50, 40), start_from=start)).starting_background()

    frames = CLIP.read(0, 20)[:, :40, :50]
    assert background(None) is None
    assert np.array_equal(background(CleanStart("median")), np.median(frames[5:], axis=0))
    assert np.array_equal(background(CleanStart("frames", 0, 2)), np.median(frames[:3], axis=0))
    assert np.array_equal(
        background(CleanStart("image", image=str(save(tmp_path / "a.png", CLIP[9])))), frames[9]
    )
    with pytest.raises(InputError, match=r"8×8.*96×64"):
        background(CleanStart("image", image=str(save(tmp_path / "b.png", numbered(0, 8, 8)))))


@pytest.mark.parametrize("at_working_size", [False, True])
def test_another_programs_masks_are_paired_by_number(tmp_path, at_working_size):
    part = ScopedClip(open_clip(cdnet(tmp_path / "a")), Scope(first=3, scale=0.5))

    def with_shadow(number):
        image = np.maximum(mask(number), 127)
        return part.fit(image) if at_working_size else image

    masks = open_masks(save_all(tmp_path / "b", "bin{:06d}.png", [1, 4, 6], with_shadow), part)
    assert (masks.indices, masks.mask(0)) == ([1, 3], None)
    assert np.array_equal(masks.mask(3), part.fit(mask(6)))


def test_a_video_of_masks_may_cover_just_the_range(tmp_path):
    masks = video(tmp_path / "a.mkv", [mask(number) for number in range(4, 10)], "ffv1", "gray")
    assert np.array_equal(open_masks(masks, ScopedClip(CLIP, Scope(first=4, last=9))).mask(1), mask(5))


def test_masks_of_another_size_are_refused(tmp_path):
    with pytest.raises(InputError, match=r"96×10.*96×64"):
        open_masks(save(tmp_path / "bin3.png", mask(3)[:10]), ScopedClip(CLIP, Scope()))
