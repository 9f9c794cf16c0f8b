"""Reading and writing experiment files. Opening one runs no code unless the caller agrees."""

import os
import re
import tomllib
from collections.abc import Collection, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import tomli_w

from mogstudio.errors import InputError
from mogstudio.experiments.experiment import Experiment
from mogstudio.experiments.fields import as_path, located
from mogstudio.experiments.plugin_files import running_code, without_methods
from mogstudio.experiments.relocation import is_missing, moved_from
from mogstudio.experiments.schema import experiment_from_dict, experiment_to_dict
from mogstudio.experiments.unpacking import check_contained, unpack, with_unpacked_paths
from mogstudio.files import atomic_path

MOST_BYTES = 8 << 20


class ClipMissing(InputError):
    """The file's clip or dataset has moved. `experiment.clip` is where it was."""

    def __init__(self, experiment: Experiment, path: Path) -> None:
        super().__init__(f"{path.name} needs the clip {experiment.clip}, which isn't there.")
        self.experiment = experiment


def is_experiment(path: str | os.PathLike[str]) -> bool:
    """Whether the name is that of an experiment file or of a pack."""
    return Path(path).suffix.lower() in (".toml", ".zip") and not Path(path).is_dir()


def load_experiment(
    path: str | os.PathLike[str], *, without: Collection[str] = (), run_code: bool = False, moved_to: str = ""
) -> Experiment:
    """Read an experiment file, or a pack, which is unpacked into the user's data folder.

    Args:
        path: The `.toml` file or the `.zip` pack.
        without: The names of methods whose panes are left out.
        run_code: True agrees to run the plugins that the file names.
        moved_to: Where its clip or dataset is now, if that has moved.

    Returns:
        The experiment, with absolute paths.
    """
    path = Path(path)
    packed = path.suffix.lower() == ".zip"
    file = unpack(path) if packed else path.resolve()
    table = read_toml(file)
    with located(path.name):
        if packed:
            check_contained(table, file.parent)
        else:
            table = with_unpacked_paths(table, file.parent)
        clip = table.get("clip")
        named = Experiment(as_path(clip, file.parent) if clip and isinstance(clip, str) else "demo:")
        table |= {"clip": str(Path(moved_to).absolute())} if moved_to else {}
        read = partial(experiment_from_dict, without_methods(table, without), file.parent)
        if table.keys() & {"shown", "per_clip"} and is_missing(named) and not moved_to:
            experiment = named  # These keys name a dataset's clips, so they can't be read without it.
        else:
            experiment = running_code(read) if run_code else read()
    if is_missing(experiment):
        raise ClipMissing(experiment, path)
    return moved_from(experiment, named.clip) if moved_to else experiment


def save_experiment(experiment: Experiment, path: str | os.PathLike[str]) -> None:
    """Write an experiment file, with every parameter's value and with relative paths.

    Args:
        experiment: What to save. Its clip must have a path.
        path: The `.toml` file. An earlier one is replaced only when the new one is complete.
    """
    if not experiment.clip:
        raise InputError("This clip exists only in memory: save it first, or pack the experiment.")
    if Path(path).suffix.lower() == ".zip":
        raise InputError(f"Can't save over the pack {Path(path).name}: end the name with .toml.")
    write_toml(experiment_to_dict(experiment, Path(path).resolve().parent), Path(path))


def read_toml(path: Path) -> dict[str, Any]:
    try:
        if path.stat().st_size > MOST_BYTES:
            raise InputError(f"{path.name} is larger than {MOST_BYTES >> 20} MiB, the limit for settings.")
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"Can't read {path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path.name} isn't UTF-8 text, as TOML must be: save it again as UTF-8.") from error
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{path.name} isn't valid TOML: {error}.") from error


def write_toml(table: Mapping[str, Any], path: Path) -> None:
    with atomic_path(path) as temporary:
        temporary.write_text(toml_text(table), encoding="utf-8")


def toml_text(table: Mapping[str, Any]) -> str:
    """As tomli-w writes it, but with a list of numbers on one line."""
    return re.sub(
        r"\[\n((?: +[-\d.e+]+,\n)+) *\]",
        lambda found: f"[{' '.join(found[1].split()).rstrip(',')}]",
        tomli_w.dumps(table),
    )
