"""What a background model has to offer, and what it may."""

import copy
from abc import ABC, abstractmethod
from typing import ClassVar, Self

import numpy as np

from mogstudio.common import Array
from mogstudio.errors import InputError
from mogstudio.methods.parameters import Parameter, Params
from mogstudio.methods.readings import Map, Mixture, Reading, Trace

SHADOW = 50
"""The raw label of a pixel that a method takes for shadow. Final masks count it as background."""


class Method(ABC):
    """One background model over frames of one size. One thread at a time may use an instance.

    Frames arrive checked: contiguous uint8 RGB of the right size, possibly read-only.
    """

    name: ClassVar[str]
    title: ClassVar[str]
    summary: ClassVar[str] = ""
    parameters: ClassVar[tuple[Parameter, ...]] = ()

    pixelwise: ClassVar[bool] = False
    """A pixel's raw labels depend on its own values alone, so any subset of pixels can be replayed."""
    checkpoints: ClassVar[bool] = False
    """`copy` captures the whole state."""
    readable: ClassVar[bool] = False
    """`read`, `background` and `maps` work."""
    marks_shadows: ClassVar[bool] = False
    """Raw masks may hold SHADOW."""
    map_names: ClassVar[tuple[str, ...]] = ()
    """The keys of `maps`."""

    def __init__(self, params: Params, height: int, width: int) -> None:
        self.params = params
        self.height = height
        self.width = width

    @abstractmethod
    def apply(self, frame: Array) -> Array:
        """Label one frame, then learn from it. Returns a new (H, W) uint8 array of 0, 255 or SHADOW."""

    def apply_many(self, frames: Array) -> Array:
        """The same as `apply` on each of (n, H, W, 3) frames."""
        masks = np.empty(frames.shape[:3], np.uint8)
        for index, frame in enumerate(frames):
            masks[index] = self.apply(frame)
        return masks

    def start_from(self, background: Array) -> None:
        """Learn a clean background before the first frame."""
        self.apply(background)

    @classmethod
    def refine(cls, frame: Array, mask: Array, params: Params) -> Array:
        """A stateless step after the model, such as smoothing. It leaves `mask` as it is."""
        return mask

    def copy(self) -> Self:
        return copy.deepcopy(self)

    @property
    def nbytes(self) -> int:
        """The memory that the state takes."""
        return sum(value.nbytes for value in vars(self).values() if isinstance(value, np.ndarray))

    def read(self, x: int, y: int) -> Reading:
        """One pixel's model now, and why the last frame got its raw label there."""
        raise self._unreadable()

    def mixture(self, x: int, y: int) -> Mixture:
        return self.read(x, y).mixture

    def background(self) -> Array:
        """The likeliest background, (H, W, 3) uint8."""
        raise self._unreadable()

    def maps(self) -> dict[str, Map]:
        return {}

    def counters(self) -> dict[str, int]:
        """Events worth showing, by a label in words, such as how often a guard was hit."""
        return {}

    @classmethod
    def trace_pixel(cls, values: Array, params: Params, start: Array | None = None) -> Trace:
        """Replay one pixel of a pixelwise method through its (n, 3) values, after a clean `start` colour."""
        model = cls(params, 1, 1)
        if start is not None:
            model.start_from(start.reshape(1, 1, 3))
        labels, readings = [], []
        for frame in values.reshape(-1, 1, 1, 3):
            labels.append(model.apply(frame)[0, 0])
            readings.append(model.read(0, 0))
        return Trace.of_readings(values, np.array(labels), readings)

    def _unreadable(self) -> InputError:
        return InputError(f"The model of {self.name} can't be read.")
