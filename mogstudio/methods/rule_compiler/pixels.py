"""All the pixels of a frame under one rule: their state, and taking them through frames."""

import copy
from collections.abc import Callable
from functools import partial
from typing import Any, Self

import numpy as np

from mogstudio.common import Array
from mogstudio.methods.guard import as_mask
from mogstudio.methods.rule_compiler.history import WatchedFrame, watch_update
from mogstudio.methods.rule_compiler.place import (
    Planes,
    Surroundings,
    checked_plane,
    empty_plane,
    first_planes,
    frame_key,
)
from mogstudio.methods.rule_compiler.runner import Block, Runner, as_values, joined, one_pixel, program_of
from mogstudio.methods.rule_compiler.state import Record
from mogstudio.methods.rule_compiler.tiles import Tile, gather_field
from mogstudio.methods.threads import for_each

_TILE = 4096


class Pixels:
    """Pixels are known by their index in reading order."""

    def __init__(self, runner: Runner, height: int, width: int) -> None:
        self.runner, self.shape, self.seen = runner, (height, width), 0
        sizes = [min(_TILE, height * width - first) for first in range(0, height * width, _TILE)]
        blanks = {} if runner.in_place else {size: runner.blank(size) for size in set(sizes)}
        self.tiles = [blanks.get(size) or runner.blank(size) for size in sizes]
        self.labels = np.zeros(height * width, np.uint8)
        """What `update` returned for the last frame."""
        self._planes = (
            first_planes(runner.layout.planes, height, width) if runner.rule.sees_neighbours else None
        )
        self._shared: dict[str, Array] = {}
        """The fields that neighbours read, as they were after the last frame."""

    def advance(self, frames: Array) -> Array:
        """The masks of (n, H, W, 3) frames."""
        values = as_values(frames.reshape(len(frames), len(self.labels), 3))
        labels = np.empty(values.shape[:2], np.uint8)
        if self._planes is not None:
            for frame, mask in zip(values, labels, strict=True):
                mask[:] = self._advance_together(self._planes, frame).ravel()
        elif len(frames):
            self._advance_apart(Block(values, labels, self.seen))
        return labels.reshape(frames.shape[:3])

    def _advance_apart(self, block: Block) -> None:
        try:
            self._run(block)
        except Exception:
            # A tile goes through all the frames by itself, so another pixel may fail in an earlier frame.
            if len(block.values) > 1 and self.runner.rule.compiled:
                twin = self.copy()
                for index in range(len(block.values)):
                    twin._run(Block(block.values[index : index + 1], block.labels, twin.seen))
            raise

    def _advance_together(self, planes: Planes, frame: Array) -> Array:
        rule, t = self.runner.rule, self.seen
        surroundings = self._surroundings(planes, frame)
        names = program_of(rule).shared if rule.compiled else set()
        fields = {name: each for name, each in self.runner.layout.pixel.items() if name in names}
        if not self._shared:
            self._shared = {name: empty_plane(each, len(frame)) for name, each in fields.items()}
            for index, tile in enumerate(self.tiles):
                self._share(self._shared, index, tile)
        shared = [self._shared.get(name) for name in self.runner.layout.pixel]
        shared.append(self._component_ends() if "components" in names else None)
        table, labels = surroundings.table(shared), np.empty((1, len(frame)), np.uint8)
        following = {name: empty_plane(each, len(frame)) for name, each in fields.items()}
        self._run(
            Block(frame[None], labels, t, surroundings, table.ctypes.data), partial(self._share, following)
        )
        self._shared, mask = following, labels.reshape(self.shape)
        if rule.has_own("after_pixels"):
            mask = as_mask(
                rule.after_pixels(self.runner.settings, planes, mask, t), self.shape, rule.marks_shadows
            )
        planes.foreground, planes.final = self.labels.reshape(self.shape) == 255, mask == 255
        return mask

    def _run(self, block: Block, finished: Callable[[int, Tile], None] = lambda *_: None) -> None:
        def advance(index: int) -> Tile:
            tile = self.runner.advance(self.tiles[index], block, index * _TILE)
            finished(index, tile)
            return tile

        def attempt(index: int) -> Tile | Exception:
            try:
                return advance(index)
            except Exception as error:
                return error

        indices = range(len(self.tiles))
        if self.runner.rule.compiled:
            program_of(self.runner.rule)
            results: list[Any] = for_each(attempt, indices)
        else:  # on this thread and in order, for a debugger
            results = list(map(advance, indices))
        for result in results:
            if isinstance(result, Exception):  # the first pixel's, whichever thread came first
                raise result
        self.tiles, self.seen = results, self.seen + len(block.values)
        self.labels = block.labels[len(block.values) - 1].copy()

    def _surroundings(self, planes: Planes, frame: Array) -> Surroundings:
        """Run the rule's step before the pixels."""
        runner, (height, width) = self.runner, self.shape
        planes.colour = frame.reshape(height, width, 3)
        runner.rule.before_pixels(runner.settings, planes, self.seen)
        planes.colour = frame.reshape(height, width, 3).copy()  # the caller may use its memory again
        fields = runner.layout.planes
        arrays = {
            name: checked_plane(each, getattr(planes, name), height, width) for name, each in fields.items()
        }
        key = frame_key(vars(runner.settings).get("seed", 0), self.seen)
        return Surroundings(width, height, key, fields, arrays, self._record_at)

    def _share(self, planes: dict[str, Array], index: int, tile: Tile) -> None:
        for name, plane in planes.items():
            rows = plane.reshape(len(plane), -1).view(np.uint8)[index * _TILE :]
            gather_field(tile.pixels.view(np.uint8), self.runner.layout.pixel.offset(name), rows)

    def _component_ends(self) -> Array:
        """The addresses where each pixel's components start and end. A tile with components never changes."""
        size, parts = 8 * self.runner.layout.component.words, []
        for tile in self.tiles:
            ends = tile.components.ctypes.data + size * tile.counts.cumsum(dtype=np.int64)
            parts.append(np.stack([ends - size * tile.counts, ends], axis=1))
        return np.concatenate(parts)

    def watch(self, frame: Array, index: int) -> WatchedFrame:
        """Follow one pixel through the next frame, line by line. Nothing changes."""
        values = frame.reshape(-1, 3)
        surroundings = (
            None if self._planes is None else self._surroundings(copy.deepcopy(self._planes), values)
        )
        return watch_update(self.runner, self.one(index), values[index], self.seen, surroundings, index)

    def one(self, index: int) -> Tile:
        """A copy of one pixel's state."""
        return joined([one_pixel(self.tiles[index // _TILE], index % _TILE)])

    def some(self, indices: Array) -> Tile:
        """The same for ascending indices."""
        chosen, parts = np.zeros(len(self.labels), bool), []
        chosen[indices] = True
        for index in np.unique(indices // _TILE):
            tile, wanted = self.tiles[index], chosen[index * _TILE :][:_TILE]
            parts.append(
                Tile(tile.counts[wanted], tile.pixels[wanted], tile.components[wanted.repeat(tile.counts)])
            )
        return joined(parts)

    def field(self, name: str) -> Array:
        return np.concatenate([self.runner.layout.pixel.view(tile.pixels)[name] for tile in self.tiles])

    def _record_at(self, index: int) -> Record:
        return self.runner.unpack(self.one(index))[0]

    def copy(self) -> Self:
        """It shares all that is never changed."""
        twin = object.__new__(type(self))
        vars(twin).update(vars(self), _planes=copy.deepcopy(self._planes))
        if self.runner.in_place:
            twin.tiles = [tile._replace(pixels=tile.pixels.copy()) for tile in self.tiles]
        return twin

    def __getstate__(self) -> dict[str, Any]:
        """A rule that is unpickled makes its own runner, and shared fields are gathered again."""
        return vars(self) | {"runner": None, "_shared": {}}

    @property
    def nbytes(self) -> int:
        planes = [*vars(self._planes or Planes()).values(), *self._shared.values()]
        arrays = [self.labels, *(array for tile in self.tiles for array in tile), *planes]
        return sum(each.nbytes for each in arrays if isinstance(each, np.ndarray))
