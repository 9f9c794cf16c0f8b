import shutil

import numpy as np
import pytest

from mogstudio.clips.clip import BACKGROUND, FOREGROUND, OUTSIDE, UNKNOWN
from mogstudio.clips.polygons import inside_polygon
from mogstudio.clips.truth.label_store import UNPAINTED, LabelStore
from mogstudio.errors import InputError
from mogstudio.evaluation.label_book import LabelBook
from mogstudio.evaluation.painting import FrameLabels, brush, fill
from mogstudio.evaluation.suggestions import disagreement, stretches, suggest

WIDTH, HEIGHT, CROP = 40, 30, (5, 3, 28, 22)
BLANK = FrameLabels.blank(WIDTH, HEIGHT)


def in_crop():
    inside = np.zeros((HEIGHT, WIDTH), bool)
    inside[3:25, 5:33] = True
    return inside


def dot(x, value=FOREGROUND, done=False):
    labels = BLANK.labels()
    labels[10, x] = value
    return FrameLabels.of(labels, done)


@pytest.mark.parametrize("seed", range(12))
def test_shapes_cover_the_pixel_centres_that_they_hold_within_the_crop(seed):
    random = np.random.default_rng(seed)
    corners, size = random.uniform(-15, 55, (5, 2)), random.uniform(2, 14)
    labels = BLANK.labels()
    brush(labels, CROP, tuple(corners[0]), tuple(corners[1]), size, FOREGROUND)
    centres = np.dstack(np.meshgrid(np.arange(WIDTH), np.arange(HEIGHT))) + 0.5
    path = np.linspace(corners[0], corners[1], 500)
    distance = np.linalg.norm(centres[:, :, None] - path, axis=3).min(axis=2)
    certain = abs(distance - size / 2) > 0.02
    assert ((labels == FOREGROUND) == ((distance < size / 2) & in_crop()))[certain].all()

    labels = BLANK.labels()
    fill(labels, CROP, corners.tolist(), UNKNOWN)
    np.testing.assert_array_equal(labels == UNKNOWN, inside_polygon(corners, WIDTH, HEIGHT) & in_crop())


@pytest.mark.parametrize("point", [(10.5, 8.5), (10.01, 8.99), (10.9, 8.5)])
def test_the_finest_brush_paints_just_the_pixel_under_it(point):
    labels = BLANK.labels()
    brush(labels, CROP, point, point, 1, FOREGROUND)
    assert np.argwhere(labels == FOREGROUND).tolist() == [[8, 10]]


def test_what_the_crop_hid_is_not_background(tmp_path):
    book = LabelBook(tmp_path / "labels", WIDTH, HEIGHT)
    book.write({1: dot(9).finished(CROP)} | dict.fromkeys([2, 3], BLANK.finished(CROP)))
    book.save()
    store = LabelStore(book.folder, WIDTH, HEIGHT)
    for number in (1, 2, 3):
        np.testing.assert_array_equal(store.get(number) == OUTSIDE, ~in_crop())
    assert dot(9).finished(CROP).reopened() == dot(9)


@pytest.mark.parametrize("seed", range(3))
def test_a_book_reopens_as_it_was_last_written(tmp_path, seed):
    random, book, expected = np.random.default_rng(seed), LabelBook(tmp_path / "labels", WIDTH, HEIGHT), {}
    sheets = [
        BLANK,
        BLANK.finished(CROP),
        dot(6),
        dot(7, done=True),
        dot(8, BACKGROUND),
        dot(9).finished(CROP),
    ]
    for _ in range(25):
        change = dict.fromkeys(random.integers(0, 5, 2).tolist(), sheets[random.integers(len(sheets))])
        book.write(change)
        expected |= change
        if random.random() < 0.5:
            book.save()
    book.save()
    reopened = LabelBook(book.folder, WIDTH, HEIGHT)
    assert book.saved and reopened.done == book.done
    assert {number: reopened.read(number) for number in expected} == expected


def test_a_copy_is_whole_even_if_the_folder_has_gone(tmp_path):
    first = LabelBook(tmp_path / "labels", WIDTH, HEIGHT)
    first.write({1: dot(6, done=True)})
    first.save()
    book = LabelBook(first.folder, WIDTH, HEIGHT)
    shutil.rmtree(book.folder)
    book.folder.write_text("in the way")
    book.write({2: dot(7)})
    with pytest.raises(InputError):
        book.save()
    assert not book.saved
    copy = LabelBook(book.copy(tmp_path / "copy").folder, WIDTH, HEIGHT)
    assert (copy.read(1), copy.read(2)) == (dot(6, done=True), dot(7))
    assert copy.read(2).labels()[0, 0] == UNPAINTED


def test_suggestions_are_spread_out_and_where_masks_differ():
    candidates = stretches(1000, 5)
    assert np.diff(suggest(candidates, {})).min() > 150
    contested = [stretch[place] for stretch, place in zip(candidates, (-1, 0, 3, 7, 1), strict=True)]
    assert suggest(candidates, dict.fromkeys(contested, 0.1)) == contested
    assert np.diff(contested).min() > 60
    masks = np.array([[255, 255, 0, 0], [255, 0, 0, 0], [255, 0, 255, 0]], np.uint8)
    assert disagreement(list(masks)) == 0.5


@pytest.mark.parametrize("length", [1, 2, 4])
def test_a_very_short_clip_gets_frames_that_it_has(length):
    picks = suggest(stretches(length, 5), {})
    assert picks == list(range(length))
