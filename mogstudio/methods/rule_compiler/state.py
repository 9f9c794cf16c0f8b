"""A rule's state: its declared fields, how they are stored, and one pixel's as Python objects.

## State

The class that annotates `pixel` lists what each pixel remembers. A field starts at 0, or at the value that
you give.

- `level: float`: a number (float64).
- `age: int = 1`: a whole number (32 bits).
- `learning: bool`: `True` or `False`.
- `mean: Colour`: red, green and blue (stored as float32, computed as float64).
- `bits: Byte`, `bits: Word`: a whole number from 0 to 255, or to 65,535.
- `sample: ByteColour`, `texture: WordColour`: a colour with such a number in each channel.
- `recent: list[float] = [0.0] * 8`: a list of a fixed length, of any of those.
- `components: Components[Component]`: a mixture. `Component` is a class of yours, with fields like these.

Each component also has `born`, the `t` at which it was added. A pixel starts with no components.

To work with them:

- `for c in pixel.components`, `len(...)`, `[i]`, `[-1]`: go through them, count them, or take one.
- `.add(weight=1, mean=x)`: put a new one at the end. It returns the component.
- `.remove(c)`: drop one. This is safe inside a loop over them.
- `.sort(key=rank, reverse=True)`: order them by a function or a lambda. In a tie the older comes first.

The inspector and the model's views find fields by their names. They look in the component, then in the pixel.

- `mean`: the component's colour, and the background image.
- `sigma` or `variance`: its spread.
- `weight`: its weight. Without it, the shares of `count`, or equal shares.
- `background`: whether it is in the background set. Without it, the set is [chosen by
  T](../methods.md#what-they-share) or, with no T, is all components.
- `learning`, in the pixel: the map of the pixels that are learning.
- `samples`, a list of colours in a pixel with no components: the model, drawn as samples. Their mean is the
  background image.
- `matches`, a list of whole numbers: the positions of the matching samples that the rule found in this frame,
  with −1 for none. The inspector marks only those.
- any other number of the pixel: a map, and a lane of the timeline.

**Code › Equations** lists each line that ran and that has a comment beside it or changes a field. In `# Eq.
7: w ← (1 − α)w + α`, the words before the colon are the step's title.
"""

import math
from collections.abc import Callable, Collection, Iterator
from ctypes import c_float
from dataclasses import dataclass, replace
from numbers import Integral, Real
from typing import Annotated, Any, Generic, TypeVar, get_args, get_origin, get_type_hints

import numpy as np

from mogstudio.common import Array
from mogstudio.errors import InputError, unknown_name
from mogstudio.methods.rule_compiler.colour import Colour

C = TypeVar("C")

HUGE = 3e38
"""float32's limit."""
SMALL = 2.0**-60
"""Adding this and taking it away rounds to about 1e-34, so that no colour turns denormal, and slow."""
ALIVE = 2**62
"""The frame of removal of a component that is still there."""
_MOST_SORTS = 10_000
"""For one pixel in one frame."""

OWN_PIXEL_ONLY = "a rule changes only its own pixel, and not a neighbour or a plane"
KINDS = {float: "a number", int: "a whole number", bool: "True or False", Colour: "a colour"}
# A colour's fourth number repeats its third, so that it fills a vector register.
_FORMATS = {Colour: ("f4", (4,)), float: ("f8", ()), int: ("i4", ()), bool: ("?", ())}

Byte = Annotated[int, "u1"]
"""A field that holds a whole number from 0 to 255."""
Word = Annotated[int, "u2"]
"""A field that holds a whole number from 0 to 65,535."""
ByteColour = Annotated[Colour, "u1"]
"""A field that holds a `Byte` in each channel, such as a sample."""
WordColour = Annotated[Colour, "u2"]
"""A field that holds a `Word` in each channel, such as a descriptor."""
SLACK = 2
"""A small colour is read with a fourth channel, which may lie this many bytes past its end."""


