"""Asking where an export goes, and writing it in the background. Nothing is replaced without asking."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from PyQt6.QtWidgets import QWidget

from mogstudio.common import Progress
from mogstudio.gui.common.messages import ask_folder, ask_save, confirm
from mogstudio.gui.session import Session
from mogstudio.names import folder_name
from mogstudio.publishing.exports.destinations import AlreadyExists, protect_inputs
from mogstudio.publishing.exports.record import sidecar

Write = Callable[[Path, bool, Progress], list[str] | None]
"""Called on a working thread with (path, force, progress). It may return notices for the user."""

FIGURES = "PDF (*.pdf);;PNG (*.png);;SVG (*.svg)"
TABLES = "CSV (*.csv);;LaTeX (*.tex);;Markdown (*.md)"
CSV = "CSV (*.csv)"
_MOST_NOTICES = 4


@dataclass
class Writer:
    parent: QWidget
    """Dialogs open over it."""
    session: Session
    documents: set[Path]
    """The files that were opened, other than clips."""

    def ask_target(self, title: str, name: str, kinds: str, then: Callable[[Path], object]) -> None:
        """Suggests `name`, with the first kind's suffix, in the folder that was last written to."""
        settings = self.session.settings

        def chosen(text: str) -> None:
            settings.setValue("output-folder", str(Path(text).parent))
            then(Path(text))

        suffix = kinds.partition(")")[0].rpartition("*")[2]
        ask_save(
            self.parent,
            title,
            str(Path(settings.value("output-folder", "", str), folder_name(name) + suffix)),
            kinds,
            chosen,
        )

    def export_file(self, title: str, name: str, kinds: str, write: Write) -> None:
        def chosen(path: Path) -> None:
            # The dialog has asked about the file itself, but it knows nothing of the record beside it.
            if path.suffix.lower() == ".csv" and sidecar(path).exists():
                self._ask_to_replace(sidecar(path), lambda: self._start(path, write, force=True))
            else:
                self._start(path, write, force=path.exists())

        self.ask_target(title, name, kinds, chosen)

    def export_folder(self, title: str, write: Write) -> None:
        ask_folder(self.parent, title, lambda folder: self._start(Path(folder), write, force=False))

    def _start(self, path: Path, write: Write, force: bool) -> None:
        def done(notices: list[str] | None) -> None:
            self.session.say(f"Wrote {path}")
            shown, rest = (notices or [])[:_MOST_NOTICES], (notices or [])[_MOST_NOTICES:]
            copy = {
                f"Copy these and {len(rest)} more": partial(
                    self.session.copy, "\n".join(shown + rest), "them"
                )
            }
            self.session.notify(
                "written", " ".join([f"Wrote {path}.", *shown]) if shown else "", copy if rest else {}
            )

        def failed(error: Exception) -> None:
            if isinstance(error, AlreadyExists):
                self._ask_to_replace(error.path, lambda: self._start(path, write, force=True))
            else:
                self.session.fail(error)

        def work(progress: Progress) -> list[str] | None:
            protect_inputs([path], [], read)
            return write(path, force, progress)

        read = list(self.documents)
        self.session.tasks.run(
            f"Writing {path.name}", self.session.keeping_scores(work), done, failed=failed, writes=True
        )

    def _ask_to_replace(self, path: Path, then: Callable[[], object]) -> None:
        question = f"{path} already exists.\n\nReplace it, and any other files of this export that are there?"
        confirm(self.parent, question, "Replace", then)
