"""How mogstudio 0.1.0 read a clip, where that differs from today, so that work saved then still fits."""

from dataclasses import dataclass, field

from mogstudio.clips.readers.orientation import Orientation


@dataclass(frozen=True)
class FormerReading:
    turn: Orientation = field(default_factory=Orientation)
    """From the frames as they were shown to the frames as they are shown."""
    counter: int = 0
    """Where a camera's counter starts again. The numbers after that point were lower by this."""
    renumbered: str = ""
    """If the old frame numbers can't be turned into the new ones, the reason."""

    def number(self, old: int, first: int) -> int:
        return old + self.counter if old < first else old
