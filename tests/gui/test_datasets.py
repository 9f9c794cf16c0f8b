import shutil

import cv2
import numpy as np
import pytest
from PyQt6.QtCore import Qt
from PyQt6.QtTest import QTest
from PyQt6.QtWidgets import QApplication

from mogstudio.cli import main
from tests.gui.driver import LEFT
from tests.gui.research_steps import agree
from tests.shell import shell_words


def make_dataset(root, names):
    """Clips of three frames, each in a grey of its own."""
    for position, name in enumerate(names):
        (root / name / "input").mkdir(parents=True)
        for number in (1, 2, 3):
            frame = np.full((24, 32, 3), 40 + 3 * position, np.uint8)
            cv2.imwrite(str(root / name / "input" / f"in{number:06}.png"), frame)
    return root


def open_dataset(studio, root):
    studio.open(root)
    return studio.window.clips.clips


def grey_of(item):
    return item.icon(0).pixmap(16, 12).toImage().pixelColor(8, 6).red()


def test_a_root_lists_its_clips_by_category_with_thumbnails(studio, tmp_path):
    tree = open_dataset(studio, make_dataset(tmp_path / "set", ["day/road", "day/yard", "night/gate"]))
    assert [tree.topLevelItem(place).text(0) for place in range(2)] == ["day", "night"]
    items = list(tree.by_path.values())
    assert [item.text(0).splitlines()[:2] for item in items] == [
        [name, "3 frames"] for name in ("road", "yard", "gate")
    ]
    assert list(map(grey_of, items)) == [40, 43, 46]
    assert studio.session.clip.name == "road" and tree.currentItem() is items[0]


def test_switching_by_mouse_and_keyboard_keeps_the_settings(studio, tmp_path):
    tree = open_dataset(studio, make_dataset(tmp_path / "set", ["a", "b", "c"]))
    studio.type(studio.window.sliders.editors["S"].field, "33")
    QTest.mouseClick(tree.viewport(), LEFT, pos=tree.visualItemRect(tree.topLevelItem(1)).center())
    studio.settle()
    assert studio.session.clip.name == "b"
    tree.setFocus()
    studio.key(Qt.Key.Key_Down)
    studio.key(Qt.Key.Key_Return)
    studio.settle()
    assert studio.session.clip.name == "c"
    assert studio.session.experiment.slider_value("S") == 33
    assert tree.isVisible()


def test_only_clips_in_sight_are_read(studio, tmp_path):
    tree = open_dataset(studio, make_dataset(tmp_path / "set", [f"clip{number}" for number in range(60)]))
    last = tree.topLevelItem(59)
    assert last.text(0) == "clip59"
    tree.scrollToBottom()
    studio.settle()
    assert grey_of(last) == 40 + 3 * 59


def test_a_broken_clip_is_listed_with_its_cause(studio, tmp_path):
    root = make_dataset(tmp_path / "set", ["a", "c"])
    (root / "b.mp4").write_bytes(b"not a video")
    tree = open_dataset(studio, root)
    broken = tree.by_path[str(root / "b.mp4")]
    assert "can't be read" in broken.text(0) and "b.mp4" in broken.toolTip(0)
    assert grey_of(tree.by_path[str(root / "c")]) == 43


def test_another_root_replaces_the_list_while_thumbnails_load(studio, tmp_path):
    studio.window.opener.open(str(make_dataset(tmp_path / "one", ["a", "b", "c", "d"])))
    studio.wait(studio.window.clips.isVisible)
    tree = open_dataset(studio, make_dataset(tmp_path / "two", ["x", "y"]))
    assert list(map(grey_of, tree.by_path.values())) == [40, 43]


@pytest.mark.parametrize("with_work", [False, True])
def test_a_moved_dataset_is_found_with_each_clips_work(studio, tmp_path, with_work):
    root = make_dataset(tmp_path / "here" / "set", ["day/road", "night/gate"])
    shutil.copytree(root / "night/gate/input", tmp_path / "here" / "drawn")
    own = '[[per_clip]]\nclip = "night/gate"\ntruth = "here/drawn"\nbookmarks = [2]\n'
    (tmp_path / "study.toml").write_text('clip = "here/set"\n' + own * with_work)
    there = root.parent.rename(tmp_path / "there")
    studio.open(tmp_path / "study.toml")
    assert str(root) in agree(studio, "Find it…")
    studio.answer_file_dialog(there / "set")
    studio.settle()
    dataset = studio.session.experiment.dataset
    assert dataset.paths == (str(there / "set"),) and studio.session.clip.name == "road"
    gate = dataset.setup_of(there / "set/night/gate")
    assert (gate.truth, gate.bookmarks) == ((str(there / "drawn"), (2,)) if with_work else (None, ()))


@pytest.mark.parametrize(("last", "commands"), [(None, 1), (2, 2)])
def test_the_copied_command_covers_every_clip(studio, tmp_path, monkeypatch, last, commands):
    studio.open(make_dataset(tmp_path / "set", ["day/road", "night/gate"]))
    studio.show_methods("haque")
    studio.session.change(studio.session.experiment.with_scope(last=last))
    studio.action("Copy as command").trigger()
    studio.settle()
    monkeypatch.chdir(tmp_path)
    lines = QApplication.clipboard().text().splitlines()
    assert [main(shell_words(line)[1:]) for line in lines] == [0] * commands
    made = [len(list(tmp_path.glob(f"masks/haque/{clip}/*.png"))) for clip in ("day/road", "night/gate")]
    assert made == [last or 3, 3]
