"""Finding the clip of an experiment or a lesson again, after it has moved."""

import os
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from mogstudio.experiments.experiment import ClipSetup, Experiment, Pane
from mogstudio.replay.sources import ImportedMasks

Setup = TypeVar("Setup", bound=ClipSetup)


def is_missing(experiment: Experiment) -> bool:
    return experiment.source.is_path and not Path(experiment.clip).exists()


def found_beside(clip: str, folder: Path) -> str | None:
    """The clip of this name in `folder`, or else the only one in the folders in it."""
    lost = Path(clip.replace("\\", "/"))
    # A name such as CDnet's "input" says nothing without the folder above it.
    name = Path(lost.parent.name, lost.name) if lost.name.lower() in ("input", "frames", "in") else lost.name
    if (folder / name).exists():
        return str(folder / name)
    below = [each / name for each in folder.glob("*") if os.path.exists(each / name)]  # noqa: PTH110
    return str(below[0]) if len(below) == 1 else None


def moved_from(experiment: Experiment, lost: str) -> Experiment:
    """For a clip or a dataset that was at `lost`: with whatever went along with it."""
    dataset = experiment.whole_dataset
    if dataset is None:
        return moved(replace(experiment, clip=lost), experiment.clip)

    def follow(setup: ClipSetup) -> ClipSetup:
        before = Path(lost, os.path.relpath(setup.clip, dataset.paths[0]))
        return moved(replace(setup, clip=str(before)), setup.clip)

    followed = replace(dataset, setups=tuple(map(follow, dataset.setups)))
    return replace(experiment, clip="", dataset=followed).showing(followed.setup_of(experiment.clip))


def moved(setup: Setup, clip: str) -> Setup:
    """With the clip in its new place, and whatever went along with it."""

    def follow(path: str) -> str:
        if Path(path).exists() or Path(path).anchor != Path(setup.clip).anchor:
            return path
        beside = os.path.normpath(Path(clip, os.path.relpath(path, setup.clip)))
        return beside if Path(beside).exists() else path

    def follow_masks(pane: Pane) -> Pane:
        if not isinstance(pane.source, ImportedMasks):
            return pane
        return replace(pane, source=ImportedMasks(follow(pane.source.path)))

    start = setup.scope.start_from
    if start and start.image:
        start = replace(start, image=follow(start.image))
    return replace(
        setup.with_scope(start_from=start),
        clip=os.path.normpath(clip),
        truth=setup.truth and follow(setup.truth),
        labels=setup.labels and follow(setup.labels),
        panes=tuple(map(follow_masks, setup.panes)),
    )
