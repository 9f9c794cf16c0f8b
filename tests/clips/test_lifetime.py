"""What an open clip holds, and what it notices."""

import multiprocessing
import os
import pickle
import time

import numpy as np
import psutil
import pytest
import tifffile
from PIL import Image

from mogstudio import InputError, Scope, open_clip
from mogstudio.clips.datasets.listing import find_clips
from mogstudio.clips.opening import identify
from mogstudio.clips.readers import pool
from mogstudio.clips.scoped import ScopedClip
from mogstudio.clips.truth.label_store import LabelStore
from mogstudio.files import atomic_path, staging_folder
from tests.clips.making import cdnet, mask, numbered, save, save_all, shown, video


@pytest.fixture(params=["a.mp4", "a.tif", "a.npy", "a.png", "folder"])
def path(request, tmp_path):
    path, frames = tmp_path / request.param, [numbered(number) for number in range(30)]
    first, *rest = map(Image.fromarray, frames)
    {
        ".mp4": lambda: video(path, 30),
        ".tif": lambda: tifffile.imwrite(path, np.array(frames), photometric="rgb"),
        ".npy": lambda: np.save(path, frames),
        ".png": lambda: first.save(path, save_all=True, append_images=rest),
        "": lambda: cdnet(path, range(30)),
    }[path.suffix]()
    return path


def test_a_clip_holds_no_file_and_can_be_pickled(path, tmp_path):
    LabelStore(tmp_path / "labels", 96, 64).mark_empty([7])
    clip = ScopedClip(open_clip(path, labels=tmp_path / "labels"), Scope(first=2))
    clip[3]
    twin = pickle.loads(pickle.dumps(clip))
    assert shown(twin[20]) == 22 and not twin.truth(5).any()
    if psutil.WINDOWS:  # It refuses to rename an open file. Under Wine, psutil's list can hang.
        path.rename(tmp_path / "moved")
    else:
        assert not [file for file in psutil.Process().open_files() if tmp_path.name in file.path]


def shown_at(index):
    return shown(INHERITED[0][index])


INHERITED = []


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_clip_survives_a_fork(path):
    INHERITED[:] = [open_clip(path)]
    shown_at(0)
    with multiprocessing.get_context("fork").Pool(2) as workers:
        assert workers.map_async(shown_at, range(1, 30), 3).get(60) == list(range(1, 30))
    assert list(map(shown_at, range(1, 30))) == list(range(1, 30))


def test_idle_decoders_are_few_and_go_by_themselves(tmp_path, monkeypatch):
    monkeypatch.setattr(pool, "IDLE_SECONDS", 0.2)
    path, process = video(tmp_path / "a.mp4", 6), psutil.Process()
    pool.POOL.close_all()
    threads = process.num_threads()
    clips = [open_clip(path) for _ in range(3 * pool.MOST_IDLE)]
    assert [shown(clip[1]) for clip in clips] == [1] * len(clips)
    assert len(pool.POOL._idle) <= pool.MOST_IDLE
    deadline = time.monotonic() + 10
    while process.num_threads() > threads and time.monotonic() < deadline:
        time.sleep(0.05)
    assert process.num_threads() <= threads
    assert shown(clips[0][2]) == 2


def test_a_frame_that_is_overwritten_before_it_is_read_is_refused(tmp_path):
    clip = open_clip(save_all(tmp_path, "f{}.png", range(6)))
    save(tmp_path / "f4.png", numbered(170))
    with pytest.raises(InputError, match=r"f4\.png changed"):
        clip.read(0, 6)


@pytest.mark.parametrize(
    "edit",
    [
        lambda folder: save(folder / "groundtruth" / "gt000004.png", ~mask(9) // 5),
        lambda folder: save(folder / "groundtruth" / "gt000000.png", mask(9)),
        lambda folder: (folder / "groundtruth" / "gt000004.png").unlink(),
        lambda folder: (folder / "temporalROI.txt").write_bytes(b"3 100"),
    ],
)
def test_edited_truth_is_noticed(tmp_path, edit):
    clip = open_clip(cdnet(tmp_path, span=b"2 8"))
    (tmp_path / "groundtruth" / "Thumbs.db").touch()
    assert identify(clip.source).truth == clip.identity.truth
    edit(tmp_path)
    assert identify(clip.source).truth != clip.identity.truth


def test_results_are_not_taken_for_clips(tmp_path):
    cdnet(tmp_path / "walk", range(2))
    (save_all(tmp_path / "results" / "walk", "bin{:06d}.png", range(2), mask) / "mogstudio.json").touch()
    assert [entry.path for entry in find_clips(tmp_path)] == [tmp_path / "walk"]


def test_an_unfinished_export_is_not_taken_for_a_clip(tmp_path):
    films = [video(tmp_path / name, 2) for name in ("a.mp4", "b.mp4")]
    with staging_folder(tmp_path) as stage, atomic_path(tmp_path / "c.mp4") as partial:
        save_all(stage, "bin{:06d}.png", range(2), mask)
        video(partial, 2)
        assert [entry.path for entry in find_clips(tmp_path)] == films


def test_results_do_not_hide_the_clips_beside_them(tmp_path):
    video(tmp_path / "films" / "a.mp4", 2)
    save_all(tmp_path / "photos", "f{}.png", range(2))
    for folder in ("films", "photos"):
        (save_all(tmp_path / folder, "bin{:06d}.png", range(2), mask) / "mogstudio.json").touch()
    entries = find_clips(tmp_path)
    assert sorted(entry.name for entry in entries) == ["a", "photos"]
    assert [shown(open_clip(entry.path)[1]) for entry in entries] == [1, 1]
