import numpy as np
import pytest

from mogstudio.inspection.batch_em import fit_mixture


def test_bic_finds_two_modes_in_a_long_flicker_whose_noise_is_shared_by_the_channels():
    levels = np.tile([60, 60, 60, 180], 4000) + np.random.default_rng(1).normal(0, 4, 16000)
    fit = fit_mixture(np.rint(levels).astype(np.uint8)[:, None].repeat(3, axis=1))
    order = np.argsort(fit.means[:, 0])
    assert fit.weights[order] == pytest.approx([0.75, 0.25], abs=0.03)
    assert fit.means[order, 0] == pytest.approx([60, 180], abs=0.5)


@pytest.mark.parametrize("count", [1, 30])
def test_a_pixel_that_never_changes_has_one_component(count):
    assert fit_mixture(np.full((count, 3), 77, np.uint8)).means.tolist() == [[77, 77, 77]]
