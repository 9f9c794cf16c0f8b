"""The values and functions that a rule computes with. `operations` gives the same results when compiled.

## The Python that a rule may use

- Numbers, tuples, `if`, `for`, `while`, `range`, `enumerate`, `zip`, `in`, `assert`, `raise`, `math`, and
  constants of the file that are numbers, colours, tuples or arrays.
- Your own functions, in the class or in the file, and `super()`. They can't call themselves.
- `sum`, `any`, `all`, `min` and `max`, also as `sum(c.weight for c in pixel.components)`, and with `key` and
  `default`.
- Colours: `+ - * / **` and `abs` work on each channel, also with a number. So do comparisons, which need
  `all(...)` or `any(...)` round them. `sum`, `min`, `max` and `math.prod` combine the channels. There are
  also `x.red`, `x.green`, `x.blue`, `x[i]`, `Colour(r, g, b)` and `Colour(level)`.
- From `mogstudio`, for numbers and colours: `sqrt`, `exp`, `log`, `floor`, `maximum(a, b)` and `minimum(a,
  b)`. `grey(x)` is a colour's grey level, and `single(a)` rounds to 32 bits. `noise(t, x, ...)` is a random
  number from 0 to 1 that depends only on its arguments, so the masks are the same each time. Pixels of equal
  colour get equal numbers; a [place's](#neighbours) `random()` doesn't do that.
- For descriptors: `hamming(a, b)` counts the bits that differ, in whole numbers or in each channel.
  `n.bit_count()` works too. `where(x > limit, a, b)` takes `a` or `b` in each channel.

A compiled rule can't make lists, dicts, arrays or text, and can change only its own pixel.
"""

import math
import operator
import struct
from collections.abc import Callable
from ctypes import c_float
from typing import Any, Self

import numpy as np

from mogstudio.common import GREY

CHANNELS = ("red", "green", "blue")
AMBIGUOUS = "comparing colours gives an answer for each channel: put all(...) or any(...) round it"
NOISE_STEPS = (0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB)
"""The constants of the SplitMix64 generator."""


class Flags(tuple[bool, bool, bool]):
    """A comparison's result in each channel."""

    def __bool__(self) -> bool:
        raise TypeError(AMBIGUOUS)


def _each(function: Callable[..., Any], *values: Any) -> Any:
    """Apply to numbers, or channel by channel if any value is a colour."""
    if not any(isinstance(value, Colour) for value in values):
        return function(*values)
    channels = (value if isinstance(value, Colour) else (_level(value),) * 3 for value in values)
    return tuple.__new__(Colour, map(function, *channels))


def _level(value: Any) -> Any:
    """NumPy's numbers would bring their own rounding into the channels."""
    return float(value) if isinstance(value, np.generic) else value


def _arithmetic(function: Callable[[Any, Any], Any]) -> tuple[Any, Any]:
    return lambda self, other: _each(function, self, other), lambda self, other: _each(function, other, self)


def _comparison(function: Callable[[Any, Any], bool]) -> Any:
    return lambda self, other: Flags(_each(lambda a, b: function(_known(a), _known(b)), self, other))


def _known(number: float) -> float:
    if math.isnan(number):
        raise ValueError("a value here is not a number (NaN)")
    return number


