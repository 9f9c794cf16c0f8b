import numpy as np
import pytest
from PIL import Image

from mogstudio import Experiment, InputError, load_experiment, open_clip
from mogstudio.clips.likeness import likeness
from mogstudio.clips.truth import label_folders
from mogstudio.clips.truth.label_store import UNPAINTED, LabelStore, with_labels
from mogstudio.experiments.cases import open_scoped
from mogstudio.experiments.file import save_experiment
from mogstudio.files import atomic_path
from tests.clips.making import cdnet, mask, numbered, save, save_all, shown, video

DRAFT = np.where(mask(30), np.uint8(255), np.uint8(UNPAINTED))
DRAFT[0, :2] = 0, 170
DONE = np.where(DRAFT == UNPAINTED, 0, DRAFT)


@pytest.fixture
def store(tmp_path):
    return LabelStore(tmp_path / "labels", 96, 64)


def reopened(store):
    return LabelStore(store.folder, 96, 64)


def test_a_draft_is_saved_at_once_but_does_not_count(tmp_path, store):
    assert (store.get(2), store.folder.exists()) == (None, False)
    store.put(2, DRAFT)
    assert np.array_equal(reopened(store).get(2), DRAFT)
    assert (store.numbers, store.is_done(2)) == ([2], False)
    assert np.array_equal(open_clip(cdnet(tmp_path / "a"), labels=store.folder).truth(1), mask(2))


def set_done(store, number, done=True):
    labels = store.get(number)
    store.put(number, store.blank() if labels is None else labels, done)


def test_a_done_frame_is_a_plain_cdnet_file_that_takes_precedence(tmp_path, store):
    store.put(2, DRAFT)
    set_done(store, 2)
    with Image.open(store.folder / "gt000002.png") as image:
        assert np.array_equal(image, DONE)
    clip = open_clip(cdnet(tmp_path / "a", span=b"4 5"), labels=store.folder)
    assert clip.truth_indices == [1, 3, 4]
    assert np.array_equal(clip.truth(1), DONE)
    assert np.array_equal(clip.truth(3), mask(4))


def test_a_frame_can_be_reopened_and_removed(store):
    set_done(store, 2)
    store.put(2, DRAFT)
    assert reopened(store).is_done(2)
    set_done(store, 2, False)
    assert not reopened(store).is_done(2)
    assert np.array_equal(reopened(store).get(2), DRAFT)
    store.remove(2)
    assert store.numbers == reopened(store).numbers == []


def test_a_clip_keeps_the_labels_that_it_was_made_with(tmp_path, store):
    store.put(2, DRAFT)
    set_done(store, 2)
    clip = with_labels(open_clip(cdnet(tmp_path / "a")), store)
    opened = open_clip(tmp_path / "a", labels=store.folder)
    store.remove(2)
    assert np.array_equal(clip.truth(1), DONE)
    assert opened.identity != open_clip(tmp_path / "a", labels=store.folder).identity


def test_marking_a_range_empty_spares_painted_frames(store):
    store.put(2, DRAFT)
    assert store.mark_empty(range(500)) == [0, 1, *range(3, 500)]
    (store.folder / "gt000400.png").write_bytes(b"")
    again = reopened(store)
    assert sum(map(again.is_done, again.numbers)) == 499
    assert not again.get(499).any() and not again.get(400).any()
    assert np.array_equal(again.get(2), DRAFT)


def test_a_datasets_own_truth_is_never_written_over(tmp_path, store):
    with pytest.raises(InputError, match="holds other files"):
        LabelStore(cdnet(tmp_path / "a") / "groundtruth", 96, 64)
    (tmp_path / "a" / "groundtruth").rename(store.folder)
    with pytest.raises(InputError, match="holds other files"):
        set_done(store, 1)


