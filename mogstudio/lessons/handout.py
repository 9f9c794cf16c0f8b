"""A lesson for students to take home: a pack that opens anywhere, or a sheet to print."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from mogstudio.common import Progress, no_progress, share_of
from mogstudio.experiments.cases import Case
from mogstudio.experiments.experiment import ClipSetup, Experiment
from mogstudio.experiments.file import toml_text
from mogstudio.experiments.plugin_files import carry_plugins
from mogstudio.experiments.schema import experiment_to_dict
from mogstudio.experiments.unpacking import FILE_NAME
from mogstudio.files import atomic_path
from mogstudio.lessons.file import PACKED_NAME, lesson_to_dict
from mogstudio.lessons.lesson import Lesson
from mogstudio.lessons.video_copy import video_copy
from mogstudio.lessons.worksheet import lesson_pages
from mogstudio.names import folder_name
from mogstudio.publishing.exports.destinations import check_format, check_free, protect_inputs
from mogstudio.publishing.packing import as_packed, clip_files, outline, write_pack


def hand_out(
    lesson: Lesson,
    path: Path,
    *,
    read: Sequence[Path] = (),
    force: bool = False,
    progress: Progress = no_progress,
) -> None:
    """Write a .zip pack, or an .html sheet with any answers in NAME-key.html.

    `read` names the lesson's own file, which must stay.
    """
    lesson = replace(lesson, steps=tuple(step.with_newest_code() for step in lesson.steps))
    suffix = check_format(path, (".zip", ".html"))
    has_key = suffix == ".html" and any(step.question for step in lesson.steps)
    paths = [path, path.with_stem(f"{path.stem}-key")] if has_key else [path]
    protect_inputs(paths, [Case(each) for each in {step.experiment for step in lesson.steps}], read)
    check_free(paths, force)
    if suffix == ".zip":
        outlines: dict[Experiment, str] = {}
        write_pack(path, _pack_contents(lesson, outlines, progress), outlines)
        return
    for file, page in zip(paths, lesson_pages(lesson, progress), strict=False):
        with atomic_path(file, rescue=True) as temporary:
            temporary.write_text(page, encoding="utf-8")


def _pack_contents(
    lesson: Lesson, outlines: dict[Experiment, str], progress: Progress
) -> Iterator[tuple[str, bytes]]:
    """Steps that read the same frames share one copy of them."""
    packed: dict[Experiment, Experiment] = {}
    places: dict[object, str] = {}
    extras: dict[object, str] = {}
    written: set[str] = set()
    videos: dict[tuple[str, int], str] = {}
    for number, step in enumerate(lesson.steps):
        experiment = step.experiment
        inputs = replace(experiment.setup, frame=None, pixel=None, pins=(), bookmarks=())
        if experiment.source.is_demo and not _reads_files(inputs):
            packed[experiment] = experiment
            continue
        share = share_of(progress, number, len(lesson.steps))
        case, is_new = Case(experiment), inputs not in extras
        place = places.setdefault(_frames_of(inputs), f"clip/{len(places) + 1}/{folder_name(case.name)}")
        if not (_reads_files(inputs) or case.scoped.truth_indices):
            last = max(case.scoped.source_indices[-1], case.scoped.start_indices[-1])
            if (place, last) not in videos:
                videos[place, last] = ""
                if data := video_copy(case.scoped, last, share):
                    name = f"video/{len(videos)}/{folder_name(case.name)}{Path(experiment.clip).suffix}"
                    videos[place, last] = name
                    yield name, data
            if video := videos[place, last]:
                # A copy that is cut short may have another mean frame rate.
                fps = experiment.fps if experiment.scope.last is None else case.scoped.clip.fps
                packed[experiment] = replace(experiment, clip=video, fps=fps)
                outlines[packed[experiment]] = outline(case.scoped)
                continue
        extra = extras.setdefault(inputs, str(len(extras) + 1))
        packed[experiment] = as_packed(experiment, case.scoped, place, extra)
        outlines[packed[experiment]] = outline(case.scoped)
        for name, data in clip_files(case, case.scoped, packed[experiment], share) if is_new else ():
            if name not in written:
                written.add(name)
                yield name, data
    lesson = lesson.with_experiments(packed.__getitem__)
    # With the first step as an experiment, the commands that take a pack take this one too.
    tables = {PACKED_NAME: lesson_to_dict(lesson), FILE_NAME: experiment_to_dict(lesson.steps[0].experiment)}
    yield from carry_plugins(tables, (pane.recipe for each in packed for pane in each.panes if pane.recipe))
    yield from ((name, toml_text(table).encode()) for name, table in tables.items())


def _reads_files(setup: ClipSetup) -> bool:
    start = setup.scope.start_from
    return bool(setup.truth or setup.labels or setup.panes or (start and start.image))


def _frames_of(setup: ClipSetup) -> ClipSetup:
    return replace(setup, panes=()).with_scope(crop=None, scale=1.0, ignore=(), start_from=None)
