"""The lab can be solved, and `compare` leads from each usual mistake to a pixel and frame that show it."""

import re
from dataclasses import replace

import numpy as np
import pytest

import mogstudio
from mogstudio.lessons.answers import check_task
from mogstudio.lessons.file import load_lesson
from mogstudio.lessons.handout import hand_out
from mogstudio.lessons.lab import RULE, start_lab
from mogstudio.methods import plugins, registry

SOLUTION = {
    1: "variance = self.V0**2",
    2: "total = sum(c.weight for c in components)",
    3: "return self.D * sqrt(3 * c.variance)",
    4: "c.mean = (1 - alpha) * c.mean + alpha * x",
    5: "c.variance = (1 - alpha) * c.variance + alpha * spread",
    6: "return c.weight / sqrt(c.variance)",
}
MISTAKES = {
    "σ for σ²": ({1: "variance = self.V0"}, "σ"),
    "σ² for σ in the gate": ({3: "return self.D * sqrt(3) * c.variance"}, "the label"),
    "weights not normalised": ({2: "total = 1.0"}, "the weights"),
    "the wrong order": ({6: "return sqrt(c.variance) / c.weight"}, "the background set"),
}


@pytest.fixture
def lab(tmp_path, monkeypatch):
    monkeypatch.setattr(plugins, "_loaded", {})
    yield start_lab(tmp_path)
    registry.remove("my-mixture")


@pytest.fixture(scope="module")
def clip():
    frames = mogstudio.open_clip("demo:").read(0, 200)[:, 120:230:3, 60:220:3]
    return mogstudio.ArrayClip(np.ascontiguousarray(frames))


def fill_in(lab, lines):
    gaps = r"(?m)^( +)\S.*# GAP (\d):.*$"
    source = re.sub(gaps, lambda gap: gap[1] + lines[int(gap[2])], RULE.read_text(encoding="utf-8"))
    lab.with_name(RULE.name).write_text(source, encoding="utf-8")
    mogstudio.load_plugin(lab.with_name(RULE.name))


def tasks_done(lesson):
    steps = [step.with_newest_code() for step in lesson.steps if step.question]
    small = [replace(step, experiment=step.experiment.with_scope(crop=(80, 130, 80, 90))) for step in steps]
    return [check_task(step, step.experiment).correct for step in small]


def test_the_gaps_start_wrong_and_the_solution_agrees(lab, clip):
    parting = mogstudio.compare(clip, "stauffer-grimson", "my-mixture").parting
    assert parting.frame == 0 and {"σ", "the weights"} <= set(parting.what)
    lesson = load_lesson(lab)
    assert tasks_done(lesson) == [False] * 2
    fill_in(lab, SOLUTION)
    assert mogstudio.compare(clip, "stauffer-grimson", "my-mixture").agree
    assert tasks_done(lesson) == [True] * 2


@pytest.mark.parametrize("mistake", MISTAKES)
def test_a_usual_mistake_is_shown_where_it_first_matters(lab, clip, mistake):
    lines, shown = MISTAKES[mistake]
    fill_in(lab, SOLUTION | lines)
    parting = mogstudio.compare(clip, "stauffer-grimson", "my-mixture").parting
    assert shown in parting.what
    right, wrong = (
        mogstudio.trace(clip, name, *parting.pixel) for name in ("stauffer-grimson", "my-mixture")
    )
    for part in ("foreground", "k", "b"):
        assert np.array_equal(getattr(right, part)[: parting.index], getattr(wrong, part)[: parting.index])


def test_starting_again_keeps_the_students_work_and_a_pack_carries_it(lab, tmp_path):
    rule = lab.with_name(RULE.name)
    rule.write_bytes(work := RULE.read_bytes() + b"# mine\n")
    assert start_lab(tmp_path) == lab and rule.read_bytes() == work
    hand_out(load_lesson(lab), tmp_path / "lab.zip")
    rule.unlink()
    assert (
        load_lesson(tmp_path / "lab.zip").steps[0].experiment.panes[1].recipe.code.source == RULE.read_bytes()
    )
