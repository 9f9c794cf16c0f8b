"""Finds the open clip's labels, saves each change, and gives the session the truth that they make."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PyQt6.QtCore import QEvent, QObject, pyqtSignal
from PyQt6.QtWidgets import QWidget

from mogstudio.clips.clip import Clip
from mogstudio.clips.truth.label_folders import (
    labels_home,
    likely_folder,
    named_folder,
    new_folder,
    own_folder,
)
from mogstudio.clips.truth.label_store import WithLabels
from mogstudio.common import counted
from mogstudio.errors import InputError
from mogstudio.evaluation.label_book import LabelBook
from mogstudio.evaluation.painting import FrameLabels
from mogstudio.experiments.unpacking import own_labels
from mogstudio.gui.common.messages import ask_folder, ask_which, describe
from mogstudio.gui.opener import Opener
from mogstudio.gui.session import Session

_TOPIC = "labels"
_FINDING, _CHECKING = "finding labels", "checking labels"


def _own_copy(folder: Path, clip: Clip) -> Path:
    """A pack never changes, so its labels are painted in a copy."""
    own = own_labels(folder)
    if not own.exists() and folder.exists():
        LabelBook(folder, clip.width, clip.height, clip).copy(own)
    return own


class _Notices(Sequence[str]):
    """A clip's notices, with those that reading adds later, and one more."""

    def __init__(self, clip: Clip, last: str) -> None:
        self._clip, self._last = clip, last

    def __len__(self) -> int:
        return len(self._clip.notices) + 1

    def __getitem__(self, index: Any) -> Any:
        return [*self._clip.notices, self._last][index]


