import os
import struct
import zlib

import cv2
import numpy as np
import pytest
from PIL import Image

from mogstudio import InputError, open_clip
from mogstudio.clips import limits
from mogstudio.clips.datasets.listing import DatasetRoot
from mogstudio.clips.readers.arrays import ArrayClip
from tests.clips.making import mask, numbered, save, save_all, shown, thermal, video


@pytest.mark.parametrize(
    "pattern", ["f ({}).png", "{}.bmp", "Candela_m1.10_{:06d}.png", "img_{}_cam2.png", "a{}.jpeg", "x{}.pgm"]
)
def test_frames_are_ordered_by_their_number(tmp_path, pattern):
    numbers = [1, 2, 3, 9, 10, 11, 100]
    clip = open_clip(save_all(tmp_path, pattern, numbers))
    assert list(clip.numbers) == [shown(frame) for frame in clip.read(0, 7)] == numbers


def test_case_and_clutter_make_no_difference(tmp_path):
    save_all(save_all(tmp_path, "f{}.png", [1, 3]), "F{}.PNG", [2, 4])
    for name in ("Thumbs.db", ".DS_Store", "._f1.png", "notes.txt"):
        (tmp_path / name).write_text("clutter")
    clip = open_clip(tmp_path)
    assert (list(clip.numbers), clip.notices) == ([1, 2, 3, 4], [])


def test_a_stray_image_is_left_out_with_a_notice(tmp_path):
    save(save_all(tmp_path, "f{}.png", range(5)) / "background 2.png", numbered(99))
    clip = open_clip(tmp_path)
    assert [shown(frame) for frame in clip] == [0, 1, 2, 3, 4]
    assert "left out" in clip.notices[0]


@pytest.mark.parametrize("names", [["12-00-58", "12-00-59", "12-01-00", "12-01-59"], ["a", "B", "c", "d"]])
def test_names_without_frame_numbers_are_counted_in_order(tmp_path, names):
    for number, name in enumerate(names):
        save(tmp_path / f"{name}.png", numbered(number))
    clip = open_clip(tmp_path)
    assert list(clip.numbers) == [shown(frame) for frame in clip] == [0, 1, 2, 3]


@pytest.mark.parametrize("patterns", [("left{}.png", "right{}.png"), ("cam1_{}.png", "cam2_{}.png")])
def test_two_sequences_in_a_folder_are_not_mixed(tmp_path, patterns):
    for pattern in patterns:
        save_all(tmp_path, pattern, range(4))
    with pytest.raises(DatasetRoot) as raised:
        open_clip(tmp_path)
    assert [len(open_clip(entry.path)) for entry in raised.value.entries] == [4, 4]


def test_two_files_with_one_number_are_refused(tmp_path):
    save_all(save_all(tmp_path, "f{}.png", range(4)), "f0{}.png", [2])
    with pytest.raises(InputError, match="same frame number"):
        open_clip(tmp_path)


@pytest.mark.parametrize("mode", ["L", "LA", "RGB", "RGBA", "P", "1"])
def test_every_colour_mode_gives_rgb(tmp_path, mode):
    clip = open_clip(save_all(tmp_path, "{}.png", range(2), mode=mode))
    with Image.open(tmp_path / "1.png") as image:
        assert np.array_equal(clip[1], image.convert("RGB"))
    assert clip.levels is None


@pytest.mark.parametrize("name", ["a.tif", "a.png", "a.webp"])
def test_files_with_many_pages_open(tmp_path, name):
    pages = [Image.fromarray(numbered(number)) for number in range(5)]
    pages[0].save(tmp_path / name, save_all=True, append_images=pages[1:], lossless=True)
    clip = open_clip(tmp_path / name)
    assert len(clip) == 5
    assert all(np.array_equal(clip[index], numbered(index)) for index in (3, 0, 4, 1))


@pytest.mark.parametrize(
    "change",
    [
        lambda a: a,
        lambda a: a / 255,
        lambda a: a.astype(int),
        lambda a: a.astype(">u2"),
        lambda a: np.moveaxis(a, 3, 1),
    ],
)
def test_numpy_stacks_give_the_same_frames_however_they_are_stored(tmp_path, change):
    frames = np.array([numbered(number) for number in range(6)])
    np.save(tmp_path / "a.npy", change(frames))
    assert np.array_equal(open_clip(tmp_path / "a.npy").read(0, 6), frames)


@pytest.mark.parametrize("array", [np.zeros(5), np.zeros((0, 8, 8)), np.array([["a"]]), np.array([{}, {}])])
def test_arrays_that_are_not_frames_are_refused(tmp_path, array):
    np.save(tmp_path / "a.npy", array)
    with pytest.raises(InputError, match=r"a\.npy"):
        open_clip(tmp_path / "a.npy")


