"""Both compensations in order: register the frame, then estimate the light."""

from typing import NamedTuple

import cv2
import numpy as np

from mogstudio.common import Array
from mogstudio.methods.compensation.camera import CameraMotion, CanvasMove
from mogstudio.methods.compensation.cells import CELL, CLIPPED, cells_within
from mogstudio.methods.compensation.explanation import explain
from mogstudio.methods.compensation.fixed_view import PATIENCE, SETTLED, SETTLING, FixedView
from mogstudio.methods.compensation.light import Light
from mogstudio.methods.compensation.pictures import Size, copy_where, to_frame
from mogstudio.methods.readings import Reading

_FEW_CLIPPED = 0.05
_MOSTLY_CHANGED, _NIGHT = 0.6, 4.0
"""The background is lost if this share is foreground, or less under more light, or under this much more."""
_OVEREXPOSED = 0.25
"""A frame with this share clipped is a poor start, and the exposure will probably come back."""


class Renewal(NamedTuple):
    background: Array
    """Relit, and on the new canvas."""
    move: CanvasMove | None


class Cells(NamedTuple):
    """Which cells of the canvas can tell of the last frame's light and noise."""

    valid: Array
    """Both the frame and the background show them."""
    free: Array
    """Valid, and not under an object of the frame before."""
    trusted: Array
    """They look like the background."""


class Compensator:
    """For each frame after the `first`, call `follow`, carry out any renewal, `compensate`, and `is_lost`.

    Pictures are RGB. `background` and `objects`, the last frame's foreground, lie on the canvas. A
    background has too few levels once the light is `dawn` times brighter, unless that would clip it. The
    gains pass through a `median` filter of 3 or 5 cells: the wider one leaves objects' shadows alone.
    """

    def __init__(
        self,
        first: Array,
        size: Size,
        ignored: Array | None,
        motion: bool,
        light: bool,
        dawn: float,
        median: int,
    ) -> None:
        self._size, self._motion, self._light, self._dawn, self._median = size, motion, light, dawn, median
        hidden = np.full(first.shape[1:], 255, np.uint8)
        hidden[: size[0], : size[1]] = 0 if ignored is None else ignored * np.uint8(255)
        self.view = FixedView(first[1], size, hidden)
        self.start(first)

    def start(self, picture: Array) -> None:
        """Take this picture's view and light for the background's."""
        self._first = self._recorded = self._compensated = picture
        self.camera = CameraMotion(self._size, self.view.hidden)
        self.light = Light(self.camera.shape, self._median)
        valid = cells_within(self.camera.visible)
        self.cells = Cells(valid, valid, valid)
        self.revealed: Array | None = None
        """The pixels that the last frame was the first to show, if there are any."""
        self._changed_frames = 0

    def follow(self, picture: Array, background: Array, objects: Array) -> Renewal | None:
        """Register the picture. The background is renewed if the canvas moves, or if it was too dark."""
        view = self.view
        view.observe(picture[1], is_scene=not self._changed_frames)
        move = None
        if self._motion and view.camera_may_move:
            move = self.camera.follow(picture, background, self._recorded, objects)
            if self.camera.step is not None:
                view.check(self.camera.step)
        gain = self.light.overall.min()
        # Light that has come to stay, with edges too hard to undo, is better learnt.
        stays = view.upheaval and view.age == SETTLED and self.light.uneven
        brightens = (gain > self._dawn or stays) and (
            background[:, ::8, ::8] * gain > 255
        ).mean() < _FEW_CLIPPED
        if not move and not brightens:
            return None
        # What overexposure clips can't be brought back, so that gain stays with the light.
        withheld = 1 if brightens else np.maximum(self.light.overall, 1)
        background = self.light.apply(background, withheld)
        self.light = Light(self.camera.shape, self._median, withheld)
        return Renewal(move.interpolated(background) if move else background, move)

    def compensate(self, picture: Array, background: Array, objects: Array) -> Array:
        """The picture on the canvas and in the background's light. It is undefined outside the view."""
        camera = self.camera
        self._recorded = picture = camera.to_canvas(picture, self.view.hidden)
        shared = camera.visible if camera.still else camera.visible & camera.known
        valid, self.revealed = cells_within(shared), None
        trusted = free = valid & cells_within(~objects)
        if self._light:
            sudden = camera.still and 0 < self.view.upheaval < SETTLING
            trusted = self.light.estimate(picture, background, valid, free, sudden)
            picture = self.light.undo(picture, background)
        self.cells = Cells(valid, free, trusted)
        if not camera.still and cv2.countNonZero(revealed := np.bitwise_xor(camera.visible, shared)):
            self.revealed = revealed
        self._compensated = picture
        return picture

    def is_lost(self, picture: Array, objects: Array) -> bool:
        """Whether to `start` again: after a cut, light that can't be undone, or a wrong guess of motion."""
        view, gain = self.view, max(self.light.overall[1], 1)
        if not (view.camera_may_move or self.camera.still):
            return True
        changed = cv2.countNonZero(objects) * gain >= _MOSTLY_CHANGED * cv2.countNonZero(self.camera.visible)
        if not changed and gain < _NIGHT:
            self._changed_frames = 0
            return False
        steady = view.age >= SETTLED
        self._changed_frames += steady or not view.untouched
        readable = (picture[1, ::CELL, ::CELL] >= CLIPPED).mean() < _OVEREXPOSED
        return (steady and readable and not view.untouched) or self._changed_frames >= PATIENCE

    @property
    def in_doubt(self) -> bool:
        """Whether the last frame's foreground is more likely the start of a new scene."""
        return self._changed_frames > 0 and 0 < self.view.upheaval <= SETTLED

    def fill_unseen(self, picture: Array, background: Array) -> None:
        """Where the frame doesn't cover the canvas. Filter first, or the background leaks into the view."""
        if not self.camera.still or self.view.hidden[: self._size[0], : self._size[1]].any():
            copy_where(background, ~self.camera.visible, picture)

    def as_recorded(self, background: Array) -> Array:
        """The background in the last frame's light and view, as an (H, W, 3) frame."""
        return to_frame(self.camera.to_view(self.light.apply(background)))

    def brightness(self, row: int, column: int, background: Array) -> float:
        """A pixel's recorded brightness over its background's, in the light of the frame as a whole."""
        usual = (background[:, row, column] * self.light.overall).sum()
        return float(self._recorded[:, row, column].sum() / max(usual, 1))

    def explain(self, x: int, y: int, reading: Reading) -> Reading:
        """The reading of the model under a pixel of the last frame, with what compensation did there."""
        row, column = self.camera.locate(x, y)
        recorded, compensated = (
            each[:, row, column].astype(float) for each in (self._recorded, self._compensated)
        )
        return explain(reading, recorded, compensated, None if self.camera.still else self._first[:, y, x])
