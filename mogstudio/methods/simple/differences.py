"""Three methods that subtract one reference image, and differ only in how they keep it."""

from abc import abstractmethod
from typing import ClassVar

import numpy as np

from mogstudio.common import Array
from mogstudio.methods.compiling import kernel
from mogstudio.methods.mixtures.declarations import BASELINE_ALPHA
from mogstudio.methods.parameters import Params
from mogstudio.methods.readings import Map, Reading, Why
from mogstudio.methods.simple.tiled import FIRST_FRAME, N, S, TiledMethod

_NEGLIGIBLE = np.float32(1e-10)


@kernel
def _subtract(
    values: Array,
    labels: Array,
    totals: Array,
    gaps: Array,
    threshold: float,
    divisor: float,
    gain: float,
    loss: float,
) -> None:
    """Compare values with totals / divisor, then totals += gain × values − loss × totals."""
    for i in range(len(values)):
        value, total = np.float32(values[i]), totals[i]
        gaps[i] = abs(value - total / divisor)
        total += gain * value - loss * total
        totals[i] = total if total > _NEGLIGIBLE else np.float32(0)  # denormals are slow
    for i in range(len(labels)):
        labels[i] = 255 if max(gaps[3 * i], gaps[3 * i + 1], gaps[3 * i + 2]) > threshold else 0


class _Difference(TiledMethod):
    map_names = ("difference",)
    reference: ClassVar[str]

    def __init__(self, params: Params, height: int, width: int) -> None:
        super().__init__(params, height, width)
        # A sum and its count, since a mean kept by steps would round ties with S either way.
        self._totals = np.zeros((self._pixels, 3), np.float32)
        self._gaps = np.zeros((self._pixels, 3), np.float32)

    @abstractmethod
    def _rates(self, seen: int) -> tuple[float, float]:
        """The gain and the loss for the frame that follows `seen` others."""

    def _divisor(self, seen: int) -> int:
        return 1

    def _run(self, values: Array, labels: Array, start: int, stop: int) -> None:
        totals, gaps = self._totals[start:stop].ravel(), self._gaps[start:stop].ravel()
        for index, seen in enumerate(range(self._seen, self._seen + len(values))):
            tile = values[index, 3 * start : 3 * stop]
            if seen == 0:
                totals[:], labels[index, start:stop] = tile, 0
            else:
                numbers = np.array([self.params["S"], self._divisor(seen), *self._rates(seen)], np.float32)
                _subtract(tile, labels[index, start:stop], totals, gaps, *numbers)

    def read(self, x: int, y: int) -> Reading:
        pixel, limit = y * self.width + x, self.params["S"]
        gaps, divisor = self._gaps[pixel], self._divisor(self._seen)
        label, side = ("Foreground", "more") if gaps.max() > np.float32(limit) else ("Background", "no more")
        channel = ("red", "green", "blue")[gaps.argmax()]
        reason = (
            f"{label}: {channel} differs most from {self.reference}, by {gaps.max():.4g}, "
            f"which is {side} than S = {limit:g}."
        )
        return Reading(
            self._lone_component(self._totals[pixel] / divisor, 0, limit, self._seen),
            Why(reason, int(gaps.argmax())) if self._seen > 1 else FIRST_FRAME,
            learning=self._seen <= 1 or self._rates(self._seen - 1)[0] > 0,
        )

    def background(self) -> Array:
        return self._image(self._totals / self._divisor(self._seen))

    def maps(self) -> dict[str, Map]:
        return {"difference": Map(self._gaps.max(axis=1).reshape(self.height, self.width), 0, 100)}


class FrameDifference(_Difference):
    name = "frame-difference"
    reference_rule = "mogstudio.methods.rules.frame_difference:FrameDifference"
    title = "Frame difference"
    summary = "Foreground where the frame differs from the one before."
    parameters = (S,)
    reference = "the previous frame"

    def _rates(self, seen: int) -> tuple[float, float]:
        return 1, 1


class StaticBackground(_Difference):
    name = "static-background"
    reference_rule = "mogstudio.methods.rules.static_background:StaticBackground"
    title = "Static background"
    summary = "Foreground where the frame differs from the mean of the first N frames."
    parameters = (S, N)
    episode_parameter = "N"
    reference = "the static background"

    def __init__(self, params: Params, height: int, width: int) -> None:
        super().__init__(params, height, width)
        self._averaged: int = params["N"]

    def start_from(self, background: Array) -> None:
        self._averaged = 1
        self.apply(background)

    def _rates(self, seen: int) -> tuple[float, float]:
        return float(seen < self._averaged), 0

    def _divisor(self, seen: int) -> int:
        return max(1, min(seen, self._averaged))


class RunningAverage(_Difference):
    name = "running-average"
    reference_rule = "mogstudio.methods.rules.running_average:RunningAverage"
    title = "Running average"
    summary = "Foreground where the frame differs from an exponential average of earlier frames."
    parameters = (S, BASELINE_ALPHA)
    reference = "the running average"

    def _rates(self, seen: int) -> tuple[float, float]:
        return self.params["alpha"], self.params["alpha"]
