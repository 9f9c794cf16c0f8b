"""Python's own functions, where Numba's give other results. They are compiled like a rule's functions."""

import math
from typing import Any

import numpy as np

_TENS = tuple(float(10**power) for power in range(23))
"""Those that a float holds exactly."""


def fma(first: float, second: float, third: float) -> float:
    """first × second + third, rounded once. The compiler supplies it."""
    raise NotImplementedError


def lost_in_sum(total: Any, item: Any) -> float:
    """What rounding takes from total + item, if this Python's `sum` keeps that. The compiler supplies it."""
    raise NotImplementedError


def with_lost(total: Any, lost: float) -> Any:
    """The last step of `sum`. The compiler supplies it."""
    raise NotImplementedError


def add_up(items: Any, total: Any, keeps_lost: bool) -> Any:
    """Python begins to keep what rounding loses only when the total has become a float."""
    lost = 0.0
    for item in items:
        if keeps_lost:
            lost += lost_in_sum(total, item)
        total, keeps_lost = total + item, True
    return with_lost(total, lost)


def largest(items: Any) -> Any:
    return max(item for item in items)


def smallest(items: Any) -> Any:
    return min(item for item in items)


def contains(items: Any, value: Any) -> bool:
    return any(item == value for item in items)


def whole_power(base: int, power: int) -> int:
    if power < 0:
        raise ValueError
    result = 1
    for _ in range(power):
        result *= base
    return result


def round_whole(number: int, digits: int) -> int:
    if digits >= 0:
        return number
    step = int(_TENS[-digits])
    steps, rest = divmod(number, step)
    return step * (steps + (2 * rest > step or (2 * rest == step and steps % 2 == 1)))


def round_float(number: float, digits: int) -> float:
    """Python rounds the exact value, so a tie that only the scaling made is no tie."""
    scale = _TENS[abs(digits)]
    scaled = number * scale if digits >= 0 else number / scale
    if abs(scaled) >= 2.0**53:
        return number
    if abs(scaled - np.rint(scaled)) == 0.5:
        error = fma(number, scale, -scaled) if digits >= 0 else fma(-scaled, scale, number)
        if error:
            scaled += math.copysign(0.25, error)
    return np.rint(scaled) / scale if digits >= 0 else np.rint(scaled) * scale


def round_numpy(number: float, digits: int) -> float:
    scale = _TENS[abs(digits)]
    return np.rint(number * scale) / scale if digits >= 0 else np.rint(number / scale) * scale


def hypot(first: float, second: float) -> float:
    """Python's is more exact than C's. One step of Newton's method makes up the difference."""
    length = float(np.hypot(first, second))
    if not 1e-140 < length < 1e140:
        return length
    long, short = max(abs(first), abs(second)), min(abs(first), abs(second))
    part, whole = long * long, length * length
    error = fma(short, short, part - whole) + (fma(long, long, -part) - fma(length, length, -whole))
    return length + error / (2 * length)