@dataclass(frozen=True, eq=False)
class Field:
    name: str
    kind: type
    default: Any
    length: int = 0
    """Of a list. 0 for a single value."""
    small: str = ""
    """NumPy's name for the type of a small whole number, or of each channel."""

    @property
    def item(self) -> np.dtype:
        """How one value is stored."""
        if self.small:
            return np.dtype((self.small, (3,) if self.kind is Colour else ()))
        return np.dtype(_FORMATS[self.kind])

    @property
    def dtype(self) -> np.dtype:
        return np.dtype((self.item.base, (self.length, *self.item.shape))) if self.length else self.item

    @property
    def limit(self) -> int:
        """A small number is under this."""
        return 256**self.item.base.itemsize

    def stored(self, values: Array) -> Array:
        """Values in the shape of their store."""
        return values[..., [0, 1, 2, 2]] if self.kind is Colour and not self.small else values

    def loaded(self, stored: Any) -> Any:
        """One record's value, from its array."""
        values = stored.tolist() if self.length else [stored.tolist()]
        values = [Colour(*each[:3]) for each in values] if self.kind is Colour else values
        return Row(self, values) if self.length else values[0]

    def checked(self, value: Any) -> Any:
        """One value as it is stored."""
        value = value.item() if isinstance(value, np.generic) else value
        if self.small and isinstance(value, Colour | Real):
            for level in map(float, value if isinstance(value, Colour) else [value]):
                if not 0 <= level < self.limit or level % 1:
                    raise ValueError(
                        f"{self.name} holds whole numbers from 0 to {self.limit - 1}, not {level:g}"
                    )
        if self.kind is Colour and isinstance(value, Colour | Real):
            levels = map(self._finite, value if isinstance(value, Colour) else (value,))
            return Colour(*(c_float(level + SMALL - SMALL).value for level in levels))
        if self.kind is float and isinstance(value, Real):
            return self._finite(value)
        if self.kind is int and isinstance(value, Integral):
            if not -(2**31) <= int(value) < 2**31:
                raise ValueError(f"{self.name} can't hold {value}, which needs more than 32 bits")
            return int(value)
        if self.kind is bool and isinstance(value, bool):
            return bool(value)
        raise TypeError(f"{self.name} holds {KINDS[self.kind]}, not {value!r}")

    def _finite(self, number: Any) -> float:
        if not abs(number) < HUGE:
            raise ValueError(f"{self.name} would become {'NaN' if number != number else number}")
        return float(number)


class Fields(dict[str, Field]):
    """The fields of a rule's `Pixel` or `Component` class."""

    def __init__(self, what: str, declaration: type | None, skip: Collection[str] = ()) -> None:
        self.what = what
        kinds = get_type_hints(declaration, include_extras=True) if declaration else {}
        for name in [*kinds, *(name for name in dir(declaration) if name[0] != "_" and name not in skip)]:
            if name[0] == "_":
                raise InputError(f"{what}.{name}: a field's name can't begin with _")
            if name != "components" or what != "Pixel":
                self[name] = _declared(
                    f"{what}.{name}", name, kinds.get(name), getattr(declaration, name, None)
                )
        if what == "Component":
            self["born"] = Field("born", int, 0)
        # Single values come first, so that they share a few cache lines.
        aligned = sorted(
            self.values(), key=lambda each: (not each.length, each.item.base.itemsize), reverse=True
        )
        formats = [(each.name, each.dtype) for each in aligned]
        size = np.dtype(formats).itemsize
        needed = size + (SLACK if any(each.small for each in aligned) else 0)
        self.words = max(math.ceil(needed / 8), 1)
        self.dtype = np.dtype([*formats, ("_padding", "u1", (8 * self.words - size,))])

    @property
    def numbers(self) -> list[str]:
        """The fields that hold one number, or a bool."""
        return [name for name, each in self.items() if each.kind is not Colour and not each.length]

    def offset(self, name: str) -> int:
        """Of a field in a packed record, in bytes."""
        fields: Any = self.dtype.fields
        return fields[name][1]

    def find(self, name: str) -> Field:
        if name not in self:
            hint = unknown_name("field", name, self) if self else f"It has no field {name!r}."
            raise InputError(f"{hint} Fields are declared in `class {self.what}`")
        return self[name]

    def pack(self, records: list["Record"]) -> Array:
        """(n, words) int64, as the kernels take it."""
        packed = np.zeros(len(records), self.dtype)
        for name, field in self.items() if records else ():
            packed[name] = field.stored(np.array([vars(record)[name] for record in records]))
        return packed.view(np.int64).reshape(-1, self.words)

    def view(self, words: Array) -> Array:
        """Packed records, by field."""
        return words.reshape(-1).view(self.dtype)

    def unpack(self, words: Array) -> Iterator["Record"]:
        for row in self.view(words):
            record = Record(self)
            vars(record).update({name: field.loaded(row[name]) for name, field in self.items()})
            yield record


