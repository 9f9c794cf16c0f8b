"""The lab can be solved, and each mistake leads to a message about its own gap."""

import json
import re

import numpy as np
import pytest

import mogstudio
from mogstudio.cli import main
from mogstudio.lessons.answers import check_task
from mogstudio.lessons.file import load_lesson
from mogstudio.lessons.handout import hand_out
from mogstudio.lessons.lab import RULE, start_lab
from mogstudio.lessons.lab.marking import mistakes_in

SOLUTION = {
    1: "variance = self.V0**2",
    2: "total = sum(c.weight for c in components)",
    3: "return self.D * sqrt(3 * c.variance)",
    4: "c.mean = (1 - alpha) * c.mean + alpha * x",
    5: "c.variance = (1 - alpha) * c.variance + alpha * spread",
    6: "return c.weight / sqrt(c.variance)",
}
MISTAKES = [
    *((gap, None) for gap in SOLUTION),
    (1, "variance = self.V0"),
    (1, "variance = 100.0"),
    (2, "total = float(len(components))"),
    (3, "return self.D * sqrt(3) * c.variance"),
    (3, "return self.D * sqrt(c.variance)"),
    (4, "c.mean = alpha * c.mean + (1 - alpha) * x"),
    (5, "c.variance = (1 - alpha) * c.variance + alpha * spread**2"),
    (5, "pass"),
    (6, "return c.weight"),
    (6, "return c.weight / c.variance"),
    (6, "return sqrt(c.variance) / c.weight"),
]
"""None leaves the gap as it was handed out."""


@pytest.fixture
def lab(tmp_path):
    return start_lab(tmp_path)


@pytest.fixture(scope="module")
def clip():
    frames = mogstudio.open_clip("demo:").read(0, 200)[:, 120:230:3, 60:220:3]
    return mogstudio.ArrayClip(np.ascontiguousarray(frames))


def fill_in(lab, lines):
    gaps = r"(?m)^( +)\S.*# GAP (\d):.*$"
    source = re.sub(
        gaps,
        lambda gap: gap[1] + line if (line := lines[int(gap[2])]) else gap[0],
        RULE.read_text(encoding="utf-8"),
    )
    lab.with_name(RULE.name).write_text(source, encoding="utf-8")
    mogstudio.load_plugin(lab.with_name(RULE.name))


def feedback(lesson):
    steps = [step.with_newest_code() for step in lesson.steps if step.question]
    return [check_task(step, step.experiment) for step in steps]


def test_the_gaps_start_wrong_and_the_solution_agrees(lab, clip):
    lesson = load_lesson(lab)
    assert list(mistakes_in(lab.with_name(RULE.name))) == list(SOLUTION)
    assert not any(each.correct for each in feedback(lesson))
    fill_in(lab, SOLUTION)
    assert mogstudio.compare(clip, "stauffer-grimson", "my-mixture").agree
    assert all(each.correct for each in feedback(lesson))


@pytest.mark.parametrize(("gap", "line"), MISTAKES)
def test_a_mistake_leads_to_its_own_gap_alone(lab, gap, line):
    fill_in(lab, SOLUTION | {gap: line})
    assert list(mistakes_in(lab.with_name(RULE.name))) == [gap]
    last = feedback(load_lesson(lab))[-1]
    assert not last.correct and last.text.startswith(f"Not yet. GAP {gap}: ")


@pytest.mark.parametrize(
    ("gap", "line", "cause"),
    [
        (3, "return self.D * sqrt(3) * c.variance", "the gates"),
        (6, None, "the order of the components"),
        (6, "return c.weight", "the order of the components"),
        (6, "return sqrt(c.variance) / c.weight", "the order of the components"),
    ],
)
def test_compare_names_the_cause_first(lab, clip, gap, line, cause):
    fill_in(lab, SOLUTION | {gap: line})
    assert mogstudio.compare(clip, "stauffer-grimson", "my-mixture").parting.what[0] == cause


