"""Running a rule with one set of parameter values over tiles of pixels, compiled or not."""

import math
import operator
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from numbers import Integral
from typing import Any

import numpy as np

from mogstudio.common import Array
from mogstudio.errors import InputError
from mogstudio.methods.guard import SourceError
from mogstudio.methods.method import SHADOW
from mogstudio.methods.parameters import Parameter, Params, Stage
from mogstudio.methods.rule_compiler.colour import Colour
from mogstudio.methods.rule_compiler.compiler import LABELS, Program, compile_rule
from mogstudio.methods.rule_compiler.loops import COUNTED_EVERY, TOO_MANY_TURNS, counting_turns, most_turns
from mogstudio.methods.rule_compiler.lowering import ENDLESS
from mogstudio.methods.rule_compiler.operations import TOO_BIG
from mogstudio.methods.rule_compiler.state import Components, Fields, Record, declared_state
from mogstudio.methods.rule_compiler.tiles import Tile, advance

MOST_COMPONENTS = 1024
_DOES_NOT_FIT = (
    "a whole number here is too big. It has 64 bits, or 53 where it meets a float or is only sometimes one. "
    "Use % or float(...)"
)
_CLEAN_START = Parameter("clean_start", False)


@dataclass(frozen=True)
class Layout:
    pixel: Fields
    component: Fields
    parameters: tuple[Parameter, ...]
    """Those that the rule can read."""


@cache
def layout_of(rule: Any) -> Layout:
    parameters = [each for each in rule.parameters if each.stage <= Stage.MODEL]
    pixel, component = declared_state(rule.update)
    return Layout(pixel, component or Fields("Component", None), (*parameters, _CLEAN_START))


@cache
def program_of(rule: Any) -> Program:
    layout = layout_of(rule)
    return compile_rule(rule, layout.pixel, layout.component, layout.parameters)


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

    def blank(self, size: int) -> Tile:
        """Pixels that have seen nothing."""
        pixels = self.layout.pixel.pack([Record(self.layout.pixel)]).repeat(size, axis=0)
        return Tile(np.zeros(size, np.int32), pixels, self.layout.component.pack([]))

    def advance(
        self, tile: Tile, frames: Array, labels: Array, first: int, seen: int, history: bool = False
    ) -> Tile:
        """As `tiles.advance`, with a fault raised as an error."""
        if not self.rule.compiled:
            return self._advance_uncompiled(tile, frames, labels, first, seen, history)
        program = program_of(self.rule)
        *arrays, fault, frame = advance(
            program.address, self._numbers, self.capacity, *tile, frames, labels, first, seen, history
        )
        if not fault:
            return Tile(*arrays)
        fault, pixel = divmod(fault, 2**32)
        places = dict(enumerate(program.places, 2))
        for why, cause in ((ENDLESS, TOO_MANY_TURNS.format(self.most_turns)), (TOO_BIG, _DOES_NOT_FIT)):
            if fault & why:
                raise SourceError(cause, *places.get(fault - why, ()))
        # Python's own exception has the values, and a traceback that a debugger can open.
        start = first + pixel
        self._advance_uncompiled(one_pixel(tile, pixel), frames[: frame + 1], labels, start, seen, False)
        cause = "a value here is not a number (NaN), or is infinite"
        raise SourceError(cause, *places.get(fault, ()))

    def _advance_uncompiled(
        self, tile: Tile, frames: Array, labels: Array, first: int, seen: int, history: bool
    ) -> Tile:
        packed, counting = [], partial(counting_turns, self.most_turns)
        for index, pixel in enumerate(self.unpack(tile), first):
            for frame, value in enumerate(frames[:, index].tolist()):
                watch = operator.call if (index + seen + frame) % COUNTED_EVERY else counting
                labels[frame, index] = self.step(pixel, value, seen + frame, watch)
                if history or frame == len(frames) - 1:
                    packed.append(self.pack(pixel))
        return Tile(*map(np.concatenate, zip(*packed, strict=True)))

    def step(self, pixel: Record, value: list[int], t: int, watch: Callable[..., Any]) -> int:
        """Run `update` in Python, and return the raw label."""
        components = pixel.components
        components._now, components._slots, components._used = t, list(components), len(components)
        label = watch(lambda: self.rule.update(self.settings, pixel, Colour(*value), t))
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
