"""Asking where an export goes, and writing it in the background. Nothing is replaced without asking."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from mogstudio.common import Progress
from mogstudio.experiments.exports.destinations import AlreadyExists, check_format, check_free
from mogstudio.experiments.exports.printing import FIGURE_FORMATS
from mogstudio.experiments.exports.record import sidecar
from mogstudio.experiments.pane_names import folder_name
from mogstudio.files import atomic_path
from mogstudio.gui.common.messages import ask_folder, ask_save, confirm, inform

if TYPE_CHECKING:
    from mogstudio.gui.window import Window

Write = Callable[[Path, bool, Progress], list[str] | None]
"""Called on a working thread with (path, force, progress). It may return notices for the user."""

FIGURES = "PDF (*.pdf);;PNG (*.png);;SVG (*.svg)"
TABLES = "CSV (*.csv);;LaTeX (*.tex);;Markdown (*.md)"
CSV = "CSV (*.csv)"
_MOST_NOTICES = 6


def ask_target(window: "Window", title: str, name: str, kinds: str, then: Callable[[Path], object]) -> None:
    """Suggests `name`, with the first kind's suffix, in the folder that was last written to."""
    settings = window.session.settings

    def chosen(text: str) -> None:
        settings.setValue("output-folder", str(Path(text).parent))
        then(Path(text))

    suffix = kinds.partition(")")[0].rpartition("*")[2]
    ask_save(
        window,
        title,
        str(Path(settings.value("output-folder", "", str), folder_name(name) + suffix)),
        kinds,
        chosen,
    )


def export_file(window: "Window", title: str, name: str, kinds: str, write: Write) -> None:
    def chosen(path: Path) -> None:
        # The dialog has asked about the file itself, but it knows nothing of the record beside it.
        if path.suffix.lower() == ".csv" and sidecar(path).exists():
            _ask_to_replace(window, sidecar(path), lambda: _start(window, path, write, force=True))
        else:
            _start(window, path, write, force=path.exists())

    ask_target(window, title, name, kinds, chosen)


def export_figure(window: "Window", title: str, name: str, draw: Callable[[Path, Progress], object]) -> None:
    """Matplotlib can't be interrupted, so a figure takes its name only if nobody has cancelled by then."""

    def write(path: Path, force: bool, progress: Progress) -> None:
        check_format(path, FIGURE_FORMATS)
        check_free([path], force)
        with atomic_path(path) as temporary:
            draw(temporary, progress)
            progress(1, 1)

    export_file(window, title, name, FIGURES, write)


def export_folder(window: "Window", title: str, write: Write) -> None:
    ask_folder(window, title, lambda folder: _start(window, Path(folder), write, force=False))


def _start(window: "Window", path: Path, write: Write, force: bool) -> None:
    def done(notices: list[str] | None) -> None:
        window.status.say(f"Wrote {path}")
        if notices:
            more = [f"And {len(notices) - _MOST_NOTICES} more."] * (len(notices) > _MOST_NOTICES)
            inform(window, "\n\n".join([f"Wrote {path}", *notices[:_MOST_NOTICES], *more]))

    def failed(error: Exception) -> None:
        if isinstance(error, AlreadyExists):
            _ask_to_replace(window, error.path, lambda: _start(window, path, write, force=True))
        else:
            window.show_error(error)

    window.session.tasks.run(
        f"Writing {path.name}",
        lambda progress: write(path, force, progress),
        done,
        failed=failed,
    )


def _ask_to_replace(window: "Window", path: Path, then: Callable[[], object]) -> None:
    question = f"{path} already exists.\n\nReplace it, and any other files of this export that are there?"
    confirm(window, question, "Replace", then)
