"""The record that every export carries of how it was made.

## The record

Each export records, as JSON, the version of mogstudio, each method's revision or the digest of its code, the
settings, and each clip's name with fingerprints of its frames and of its truth. A fingerprint is made from
every byte of the files, so a pack, which holds only the frames in use, has other ones. The record has no
folder names. It is `mogstudio.json` among masks and in a report, `NAME.csv.json` beside a CSV file, a comment
in Markdown and LaTeX, and metadata in figures and videos.
"""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import mogstudio
from mogstudio.clips.fingerprints import fingerprint, truth_fingerprint
from mogstudio.clips.identity import Files
from mogstudio.experiments.cases import Case
from mogstudio.experiments.fields import with_paths
from mogstudio.experiments.schema import experiment_to_dict
from mogstudio.files import atomic_path
from mogstudio.publishing.exports.destinations import check_free
from mogstudio.publishing.tables import CsvWriter


def record_of(cases: Sequence[Case], indent: int | None = None, **details: object) -> str:
    """JSON, in ASCII."""
    clips = [
        clip_record(case) | {"experiment": _without_folders(experiment_to_dict(case.experiment))}
        for case in cases
    ]
    methods = dict.fromkeys(recipe.method for case in cases for recipe in case.recipes)
    made_by = {"mogstudio": mogstudio.__version__, "methods": [method.identity() for method in methods]}
    return json.dumps({**made_by, **details, "clips": clips}, indent=indent)


def _without_folders(table: object) -> object:
    """Exports get published, and a whole path would tell of the user's disk."""
    return with_paths(table, lambda _, path: Path(path).name)


def clip_record(case: Case) -> dict[str, object]:
    record: dict[str, object] = {"name": case.name}
    with case.opened() as scoped:
        record["fingerprint"] = fingerprint(scoped.clip)
        record["truth_fingerprint"] = truth_fingerprint(scoped.clip)
    start = case.experiment.scope.start_from
    if start and start.image:
        record["start_fingerprint"] = Files(start.image).digest(case.name)
    return record


def sidecar(path: Path) -> Path:
    """Where the record of a CSV file goes, since comment lines would break its readers."""
    return path.with_name(path.name + ".json")


@contextmanager
def csv_export(
    path: Path, keys: Iterable[str], cases: Sequence[Case], force: bool, **details: object
) -> Iterator[CsvWriter]:
    check_free([path, sidecar(path)], force, cases)
    record = record_of(cases, 2, **details)
    # The record goes in last, so that it never describes a table that couldn't be replaced.
    with atomic_path(sidecar(path), rescue=True) as beside, atomic_path(path, rescue=True) as temporary:
        with temporary.open("w", encoding="utf-8", newline="", errors="backslashreplace") as file:
            yield CsvWriter(file, keys)
        beside.write_text(record, encoding="utf-8")
