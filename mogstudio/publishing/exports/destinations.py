"""Checks on where an export is to go. They come before the work, so that it isn't done in vain.

## How your files are protected

- Nothing is replaced without `--force`, or without asking in the window.
- An input is never replaced, and nothing is written into a folder of frames, truth, labels or loaded masks.
  That holds with `--force` too, and through links.
- An export appears only when it is finished. A dataset's masks appear clip by clip. If the program is killed,
  it leaves a hidden folder, which the next export to that place from the same computer removes.
- Closing the window while it writes an export, a report or a pack asks first.
- If another program holds the file open, a message says so before the work begins. If it is opened during the
  work, the old files stay, the new ones are kept beside them, and the message says where.
- Results that are written inside a dataset aren't taken for its clips.
"""

import os
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from mogstudio.errors import InputError
from mogstudio.files import check_writable

if TYPE_CHECKING:  # `mogstudio --help` imports this file, and must not wait for Numba
    from mogstudio.experiments.cases import Case


class AlreadyExists(InputError):
    """Nothing was written. Ask the user, and call again with `force=True`."""

    def __init__(self, path: Path) -> None:
        super().__init__(f"{path} already exists.")
        self.path = path


def check_format(path: Path, suffixes: Collection[str]) -> str:
    """The path's suffix, which chooses the format."""
    if path.suffix.lower() not in suffixes:
        raise InputError(f"Can't tell the format of {path.name}: end its name with {' or '.join(suffixes)}.")
    return path.suffix.lower()


def check_free(paths: Iterable[Path], force: bool, cases: Sequence["Case"] = ()) -> None:
    """Refuse files that can't be written, that are inputs of `cases`, or that exist unless `force` is set."""
    paths = list(paths)
    protect_inputs(paths, cases)
    for path in paths:
        try:
            if path.is_dir():
                raise InputError(f"Can't write {path}: it is a folder.")
            if path.exists() and not force:
                raise AlreadyExists(path)
            nearest = next(folder for folder in path.absolute().parents if folder.exists())
        except OSError as error:
            raise InputError(f"Can't write {path}: {error.strerror}.") from error
        if not nearest.is_dir():
            raise InputError(f"Can't write {path}: {nearest} isn't a writable folder.")
        check_writable(path)


def protect_inputs(outputs: Iterable[Path], cases: Sequence["Case"], also: Iterable[str | Path] = ()) -> None:
    """Refuse an output that is a file which the cases read, or lies in a folder of frames, truth or masks.

    `also` names more files that were read. Files are compared by identity, so no link or spelling gets past.
    """
    from mogstudio.clips.readers.file_series import RESULTS_RECORD

    outputs = list(outputs)
    taken: dict[tuple[int, int], tuple[Path, bool]] = {}
    for output in outputs:
        real = Path(os.path.realpath(output))
        for place in (real, *real.parents):
            if identity := _identity(place):
                taken.setdefault(identity, (output, place == real))
    if not taken:
        return
    results = {_identity(output.parent): output.parent for output in outputs if output.name == RESULTS_RECORD}
    for clip in (Path(case.experiment.clip) for case in cases if case.experiment.clip):
        if (identity := _identity(clip)) and identity in results:
            raise InputError(f"Can't write into {results[identity]}: it is an input. Choose another place.")
    for path in _inputs(cases, also, each_frame=any(same for _, same in taken.values())):
        if (identity := _identity(path)) in taken:
            output, same = taken[identity]
            clash = "it is an input" if same else f"it is inside {path}, which is an input"
            raise InputError(f"Can't write {output}: {clash}. Choose another place.")


def _inputs(cases: Sequence["Case"], also: Iterable[str | Path], each_frame: bool) -> Iterator[Path]:
    from mogstudio.methods.plugins import loaded_plugins
    from mogstudio.replay.sources import ImportedMasks

    code = [path for plugin in loaded_plugins() for path in plugin.paths]
    yield from (path for path in map(Path, (*also, *code)) if os.path.isfile(path))  # noqa: PTH113
    for case in cases:
        experiment = case.experiment
        masks = [pane.source.path for pane in experiment.panes if isinstance(pane.source, ImportedMasks)]
        named = (experiment.truth, experiment.labels, *masks)
        yield from (Path(path) for path in named if path)
        with case.opened() as scoped:
            files = scoped.clip.files
            yield from scoped.inputs
        if files and files[0].parent == Path(experiment.clip):
            yield files[0].parent
        if each_frame:  # a frame may be a link to a file elsewhere
            yield from files


def _identity(path: Path) -> tuple[int, int] | None:
    with suppress(OSError, ValueError):
        state = path.stat()
        # Some network drives number no files.
        return state.st_dev, state.st_ino or hash(os.path.normcase(path.resolve()))
    return None
