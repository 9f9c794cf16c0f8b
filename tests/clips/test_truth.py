import pickle

import numpy as np
import pytest
from PIL import Image

from mogstudio import InputError, open_clip
from mogstudio.clips.datasets.listing import DatasetRoot, find_clips
from tests.clips.making import cdnet, mask, numbered, save, save_all, shown, video


def assert_paired(clip, numbers):
    assert [clip.number(index) for index in clip.truth_indices] == list(numbers)
    for index in clip.truth_indices:
        assert np.array_equal(clip.truth(index), mask(shown(clip[index])))


def all_labels(number):
    labels = mask(number)
    labels[:8], labels[8:16], labels[48:56] = 85, 170, 50
    return labels


@pytest.mark.parametrize("part", [".", "input", "input/in000004.jpg"])
def test_any_part_of_a_cdnet_clip_opens_all_of_it(tmp_path, part):
    clip = open_clip(cdnet(tmp_path / "highway", span=b"3 900\r\n") / part)
    assert (clip.name, len(clip), clip.truth(0)) == ("highway", 8, None)
    assert_paired(clip, range(3, 9))


@pytest.mark.parametrize("extra", [0, 32])
def test_pixels_outside_the_region_are_marked(tmp_path, extra):
    region = np.full((64, 96 + extra), 255, np.uint8)
    region[:, :10] = 0
    save(cdnet(tmp_path) / "ROI.bmp", region)
    assert np.array_equal(open_clip(tmp_path).truth(0), np.where(region[:, :96], mask(1), 85))


def test_a_broken_temporal_region_is_named(tmp_path):
    with pytest.raises(InputError, match=r"temporalROI\.txt should hold two numbers"):
        open_clip(cdnet(tmp_path, span=b"7"))


@pytest.mark.parametrize("as_video", [False, True])
def test_wallflower(tmp_path, as_video):
    opened = video(tmp_path / "Trees.mp4", 10) if as_video else save_all(tmp_path, "b{:05d}.bmp", range(10))
    soft = mask(7)
    soft[0, :4] = 85, 127, 128, 170
    save(tmp_path / "hand_segmented_00007.BMP", soft, "RGB")
    (tmp_path / "script.txt").write_text(
        "00000 - start\n\nTesting\n00002 - 0005 Train (still)\n00006 - 00007 Run"
    )
    for clip in open_clip(tmp_path), open_clip(opened):
        assert (len(clip), clip.default_start, clip.truth_indices, clip.notices) == (10, 2, [7], [])
        assert np.array_equal(clip.truth(7), 255 * (soft >= 128))


@pytest.mark.parametrize("part", [".", "I_SI_01", "I_SI_01/I_SI_01-2.bmp"])
def test_lasiesta(tmp_path, part):
    save_all(tmp_path / "I_SI_01", "I_SI_01-{}.bmp", range(1, 4))
    colours = np.zeros((64, 96, 3), np.uint8)
    colours[0, :4] = (255, 0, 0), (0, 0, 90), (255, 255, 255), (128, 128, 128)
    save_all(tmp_path / "I_SI_01-GT", "I_SI_01-GT_{}.png", range(1, 4), lambda _: colours)
    clip = open_clip(tmp_path / part)
    assert (clip.name, clip.truth(1)[0, :5].tolist()) == ("I_SI_01", [255, 255, 255, 170, 0])


def test_ucsd(tmp_path):
    save_all(tmp_path / "in", "frame_{}.jpg", range(1, 12))
    save_all(tmp_path / "groundtruth", "gt{:04d}.png", range(1, 12), mask)
    assert_paired(open_clip(tmp_path), range(1, 12))


def test_a_picture_of_the_empty_scene_is_not_truth(tmp_path):
    save_all(tmp_path / "input", "{}.png", range(3))
    save(tmp_path / "GT" / "GT_CAVIAR1.png", numbered(255))
    assert not open_clip(tmp_path).truth_indices


