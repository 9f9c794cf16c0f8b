"""A lesson reaches students whole: as a pack, as a sheet, or beside a clip that has moved."""

import shutil
import zipfile

import numpy as np
import pytest

import mogstudio
from mogstudio.cli import main
from mogstudio.experiments.cases import open_scoped
from mogstudio.lessons.answers import check_prediction
from mogstudio.lessons.file import is_lesson, load_lesson
from tests.clips.making import video
from tests.footage import write_cdnet

LESSON = """
title = "<b>Mine</b>"
clip = "clips/walk"
pixel = [5, 6]
[[step]]
title = "One & only"
frame = 12
question = { text = "Which <label>?", measure = "label" }
[[step]]
frame = 14
sliders = { S = 30 }
scope = { start_from = { kind = "median" }, scale = 0.5 }
tab = "time"
[[step]]
clip = "demo:shadows"
scope = { last = 5 }
practice = "100 110"
tab = "arithmetic"
"""


@pytest.fixture
def lesson(tmp_path):
    write_cdnet(tmp_path / "teacher" / "clips" / "walk")
    path = tmp_path / "teacher" / "mine.lesson.toml"
    path.write_text(LESSON, encoding="utf-8")
    return path


def masks_of(lesson):
    runs = (mogstudio.masks(step.experiment, step.experiment.panes[2].recipe) for step in lesson.steps)
    return [dict(run) for run in runs]


def test_a_packed_lesson_gives_the_same_steps_and_masks_without_the_teachers_files(lesson, tmp_path):
    before, pack = load_lesson(lesson), tmp_path / "week 1.zip"
    masks, feedback = masks_of(before), check_prediction(before.steps[0], "foreground").text
    assert main(["pack", str(lesson), "--out", str(pack)]) == 0
    shutil.rmtree(lesson.parent)
    after = load_lesson(pack)
    assert is_lesson(pack) and after.title == before.title
    assert [(s.title, s.question, s.inspector) for s in after.steps] == [
        (s.title, s.question, s.inspector) for s in before.steps
    ]
    np.testing.assert_equal(masks_of(after), masks)
    assert check_prediction(after.steps[0], "foreground").text == feedback
    with zipfile.ZipFile(pack) as archive:
        assert sum(name.endswith("in000012.png") for name in archive.namelist()) == 1


def test_a_pack_is_never_written_over_itself(lesson, tmp_path):
    pack = str(tmp_path / "a.zip")
    assert main(["pack", str(lesson), "--out", pack]) == 0
    assert main(["pack", pack, "--out", pack, "--force"]) == 1


def test_the_sheet_has_each_steps_pictures_and_question_and_keeps_text_as_text(lesson, tmp_path):
    assert main(["export", str(lesson), "--out", str(tmp_path / "sheet.html")]) == 0
    _, first, second, third = (tmp_path / "sheet.html").read_text(encoding="utf-8").split("<section>")
    assert "One &amp; only" in first and "Question: Which &lt;label&gt;?" in first
    assert (first.count("<img"), second.count("<img"), third.count("<img")) == (6, 6, 5)
    assert "<table>" in third and "110" in third
    assert "S = 15" in first and "The method says" not in first
    assert "The method says" in (tmp_path / "sheet-key.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("place", ["walk", "videos/walk"])
def test_a_clip_that_has_moved_is_found_beside_the_lesson(lesson, place):
    (lesson.parent / place).parent.mkdir(exist_ok=True)
    (lesson.parent / "clips" / "walk").rename(lesson.parent / place)
    assert load_lesson(lesson).steps[1].experiment.clip == str(lesson.parent / place)


def test_a_clip_that_is_gone_is_named(lesson, tmp_path, capsys):
    shutil.rmtree(lesson.parent / "clips")
    assert main(["pack", str(lesson), "--out", str(tmp_path / "a.zip")]) == 1
    assert "needs the clip" in capsys.readouterr().err


@pytest.mark.parametrize(("scope", "most"), [("{}", 60), ("{ last = 21 }", 25), ("{ first = 9 }", 0)])
def test_a_video_is_handed_out_as_a_video_if_that_gives_the_same_frames(tmp_path, scope, most):
    video(tmp_path / "class.mp4", rotation=90)
    lesson, pack = tmp_path / "a.lesson.toml", tmp_path / "a.zip"
    lesson.write_text(f'title = "A"\nclip = "class.mp4"\nscope = {scope}\n[[step]]\n[[step]]\nframe = 12')
    assert main(["pack", str(lesson), "--out", str(pack)]) == 0
    before, after = (open_scoped(load_lesson(each).steps[1].experiment) for each in (lesson, pack))
    assert list(before.numbers) == list(after.numbers) and before.fps == after.fps
    np.testing.assert_array_equal(before.read(0, len(before)), after.read(0, len(after)))
    with zipfile.ZipFile(pack) as archive:
        assert sum(name.endswith(".mp4") for name in archive.namelist()) == bool(most)
    assert not most or len(after.clip) <= most
