"""An experiment and all that it needs, in one zip.

## Packs

A pack is a zip that opens like an experiment file, and gives the same masks and scores. It holds the frames
in the range, uncropped and under their own numbers, with their truth, labels, clean start and imported masks.
Frames keep their times, and a dataset keeps its categories. The plugins in use go in too, unless you give
`--without-code`. A video's frames are stored as PNG files, so that the masks don't depend on a later decoder.
That is far larger than the video, about 2 MB for a frame of 1080p, so choose a range first.

A pack is opened and checked before it appears, and never changes afterwards. Labels that you paint on it go
to a copy, which L brings back the next time.

A pack is unpacked into your data folder (`~/.local/share/mogstudio/unpacked` on Linux). One that names a path
outside itself is refused, and so is one of more than 16 GiB or 500,000 files. An experiment file can name a
place inside a pack, as in `clip = "study.zip/clip/highway"`.
"""

import json
import zipfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import cv2

import mogstudio
from mogstudio.clips.clip import Clip
from mogstudio.clips.identity import short_digest
from mogstudio.clips.likeness import origin
from mogstudio.clips.readers.file_series import RESULTS_RECORD
from mogstudio.clips.readers.sequence import DESCRIPTION
from mogstudio.clips.scope import CleanStart
from mogstudio.clips.scoped import ScopedClip
from mogstudio.clips.truth.imported_masks import open_masks
from mogstudio.clips.truth.label_folders import named_folder
from mogstudio.clips.truth.label_store import LabelStore
from mogstudio.common import Array, Progress, no_progress, share_of
from mogstudio.errors import InputError
from mogstudio.experiments.cases import Case, combined, open_source
from mogstudio.experiments.experiment import ClipSetup, Experiment, Pane
from mogstudio.experiments.fields import located
from mogstudio.experiments.file import toml_text
from mogstudio.experiments.pane_names import pane_folders
from mogstudio.experiments.plugin_files import carry_plugins
from mogstudio.experiments.schema import experiment_to_dict
from mogstudio.experiments.setup_schema import setup_from_dict, setup_to_dict
from mogstudio.experiments.unpacking import FILE_NAME, MOST_BYTES, MOST_FILES
from mogstudio.files import atomic_path
from mogstudio.methods.threads import thread_count
from mogstudio.names import distinct, folder_name
from mogstudio.publishing.exports.destinations import check_format, check_free
from mogstudio.publishing.exports.masks import mask_name, png_bytes
from mogstudio.publishing.exports.record import clip_record
from mogstudio.replay.sources import ImportedMasks

_TOO_LARGE = f"A pack holds at most {MOST_BYTES >> 30} GiB in {MOST_FILES:,} files: shorten the range."


def pack_experiment(
    cases: Case | Sequence[Case],
    path: Path,
    *,
    code: bool = True,
    force: bool = False,
    progress: Progress = no_progress,
) -> None:
    """Only the frames in the range go in, whole and under their own numbers. They give the same masks.

    `code` adds the files of the plugins in use.
    """
    cases = [cases] if isinstance(cases, Case) else cases
    check_format(path, [".zip"])
    check_free([path], force, cases)
    combined(cases)  # refuses now what can't be saved later
    if sum(map(_file_count, cases)) > MOST_FILES:
        raise InputError(_TOO_LARGE)
    outlines: dict[Experiment, str] = {}
    write_pack(path, _contents(cases, code, outlines, progress), outlines)


def write_pack(path: Path, contents: Iterable[tuple[str, bytes]], outlines: Mapping[Experiment, str]) -> None:
    """The pack appears only if its clips open as the originals do.

    Once `contents` has ended, `outlines` has each experiment in the pack, with the `outline` of its original.
    """
    with atomic_path(path, rescue=True) as temporary, zipfile.ZipFile(temporary, "w") as archive:
        size, folder = 0, temporary.with_suffix("")
        for files, (name, data) in enumerate(contents, 1):
            size += len(data)
            if size > MOST_BYTES or files > MOST_FILES:
                raise InputError(_TOO_LARGE)
            archive.writestr(name, data)
        archive.extractall(folder)
        for experiment, expected in outlines.items():
            with located(f"{path.name} wasn't written, since it would not open as it should"):
                _check(expected, setup_from_dict(setup_to_dict(experiment.setup), folder))


def outline(scoped: ScopedClip) -> str:
    """A digest of which frames a clip has and is scored on, and of a few of its pictures."""
    scored = scoped.truth_indices
    truths = [scoped.truth(index) for index in (*scored[:1], *scored[-1:])]
    pictures = [scoped[0], scoped[-1], scoped.starting_background(), *truths]
    numbers = [list(map(int, each)) for each in (scoped.numbers, scored)]
    return short_digest(
        b"".join([repr(numbers).encode(), *(each.tobytes() for each in pictures if each is not None)])
    )


def _check(expected: str, setup: ClipSetup) -> None:
    clip = open_source(setup)
    try:
        if outline(ScopedClip(clip, setup.scope)) != expected:
            raise InputError(f"The frames or the truth of {clip.name} differ from the original's.")
    finally:
        clip.release()


def _file_count(case: Case) -> int:
    with case.opened() as scoped:
        return len(scoped) + len(scoped.truth_indices)


