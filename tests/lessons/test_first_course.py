"""What each step of the first course says and asks, checked against the engine."""

import re
from dataclasses import replace

import numpy as np
import pytest

from mogstudio.errors import InputError
from mogstudio.lessons.answers import StepResult, asked_view, check_prediction, check_task
from mogstudio.lessons.file import FIRST_COURSE, load_lesson

STEPS = {step.title: step for step in load_lesson(FIRST_COURSE).steps}
PREDICTIONS = {
    "Their histogram": ("103", "120"),
    "Why it fails": ("background", "foreground"),
    "When one Gaussian is not enough": ("background", "foreground"),
    "The mixture": ("foreground", "background"),
    "One update by hand": ("101", "105"),
    "A new component": ("0,9", "0.8"),
    "Episodes": ("20", "50"),
}
TASKS = {
    "A mean": ("baseline-alpha", 0.1, [0.005]),
    "Weights and T": ("T", 0.4, [0.9]),
    "When an object stops": ("baseline-alpha", 0.001, [0.005]),
    "Haque's S": ("S", 8, [2, 15]),
    "Smoothing": ("th", 1000, [1]),
}
FIRST_USES = {
    "x": "value x",
    "S": "threshold S",
    "μ": "mean μ",
    "α": "learning rate α",
    "σ": "standard deviation σ",
    "w": "weight w",
    "Σ": "sum Σ",
    "T": "background share T",
    "B": "background set B",
    "F": "F-measure F",
    "D": "reaches D",
    "K_j": "number of components, K_j",
    "th": "smoothing threshold th",
}


def result(title, asked=False):
    step = STEPS[title]
    return StepResult(asked_view(step, step.question) if asked else step)


def truth_at(at, title):
    x, y = STEPS[title].experiment.pixel
    return at.clip.truth(at.index)[y, x]


def test_every_question_is_tested():
    assert {title for title, step in STEPS.items() if step.question} == {*PREDICTIONS, *TASKS}


@pytest.mark.parametrize("title", PREDICTIONS)
def test_a_prediction_accepts_only_the_right_answer(title):
    right, wrong = (check_prediction(STEPS[title], given) for given in PREDICTIONS[title])
    assert right.correct and not wrong.correct
    assert wrong.text.removeprefix("Not correct.") == right.text.removeprefix("Correct.")


@pytest.mark.parametrize("title", TASKS)
def test_a_task_starts_undone_and_can_be_done_with_the_slider_in_sight(title):
    step, (slider, right, wrongs) = STEPS[title], TASKS[title]
    assert step.show_sliders == (slider,)
    assert not check_task(step, step.experiment).correct
    elsewhere = replace(step.experiment, frame=3, pixel=(1, 1))
    assert check_task(step, elsewhere.with_slider(slider, right)).correct
    assert not any(check_task(step, step.experiment.with_slider(slider, each)).correct for each in wrongs)


def test_answers_that_cannot_be_checked_say_why():
    with pytest.raises(InputError, match="Type a number"):
        check_prediction(STEPS["Episodes"], "twenty")
    with pytest.raises(InputError, match="Running average"):
        check_task(STEPS["A mean"], STEPS["Smoothing"].experiment)


@pytest.mark.parametrize("symbol", FIRST_USES)
def test_a_symbol_is_named_where_it_is_first_used(symbol):
    text = " ".join(f"{step.text} {step.question.text if step.question else ''}" for step in STEPS.values())
    first, words = re.search(rf"(?<![A-Za-z_-]){symbol}(?![A-Za-z_-])", text), FIRST_USES[symbol]
    assert text[: first.end()].endswith(words)


def test_sentences_are_short():
    for step in STEPS.values():
        assert max(len(each.split()) for each in re.split(r"[.:]\s", step.text)) <= 24, step.title


def test_the_values_are_steady_until_someone_passes():
    at = result("One pixel's values")
    covered = np.array([at.clip.truth(index)[139, 151] > 0 for index in range(len(at.clip))])
    red = at.trace.values[:, 0]
    assert red[~covered].std() < 4 and red[covered].std() > 30 and 0 < covered.mean() < 0.1


def test_the_simple_methods_find_and_miss_what_the_steps_say():
    for title in ("Frame differencing", "A mean", "One Gaussian and its gate"):
        assert result(title).label == "foreground" and truth_at(result(title), title) == 255
    for title in ("Why it fails", "When one Gaussian is not enough"):
        assert truth_at(result(title, asked=True), title) == 255
    assert truth_at(result("Why it fails"), "Why it fails") == 255


def test_the_mixture_finds_the_person_that_one_gaussian_misses_in_the_same_frame():
    lone, mixed = (result(title, asked=True) for title in ("When one Gaussian is not enough", "The mixture"))
    assert lone.index == mixed.index and truth_at(mixed, "The mixture") == 255
    assert (lone.label, mixed.label) == ("background", "foreground")
    assert mixed.trace.values[mixed.index, 0] == 118
    assert mixed.counts.f_measure > lone.counts.f_measure + 0.05
    assert np.abs(lone.trace.values[: lone.index, 0] - 118.0).min() > 15


def test_a_weight_is_the_share_of_the_values():
    at = result("The mixture")
    bright = (at.trace.values[: at.index, 0] > 118).mean()
    assert at.trace.mixture(at.index - 1).weights == pytest.approx([bright, 1 - bright], abs=0.06)


def test_the_practice_pixel_starts_as_stated():
    assert "The mean is 101." in check_prediction(STEPS["One update by hand"], "1").text
    first = result("One update by hand").trace.mixture(0)
    assert (first.means[0, 0], first.sigmas[0, 0]) == (100, 10)
    assert result("A new component", asked=True).label == "foreground"


def test_the_later_steps_show_what_they_point_at():
    screen = result("Weights and T")
    assert screen.trace.k[screen.index - 1] == 3 and screen.label == "background"
    assert 0 < result("When an object stops").foreground_run < 50
    assert result("Haque's S").label == "foreground" and result("Haque's S").counts.fp > 400
    leaves = result("A free number of components")
    assert leaves.trace.k[leaves.index - 1] > 3
    assert result("Episodes").mask.mean() > 0.95 * 255
    assert result("Smoothing").label == "background" and truth_at(result("Smoothing"), "Smoothing") == 255
