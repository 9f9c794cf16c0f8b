"""Reusing the memory of the last block of frames. Getting new pages costs as much as converting to RGB."""

import math
import weakref
from collections import deque
from contextlib import suppress

import numpy as np

from mogstudio.common import Array

_REUSED_BYTES = range(16 << 20, 64 << 20)
"""The allocator reuses smaller blocks itself, and a larger one is too much to keep unused."""
_spare: deque[Array] = deque(maxlen=1)


def empty_block(shape: tuple[int, ...]) -> Array:
    """An uninitialised uint8 array. Its memory is used again only when it and all its views are gone."""
    size, memory = math.prod(shape), None
    if size not in _REUSED_BYTES:
        return np.empty(shape, np.uint8)
    with suppress(IndexError):
        memory = _spare.pop()
    if memory is None or memory.size != size:
        memory = np.empty(size, np.uint8)
    # Made from a buffer, this array is the base of all its views, so it lives as long as any of them.
    lent = np.frombuffer(memory.data, np.uint8)
    weakref.finalize(lent, _spare.append, memory)
    return lent.reshape(shape)
