import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pytest
from PyQt6.QtCore import Qt
from PyQt6.QtTest import QTest
from PyQt6.QtWidgets import QApplication, QFileDialog, QInputDialog, QMenu, QToolButton

from mogstudio.cli import main
from mogstudio.errors import InputError
from mogstudio.experiments.file import load_experiment
from tests.gui.driver import LEFT
from tests.gui.research_steps import agree
from tests.shell import shell_words

CONTROL = Qt.KeyboardModifier.ControlModifier


@pytest.fixture
def clip(small_clip, tmp_path):
    return Path(shutil.copytree(small_clip, tmp_path / "here" / "small"))


@pytest.fixture
def tuned(studio, clip):
    """An experiment with a moved slider, a range, a pixel and a frame."""
    studio.open(clip)
    studio.drag(studio.window.sliders.editors["S"].control, 0.35)
    studio.session.change(studio.session.experiment.with_scope(first=4))
    studio.click_pixel(30, 20)
    studio.session.seek_number(70)
    studio.settle()
    return studio.session.snapshot()


def save(studio, path):
    studio.key(Qt.Key.Key_S, CONTROL)
    studio.answer_file_dialog(path)


def read_mask(path):
    return cv2.imread(str(path), cv2.IMREAD_GRAYSCALE)


def state_path(studio):
    return studio.window.last_state.path


def start_up(studio):
    studio.window.last_state.restore()
    studio.wait(lambda: studio.session.clip and not studio.tasks())


def test_a_saved_experiment_gives_the_same_masks_from_the_command_line(studio, tuned, tmp_path):
    save(studio, tmp_path / "mine")
    assert main(["run", str(tmp_path / "mine.toml"), "--out", str(tmp_path / "out")]) == 0
    assert tuned.slider_value("S") != 15
    for position, pane in enumerate(tuned.panes):
        written = read_mask(tmp_path / "out" / pane.recipe.name / "bin000070.png")
        assert written.any()
        np.testing.assert_array_equal(written, studio.shown_mask(position))


def test_save_asks_once_for_each_clip(studio, tuned, small_clip, tmp_path):
    path = tmp_path / "mine.toml"
    save(studio, path)
    studio.session.seek_number(30)
    studio.key(Qt.Key.Key_S, CONTROL)
    assert load_experiment(path).frame == 30
    studio.open(small_clip)
    studio.key(Qt.Key.Key_S, CONTROL)
    studio.dialog(QFileDialog).reject()
    studio.window.opener.open(str(path), lambda experiment: replace(experiment, pixel=(1, 2)))
    studio.settle()
    assert studio.session.snapshot() == replace(tuned, frame=30, pixel=(1, 2))
    assert studio.window.opener.recent[0] == str(path)


def test_a_moved_clip_is_asked_for_and_its_truth_follows(studio, tuned, clip, small_clip, tmp_path):
    shutil.copytree(clip / "groundtruth", clip.parent / "mine")
    studio.window.opener.attach_truth(str(clip.parent / "mine"))
    studio.settle()
    save(studio, tmp_path / "mine.toml")
    studio.open(small_clip)
    there = clip.parent.rename(tmp_path / "there")
    studio.open(tmp_path / "mine.toml")
    assert str(clip) in agree(studio, "Find it…")
    studio.answer_file_dialog(there / "small")
    studio.settle()
    assert studio.session.snapshot() == replace(tuned, clip=str(there / "small"), truth=str(there / "mine"))


def test_a_mistyped_experiment_is_named_and_changes_nothing(studio, tuned, tmp_path):
    (tmp_path / "bad.toml").write_text('clip = "demo:"\nfram = 3\n')
    studio.open(tmp_path / "bad.toml")
    assert "Did you mean 'frame'" in studio.dismiss_messages()[0]
    assert studio.session.snapshot() == tuned


def test_nothing_that_was_opened_can_be_replaced(studio, tuned, clip, tmp_path):
    pack = tmp_path / "pack.zip"

    def write_pack():
        studio.action("Pack with its clip…").trigger()
        studio.dialog(QFileDialog).setOption(QFileDialog.Option.DontConfirmOverwrite)
        studio.answer_file_dialog(pack)
        studio.settle()

    with pytest.raises(InputError, match="an input"):
        studio.window.check_output(studio.session.source.files[0])
    write_pack()
    before = pack.read_bytes()
    studio.open(pack)
    studio.type(studio.window.sliders.editors["S"].field, "44")
    write_pack()
    assert "it is an input" in studio.dismiss_messages()[0] and pack.read_bytes() == before


def test_a_pack_opens_without_the_clip(studio, tuned, clip, tmp_path):
    masks = [studio.shown_mask(position) for position in range(3)]
    studio.action("Pack with its clip…").trigger()
    studio.answer_file_dialog(tmp_path / "pack")
    studio.settle()
    shutil.rmtree(clip)
    studio.open(tmp_path / "pack.zip")
    assert studio.session.experiment.clip != tuned.clip
    np.testing.assert_array_equal([studio.shown_mask(position) for position in range(3)], masks)


