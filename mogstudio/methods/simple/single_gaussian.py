"""One Gaussian for each pixel, after Wren et al.: a running average that also learns its own threshold."""

import numpy as np

from mogstudio.common import Array
from mogstudio.methods.compiling import kernel
from mogstudio.methods.mixtures.declarations import BASELINE_ALPHA, V0
from mogstudio.methods.parameters import Parameter, Params
from mogstudio.methods.readings import Map, Reading
from mogstudio.methods.simple.tiled import FIRST_FRAME, TiledMethod

_NEGLIGIBLE = np.float32(1e-10)


@kernel
def _step(
    values: Array,
    labels: Array,
    means: Array,
    variances: Array,
    scores: Array,
    alpha: float,
    limit: float,
    floor: float,
) -> None:
    """score = ‖x − μ‖² / 3σ², then μ += α(x − μ) and σ² += α(‖x − μ‖²/3 − σ²), with the old μ."""
    for i in range(len(labels)):
        red = np.float32(values[3 * i]) - means[3 * i]
        green = np.float32(values[3 * i + 1]) - means[3 * i + 1]
        blue = np.float32(values[3 * i + 2]) - means[3 * i + 2]
        square = (red * red + green * green + blue * blue) / np.float32(3)
        variance = variances[i]
        score = square / variance
        scores[i] = score
        labels[i] = 255 if score > limit else 0
        variances[i] = max(floor, variance + alpha * (square - variance))
    for i in range(len(values)):
        mean = means[i] + alpha * (np.float32(values[i]) - means[i])
        means[i] = mean if mean > _NEGLIGIBLE else np.float32(0)  # denormals are slow


class SingleGaussian(TiledMethod):
    name = "single-gaussian"
    reference_rule = "mogstudio.methods.rules.single_gaussian:SingleGaussian"
    title = "Single Gaussian"
    summary = "One running mean and σ for each pixel; foreground beyond D·σ."
    parameters = (
        BASELINE_ALPHA,
        V0,
        Parameter("D", 2.5, 0.5, 10, "Gate", "How many σ from the mean are still background.", "D", "σ"),
        Parameter("sigma_min", 4.0, 0.5, 30, "Smallest σ", "σ never falls below this.", unit="levels"),
    )
    spherical = True
    map_names = ("sigma", "distance")

    def __init__(self, params: Params, height: int, width: int) -> None:
        super().__init__(params, height, width)
        self._means = np.zeros((self._pixels, 3), np.float32)
        self._variances = np.full(self._pixels, params["V0"] ** 2, np.float32)
        self._scores = np.zeros(self._pixels, np.float32)

    def _run(self, values: Array, labels: Array, start: int, stop: int) -> None:
        means = self._means[start:stop].ravel()
        state = means, self._variances[start:stop], self._scores[start:stop]
        numbers = np.array(
            [self.params["alpha"], self.params["D"] ** 2, self.params["sigma_min"] ** 2], np.float32
        )
        for index in range(len(values)):
            tile = values[index, 3 * start : 3 * stop]
            if self._seen + index == 0:
                means[:], labels[index, start:stop] = tile, 0
            else:
                _step(tile, labels[index, start:stop], *state, *numbers)

    def read(self, x: int, y: int) -> Reading:
        pixel, limit = y * self.width + x, self.params["D"]
        score, sigma = self._scores[pixel], float(np.sqrt(self._variances[pixel]))
        label, side = ("Foreground", "beyond") if score > np.float32(limit**2) else ("Background", "within")
        reason = (
            f"{label}: the value was {np.sqrt(score):.2f}σ from the mean, "
            f"{side} the gate of {limit:g}σ, and σ is now {sigma:.1f}."
        )
        # The test is a sphere, and this is its radius: how far one channel may differ alone.
        mixture = self._lone_component(self._means[pixel], sigma, 3**0.5 * limit * sigma, self._seen)
        return Reading(mixture, reason if self._seen > 1 else FIRST_FRAME)

    def background(self) -> Array:
        return self._image(self._means)

    def maps(self) -> dict[str, Map]:
        shape = self.height, self.width
        return {
            "sigma": Map(np.sqrt(self._variances).reshape(shape), 0, 40),
            "distance": Map(np.sqrt(self._scores).reshape(shape), 0, 2 * self.params["D"]),
        }
