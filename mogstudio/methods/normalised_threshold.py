"""The normalised threshold: a difference from a running average, judged against the whole frame's."""

import cv2
import numpy as np

from mogstudio.common import Array
from mogstudio.methods.method import Method
from mogstudio.methods.mixtures.declarations import BASELINE_ALPHA
from mogstudio.methods.parameters import Parameter, Params
from mogstudio.methods.readings import Map, Mixture, Reading

_LIFT = 256
"""Added to the average, so that it never decays to a denormal number, which is slow."""


class NormalisedThreshold(Method):
    """Foreground where |d − μ_d| / σ_d is over a threshold in some channel, with d = frame − background."""

    name = "normalised-threshold"
    title = "Normalised threshold"
    summary = "Foreground where the difference from a running average stands out from the whole frame's."
    parameters = (
        Parameter("D", 3.0, 0.5, 10, "Threshold", "How many σ_d from the mean difference.", "D", "σ"),
        BASELINE_ALPHA,
        Parameter(
            "sigma_min", 4.0, 0.1, 30, "Least spread", "The floor on σ_d.", "σ_min", "levels", log=True
        ),
    )
    checkpoints = readable = any_size = True
    map_names = ("distance",)

    def __init__(self, params: Params, height: int, width: int) -> None:
        super().__init__(params, height, width)
        self._seen = 0
        self._average: Array = np.full((height, width, 3), _LIFT, np.float32)
        self._difference: Array = np.zeros((height, width, 3), np.int16)
        self._shift: Array = np.zeros(3)
        self._spread: Array = np.ones(3)

    def apply(self, frame: Array) -> Array:
        lifted = np.add(frame, _LIFT, dtype=np.float32)
        if not self._seen:
            self._average = lifted.copy()
        self._seen += 1
        change = lifted - self._average
        # Whole levels, so that the sums are exact and the mask is the same on any machine.
        self._difference = np.rint(change).astype(np.int16)
        self._shift, spread = (each.ravel().round(6) for each in cv2.meanStdDev(self._difference))
        self._spread = np.maximum(spread, self.params["sigma_min"])
        change *= np.float32(self.params["alpha"])
        self._average += change
        reach = self.params["D"] * self._spread
        inside = cv2.inRange(self._difference, np.ceil(self._shift - reach), np.floor(self._shift + reach))
        return cv2.bitwise_not(inside)

    def read(self, x: int, y: int) -> Reading:
        limit, scores = self.params["D"], np.abs(self._difference[y, x] - self._shift) / self._spread
        worst = scores.argmax()
        verdict = (
            "Foreground: it has changed much more than the rest of the frame."
            if scores[worst] > limit
            else "Background: its change is like that of the rest of the frame."
        )
        numbers = (
            f"In {('red', 'green', 'blue')[worst]} d = {self._difference[y, x, worst]}, against "
            f"μ_d = {self._shift[worst]:.1f} and σ_d = {self._spread[worst]:.1f}: "
            f"{scores[worst]:.2f}σ, with a threshold of {limit:g}σ."
        )
        mean, spread, one = self._average[y, x][None] - _LIFT, self._spread[None], np.ones(1, int)
        mixture = Mixture(np.ones(1), mean, spread, limit * spread, self._seen * one, 0 * one, one > 0)
        return Reading(mixture, f"{verdict} {numbers}")

    def background(self) -> Array:
        return np.rint(self._average - _LIFT).astype(np.uint8)

    def maps(self) -> dict[str, Map]:
        scores = (np.abs(self._difference - self._shift) / self._spread).max(axis=2)
        return {"distance": Map(scores, 0, 2 * self.params["D"])}
