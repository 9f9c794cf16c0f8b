"""How earlier releases read a clip, where that differs from today, so that work saved then still fits."""

from dataclasses import dataclass, field

from mogstudio.clips.readers.orientation import Orientation

RENUMBERED = "Check any range or bookmark saved with mogstudio 0.2.0, which numbered its frames differently."


@dataclass(frozen=True)
class FormerReading:
    """The first three fields are about 0.1.0 alone, and the last two about 0.2.0 as well."""

    turn: Orientation = field(default_factory=Orientation)
    """From the frames as they were shown to the frames as they are shown."""
    counter: int = 0
    """Where a camera's counter starts again. The numbers after that point were lower by this."""
    renumbered: str = ""
    """If the old frame numbers can't be turned into the new ones, the reason."""
    changed: str = ""
    """If the frames had other numbers, the reason."""
    count: int = 0
    """How many frames there were, if that has changed. It is part of the likeness that finds labels."""

    def number(self, old: int, first: int) -> int:
        return old + self.counter if old < first else old
