"""The types that Numba infers for a rule's variables. Their names are the words that messages use."""

from collections.abc import Callable, Set
from typing import Any

import numpy as np
from llvmlite import ir
from numba import typeof, types
from numba.extending import models, register_model

from mogstudio.errors import InputError
from mogstudio.methods.rule_compiler.colour import Colour
from mogstudio.methods.rule_compiler.state import Field, Fields

DOUBLES, BITS = ir.VectorType(ir.DoubleType(), 4), ir.VectorType(ir.IntType(1), 4)
POINTER = ir.IntType(8).as_pointer()


def is_number(kind: Any) -> bool:
    return isinstance(kind, types.Integer | types.Float | types.Boolean)


def is_whole(kind: Any) -> bool:
    return isinstance(kind, types.Integer | types.Boolean)


class Classed(types.Type):
    """A number that is one of NumPy's, or whose class depends on the path that ran. It is held as `held`."""

    held: Any

    def __init__(self, classes: Set[type]) -> None:
        self.classes = frozenset(classes)
        super().__init__(self.held.name)
        self.name = " or ".join(sorted(f"{each.__module__}.{each.__name__}" for each in classes))


class ClassedBoolean(Classed, types.Boolean):
    held = types.boolean


class ClassedInteger(Classed, types.Integer):
    held = types.int64


class ClassedFloat(Classed, types.Float):
    held = types.float64


def classes_of(kind: Any) -> frozenset[type]:
    """The classes that a number may have in Python."""
    if isinstance(kind, Classed):
        return kind.classes
    return frozenset([bool if isinstance(kind, types.Boolean) else int if is_whole(kind) else float])


def number_type(classes: Set[type]) -> Any:
    """The inverse of `classes_of`."""
    if classes in ({bool}, {int}, {float}):
        return TYPES[next(iter(classes))]
    for each in classes:
        if np.dtype(each).kind not in "biu" and each not in (float, np.float32, np.float64):
            raise InputError(f"a rule can't compute with {each.__name__}: convert to int or float first")
    families = {np.dtype(each).kind for each in classes}
    family = ClassedFloat if "f" in families else ClassedBoolean if families == {"b"} else ClassedInteger
    return family(classes)


def plain(kind: Any) -> Any:
    """The type that Numba knows, for the same bits."""
    if isinstance(kind, types.Array):
        return kind.copy(dtype=plain(kind.dtype))
    return getattr(kind, "held", kind)


def constant_type(value: Any) -> Any:
    """None where Numba's own type will do."""
    if isinstance(value, Colour):
        return COLOUR
    if isinstance(value, np.generic | np.ndarray):
        kind = number_type({value.dtype.type})
        if value.dtype == np.uint64 and np.greater_equal(value, 2**63).any():
            raise InputError("a rule's whole numbers must be under 2**63")
        return kind if isinstance(value, np.generic) else types.Array(kind, value.ndim, "C", readonly=True)
    if isinstance(value, tuple) and any(constant_type(each) is not None for each in value):
        return types.BaseTuple.from_types(
            [constant_type(each) or typeof(each) for each in value], type(value)
        )
    return None


class ColourType(types.IterableType):
    iterator_type = types.UniTuple(types.float64, 3).iterator_type

    def unify(self, context: Any, other: Any) -> Any:
        """A sum of colours may start from 0."""
        return self if is_number(other) else None


class FlagsType(types.Type):
    pass


COLOUR, FLAGS = ColourType("a colour"), FlagsType("a comparison of colours")
TYPES = {float: types.float64, int: types.int64, bool: types.boolean, Colour: COLOUR}


class Pointer(types.Type):
    """An address. Two such types are equal if they describe the same objects."""

    def __init__(self, name: str, *described: object) -> None:
        self._described = described
        super().__init__(name)

    @property
    def key(self) -> Any:
        return self.name, *map(id, self._described)

    @property
    def mangling_args(self) -> Any:
        return type(self).__name__, ()


