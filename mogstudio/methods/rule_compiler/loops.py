"""The limit on a rule's loops, and how it is kept when the rule runs as ordinary Python.

## Loops

For one pixel and frame, all loops together may turn 50,000 + 16n² times, up to 100 million. n is the number
of components and list items that a pixel can hold, so there is room for nested loops over them. A compiled
rule doesn't count loops that go directly over the components, a list or a tuple. With `compiled = False`,
turns are counted at one pixel in 256, a different one in each frame, and not under a debugger.
"""

import dis
import sys
from collections.abc import Callable
from types import FrameType
from typing import Any

from mogstudio.methods.guard import SourceError

TOO_MANY_TURNS = "this loop is still going after {:,} turns of all loops for one pixel and frame"
COUNTED_EVERY = 256
"""Counting makes Python several times slower, so a run counts at only one step in this many."""
_JUMP_TO_ITSELF = bytes([dis.opmap["JUMP_BACKWARD"], 1])
"""`while True: pass`, for which Python 3.11 reports no lines."""


class EndlessLoop(SourceError):
    """A rule passed the limit while it ran as ordinary Python."""


def most_turns(items: int) -> int:
    """For one pixel and frame, with room for nested loops over the components and list items of a pixel."""
    return min(50_000 + 16 * items**2, 100_000_000)


def counting_turns(limit: int, work: Callable[[], Any]) -> Any:
    """Do the work, and fail if its loops pass the limit. Under a debugger there is no limit."""
    turns = 0

    def enter(frame: FrameType, event: str, argument: Any) -> Any:
        if frame.f_globals.get("__package__") == __package__:  # colours and components end their loops
            return None
        step, line = frame.f_lasti, frame.f_lineno
        frame.f_trace_opcodes = _JUMP_TO_ITSELF in frame.f_code.co_code

        def follow(frame: FrameType, event: str, argument: Any) -> Any:
            nonlocal turns, step, line
            jumped_back = frame.f_lasti <= step or frame.f_lineno == line
            if jumped_back and event in ("line", "opcode"):
                turns += 1
                if turns > limit:
                    raise EndlessLoop(
                        TOO_MANY_TURNS.format(limit), frame.f_code.co_filename, min(line, frame.f_lineno)
                    )
            step, line = frame.f_lasti, frame.f_lineno
            return follow

        return follow

    if sys.gettrace():
        return work()
    sys.settrace(enter)
    try:
        return work()
    finally:
        if sys.gettrace() is enter:  # `breakpoint()` puts its own in place
            sys.settrace(None)
