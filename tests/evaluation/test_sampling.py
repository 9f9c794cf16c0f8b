from pathlib import Path

import numpy as np
import pytest

import mogstudio
from mogstudio import CleanStart, Recipe, Scope
from mogstudio.clips.scoped import ScopedClip
from mogstudio.evaluation.scores import score_sources, scoring_stream
from mogstudio.evaluation.screening import GridSample, can_screen
from mogstudio.evaluation.slider_curves import obstacle
from tests.footage import square_clip

SCOPE = Scope(ignore=(((20, 10), (34, 10), (34, 30)),), start_from=CleanStart("median"))
RECIPES = [
    Recipe.of("proposed", {"N": 10}),
    Recipe.of("haque", {"temporal": 3, "blur": 1}),
    Recipe.of("proposed", {"N": 10, "th": 3000}),
    Recipe.of("haque", {"S": 5, "T": 0.1}),
]


def test_a_sample_of_every_pixel_gives_the_exact_figures():
    clip = ScopedClip(square_clip(300), SCOPE)
    sample = GridSample(scoring_stream(clip), clip.width * clip.height)
    for estimate, exact in zip(
        sample.score(RECIPES), score_sources(scoring_stream(clip), RECIPES), strict=True
    ):
        assert np.array_equal(estimate.frames, exact.frames)


def test_a_sparse_sample_comes_close():
    clip = ScopedClip(square_clip(), SCOPE)
    (estimate,) = GridSample(scoring_stream(clip), clip.width * clip.height // 4).score(RECIPES[1:2])
    (exact,) = score_sources(scoring_stream(clip), RECIPES[1:2])
    assert estimate.counts.total < exact.counts.total / 3
    assert estimate.counts.f_measure == pytest.approx(exact.counts.f_measure, abs=0.03)


@pytest.mark.parametrize("recipe", [Recipe.of("scene-aware"), Recipe.of("haque", {"median": 3})])
def test_what_needs_neighbours_is_refused(recipe):
    sample = GridSample(scoring_stream(ScopedClip(square_clip(), Scope())), 4800)
    with pytest.raises(ValueError, match="can't score"):
        sample.score([recipe])


OPENING = """
    @classmethod
    def refine(cls, frame, mask, params):
        import cv2
        import numpy as np

        return cv2.morphologyEx(mask, cv2.MORPH_OPEN, np.ones((9, 9), np.uint8))
"""


@pytest.mark.parametrize("refine", ["", OPENING], ids=["inherited", "own"])
@pytest.mark.parametrize("base", ["haque", "proposed"])
def test_every_sampler_refuses_a_rule_with_its_own_last_step(plugin, base, refine):
    source = Path(mogstudio.__file__).with_name("methods").joinpath("rules", f"{base}.py").read_text("utf-8")
    plugin.write_text(source.replace(f'    name = "{base}"\n', f'    name = "mine"\n{refine}\n'), "utf-8")
    mogstudio.load_plugin(plugin)
    recipe = Recipe.of("mine")
    threshold = recipe.parameters["S"]
    assert can_screen(recipe, {"S": threshold}, 60) == (not refine)
    assert bool(obstacle(recipe, threshold)) == bool(refine)


def test_a_search_that_can_turn_on_compensation_isnt_screened():
    recipe = Recipe.of("haque")
    assert not can_screen(recipe, {"compensate_light": recipe.parameters["compensate_light"]}, 60)
