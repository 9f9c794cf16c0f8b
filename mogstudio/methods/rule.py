"""A method written as one pixel's update, in plain Python. docs/plugins.md describes the language."""

import inspect
from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import replace
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

from mogstudio.common import Array
from mogstudio.errors import InputError
from mogstudio.methods.code import is_ours, names_in
from mogstudio.methods.method import Method
from mogstudio.methods.model import check_pixel
from mogstudio.methods.parameters import Parameter, Params, Stage
from mogstudio.methods.readings import Map, Mixture, Reading, Trace
from mogstudio.methods.registry import find_method
from mogstudio.methods.rule_compiler import reading
from mogstudio.methods.rule_compiler.colour import Colour
from mogstudio.methods.rule_compiler.history import History, label_words
from mogstudio.methods.rule_compiler.runner import (
    Runner,
    as_values,
    check_capacity,
    layout_of,
    one_pixel,
    program_of,
)
from mogstudio.methods.rule_compiler.state import declared_state
from mogstudio.methods.rule_compiler.tiles import Tile
from mogstudio.methods.threads import for_each

_TILE = 4096
_FROM_BASE = (
    "refine",
    "smoothing",
    "smooths",
    "background_note",
    "share_parameter",
    "episode_parameter",
    "spherical",
    "marks_shadows",
    "removed_parameters",
    "textbook",
    "textbook_note",
)


