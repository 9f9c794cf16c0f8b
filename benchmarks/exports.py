"""Exports of vtest with the paper's three methods, from opening the clip to the finished file."""

from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

from benchmarks.report import data_folder, show
from mogstudio import Scope
from mogstudio.experiments.cases import find_cases
from mogstudio.publishing.exports.masks import export_masks
from mogstudio.publishing.exports.objects import export_objects
from mogstudio.publishing.exports.video import export_video

EXPORTS = {
    "Side-by-side MP4": lambda case, folder: export_video(case, folder / "panes.mp4"),
    "Masks as PNG": lambda case, folder: export_masks([case], folder / "masks"),
    "Objects as CSV": lambda case, folder: export_objects(case, folder / "objects.csv"),
}


def measure(path, export):
    """The targets: 100 frames a second for the video, and objects faster than masks."""
    with TemporaryDirectory() as folder:
        export(find_cases(path)[0].with_scope(Scope(last=10)), Path(folder))  # loads the kernels
    with TemporaryDirectory() as folder:
        started = perf_counter()
        (case,) = find_cases(path)
        export(case, Path(folder))
        seconds = perf_counter() - started
        size = sum(file.stat().st_size for file in Path(folder).rglob("*") if file.is_file())
    return {"Frames a second": round(len(case.scoped) / seconds), "MB": size / 1e6}


if __name__ == "__main__":
    clip = data_folder() / "videos/vtest.avi"
    show([{"Export": name} | measure(clip, export) for name, export in EXPORTS.items()])
