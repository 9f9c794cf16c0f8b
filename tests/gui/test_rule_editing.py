"""Editing a copy of a method, following its saves, and comparing two methods, in the real window."""

# ruff: noqa: F811
import os
import sys
from pathlib import Path

import cv2
import pytest
from PyQt6.QtWidgets import QApplication

import mogstudio
from mogstudio import Pane, Recipe
from mogstudio.clips.scoped import ScopedClip
from mogstudio.gui import code_editor
from mogstudio.gui.consent import ConsentDialog
from mogstudio.gui.features.code.comparison_text import comparison_html
from mogstudio.gui.features.rules.copies import CopyDialog
from mogstudio.inspection.comparison import compare_recipes
from mogstudio.publishing.packing import pack_experiment
from tests.footage import PLUGIN, square_clip
from tests.gui.driver import pause
from tests.gui.rule_steps import RULE, forget_plugins, names, own_plugins, press, started  # noqa: F401
from tests.gui.test_kept_work import another_window, change, restart

DARK = PLUGIN.replace(" > ", " < ")
LATE = PLUGIN.replace(
    "        return", "        self.n = getattr(self, 'n', 0) + 1\n        1 / (70 - self.n)\n        return"
)


@pytest.fixture
def bright(studio, small_clip, tmp_path):
    """The file of the second pane, whose level is 120."""
    path = tmp_path / "bright.py"
    path.write_text(PLUGIN, encoding="utf-8")
    studio.show_methods("frame-difference")
    studio.open(small_clip)
    studio.action("Load a plugin…").trigger()
    studio.answer_file_dialog(path)
    studio.settle()
    set_value(studio, level=120)
    studio.session.seek(30)
    studio.session.select(20, 20)
    studio.settle()
    return path


def set_value(studio, **values):
    experiment = studio.session.experiment
    studio.session.change(experiment.with_pane(1, experiment.panes[1].with_values(values)))


def recipe(studio, position=1):
    return studio.session.experiment.panes[position].recipe


def save(studio, path, text):
    path.write_text(text, encoding="utf-8")
    follows(studio, path)


def follows(studio, path):
    studio.wait(lambda: recipe(studio).code.source == path.read_bytes(), 120)
    studio.settle()


def mistake(studio):
    notice = studio.window.notices.notices.get("rule file")
    return notice.text if notice and notice.wrong else ""


def complains(studio, words):
    studio.wait(lambda: words in mistake(studio), 60)
    studio.settle()
    shown = studio.window.notices.text
    assert shown.isVisible() and words in shown.text() and not studio.messages()


def test_a_copy_is_edited_and_compared_with_its_parent(studio, small_clip, tmp_path, started):
    session = studio.session
    change(studio, panes=(Pane(Recipe.of("haque", {"S": 31})), Pane(Recipe.of("frame-difference"))))
    studio.open(small_clip)
    studio.pick(studio.window.grid.methods[0].menu, "Edit a copy of this method…")
    dialog = studio.dialog(CopyDialog)
    dialog.folder.setText(str(tmp_path))
    (tmp_path / "taken.py").write_text("precious", encoding="utf-8")
    for name, cause in (("taken", "already exists"), ("haque", "already a method"), ("a b", "letters")):
        studio.type(dialog.name, name)
        assert dialog.isVisible() and cause in dialog.note.text()
    studio.type(dialog.name, "homework")
    studio.settle()
    path = tmp_path / "homework.py"
    assert names(studio) == ["haque", "homework", "frame-difference"] and recipe(studio).changes == {"S": 31}
    studio.pick(studio.window.grid.methods[1].menu, "Edit its file")
    studio.settle()
    assert [Path(words[-1]).resolve() for words in started] == [path.resolve()] * 2

    studio.action("Compare two methods").trigger()
    studio.settle()
    page, good = studio.window.code, path.read_text(encoding="utf-8")
    assert page.comparison.value.names == ("haque", "homework") and "They agree" in page.text.toPlainText()
    session.seek(50)
    save(studio, path, good.replace("c.sigma**2", "c.sigma"))
    parting = page.comparison.value.parting
    assert parting.what == ["σ"] and session.index == 50
    press(page, "Go there")
    assert (session.index, session.experiment.pixel) == (parting.index, parting.pixel)
    assert (session.view.workspace, session.position) == ("Code", 1)
    set_value(studio, S=20)
    assert "Comparing" in page.text.toPlainText() and not page.go.isEnabled()
    studio.settle()
    assert "S is 31 and 20" in page.text.toPlainText()

    path.write_text(good.replace("c.sigma**2", "c.sigam**2"), encoding="utf-8")
    line = good[: good.index("c.sigma**2")].count("\n") + 1
    complains(studio, f"line {line}: Unknown field 'sigam'")


