"""Running a rule with one set of parameter values over tiles of pixels, compiled or not."""

import math
import operator
import traceback
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from numbers import Integral
from typing import Any, NamedTuple, NoReturn

import numpy as np

from mogstudio.common import Array
from mogstudio.errors import InputError
from mogstudio.methods.guard import SourceError
from mogstudio.methods.method import SHADOW
from mogstudio.methods.parameters import Parameter, Params, Stage
from mogstudio.methods.rule_compiler.colour import Colour
from mogstudio.methods.rule_compiler.compiler import LABELS, Layout, Program, compile_rule
from mogstudio.methods.rule_compiler.loops import COUNTED_EVERY, TOO_MANY_TURNS, counting_turns, most_turns
from mogstudio.methods.rule_compiler.lowering import ENDLESS
from mogstudio.methods.rule_compiler.operations import TOO_BIG
from mogstudio.methods.rule_compiler.place import Place, Surroundings, declared_planes
from mogstudio.methods.rule_compiler.state import Components, Fields, Record, declared_state
from mogstudio.methods.rule_compiler.tiles import Tile, advance, advance_in_place

MOST_COMPONENTS = 1024
_DOES_NOT_FIT = (
    "a whole number here is too big. It has 64 bits, or 53 where it meets a float or is only sometimes one. "
    "Use % or float(...)"
)
_SMALL_STATE = 16
"""In words."""
_UNKNOWN_FAULT = "a value here is not a number (NaN), or is infinite"
_CLEAN_START = Parameter("clean_start", False)


class Block(NamedTuple):
    """Frames for pixels to go through."""

    values: Array
    """(n, pixels, 3)."""
    labels: Array
    """(n, pixels), to fill in."""
    seen: int
    """How many frames came before."""
    surroundings: Surroundings | None = None
    """For a rule that sees its neighbours, which takes one frame at a time."""
    table: int = 0
    """The address of the surroundings' table."""


@cache
def layout_of(rule: Any) -> Layout:
    parameters = [each for each in rule.parameters if each.stage <= Stage.MODEL]
    pixel, component = declared_state(rule.update)
    planes = declared_planes(rule.update)
    return Layout(pixel, component or Fields("Component", None), planes, (*parameters, _CLEAN_START))


@cache
def program_of(rule: Any) -> Program:
    return compile_rule(rule, layout_of(rule))