class Colour(tuple[float, float, float]):
    """Red, green and blue, from three `levels` or from one for all three.

    Arithmetic and comparisons work channel by channel, also with a plain number.
    """

    __slots__ = ()
    __array_priority__ = 1  # so that a NumPy number times a colour is a colour

    def __new__(cls, *levels: float) -> Self:
        if len(levels) not in (1, 3):
            raise TypeError("Colour takes one number or three")
        return tuple.__new__(cls, map(float, levels * (3 // len(levels))))

    def __getnewargs__(self) -> tuple[float, ...]:
        return tuple(self)

    red, green, blue = (property(operator.itemgetter(channel)) for channel in range(3))

    @property
    def largest(self) -> str:
        """The name of the largest channel, for a sentence. It is "grey" if all are equal."""
        return CHANNELS[self.index(max(self))] if max(self) > min(self) else "grey"

    __add__, __radd__ = _arithmetic(operator.add)
    __sub__, __rsub__ = _arithmetic(operator.sub)
    __mul__, __rmul__ = _arithmetic(operator.mul)
    __truediv__, __rtruediv__ = _arithmetic(operator.truediv)
    __pow__, __rpow__ = _arithmetic(lambda base, power: base * base if power == 2 else math.pow(base, power))
    __lt__, __le__ = _comparison(operator.lt), _comparison(operator.le)
    __gt__, __ge__ = _comparison(operator.gt), _comparison(operator.ge)
    __eq__, __ne__ = _comparison(operator.eq), _comparison(operator.ne)
    __hash__ = tuple.__hash__

    def __neg__(self) -> "Colour":
        return _each(operator.neg, self)

    def __abs__(self) -> "Colour":
        return _each(abs, self)


def sqrt(value: Any) -> Any:
    """Returns the square root of `value`: of a number, or of each channel."""
    if (lowest := min(value) if isinstance(value, Colour) else value) < 0:
        raise ValueError(f"the square root of {lowest:g} is not a number")
    return _each(math.sqrt, value)


def log(value: Any) -> Any:
    """Returns the natural logarithm of `value`: of a number, or of each channel."""
    if (lowest := min(value) if isinstance(value, Colour) else value) <= 0:
        raise ValueError(f"{lowest:g} has no logarithm")
    return _each(math.log, value)


def exp(value: Any) -> Any:
    """Returns e to the power of `value`: of a number, or of each channel."""
    return _each(math.exp, value)


def single(value: Any) -> Any:
    """Returns `value`, a number or a colour, rounded to 32 bits as a program in float32 would have it."""
    return _each(lambda number: c_float(number).value, value)


def floor(value: Any) -> Any:
    """Returns `value`, a number or a colour, rounded down."""
    return _each(lambda number: float(math.floor(number)), value)


def where(test: Flags, first: Any, second: Any) -> Colour:
    """Returns `first` in each channel where a `test` of colours holds, and `second` in the others."""
    if not isinstance(test, Flags):
        raise TypeError("where takes a comparison of colours")
    return _each(lambda holds, a, b: float(a if holds else b), Colour(*test), first, second)


def hamming(first: Any, second: Any) -> Any:
    """Returns in how many bits `first` and `second` differ: as whole numbers, or in each channel."""
    if not (isinstance(first, Colour) or isinstance(second, Colour)):
        if min(first, second) < 0:
            raise ValueError("hamming takes no negative number")
        return int(first ^ second).bit_count()
    return _each(lambda a, b: float(hamming(_bits(a), _bits(b))), first, second)


def _bits(level: float) -> int:
    if not 0 <= level < 2**31 or level % 1:
        raise ValueError(f"hamming takes whole numbers from 0 up, and a channel here is {level:g}")
    return int(level)


def maximum(first: Any, second: Any) -> Any:
    """Returns the larger of `first` and `second`, which are numbers or colours, channel by channel."""
    return _each(lambda a, b: float(max(_known(a), _known(b))), first, second)


def minimum(first: Any, second: Any) -> Any:
    """Returns the smaller of `first` and `second`, which are numbers or colours, channel by channel."""
    return _each(lambda a, b: float(min(_known(a), _known(b))), first, second)


def grey(colour: Colour) -> float:
    """Returns the grey level of `colour`: 0.2989 R + 0.5870 G + 0.1140 B."""
    return GREY[0] * colour[0] + GREY[1] * colour[1] + GREY[2] * colour[2]


def noise(*keys: Any) -> float:
    """Returns a random number from 0 up to 1 that depends only on `keys`, which are numbers and colours."""
    state = 0
    for number in (each for key in keys for each in (key if isinstance(key, Colour) else (key,))):
        state = mixed(state + NOISE_STEPS[0] + int.from_bytes(struct.pack(">d", number)))
    return (state >> 11) / 2**53


def mixed(state: int) -> int:
    """SplitMix64's scrambling of 64 bits."""
    state %= 2**64
    state = (state ^ state >> 30) * NOISE_STEPS[1] % 2**64
    state = (state ^ state >> 27) * NOISE_STEPS[2] % 2**64
    return state ^ state >> 31
