"""The commands that choose pixels: pins, and the next interesting one."""

from dataclasses import replace
from functools import partial

from mogstudio.common import Pixel
from mogstudio.gui.commands import Commands
from mogstudio.gui.session import Session
from mogstudio.inspection.interesting_pixels import Find, next_interesting

MOST_PINS = 4


class PixelCommands:
    def __init__(self, session: Session, commands: Commands) -> None:
        self._session, self._say = session, session.say
        commands.bind("Pin or unpin the pixel", self.toggle_pin)
        commands.bind("Unpin all", lambda: session.change(replace(session.experiment, pins=())))
        commands.bind("Next interesting pixel", self.find_next, lambda: session.selected)
        self._visited: list[Pixel] = []
        self._visited_in: object = None

    def toggle_pin(self) -> None:
        session = self._session
        clip, experiment = session.clip, session.experiment
        assert clip and experiment.pixel
        if session.pixel in session.pins:
            others = tuple(pin for pin in experiment.pins if clip.working_pixel(*pin) != session.pixel)
            session.change(replace(experiment, pins=others))
        elif len(experiment.pins) >= MOST_PINS:
            self._say(f"{MOST_PINS} pixels are pinned already. Unpin one, or choose Go › Unpin all.")
        else:
            session.change(replace(experiment, pins=(*experiment.pins, experiment.pixel)))
            self._say("Pinned. View › Plot › Side by side compares pinned pixels.")

    def find_next(self) -> None:
        """It pauses, since a find holds for one frame."""
        session, display = self._session, self._session.display
        if not (session.frames and display and display.order.clip is session.clip and display.view.results):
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
                self._say(f"No {'other pixel' if self._visited else 'pixel'} stands out in this frame.")
                self._visited = []
                return
            self._visited.append(find.pixel)
            session.select(*find.pixel)
            self._say(f"Pixel {session.experiment.pixel}: {find.reason}.")

        position = min(session.position, len(display.view.results) - 1)
        search = partial(next_interesting, display.view, position, session.frames, tuple(self._visited))
        session.tasks.run("Looking for a pixel", search, go, slot="interesting pixel")
