"""The state of a run of pixels, which one thread takes through the frames."""

import copy
import math
from typing import Self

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

    def __init__(self, first_pixel: int, pixels: int, rules: Array) -> None:
        rule = rules[0]
        self.first_pixel = first_pixel
        self.groups = -(-pixels // WIDTH)
        self.overlap = self.groups * WIDTH - pixels
        self.capacity = int(rule["capacity"])
        self.recent_replacements = np.zeros(0, np.int64)
        """In each frame of the last replay."""
        slabs = _aligned((self.groups + 2 * TILE, VARIANCE + (1 if rule["spherical"] else 3), WIDTH))
        slabs[: self.groups] = 1
        slabs[: self.groups, WEIGHT] = 0
        episodic = self.groups if rule["episodic"] else 0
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
        self, rules: Array, frames: Array, masks: Array, notes: Array = NO_NOTES, log: Array = NO_LOG
    ) -> None:
        self.pool.header[LOGGED] = 0
        self.recent_replacements = np.zeros(len(frames), np.int64)
        while not kernels.replay(
            *self.pool,
            rules,
            frames,
            masks,
            self.recent_replacements,
            self.first_pixel,
            self.overlap,
            notes,
            log,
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

    def place(self, pixel: int) -> tuple[int, int]:
        """The group and lane of one of the band's pixels."""
        return divmod(pixel + (self.overlap if pixel >= (self.groups - 1) * WIDTH else 0), WIDTH)

    def record(self, rules: Array, pixel: int) -> Array:
        """The log's lines for one of the band's pixels."""
        return self.record_many(rules, np.array([pixel]))[1]

    def record_many(self, rules: Array, pixels: Array) -> tuple[Array, Array]:
        """How many components each of these pixels has, and their lines, one pixel after another."""
        places = pixels.astype(np.int64) + self.overlap * (pixels >= (self.groups - 1) * WIDTH)
        most_lines = min(len(places) * self.capacity, (self.groups + self.load) * WIDTH)
        counts, log = np.empty(len(places), np.int64), np.zeros((most_lines, LOG_COLUMNS), np.float32)
        kernels.record(*self.pool, rules, places, counts, log)
        return counts, log[: counts.sum()]

    def summarise(self, rules: Array) -> Array:
        found = np.zeros((self.groups, SUMMARY_ROWS, WIDTH), np.float32)
        kernels.summarise(*self.pool, rules, found)
        return found

    def by_pixel(self, lanes: Array) -> Array:
        """(groups, 16) values, as one for each pixel."""
        return np.concatenate([lanes[:-1].ravel(), lanes[-1, self.overlap :]])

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
        size = min(int(len(order) * (1 + room)), self.groups * self.capacity) + 2 * TILE
        slabs = _aligned((size, *old.slabs.shape[1:]))
        np.take(old.slabs, order, axis=0, out=slabs[: len(order)], mode="clip")
        self._adopt(slabs, links)

    def _adopt(self, slabs: Array, used_links: Array) -> None:
        """Take new slabs, of which the first are in use, and copies of the other arrays."""
        links = np.arange(1, len(slabs) + 1, dtype=np.uint32)
        links[: len(used_links)] = used_links
        self.pool = Pool(slabs, links, *map(_aligned_copy, self.pool[2:]))
        self.pool.header[FIRST_FREE], self.pool.header[FREE_COUNT] = (
            len(used_links),
            len(slabs) - len(used_links),
        )


def _aligned(shape: tuple[int, ...], dtype: DTypeLike = np.float32) -> Array:
    """An uninitialised array that starts on a cache line, so that no row of lanes straddles two."""
    space = np.empty(math.prod(shape) * np.dtype(dtype).itemsize + _CACHE_LINE, np.uint8)
    return np.ndarray(shape, dtype, space, -space.ctypes.data % _CACHE_LINE)


def _aligned_copy(array: Array) -> Array:
    twin = _aligned(array.shape, array.dtype)
    twin[:] = array
    return twin