class LabelSync(QObject):
    dropped = pyqtSignal()
    """There is no book any more: the clip is another, or its labels can't be read."""
    reloading = pyqtSignal()
    """The book is about to be replaced by another for the same clip."""
    changed = pyqtSignal()

    def __init__(self, parent: QWidget, session: Session, opener: Opener) -> None:
        super().__init__(parent)
        self.book: LabelBook | None = None
        self.base: Clip | None = None
        """The open clip without the labels."""
        self.failing: set[LabelBook] = set()
        self._parent, self._session, self._opener = parent, session, opener
        self._source: Clip | None = None
        self._published: tuple[LabelBook, int] | None = None
        self._edited: dict[LabelBook, Clip] = {}
        self._painted_in_lesson: set[str] = set()
        self._bare_clip_due = False
        opener.opening_clip.connect(self._note_bare_clip)
        opener.opened.connect(self._forget_lesson)
        session.failed.connect(self._forget_bare_clip)
        session.clip_changed.connect(self._follow_clip)
        session.returned.connect(self.refresh)
        session.closing.connect(self._flush)
        parent.installEventFilter(self)

    def find(self, asked: bool = True) -> None:
        """Get `book` ready. Unasked, this spares hashing the clip if no clip has labels."""
        base, named = self.base, self._session.experiment.labels
        if base is None or self.book:
            return
        if named and not asked and own_labels(Path(named)) != Path(named):
            return  # a pack shows what is in it, until the user goes to paint
        moved = self._opener.moved_labels
        places = set(moved.values())
        unsaved = {book.folder: book for book in self._edited if not book.saved}
        declined = self._session.settings.value("declined-labels", [], list)

        def work(progress: object) -> tuple[LabelBook, Path | None]:
            folder = _own_copy(named_folder(named, base), base) if named else own_folder(base, moved)
            book = unsaved.get(folder) or LabelBook(folder, base.width, base.height, base)
            return book, None if named or folder.exists() or str(folder) in declined else likely_folder(base)

        def done(found: tuple[LabelBook, Path | None]) -> None:
            book, likely = found
            self.book = book
            if book.done and named != str(book.folder):
                self._session.say(f"Found your labels on {counted(len(book.done), 'frame')}.")
            elif str(book.folder) in places and not book.folder.exists():
                self._session.notify(
                    _TOPIC, f"This clip's labels were kept in {book.folder}, which isn't there."
                )
            elif likely:
                self._offer(likely, book, base)
            if book.done or named:
                self.save(book)
            self.changed.emit()

        def failed(error: Exception) -> None:
            self.dropped.emit()
            self._session.fail(error)

        if asked or named or moved or labels_home().exists():
            self._session.tasks.run("", work, done, failed=failed, slot=_FINDING)

    def refresh(self) -> None:
        """Show what another window or a lesson has painted on this clip since."""
        book = self.book

        def done(stale: bool) -> None:
            if stale and book is self.book and book and book.saved:
                self._find_again()

        if book:
            self._session.tasks.run(
                "", lambda _: book.is_stale(), done, failed=lambda _: None, slot=_CHECKING
            )
        elif not self._opener.in_lesson and self._session.experiment.clip in self._painted_in_lesson:
            self.find(asked=False)
        self._forget_lesson()

    def _forget_lesson(self) -> None:
        if not self._opener.in_lesson:
            self._painted_in_lesson.clear()

    def _find_again(self) -> None:
        self.reloading.emit()
        self.book = None
        self.find()

    def _offer(self, folder: Path, book: LabelBook, clip: Clip) -> None:
        settings = self._session.settings

        def use() -> None:
            self._opener.move_labels(book.folder, folder)
            if book is self.book:
                self._find_again()

        def decline() -> None:
            settings.setValue(
                "declined-labels", [*settings.value("declined-labels", [], list), str(book.folder)]
            )

        question = (
            f"You have labels for a clip called {clip.name}, of the same size, but its files differ. "
            f"Is this the same clip?\n\nThe labels are in {folder}."
        )
        ask_which(self._parent, question, {"Use those labels": use, "It is another clip": decline})

    def write(self, book: LabelBook, clip: Clip, sheets: Mapping[int, FrameLabels]) -> None:
        book.write(sheets)
        self._edited[book] = clip
        if self._opener.in_lesson:
            self._painted_in_lesson.add(self._session.experiment.clip)
        self._parent.installEventFilter(self)  # again, to be asked before the other filters
        self.save(book)

    def save(self, book: LabelBook) -> None:
        base, revision = self.base if book is self.book else None, book.revision

        def work(progress: object) -> Clip | None:
            book.save()
            return None if base is None else book.over(base)

        def done(labelled: Clip | None) -> None:
            self.failing.discard(book)
            if labelled is not None and book is self.book and base is self.base:
                self._publish(labelled, book, revision)
            self.changed.emit()

        def failed(error: Exception) -> None:
            if book not in self.failing:
                self.failing.add(book)
                self._offer_rescue(book, error)
            self.changed.emit()

        self._session.tasks.run("", work, done, failed=failed, slot=f"saving {book.folder}")
        self.changed.emit()

    def save_elsewhere(self, book: LabelBook, stay_there: bool) -> None:
        clip = self._edited.get(book, self.base)
        assert clip is not None

        def copied(twin: LabelBook) -> None:
            if stay_there:
                self._move(book, twin, clip)
            self._session.say(f"Saved the labels in {twin.folder}")

        def copy(parent: str) -> None:
            self._session.tasks.run(
                "Copying the labels", lambda _: book.copy(new_folder(parent, clip)), copied, writes=True
            )

        ask_folder(self._parent, "Where should the folder of labels go?", copy)

    def eventFilter(self, watched: QObject | None, event: QEvent | None) -> bool:
        """Keeps the window open while it holds labels that are nowhere else."""
        if event is None or event.type() != QEvent.Type.Close:
            return False
        for book in self._edited:
            try:
                book.save()
            except InputError as error:
                self._offer_rescue(book, error, quitting=True)
                event.ignore()
                return True
        return False

    def _flush(self) -> None:
        """For a stroke that was still under way; a failure has been put to the user already."""
        self.dropped.emit()
        for book in self._edited:
            with suppress(InputError):
                book.save()

    def _move(self, book: LabelBook, twin: LabelBook, clip: Clip) -> None:
        self._opener.move_labels(book.folder, twin.folder)
        book.hand_over(twin)
        self._edited.pop(book, None)
        self.failing.discard(book)
        if book is self.book:
            self.book = twin
        self.write(twin, clip, {})

    def _offer_rescue(self, book: LabelBook, error: Exception, quitting: bool = False) -> None:
        def give_up() -> None:
            self._edited.pop(book, None)
            self._parent.close()

        def try_again() -> None:
            self.failing.discard(book)
            self.save(book)

        text = (
            f"Your latest labels aren't saved. They are kept while this window is open.\n\n{describe(error)}"
        )
        choices: dict[str, Callable[[], object]] = {
            "Save elsewhere…": partial(self.save_elsewhere, book, True),
            "Try again": try_again,
        }
        ask_which(self._parent, text, choices | ({"Quit and lose them": give_up} if quitting else {}))

    def _publish(self, labelled: Clip, book: LabelBook, revision: int) -> None:
        if self._published == (book, revision) or not book.folder.exists():
            return
        if self.base is not None and len(self.base.truth_indices) and (count := sum(book.done.values())):
            labelled.notices = _Notices(self.base, f"Your labels are the truth on {counted(count, 'frame')}.")
        self._published, self._source = (book, revision), labelled
        self._session.set_truth(labelled, replace(self._session.experiment, labels=str(book.folder)))

    def _note_bare_clip(self) -> None:
        self._bare_clip_due = True

    def _forget_bare_clip(self) -> None:
        self._bare_clip_due = False

    def _follow_clip(self) -> None:
        session = self._session
        if session.source is self._source:
            return
        self.book = None
        self.dropped.emit()
        session.tasks.cancel(_FINDING)
        self._source = source = session.source
        self._published = None
        self.base = source.clip if isinstance(source, WithLabels) else source
        # An experiment without labels has to score here as it does on the command line.
        if self._bare_clip_due or session.experiment.labels:
            self.find(asked=False)
        self._bare_clip_due = False
        self._edited = {book: clip for book, clip in self._edited.items() if not book.saved}
