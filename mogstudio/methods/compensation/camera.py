"""Camera motion compensation: frames are warped to a canvas that is fixed to the scene.

The canvas is the first frame's until the view leaves it. It is then centred on the view, with a margin.
"""

import numpy as np

from mogstudio.common import Array
from mogstudio.methods.compensation.algebra import compose, invert, project, similarity
from mogstudio.methods.compensation.pictures import Size, above, padded
from mogstudio.methods.compensation.registration import count_still, register
from mogstudio.methods.compensation.warping import warp

_MARGIN = 1 / 6
"""On each side, as a share of the frame."""
_OVERHANG = 2
"""The view may pass the canvas by this many pixels."""
_DISTORTION = 0.12
"""Zoom and roll may move the view's corners by this share of their distance from its centre."""
_RIM = 3
"""Many cameras darken this many pixels round the frame. They don't move with the scene."""
_AT_REST = 0.4
"""A camera whose corners move by fewer pixels than this is taken to be still."""


class CanvasMove:
    """Carries planes from the old canvas to the new."""

    def __init__(self, to_old: Array, old: Size, new: Size) -> None:
        self._to_old, self._old, self.shape = to_old, old, new
        x, y = (np.rint(each) for each in project(to_old, np.arange(new[1]), np.arange(new[0])[:, None]))
        self.inside = (x >= 0) & (x < old[1]) & (y >= 0) & (y < old[0])
        self.sources = (y.clip(0, old[0] - 1) * old[1] + x.clip(0, old[1] - 1)).astype(np.intp)
        """For each new pixel, the flat offset of the nearest old one."""

    def nearest(self, planes: Array) -> Array:
        return planes.reshape(*planes.shape[:-2], -1).take(self.sources, axis=-1)

    def interpolated(self, picture: Array) -> Array:
        picture, inside = warp(picture, self._old, self._to_old, self.shape)
        return np.where(inside, picture, np.uint8(128))


class CameraMotion:
    def __init__(self, size: Size, hidden: Array) -> None:
        self._size, self.shape = size, padded(size)
        self._corners = np.array([[0, 1, 0, 1], [0, 0, 1, 1]]) * (np.array(size[::-1])[:, None] - 1.0)
        self._to_frame = self._to_canvas = similarity()
        self.still = True
        """The canvas and the frame coincide."""
        self.step: Array | None = None
        """The homography from the last frame to this one, unless the camera was still in both."""
        self.visible: Array = ~hidden
        """The pixels of the canvas that the frame shows, except for those that are `hidden` in it."""
        self.known: Array = self.visible.copy()
        """The pixels of the canvas that an earlier frame showed."""
        self.recentred = False

    def follow(self, picture: Array, background: Array, last: Array, objects: Array) -> CanvasMove | None:
        """Find an RGB picture's view. If the canvas has to move, all that lies on it must move too."""
        self.known, self.step = self.known | self.visible, None
        usable, still, tried = self.known & self.visible & ~objects, 0, 0
        if not self.recentred:
            still, matched, tried = count_still(background[1], picture[1], usable)
            mostly_covered = 2 * np.count_nonzero(usable) < np.count_nonzero(self.visible)
            if (2 * still >= matched and 8 * still >= tried) or mostly_covered:
                self._look(None)
                return None
        start = self._size, self._to_frame, self.recentred
        found, agreeing = register(background[1], usable, picture[1], *start)
        if not agreeing and not self.still:
            # The background may be spoilt. Following the last frame holds the view while it is learnt again.
            usable = self.visible & ~objects
            found, agreeing = register(last[1], usable, picture[1], *start)
        # Water drifts in step too, so a motion that few patches agree on must far outnumber the still ones.
        rests = (2 if agreeing > 0.5 else 8) * still > agreeing * tried
        view = np.array(project(invert(found), *self._corners))
        if not self.recentred and (rests or np.abs(view - self._corners).max() < _AT_REST):
            self._look(None)
            return None
        if not agreeing:
            return None
        self.step = compose(found, self._to_canvas)
        self._look(found)
        return self._recentre(view)

    def _look(self, to_frame: Array | None) -> None:
        self.still = to_frame is None
        self._to_frame = similarity() if to_frame is None else to_frame
        self._to_canvas = invert(self._to_frame)

    def _recentre(self, view: Array) -> CanvasMove | None:
        shifts = view - self._corners
        shift = shifts.sum(axis=1) / 4
        distorted = np.abs(shifts - shift[:, None]).max() > _DISTORTION * max(self._size) / 2
        if (
            not distorted
            and view.min() >= -_OVERHANG
            and (np.add(self.shape[::-1], _OVERHANG) > view.T).all()
        ):
            return None
        height, width = self._size
        shape = padded((round(height * (1 + 2 * _MARGIN)), round(width * (1 + 2 * _MARGIN))))
        left, top = (shape[1] - width) // 2, (shape[0] - height) // 2
        # A shift by whole pixels loses nothing, so it is preferred to resampling.
        to_old = self._to_canvas if distorted else similarity(1, *np.rint(shift))
        to_old = compose(to_old, similarity(1, -left, -top))
        move = CanvasMove(to_old, self.shape, shape)
        self.known = above(move.interpolated(self.known[None])[0], 254)
        self.shape, self.recentred = shape, True
        self._look(compose(self._to_frame, to_old))
        return move

    def to_canvas(self, picture: Array, hidden: Array) -> Array:
        """The picture on the canvas, which is undefined outside `visible`."""
        if self.still:
            self.visible = ~hidden
            return picture
        picture, self.visible = warp(picture, self._size, self._to_frame, self.shape, _RIM)
        if hidden[: self._size[0], : self._size[1]].any():
            covered = self.mask_on_canvas(hidden)
            # The background may have learnt an overlay before that was known to be one.
            self.visible, self.known = self.visible & ~covered, self.known & ~covered
        return picture

    def mask_on_canvas(self, mask: Array) -> Array:
        return (
            mask if self.still else above(warp(mask[None], self._size, self._to_frame, self.shape)[0][0], 0)
        )

    def to_view(self, planes: Array) -> Array:
        """Up to three uint8 planes of the canvas, as the frame sees them."""
        if not self.still:
            planes = warp(planes, self.shape, self._to_canvas, padded(self._size))[0]
            (height, width), rim = self._size, _RIM + 1
            planes[:, :rim], planes[:, height - rim :] = planes[:, [rim]], planes[:, [height - rim - 1]]
            planes[..., :rim], planes[..., width - rim :] = planes[..., [rim]], planes[..., [width - rim - 1]]
        return planes[:, : self._size[0], : self._size[1]]

    def values_in_view(self, plane: Array) -> Array:
        """The value that `locate` finds for every pixel of the frame."""
        if self.still:
            return plane[: self._size[0], : self._size[1]]
        return CanvasMove(self._to_canvas, plane.shape, self._size).nearest(plane)

    def locate(self, x: int, y: int) -> tuple[int, int]:
        """The row and column of the canvas under a pixel of the frame."""
        column, row = (round(float(each)) for each in project(self._to_canvas, x, y))
        return min(max(row, 0), self.shape[0] - 1), min(max(column, 0), self.shape[1] - 1)
