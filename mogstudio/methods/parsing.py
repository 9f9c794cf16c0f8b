"""Parsing Python from any thread."""

import ast
from threading import RLock

_parsing = RLock()


def parse(source: str | bytes) -> ast.Module:
    """Python 3.11 raises SystemError if a garbage collection lets another thread parse at the same time."""
    with _parsing:
        return ast.parse(source)
