from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mogstudio.clips.scope import Scope
from mogstudio.errors import InputError
from mogstudio.experiments.experiment import Experiment
from mogstudio.inspection.inspector_state import CHANNELS, PLOTS, TABS, InspectorState
from mogstudio.lessons.file import is_lesson, load_lesson, save_lesson
from mogstudio.lessons.lesson import Lesson, LessonStep, Question

HEAD = 'version = 1\ntitle = "Dusk"\nclip = "demo:shadows"\npixel = [3, 4]\n'
WORDS = st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0"), max_size=30)
EXPERIMENTS = st.builds(
    lambda clip, frame, pixel, s, step: Experiment(
        clip, frame=frame, pixel=pixel, scope=Scope(step=step)
    ).with_slider("S", s),
    st.sampled_from(["demo:", "demo:shadows"]),
    st.none() | st.integers(0, 2),
    st.none() | st.just((1, 2)),
    st.sampled_from([15, 8]),
    st.integers(1, 2),
)
STEPS = st.builds(
    LessonStep,
    EXPERIMENTS,
    WORDS,
    WORDS,
    st.none() | st.integers(0, 2),
    st.builds(
        InspectorState,
        st.sampled_from(list(TABS)),
        st.sampled_from(["", *PLOTS]),
        st.sampled_from(CHANNELS),
        st.sampled_from(["", "1 (2, 3, 4)"]),
        st.integers(0, 2),
    ),
    st.floats(1, 50),
    st.none() | st.just((5, 6)),
    st.sampled_from([None, (), ("original", "methods")]),
    st.sampled_from([None, (), ("T",)]),
    st.sampled_from(
        [
            None,
            Question("How long?", "frames", 2, (("N", 20),), 1, explanation="So."),
            Question("Raise F.", "F", at_least=0, at_most=0.9),
            Question("Hide it.", "label", becomes="background"),
        ]
    ),
)


def read(tmp_path, text, encoding="utf-8"):
    (tmp_path / "a.lesson.toml").write_bytes(text.encode(encoding))
    return load_lesson(tmp_path / "a.lesson.toml")


@given(st.lists(STEPS, min_size=1, max_size=4))
def test_a_saved_lesson_opens_the_same(tmp_path_factory, steps):
    path, lesson = tmp_path_factory.mktemp("lesson") / "a.lesson.toml", Lesson("α & <b>", tuple(steps))
    save_lesson(lesson, path)
    assert load_lesson(path) == lesson


def test_a_step_starts_from_the_top_and_not_from_the_step_before(tmp_path):
    steps = (
        '[[step]]\npixel = [9, 9]\nview = "errors"\nsliders = { S = 8, baseline-alpha = 0.05 }\n[[step]]\n'
    )
    first, second = read(tmp_path, (HEAD + steps).replace("\n", "\r\n"), "utf-8-sig").steps
    assert second.experiment == Experiment("demo:shadows", pixel=(3, 4))
    assert first.experiment.pixel == (9, 9)
    assert [pane.recipe.changes for pane in first.experiment.panes] == [
        {"alpha": 0.05},
        {"alpha": 0.05, "S": 8},
        {"S": 8},
    ]
    assert {pane.view for pane in first.experiment.panes} == {"errors"}


def test_a_lesson_travels_with_its_clip(tmp_path):
    step = LessonStep(Experiment(str(tmp_path / "mine" / "class.mkv")))
    save_lesson(Lesson("Class", (step,)), tmp_path / "mine" / "a.lesson.toml")
    (tmp_path / "mine").rename(tmp_path / "theirs")
    moved = replace(step, experiment=Experiment(str(tmp_path / "theirs" / "class.mkv")))
    assert load_lesson(tmp_path / "theirs" / "a.lesson.toml").steps == (moved,)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEAD, r"each under \[\[step\]\]"),
        (HEAD + "[step]\n", "step: Expected a list"),
        (HEAD + "[[step]]\n" * 201, "1 to 200 steps"),
        (HEAD.replace("1", "9") + "[[step]]", "version 9"),
        (HEAD.replace("[3, 4]", "3") + "[[step]]", r"toml: pixel: Expected \[x, y\]"),
        ("[[step]]", "step 1: The key clip is missing"),
        (HEAD + "[[step]]\n[[step]]\ntxet = ''", "step 2: Unknown key 'txet'. Did you mean 'text'"),
        (HEAD + "[[step]]\ntext = 3", "step 1: text: Expected text"),
        (HEAD + "[[step]]\ntab = 'plots'", "tab must be one of overview, now"),
        (HEAD + "[[step]]\npractice = '1 x'", "practice: “x” is neither"),
        (HEAD + "[[step]]\nquestion = { text = 'Why?' }", "needs text and a measure"),
        (HEAD + "[[step]]\nquestion = { text = '?', measure = 'label', at_most = 1 }", "goal is becomes"),
        (HEAD + "[[step]]\ninspect = 4", "inspect must be a whole number from 1 to 3"),
        (HEAD + "[[step]]\nsliders = { alfa = 1 }", "sliders: Unknown slider 'alfa'. Did you mean 'alpha'"),
        (HEAD + "[[step]]\nsliders = { T = 7 }", "sliders: T must be a number from 0 to 1"),
    ],
)
def test_errors_name_the_key_and_what_was_expected(tmp_path, text, message):
    with pytest.raises(InputError, match=message) as raised:
        read(tmp_path, text)
    assert str(raised.value).startswith("a.lesson.toml")


def test_which_names_are_lessons():
    assert all(
        map(is_lesson, ["a.lesson.toml", "A.LESSON.TOML", "a.lesson (1).toml", "a.lesson - Copy.toml"])
    )
    assert not any(map(is_lesson, ["a.toml", "lesson.toml", "a.lesson/b.toml", "a.lessons-learnt.toml"]))


def test_the_manuals_example_opens(tmp_path):
    page = (Path(__file__).parents[2] / "docs" / "teaching.md").read_text(encoding="utf-8")
    _, slower = read(tmp_path, page.split("```toml")[1].split("```")[0]).steps
    assert (slower.experiment.frame, slower.experiment.slider_value("baseline-alpha")) == (200, 0.002)