def test_labels_that_do_not_fit_are_refused(store):
    for labels in (DRAFT[1:], DRAFT.astype(int), DRAFT // 2):
        with pytest.raises(InputError, match="Labels"):
            store.put(2, labels)
    store.put(2, DRAFT)
    with pytest.raises(InputError, match=r"96×64.*48×32"):
        LabelStore(store.folder, 48, 32)


def test_a_store_inside_a_clips_folder_is_not_taken_for_frames(tmp_path):
    LabelStore(tmp_path / "frames", 96, 64).mark_empty([1, 2])
    with pytest.raises(InputError, match="no images"):
        open_clip(tmp_path)


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    target = tmp_path / "a.txt"
    target.write_text("old")
    with pytest.raises(InputError, match=r"a\.txt: No space"), atomic_path(target) as temporary:
        temporary.write_text("half")
        raise OSError(28, "No space left")
    assert (list(tmp_path.iterdir()), target.read_text(), temporary.suffix) == ([target], "old", ".txt")


def test_two_windows_keep_each_others_work(store):
    other, stroke = reopened(store), store.blank()
    store.put(30, DRAFT)
    assert 30 not in other.mark_empty(range(1, 41))
    for row in (60, 61):
        stroke[row] = 170
        other.put(30, stroke)
    set_done(store, 30)
    merged = reopened(store)
    assert np.array_equal(merged.get(30), np.where(stroke == 170, 170, DRAFT)) and merged.is_done(30)
    assert store.is_stale() and not merged.is_stale()
    other.remove(30)
    assert np.array_equal(reopened(store).get(30), DRAFT)


def test_a_stroke_survives_the_undoing_of_nothing_moves_in_another_window(store):
    store.mark_empty([30])
    reopened(store).put(30, DRAFT)
    store.remove(30)
    assert np.array_equal(reopened(store).get(30), DRAFT)


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setattr(label_folders, "user_data_path", lambda name: tmp_path / "home")


def label(path, index):
    clip = open_clip(path)
    store = LabelStore(label_folders.default_folder(clip), 96, 64, clip)
    store.put(clip.number(index), mask(index), done=True)
    return store.folder


def test_labels_are_found_when_the_experiment_has_moved_without_them(tmp_path, home):
    path = save_all(tmp_path / "work" / "walk", "{}.png", range(8))
    save_experiment(Experiment(str(path), labels=str(label(path, 5))), tmp_path / "work" / "a.toml")
    (tmp_path / "deeper").mkdir()
    moved = (tmp_path / "work").rename(tmp_path / "deeper" / "work")
    assert np.array_equal(open_scoped(load_experiment(moved / "a.toml")).truth(5), mask(5))


@pytest.mark.parametrize("names", ["01234567", "abcdefgh"])
def test_labels_stay_on_their_frame_when_another_is_deleted(tmp_path, home, names):
    for number, name in enumerate(names):
        save(tmp_path / "walk" / f"{name}.png", numbered(number))
    folder = label(tmp_path / "walk", 5)
    (tmp_path / "walk" / f"{names[2]}.png").unlink()
    assert label_folders.default_folder(open_clip(tmp_path / "walk")) == folder
    clip = open_clip(tmp_path / "walk", labels=folder)
    assert [shown(clip[index]) for index in clip.truth_indices] == [5]
    other = save_all(tmp_path / "other" / "walk", "{}.png", range(7), lambda number: numbered(number + 9))
    assert not label_folders.default_folder(open_clip(other)).exists()


def animation_with_cover(folder):
    cover, *frames = (Image.fromarray(numbered(number)) for number in range(6))
    cover.save(folder / "a.png", save_all=True, append_images=frames, default_image=True)
    return folder / "a.png", 6


def video_without_first_frame(folder):
    data = video(folder / "a.mp4").read_bytes()
    at = data.index(b"mdat") + 4
    (folder / "a.mp4").write_bytes(data[:at] + bytes(64) + data[at + 64 :])
    return folder / "a.mp4", 48


@pytest.mark.parametrize("make", [animation_with_cover, video_without_first_frame])
def test_labels_on_frames_that_0_2_0_numbered_differently_are_found_and_refused(tmp_path, home, make):
    path, former_count = make(tmp_path)
    clip = open_clip(path)
    assert "0.2.0" in clip.notices[-1]
    folder = label_folders.labels_home() / f"renamed-{likeness(clip, former_count)}"
    save(folder / "gt000003.png", mask(3))
    (folder / "mogstudio-labels.json").write_text('{"version": 2, "width": 96, "height": 64}')
    with pytest.raises(InputError, match="may belong to other frames"):
        open_clip(path, labels=label_folders.default_folder(clip))
    folder.rename(tmp_path / "away")
    assert np.array_equal(open_clip(path, labels=label(path, 3)).truth(3), mask(3))
