"""What the three mixtures share: all but their parameters and the kernel's `CONFIG` made from those."""

import copy
from abc import abstractmethod
from itertools import pairwise
from typing import ClassVar, Self

import numpy as np

from mogstudio.common import Array
from mogstudio.methods.method import Method
from mogstudio.methods.mixtures.band import Band
from mogstudio.methods.mixtures.explanation import explained_trace
from mogstudio.methods.mixtures.layout import (
    CONFIG,
    LOG_COLUMNS,
    LOGGED,
    NOTE,
    SUMMARY_K,
    SUMMARY_MEAN,
    SUMMARY_SIGMA,
    TILE,
)
from mogstudio.methods.mixtures.pixel_log import PixelLog, as_mixture
from mogstudio.methods.model import check_pixel
from mogstudio.methods.parameters import Params
from mogstudio.methods.readings import Map, Mixture, Reading, Trace
from mogstudio.methods.simd.ops import WIDTH
from mogstudio.methods.threads import for_each, thread_count

NEVER = np.iinfo(np.int64).max

_SMALLEST_BAND = 8192
_LARGE_BAND = 50_000
_PROBE_BLOCK = 2048


class GaussianMixture(Method):
    pixelwise = checkpoints = readable = True
    map_names: ClassVar[tuple[str, ...]] = ("K", "sigma")

    def __init__(self, params: Params, height: int, width: int) -> None:
        super().__init__(params, height, width)
        self._configs = np.zeros(1, CONFIG)
        for name, value in (self._shared_config() | self._own_config()).items():
            self._configs[name] = value
        pixels, tile = height * width, TILE * WIDTH
        per_thread = min(max(pixels // (_LARGE_BAND * thread_count()), 2), 8)
        count = max(1, min(pixels // _SMALLEST_BAND, per_thread * thread_count()))
        edges = [pixels * index // count // tile * tile for index in range(count)]
        spans = [range(start, stop) for start, stop in pairwise([*edges, pixels])]
        self._bands = for_each(lambda span: Band(span, self._configs), spans)

    @abstractmethod
    def _own_config(self) -> dict[str, float]:
        """The fields of `CONFIG` that set this method apart."""

    def _shared_config(self) -> dict[str, float]:
        threshold, freeze_after = self.params["T"], self.params["freeze_after"]
        return {
            "alpha": self.params["alpha"],
            "new_variance": self.params["V0"] ** 2,
            "learn_until": NEVER if freeze_after is None else freeze_after,
            # Rounding can take a sum of weights just past 1.
            "threshold": 2 if threshold == 1 else threshold,
            "surely_background": 0 if threshold == 1 else 1 - threshold + 1e-4,
        }

    def apply(self, frame: Array) -> Array:
        return self.apply_many(frame[None])[0]

    def apply_many(self, frames: Array) -> Array:
        pixels = self.height * self.width
        block = _as_block(frames.reshape(len(frames), pixels, 3))
        masks = np.empty(block.shape[:2], np.uint8)
        # The heaviest go first, so that the threads end together.
        bands = sorted(self._bands, key=lambda band: -band.load)
        for_each(lambda band: band.replay(self._configs, block, masks), bands)
        self._configs["seen"] += len(frames)
        return np.ascontiguousarray(masks[:, -pixels:]).reshape(len(frames), self.height, self.width)

    def copy(self) -> Self:
        twin = copy.copy(self)
        twin._configs = self._configs.copy()
        twin._bands = [band.copy() for band in self._bands]
        return twin

    def relabelled(self, params: Params) -> Self:
        twin = super().relabelled(params)
        for name in ("threshold", "surely_background"):
            twin._configs[name] = twin._shared_config()[name]
        return twin

    @property
    def nbytes(self) -> int:
        return sum(band.nbytes for band in self._bands)

    def mixture(self, x: int, y: int) -> Mixture:
        band, pixel = self._locate(x, y)
        return as_mixture(band.record(self._configs, pixel), self._configs[0])

    def mixtures(self) -> tuple[Array, Mixture]:
        return self.mixtures_at(np.arange(self.height * self.width))

    def mixtures_at(self, pixels: Array) -> tuple[Array, Mixture]:
        parts = np.split(pixels, np.searchsorted(pixels, [band.first_pixel for band in self._bands[1:]]))
        found = [
            band.record_many(self._configs, part - band.first_pixel)
            for band, part in zip(self._bands, parts, strict=True)
        ]
        counts, lines = zip(*found, strict=True)
        return np.concatenate(counts), as_mixture(np.concatenate(lines), self._configs[0])

    def read(self, x: int, y: int) -> Reading:
        """The state keeps only the last label. `trace_pixel` gives the numbers behind it."""
        band, pixel = self._locate(x, y)
        group, lane = divmod(int(band.places(pixel)), WIDTH)
        mixture = self.mixture(x, y)
        members = f"{mixture.in_background.sum()} of {len(mixture)} components"
        foreground = int(band.pool.labels[group]) >> lane & 1
        verdict = "Foreground: the value missed" if foreground else "Background: the value matched"
        why = f"{verdict} the background set, which now holds {members}."
        return Reading(mixture, why, bool(self._learning(band)[group, lane]))

    def background(self) -> Array:
        found = self._summaries()
        channels = [self._image([each[:, SUMMARY_MEAN + channel] for each in found]) for channel in range(3)]
        return np.dstack([np.rint(channel).astype(np.uint8) for channel in channels])

    def maps(self) -> dict[str, Map]:
        found = self._summaries()
        k = self._image([each[:, SUMMARY_K] for each in found]).astype(np.uint8)
        sigma = self._image([each[:, SUMMARY_SIGMA] for each in found])
        return {"K": Map(k, 1, min(max(self._bands[0].capacity, 2), 8)), "sigma": Map(sigma, 0, 30)}

    @classmethod
    def trace_pixel(cls, values: Array, params: Params, start: Array | None = None) -> Trace:
        model = cls(params, 1, 1)
        if start is not None:
            model.start_from(start.reshape(1, 1, 3))
        return explained_trace(model._probe(values), params)

    def _probe(self, values: Array) -> PixelLog:
        """Run a model of one pixel, with the kernel noting what it does."""
        (band,) = self._bands
        seen = int(self._configs["seen"][0])
        lines = [band.record(self._configs, 0) if seen else np.empty((0, LOG_COLUMNS), np.float32)]
        notes, labels = np.zeros(len(values), NOTE), np.empty(len(values), np.uint8)
        log = np.empty((2 * band.capacity * min(len(values), _PROBE_BLOCK), LOG_COLUMNS), np.float32)
        for first in range(0, len(values), _PROBE_BLOCK):
            span = slice(first, first + _PROBE_BLOCK)
            block = _as_block(values[span, None])
            masks = np.empty(block.shape[:2], np.uint8)
            band.replay(self._configs, block, masks, notes[span], log)
            self._configs["seen"] += len(block)
            labels[span] = masks[:, 0]
            lines.append(log[: band.pool.header[LOGGED]].copy())
        return PixelLog(values, labels == 255, notes, np.concatenate(lines), seen, self._configs[0])

    def _locate(self, x: int, y: int) -> tuple[Band, int]:
        check_pixel(x, y, self.width, self.height)
        pixel = int(y) * self.width + int(x)
        band = next(band for band in reversed(self._bands) if band.first_pixel <= pixel)
        return band, pixel - band.first_pixel

    def _learning(self, band: Band) -> Array:
        """(groups, 16): the pixels that are set to learn from the next frame."""
        return np.full((band.groups, WIDTH), self._configs["seen"][0] < self._configs["learn_until"][0])

    def _summaries(self) -> list[Array]:
        return for_each(lambda band: band.summarise(self._configs), self._bands)

    def _image(self, lanes: list[Array]) -> Array:
        """One (H, W) image from each band's (groups, 16) values."""
        parts = [band.by_pixel(each) for band, each in zip(self._bands, lanes, strict=True)]
        return np.concatenate(parts).reshape(self.height, self.width)


def _as_block(frames: Array) -> Array:
    """(n, pixels, 3) frames as the kernel takes them: read-only, and at least one group wide."""
    missing = WIDTH - frames.shape[1]
    if missing > 0:
        frames = np.take(frames, np.arange(-missing, frames.shape[1]), axis=1, mode="clip")
    block = np.ascontiguousarray(frames).view()
    block.flags.writeable = False
    return block
