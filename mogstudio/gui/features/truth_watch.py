"""Notices truth files that were edited while the clip is open, and scores against the new ones."""

from PyQt6.QtCore import QObject, QTimer
from PyQt6.QtGui import QGuiApplication

from mogstudio.clips.clip import Clip
from mogstudio.experiments.cases import open_source
from mogstudio.gui.common.messages import describe
from mogstudio.gui.session import Session

_PAUSE_MS = 400
"""The least time between two looks at the disk."""


class TruthWatch(QObject):
    """It looks when the user comes back to the window, changes a setting, or goes to another frame."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self._due = False
        self._pause = QTimer(self)
        self._pause.setSingleShot(True)
        self._pause.setInterval(_PAUSE_MS)
        self._pause.timeout.connect(self._look_if_due)
        application = QGuiApplication.instance()
        assert isinstance(application, QGuiApplication)
        application.applicationStateChanged.connect(self._ask)
        session.experiment_changed.connect(self._ask)
        session.index_changed.connect(self._ask_unless_playing)

    def _ask_unless_playing(self) -> None:
        if not self._session.playing:
            self._ask()

    def _ask(self) -> None:
        self._due = True
        if not self._pause.isActive():
            self._look_if_due()

    def _look_if_due(self) -> None:
        session, source, experiment = self._session, self._session.source, self._session.experiment
        due, self._due = self._due, False
        if not (due and source and experiment.clip and experiment.source.is_path):
            return

        def work(progress: object) -> Clip | None:
            return open_source(experiment) if source.truth_changed() else None

        def done(fresh: Clip | None) -> None:
            if fresh is None or session.source is not source:
                return
            if (len(fresh), fresh.width, fresh.height) == (len(source), source.width, source.height):
                session.set_truth(fresh, session.experiment)
            else:
                session.load(fresh, session.snapshot())
            session.say("The truth files have changed. The scores now use the new ones.")

        def failed(error: Exception) -> None:
            session.say(f"The truth files have changed, and can't be read. {describe(error)}")

        self._pause.start()
        session.tasks.run("", work, done, failed=failed, slot="truth watch")
