"""A failure leads to its pixel, and Code shows the update of a rule that sees its neighbours."""

import pickle
from dataclasses import replace

import numpy as np
import pytest
from PyQt6.QtCore import Qt

import mogstudio
from mogstudio import Recipe
from mogstudio.clips.readers.arrays import ArrayClip
from mogstudio.clips.scope import Scope
from mogstudio.clips.scoped import ScopedClip
from mogstudio.common import no_progress
from mogstudio.experiments.experiment import Experiment
from mogstudio.gui.session import SHOW_FAILURE
from mogstudio.gui.view import CODE, CODE_PAGES, LINES
from mogstudio.inspection.comparison import compare_recipes
from mogstudio.methods.guard import PluginError
from mogstudio.replay.stream import Stream
from mogstudio.replay.subset import SubsetRun, gather
from tests.gui.rule_steps import own_plugins, press  # noqa: F401

GOOD = """\
from mogstudio import Colour, Rule

class Pixel:
    last: float

class Fragile(Rule):
    name = "fragile"

    def update(self, pixel: Pixel, x: Colour, t: int) -> bool:
        pixel.last = x.red
        return x.red > 120
"""
BAD = GOOD.replace("= x.red", "= 1 / (x.red - 1)")
FRAMES = np.full((60, 12, 16, 3), 100, np.uint8)
FRAMES[45, 7, 9] = 1
SCOPE = Scope(first=5, crop=(2, 3, 12, 8))


@pytest.fixture
def path(tmp_path):
    return tmp_path / "fragile.py"


def load(path, text):
    path.write_text(text, encoding="utf-8")
    mogstudio.load_plugin(path)


def test_each_way_to_run_a_rule_names_the_source_frame_and_pixel(path):
    load(path, BAD)
    clip, recipe = ScopedClip(ArrayClip(FRAMES), SCOPE), Recipe.of("fragile")
    (subset,) = gather(clip, np.array([[0, 4 * 12 + 7]]), [recipe.params], len(clip), no_progress)
    for run in (
        lambda: list(Stream(clip).run([recipe])),
        lambda: SubsetRun(subset, recipe).advance(len(clip)),
        lambda: mogstudio.trace(clip.clip, recipe, 9, 7, scope=SCOPE),
        lambda: compare_recipes(clip, recipe, recipe),
    ):
        with pytest.raises(PluginError, match=rf"line 10: .*\(9, 7\) in frame 45 of {clip.name}.$") as caught:
            run()
        sent = pickle.loads(pickle.dumps(caught.value))
        assert (str(sent), sent.update, sent.named) == (str(caught.value), ((7, 4), 40), True)
    with pytest.raises(PluginError, match=r"pixel \(9, 7\), after 45 frames"):
        mogstudio.create("fragile").apply_many(FRAMES)


def test_a_compensated_rule_names_no_place(path):
    load(path, GOOD.replace("= x.red", "= 1 / (t - 30)"))
    with pytest.raises(PluginError, match=r"by zero.$"):
        mogstudio.create("fragile", compensate_light=True).apply_many(FRAMES)


def show(studio, method, frames=FRAMES, **more):
    experiment = replace(Experiment(scope=SCOPE, **more), panes=()).with_method(method)
    studio.session.load(ArrayClip(frames), experiment)
    studio.settle()


def assert_shows_the_failure(studio):
    studio.settle()
    session, text = studio.session, studio.window.code.text.toPlainText()
    assert (session.view.workspace, session.view.code) == (CODE, LINES)
    assert (session.snapshot().frame, session.experiment.pixel) == (45, (9, 7))
    assert "1 / (x.red - 1)" in text and "The last line that ran failed" in text


def test_a_failed_pane_leads_to_its_update_and_keeps_the_masks_before(studio, path):
    load(path, BAD)
    show(studio, "fragile", frame=58)
    press(studio.window.grid.methods[0], SHOW_FAILURE)
    assert_shows_the_failure(studio)
    studio.key(Qt.Key.Key_Left)
    studio.settle()
    assert studio.shown_mask(0) is not None and not studio.window.grid.methods[0].to_failure.isVisible()
    assert "frame 44" in studio.window.code.text.toPlainText() and studio.window.inspection.look.verdict


def test_a_failed_save_shows_its_own_lines_while_the_last_good_version_runs(studio, path):
    load(path, GOOD)
    show(studio, "fragile")
    path.write_text(BAD, encoding="utf-8")
    notices = studio.window.notices.notices
    studio.wait(lambda: "rule file" in notices and SHOW_FAILURE in notices["rule file"].actions, 60)
    studio.settle()
    press(studio.window.notices, SHOW_FAILURE)
    assert_shows_the_failure(studio)
    assert studio.shown_mask(0) is not None
    studio.key(Qt.Key.Key_Right)
    studio.settle()
    assert "pixel.last = x.red" in studio.window.code.text.toPlainText()


def test_a_failure_in_a_module_marks_the_line_that_called_it(studio, path):
    path.with_name("shares.py").write_text("def share(level):\n    return 1 / (level - 1)\n")
    load(path, "from shares import share\n" + GOOD.replace("return x.red", "return share(x.red)"))
    show(studio, "fragile", frame=58)
    press(studio.window.grid.methods[0], SHOW_FAILURE)
    studio.settle()
    _, _, under = studio.window.code.text.toPlainText().partition("return share(x.red)")
    assert "The last line that ran failed" in under and "returns" not in under


def test_code_follows_a_rule_that_sees_its_neighbours(studio):
    frames = np.random.default_rng(0).normal(100, 12, FRAMES.shape).astype(np.uint8)
    show(studio, "subsense", frames, pixel=(9, 7), frame=7)
    studio.key(Qt.Key.Key_2)
    studio.settle()
    page = studio.window.code
    assert "Label" in page.text.toPlainText()
    page.tabs.setCurrentIndex(CODE_PAGES.index(LINES))
    for number, key in ((8, Qt.Key.Key_Right), *((each, Qt.Key.Key_Left) for each in (7, 6, 5))):
        studio.key(key)
        studio.settle()
        states = page.states.toPlainText().replace("\xa0", " ")
        assert f"frame {number}: x = {tuple(frames[number, 7, 9].tolist())}" in page.text.toPlainText()
        assert "(1, 0) {}, {}, {}".format(*frames[number, 7, 10]) in states and states.count("samples") < 5
