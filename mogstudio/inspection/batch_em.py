"""The mixture that batch EM fits to a pixel's values, which the online rules approximate."""

import warnings
from dataclasses import dataclass

import numpy as np

from mogstudio.common import Array, Progress, no_progress

_MOST_COMPONENTS = 6
_MOST_VALUES = 4000
_LEAST_VARIANCE = 1.0
"""Values are whole numbers, so without a floor a component would collapse onto one of them."""


@dataclass(frozen=True, eq=False)
class Fit:
    weights: Array
    means: Array
    covariances: Array
    """(k, 3, 3). Were they diagonal, BIC would spend components on the channels' correlation."""
    count: int
    """How many values it stands for."""


def fit_mixture(values: Array, progress: Progress = no_progress) -> Fit:
    """Fit (n, 3) values with each K in turn, and keep the lowest BIC. Very many values are sampled."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.mixture import GaussianMixture

    # At random and not by steps, which could fall in time with a flicker.
    points = np.random.default_rng(0).permutation(values)[:_MOST_VALUES].astype(float)
    most = min(_MOST_COMPONENTS, len(np.unique(points, axis=0)))
    if most == 1:
        return Fit(np.ones(1), points[:1], _LEAST_VARIANCE * np.eye(3)[None], len(values))
    warnings.filterwarnings("ignore", category=ConvergenceWarning, module="sklearn.mixture")
    fits = []
    for k in range(1, most + 1):
        progress(k - 1, most)
        fits.append(GaussianMixture(k, reg_covar=_LEAST_VARIANCE, random_state=0).fit(points))
    best = min(fits, key=lambda fit: fit.bic(points))
    return Fit(best.weights_, best.means_, best.covariances_, len(values))