def declared_state(update: Callable[..., Any]) -> tuple[Fields, Fields | None]:
    """The fields of the class that annotates `update`'s pixel, and those of its components if it has any."""
    names = update.__code__.co_varnames[: update.__code__.co_argcount]
    pixel = get_type_hints(update).get(names[1]) if len(names) in (4, 5) else None
    if not isinstance(pixel, type):
        raise InputError(
            "update must take (self, pixel: Pixel, x, t), where the class Pixel declares the state"
        )
    components = get_type_hints(pixel).get("components")
    if components and get_origin(components) not in (Components, list):
        raise InputError(
            "write `components: Components[Component]`, where the class Component has the fields"
        )
    return Fields("Pixel", pixel), components and Fields("Component", get_args(components)[0])


def _declared(title: str, name: str, kind: Any, default: Any) -> Field:
    is_list = get_origin(kind) is list and isinstance(default, list) and len(default) > 0
    kind = get_args(kind)[0] if is_list else kind
    kind, small = get_args(kind) if kind in (Byte, Word, ByteColour, WordColour) else (kind, "")
    if kind not in KINDS:
        raise InputError(
            f"{title} must be declared as float, int, bool or Colour, as in `{name}: float`, "
            f"or as a list of a fixed length, as in `{name}: list[float] = [0.0] * 8`"
        )
    field = Field(name, kind, None, small=small)
    if is_list:
        return replace(field, default=tuple(map(field.checked, default)), length=len(default))
    zero = False if kind is bool else 0
    return replace(field, default=field.checked(zero if default is None else default))


class Row(list[Any]):
    """A field that is a list."""

    def __init__(self, field: Field, values: Any, frozen: bool = False) -> None:
        super().__init__(values)
        self._field, self.frozen = field, frozen

    def __setitem__(self, index: Any, value: Any) -> None:
        if self.frozen:
            raise InputError(OWN_PIXEL_ONLY)
        super().__setitem__(index, self._field.checked(value))


class Record:
    """A pixel or a component, with each field as an attribute."""

    def __init__(self, fields: Fields) -> None:
        defaults = {name: Row(f, f.default) if f.length else f.default for name, f in fields.items()}
        vars(self).update(defaults, _fields=fields)

    def __getattr__(self, name: str) -> Any:
        if name[0] == "_":
            raise AttributeError(name)
        return self._fields.find(name)

    def __setattr__(self, name: str, value: Any) -> None:
        if name[0] == "_":
            vars(self)[name] = value
        elif "_of_neighbour" in vars(self):
            raise InputError(OWN_PIXEL_ONLY)
        elif not (field := self._fields.find(name)).length:
            vars(self)[name] = field.checked(value)
        else:
            for index, each in zip(range(field.length), value, strict=True):
                vars(self)[name][index] = each

    def __repr__(self) -> str:
        values = ", ".join(f"{name}={vars(self)[name]}" for name in self._fields)
        return f"{self._fields.what}({values})"


def freeze(record: Record) -> None:
    """Make it a neighbour's, which can only be read."""
    record._of_neighbour = True
    for value in vars(record).values():
        if isinstance(value, Row):
            value.frozen = True