def test_only_what_differs_is_marked(small_clip):
    panes = [Pane(Recipe.of("haque", {"alpha": alpha})) for alpha in (0.01, 0.3)]
    clip = ScopedClip(mogstudio.open_clip(small_clip), mogstudio.Scope(last=5))
    result = compare_recipes(clip, *(pane.recipe for pane in panes))
    html = comparison_html(result, panes, ["<a>", "b"])
    before, after = html.split("Before this frame")[1].split("After this frame")
    after = after.split("<tr>")[1:]
    marked = {row.split("</td>")[0].rpartition(">")[2].strip() for row in after if "background-color" in row}
    assert marked == {"μ", "σ", "gate"} and "background-color" not in before and "&lt;a&gt;" in html


def test_the_pane_follows_every_way_of_saving(studio, bright):
    session = studio.session
    place = session.index, session.pixel
    save(studio, bright, DARK)
    studio.assert_panes_are_fresh()
    (new := bright.with_suffix(".tmp")).write_text(PLUGIN, encoding="utf-8")
    new.replace(bright)
    follows(studio, bright)
    for number in range(5):
        bright.write_text(f"import time; time.sleep(0.3)\n{DARK}# {number}", encoding="utf-8")
        pause(200)
    follows(studio, bright)
    bright.unlink()
    complains(studio, "bright.py")
    save(studio, bright, PLUGIN)
    assert not mistake(studio)
    assert (session.index, session.pixel) == place and recipe(studio).changes == {"level": 120}
    session.undo()
    assert recipe(studio).changes == {} and recipe(studio).code.source == bright.read_bytes()


def test_sliders_and_names_follow_the_file(studio, bright):
    save(studio, bright, PLUGIN.replace("255),", '255), mogstudio.Parameter("extra", 3, 0, 9),'))
    studio.wait(lambda: not studio.window.sliders.editors["extra"].control.visibleRegion().isEmpty(), 20)
    assert studio.notice("rule file").endswith("New among its sliders: extra.")
    studio.type(studio.window.sliders.editors["extra"].field, "7")
    assert recipe(studio).changes == {"level": 120, "extra": 7}
    save(studio, bright, PLUGIN.replace('"bright"', '"renamed"'))
    assert "extra" not in studio.window.sliders.editors
    assert (recipe(studio).name, recipe(studio).changes) == ("renamed", {"level": 120})
    studio.assert_panes_are_fresh()


@pytest.mark.parametrize(
    ("text", "words"),
    [(PLUGIN + "    def (", "line 11"), (PLUGIN.replace("0] >", "9] >"), "line 10"), (LATE, "line 11: Zero")],
    ids=["syntax", "at once", "later in the clip"],
)
def test_the_last_good_version_runs_on_after_a_mistake(studio, bright, text, words):
    good = recipe(studio)
    bright.write_text(text, encoding="utf-8")
    complains(studio, words)
    assert recipe(studio) == good and "bright.py" in mistake(studio)
    studio.session.seek(89)
    studio.assert_panes_are_fresh()
    save(studio, bright, DARK)
    assert not mistake(studio)


def test_a_value_that_fails_is_not_blamed_on_the_save(studio, bright):
    save(studio, bright, PLUGIN.replace('self.params["level"]', '9000 / self.params["level"]'))
    set_value(studio, level=0)
    complains(studio, "ZeroDivisionError")
    set_value(studio, level=90)
    studio.assert_panes_are_fresh()
    assert recipe(studio).code.source == bright.read_bytes() and not mistake(studio)


