"""Finding the labels that the user has painted on the clips of a dataset."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from mogstudio.clips.datasets.listing import DatasetEntry
from mogstudio.clips.truth.label_folders import own_folder
from mogstudio.common import Progress, no_progress
from mogstudio.errors import InputError
from mogstudio.experiments.cases import open_source
from mogstudio.experiments.experiment import Dataset


def painted_labels(
    dataset: Dataset,
    entries: Sequence[DatasetEntry],
    moved: Mapping[str, str],
    progress: Progress = no_progress,
) -> dict[str, str]:
    """Their folders by the clips' paths, for those of `entries` whose setup names none."""
    found = {}
    for done, entry in enumerate(entries):
        progress(done, len(entries))
        setup = dataset.setup_of(entry.path)
        with suppress(InputError):  # reported when the clip is used
            if not setup.labels and (folder := own_folder(open_source(setup), moved)).exists():
                found[setup.clip] = str(folder)
    return found


def with_labels_found(dataset: Dataset, labels: Mapping[str, str]) -> Dataset:
    for clip, folder in labels.items():
        if clip in dataset and not dataset.setup_of(clip).labels:
            dataset = dataset.with_setup(replace(dataset.setup_of(clip), labels=folder))
    return dataset