_CRASH = """
import os, sys
from PyQt6.QtCore import QSettings
from PyQt6.QtWidgets import QApplication
from mogstudio.gui.window import Window
from mogstudio.experiments.file import load_experiment
from tests.gui.driver import Driver

application = QApplication([])
studio = Driver(Window(QSettings(sys.argv[1], QSettings.Format.IniFormat)))
studio.window.show()
studio.window.opener.open(sys.argv[2])
studio.wait(lambda: studio.session.clip)
studio.type(studio.window.sliders.editors["S"].field, "33")
studio.session.seek_number(44)
state = os.path.join(os.path.dirname(sys.argv[1]), "last-state.toml")
studio.wait(lambda: os.path.exists(state) and load_experiment(state).frame == 44, 20)
os._exit(9)
"""


def test_the_state_returns_after_a_crash(studio, clip):
    command = [sys.executable, "-c", _CRASH, studio.session.settings.fileName(), clip]
    assert subprocess.run(command, cwd=Path(__file__).parents[2], check=False).returncode == 9
    start_up(studio)
    state = studio.session.snapshot()
    assert (state.clip, state.frame, state.slider_value("S")) == (str(clip), 44, 33)
    assert not studio.session.playing


def test_closing_saves_the_very_last_change(studio, tuned):
    studio.session.seek_number(12)
    studio.window.close()
    assert load_experiment(state_path(studio)) == replace(tuned, frame=12)


def test_a_restored_demo_plays(studio):
    state_path(studio).parent.mkdir(exist_ok=True)
    state_path(studio).write_text('clip = "demo:"\nframe = 7\npins = [[3, 4]]\n')
    start_up(studio)
    assert studio.session.playing
    assert studio.session.experiment.pins == ((3, 4),)


@pytest.mark.parametrize(
    "text", ["not toml", 'clip = "gone"', 'clip = "."', 'clip = "demo:"\n[scope]\nfirst = 99999']
)
def test_a_state_that_cannot_be_opened_gives_the_demo_and_is_kept(studio, text):
    path = state_path(studio)
    path.parent.mkdir(exist_ok=True)
    path.write_text(text)
    start_up(studio)
    assert studio.session.experiment.clip.startswith("demo:")
    assert "can't be opened" in studio.window.notices.said
    studio.session.closing.emit()
    assert path.read_text() == text
    studio.type(studio.window.sliders.editors["S"].field, "33")
    studio.window.close()
    assert load_experiment(path).slider_value("S") == 33
    assert Path(studio.window.opener.recent[0]).read_text() == text


def test_presets_are_applied_saved_and_deleted(studio, tuned):
    presets = next(
        each for each in studio.window.sliders.findChildren(QToolButton) if each.accessibleName() == "Presets"
    )
    menu = presets.findChild(QMenu)
    studio.pick(menu, "Save these values as a preset…")
    studio.dialog(QInputDialog).setTextValue("R&D")
    studio.dialog(QInputDialog).accept()
    studio.settle()
    QTest.mouseClick(presets, LEFT)
    QTest.mouseClick(menu, LEFT, pos=menu.actionGeometry(menu.actions()[0]).center())
    assert studio.session.experiment.slider_value("S") == 15
    studio.pick(studio.action("Presets").menu(), "R&D")
    assert studio.session.experiment.panes == tuned.panes
    menu.aboutToShow.emit()
    studio.pick(menu.actions()[-1].menu(), "R&D")
    agree(studio, "Delete")
    studio.settle()
    menu.aboutToShow.emit()
    assert "R&&D" not in [action.text() for action in menu.actions()]


def test_the_copied_python_gives_the_masks_on_screen(studio, tuned, capsys):
    studio.action("Copy as Python").trigger()
    studio.settle()
    exec(QApplication.clipboard().text(), {})
    assert f"proposed 70 {np.count_nonzero(studio.shown_mask(2))} foreground" in capsys.readouterr().out


def test_the_copied_command_makes_masks_that_load_as_a_pane(studio, tuned, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    studio.action("Copy as command").trigger()
    studio.settle()
    command = QApplication.clipboard().text().splitlines()[2]
    assert main(shell_words(command)[1:]) == 0
    studio.pick(studio.action("Load masks as a pane").menu(), "A folder of masks…")
    studio.answer_file_dialog(tmp_path / "masks" / "proposed")
    studio.settle()
    np.testing.assert_array_equal(studio.shown_mask(3), studio.shown_mask(2))


def test_a_folder_without_masks_adds_no_pane(studio, tuned, tmp_path):
    (tmp_path / "empty").mkdir()
    studio.pick(studio.action("Load masks as a pane").menu(), "A folder of masks…")
    studio.answer_file_dialog(tmp_path / "empty")
    studio.settle()
    assert "empty" in studio.dismiss_messages()[0]
    assert studio.session.experiment.panes == tuned.panes


@pytest.mark.parametrize(
    "command", ["Save experiment", "Pack with its clip…", "Copy as command", "Next worst frame"]
)
def test_commands_are_greyed_out_until_there_is_a_clip(studio, small_clip, command):
    assert not studio.action(command).isEnabled()
    studio.open(small_clip)
    assert studio.action(command).isEnabled()
