import cv2
import numpy as np
import pytest

import mogstudio
from mogstudio import ArrayClip, Recipe, Scope
from mogstudio.experiments.experiment import ClipSetup
from mogstudio.publishing.snippets import as_opencv
from tests.footage import square_scene

STEPS = {"grey": True, "blur": 1.5, "temporal": 3, "median": 4, "opening": 3, "closing": 6, "min_blob": 30}


@pytest.mark.parametrize("values", [{}, *({name: value} for name, value in STEPS.items()), STEPS], ids=str)
@pytest.mark.parametrize("name", ["mog2", "knn"])
def test_the_code_gives_the_panes_masks(name, values):
    frames, _ = square_scene()
    frames[20:, 36:, :20] = 0.7 * frames[20:, 36:, :20]  # a shadow
    recipe, names = Recipe.of(name, values), {}
    exec(as_opencv(recipe, ClipSetup()), names)
    found = [names["foreground"](cv2.cvtColor(frame, cv2.COLOR_RGB2BGR)) for frame in frames]
    expected = [mask for _, mask in mogstudio.masks(ArrayClip(frames), recipe)]
    assert np.any(expected[10:]) and np.array_equal(found, expected)


def test_the_code_says_what_it_leaves_out():
    assert "50 % size" in as_opencv(Recipe.of("mog2"), ClipSetup(scope=Scope(scale=0.5)))
    assert not as_opencv(Recipe.of("mog2", {"compensate_light": True}), ClipSetup())
    assert not as_opencv(Recipe.of("haque"), ClipSetup())
