"""No clip, truth or pack is taken for another."""

import csv
import os
import shutil
from contextlib import suppress
from pathlib import Path

import av
import cv2
import numpy as np
import pytest

import mogstudio
from mogstudio import CleanStart, Experiment, InputError, Pane, Recipe, Scope, load_experiment
from mogstudio.cli import main
from mogstudio.clips.truth.label_store import LabelStore
from mogstudio.experiments import unpacking
from mogstudio.experiments.cases import find_cases, open_scoped
from mogstudio.lessons.file import load_lesson
from mogstudio.lessons.handout import hand_out
from mogstudio.lessons.lesson import Lesson, LessonStep
from mogstudio.publishing.packing import pack_experiment
from tests.footage import HEIGHT, WIDTH, counts_of, read_masks, same_masks, square_scene, write_cdnet

METHOD = "frame-difference"
PANES = (Pane(Recipe.of(METHOD)),)
NAMESAKES = {
    "two folders": ["monday/cam1", "tuesday/cam1"],
    "case alone": ["monday/cam1", "tuesday/CAM1"],
    "same parents": ["2024/site/cam1", "2025/site/cam1"],
    "swapped parents": ["a/b/cam1", "b/a/cam1"],
    "a name that is taken": ["monday/cam1", "tuesday/cam1", "other/monday-cam1"],
}


def write_clips(places):
    return [str(write_cdnet(Path(place).absolute(), 10 + seed, seed)) for seed, place in enumerate(places)]


def write_video(path, length, seed=0):
    with av.open(str(path), "w") as file:
        stream = file.add_stream("mpeg4", 25, width=WIDTH, height=HEIGHT)
        for frame in square_scene(length, seed)[0]:
            file.mux(stream.encode(av.VideoFrame.from_ndarray(frame, "rgb24")))
        file.mux(stream.encode())
    return str(path)


def each_alone(clips):
    return [counts for clip in clips for counts in counts_of(mogstudio.score(clip, METHOD).rows)]


def clips_in(table):
    with Path(table).open(newline="", encoding="utf-8") as file:
        return list(dict.fromkeys(row["clip"] for row in csv.DictReader(file)))


@pytest.mark.parametrize("places", NAMESAKES.values(), ids=NAMESAKES)
def test_clips_of_one_name_have_their_own_masks_rows_and_objects(places):
    clips = write_clips(places)
    assert main(["run", *clips, "--method", METHOD, "--out", "res", "--objects", "objects.csv"]) == 0
    rows = mogstudio.score(clips, masks="res").rows
    assert counts_of(rows) == each_alone(clips)
    assert counts_of(mogstudio.score(clips[::-1], masks="res").rows) == each_alone(clips[::-1])
    names = [row["clip"] for row in rows]
    assert len({name.casefold() for name in names}) == len(clips)
    assert clips_in("objects.csv") == names
    assert all(read_masks(Path("res", name)) for name in names)


def test_one_of_two_namesakes_never_gets_the_masks_of_the_other():
    clips = write_clips(NAMESAKES["two folders"])[::-1]
    assert main(["run", *clips, "--method", METHOD, "--out", "res"]) == 0
    for clip in clips:
        with suppress(InputError):
            assert counts_of(mogstudio.score(clip, masks="res").rows) == each_alone([clip])


def test_a_clip_without_masks_does_not_get_those_of_another_category():
    first, second = write_clips(["set/catA/one", "set/catB/one"])
    assert main(["run", "set", "--method", METHOD, "--out", "res"]) == 0
    assert counts_of(mogstudio.score("set", masks="res").rows) == each_alone([first, second])
    shutil.rmtree("res/catA")
    for target in ("set", first):
        with pytest.raises(InputError):
            mogstudio.score(target, masks="res")
    assert counts_of(mogstudio.score(second, masks="res").rows) == each_alone([second])


@pytest.mark.parametrize("given", [["videos"], ["videos/a.avi", "videos/a.mp4"]], ids=["folder", "files"])
def test_videos_that_differ_only_in_their_suffix_stay_apart(given):
    Path("videos").mkdir()
    videos = {
        f"a-{kind}": write_video(f"videos/a.{kind}", 8, seed) for seed, kind in enumerate(("avi", "mp4"))
    }
    assert main(["run", *given, "--method", METHOD, "--out", "res", "--objects", "objects.csv"]) == 0
    assert clips_in("objects.csv") == list(videos)
    for name, video in videos.items():
        assert same_masks(read_masks(Path("res", name)), mogstudio.masks(video, METHOD))