def test_a_trace_has_the_students_own_order(lab, clip):
    fill_in(lab, SOLUTION | {6: "return -c.weight"})
    trace = mogstudio.trace(clip, "my-mixture", 8, 30)
    assert trace.k[160] == 3 and (np.diff(trace.mixture(160).weights[trace.order(160)]) > 0).all()


def test_what_is_handed_out_holds_no_answer(lab):
    text = RULE.read_text(encoding="utf-8")
    assert not re.search(r"GAP \d:.*[√·←/]", text)
    assert {pane.recipe.name for step in load_lesson(lab).steps for pane in step.experiment.panes} == {
        "my-mixture"
    }


def test_mark_takes_a_folder_of_files_with_one_name(lab, tmp_path, capsys):
    rule = lab.with_name(RULE.name)
    for name, lines in (("a", SOLUTION), ("b", SOLUTION | {1: None, 5: None})):
        fill_in(lab, lines)
        (tmp_path / "in" / name).mkdir(parents=True)
        (tmp_path / "in" / name / RULE.name).write_bytes(rule.read_bytes())
    right = (tmp_path / "in/a" / RULE.name).read_text(encoding="utf-8")
    (tmp_path / "in/c.py").write_text(right.replace("ahead <= self.T", "ahead >= self.T"), encoding="utf-8")
    (tmp_path / "in/d.py").write_text(right.replace("def rank(", "def rank"), encoding="utf-8")
    assert main(["mark", str(tmp_path / "in"), "--json"]) == 3
    a, b, c, d = (row["mistakes"] for row in json.loads(capsys.readouterr().out))
    assert a == [] and [each[:5] for each in b] == ["GAP 1", "GAP 5"]
    assert "another line" in c[0] and "line" in d[0] and "SyntaxError" in d[0]
    assert main(["mark", str(tmp_path / "in/a")]) == 0


def test_mark_finds_files_as_students_send_them(lab, tmp_path, capsys):
    fill_in(lab, SOLUTION)
    (tmp_path / "in/__MACOSX").mkdir(parents=True)
    for name in ("A.PY", "b.py.txt", "notes.txt", "__MACOSX/._A.py"):
        (tmp_path / "in" / name).write_bytes(lab.with_name(RULE.name).read_bytes())
    assert main(["mark", str(tmp_path / "in")]) == 0
    assert capsys.readouterr().out.endswith("All right: 2 of 2 files.\n")


def test_check_is_about_the_saved_file_and_not_the_last_that_ran(lab):
    lesson, rule = load_lesson(lab), lab.with_name(RULE.name)
    fill_in(lab, SOLUTION)
    rule.write_bytes(rule.read_bytes().replace(b"def rank(", b"def rank"))
    assert all(not each.correct and "SyntaxError" in each.text for each in feedback(lesson))


def test_the_numbers_of_a_wrong_order_show_that_it_is_wrong(lab):
    fill_in(lab, SOLUTION | {6: "return c.weight / c.variance"})
    text = mistakes_in(lab.with_name(RULE.name))[6]
    ranks = [float(w) / float(sigma) for w, sigma in re.findall(r"w = ([\d.]+) with σ = (\d+\.?\d*)", text)]
    later, earlier = map(int, re.findall(r"umber (\d)", text))
    assert ranks[later - 1] > ranks[earlier - 1] and later > earlier


def test_starting_again_keeps_the_students_work_and_a_pack_carries_it(lab, tmp_path):
    rule = lab.with_name(RULE.name)
    lesson = load_lesson(lab)
    rule.write_bytes(work := RULE.read_bytes() + b"# mine\n")
    assert start_lab(tmp_path) == lab and rule.read_bytes() == work
    mogstudio.load_plugin(rule)
    hand_out(lesson, tmp_path / "lab.zip")
    rule.unlink()
    assert load_lesson(tmp_path / "lab.zip").steps[0].experiment.panes[0].recipe.code.source == work