class SettingsType(Pointer):
    """A rule's `self`: an array with a float64 for each parameter, and then the limit on turns."""

    def __init__(self) -> None:
        super().__init__("the rule itself")


class RecordType(Pointer):
    """One without a header is a neighbour's component, which can only be read."""

    def __init__(self, fields: Fields, header: tuple[str, ...]) -> None:
        self.fields, self.header = fields, header
        self.size = 8 * (len(header) + fields.words)
        super().__init__(f"a {fields.what.lower()}" if header else "a neighbour's component", fields)


class Sequence(Pointer, types.IterableType):
    item: Any

    @property
    def iterator_type(self) -> Any:
        return Cursor(self)


class ComponentsType(Sequence):
    """It has its pixel's address."""

    def __init__(self, pixel: RecordType, component: RecordType) -> None:
        self.pixel, self.item = pixel, component
        super().__init__("the list of components", pixel.fields, component.fields)


class RowType(Sequence):
    def __init__(self, field: Field, writable: bool) -> None:
        self.field, self.item, self.writable = field, TYPES[field.kind], writable
        super().__init__(f"the list {field.name}", field, writable)


class PackedType(Sequence):
    """A neighbour's components: the address of two pointers, to their start and their end."""

    def __init__(self, fields: Fields) -> None:
        self.item = RecordType(fields, ())
        super().__init__("a neighbour's components", fields)


class PlaceType(Pointer):
    """A position, held in a pointer's bits as row × 2³² + column."""


PLACE, NEIGHBOUR = PlaceType("a place"), PlaceType("a neighbour's pixel")


class Cursor(types.SimpleIteratorType):
    """The address of two pointers: to the link or item that comes next, and to a row's end."""

    def __init__(self, sequence: Sequence) -> None:
        self.sequence = sequence
        super().__init__(f"a loop over {sequence}", sequence.item)

    @property
    def key(self) -> Any:
        return self.sequence


class Callee(Pointer):
    """A function. A method's value is the address of its `receiver`."""

    def __init__(self, function: Callable[..., Any], receiver: Any = None) -> None:
        self.function, self.receiver = function, receiver
        super().__init__(f"the function {function.__name__}", function, receiver)


class Choice(types.Type):
    """A parameter that is one of some words, held as its index."""

    def __init__(self, name: str, choices: tuple[str, ...]) -> None:
        self.parameter, self.choices = name, choices
        super().__init__(f"one of {', '.join(map(repr, choices))}")


def describe(kind: Any) -> str:
    if isinstance(kind, types.Optional):
        return f"{describe(kind.type)} or None"
    if isinstance(kind, Classed) and not kind.classes <= TYPES.keys():
        return f"a {kind}".replace("builtins.", "")
    words = {
        types.Boolean: "True or False",
        types.Integer: "a whole number",
        types.Float: "a number",
        types.NoneType: "None",
        types.StringLiteral | types.UnicodeType: "text",
        types.BaseTuple: "a tuple",
        types.SliceType: "a slice",
        types.Array: "an array",
    }
    return next((word for family, word in words.items() if isinstance(kind, family)), str(kind))


def _represent(representation: Any, *families: type) -> None:
    class Model(models.PrimitiveModel):
        def __init__(self, manager: Any, kind: Any) -> None:
            super().__init__(manager, kind, representation)

    for family in families:
        register_model(family)(Model)


register_model(ClassedBoolean)(models.BooleanModel)
register_model(ClassedInteger)(models.IntegerModel)
_represent(ir.DoubleType(), ClassedFloat)
_represent(DOUBLES, ColourType)
_represent(BITS, FlagsType)
_represent(ir.IntType(64), Choice)
_represent(POINTER.as_pointer(), Cursor)
_represent(POINTER, SettingsType, RecordType, ComponentsType, RowType, PackedType, PlaceType, Callee)
