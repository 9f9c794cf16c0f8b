"""One memory budget for everything that can be computed again."""

import math
import threading
from collections import OrderedDict
from collections.abc import Hashable
from enum import Enum
from itertools import islice
from typing import Any
from weakref import WeakValueDictionary

from mogstudio.replay.memory import lenders, note_freed, reserved, return_freed

_PASSING_FRAMES = 192 << 20
"""Eight blocks, in bytes. A pass over a clip that streams has no use for older frames."""


class Shelf(Enum):
    """A kind of data, with the share of the budget that it can count on. It may borrow what others leave."""

    WHOLE_CLIP = math.inf
    """The frames of a clip that fits. They use up the share of FRAMES, and are the last to go."""
    FRAMES = 0.74
    MASKS = 0.13
    CHECKPOINTS = 0.08
    SAMPLES = 0.05


class Owner:
    """Stands for a key that is slow to hash and to compare."""


class Cache:
    """Entries are found by shelf, owner and block. Any thread may call."""

    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self.streams = False
        """Whether the clip's frames only pass through, which leaves most of their share to the rest."""
        self.near = range(0)
        """The blocks round the playhead, which outlast those that a pass over the clip leaves behind."""
        self._shelves: dict[Shelf, OrderedDict[tuple[Hashable, int], tuple[Any, int]]] = {
            shelf: OrderedDict() for shelf in Shelf
        }
        self._used = dict.fromkeys(Shelf, 0)
        self._lock = threading.Lock()
        self._owners: WeakValueDictionary[Hashable, Owner] = WeakValueDictionary()

    @property
    def used(self) -> int:
        return sum(self._used.values())

    @property
    def spare(self) -> int:
        """What it can lend, and still keep the panes' masks and a whole clip's frames, or a pass's."""
        frames = _PASSING_FRAMES // 2 if self.streams else self._used[Shelf.WHOLE_CLIP]
        return int(self.capacity * (1 - Shelf.MASKS.value)) - frames

    def owner(self, key: Hashable) -> Owner:
        """The same object for equal keys."""
        with self._lock:
            return self._owners.setdefault(key, Owner())

    def get(self, shelf: Shelf, owner: Hashable, block: int) -> Any:
        entries, key = self._shelves[shelf], (owner, block)
        with self._lock:
            entry = entries.get(key)
            if entry is None:
                return None
            entries.move_to_end(key)
            return entry[0]

    def has(self, shelf: Shelf, owner: Hashable, block: int) -> bool:
        return (owner, block) in self._shelves[shelf]

    def blocks(self, shelf: Shelf, owner: Hashable) -> list[int]:
        with self._lock:
            return [block for each, block in self._shelves[shelf] if each == owner]

    def renew(self, shelf: Shelf, owner: Hashable, last: int) -> list[int]:
        """The owner's blocks up to `last`, which now count as the newest."""
        with self._lock:
            blocks = [block for each, block in self._shelves[shelf] if block <= last and each == owner]
            for block in blocks:
                self._shelves[shelf].move_to_end((owner, block))
        return blocks

    def put(self, shelf: Shelf, owner: Hashable, block: int, value: Any) -> None:
        """Keep `value`, which has `nbytes`, at the cost of the oldest entries of the fullest shelf."""
        size = value.nbytes
        with self._lock:
            self._remove(shelf, (owner, block))
            self._shelves[shelf][owner, block] = value, size
            self._used[shelf] += size
        self.trim()

    def trim(self) -> None:
        room = max(self.capacity - reserved(), 0) if self in lenders else self.capacity
        with self._lock:
            full = self.used > room
            while self.used > room:
                fullest = max((each for each in Shelf if self._shelves[each]), key=self._fullness)
                self._remove(fullest, self._least_needed(fullest))
        if full:
            return_freed()

    def discard(self, shelf: Shelf, owner: Hashable, block: int) -> None:
        with self._lock:
            self._remove(shelf, (owner, block))

    def forget(self, owner: Hashable) -> None:
        with self._lock:
            for shelf, entries in self._shelves.items():
                for key in [key for key in entries if key[0] == owner]:
                    self._remove(shelf, key)

    def close(self) -> None:
        """Let go of everything, and keep nothing that a thread still at work puts in."""
        with self._lock:
            self.capacity = 0
            note_freed(self.used)
            for shelf, entries in self._shelves.items():
                entries.clear()
                self._used[shelf] = 0

    def _fullness(self, shelf: Shelf) -> float:
        used, share = self._used[shelf], shelf.value
        if shelf is Shelf.FRAMES:
            used += self._used[Shelf.WHOLE_CLIP]
            if self.streams:
                share = min(share, _PASSING_FRAMES / max(self.capacity, 1))
        elif shelf is Shelf.SAMPLES and len(self._shelves[shelf]) <= len(self.near):
            return 0  # these few are small, and the sliders' previews can't do without them
        return used / share

    def _least_needed(self, shelf: Shelf) -> tuple[Hashable, int]:
        """The oldest entry that isn't near, short of the newest ones that a pass is still using."""
        entries = self._shelves[shelf]
        unused = entries if shelf is Shelf.SAMPLES else islice(entries, len(entries) // 2)
        return next((key for key in unused if key[1] not in self.near), next(iter(entries)))

    def _remove(self, shelf: Shelf, key: tuple[Hashable, int]) -> None:
        _, size = self._shelves[shelf].pop(key, (None, 0))
        self._used[shelf] -= size
        note_freed(size)
