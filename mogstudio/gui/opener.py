"""Opens clips off the GUI thread, each as it was left. If that fails, the open clip and the settings stay."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeVar

from PyQt6.QtCore import QObject, pyqtSignal
from PyQt6.QtGui import QUndoStack

from mogstudio.clips.clip import Clip
from mogstudio.clips.datasets.listing import DatasetRoot
from mogstudio.clips.scope import Scope
from mogstudio.clips.scoped import ScopedClip
from mogstudio.clips.truth.label_folders import has_named_labels, labels_home
from mogstudio.errors import InputError
from mogstudio.experiments.cases import open_source
from mogstudio.experiments.clip_options import SHARED_KEYS
from mogstudio.experiments.experiment import ClipSetup, Dataset, Experiment, paper_panes
from mogstudio.experiments.painted import painted_labels, with_labels_found
from mogstudio.gui.clip_store import ClipStore, Kept
from mogstudio.gui.session import Session
from mogstudio.inspection.first_look import FirstLook, first_look
from mogstudio.replay.engine.budget import fitting_scope, least_budget

T = TypeVar("T")
Adjust = Callable[[Experiment], Experiment]
Then = Callable[[], object]
Failed = Callable[[Exception], object]
OPENING = "opening"
"""The task slot of everything that replaces the clip, so that the newest wins."""
_LOOKING = "first look"
_LABELS = "labels of a dataset"
_RECENT_FILES = 10


def unchanged(experiment: Experiment) -> Experiment:
    return experiment


class _Found(NamedTuple):
    source: Clip
    kept: Kept
    has_moved: bool = False
    problem: str = ""
    """Why a part of the kept setup was left out."""


class _Aside(NamedTuple):
    """The user's work, while a lesson is shown over it."""

    source: Clip | None
    experiment: Experiment
    scope: Scope
    """As it was shown, which may be less than the experiment asks for."""
    history: QUndoStack


