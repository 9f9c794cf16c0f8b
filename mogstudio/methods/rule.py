"""A method written as one pixel's update, in plain Python.

## A rule

[Change a method](../change-a-method.md) has examples. The class's attributes and optional functions are under
[`Rule`](python.md#rule).

`update` is called for each pixel and frame. `x` is the pixel's colour, from 0 to 255, and `t` is the number
of frames before this one. It returns `True` for foreground and `False` for background. With `marks_shadows =
True` it may also return `SHADOW`. Run a cell again, and the name refers to the new class.

## Parameters and settings

A parameter is an attribute, such as `self.limit`. The type of its default gives its control: a float or an
int gets a slider from `low` to `high` (`log=True` for a logarithmic one), a bool a switch, and a string a
list of `choices`. `find_method("haque").parameter("alpha")` is another method's parameter, with its shared
slider. An unset one, such as `freeze_after`, is infinity. `tunable=False` keeps one out of auto-tuning.
`self.clean_start` is true when frame 0 is a clean background that the user chose.

In the class:

- `name`: Letters, digits, `-` and `_`. It can't be that of another plugin, or of a built-in method other than
  `subsense`.
- `title`, `summary`: A name and a tip for menus.
- `based_on = "proposed"`: Take that method's parameters and smoothing. Your `parameters` add to them, or
  replace those of the same name.
- `capacity = "K"`: The most components that a pixel may have: a parameter's name, or a number up to 1,024.
  The default is 16.
- `def gate(self, c)`: How far from its mean a component matches, for the inspector. With `spherical = True`
  it is a radius.
- `def explain_label(self, before, after, x, foreground)`: The inspector's sentence, after "Foreground:" or
  "Background:". It gets the pixel before and after `update`, and runs as ordinary Python, from the second
  frame on. In it, `colour.largest` is the name of the largest channel.
- `map_ranges = {"field": (0, 100)}`: Fix the ends of a map's colour bar.
- `share_parameter = "T"`: The parameter that the inspector marks on the bar of weights.
- `totals = {"label": "field"}`: Show the sum of a pixel's field over the frame.
- `compiled = False`: Run as ordinary Python, so that `print` and a debugger work.
"""

import inspect
from abc import abstractmethod
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

from mogstudio.common import Array
from mogstudio.errors import InputError
from mogstudio.methods.code import is_ours, names_in
from mogstudio.methods.guard import FailedUpdate
from mogstudio.methods.method import Method
from mogstudio.methods.model import check_pixel
from mogstudio.methods.parameters import Parameter, Params, Stage
from mogstudio.methods.readings import Map, Mixture, Reading, Trace
from mogstudio.methods.registry import find_method
from mogstudio.methods.rule_compiler import reading
from mogstudio.methods.rule_compiler.colour import Colour
from mogstudio.methods.rule_compiler.history import History, label_words
from mogstudio.methods.rule_compiler.pixels import Pixels
from mogstudio.methods.rule_compiler.place import Planes
from mogstudio.methods.rule_compiler.runner import (
    Runner,
    check_capacity,
    joined,
    layout_of,
    program_of,
)
from mogstudio.methods.rule_compiler.state import declared_state

