"""The model that Python users hold: a method with its filters, behind checks on every frame."""

import copy
import operator
from collections.abc import Iterable
from threading import RLock
from typing import Any

import cv2
import numpy as np

from mogstudio.common import Array
from mogstudio.errors import InputError
from mogstudio.methods.filters import Preprocessor
from mogstudio.methods.guard import naming_the_update
from mogstudio.methods.method import Method
from mogstudio.methods.readings import Map, Mixture
from mogstudio.methods.recipe import Recipe
from mogstudio.methods.threads import for_each


def create(method: str, **params: object) -> "Model":
    """A fresh model of the named method. It takes its size from the first frame.

    Args:
        method: A method's name, such as "proposed".
        **params: Values for the method's parameters and the filters. The others keep their defaults.

    Returns:
        A `Model`. Give it frames in order, with `apply` or `apply_many`.
    """
    return Model(Recipe.of(method, params))


class Model:
    """Threads may share one: their calls take turns. It can be pickled if its method's state can."""

    def __init__(self, recipe: Recipe) -> None:
        self.recipe = recipe
        self._method: Method | None = None
        self._preprocess = Preprocessor(recipe.params)
        self._lock = RLock()

    def __getstate__(self) -> dict[str, Any]:
        with self._lock:
            method = self._method.copy() if self._method and self._method.checkpoints else self._method
            return {"recipe": self.recipe, "_method": method, "_preprocess": copy.copy(self._preprocess)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _lock=RLock())

    @property
    def params(self) -> dict[str, object]:
        """Every parameter's value by its name, with the defaults."""
        return dict(self.recipe.params)

    def apply(self, frame: Array) -> Array:
        """Label a frame, then learn it.

        Args:
            frame: An (H, W, 3) RGB or (H, W) grey uint8 image, of the same size as the first.

        Returns:
            The (H, W) uint8 mask, with 255 for foreground and 0 for background.
        """
        with self._lock, naming_the_update(None):
            seen = self._admit(np.asarray(frame)[None])[0]
            raw = self._started.apply(seen)
        return self.recipe.finish(seen, raw)

    def apply_many(self, frames: Array | Iterable[Array]) -> Array:
        """The same as `apply` on each frame, but faster.

        Args:
            frames: An (n, H, W, 3) or (n, H, W) uint8 array, or any iterable of frames.

        Returns:
            The (n, H, W) masks.
        """
        if not isinstance(frames, np.ndarray):
            frames = list(frames)
            if len({np.shape(frame) for frame in frames}) > 1:
                raise InputError("The frames differ in size.")
            if not frames:
                size = (self._method.height, self._method.width) if self._method else (0, 0)
                return np.empty((0, *size), np.uint8)
        frames = np.asarray(frames)
        if frames.ndim == 3 and frames.shape[2] == 3 and (self._method is None or self._method.width != 3):
            raise InputError(
                f"Shape {frames.shape} looks like one RGB frame: use apply, or pass (n, H, W, 3)."
            )
        with self._lock, naming_the_update(None):
            seen = self._admit(frames)
            masks = self._started.apply_many(seen)

        def finish(index: int) -> None:
            raw = masks[index]
            final = self.recipe.finish(seen[index], raw)
            if final is not raw:
                raw[:] = final

        for_each(finish, range(len(masks)))
        return masks

    def mixture(self, x: int, y: int) -> Mixture:
        """The components that a pixel has learnt.

        Args:
            x: The pixel's column, from 0.
            y: Its row, from 0.

        Returns:
            The components' weights, means and spreads, and which of them are background.
        """
        method = self._started
        check_pixel(x, y, method.width, method.height)
        with self._lock:
            return method.mixture(x, y)

    def background(self) -> Array:
        """The likeliest background, (H, W, 3) uint8."""
        with self._lock:
            return self._started.background()

    def maps(self) -> dict[str, Map]:
        """The model's (H, W) maps by name, such as each pixel's number of components."""
        with self._lock:
            return self._started.maps()

    def counters(self) -> dict[str, int]:
        """Events that the method counts, such as how often `K_max` was hit."""
        with self._lock:
            return self._started.counters()

    @property
    def _started(self) -> Method:
        if self._method is None:
            raise InputError("The model has seen no frame yet.")
        return self._method

    def _admit(self, frames: Array) -> Array:
        """Check frames, since kernels check nothing, and return them as the method is to see them."""
        frames = _as_rgb(frames)
        height, width = frames.shape[1:3]
        if self._method is None:
            self._method = self.recipe.start(height, width)
        elif (height, width) != (self._method.height, self._method.width):
            expected = f"{self._method.width}×{self._method.height}"
            raise InputError(f"This frame is {width}×{height}, but the model's frames are {expected}.")
        return self._preprocess(frames)


def check_pixel(x: int, y: int, width: int, height: int) -> None:
    if not (0 <= operator.index(x) < width and 0 <= operator.index(y) < height):
        raise InputError(f"Pixel ({x}, {y}) is outside the {width}×{height} frame.")


def _as_rgb(frames: Array) -> Array:
    if frames.dtype != np.uint8:
        raise InputError(f"Frames must be uint8, not {frames.dtype}: scale them to 0–255 and convert.")
    if frames.ndim < 3 or frames.shape[3:] not in ((), (3,)) or 0 in frames.shape[1:]:
        raise InputError(f"A frame must have shape (H, W, 3) or (H, W), not {frames.shape[1:]}.")
    frames = np.ascontiguousarray(frames)
    if frames.ndim == 4:
        return frames
    colour = np.empty((*frames.shape, 3), np.uint8)
    for grey, frame in zip(frames, colour, strict=True):
        cv2.cvtColor(grey, cv2.COLOR_GRAY2RGB, frame)
    return colour