@pytest.mark.parametrize("compiled", [False, True])
def test_a_rule_that_is_saved_twice_with_a_mistake_gives_one_notice_until_it_is_mended(
    studio, small_clip, tmp_path, compiled
):
    good = RULE.replace('"Jumps", False', f'"Jumps", {compiled}')
    (path := tmp_path / "jumps.py").write_text(good, encoding="utf-8")
    studio.show_methods("frame-difference")
    studio.open(small_clip)
    studio.window.rules.load(str(path))
    studio.session.seek(30)
    studio.session.select(20, 20)
    studio.settle()
    for line in (11, 12):
        wrong = good.replace("        step =", "\n" * (line - 11) + "        a = 1 / t\n        step =")
        path.write_text(wrong, encoding="utf-8")
        complains(studio, f"line {line}")
        assert [topic for topic, each in studio.window.notices.notices.items() if each.wrong] == ["rule file"]
    save(studio, path, f"{good}# mended")
    assert not mistake(studio) and not studio.messages()
    studio.assert_panes_are_fresh()


def test_a_file_with_a_mistake_gets_its_pane_once_it_is_mended(studio, small_clip, tmp_path):
    (path := tmp_path / "bright.py").write_text("oops", encoding="utf-8")
    studio.window.rules.load(str(path))
    complains(studio, "line 1: NameError")
    path.write_text(PLUGIN, encoding="utf-8")
    studio.wait(lambda: "bright" in names(studio), 30)


def test_the_version_before_is_kept_through_saves_packs_and_restarts(studio, bright, tmp_path):
    before = studio.shown_mask(1)
    save(studio, bright, DARK)
    studio.answer_notice("Keep the version before")
    studio.settle()
    assert names(studio)[1:] == ["bright-v1", "bright"]
    bright.write_text(DARK + "# again", encoding="utf-8")
    studio.wait(lambda: recipe(studio, 2).code.source == bright.read_bytes(), 30)
    pack_experiment(studio.session.case(), tmp_path / "both.zip")
    studio.window.close()
    for reopen in (restart, lambda later: later.open(tmp_path / "both.zip")):
        pause(300)
        forget_plugins()
        with another_window(studio) as later:
            reopen(later)
            for _ in range(2):
                press(later.dialog(ConsentDialog), "Run it and open")
                later.settle()
            assert (later.shown_mask(1) == before).all() and (later.shown_mask(2) != before).any()


def test_each_system_gets_an_editor_and_never_runs_the_file(started, monkeypatch):
    def no_verb(path, verb):
        raise OSError

    path = Path("a.py")
    for platform in ("win32", "darwin", "linux"):
        assert code_editor.start_editor(path, platform=platform)
    monkeypatch.setattr(os, "startfile", no_verb)
    assert code_editor.start_editor(path, platform="win32") and code_editor.start_editor(path, "Code.app")
    commands = [" ".join(words[:-1]) for words in started]
    assert commands == ["edit", "open -t", "xdg-open", "notepad.exe", "open -a Code.app"]


@pytest.mark.parametrize("name", ["mog2", "zivkovic"])
def test_the_opencv_call_is_copied_with_the_panes_values(studio, name):
    change(studio, panes=(Pane(Recipe.of(name, {"var_threshold": 37})),))
    studio.pick(studio.window.grid.methods[0].menu, "Copy the OpenCV call")
    scope = {"cv2": cv2}
    exec(QApplication.clipboard().text(), scope)
    assert [each.getVarThreshold() for each in scope.values() if hasattr(each, "getVarThreshold")] == [37]


def test_the_copied_opencv_call_has_the_panes_filters(studio):
    recipe = Recipe.of("mog2", {"grey": True, "blur": 1, "median": 5})
    change(studio, panes=(Pane(recipe),))
    studio.pick(studio.window.grid.methods[0].menu, "Copy the OpenCV call")
    names, clip = {"cv2": cv2}, square_clip()
    exec(QApplication.clipboard().text(), names)
    for frame, (_, mask) in zip(clip, mogstudio.masks(clip, recipe), strict=True):
        assert (names["foreground"](frame[..., ::-1].copy()) == mask).all()


@pytest.mark.parametrize(("code", "started"), [(0, True), (3, False)])
def test_a_launcher_that_finds_no_editor_counts_as_a_failure(monkeypatch, tmp_path, code, started):
    monkeypatch.setattr(code_editor, "_LAUNCHERS", [sys.executable])
    monkeypatch.setattr(code_editor, "_LAUNCH_SECONDS", 60)
    assert code_editor._start(sys.executable, "-c", f"raise SystemExit({code})") == started
