"""The state of a run of pixels, which one thread takes through the frames."""

import copy
import math
from typing import Any, Self

import numpy as np
from numpy.typing import DTypeLike

from mogstudio.common import Array
from mogstudio.methods.mixtures import kernels
from mogstudio.methods.mixtures.layout import (
    BOUNDS,
    END,
    FIRST_FREE,
    FREE_COUNT,
    LOG_COLUMNS,
    LOGGED,
    NOTE,
    SCRATCH_ROWS,
    SUMMARY_ROWS,
    TILE,
    VARIANCE,
    WEIGHT,
    Pool,
)
from mogstudio.methods.simd.ops import WIDTH

_CACHE_LINE = 64

NO_NOTES = np.empty(0, NOTE)
NO_LOG = np.empty((0, LOG_COLUMNS), np.float32)


class Band:
    """Its pool of slabs grows and shrinks with the components in use.

    The last group ends at the last pixel, so it may repeat some pixels of the group before it.
    """

    def __init__(self, pixels: range, configs: Array) -> None:
        config = configs[0]
        self.first_pixel = pixels.start
        self.groups = math.ceil(len(pixels) / WIDTH)
        self.overlap = self.groups * WIDTH - len(pixels)
        self.capacity = int(config["capacity"])
        self.recent_replacements = np.zeros(0, np.int64)
        """In each frame of the last replay."""
        # Free slabs cost no time until they are used, and most bands then never have to move.
        size = self._slab_count(self.groups, room=0.25)
        slabs = _aligned((size, VARIANCE + (1 if config["spherical"] else 3), WIDTH))
        slabs[: self.groups] = 1
        slabs[: self.groups, WEIGHT] = 0
        episodic = self.groups if config["episodic"] else 0
        self.pool = Pool(
            slabs=slabs,
            links=np.full(self.groups, END, np.uint32),
            episodes=np.zeros((episodic, 2, WIDTH), np.float32),
            bounds=np.zeros((episodic, BOUNDS), np.uint8),
            labels=np.zeros(self.groups, np.uint32),
            scratch=np.zeros((self.capacity, SCRATCH_ROWS, WIDTH), np.float32),
            header=np.zeros(LOGGED + 1, np.int64),
        )
        self._adopt(slabs, self.pool.links)

    @property
    def load(self) -> int:
        """The slabs in use beyond each group's first, which is where the time goes."""
        return len(self.pool.slabs) - self.groups - self.pool.header.item(FREE_COUNT)

    @property
    def nbytes(self) -> int:
        return sum(array.nbytes for array in self.pool)

    def replay(
        self, configs: Array, frames: Array, masks: Array, notes: Array = NO_NOTES, log: Array = NO_LOG
    ) -> None:
        self.pool.header[LOGGED] = 0
        self.recent_replacements = replaced = np.zeros(len(frames), np.int64)
        while not kernels.replay(
            self.pool, configs, frames, masks, replaced, self.first_pixel, self.overlap, notes, log
        ):
            self._repack(room=1)
        if self.pool.header[FREE_COUNT] > 0.75 * len(self.pool.slabs) + 2 * TILE:
            self._repack(room=1)

    def copy(self) -> Self:
        twin = copy.copy(self)
        if self.pool.header[FREE_COUNT] > 2 * TILE:
            twin._repack(room=0)
        else:
            twin.pool = Pool(*map(_aligned_copy, self.pool))
        return twin

    def places(self, pixels: Any) -> Array:
        """Group × 16 + lane, for one of the band's pixels or an array of them."""
        return np.where(pixels >= (self.groups - 1) * WIDTH, pixels + self.overlap, pixels)

    def record(self, configs: Array, pixel: int) -> Array:
        """The log's lines for one of the band's pixels."""
        return self.record_many(configs, np.array([pixel]))[1]

    def record_many(self, configs: Array, pixels: Array) -> tuple[Array, Array]:
        """How many components each of these pixels has, and their lines, one pixel after another."""
        places = self.places(pixels.astype(np.int64))
        most_lines = min(len(places) * self.capacity, (self.groups + self.load) * WIDTH)
        counts, log = np.empty(len(places), np.int64), np.zeros((most_lines, LOG_COLUMNS), np.float32)
        kernels.record(self.pool, configs, places, counts, log)
        return counts, log[: counts.sum()]

    def summarise(self, configs: Array) -> Array:
        found = np.zeros((self.groups, SUMMARY_ROWS, WIDTH), np.float32)
        kernels.summarise(self.pool, configs, found)
        return found

    def by_pixel(self, lanes: Array) -> Array:
        """(groups, 16) values, as one for each pixel."""
        return np.concatenate([lanes[:-1].ravel(), lanes[-1, self.overlap :]])

    def _slab_count(self, used: int, room: float) -> int:
        return min(int(used * (1 + room)), self.groups * self.capacity) + 2 * TILE

    def _repack(self, room: float) -> None:
        """Move to new arrays, slot by slot, with free slabs in proportion to those in use."""
        old = self.pool
        layers = [np.arange(self.groups)]
        while len(layers[-1]):
            following = old.links[layers[-1]]
            layers.append(following[following != END])
        order = np.concatenate(layers)
        continues = old.links[order] != END
        links = np.where(continues, self.groups + np.cumsum(continues) - 1, END)
        slabs = _aligned((self._slab_count(len(order), room), *old.slabs.shape[1:]))
        np.take(old.slabs, order, axis=0, out=slabs[: len(order)], mode="clip")
        self._adopt(slabs, links)

    def _adopt(self, slabs: Array, used_links: Array) -> None:
        """Take new slabs, of which the first are in use, and copies of the other arrays."""
        links = np.arange(1, len(slabs) + 1, dtype=np.uint32)
        links[: len(used_links)] = used_links
        self.pool = Pool(slabs, links, *map(_aligned_copy, self.pool[2:]))
        self.pool.header[FIRST_FREE] = len(used_links)
        self.pool.header[FREE_COUNT] = len(slabs) - len(used_links)


def _aligned(shape: tuple[int, ...], dtype: DTypeLike = np.float32) -> Array:
    """An uninitialised array that starts on a cache line, so that no row of lanes straddles two."""
    space = np.empty(math.prod(shape) * np.dtype(dtype).itemsize + _CACHE_LINE, np.uint8)
    return np.ndarray(shape, dtype, space, -space.ctypes.data % _CACHE_LINE)


def _aligned_copy(array: Array) -> Array:
    twin = _aligned(array.shape, array.dtype)
    twin[:] = array
    return twin