class Opener(QObject):
    opened = pyqtSignal()
    """Another clip is on show, and not just another part of the same one."""
    opening_clip = pyqtSignal()
    """A clip is being opened by itself, without an experiment."""
    leaving = pyqtSignal()
    """A lesson is about to be shown over the user's work."""
    emptied = pyqtSignal()
    """A lesson has ended, and nothing was open before it."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self.store = ClipStore(Path(session.settings.fileName()).with_name("clips"))
        self.handlers: list[Callable[[str, Adjust], bool]] = []
        """Features that open other things than clips. At most one returns True, for a path of its kind."""
        self.documents: set[Path] = set()
        """The experiments, packs and lessons that were opened. No export may replace one."""
        self.guards: list[Callable[[Then], bool]] = []
        """Features that would lose something with the clip. One returns True if it asks the user."""
        self._noting = True
        self._aside: _Aside | None = None
        for signal in (session.experiment_changed, session.index_changed, session.playing_changed):
            signal.connect(self._note)

    @property
    def recent(self) -> list[str]:
        return self._session.settings.value("recent", [], list)

    @property
    def in_lesson(self) -> bool:
        """Whether a lesson is shown over the user's work. Nothing that is shown is then kept."""
        return self._aside is not None

    @property
    def own_work(self) -> Experiment:
        """The user's experiment, whether or not a lesson is shown over it."""
        return self._aside.experiment if self._aside else self._session.unfitted()

    def set_aside(self) -> None:
        """From now on the window shows a lesson, until `bring_back` or until the user opens something."""
        session = self._session
        if not self._aside:
            session.tasks.cancel(_LOOKING)
            self.leaving.emit()
            self._aside = _Aside(
                session.source, session.unfitted(), session.experiment.scope, session.history
            )
            session.history = session.new_history()

    def bring_back(self) -> None:
        session, aside = self._session, self._aside
        session.tasks.cancel(OPENING)
        if aside and aside.source:
            self._show(aside.source, aside.experiment, aside.scope, None, in_lesson=True)
            session.history, self._aside = aside.history, None
            session.history_changed.emit()
            session.returned.emit()  # nothing has watched this clip's files meanwhile
        elif aside:
            self.emptied.emit()

    def leave_clip(self) -> Experiment:
        """Close the clip, and any lesson over it. Returns the user's experiment."""
        own = self.own_work
        self._session.unload()
        self._aside = None
        return own

    @property
    def moved_labels(self) -> dict[str, str]:
        """Where the labels are that would be in each of these folders."""
        return self._session.settings.value("moved-labels", {})

    def move_labels(self, old: object, new: object) -> None:
        self._session.settings.setValue("moved-labels", {**self.moved_labels, str(old): str(new)})

    def remember(self, path: str) -> None:
        paths = dict.fromkeys([path, *self.recent])
        self._session.settings.setValue("recent", list(paths)[:_RECENT_FILES])

    def asks_first(self, leave: Then) -> bool:
        """Whether the user is being asked before the clip goes. If they agree, `leave` is called."""
        return any(guard(leave) for guard in self.guards)

    def open(self, path: str, adjust: Adjust = unchanged, then: Then | None = None) -> None:
        """Open whatever the path names. A clip keeps the present methods, then `adjust` has its say."""
        if self.asks_first(partial(self.open, path, adjust, then)):
            return
        if any(handler(path, adjust) for handler in self.handlers):
            self.documents.add(Path(path).absolute())
        else:
            self._open_clip(path, adjust, then, self.own_work.whole_dataset)

    def load(
        self,
        experiment: Experiment,
        then: Then | None = None,
        failed: Failed | None = None,
        in_lesson: bool = False,
    ) -> None:
        """Open an experiment's clip, and show the experiment as it is: as the user's, or over their work."""

        def show(source: Clip) -> None:
            session, scope = self._session, experiment.scope
            if least_budget(ScopedClip(source, scope), experiment.panes) > session.budget:
                scope = self._fitting(source, experiment)
                if scope != experiment.scope:
                    session.say("The clip is scaled down to fit the memory budget. Ctrl+R changes both.")
            elif experiment.dataset:
                scope = self._fitting(source, experiment)
            # The experiment adds to what is kept for its clip, and takes nothing away.
            before = ClipSetup(experiment.clip)
            if self.own_work.clip == experiment.clip:
                before = _as_opened(self.own_work)
            self._show(source, experiment, scope, before if experiment.source.is_path else None, in_lesson)
            if then:
                then()

        if not self.asks_first(partial(self.load, experiment, then, failed, in_lesson)):
            self._in_background(experiment.clip, partial(_open_checked, experiment), show, failed)

    def attach_truth(self, path: str) -> None:
        session, truth = self._session, str(Path(path).absolute())

        def show(source: Clip) -> None:
            session.set_truth(source, replace(session.experiment, truth=truth))

        self._in_background(path, partial(_open_checked, replace(session.experiment, truth=truth)), show)

    def _open_clip(self, path: str, adjust: Adjust, then: Then | None, dataset: Dataset | None) -> None:
        session = self._session
        own = dataset.setup_of(path) if dataset and path in dataset else ClipSetup(path)
        self.opening_clip.emit()

        def show(found: _Found) -> None:
            source, setup, now = found.source, found.kept.setup, self.own_work
            if not any(pane.recipe for pane in now.panes):
                now = replace(now, panes=paper_panes())
            if dataset and not (now.dataset and now.dataset.entries is dataset.entries):
                now = replace(now, clip="", dataset=dataset)
            start = now.showing(
                replace(setup, clip=source.source, pixel=setup.pixel or source.suggested_pixel)
            )
            wanted, frame_given = adjust(start), adjust(Experiment()).frame is not None
            if frame_given and wanted.frame is not None:
                wanted = _with_frame_in_range(source, wanted, wanted.frame)
            scope = wanted.scope if found.kept.sized else self._fitting(source, wanted)
            self._show(source, wanted, scope, ClipSetup(wanted.clip) if found.has_moved else start.setup)
            if found.problem:
                session.say(f"A part of your last settings for this clip is left out. {found.problem}")
            if wanted.source.is_path and not wanted.dataset:
                self.remember(source.source)
            if wanted.source.is_demo:
                session.set_playing(not frame_given)
            elif wanted.frame is None:
                self._go_to_something()
            if then:
                then()

        def failed(error: Exception) -> None:
            if isinstance(error, DatasetRoot):
                self._open_dataset(Dataset((str(error.root),), tuple(error.entries)), adjust, then)
            else:
                session.fail(error)

        self._in_background(path, partial(self._find, own, adjust), show, failed)

    def _open_dataset(self, dataset: Dataset, adjust: Adjust, then: Then | None) -> None:
        clips = [str(entry.path) for entry in dataset.entries]

        moved = self.moved_labels

        def find() -> Dataset:
            kept = self.store.recall(clips)
            whole = replace(dataset, setups=tuple(kept[clip].setup for clip in sorted(kept)))
            likely = [entry for entry in dataset.entries if has_named_labels(Path(entry.path).stem)]
            return with_labels_found(whole, painted_labels(whole, likely, moved))

        def show(whole: Dataset) -> None:
            self.remember(dataset.paths[0])
            self._open_clip(clips[0], adjust, partial(find_the_rest, whole), whole)

        def find_the_rest(whole: Dataset) -> None:
            """A clip that was renamed has to be opened to be known, which takes longer."""
            if labels_home().exists():
                work = partial(painted_labels, whole, whole.entries, moved)
                self._session.tasks.run("Looking for your labels", work, self._add_labels, slot=_LABELS)
            if then:
                then()

        self._in_background(dataset.name, find, show)

    def _add_labels(self, labels: dict[str, str]) -> None:
        session = self._session
        labels.pop(session.experiment.clip, None)  # which finds its own
        if dataset := session.experiment.dataset:
            session.change(replace(session.experiment, dataset=with_labels_found(dataset, labels)))

    def _find(self, own: ClipSetup, adjust: Adjust) -> _Found:
        """On a task's thread. `own` is what a dataset says of the clip, and comes before what was kept."""

        def attempt(setup: ClipSetup) -> Clip:
            return _open_checked(adjust(Experiment().on(setup)))

        bare = ClipSetup(own.clip)
        kept, has_moved = self.store.recall([own.clip]).get(own.clip), False
        if own != bare:
            kept = Kept(own, bool(kept and kept.sized))
        if kept is None:
            source = attempt(bare)
            kept = self.store.recall([source.source]).get(source.source)
            if kept is None and bare.source.is_path:
                has_moved = (kept := self.store.recall_moved(source)) is not None
            if kept is None:
                return _Found(source, Kept(bare))
        try:
            source = attempt(kept.setup)
            ScopedClip(source, kept.setup.scope)
            return _Found(source, kept, has_moved)
        except InputError as error:
            setup = kept.setup
            rest = replace(
                bare, scope=Scope(ignore=setup.scope.ignore), bookmarks=setup.bookmarks, panes=setup.panes
            )
            return _Found(attempt(rest), Kept(rest), has_moved, str(error))

    def _in_background(
        self, path: str, work: Callable[[], T], show: Callable[[T], None], failed: Failed | None = None
    ) -> None:
        fail = failed or self._session.fail

        def done(result: T) -> None:
            try:
                show(result)
            except InputError as error:
                fail(error)

        self._session.tasks.run(
            f"Opening {Path(path).name}", lambda _: work(), done, failed=fail, slot=OPENING
        )

    def _fitting(self, source: Clip, experiment: Experiment) -> Scope:
        return fitting_scope(source, experiment.scope, experiment.panes, self._session.budget)

    def _show(
        self,
        source: Clip,
        experiment: Experiment,
        scope: Scope,
        before: ClipSetup | None,
        in_lesson: bool = False,
    ) -> None:
        """What differs from `before` is kept for the clip."""
        session = self._session
        ScopedClip(source, scope)  # may raise, and then nothing has changed
        session.tasks.cancel(_LOOKING)
        if in_lesson:
            self.set_aside()
        self._noting = False
        session.load(source, experiment, scope)
        session.set_playing(False)
        self._noting = True
        if not in_lesson:
            self._aside = None
        if shown := self._shown():
            self.store.begin(source, Kept(before) if before else shown[1])
            self.store.note(*shown)
        self.opened.emit()

    def _shown(self) -> tuple[Clip, Kept] | None:
        """A camera's frames would not be there next time."""
        session, experiment = self._session, self._session.experiment
        if self._aside or not (session.source and experiment.clip) or experiment.source.is_camera:
            return None
        setup = session.unfitted().setup
        if session.playing and experiment.source.is_demo:
            setup = replace(setup, frame=None)
        return session.source, Kept(setup, session.resized)

    def _note(self) -> None:
        if self._noting and (shown := self._shown()):
            self.store.note(*shown)

    def _go_to_something(self) -> None:
        """After the first picture, and only if the user hasn't moved on meanwhile."""
        session, scoped = self._session, self._session.case().scoped
        frames, index = session.frames, session.index

        def go(found: FirstLook) -> None:
            if session.frames is frames and session.index == index and not session.playing:
                session.seek(found.frame_index)
                if session.pixel is None:
                    session.select(*found.pixel)

        # The panes say so if a frame can't be read.
        session.tasks.run("", partial(first_look, scoped), go, failed=lambda _: None, slot=_LOOKING)


def _open_checked(setup: ClipSetup) -> Clip:
    """A clip whose first frame can't be read must not replace the open one."""
    source = open_source(setup)
    source[source.default_start]
    if setup.pixel and not (0 <= setup.pixel[0] < source.width and 0 <= setup.pixel[1] < source.height):
        raise InputError(
            f"Pixel {setup.pixel} is outside {source.name}, which is {source.width}×{source.height}."
        )
    return source


def _as_opened(setup: ClipSetup) -> ClipSetup:
    """Only the values that say how to read the files."""
    return ClipSetup(setup.clip, **{key: getattr(setup, key) for key in SHARED_KEYS})


def _with_frame_in_range(source: Clip, experiment: Experiment, number: int) -> Experiment:
    scoped = ScopedClip(source, experiment.scope)
    source.index(number)
    if number < scoped.number(0):
        return experiment.with_scope(first=source.number(0))
    return experiment.with_scope(last=None) if number > scoped.number(-1) else experiment