_SEED = Parameter("seed", 0, 0, 1_000_000, "Seed", "Of the random numbers.", tunable=False)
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
    sees_neighbours: ClassVar[bool] = False
    """The studio sets this if `update` takes a `Place`, or the rule has a step before or after the pixels."""

    _sorts: ClassVar[bool] = False

    @abstractmethod
    def update(self, pixel: Any, x: Colour, t: int) -> bool | int:
        """Label a colour, then learn from it. To see its neighbours, add an argument that is a `Place`.

        Args:
            pixel: This pixel's state. Annotate it with the class that lists its fields.
            x: The pixel's colour, from 0 to 255.
            t: The number of frames before this one.

        Returns:
            True for foreground, False for background or, with `marks_shadows`, SHADOW.
        """

    def before_pixels(self, planes: Planes, t: int) -> None:
        """Set any `planes` for the frame after `t` others, in ordinary Python with NumPy or OpenCV."""

    def after_pixels(self, planes: Planes, mask: Array, t: int) -> Array:
        """The same after `update` has made the (H, W) `mask` of 0 and 255. Returns the final mask."""
        return mask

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
            cls._declare_neighbours()

    if TYPE_CHECKING:

        def __getattr__(self, parameter: str) -> Any: ...

    @classmethod
    def _declare_maps(cls) -> None:
        pixel, component = declared_state(cls.update)
        numbers, samples = pixel.numbers, pixel.get("samples")
        cls.keeps_samples = bool(samples and samples.kind is Colour and samples.length and not component)
        has_spread = {"variance", "sigma"} & {*pixel, *(component or ())}
        shown = [name for name in numbers if name not in ("variance", "count", *cls.totals.values())]
        cls.count_map = "K" if component else ""
        cls._sorts = bool(component) and "sort" in cls._names_used()
        cls.learning_map = "learning" if "learning" in numbers else ""
        if "map_names" not in vars(cls):
            names = [cls.count_map, "sigma" if has_spread else "", *shown]
            cls.map_names = tuple(dict.fromkeys(filter(None, names)))

    @classmethod
    def _declare_neighbours(cls) -> None:
        takes_place = cls.update.__code__.co_argcount > 4
        cls.sees_neighbours = takes_place or cls.has_own("before_pixels") or cls.has_own("after_pixels")
        if cls.sees_neighbours:
            cls.pixelwise = False
        declared = (
            cls.parameters if isinstance(cls.parameters, tuple | list) else None
        )  # else loading complains
        draws = takes_place and "random" in cls._names_used()
        if (
            draws
            and declared is not None
            and all(getattr(each, "name", "") != _SEED.name for each in declared)
        ):
            cls.parameters = (*declared, _SEED)

    @classmethod
    def _names_used(cls) -> set[str]:
        members = [*cls.own_members().values(), cls.before_pixels, cls.after_pixels]
        return set().union(*(names_in(each.__code__) for each in members if inspect.isfunction(each)))

    @classmethod
    def _take_from(cls, base: type[Method]) -> None:
        own = vars(cls).get("parameters", ())
        if not isinstance(own, tuple | list) or not all(isinstance(each, Parameter) for each in own):
            return  # loading says what is wrong
        used = cls._names_used()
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
    def has_own(cls, function: str) -> bool:
        return getattr(cls, function) is not getattr(Rule, function)

    @classmethod
    def compile(cls) -> None:
        check_capacity(cls)
        for field in cls.totals.values():
            layout_of(cls).pixel.find(field)
        if cls.compiled:
            program_of(cls)

    def __init__(self, params: Params, height: int, width: int) -> None:
        super().__init__(params, height, width)
        self._clean_start = False
        self._pixels = Pixels(Runner(type(self), params, False), height, width)

    def apply(self, frame: Array) -> Array:
        return Rule.apply_many(self, frame[None])[0]

    def apply_many(self, frames: Array) -> Array:
        with _finding_the_update(self.width, self._clean_start):
            return self._pixels.advance(frames)

    def start_from(self, background: Array) -> None:
        self._clean_start, self._pixels.runner = True, Runner(type(self), self.params, True)
        self.apply(background)

    def copy(self) -> Self:
        twin = object.__new__(type(self))
        vars(twin).update(vars(self), _pixels=self._pixels.copy())
        return twin

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._pixels.runner = Runner(type(self), self.params, self._clean_start)

    @property
    def nbytes(self) -> int:
        return self._pixels.nbytes

    def read(self, x: int, y: int) -> Reading:
        """The state keeps only the last label. A trace gives the numbers behind it."""
        check_pixel(x, y, self.width, self.height)
        pixels, index = self._pixels, int(y) * self.width + int(x)
        tile = pixels.one(index)
        learning = pixels.runner.layout.pixel.view(tile.pixels)["learning"][0] if self.learning_map else True
        reason = f"{label_words(pixels.labels[index])} the rule says so."
        return Reading(reading.mixtures(pixels.runner, tile)[1], reason, bool(learning))

    def mixtures(self) -> tuple[Array, Mixture] | None:
        if self.keeps_samples:  # they would take many times the model's memory
            return None
        return reading.mixtures(self._pixels.runner, joined(self._pixels.tiles), with_gates=False)

    def mixtures_at(self, pixels: Array) -> tuple[Array, Mixture]:
        return reading.mixtures(self._pixels.runner, self._pixels.some(pixels))

    def background(self) -> Array:
        if self.keeps_samples:
            fields = self._pixels.runner.layout.pixel
            parts = [fields.view(tile.pixels)["samples"][..., :3].mean(axis=1) for tile in self._pixels.tiles]
        else:
            parts = [each[0] for each in self._leaders()]
        return (
            np.rint(np.concatenate(parts).clip(0, 255)).astype(np.uint8).reshape(self.height, self.width, 3)
        )

    def maps(self) -> dict[str, Map]:
        maps = {}
        for name in self.map_names:
            if name == self.count_map:
                values = np.concatenate([tile.counts for tile in self._pixels.tiles])
                ends = 1, min(max(self._pixels.runner.capacity, 2), 8)
            elif name == "sigma":
                values, ends = np.concatenate([each[1] for each in self._leaders()]), (0, 30)
            else:
                values = self._pixels.field(name)
                values = values.view(np.uint8) if values.dtype == bool else values
                ends = min(values.min(), 0), values.max() if values.max() > 0 else 1
            low, high = self.map_ranges.get(name, ends)
            maps[name] = Map(values.reshape(self.height, self.width), float(low), float(high))
        return maps

    def counters(self) -> dict[str, int]:
        return {label: int(self._pixels.field(name).sum()) for label, name in self.totals.items()}

    @classmethod
    def trace_pixel(cls, values: Array, params: Params, start: Array | None = None) -> Trace:
        if cls.sees_neighbours:
            raise InputError(
                f"{cls.name} reads its neighbours, so one pixel's values are not enough to trace it."
            )
        with _finding_the_update(1, start is not None):
            return History.of_values(Runner(cls, params, start is not None), values, start).as_trace()

    def _leaders(self) -> list[tuple[Array, Array]]:
        runner = self._pixels.runner
        return [reading.leaders(*reading.mixtures(runner, tile, False)) for tile in self._pixels.tiles]


@contextmanager
def _finding_the_update(width: int, clean_start: bool) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if found := vars(error).get("failed_pixel"):
            (row, column), index = divmod(found[0], width), max(found[1] - clean_start, 0)
            vars(error)["failed_update"] = FailedUpdate((column, row), index)
        raise


def pixels_of(model: Rule) -> Pixels:
    """For following single pixels. As a method of `Rule`, its name could clash with a user's."""
    return model._pixels


def _same_call(own: Any, ours: Any) -> bool:
    return inspect.isfunction(ours) and own.__code__.co_argcount == ours.__code__.co_argcount


def rule_of(method: type[Method]) -> type[Rule] | None:
    """The method itself if it is a rule, or else the rule that its fast kernel follows, if there is one."""
    if issubclass(method, Rule):
        return method
    return resolve_name(method.reference_rule) if method.reference_rule else None