class Runner:
    """It holds no state of any pixel, so threads and checkpoints share one."""

    def __init__(self, rule: Any, params: Params, clean_start: bool) -> None:
        self.rule, self.layout = rule, layout_of(rule)
        given = {**params, _CLEAN_START.name: clean_start}
        values = {
            each.name: math.inf if given[each.name] is None else given[each.name]
            for each in self.layout.parameters
        }
        self.settings = object.__new__(rule)
        """The rule's `self`: its functions, and its parameters as attributes."""
        vars(self.settings).update(values)
        numbers = [
            each.choices.index(values[each.name]) if isinstance(each.default, str) else values[each.name]
            for each in self.layout.parameters
        ]
        self.capacity = int(values.get(rule.capacity, rule.capacity)) if rule.count_map else 0
        in_pixel, in_component = (
            sum(each.length for each in fields.values())
            for fields in (self.layout.pixel, self.layout.component)
        )
        self.most_turns = most_turns(in_pixel + self.capacity * (1 + in_component))
        self._numbers = np.array([*numbers, self.most_turns], np.float64)
        self.in_place = not (rule.pixelwise or rule.count_map) and self.layout.pixel.words > _SMALL_STATE
        """Whether `advance` changes the tile that it is given. A copy for each frame would cost too much."""

    def blank(self, size: int) -> Tile:
        """Pixels that have seen nothing."""
        pixels = self.layout.pixel.pack([Record(self.layout.pixel)]).repeat(size, axis=0)
        return Tile(np.zeros(size, np.int32), pixels, self.layout.component.pack([]))

    def advance(self, tile: Tile, block: Block, first: int, history: bool = False) -> Tile:
        """As `tiles.advance`, with a fault raised as an error."""
        if not self.rule.compiled:
            return self._advance_uncompiled(tile, block, first, history)
        program, work = program_of(self.rule), (block.values, block.labels, first, block.seen, block.table)
        if self.rule.count_map or history:
            *arrays, fault, frame = advance(
                program.address, self._numbers, self.capacity, *tile, *work, history
            )
            new = Tile(*arrays)
        else:
            new = tile if self.in_place else tile._replace(pixels=tile.pixels.copy())
            fault, frame = advance_in_place(program.address, self._numbers, new.pixels, *work)
        if not fault:
            return new
        fault, pixel = divmod(fault, 2**32)
        with at_pixel(first + pixel, block.seen + frame):
            self._raise(
                fault, one_pixel(tile, pixel), block._replace(values=block.values[: frame + 1]), first + pixel
            )

    def _raise(self, fault: int, pixel: Tile, block: Block, index: int) -> NoReturn:
        places = dict(enumerate(program_of(self.rule).places, 2))
        for why, cause in ((ENDLESS, TOO_MANY_TURNS.format(self.most_turns)), (TOO_BIG, _DOES_NOT_FIT)):
            if fault & why:
                raise SourceError(cause, *places.get(fault - why, ()))
        # Python's own exception has the values, and a traceback that a debugger can open.
        try:
            self._advance_uncompiled(pixel, block, index, False)
        except Exception as error:
            # A pixel that was changed in place is half updated, so it may now fail for another reason.
            lines = [(step.filename, step.lineno) for step in traceback.extract_tb(error.__traceback__)]
            if not self.in_place or places.get(fault) in lines:
                raise
        cause = "this line failed. The Code workspace shows why" if self.in_place else _UNKNOWN_FAULT
        raise SourceError(cause, *places.get(fault, ()))

    def _advance_uncompiled(self, tile: Tile, block: Block, first: int, history: bool) -> Tile:
        packed, counting = [], partial(counting_turns, self.most_turns)
        for index, pixel in enumerate(self.unpack(tile), first):
            place = block.surroundings.place(index) if block.surroundings else None
            for frame, value in enumerate(block.values[:, index].tolist()):
                t = block.seen + frame
                with at_pixel(index, t):
                    watch = operator.call if (index + t) % COUNTED_EVERY else counting
                    block.labels[frame, index] = self.step(pixel, value, t, place, watch)
                if history or frame == len(block.values) - 1:
                    packed.append(self.pack(pixel))
        return joined(packed)

    def step(
        self, pixel: Record, value: list[int], t: int, place: Place | None, watch: Callable[..., Any]
    ) -> int:
        """Run `update` in Python, and return the raw label."""
        components, update = pixel.components, self.rule.update
        components._now, components._slots, components._used = t, list(components), len(components)
        arguments = (self.settings, pixel, Colour(*value), t, place)[: update.__code__.co_argcount]
        label = watch(lambda: update(*arguments))
        allowed = {0: 0, 1: 255, 255: 255} | ({SHADOW: SHADOW} if self.rule.marks_shadows else {})
        if not isinstance(label, Integral | np.bool_) or int(label) not in allowed:
            code = self.rule.update.__code__
            hint = ". For SHADOW, add `marks_shadows = True`" if str(label) == str(SHADOW) else ""
            raise SourceError(
                f"{LABELS}, and it returned {label}{hint}", code.co_filename, code.co_firstlineno
            )
        return allowed[int(label)]

    def unpack(self, tile: Tile) -> list[Record]:
        fields, pixels = self.layout.component, list(self.layout.pixel.unpack(tile.pixels))
        components = fields.unpack(tile.components)
        for pixel, count in zip(pixels, tile.counts, strict=True):
            vars(pixel)["components"] = Components(
                fields, self.capacity, [next(components) for _ in range(count)]
            )
        return pixels

    def pack(self, pixel: Record) -> Tile:
        components = self.layout.component.pack(list(pixel.components))
        return Tile(np.array([len(components)], np.int32), self.layout.pixel.pack([pixel]), components)


@contextmanager
def at_pixel(index: int, t: int) -> Iterator[None]:
    """Mark any failure with the update that it came from."""
    try:
        yield
    except Exception as error:
        vars(error).setdefault("failed_pixel", (index, t))
        raise


def joined(tiles: Iterable[Tile]) -> Tile:
    return Tile(*map(np.concatenate, zip(*tiles, strict=True)))


def one_pixel(tile: Tile, index: int) -> Tile:
    first = tile.counts[:index].sum()
    rows = slice(index, index + 1)
    return Tile(tile.counts[rows], tile.pixels[rows], tile.components[first : first + tile.counts[index]])


def check_capacity(rule: Any) -> None:
    whole = {each.name: each for each in layout_of(rule).parameters if type(each.default) is int}
    limits = (
        (whole[rule.capacity].low, whole[rule.capacity].high) if rule.capacity in whole else (rule.capacity,)
    )
    if rule.count_map and not all(
        isinstance(each, int | float) and 1 <= each <= MOST_COMPONENTS for each in limits
    ):
        raise InputError(
            f"capacity must be a whole number from 1 to {MOST_COMPONENTS}, or the name of such a parameter"
        )


def as_values(frames: Array) -> Array:
    """One type of array for the kernel, and so one compilation."""
    values = np.ascontiguousarray(frames, np.uint8).view()
    values.flags.writeable = False
    return values