def with_palette(image, colours):
    picture = Image.fromarray(image // 255)
    picture.putpalette(colours)
    return picture


ENCODINGS = {
    "bytes.png": Image.fromarray,
    "ones.png": lambda image: Image.fromarray(image // 255),
    "bits.png": lambda image: Image.fromarray(image > 0),
    "bits.bmp": lambda image: Image.fromarray(image > 0),
    "deep.png": lambda image: Image.fromarray(image * np.uint16(257)),
    "float.tif": lambda image: Image.fromarray(image / np.float32(255)),
    "palette.png": lambda image: with_palette(image, [0, 0, 0, 255, 255, 255]),
    "reversed.png": lambda image: with_palette(~image, [255, 255, 255, 0, 0, 0]),
    "maroon.png": lambda image: with_palette(image, [0, 0, 0, 128, 0, 0]),
    "alpha.png": lambda image: Image.fromarray(np.dstack([image | 255] * 3 + [image])),
    "lossy.jpg": Image.fromarray,
}


@pytest.mark.parametrize("ending", ENCODINGS)
def test_sparse_truth_in_any_encoding_is_paired_by_number(tmp_path, ending):
    frames = save_all(tmp_path / "a", "{}.png", range(5, 12))
    (tmp_path / "b").mkdir()
    for number in (7, 10):
        ENCODINGS[ending](mask(number)).save(tmp_path / "b" / f"{number:04d}{ending}")
    assert_paired(open_clip(frames, tmp_path / "b"), [7, 10])


@pytest.mark.parametrize(("codec", "pixels"), [("libx264", "yuv420p"), ("ffv1", "gray")])
def test_truth_may_be_a_video(tmp_path, codec, pixels):
    truth = video(tmp_path / "a_gt.mkv", [mask(number) for number in range(12)], codec, pixels)
    assert_paired(open_clip(video(tmp_path / "a.mp4", 12)), range(12))
    with pytest.raises(InputError, match=r"12 masks.*8 frames"):
        open_clip(cdnet(tmp_path / "c"), truth)


@pytest.mark.parametrize(("name", "share"), [("gt1.png", 1), ("gt1.jpg", 0.97)])
def test_cdnet_labels_survive(tmp_path, name, share):
    clip = open_clip(cdnet(tmp_path / "a"), save(tmp_path / name, all_labels(1)))
    assert (clip.truth(0) == all_labels(1)).mean() >= share


def test_masks_that_count_from_one_match_a_video(tmp_path):
    truth = save_all(tmp_path / "b", "gt{}.png", range(1, 7), lambda number: mask(number - 1))
    clip = open_clip(video(tmp_path / "a.mp4", 6), truth)
    assert_paired(clip, range(6))
    assert "count from 1" in clip.notices[0]


def test_truth_that_does_not_fit_is_refused(tmp_path):
    frames = cdnet(tmp_path / "a")
    with pytest.raises(InputError, match=r"48×64.*96×64"):
        open_clip(frames, save(tmp_path / "gt2.png", mask(2)[:, :48]))
    with pytest.raises(InputError, match="matches no frame"):
        open_clip(frames, save(tmp_path / "gt70.png", mask(2)))
    with pytest.raises(InputError, match="no frame number"):
        open_clip(frames, save(tmp_path / "mask.png", mask(2)))


def test_a_dataset_root_lists_its_clips(tmp_path):
    for name in ("baseline/b10", "baseline/b9", "thermal/park"):
        cdnet(tmp_path / name, range(2))
    for name in ("one", "two"):
        video(tmp_path / "films" / f"{name}.mp4", 2)
        save(tmp_path / "films" / f"{name}.jpg", numbered(0))
    save_all(tmp_path / "WavingTrees", "b{}.bmp", range(3))
    save(tmp_path / "logo.png", numbered(0))
    with pytest.raises(DatasetRoot, match="6 clips") as raised:
        open_clip(tmp_path)
    entries = pickle.loads(pickle.dumps(raised.value)).entries
    names = ["/WavingTrees", "baseline/b9", "baseline/b10", "films/one", "films/two", "thermal/park"]
    assert [f"{entry.category}/{entry.name}" for entry in entries] == names
    assert [open_clip(entry.path).name for entry in entries] == [entry.name for entry in entries]
    assert all([found.path for found in find_clips(entry.path)] == [entry.path] for entry in entries)


def test_a_broken_clip_stays_in_the_list(tmp_path):
    cdnet(tmp_path / "good", range(2)), cdnet(tmp_path / "bad", range(2), span=b"?")
    assert [entry.name for entry in find_clips(tmp_path)] == ["bad", "good"]


def test_the_real_datasets_open_with_truth(data):
    clips = {entry.name: open_clip(entry.path) for entry in find_clips(data)}
    assert {name for name, clip in clips.items() if not clip.truth_indices} == {
        path.stem for path in (data / "videos").iterdir()
    }
    assert (len(clips["tree"]), clips["LightSwitch"].default_start) == (68, 1640)
    assert 85 not in clips["traffic"].truth(1000)
    highway = clips["highway"]
    assert sum(np.count_nonzero(highway.truth(index) == 255) for index in highway.truth_indices) == 5_457_989


@pytest.mark.parametrize("part", [".", "a.npy"])
def test_a_stack_finds_the_stack_of_masks_named_after_it(tmp_path, part):
    np.save(tmp_path / "a.npy", [numbered(number) for number in range(5)])
    np.save(tmp_path / "a_gt.npy", [mask(number) > 0 for number in range(5)])
    assert_paired(open_clip(tmp_path / part), range(5))
