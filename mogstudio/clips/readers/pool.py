"""Decoders between reads. They are kept briefly, since a new one has to find its place again."""

import atexit
import os
from collections.abc import Callable
from dataclasses import dataclass
from threading import Condition, Thread
from time import monotonic
from typing import Any, Protocol

MOST_IDLE = 4 + (os.cpu_count() or 1)
"""For all clips together."""
MOST_FOR_A_CLIP = 3
"""So that playback, a replay and a pixel's trace can each read onward from their own place."""
IDLE_SECONDS = 2.0
SECONDS_A_FRAME = 0.05
"""A decoder is kept longer by this for each frame that a new one would have to decode to replace it."""


class FrameCursor(Protocol):
    asked: int
    """The frame last asked for."""

    def can_reach(self, index: int) -> bool: ...

    def close(self) -> None: ...


@dataclass(eq=False)
class _Idle:
    owner: object
    cursor: FrameCursor
    deadline: float


class DecoderPool:
    def __init__(self) -> None:
        self._reset()

    def _reset(self) -> None:
        self._changed = Condition()
        self._idle: list[_Idle] = []
        self._sweeping = False

    def take(self, owner: object, index: int) -> Any:
        """The owner's cursor that is nearest before a frame, or else one that it can spare, or None."""
        with self._changed:
            own = [each for each in self._idle if each.owner is owner]
            near = [each for each in own if each.cursor.can_reach(index)]
            spare = own[0] if len(own) >= MOST_FOR_A_CLIP else None
            chosen = max(near, key=lambda each: each.cursor.asked, default=spare)
            if chosen is None:
                return None
            self._idle.remove(chosen)
            return chosen.cursor

    def give(self, owner: object, cursor: FrameCursor, frames_to_replace: int) -> None:
        deadline = monotonic() + IDLE_SECONDS + SECONDS_A_FRAME * frames_to_replace
        with self._changed:
            self._idle.append(_Idle(owner, cursor, deadline))
            surplus = [each for each in self._idle if each.owner is owner][:-MOST_FOR_A_CLIP]
            surplus = surplus or self._idle[:-MOST_IDLE]
            self._close(lambda each: each in surplus)
            if not self._sweeping:
                self._sweeping = True
                Thread(target=self._sweep, name="idle decoders", daemon=True).start()

    def release(self, owner: object) -> None:
        with self._changed:
            self._close(lambda each: each.owner is owner)

    def _close(self, chosen: Callable[[_Idle], bool]) -> None:
        for each in list(filter(chosen, self._idle)):
            self._idle.remove(each)
            each.cursor.close()
        if not self._idle:
            self._changed.notify()

    def _sweep(self) -> None:
        with self._changed:
            while self._idle:
                self._changed.wait(IDLE_SECONDS / 4)
                self._close(lambda each: each.deadline <= monotonic())
            self._sweeping = False

    def close_all(self) -> None:
        with self._changed:
            self._close(lambda each: True)

    def before_fork(self) -> None:
        """A decoder's threads don't exist in the child, which would wait for them for ever."""
        self._changed.acquire()
        self.close_all()

    def after_fork(self) -> None:
        self._changed.release()


POOL = DecoderPool()
atexit.register(POOL.close_all)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=POOL.before_fork, after_in_parent=POOL.after_fork, after_in_child=POOL._reset)