@pytest.mark.parametrize("places", NAMESAKES.values(), ids=NAMESAKES)
def test_namesakes_keep_their_names_and_masks_in_a_pack(places):
    clips = write_clips(places)
    assert main(["run", *clips, "--method", METHOD, "--out", "res"]) == 0
    pack_experiment(find_cases(clips), Path("both.zip"))
    before, after = (mogstudio.score(each, masks="res").rows for each in (clips, "both.zip"))
    assert {row["clip"]: row["fp"] for row in after} == {row["clip"]: row["fp"] for row in before}
    assert sorted(counts_of(after)) == sorted(each_alone(clips))


def test_two_packs_of_clips_with_one_name_stay_apart():
    clips, packs = write_clips(NAMESAKES["two folders"]), ["monday.zip", "tuesday.zip"]
    for clip, pack in zip(clips, packs, strict=True):
        pack_experiment(find_cases(clip), Path(pack))
    assert main(["run", *packs, "--method", METHOD, "--out", "res"]) == 0
    rows = mogstudio.score(packs, masks="res").rows
    assert counts_of(rows) == each_alone(clips)
    assert len({row["clip"] for row in rows}) == 2


@pytest.mark.parametrize("keep_times", [False, True])
def test_a_report_runs_an_unseeded_method_again_on_replaced_frames(plugin, keep_times):
    plugin.write_text(plugin.read_text().replace('"bright"', '"bright"\n    repeatable = False'))
    if keep_times and os.name == "nt":
        pytest.skip("Windows keeps no time of a file's last change")
    clip = write_cdnet(Path("clip"), 40, suffix="bmp")
    command = ["report", "clip", "--plugin", str(plugin), "--method", "bright", "--no-curves", "--out", "r"]
    assert main(command) == 0
    frame = clip / "input/in000008.bmp"
    state = frame.stat()
    cv2.imwrite(str(frame), np.full((HEIGHT, WIDTH, 3), 255, np.uint8))
    if keep_times:
        os.utime(frame, ns=(state.st_atime_ns, state.st_mtime_ns))
    assert main([*command, "--force"]) == 0
    assert read_masks(next(Path("r/masks").rglob("bin*.png")).parent)[8].all()


def labelled_pack():
    (clip,) = write_clips(["cam"])
    LabelStore("labels", WIDTH, HEIGHT).put(7, square_scene(10)[1][5], done=True)
    experiment = Experiment(clip, labels=str(Path("labels").absolute()), panes=PANES)
    pack_experiment(find_cases(experiment), Path("cam.zip"))
    return counts_of(mogstudio.score(experiment).rows)


def paint(experiment):
    LabelStore(experiment.labels, WIDTH, HEIGHT).put(8, np.full((HEIGHT, WIDTH), 255, np.uint8), done=True)


def overwrite_a_frame(experiment):
    frames = mogstudio.open_clip(experiment.clip).files
    shutil.copyfile(frames[0], frames[7])


def delete_a_truth(experiment):
    max(Path(experiment.clip).rglob("gt*.png")).unlink()


def edit_the_experiment(_):
    file = unpacking.unpack(Path("cam.zip"))
    file.write_text(file.read_text().replace("scale = 1.0", "scale = 0.5"))


@pytest.mark.parametrize("change", [paint, overwrite_a_frame, delete_a_truth, edit_the_experiment])
def test_a_pack_gives_what_is_in_it_after_its_unpacked_folder_has_changed(change):
    expected = labelled_pack()
    change(load_experiment("cam.zip"))
    assert counts_of(mogstudio.score("cam.zip").rows) == expected


@pytest.mark.parametrize(
    "scope",
    [
        Scope(last=33, start_from=CleanStart("frames", 50, 70)),
        Scope(first=10, last=33, start_from=CleanStart("frames", 50, 70)),
        Scope(last=33, step=2, start_from=CleanStart("frames", 50, 79)),
        Scope(last=33, start_from=CleanStart("median")),
        Scope(first=5, last=33, step=3, scale=0.5, start_from=CleanStart("median")),
    ],
    ids=["later frames", "trimmed", "to the end", "median", "median of a part"],
)
def test_a_lesson_pack_holds_the_frames_of_its_clean_start(scope):
    video = write_video(Path("walk.mp4").absolute(), 80)
    panes = (Pane(Recipe.of("static-background")),)
    steps = [LessonStep(Experiment(video, scope=each, panes=panes)) for each in (Scope(last=33), scope)]
    hand_out(Lesson("Starts", tuple(steps)), Path("lesson.zip"))
    for step, packed in zip(steps, load_lesson("lesson.zip").steps, strict=True):
        starts = [open_scoped(each.experiment).starting_background() for each in (step, packed)]
        assert np.array_equal(*starts)
        assert same_masks(*(mogstudio.masks(each.experiment, "static-background") for each in (step, packed)))
