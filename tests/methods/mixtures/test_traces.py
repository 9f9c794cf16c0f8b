import re

import numpy as np
import pytest

from mogstudio import Recipe
from tests.methods.mixtures.scenes import SETTINGS, busy_clip

GREY, RED = (100, 100, 100), (200, 100, 100)


def trace(method, colours, start=None, **values):
    recipe = Recipe.of(method, values)
    return recipe.method.trace_pixel(np.array(colours, np.uint8), recipe.params, start)


@pytest.mark.parametrize(("method", "values"), SETTINGS, ids=str)
@pytest.mark.parametrize("clean", [False, True])
def test_a_trace_agrees_with_the_full_run(method, values, clean):
    frames = busy_clip(90, 8, 13, seed=1)
    background = frames[-1] if clean else None
    model = Recipe.of(method, values).start(8, 13, background)
    masks = model.apply_many(frames)
    for y, x in np.ndindex(8, 13):
        found = trace(method, frames[:, y, x], background[y, x] if clean else None, **values)
        assert np.array_equal(found.foreground, masks[:, y, x] > 0)
        for name, part in vars(model.mixture(x, y)).items():
            assert np.array_equal(part, getattr(found.mixture(89), name))
        if (y, x) in ((0, 1), (0, 6)):
            for index, foreground in enumerate(found.foreground):
                why = found.why(index)
                assert why.startswith("Foreground: " if foreground else "Background: ")
                assert not re.search(r"\b(nan|inf)\b|np\.", why + str(found.arithmetic(index)))
                for distance, side, gate in re.findall(
                    r"is (\S+) from its mean, (\w+) the gate of (\S+)", why
                ):
                    assert (float(distance) <= float(gate)) == (side == "within")


def test_a_long_trace_is_whole_across_the_kernels_blocks():
    values = busy_clip(5000, 1, 1)
    found, model = trace("proposed", values[:, 0, 0]), Recipe.of("proposed").start(1, 1)
    for first in range(0, 5000, 683):
        last = first + len(model.apply_many(values[first : first + 683])) - 1
        assert np.array_equal(found.mixture(last).means, model.mixture(0, 0).means)
    assert np.allclose(found.weights.sum(axis=1), 1, atol=1e-5)


def test_a_trace_of_nothing_is_empty():
    assert len(trace("haque", np.empty((0, 3)))) == 0


@pytest.mark.parametrize(
    ("method", "colours", "values", "sentence"),
    [
        ("haque", [GREY], {}, "Background: the first frame only starts the model"),
        ("haque", [GREY, (100, 112, 100)], {}, "green is 12.0 from its mean, within"),
        ("haque", [GREY, RED], {}, "red is 100.0 from its mean, beyond the gate of 30.0 set by 3σ."),
        ("haque", [GREY] * 60 + [RED], {}, "beyond the gate of 15.0 set by S."),
        ("haque", [GREY, RED, RED], {}, "component 2 (rank 2 of 2, weight 0.0099), which is not background"),
        ("haque", [GREY, RED, RED], {}, "sum to 0.99, over T = 0.70."),
        ("haque", [GREY, RED], {"K": 1}, "the outgoing component at (100, 100, 100)"),
        ("stauffer-grimson", [GREY, RED], {}, "100.0 from its mean, beyond the gate of 43.3"),
        ("proposed", [GREY] * 50 + [RED] * 20, {}, "when the episode ends, in 30 frames."),
        ("proposed", [GREY] * 50 + [RED] * 50, {}, "when the episode ends, after this frame."),
        ("proposed", [GREY] * 50 + [RED] * 20, {"freeze_after": 60}, "learning stopped"),
        ("proposed", [GREY] * 50 + [RED] * 51, {}, "is usual here. It matches component 1 of"),
    ],
)
def test_why(method, colours, values, sentence):
    assert sentence in trace(method, colours, **values).why(len(colours) - 1)


def test_the_arithmetic_is_a_hand_calculation():
    found = trace("proposed", [GREY, RED, (110, 100, 100)])
    results = {step.title: step.numbers.rpartition("= ")[2] for step in found.arithmetic(2)}
    assert results["Count (Eq. 3)"] == "2"
    assert results["Rate (Eq. 4)"] == "0.55"
    assert results["Variance (Eq. 5)"] == "(100, 45, 45)"
    assert results["Mean (Eq. 6)"] == "(105.5, 100, 100)"
    assert results["Weight (Eq. 7)"] == "0.91818"
    assert results["Normalise (Eq. 8)"] == "(0.90991, 0.09009)"
    assert results["Background set (Eq. 9)"] == "{1}"


def test_episodes_show_in_a_trace():
    found = trace("proposed", [GREY] * 20 + [RED] + [GREY] * 19, N=10)
    assert np.flatnonzero(found.learning).tolist() == [*range(10), *range(20, 30)]
    assert np.flatnonzero(found.k == 2).tolist() == list(range(20, 29))
    assert found.arithmetic(15)[-1].title == "No update"
    assert found.arithmetic(29)[-1].numbers == "1 of 2 kept, with w = 1"