class Components(Generic[C]):
    """A pixel's components. Declare them in a rule's state as `components: Components[Component]`.

    It is a linked list, so that removing one disturbs no loop and no variable. The compiler compiles these
    same methods, except the first five.
    """

    def __init__(self, fields: Fields, capacity: int, records: list[Record]) -> None:
        self._fields, self._capacity, self._count, self._now = fields, capacity, len(records), 0
        self._slots, self._used = list(records), len(records)
        self._sorts = 0
        self._first: Any = None
        for record in reversed(records):
            record._next, self._first = self._first, record

    def _slot(self, index: int) -> Any:
        return self._slots[index]

    def __iter__(self) -> Iterator[C]:
        component = self._first
        while component is not None:
            yield component
            component = component._next

    def add(self, **values: Any) -> C:
        """Put a new component with these `values` at the end, and return it. Other fields get defaults."""
        new: Any = Record(self._fields)
        for name, value in values.items():
            setattr(new, name, value)
        self._append(new)
        self._slots.append(new)
        self._used += 1
        if self._used > 2 * self._capacity + 2:
            raise IndexError("too many components were added and removed in one frame")
        return new

    def __repr__(self) -> str:
        return repr(list(self))

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, index: int) -> C:
        place = index + self._count if index < 0 else index
        for component in self:
            if place == 0:
                return component
            place -= 1
        raise IndexError(f"there is no component [{index}], since the pixel has {self._count}")

    def __contains__(self, component: object) -> bool:
        return any(each is component for each in self)

    def remove(self, component: Any) -> None:
        """Drop this `component`. That is safe inside a loop over them."""
        each: Any
        for each in self:
            if each is component:
                if self._first is each:
                    self._first = each._next
                # A loop may stand at a component that was removed before, so those are linked anew too.
                for index in range(self._used):
                    if self._slot(index)._next is each:
                        self._slot(index)._next = each._next
                each._removed_at = self._now
                self._count -= 1
                return
        raise ValueError("that component is not among the pixel's: it is None, or was removed before")

    def sort(self, key: Callable[[C], float], reverse: bool = False) -> None:
        """Order them by the function `key`, largest first if `reverse`. In a tie the older comes first."""
        previous, in_order = -math.inf, True
        component: Any
        for component in self:
            component._key = key(component) * (-1 if reverse else 1)
            in_order &= previous < component._key
            previous = component._key
        if not in_order:
            self._insertion_sort()

    def _insertion_sort(self) -> None:
        self._sorts = max(self._sorts, self._now * 2 * _MOST_SORTS) + 1
        if self._sorts > (self._now * 2 + 1) * _MOST_SORTS:
            raise RuntimeError("a loop over the components never ends, because it keeps sorting them")
        waiting, self._first = self._first, None
        while waiting is not None:
            previous, following, rest = None, self._first, waiting._next
            while following is not None and not _precedes(waiting, following):
                previous, following = following, following._next
            waiting._next = following
            self._link(previous, waiting)
            waiting = rest

    def _append(self, new: Any) -> None:
        if self._count == self._capacity:
            raise IndexError(
                f"the pixel already has {self._count} components, its capacity: remove one first"
            )
        last = None
        for last in self:  # noqa: B007
            pass
        new.born, new._next, new._removed_at = self._now, None, ALIVE
        self._link(last, new)
        self._count += 1

    def _link(self, previous: Any, component: Any) -> None:
        if previous is None:
            self._first = component
        else:
            previous._next = component


def _precedes(first: Any, second: Any) -> bool:
    return first._key < second._key or (first._key == second._key and first.born < second.born)


def free_slot(components: Any) -> Any:
    """Room for a new component, when compiled. One removed in this frame may still be in a variable."""
    for index in range(components._used):
        if components._slot(index)._removed_at < components._now:
            return components._slot(index)
    if components._used == 2 * components._capacity + 2:
        raise IndexError
    components._used += 1
    return components._slot(components._used - 1)
