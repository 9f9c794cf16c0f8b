"""Every method against every clip with its time, the ablation of `scene-aware`, and its robustness.

    python benchmarks/accuracy.py [FOLDER] [--only methods|ablation|copies|scenes]...

FOLDER (default: MOGSTUDIO_DATA) holds datasets. Clips with one truth frame, as in Wallflower, are scored by
their wrong pixels and the others by F-measure. Times are of one thread, with the frames in memory.
"""

import argparse
import os
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from statistics import fmean
from time import perf_counter

import cv2

import mogstudio
from mogstudio import Recipe
from mogstudio.clips.datasets.listing import find_clips
from mogstudio.clips.scenes.catalogue import SCENES
from mogstudio.common import Array
from mogstudio.evaluation.metrics import Counts, count
from mogstudio.experiments.tables import Table
from mogstudio.methods.registry import method_names
from mogstudio.methods.scene_aware.declarations import INGREDIENTS
from mogstudio.methods.threads import set_thread_count

FEWEST_FRAMES = 100
"""Shorter clips are excerpts, which give no method time to learn."""


@dataclass(frozen=True)
class Footage:
    name: str
    frames: Sequence[Array]
    truths: dict[int, Array]


@dataclass(frozen=True)
class Trial:
    table: str
    row: str
    recipe: Recipe
    alter: Callable[[Footage], Footage] = lambda footage: footage


def read(sources: Sequence[str | Path]) -> Iterator[Footage]:
    for source in sources:
        clip = mogstudio.open_clip(source)
        start, scored = clip.default_start, clip.truth_indices
        if len(scored) and len(clip) >= FEWEST_FRAMES:
            print(clip.name, file=sys.stderr)
            truths = {index - start: clip.truth(index) for index in scored if index >= start}
            yield Footage(clip.name, clip.read(start, scored[-1] + 1), truths)


def mirrored(axis: int, footage: Footage) -> Footage:
    truths = {index: cv2.flip(truth, axis) for index, truth in footage.truths.items()}
    return Footage(footage.name, [cv2.flip(frame, axis) for frame in footage.frames], truths)


def rescaled(factor: float, footage: Footage) -> Footage:
    resize = partial(cv2.resize, dsize=None, fx=factor, fy=factor)
    smooth = cv2.INTER_AREA if factor < 1 else cv2.INTER_LINEAR
    truths = {
        index: resize(truth, interpolation=cv2.INTER_NEAREST_EXACT) for index, truth in footage.truths.items()
    }
    return Footage(footage.name, [resize(frame, interpolation=smooth) for frame in footage.frames], truths)


def started_late(footage: Footage) -> Footage:
    start = len(footage.frames) // 3
    truths = {index - start: truth for index, truth in footage.truths.items() if index >= start}
    return Footage(footage.name, footage.frames[start:], truths)


def trials() -> list[Trial]:
    ours = Recipe.of("scene-aware")
    ablation = {"all on": {}} | {
        f"no {each.name.replace('_', ' ')}": {each.name: False} for each in INGREDIENTS
    }
    ablation["no unrest or recurrence"] = {"unrest": False, "recurrence": False}
    copies = {
        "mirrored": partial(mirrored, 1),
        "upside down": partial(mirrored, 0),
        "scaled by 2/3": partial(rescaled, 2 / 3),
        "scaled by 2.2": partial(rescaled, 2.2),
        "first third cut": started_late,
    }
    return [
        *(Trial("methods", name, Recipe.of(name)) for name in method_names()),
        *(Trial("ablation", row, ours.with_values(values)) for row, values in ablation.items()),
        *(Trial("copies", row, ours, alter) for row, alter in copies.items()),
        Trial("copies", "grey", ours.with_values({"grey": True})),
    ]


def run(recipe: Recipe, footage: Footage) -> tuple[Counts, float]:
    """The counts, and the milliseconds per frame."""
    model = mogstudio.create(recipe.name, **recipe.changes)
    counts, seconds = Counts(), 0.0
    for index, frame in enumerate(footage.frames):
        started = perf_counter()
        mask = model.apply(frame)
        seconds += perf_counter() - started
        if index in footage.truths:
            counts += count(mask, footage.truths[index])
    return counts, 1000 * seconds / len(footage.frames)


def report(sources: Sequence[str | Path], chosen: Sequence[Trial]) -> None:
    scores, errors, times = (defaultdict(lambda: defaultdict(dict)) for _ in range(3))
    for footage in read(sources):
        for trial in chosen:
            counts, milliseconds = run(trial.recipe, trial.alter(footage))
            if len(footage.truths) > 1:
                scores[trial.table][trial.row][footage.name] = counts.f_measure or 0.0
            else:
                errors[trial.table][trial.row][footage.name] = counts.errors
            if trial.table == "methods":
                times[trial.table][trial.row][footage.name] = milliseconds
    for table in dict.fromkeys(trial.table for trial in chosen):
        show(f"{table}: F-measure", scores[table], "mean", fmean)
        show(f"{table}: wrong pixels", errors[table], "total", sum)
        show(f"{table}: ms per frame", times[table], "mean", fmean)


def show(title: str, rows: dict[str, dict[str, float]], summary: str, summarise: Callable) -> None:
    if rows:
        cells = [{"": name, **row, summary: summarise(row.values())} for name, row in rows.items()]
        print(f"## {title}\n\n{Table({key: key for key in cells[0]}, cells).markdown()}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", nargs="?", default=os.environ.get("MOGSTUDIO_DATA"))
    parser.add_argument("--only", action="append", choices=["methods", "ablation", "copies", "scenes"])
    given = parser.parse_args()
    cv2.setNumThreads(1)
    set_thread_count(1)
    every = trials()
    chosen = [trial for trial in every if not given.only or trial.table in given.only]
    if chosen and not given.folder:
        parser.error("name a folder of clips, or set MOGSTUDIO_DATA")
    warm_up = next(read(["demo:moved-object"]))
    for name in {trial.recipe.name for trial in chosen}:
        run(Recipe.of(name), warm_up)  # compiles
    if chosen:
        report([entry.path for entry in find_clips(given.folder)], chosen)
    if not given.only or "scenes" in given.only:
        rivals = [
            replace(trial, table="scenes")
            for trial in every
            if trial.table == "ablation" or trial.row in ("mog2", "knn")
        ]
        report([f"demo:{name}" for name in SCENES], rivals)


if __name__ == "__main__":
    main()
