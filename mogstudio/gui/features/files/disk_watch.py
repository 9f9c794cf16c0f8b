"""Notices that the open clip's files have changed, and shows what they hold now."""

from PyQt6.QtCore import QObject

from mogstudio.clips.clip import Clip
from mogstudio.clips.identity import Files
from mogstudio.errors import InputError
from mogstudio.experiments.cases import files_of, open_source
from mogstudio.gui.common.messages import describe
from mogstudio.gui.common.widgets import once
from mogstudio.gui.session import Session

_PAUSE_MS = 400
"""The least time between two looks at the disk, unless the user has been away."""


class DiskWatch(QObject):
    """It looks when the user comes back to the window, changes a setting, or goes to another frame."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self._due = False
        self._others: dict[str, Files] = {}
        """Each clean start and folder of masks, as it was at the last look."""
        self._pause = once(self, self._look_if_due)
        session.returned.connect(self._look)
        session.experiment_changed.connect(self._ask)
        session.index_changed.connect(self._ask_unless_playing)

    def _ask_unless_playing(self) -> None:
        if not self._session.playing:
            self._ask()

    def _ask(self) -> None:
        self._due = True
        if not self._pause.isActive():
            self._look()

    def _look_if_due(self) -> None:
        if self._due:
            self._look()

    def _look(self) -> None:
        session, source, experiment = self._session, self._session.source, self._session.experiment
        self._due = False
        if not (source and experiment.clip) or experiment.source.is_camera:
            return
        known = self._others | {"frames": source.identity.frames, "truth": source.identity.truth}

        def work(progress: object) -> tuple[dict[str, Files], set[str], Clip]:
            now = files_of(experiment)
            del now["labels"]  # which change with each stroke, and have a keeper of their own
            changed = {part for part, files in now.items() if known.get(part, files) != files}
            return now, changed, open_source(experiment) if changed else source

        def done(found: tuple[dict[str, Files], set[str], Clip]) -> None:
            now, changed, fresh = found
            if session.source is not source:
                self._look()
                return
            try:
                if changed == {"truth"}:
                    session.set_truth(fresh, session.experiment)
                elif changed:
                    session.reload(fresh)
            except InputError as error:
                failed(error)
                return
            self._others |= now
            if changed:
                what = "truth files" if changed == {"truth"} else "clip's files"
                session.say(f"The {what} have changed. The scores now use the new ones.")

        def failed(error: Exception) -> None:
            session.say(f"The clip's files have changed, and can't be read. {describe(error)}")

        self._pause.start(_PAUSE_MS)
        session.tasks.run("", work, done, failed=failed, slot="disk watch")
