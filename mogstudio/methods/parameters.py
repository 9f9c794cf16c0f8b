"""A parameter is declared once; sliders, validation, files and the docs all read the declaration."""

import math
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

from mogstudio.errors import InputError

Value = float | int | bool | str | None

_SWITCH_WORDS = dict.fromkeys(["true", "on", "yes", "1"], True) | dict.fromkeys(
    ["false", "off", "no", "0"], False
)


class Stage(IntEnum):
    """Where in the pipeline a parameter acts. Changing it leaves the earlier stages' results valid."""

    PRE = 0
    MODEL = 1
    REFINE = 2
    POST = 3


@dataclass(frozen=True)
class Parameter:
    """One setting of a method. Sliders, `--set`, files and tuning all read this declaration.

    Args:
        name: What code and files call it.
        default: Its type gives the kind: float, int, bool, str (one of `choices`), or None, which stands
            for a whole number that may be left unset.
        low: The smallest number allowed.
        high: The largest number allowed.
        label: What the window calls it.
        help: One sentence for its tip.
        symbol: Its letter in formulas.
        unit: Such as "levels" or "frames".
        log: Whether its slider is logarithmic.
        choices: The words that a str may be.
        stage: Where it acts.
        slider: The shared slider that drives it in the window; empty if only its own pane sets it.
        tunable: False for a limit on memory or a seed, which auto-tuning leaves alone.
        note: A line below its shared slider: text, or a function that makes it from the value.
    """

    name: str
    default: Value
    low: float = 0
    high: float = 1
    label: str = ""
    help: str = ""
    symbol: str = ""
    unit: str = ""
    log: bool = False
    choices: tuple[str, ...] = ()
    stage: Stage = Stage.MODEL
    slider: str = ""
    tunable: bool = True
    note: str | Callable[[Any], str] = ""

    @property
    def numeric(self) -> bool:
        return not isinstance(self.default, bool | str)

    @property
    def whole(self) -> bool:
        return self.numeric and not isinstance(self.default, float)

    @property
    def expected(self) -> str:
        if isinstance(self.default, bool):
            return "true or false"
        if isinstance(self.default, str):
            return "one of " + ", ".join(self.choices)
        span = f"a {'whole ' if self.whole else ''}number from {self.low:.10g} to {self.high:.10g}"
        return span + (", or none" if self.default is None else "")

    def parse(self, given: object) -> Value:
        """Returns `given`, from Python, a file or the keyboard, checked and in this parameter's type."""
        text = str(given).strip().lower()
        if isinstance(self.default, bool):
            if text in _SWITCH_WORDS:
                return _SWITCH_WORDS[text]
        elif isinstance(self.default, str):
            for choice in self.choices:
                if text == choice.lower():
                    return choice
        elif self.default is None and text == "none":
            return None
        elif re.fullmatch(r"[1-9]\d{0,2},\d{3}", text):
            readings = f"{text.replace(',', '')} or {text.replace(',', '.')}"
            raise InputError(f"{self.name} = {text} is ambiguous: write {readings}.")
        else:
            number = _number(text)
            if self.low <= number <= self.high and (number.is_integer() or not self.whole):
                return int(number) if self.whole else number
        raise InputError(f"{self.name} must be {self.expected}, not {given!r}.")

    def at(self, position: float) -> float:
        """Returns the value at a `position` from 0 to 1 along the scale, to three significant digits."""
        if self.log:
            low, high = self.low + self._log_offset, self.high + self._log_offset
            value = low * (high / low) ** position - self._log_offset
        else:
            value = self.low + (self.high - self.low) * position
        value = min(max(float(f"{value:.3g}"), self.low), self.high)
        return round(value) if self.whole else value

    def position(self, value: float) -> float:
        """Returns where `value` lies along the scale, from 0 to 1."""
        if self.log:
            low, high = self.low + self._log_offset, self.high + self._log_offset
            return math.log((value + self._log_offset) / low) / math.log(high / low)
        return (value - self.low) / (self.high - self.low)

    @property
    def _log_offset(self) -> int:
        """Lets a log scale begin at zero."""
        return 1 if self.low == 0 else 0


def _number(text: str) -> float:
    try:
        return float(text.replace(",", "."))
    except ValueError:
        return math.nan


class Params(Mapping[str, Any]):
    """Checked values by name: frozen, so that they can key a cache."""

    def __init__(self, values: Mapping[str, Value]) -> None:
        self._values = dict(values)
        self._hash: int | None = None

    def __getitem__(self, name: str) -> Any:
        return self._values[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def __eq__(self, other: object) -> bool:
        return self._values == (other._values if isinstance(other, Params) else other)

    def __hash__(self) -> int:
        if self._hash is None:
            self._hash = hash(frozenset(self._values.items()))
        return self._hash

    def __reduce__(self) -> Any:
        """Without the hash, which differs between processes."""
        return Params, (self._values,)

    def __repr__(self) -> str:
        return repr(self._values)
