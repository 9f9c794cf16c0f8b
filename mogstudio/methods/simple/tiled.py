"""What the simple methods share: their sliders, and running a kernel over tiles of pixels."""

from abc import abstractmethod
from dataclasses import replace

import numpy as np

from mogstudio.common import Array
from mogstudio.methods.method import Method
from mogstudio.methods.mixtures import declarations
from mogstudio.methods.parameters import Parameter, Params
from mogstudio.methods.readings import Mixture
from mogstudio.methods.threads import for_each

S = replace(declarations.S, help="A channel must differ by more than this.")
N = Parameter(
    "N",
    50,
    1,
    1000,
    "Learning frames",
    "How many frames the background is learnt from.",
    "N",
    "frames",
    log=True,
    slider="N",
)

FIRST_FRAME = "Background: this is the first frame, so there is nothing to compare it with."

_TILE = 16_384


class TiledMethod(Method):
    """A method whose state is arrays with a row for each pixel, in reading order."""

    pixelwise = checkpoints = readable = any_size = True

    def __init__(self, params: Params, height: int, width: int) -> None:
        super().__init__(params, height, width)
        self._pixels = height * width
        self._seen = 0

    @abstractmethod
    def _run(self, values: Array, labels: Array, start: int, stop: int) -> None:
        """Fill (n, pixels) `labels` from (n, pixels × 3) `values`, for pixels `start` to `stop - 1`."""

    def apply(self, frame: Array) -> Array:
        return self.apply_many(frame[None])[0]

    def apply_many(self, frames: Array) -> Array:
        values = frames.reshape(len(frames), self._pixels * 3)
        values.flags.writeable = False  # one type of array, so one compilation
        labels = np.empty((len(frames), self._pixels), np.uint8)
        for_each(
            lambda start: self._run(values, labels, start, min(start + _TILE, self._pixels)),
            range(0, self._pixels, _TILE),
        )
        self._seen += len(frames)
        return labels.reshape(frames.shape[:3])

    def _image(self, colours: Array) -> Array:
        return np.rint(colours).astype(np.uint8).reshape(self.height, self.width, 3)

    def _lone_component(self, mean: Array, sigma: float, gate: float, count: int) -> Mixture:
        return Mixture(
            weights=np.ones(1),
            means=mean[None].astype(float),
            sigmas=np.full((1, 3), sigma, float),
            gates=np.full((1, 3), gate, float),
            counts=np.array([count]),
            born=np.zeros(1, int),
            in_background=np.ones(1, bool),
        )
