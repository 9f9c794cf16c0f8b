"""Camera motion and lighting compensation as optional steps before any method."""

import copy
from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from typing import Any, ClassVar, Self

import cv2
import numpy as np

from mogstudio.common import Array
from mogstudio.methods.compensation.compensator import Compensator, Renewal
from mogstudio.methods.compensation.explanation import NEW_IN_VIEW
from mogstudio.methods.compensation.fixed_view import SETTLING
from mogstudio.methods.compensation.pictures import above, blanked, copy_where, to_frame, to_picture
from mogstudio.methods.guard import PluginError
from mogstudio.methods.method import Method
from mogstudio.methods.parameters import Params
from mogstudio.methods.readings import Map, Reading

_OBJECT = 24
"""A difference of this many grey levels keeps a place out of the estimates of motion and light."""
_BYTES_PER_PIXEL = 18
"""Four pictures, five masks and the gain field."""
_REVISION = 2
"""Of the steps. With them, a method's revision rises whenever theirs does."""
_DAWN = 3.0
"""A new model forgets much, so it is started only for a great gain of light."""
_MOST_UNLEARNT = 0.04
"""The model starts again when this share of the view is new to it."""


class Compensated(Method):
    """Runs another method on compensated frames, and returns its labels to the frame's own view.

    A method can't be asked to move its model. So when the view has moved on, a new model is started from the
    background that the steps keep for themselves: a running median of the compensated frames.
    """

    inner: ClassVar[type[Method]]

    def __init__(self, params: Params, height: int, width: int) -> None:
        super().__init__(params, height, width)
        self._model = self.inner(params, height, width)
        self._compensator: Compensator
        self._reference: Array | None = None
        self._restarts = 0

    def _begin(self, picture: Array) -> None:
        size, params = (self.height, self.width), self.params
        motion, light = params["compensate_motion"], params["compensate_light"]
        self._compensator = Compensator(picture, size, self.ignored, motion, light, _DAWN, median=3)
        self._forget(picture)

    def _forget(self, picture: Array) -> None:
        self._reference = picture.copy()
        self._objects: Array = np.zeros(picture.shape[1:], np.uint8)
        self._learnt = self._compensator.camera.known.copy()

    def start_from(self, background: Array) -> None:
        background = blanked(background, self.ignored)
        self._begin(to_picture(background))
        self._model.start_from(background)

    def apply(self, frame: Array) -> Array:
        picture = to_picture(blanked(frame, self.ignored))
        try:
            if self._reference is None:
                self._begin(picture)
            else:
                picture = self._compensate(picture, self._reference)
            model, camera = self._model, self._compensator.camera
            labels = model.apply(to_frame(picture[:, : model.height, : model.width]))
        except PluginError as error:
            error.update = None  # the model restarts and moves, so its frames and pixels aren't the clip's
            raise
        if self._compensator.in_doubt:
            return np.zeros((self.height, self.width), np.uint8)
        if camera.still:
            return labels
        known = np.zeros(camera.shape, np.uint8)
        known[: model.height, : model.width] = labels
        return camera.values_in_view(known & self._learnt)

    def _compensate(self, picture: Array, reference: Array) -> Array:
        compensator, camera = self._compensator, self._compensator.camera
        renewal: Renewal | None = compensator.follow(picture, reference, self._objects)
        if renewal:
            self._reference = reference = renewal.background
            self._objects = renewal.move.nearest(self._objects) if renewal.move else self._objects
        recorded, picture = picture, compensator.compensate(picture, reference, self._objects)
        compensator.fill_unseen(picture, reference)
        if compensator.revealed is not None:
            copy_where(picture, compensator.revealed, reference)
        difference = (np.maximum(picture, reference) - np.minimum(picture, reference)).max(axis=0)
        self._objects = cv2.medianBlur(above(difference, _OBJECT), 5)
        if compensator.is_lost(recorded, self._objects) or self._is_spoilt(difference):
            compensator.start(recorded)
            self._forget(recorded)
            self._restart(recorded)
            return recorded
        # Following mere noise would let the reference and the estimate of light drift away together.
        moved = difference > _OBJECT // 4
        reference += (picture > reference) & moved
        reference -= (picture < reference) & moved
        if (
            renewal
            or np.count_nonzero(camera.visible & ~self._learnt) > _MOST_UNLEARNT * self.height * self.width
        ):
            self._restart(reference)
        return picture

    def _is_spoilt(self, difference: Array) -> bool:
        """Whether an upheaval has left marks that stay. Another method can't be asked to learn only those."""
        view, camera = self._compensator.view, self._compensator.camera
        if view.age != SETTLING - 1 or (arrivals := view.arrivals()) is None:
            return False
        marks = camera.mask_on_canvas(arrivals) & cv2.medianBlur(above(difference, _OBJECT // 3), 5)
        return cv2.countNonZero(marks) > _MOST_UNLEARNT / 10 * self.height * self.width

    def _restart(self, background: Array) -> None:
        camera = self._compensator.camera
        height, width = camera.shape if camera.recentred else (self.height, self.width)
        self._model = self.inner(self.params, height, width)
        self._model.start_from(to_frame(background[:, :height, :width]))
        self._learnt = camera.known | camera.visible
        self._restarts += 1

    def copy(self) -> Self:
        return copy.deepcopy(self, {id(self._model): self._model.copy()})

    def __reduce__(self) -> tuple[Any, ...]:
        return _blank, (self._model,), vars(self)

    @property
    def nbytes(self) -> int:
        return self._model.nbytes + _BYTES_PER_PIXEL * self._model.height * self._model.width

    def read(self, x: int, y: int) -> Reading:
        if self._reference is None:
            return self._model.read(x, y)
        row, column = self._compensator.camera.locate(x, y)
        reading = self._model.read(min(column, self._model.width - 1), min(row, self._model.height - 1))
        if not self._learnt[row, column]:
            return replace(reading, reason=NEW_IN_VIEW)
        return self._compensator.explain(x, y, reading)

    def background(self) -> Array:
        image = self._model.background()
        return image if self._reference is None else self._compensator.as_recorded(to_picture(image))

    def maps(self) -> dict[str, Map]:
        maps = self._model.maps()
        if self._reference is None:
            return maps
        in_view = self._compensator.camera.values_in_view
        return {name: replace(each, values=in_view(each.values)) for name, each in maps.items()}

    def counters(self) -> dict[str, int]:
        return self._model.counters() | {"Fresh starts, for a new view or far more light": self._restarts}


def _blank(model: Method) -> Method:
    return object.__new__(compensated(type(model)))


@cache
def compensated(method: type[Method]) -> type[Method]:
    """A method that declares all that `method` does, except that its pixels are no longer independent."""
    declared = [
        *Method.__annotations__,
        *(name for name, each in vars(Method).items() if isinstance(each, classmethod)),
    ]
    members = {name: getattr(method, name) for name in declared}
    own: Mapping[str, object] = {
        "inner": method,
        "pixelwise": False,
        "heeds_ignored": True,
        "revision": method.revision + _REVISION - 1,
        "label_parameters": (),
        "reference_rule": "",
    }
    return type(method.__name__, (Compensated,), {**members, **own, "opencv_call": Method.opencv_call})
