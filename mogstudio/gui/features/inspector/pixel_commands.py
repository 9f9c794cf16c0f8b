"""The commands that choose pixels: pins, and the next interesting one."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from mogstudio.experiments.experiment import Pixel
from mogstudio.gui.session import Session
from mogstudio.inspection.interesting_pixels import Find, next_interesting

MOST_PINS = 4


class PixelCommands:
    def __init__(self, session: Session, position: Callable[[], int], say: Callable[[str], object]) -> None:
        self._session, self._position, self._say = session, position, say
        self._visited: list[Pixel] = []
        self._visited_in: object = None

    @property
    def pinned(self) -> bool:
        return self._session.pixel in self._session.pins

    def toggle_pin(self) -> None:
        session = self._session
        clip, experiment = session.clip, session.experiment
        if not (clip and session.pixel and experiment.pixel):
            self._say("Click a pixel first, then pin it.")
        elif self.pinned:
            others = tuple(pin for pin in experiment.pins if clip.working_pixel(*pin) != session.pixel)
            session.change(replace(experiment, pins=others))
        elif len(experiment.pins) >= MOST_PINS:
            self._say(f"{MOST_PINS} pixels are pinned already. Unpin one, or choose Go › Unpin all.")
        else:
            session.change(replace(experiment, pins=(*experiment.pins, experiment.pixel)))
            self._say("Pinned. The Compare tab shows pinned pixels side by side.")

    def unpin_all(self) -> None:
        self._session.change(replace(self._session.experiment, pins=()))

    def find_next(self) -> None:
        """It pauses, since a find holds for one frame."""
        session, display = self._session, self._session.display
        if not (session.frames and display and display.order.clip is session.clip and display.view.results):
            self._say("Open a clip and add a method first.")
            return
        session.set_playing(False)
        session.seek(display.order.index)
        place = display.order.clip, display.order.index
        if place != self._visited_in:
            self._visited, self._visited_in = [], place

        def go(find: Find | None) -> None:
            if place != (session.clip, session.index):
                return
            if find is None:
                self._say(f"No {'other ' * bool(self._visited)}pixel stands out in this frame.")
                self._visited = []
                return
            self._visited.append(find.pixel)
            session.select(*find.pixel)
            self._say(f"Pixel {session.experiment.pixel}: {find.reason}.")

        position = min(self._position(), len(display.view.results) - 1)
        search = partial(next_interesting, display.view, position, session.frames, tuple(self._visited))
        session.tasks.run("Looking for a pixel", search, go, slot="interesting pixel")