class Rule(Method):
    """Write `update`, and annotate its pixel with a class that lists the state. The studio does the rest."""

    pixelwise = checkpoints = readable = any_size = True

    based_on: ClassVar[str] = ""
    """A method whose parameters and smoothing it takes. Its own `parameters` add to or replace those."""
    capacity: ClassVar[int | str] = 16
    """The most components that a pixel may have, or the name of the parameter that says so."""
    totals: ClassVar[Mapping[str, str]] = {}
    """Counters to show: for each label, the field of `Pixel` that is summed over the frame."""
    map_ranges: ClassVar[Mapping[str, tuple[float, float]]] = {}
    """The ends of a map's colour bar, where they shouldn't follow its values."""
    compiled: ClassVar[bool] = True
    """False runs the rule as ordinary Python, so that `print` and a debugger work."""

    @abstractmethod
    def update(self, pixel: Any, x: Colour, t: int) -> bool | int:
        """Label a colour, then learn from it.

        Args:
            pixel: This pixel's state. Annotate it with the class that lists its fields.
            x: The pixel's colour, from 0 to 255.
            t: The number of frames before this one.

        Returns:
            True for foreground, False for background or, with `marks_shadows`, SHADOW.
        """

    def gate(self, component: Any) -> Colour | float:
        """Returns how far from `component`'s mean a value still matches, for the inspector to draw."""
        return 0.0

    def explain_label(self, before: Any, after: Any, x: Colour, foreground: bool) -> str:
        """Word the inspector's sentence. It runs as ordinary Python, from the second frame on.

        Args:
            before: The pixel as it was before `update`.
            after: The pixel as `update` left it.
            x: The pixel's colour.
            foreground: What `update` returned.

        Returns:
            The words that follow "Foreground:" or "Background:".
        """
        return ""

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        own = vars(cls)
        if own.get("code"):  # a plugin's guard
            return
        for name, function in own.items():
            ours = vars(Method).get(name)
            if inspect.isfunction(function) and inspect.isroutine(ours) and not _same_call(function, ours):
                raise InputError(f"the studio uses the name {name}, so give that function another")
        if own.get("based_on"):
            cls._take_from(find_method(cls.based_on))
        cls.any_size = cls.compiled  # trial runs would print, and stop a debugger, on frames of their own
        if cls.update is not Rule.update:
            cls._declare_maps()

    if TYPE_CHECKING:

        def __getattr__(self, parameter: str) -> Any: ...

    @classmethod
    def _declare_maps(cls) -> None:
        pixel, component = declared_state(cls.update)
        numbers = [name for name, each in pixel.items() if each.kind is not Colour and not each.length]
        has_spread = {"variance", "sigma"} & {*pixel, *(component or ())}
        shown = [name for name in numbers if name not in ("variance", "count", *cls.totals.values())]
        cls.count_map = "K" if component else ""
        cls.learning_map = "learning" if "learning" in numbers else ""
        if "map_names" not in vars(cls):
            names = [cls.count_map, "sigma" if has_spread else "", *shown]
            cls.map_names = tuple(dict.fromkeys(filter(None, names)))

    @classmethod
    def _take_from(cls, base: type[Method]) -> None:
        own = vars(cls).get("parameters", ())
        if not isinstance(own, tuple | list) or not all(isinstance(each, Parameter) for each in own):
            return  # loading says what is wrong
        functions = [each for each in cls.own_members().values() if inspect.isfunction(each)]
        used = set().union(*(names_in(each.__code__) for each in functions))
        taken = [replace(each, stage=Stage.MODEL) if each.name in used else each for each in base.parameters]
        cls.parameters = tuple({each.name: each for each in (*taken, *own)}.values())
        # An edited copy no longer has OpenCV's masks.
        for name in (*_FROM_BASE, "opencv_call") if is_ours(cls) else _FROM_BASE:
            if name not in vars(cls):
                setattr(cls, name, inspect.getattr_static(base, name))

    @classmethod
    def own_members(cls) -> dict[str, Any]:
        """The functions and constants that the rule's `self` has, besides its parameters."""
        members = {name: each for base in reversed(cls.__mro__) for name, each in vars(base).items()}
        ours = set(dir(Rule)) - {"update", "gate"} | {"title"}
        return {
            name: each for name, each in members.items() if name not in ours and not name.startswith("__")
        }

    @classmethod
    def has_gate(cls) -> bool:
        return cls.gate is not Rule.gate

    @classmethod
    def has_own_words(cls) -> bool:
        return cls.explain_label is not Rule.explain_label

    @classmethod
    def compile(cls) -> None:
        check_capacity(cls)
        for field in cls.totals.values():
            layout_of(cls).pixel.find(field)
        if cls.compiled:
            program_of(cls)

    def __init__(self, params: Params, height: int, width: int) -> None:
        super().__init__(params, height, width)
        self._clean_start, self._seen = False, 0
        self._runner = Runner(type(self), params, False)
        sizes = [min(_TILE, height * width - first) for first in range(0, height * width, _TILE)]
        blanks = {size: self._runner.blank(size) for size in set(sizes)}
        self._tiles = [blanks[size] for size in sizes]
        self._labels = np.zeros((height, width), np.uint8)

    def apply(self, frame: Array) -> Array:
        return Rule.apply_many(self, frame[None])[0]

    def apply_many(self, frames: Array) -> Array:
        values = as_values(frames.reshape(len(frames), self.height * self.width, 3))
        labels, tiles = np.empty(values.shape[:2], np.uint8), list(self._tiles)

        def advance(index: int) -> None:
            tiles[index] = self._runner.advance(tiles[index], values, labels, index * _TILE, self._seen)

        if len(frames):
            if self.compiled:
                program_of(type(self))
                for_each(advance, range(len(tiles)))
            else:  # on this thread and in order, for a debugger
                for index in range(len(tiles)):
                    advance(index)
            self._tiles, self._seen = tiles, self._seen + len(frames)
            self._labels = labels[-1].reshape(self.height, self.width).copy()
        return labels.reshape(frames.shape[:3])

    def start_from(self, background: Array) -> None:
        self._clean_start, self._runner = True, Runner(type(self), self.params, True)
        self.apply(background)

    def copy(self) -> Self:
        """Tiles are never changed, so a copy shares them."""
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        return twin

    def __getstate__(self) -> dict[str, Any]:
        return {name: each for name, each in vars(self).items() if name != "_runner"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._runner = Runner(type(self), self.params, self._clean_start)

    @property
    def nbytes(self) -> int:
        return self._labels.nbytes + sum(array.nbytes for tile in self._tiles for array in tile)

    def read(self, x: int, y: int) -> Reading:
        """The state keeps only the last label. `trace_pixel` gives the numbers behind it."""
        check_pixel(x, y, self.width, self.height)
        index, place = divmod(int(y) * self.width + int(x), _TILE)
        tile = one_pixel(self._tiles[index], place)
        learning = self._runner.layout.pixel.view(tile.pixels)["learning"][0] if self.learning_map else True
        reason = f"{label_words(self._labels[y, x])} the rule says so."
        return Reading(reading.mixtures(self._runner, tile)[1], reason, bool(learning))

    def mixtures(self) -> tuple[Array, Mixture]:
        return reading.mixtures(self._runner, self._whole(), with_gates=False)

    def mixtures_at(self, pixels: Array) -> tuple[Array, Mixture]:
        chosen, parts = np.zeros(self.height * self.width, bool), []
        chosen[pixels] = True
        for index in np.unique(pixels // _TILE):
            tile, wanted = self._tiles[index], chosen[index * _TILE :][:_TILE]
            parts.append(
                (tile.counts[wanted], tile.pixels[wanted], tile.components[wanted.repeat(tile.counts)])
            )
        return reading.mixtures(self._runner, Tile(*map(np.concatenate, zip(*parts, strict=True))))

    def background(self) -> Array:
        means = np.concatenate([each[0] for each in self._leaders()])
        return np.rint(means.clip(0, 255)).astype(np.uint8).reshape(self.height, self.width, 3)

    def maps(self) -> dict[str, Map]:
        maps = {}
        for name in self.map_names:
            if name == self.count_map:
                values = np.concatenate([tile.counts for tile in self._tiles])
                ends = 1, min(max(self._runner.capacity, 2), 8)
            elif name == "sigma":
                values, ends = np.concatenate([each[1] for each in self._leaders()]), (0, 30)
            else:
                values = self._field(name)
                values = values.view(np.uint8) if values.dtype == bool else values
                ends = min(values.min(), 0), values.max() if values.max() > 0 else 1
            low, high = self.map_ranges.get(name, ends)
            maps[name] = Map(values.reshape(self.height, self.width), float(low), float(high))
        return maps

    def counters(self) -> dict[str, int]:
        return {label: int(self._field(name).sum()) for label, name in self.totals.items()}

    @classmethod
    def trace_pixel(cls, values: Array, params: Params, start: Array | None = None) -> Trace:
        return History(cls, params, values, start).as_trace()

    def _field(self, name: str) -> Array:
        return np.concatenate([self._runner.layout.pixel.view(tile.pixels)[name] for tile in self._tiles])

    def _whole(self) -> Tile:
        return Tile(*map(np.concatenate, zip(*self._tiles, strict=True)))

    def _leaders(self) -> list[tuple[Array, Array]]:
        return [reading.leaders(*reading.mixtures(self._runner, tile, False)) for tile in self._tiles]


def _same_call(own: Any, ours: Any) -> bool:
    return inspect.isfunction(ours) and own.__code__.co_argcount == ours.__code__.co_argcount


def rule_of(method: type[Method]) -> type[Rule] | None:
    """The method itself if it is a rule, or else the rule that its fast kernel follows, if there is one."""
    if issubclass(method, Rule):
        return method
    return resolve_name(method.reference_rule) if method.reference_rule else None
