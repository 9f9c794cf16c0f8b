"""The frames that Next and Previous visit: those suggested, and those that have labels."""

from collections import defaultdict
from collections.abc import Callable, Collection

from mogstudio.clips.truth.attach import contains
from mogstudio.common import Array, Progress
from mogstudio.evaluation.suggestions import disagreement, stretches, suggest
from mogstudio.gui.session import Session
from mogstudio.replay.engine.masks_at_frames import masks_at

SUGGESTING = "suggesting"
_AT_A_TIME = 5


class FrameQueue:
    def __init__(self, session: Session, changed: Callable[[], object]) -> None:
        self.suggested: list[int] = []
        """Frame numbers."""
        self._session, self._changed = session, changed

    def stops(self, labelled: Collection[int]) -> list[int]:
        """The indices to visit. Of a run of labelled frames, such as an empty range, only its ends."""
        clip = self._session.clip
        if clip is None:
            return []
        marked = {clip.index(number) for number in labelled if contains(clip.numbers, number)}
        ends = {index for index in marked if index - 1 not in marked or index + 1 not in marked}
        return sorted(ends | {clip.index(each) for each in self.suggested if contains(clip.numbers, each)})

    def suggest_more(self, labelled: Collection[int]) -> None:
        """Add frames from the stretches that are furthest from any stop. Each is offered once it is known."""
        session, clip, frames = self._session, self._session.clip, self._session.frames
        if not (clip and (engine := session.engine)):
            return
        stops = self.stops(labelled)
        candidates = stretches(len(clip), len(stops) + _AT_A_TIME)
        if stops:
            candidates.sort(
                key=lambda stretch: -min(abs(stretch[len(stretch) // 2] - stop) for stop in stops)
            )
        candidates = sorted(candidates[:_AT_A_TIME])
        # Comparing would take a run through the whole of a clip that streams, so there they are only spread.
        sources = [] if session.streams else [pane.source for pane in session.experiment.panes]

        def next_stretch() -> None:
            stretch = candidates.pop(0)

            def work(progress: Progress) -> list[int]:
                engine.wait_for(clip, sources, stretch[-1], progress)
                masks: dict[int, list[Array]] = defaultdict(list)
                for _, index, mask in masks_at(engine, clip, sources, stretch, progress):
                    masks[index] += [] if mask is None else [mask]
                return suggest([stretch], {index: disagreement(each) for index, each in masks.items()})

            session.tasks.run("Choosing frames to label", work, found, slot=SUGGESTING)

        def found(indices: list[int]) -> None:
            self.suggested += map(clip.number, indices)
            if candidates and session.frames is frames:
                next_stretch()
            self._changed()

        next_stretch()
