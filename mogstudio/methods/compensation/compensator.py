"""Both compensations in order: register the frame, then estimate the light."""

from typing import NamedTuple

import cv2
import numpy as np

from mogstudio.common import Array
from mogstudio.methods.compensation.camera import CameraMotion, CanvasMove
from mogstudio.methods.compensation.cells import cells_within
from mogstudio.methods.compensation.explanation import explain
from mogstudio.methods.compensation.light import Light
from mogstudio.methods.compensation.pictures import Size, copy_where, to_frame
from mogstudio.methods.readings import Reading

_FEW_CLIPPED = 0.05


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
    """For each frame after the `first`, call `follow`, carry out any renewal, and call `compensate`.

    Pictures are RGB. `background` and `objects`, the last frame's foreground, lie on the canvas. A
    background has too few levels once the light is `dawn` times brighter, unless that would clip it. The
    gains pass through a `median` filter of 3 or 5 cells: the wider one leaves objects' shadows alone.
    """

    def __init__(self, first: Array, size: Size, motion: bool, light: bool, dawn: float, median: int) -> None:
        self._motion, self._light, self._dawn, self._median = motion, light, dawn, median
        self._first = self._recorded = self._compensated = first
        self.camera = CameraMotion(size)
        self.light = Light(self.camera.shape, self._median)
        valid = cells_within(self.camera.visible)
        self.cells = Cells(valid, valid, valid)
        self.revealed: Array | None = None
        """The pixels that the last frame was the first to show, if there are any."""

    def follow(self, picture: Array, background: Array, objects: Array) -> Renewal | None:
        """Register the picture. The background is renewed if the canvas moves, or if it was too dark."""
        move = self.camera.follow(picture, background, self._recorded, objects) if self._motion else None
        gain = self.light.overall.min()
        brightens = gain > self._dawn and (background[:, ::8, ::8] * gain > 255).mean() < _FEW_CLIPPED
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
        self._recorded = picture = camera.to_canvas(picture)
        shared = camera.visible if camera.still else camera.visible & camera.known
        valid, self.revealed = cells_within(shared), None
        trusted = free = valid & cells_within(~objects)
        if self._light:
            trusted = self.light.estimate(picture, background, valid, free)
            picture = self.light.undo(picture, background)
        self.cells = Cells(valid, free, trusted)
        if not camera.still and cv2.countNonZero(revealed := np.bitwise_xor(camera.visible, shared)):
            self.revealed = revealed
        self._compensated = picture
        return picture

    def fill_unseen(self, picture: Array, background: Array) -> None:
        """Where the frame doesn't cover the canvas. Filter first, or the background leaks into the view."""
        if not self.camera.still:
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
