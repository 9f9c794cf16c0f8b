"""Keeps the experiment on disk as it changes, so that it comes back after a restart or a crash."""

import zlib
from contextlib import suppress
from pathlib import Path
from threading import Lock

from PyQt6.QtCore import QObject, QTimer

from mogstudio.errors import InputError
from mogstudio.experiments.experiment import Experiment
from mogstudio.experiments.file import ClipMissing, read_toml, write_toml
from mogstudio.experiments.schema import experiment_from_dict, experiment_to_dict
from mogstudio.files import atomic_path
from mogstudio.gui.common.messages import describe
from mogstudio.gui.features.plugins import Plugins, Waiting, waiting_panes
from mogstudio.gui.opener import OPENING, Adjust, Opener, Then
from mogstudio.gui.session import Session

_DELAY_MS = 500


class LastState(QObject):
    def __init__(self, session: Session, opener: Opener, plugins: Plugins) -> None:
        super().__init__(session)
        self._session, self._opener, self._plugins = session, opener, plugins
        self.path = Path(session.settings.fileName()).with_name("last-state.toml")
        self._latest: tuple[Experiment, Waiting] | None = None
        self._written: tuple[Experiment, Waiting] | None = None
        self._writing = Lock()
        self._awaiting_stand_in = False
        self._stand_in: Experiment | None = None
        """What was shown in place of a state that couldn't be opened. Untouched, it isn't worth saving."""
        self._timer = QTimer(self)
        self._timer.setSingleShot(True)
        self._timer.setInterval(_DELAY_MS)
        self._timer.timeout.connect(self._save_in_background)
        self._session.experiment_changed.connect(self._changed)
        self._session.index_changed.connect(self._moved)
        self._session.playing_changed.connect(self._moved)
        plugins.waiting_changed.connect(self._changed)
        opener.opened.connect(self._note_stand_in)
        session.closing.connect(self._save_now)

    def restore(self, adjust: Adjust, otherwise: Then) -> None:
        session, opener = self._session, self._opener
        if not self.path.exists():
            otherwise()
            return

        def give_up(error: Exception) -> None:
            self._set_aside(error)
            otherwise()

        def show(state: tuple[Experiment, Waiting]) -> None:
            experiment, waiting = state

            def shown() -> None:
                self._plugins.set_waiting(waiting)
                frame_given = adjust(Experiment()).frame is not None
                session.set_playing(experiment.source.is_demo and not frame_given)

            opener.load(adjust(experiment), shown, give_up)

        session.tasks.run(
            "Opening the last state", lambda _: self._read(), show, failed=give_up, slot=OPENING
        )

    def _read(self) -> tuple[Experiment, Waiting]:
        table = read_toml(self.path)
        if waiting := waiting_panes(table):
            others = [pane for position, pane in enumerate(table.pop("pane")) if position not in waiting]
            table |= {"pane": others} if others else {}
        experiment = experiment_from_dict(table, self.path.resolve().parent)
        if experiment.source.is_path and not Path(experiment.clip).exists():
            raise ClipMissing(experiment, self.path)
        return experiment, waiting

    def _set_aside(self, error: Exception) -> None:
        """Its clip may be on a disk that isn't plugged in, so keep a copy that later work won't replace."""
        self._awaiting_stand_in = True
        gone = (
            isinstance(error, ClipMissing) and f"its clip, {Path(error.experiment.clip).name}, isn't there."
        )
        message = f"The last state can't be opened: {gone or describe(error)}"
        with suppress(OSError, InputError):
            content = self.path.read_bytes()
            copy = self.path.with_name(f"unopened-state-{zlib.crc32(content):08x}.toml")
            with atomic_path(copy) as temporary:
                temporary.write_bytes(content)
            self._opener.remember(str(copy))
            message += " It is kept under File › Open recent."
        self._session.say(message)

    def _note_stand_in(self) -> None:
        experiment = self._session.experiment
        self._stand_in = experiment if self._awaiting_stand_in and experiment.source.is_demo else None
        self._awaiting_stand_in = False

    def _changed(self) -> None:
        if not self._timer.isActive():
            self._timer.start()

    def _moved(self) -> None:
        if not self._session.playing:
            self._changed()

    def _take_latest(self) -> bool:
        """Whether there is something new to write. A camera's frames would not be there next time."""
        session = self._session
        experiment = session.experiment
        if (
            session.clip
            and experiment.clip
            and not experiment.source.is_camera
            and experiment != self._stand_in
        ):
            shown = session.unfitted() if experiment.dataset else session.snapshot()
            self._latest, self._stand_in = (shown, self._plugins.waiting), None
        return self._latest != self._written

    def _write(self) -> None:
        """Any thread may call. It writes the latest state, so an older one can never come last."""
        with self._writing:
            self._opener.store.flush()
            if latest := self._latest:
                experiment, waiting = latest
                if (setup := self._opener.store.with_others(experiment.setup)) != experiment.setup:
                    experiment = experiment.showing(setup)
                table = experiment_to_dict(experiment, self.path.resolve().parent)
                for position, pane in waiting.items():
                    table["pane"].insert(position, pane)
                write_toml(table, self.path)
                self._written = latest

    def _save_in_background(self) -> None:
        def failed(error: Exception) -> None:
            self._session.say(f"This state won't come back after a restart. {describe(error)}")

        if self._take_latest():
            self._session.tasks.run("", lambda _: self._write(), failed=failed, slot="last-state")

    def _save_now(self) -> None:
        self._timer.stop()
        self._take_latest()
        with suppress(InputError):  # the status bar has said so, and the window must still close
            self._write()