def _contents(
    cases: Sequence[Case], code: bool, outlines: dict[Experiment, str], progress: Progress
) -> Iterator[tuple[str, bytes]]:
    """A dataset keeps its categories. Other images lie apart, so that they aren't taken for clips."""
    given = list(dict.fromkeys(case.root for case in cases))
    roots = dict(zip(given, distinct((folder_name(Path(root).name) for root in given), "-"), strict=True))
    packed, records = [], []
    for position, case in enumerate(cases):
        video = case.entry.folder
        category, _, name = video.rpartition("/")
        root = f"dataset/{roots[case.root]}" if case.root != case.experiment.clip else f"clip/{video}"
        place = f"{root}/{video}" if case.root != case.experiment.clip else root
        with case.opened() as scoped:
            experiment = as_packed(case.experiment, scoped, place, video)
            yield from clip_files(case, scoped, experiment, share_of(progress, position, len(cases)))
            outlines[experiment] = outline(scoped)
        records.append(clip_record(case))
        packed.append(
            Case.member(experiment, replace(case.entry, path=place, name=name, category=category), root)
        )
    table = experiment_to_dict(combined(packed))
    yield from carry_plugins(table, (recipe for case in cases for recipe in case.recipes), code)
    yield FILE_NAME, toml_text(table).encode()
    record = records[0] if len(records) == 1 else {"clips": records}
    yield RESULTS_RECORD, json.dumps(record | {"mogstudio": mogstudio.__version__}, indent=2).encode()


def as_packed(experiment: Experiment, scoped: ScopedClip, place: str, video: str) -> Experiment:
    """With paths inside the pack. A clean start becomes an image, since its frames may not be there."""

    def packed_masks(pane: Pane, folder: str) -> Pane:
        tree = f"masks/{folder}" if pane.tree else ""
        source = ImportedMasks(f"{tree}/{video}" if tree else f"own-masks/{video}/{folder}")
        return replace(pane, source=source, label=pane.title, tree=tree)

    start = experiment.scope.start_from and CleanStart("image", image=f"start/{video}.png")
    panes = [
        pane if pane.recipe else packed_masks(pane, folder)
        for pane, folder in zip(experiment.panes, pane_folders(experiment.panes), strict=True)
    ]
    # The range stays in the file, so that a report from the pack says that this is part of a clip.
    is_part = (experiment.scope.first, experiment.scope.last, experiment.scope.step) != (None, None, 1)
    first, last = (scoped.number(0), scoped.number(-1)) if is_part else (None, None)
    return replace(
        experiment.with_scope(first=first, last=last, step=1, start_from=start),
        clip=place,
        truth=None,
        labels=experiment.labels and f"labels/{video}",
        levels=None,
        fps=None,
        channel=None,
        truth_background=0 if scoped.truth_indices else None,
        panes=tuple(panes),
        frame=experiment.frame if experiment.frame in scoped.numbers else None,
        bookmarks=tuple(number for number in experiment.bookmarks if number in scoped.numbers),
    )


def clip_files(
    case: Case, scoped: ScopedClip, packed: Experiment, progress: Progress
) -> Iterator[tuple[str, bytes]]:
    clip, start = scoped.clip, packed.scope.start_from
    if start and (background := scoped.starting_background(progress)) is not None:
        yield str(start.image), _colour_png(background)
    imported = {
        new.source.path: open_masks(old.source.path, scoped)
        for old, new in zip(case.experiment.panes, packed.panes, strict=True)
        if isinstance(old.source, ImportedMasks) and isinstance(new.source, ImportedMasks)
    }
    yield f"{packed.clip}/input/{DESCRIPTION}", json.dumps(_description(scoped)).encode()
    scored = set(scoped.truth_indices)
    for position, (suffix, frame) in enumerate(_frame_files(clip, scoped.source_indices)):
        progress(position, len(scoped))
        index, number = scoped.source_indices[position], scoped.number(position)
        yield f"{packed.clip}/input/in{number:06d}.{suffix}", frame
        if position in scored and (truth := clip.truth(index)) is not None:
            yield f"{packed.clip}/groundtruth/gt{number:06d}.png", png_bytes(truth)
        for folder, masks in imported.items():
            if (mask := masks.mask(position, keep_shadows=True)) is not None:
                yield f"{folder}/{mask_name(number)}", png_bytes(mask)
    if case.experiment.labels:
        store = LabelStore(named_folder(case.experiment.labels, clip), clip.width, clip.height, clip)
        yield from ((f"{packed.labels}/{name}", data) for name, data in store.files(set(scoped.numbers)))
    progress(len(scoped), len(scoped))


def _frame_files(clip: Clip, indices: range) -> Iterator[tuple[str, bytes]]:
    """Each frame's suffix and bytes. JPEG files go in as they are: PNG would be far larger."""
    as_stored = len(clip.files) == len(clip) and not (clip.channel or clip.levels)
    if as_stored and all(file.suffix.lower() in (".jpg", ".jpeg") for file in clip.files):
        for index in indices:
            data = clip.files[index].read_bytes() if clip.files[index].is_file() else b""
            clip[index]  # Refuses a file that is damaged, or has changed since the clip was opened.
            yield "jpg", data
        return
    together = 2 * thread_count()
    with ThreadPoolExecutor(thread_count()) as encoders:
        for first in range(0, len(indices), together):
            frames = (clip[index] for index in indices[first : first + together])
            yield from (("png", data) for data in encoders.map(_colour_png, frames))


def _description(scoped: ScopedClip) -> dict[str, object]:
    seconds = {str(number): scoped.timestamp(index) for index, number in enumerate(scoped.numbers)}
    facts = {"fps": scoped.fps, "pixel_aspect": scoped.pixel_aspect, "origin": origin(scoped.clip)}
    return facts | ({"seconds": seconds} if scoped.timed else {})


def _colour_png(image: Array) -> bytes:
    return png_bytes(cv2.cvtColor(image, cv2.COLOR_RGB2BGR))
