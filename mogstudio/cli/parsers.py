"""Every command's options."""

from argparse import ArgumentParser, RawDescriptionHelpFormatter
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

import mogstudio
from mogstudio.cli import values
from mogstudio.cli.export_options import export_options, report_options
from mogstudio.cli.new_method import new_method_options
from mogstudio.errors import InputError

_PATH_HELP = "a clip, a dataset's root, an experiment or a pack"


class UsageError(InputError):
    """The command line itself is wrong."""


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message[0].upper()}{message[1:]}. See {self.prog} --help.")


def _repeatable(group: Any, flag: str, metavar: str, help: str, read: Callable[[str], Any] = str) -> None:
    group.add_argument(
        flag, action="append", default=[], type=read, metavar=metavar, help=f"{help} (repeatable)"
    )


def _clips(parser: ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", metavar="PATH", help=_PATH_HELP)
    trust = "run the plugins that an experiment, a pack or a lesson names; only if you trust it"
    parser.add_argument("--run-code", action="store_true", help=trust)
    group = parser.add_argument_group("the clip (frames by its own numbers, pixels at its own size)")
    add = group.add_argument
    add("--truth", type=values.absolute, metavar="PATH", help="ground truth, in place of any that is found")
    add("--labels", type=values.absolute, metavar="DIR", help="labels painted in the window")
    add(
        "--levels",
        type=values.several("LOW,HIGH", float),
        metavar="LOW,HIGH",
        help="black and white of a deep clip",
    )
    rate = group.add_mutually_exclusive_group().add_argument
    rate("--fps", type=values.positive, metavar="RATE", help="frames a second, in place of the file's")
    rate("--interval", dest="fps", type=values.interval, metavar="SECONDS", help="the time between frames")
    add("--channel", type=int, metavar="N", help="the channel of a stack, from 1")
    add(
        "--truth-background",
        type=values.colour,
        metavar="VALUE",
        help="the value, or the colour R,G,B, that is background in the truth",
    )
    add("--range", type=values.span, metavar="FIRST:LAST", help="the frames to run on, both ends included")
    add("--step", type=int, metavar="N", help="take every Nth frame")
    add("--crop", type=values.several("X,Y,W,H"), metavar="X,Y,W,H", help="the part of each frame to run on")
    add("--scale", type=values.positive, metavar="SHARE", help="the working resolution, up to 1")
    add(
        "--start-from",
        type=values.clean_start,
        metavar="FROM",
        help="a clean background: median, FIRST:LAST or an image",
    )
    _repeatable(
        group,
        "--ignore",
        "X,Y,X,Y,...",
        "a polygon that is never foreground and isn't scored",
        values.polygon,
    )


def _panes(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("the methods (default: the experiment's, or the paper's three)")
    _repeatable(group, "--method", "M", "one of those that `mogstudio methods` lists, or a pane's label")
    group.add_argument(
        "--preset", metavar="NAME", help='Paper, "Same α for all", Textbook, or one of your own'
    )
    _repeatable(
        group,
        "--set",
        "NAME=VALUE",
        "for every method that has NAME; M.NAME=VALUE is for one",
        values.assignment,
    )
    parser.add_argument("--force", action="store_true", help="replace files that exist")


def _masks(parser: ArgumentParser) -> None:
    _repeatable(parser, "--masks", "DIR", "masks that another program made")


def _json(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")


def _batch(parser: ArgumentParser) -> None:
    _json(parser)
    _repeatable(parser, "--table", "FILE", "also write the table as .csv, .md or .tex", Path)
    parser.add_argument("--scheduler", metavar="ADDRESS", help="run on a Dask cluster")


def _run(parser: ArgumentParser) -> None:
    parser.add_argument("--out", type=Path, metavar="DIR", help="write bin000470.png and so on here")
    parser.add_argument(
        "--objects", type=Path, metavar="FILE.csv", help="write each blob's box, centroid and area"
    )


def _sweep(parser: ArgumentParser) -> None:
    _repeatable(
        parser, "--vary", "NAME=VALUES", "as in S=5,10,15, or S=5:50:10 for ten values", values.assignment
    )
    parser.add_argument(
        "--plot", type=Path, metavar="FILE", help="draw curves or a heat map as .png, .svg or .pdf"
    )


def _tune(parser: ArgumentParser) -> None:
    add = parser.add_argument
    vary = "search only this, as in S or S=5:40; by default, each number that --set leaves"
    _repeatable(parser, "--vary", "NAME[=LOW:HIGH]", vary)
    add("--trials", type=int, metavar="N", help="for each method (default: 60)")
    add("--seed", type=int, default=0, metavar="N", help="of the search and the split (default: 0)")
    add("--seeds", type=int, default=1, metavar="N", help="repeat the search with N seeds, from --seed up")
    held = parser.add_argument_group(
        "what is held out (default: about a third)"
    ).add_mutually_exclusive_group()
    held.add_argument("--folds", metavar="K", help="cross-validate by video in K folds")
    one = "cross-validate with each video as a fold"
    held.add_argument("--leave-one-out", dest="folds", action="store_const", const="leave-one-out", help=one)
    _repeatable(held, "--hold-out", "NAME", "a clip or a category to test on")
    add("--out", type=Path, metavar="FILE.toml", help="save the tuned experiment, with all its clips")
    add("--beside", action="store_true", help="save each tuned method as a pane beside its starting one")
    add("--video-table", type=Path, metavar="FILE", help="write each video's rows as .csv, .md or .tex")


def _pack(parser: ArgumentParser) -> None:
    parser.add_argument("--out", type=Path, required=True, metavar="FILE.zip", help="the pack to write")
    parser.add_argument("--without-code", action="store_true", help="leave out the files of plugins")


def _reproduce(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--out", type=Path, default=Path("paper-rerun"), metavar="DIR", help="default: paper-rerun"
    )


def _methods(parser: ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", metavar="M", help="list this method's parameters")


class Command(NamedTuple):
    summary: str
    function: str
    """Imported only when the command runs."""
    options: tuple[Callable[[ArgumentParser], None], ...]


COMMANDS = {
    "info": Command("describe a clip", "describing:info", (_clips, _json)),
    "methods": Command("list the methods and their parameters", "describing:methods", (_methods, _json)),
    "run": Command("write masks, or objects", "writing:run", (_clips, _panes, _run)),
    "score": Command(
        "score methods against ground truth", "measuring:score", (_clips, _panes, _masks, _batch)
    ),
    "sweep": Command(
        "score each of some parameters' values", "measuring:sweep", (_clips, _panes, _sweep, _batch)
    ),
    "tune": Command(
        "search for the values with the best F", "measuring:tune", (_clips, _panes, _tune, _batch)
    ),
    "compare": Command(
        "find where two methods first differ (exit code 3 if they do)",
        "compare:compare",
        (_clips, _panes, _json),
    ),
    "new-method": Command(
        "write a copy of a method's rule to edit", "new_method:write_copy", (new_method_options,)
    ),
    "export": Command(
        "write a video, a figure, a pixel's trace, or a lesson as a sheet (.html)",
        "writing:export",
        (_clips, _panes, _masks, export_options),
    ),
    "pack": Command(
        "zip an experiment or a lesson with its frames and truth",
        "writing:pack",
        (_clips, _panes, _masks, _pack),
    ),
    "report": Command(
        "write tables, statistics and figures for a paper",
        "writing:report",
        (_clips, _panes, _masks, report_options),
    ),
    "reproduce": Command(
        "make the paper's figure and tables", "writing:reproduce", (_clips, _panes, _reproduce)
    ),
}


def _plugins(parser: ArgumentParser) -> None:
    _repeatable(parser, "--plugin", "FILE.py", "load a method of your own")


def command_parser(name: str) -> ArgumentParser:
    command = COMMANDS[name]
    description = f"{command.summary[0].upper()}{command.summary[1:]}."
    parser = _Parser(prog=f"mogstudio {name}", description=description, allow_abbrev=False)
    for add_options in (*command.options, _plugins):
        add_options(parser)
    return parser


def window_parser() -> ArgumentParser:
    listed = "\n".join(f"  {name:<12}{command.summary}" for name, command in COMMANDS.items())
    parser = _Parser(
        prog="mogstudio",
        usage="mogstudio [PATH] [options]\n       mogstudio COMMAND ...",
        description="A studio for background subtraction. Without a command it opens the window.",
        epilog=f"commands, which need no display (each has its own --help):\n{listed}",
        formatter_class=RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("path", nargs="?", metavar="PATH", help=f"{_PATH_HELP}, a lesson, or camera:0")
    add("--truth", metavar="PATH", help="ground truth, in place of any that is found")
    add("--frame", type=int, metavar="N", help="open paused at this frame")
    add("--pixel", type=values.several("X,Y"), metavar="X,Y", help="inspect this pixel")
    add("--screenshot", metavar="FILE", help="save a picture of the window, and quit")
    add("--memory", type=values.positive, metavar="GIB", help="the memory budget")
    _plugins(parser)
    add("--version", action="version", version=f"mogstudio {mogstudio.__version__}")
    return parser
