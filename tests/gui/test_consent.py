"""Files that name a plugin: its code runs only after the user has seen it and agreed."""

import sys

import pytest
from PyQt6.QtCore import Qt
from PyQt6.QtTest import QTest
from PyQt6.QtWidgets import QMessageBox

import mogstudio
from mogstudio import Experiment, Pane, Recipe
from mogstudio.experiments.cases import Case
from mogstudio.gui.consent import ConsentDialog
from mogstudio.lessons.file import save_lesson
from mogstudio.lessons.handout import hand_out
from mogstudio.lessons.lesson import Lesson, LessonStep
from mogstudio.publishing.packing import pack_experiment
from tests.footage import PLUGIN
from tests.gui.driver import pause
from tests.gui.rule_steps import forget_plugins, names, own_plugins, press, started  # noqa: F401
from tests.gui.test_kept_work import another_window, restart


@pytest.fixture
def bright(tmp_path, monkeypatch):
    """A plugin that counts its runs in `sys.runs`."""
    monkeypatch.setattr(sys, "runs", 0, raising=False)
    path = tmp_path / "bright.py"
    path.write_text(f"{PLUGIN}\nimport sys\nsys.runs += 1\n", encoding="utf-8")
    return path


def experiment_with(plugin, clip):
    mogstudio.load_plugin(plugin)
    return Experiment(str(clip), panes=(Pane(Recipe.of("haque")), Pane(Recipe.of("bright", {"level": 120}))))


def asked(studio):
    studio.settle()
    return studio.dialog(ConsentDialog)


@pytest.mark.parametrize("name", ["a.toml", "a.zip", "a.lesson.toml", "lesson.zip"])
def test_code_is_shown_and_runs_only_after_consent(studio, small_clip, bright, tmp_path, name):
    experiment, path = experiment_with(bright, small_clip), tmp_path / name
    lesson = Lesson(title="A", steps=(LessonStep(experiment),))
    {
        "a.toml": lambda: mogstudio.save_experiment(experiment, path),
        "a.zip": lambda: pack_experiment(Case(experiment), path),
        "a.lesson.toml": lambda: save_lesson(lesson, path),
        "lesson.zip": lambda: hand_out(lesson, path),
    }[name]()
    forget_plugins()
    studio.open(path)
    dialog = asked(studio)
    assert "bright.py" in dialog.file.text() and dialog.source.toPlainText() == bright.read_text("utf-8")
    QTest.keyClick(dialog.focusWidget() or dialog, Qt.Key.Key_Return)
    QTest.keyClick(dialog, Qt.Key.Key_Escape)
    studio.settle()
    assert sys.runs == 1 and studio.session.clip is None
    studio.open(path)
    press(asked(studio), "Run it and open")
    studio.assert_panes_are_fresh()
    assert sys.runs == 2 and studio.session.experiment.panes[1].recipe.changes == {"level": 120}


def test_what_runs_is_what_was_shown_and_a_mistake_can_be_mended(studio, small_clip, bright, tmp_path):
    mogstudio.save_experiment(experiment_with(bright, small_clip), tmp_path / "a.toml")
    forget_plugins()
    bright.write_text("oops", encoding="utf-8")
    studio.open(tmp_path / "a.toml")
    bright.write_text(PLUGIN.replace("level", "limit"), encoding="utf-8")
    press(asked(studio), "Run it and open")
    assert "line 1: NameError" in asked(studio).text.text()
    press(asked(studio), "Try again")
    press(asked(studio), "Run it and open")
    studio.settle()
    assert studio.session.experiment.panes[1].recipe.params["limit"] == 200


def test_two_files_with_one_name_are_not_confused(studio, small_clip, bright, tmp_path):
    mogstudio.save_experiment(experiment_with(bright, small_clip), tmp_path / "a.toml")
    forget_plugins()
    (tmp_path / "other.py").write_text(PLUGIN.replace(" > ", " < "), encoding="utf-8")
    mogstudio.load_plugin(tmp_path / "other.py")
    studio.open(tmp_path / "a.toml")
    press(asked(studio), "Run it and open")
    studio.settle()
    assert studio.session.experiment.panes[1].recipe.code.path == bright.resolve()
    bright.write_text(PLUGIN + "# edited", encoding="utf-8")
    studio.wait(lambda: b"edited" in studio.session.experiment.panes[1].recipe.code.source, 30)
    assert Recipe.of("bright").code.label == "other.py"


@pytest.mark.parametrize("answer", ["Run it and open", "Open without it", "Cancel", "missing"])
def test_the_last_state_asks_too_and_nothing_is_lost(studio, small_clip, bright, answer):
    studio.window.opener.load(experiment_with(bright, small_clip))
    studio.settle()
    left = studio.session.snapshot()
    studio.window.close()
    pause(300)  # for its threads, which would run the plugin again
    forget_plugins()
    if answer == "missing":
        bright.rename(bright.with_suffix(".away"))
    with another_window(studio) as later:
        restart(later)
        assert sys.runs == 1 and ("isn't there" in asked(later).text.text()) == (answer == "missing")
        press(asked(later), "Open without it" if answer == "missing" else answer)
        later.wait(lambda: later.session.clip)
        later.session.set_playing(False)
        if answer == "Run it and open":
            assert later.session.snapshot() == left
            return
        assert sys.runs == 1 and (answer == "Cancel" or names(later) == ["haque"])
        if answer == "missing":
            bright.with_suffix(".away").rename(bright)
        later.open(later.window.opener.recent[0])
        press(asked(later), "Run it and open")
        later.settle()
        assert later.session.experiment.panes == left.panes


def test_a_packed_lesson_goes_on_with_the_students_own_copy(studio, small_clip, bright, tmp_path, started):  # noqa: F811
    step, own = LessonStep(experiment_with(bright, small_clip)), tmp_path / "own" / "bright.py"
    hand_out(Lesson(title="A", steps=(step, step)), tmp_path / "lab.zip")
    own.parent.mkdir()

    def code(driver):
        return driver.session.experiment.panes[1].recipe.code

    forget_plugins()
    studio.open(tmp_path / "lab.zip")
    press(asked(studio), "Run it and open")
    studio.settle()
    studio.pick(studio.window.grid.methods[1].menu, "Edit its file")
    studio.answer_file_dialog(own.parent)
    studio.settle()
    own.write_text(PLUGIN + "# my work", encoding="utf-8")
    studio.wait(lambda: code(studio).source == own.read_bytes(), 30)
    studio.action("Next step, or start the lesson").trigger()
    studio.settle()
    assert code(studio).path == own.resolve() and started[0][-1].endswith("bright.py")
    studio.window.close()
    pause(300)
    forget_plugins()
    with another_window(studio) as later:
        later.open(tmp_path / "lab.zip")
        press(asked(later), "Run it and open")
        later.wait(later.messages, 30)
        assert b"my work" not in code(later).source
        press(later.dialog(QMessageBox), "Go on with my copy")
        later.settle()
        assert b"my work" in code(later).source
