"""Python's own functions, where Numba's give other results. They are compiled like a rule's functions."""

from typing import Any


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
