"""Methods against every clip, the ablation of `scene-aware`, and its time beside MOG2's.

    python -m benchmarks.accuracy [FOLDER] [--only methods|ablation|time] [--method NAME]... [--clip NAME]...

FOLDER (default: MOGSTUDIO_DATA) holds datasets, and a clip may also be a scene such as demo:pan. Clips with
one truth frame, as in Wallflower, are scored by their wrong pixels and the others by F-measure.
"""

import argparse
import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from statistics import fmean
from time import thread_time

import cv2
import numpy as np

import mogstudio
from mogstudio.clips.datasets.listing import find_clips
from mogstudio.clips.scenes.catalogue import SCENES
from mogstudio.common import Array
from mogstudio.evaluation.counting import count
from mogstudio.evaluation.metrics import Counts
from mogstudio.methods.registry import method_names
from mogstudio.methods.scene_aware.declarations import INGREDIENTS
from mogstudio.methods.threads import set_thread_count
from mogstudio.publishing.tables import Table

TIMED_FRAMES, TURN = 300, 10
"""Methods take turns of a few frames, so that a busy machine slows them alike."""

Shot = tuple[Array, Array | None]
"""A frame and its truth."""


def read(source: str | Path) -> list[Shot]:
    clip = mogstudio.open_clip(source)
    start, stop = clip.default_start, clip.truth_indices[-1] + 1
    return [(frame, clip.truth(index)) for index, frame in enumerate(clip.read(start, stop), start)]


def run(shots: Iterable[Shot], method: str, **params: object) -> Counts:
    model, counts = mogstudio.create(method, **params), Counts()
    for frame, truth in shots:
        mask = model.apply(frame)
        if truth is not None:
            counts += count(mask, truth)
    return counts


def milliseconds(frames: Sequence[Array]) -> dict[str, float]:
    """For each frame, on one thread. A first pass loads the kernels."""
    for _ in range(2):
        models = {name: mogstudio.create(name) for name in ("scene-aware", "mog2")}
        spent = dict.fromkeys(models, 0.0)
        for first in range(0, len(frames), TURN):
            turn = np.array(frames[first : first + TURN])
            for name, model in models.items():
                started = thread_time()
                model.apply_many(turn)
                spent[name] += 1000 * (thread_time() - started) / len(frames)
    return spent | {"ratio": spent["scene-aware"] / spent["mog2"]}


def show(title: str, rows: Mapping[str, Mapping[str, float]]) -> None:
    if rows:
        means = {key: fmean(row[key] for row in rows.values()) for key in next(iter(rows.values()))}
        cells = [{"": name, **row} for name, row in {**rows, "mean": means}.items()]
        print(f"## {title}\n\n{Table({key: key for key in cells[0]}, cells).markdown()}", flush=True)


def clip_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", nargs="?", default=os.environ.get("MOGSTUDIO_DATA"))
    parser.add_argument("--method", action="append")
    parser.add_argument("--clip", action="append")
    return parser


def find(folder: str | None, names: Sequence[str] | None) -> dict[str, str | Path]:
    """The named clips, or all that have truth."""
    found: dict[str, str | Path] = {entry.name: entry.path for entry in find_clips(folder)} if folder else {}
    found |= {f"demo:{name}": f"demo:{name}" for name in SCENES}
    if missing := [name for name in names or () if name not in found]:
        raise SystemExit(f"Found no {', '.join(missing)}: name a folder that has it, or choose with --clip.")
    names = names or [name for name, path in found.items() if len(mogstudio.open_clip(path).truth_indices)]
    return {name: found[name] for name in names}


def main() -> None:
    parser = clip_parser(__doc__)
    parser.add_argument("--only", choices=["methods", "ablation", "time"], default="methods")
    given = parser.parse_args()
    cv2.setNumThreads(1)
    set_thread_count(1)
    clips = find(given.folder, given.clip)
    if given.only == "time":
        frames = ((name, [frame for frame, _ in read(path)[-TIMED_FRAMES:]]) for name, path in clips.items())
        return show("ms per frame", {name: milliseconds(each) for name, each in frames})
    trials: dict[str, tuple[str, dict[str, bool]]] = {
        name: (name, {}) for name in given.method or method_names()
    }
    if given.only == "ablation":
        trials = {"all on": ("scene-aware", {})}
        trials |= {f"no {each.name}": ("scene-aware", {each.name: False}) for each in INGREDIENTS}
    scores, errors = {}, {}
    for name, path in clips.items():
        shots = read(path)
        counts = {title: run(shots, method, **params) for title, (method, params) in trials.items()}
        if sum(truth is not None for _, truth in shots) > 1:
            scores[name] = {title: each.f_measure or 0.0 for title, each in counts.items()}
        else:
            errors[name] = {title: each.errors for title, each in counts.items()}
    show("F-measure", scores)
    show("wrong pixels", errors)


if __name__ == "__main__":
    main()
