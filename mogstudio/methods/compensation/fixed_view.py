"""The simplest account of the frames: a fixed camera in steady light. Compensation has to beat it.

It works on the frames as they were recorded, so no wrong guess about motion or light can mislead it.
"""

import cv2
import numpy as np

from mogstudio.common import Array
from mogstudio.methods.compensation.algebra import compose, invert, project, similarity
from mogstudio.methods.compensation.cells import CLIPPED
from mogstudio.methods.compensation.pictures import AROUND, Size, above
from mogstudio.methods.compensation.warping import warp

SETTLED, SETTLING, PATIENCE = 3, 14, 90
"""In frames: a view is steady after the first, a change has ended by the second, and no doubt outlasts
the third."""
_SQUARE, _SAME = 4, 4
"""The view is compared in squares of this many pixels a side, which may differ by this many levels."""
_MOST, _SOME = 2 / 3, 0.05
"""Shares of the view."""
_FAINT = 24
"""In grey levels. A bar is no brighter, an overlay varies by half as much, and its edges by twice."""
_FAR = 12
"""A camera that has moved by this many pixels must explain most of the view better than a fixed one."""
_TEXT = np.ones((9, 21), np.uint8)
"""An overlay reaches this far round its unchanging pixels, which covers the digits of a clock."""


class FixedView:
    """Call `observe` with each picture's green plane, and then `check` if the camera was seen to move."""

    def __init__(self, first: Array, size: Size, ignored: Array) -> None:
        self._size, self._ignored, self._plane, self._first = size, ignored, first, first.copy()
        self._unchanged, self._strikes = np.full_like(first, 255), np.zeros_like(first)
        self._overlay: Array = np.zeros_like(first)
        self.hidden = _bars(first) | ignored
        """The pixels that aren't part of the scene: ignored regions, black bars and overlays."""
        self._counted = _squares(self.hidden) == 0
        self._calm, self._since_calm = _squares(first), PATIENCE
        """The view when it was last steady."""
        self.untouched, self.upheaval = True, 0
        """Whether some of the view is still as it was then. If not, for how many frames it has been new."""
        self._hold(self._calm)

    def _hold(self, squares: Array) -> None:
        """Compare the next frames with this one, for as long as most of the view stays the same."""
        self._held, self._held_squares, self._travel = self._plane, squares, similarity()
        self._kept, self.age, self.camera_may_move = np.ones(squares.shape, np.uint8), 0, True

    def observe(self, plane: Array, is_scene: bool) -> None:
        """`is_scene` is False while most of the view is foreground."""
        self._last, self._plane = self._plane, plane
        hidden, squares = _bars(plane) | self._ignored | self._overlay, _squares(plane)
        if not np.array_equal(hidden, self.hidden):
            self.hidden, self._counted = hidden, _squares(hidden) == 0
        self._unchanged &= ~above(cv2.absdiff(plane, self._first), _FAINT // 2)
        same = cv2.absdiff(squares, self._held_squares) <= _SAME
        self._kept &= same
        self.age, self._since_calm = self.age + 1, self._since_calm + 1
        if self._share(same) < _MOST:
            self._hold(squares)
        # Black and clipped places stay the same in any light.
        same = (cv2.absdiff(squares, self._calm) <= _SAME) & (self._calm > _FAINT) & (self._calm < CLIPPED)
        self.untouched = self._share(cv2.erode(same.view(np.uint8), AROUND) > 0) > _SOME
        if not self.untouched:
            self.upheaval = self._since_calm
        else:
            self.upheaval = self.upheaval + 1 if self.upheaval and SETTLED < self.age < SETTLING else 0
        if self.age > SETTLED and is_scene:
            self._calm, self._since_calm = squares, 0

    def arrivals(self) -> Array | None:
        """When the view settles after an upheaval: the pixels that have stayed the same since."""
        if not (self.upheaval and SETTLED <= self.age < SETTLING):
            return None
        kept = above(cv2.erode(self._kept, AROUND, iterations=2), 0)
        return cv2.resize(kept, self._plane.shape[::-1], interpolation=cv2.INTER_NEAREST)

    def check(self, step: Array) -> None:
        """Test the camera's `step`, from the last frame to this one, against what has long been still.

        A pixel that never changes, though the motion keeps saying that it should, is part of an overlay.
        """
        against = above(self._misfit(self._last, step), 2 * _FAINT)
        self._strikes = cv2.add(self._strikes, against & 1) & self._unchanged
        self._overlay = cv2.dilate(above(self._strikes, SETTLED - 1), _TEXT)
        cv2.copyTo(self._plane, self._overlay & ~self._unchanged, self._first)  # a clock's new digit
        self._unchanged |= self._overlay
        self._travel = compose(step, self._travel) if self.age else self._travel
        centre = np.array(self._size[::-1]) / 2
        if np.abs(np.array(project(self._travel, *centre)) - centre).max() > _FAR:
            misfits = self._misfit(self._held, self._travel), cv2.absdiff(self._held, self._plane)
            moved, fixed = (np.quantile(_squares(each)[self._counted], _MOST) for each in misfits)
            self.camera_may_move = bool(moved < fixed or fixed > _SAME)

    def _misfit(self, earlier: Array, motion: Array) -> Array:
        """How far the picture is from an earlier one that has moved so."""
        (moved,), inside = warp(earlier[None], self._size, invert(motion), earlier.shape)
        return cv2.absdiff(moved, self._plane) & inside

    def _share(self, flags: Array) -> float:
        return int(np.count_nonzero(flags & self._counted)) / max(int(np.count_nonzero(self._counted)), 1)


def _bars(plane: Array) -> Array:
    """The rows and columns at the edges that are black from end to end, with their blurred border."""
    bars = np.zeros_like(plane)
    for lines, marks in ((plane, bars), (plane.T, bars.T)):
        if min(lines[0].max(), lines[-1].max()) <= _FAINT < plane.max():
            lit = np.flatnonzero(lines.max(axis=1) > _FAINT)
            marks[: lit[0]] = marks[lit[-1] + 1 :] = 255
    return cv2.dilate(bars, AROUND, iterations=2) if bars.any() else bars


def _squares(plane: Array) -> Array:
    return cv2.resize(plane, None, fx=1 / _SQUARE, fy=1 / _SQUARE, interpolation=cv2.INTER_AREA)