def deep_clip(folder, kind):
    frames = thermal()
    if kind == "png":
        return save_all(folder, "{}.png", range(30), frames.__getitem__)
    path = folder / kind
    if kind == "grey.mkv":
        video(path, list(frames), "ffv1", "gray16le")
    elif kind == "celsius.npy":
        np.save(path, np.where(frames == 0, np.nan, frames / 400))
    else:
        pages = {
            "grey.tif": frames,
            "float.tif": frames.astype("f4"),
            "colour.tif": np.stack([frames] * 3, 3),
        }
        cv2.imwritemulti(str(path), list(pages[kind]))
    return path


@pytest.mark.parametrize("kind", ["png", "grey.tif", "float.tif", "colour.tif", "celsius.npy", "grey.mkv"])
def test_a_faint_thermal_object_stands_out_and_noise_does_not(tmp_path, kind):
    clip = open_clip(deep_clip(tmp_path, kind))
    change = np.abs(clip[20][..., 0] - np.median(clip.read(0, 15)[..., 0], axis=0))
    assert (change[mask(20) > 0] > 30).all()
    assert (change[mask(20) == 0] > 15).mean() < 0.005


def test_levels_can_be_set(tmp_path):
    path = deep_clip(tmp_path, "grey.tif")
    clip = open_clip(path, levels=(7900, 8155))
    assert clip.levels == (7900, 8155)
    assert np.array_equal(clip[4][..., 1], np.clip(thermal()[4].astype(int) - 7900, 0, 255))
    for levels in [(5, 5), (0, np.nan), (0, np.inf)]:
        with pytest.raises(InputError, match="Levels"):
            open_clip(path, levels=levels)


@pytest.mark.parametrize("name", ["vidéo 視頻", "100%d", *(["a:b"] if os.name != "nt" else [])])
def test_unusual_paths_open_and_nothing_is_written(tmp_path, monkeypatch, name):
    save_all(tmp_path / name, "{}.png", range(3))
    video(tmp_path / "a.mp4", 3).rename(tmp_path / f"{name}.mp4")
    before = sorted(tmp_path.rglob("*"))
    monkeypatch.chdir(tmp_path)
    assert shown(open_clip(name)[2]) == shown(open_clip(f"{name}.mp4")[2]) == 2
    assert sorted(tmp_path.rglob("*")) == before


def huge_png(path):
    data = bytearray(path.read_bytes())
    data[16:24] = struct.pack(">II", 30000, 30000)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    path.write_bytes(data)


@pytest.mark.parametrize(
    ("harm", "cause"),
    [
        (lambda path: os.truncate(path, 150), "damaged"),
        (lambda path: os.truncate(path, 0), "empty"),
        (os.remove, "deleted"),
        (lambda path: save(path, numbered(5, 32, 16)), "32×16.*96×64"),
        (lambda path: save(path, thermal()[0]), "uint16"),
        (huge_png, "too large"),
    ],
)
def test_one_bad_frame_is_named_and_the_rest_still_read(tmp_path, harm, cause):
    clip = open_clip(save_all(tmp_path, "f{}.png", range(8)))
    harm(tmp_path / "f5.png")
    with pytest.raises(InputError, match=f"f5.png.*{cause}"):
        clip.read(0, 8)
    assert shown(clip[6]) == 6


def test_a_jpeg_that_is_cut_short_is_not_padded(tmp_path):
    clip = open_clip(save_all(tmp_path, "f{}.jpg", range(3)))
    os.truncate(tmp_path / "f1.jpg", (tmp_path / "f1.jpg").stat().st_size - 400)
    with pytest.raises(InputError, match="damaged"):
        clip[1]


def test_a_frame_that_is_replaced_while_open_is_refused(tmp_path):
    clip = open_clip(save_all(tmp_path, "f{}.png", range(3)))
    clip[1]
    save(tmp_path / "f1.png", numbered(170))
    with pytest.raises(InputError, match="changed"):
        clip[1]


def test_missing_and_empty_folders_are_named(tmp_path):
    with pytest.raises(InputError, match="nowhere does not exist"):
        open_clip(tmp_path / "nowhere")
    with pytest.raises(InputError, match="no images or videos"):
        open_clip(tmp_path)


def test_the_limits_admit_4k_and_a_million_frames():
    assert len(ArrayClip(np.broadcast_to(np.uint8(0), (10**6, 2160, 4096, 3)))) == 10**6
    with pytest.raises(InputError, match="too long"):
        ArrayClip(np.broadcast_to(np.uint8(0), (limits.MAX_FRAMES + 1, 2, 2)))


def test_an_array_clip_has_truth_by_index():
    clip = ArrayClip([numbered(0), numbered(1)], {1: mask(1) > 0})
    assert (clip.truth_indices, clip.truth(0)) == ([1], None)
    assert np.array_equal(clip.truth(1), mask(1))
    with pytest.raises(InputError, match="doesn't fit"):
        ArrayClip([numbered(0)], {0: mask(0)[1:]})
