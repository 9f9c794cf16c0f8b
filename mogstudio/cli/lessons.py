"""`pack` and `export`, when they are given a lesson."""

from argparse import Namespace
from pathlib import Path

from mogstudio.cli.output import progress_bar, tell
from mogstudio.cli.parsers import UsageError
from mogstudio.lessons.file import check_clips, load_lesson
from mogstudio.lessons.handout import hand_out


def hand_out_lesson(options: Namespace) -> None:
    if len(options.paths) > 1:
        raise UsageError("A lesson is handed out alone: give no other path with it.")
    path = Path(options.paths[0])
    lesson = load_lesson(path)
    check_clips(lesson, path)
    with progress_bar("Writing") as progress:
        hand_out(lesson, options.out, read=[path], force=options.force, progress=progress)
    tell([f"Wrote {options.out}."])
