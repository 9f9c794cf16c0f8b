"""Keeps the experiment on disk as it changes, so that it comes back after a restart or a crash."""

import zlib
from collections.abc import Collection
from contextlib import suppress
from functools import partial
from pathlib import Path
from threading import Lock

from PyQt6.QtCore import QObject
from PyQt6.QtWidgets import QWidget

from mogstudio.clips.source import Source
from mogstudio.errors import InputError
from mogstudio.experiments.experiment import Experiment
from mogstudio.experiments.file import ClipMissing, load_experiment, save_experiment
from mogstudio.experiments.plugin_files import PluginNeeded
from mogstudio.files import atomic_path
from mogstudio.gui.common.messages import describe
from mogstudio.gui.common.widgets import once
from mogstudio.gui.consent import Opening
from mogstudio.gui.opener import Adjust, Opener, unchanged
from mogstudio.gui.session import Session

_DELAY_MS = 500


class LastState(QObject):
    def __init__(self, parent: QWidget, session: Session, opener: Opener) -> None:
        super().__init__(session)
        self._parent, self._session, self._opener = parent, session, opener
        self.path = Path(session.settings.fileName()).with_name("last-state.toml")
        self._latest: Experiment | None = None
        self._written: Experiment | None = None
        self._writing = Lock()
        self._awaiting_stand_in = False
        self._stand_in: Experiment | None = None
        """What was shown in place of a state that couldn't be opened. Untouched, it isn't worth saving."""
        self._timer = once(self, self._save_in_background)
        self._session.experiment_changed.connect(self._changed)
        self._session.index_changed.connect(self._moved)
        self._session.playing_changed.connect(self._moved)
        opener.opened.connect(self._note_stand_in)
        opener.leaving.connect(self._take_latest)
        opener.emptied.connect(self.restore)
        session.closing.connect(self._save_now)

    def restore(self, adjust: Adjust = unchanged) -> None:
        """Open the last state, or else the demo."""
        session, opener = self._session, self._opener
        otherwise = partial(opener.open, str(Source("demo")), adjust)
        if not self.path.exists():
            otherwise()
            return

        def give_up(error: Exception) -> None:
            self._set_aside(error)
            otherwise()

        def show(experiment: Experiment) -> None:
            if opening.left_out:
                session.say(f"The last state had {', '.join(opening.left_out)} too.{self._keep_a_copy()}")
            playing = experiment.source.is_demo and adjust(Experiment()).frame is None
            opener.load(adjust(experiment), lambda: session.set_playing(playing), give_up)

        def read(without: Collection[str]) -> Experiment:
            return load_experiment(self.path, without=without)

        opening = Opening(self._parent, session, "the last state", read, show, give_up, cancelled=give_up)
        opening.start()

    def _set_aside(self, error: Exception) -> None:
        self._awaiting_stand_in = True
        if isinstance(error, ClipMissing):
            cause = f"its clip, {Path(error.experiment.clip).name}, isn't there."
        else:
            cause = (
                f"it needs the plugin {error.method}." if isinstance(error, PluginNeeded) else describe(error)
            )
        self._session.say(f"The last state can't be opened: {cause}{self._keep_a_copy()}")

    def _keep_a_copy(self) -> str:
        """One that later work won't replace, since a disk may be unplugged. It returns a sentence on that."""
        try:
            content = self.path.read_bytes()
            copy = self.path.with_name(f"unopened-state-{zlib.crc32(content):08x}.toml")
            with atomic_path(copy) as temporary:
                temporary.write_bytes(content)
        except (OSError, InputError):
            return ""
        self._opener.remember(str(copy))
        return " It is kept under File › Open recent."

    def _note_stand_in(self) -> None:
        experiment = self._session.experiment
        self._stand_in = experiment if self._awaiting_stand_in and experiment.source.is_demo else None
        self._awaiting_stand_in = False

    def _changed(self) -> None:
        if not self._timer.isActive():
            self._timer.start(_DELAY_MS)

    def _moved(self) -> None:
        if not self._session.playing:
            self._changed()

    def _take_latest(self) -> bool:
        """Whether there is something new to write. A camera's frames would not be there next time."""
        session = self._session
        experiment = session.experiment
        if (
            session.clip
            and not self._opener.in_lesson
            and experiment.clip
            and not experiment.source.is_camera
            and experiment != self._stand_in
        ):
            shown = session.unfitted() if experiment.dataset else session.snapshot()
            self._latest, self._stand_in = shown, None
        return self._latest != self._written

    def _write(self) -> None:
        """Any thread may call. It writes the latest state, so an older one can never come last."""
        with self._writing:
            self._opener.store.flush()
            if latest := self._latest:
                setup = self._opener.store.with_others(latest.setup)
                save_experiment(latest if setup == latest.setup else latest.showing(setup), self.path)
                self._written = latest

    def _save_in_background(self) -> None:
        def failed(error: Exception) -> None:
            self._session.say(f"This state won't come back after a restart. {describe(error)}")

        if self._take_latest():
            self._session.tasks.run("", lambda _: self._write(), failed=failed, slot="last-state")

    def _save_now(self) -> None:
        self._timer.stop()
        self._take_latest()
        with suppress(InputError):  # the notice bar has said so, and the window must still close
            self._write()
