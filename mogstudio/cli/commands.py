"""The table of commands. A new command is a function of the parsed options, and one entry here."""

from argparse import ArgumentParser, RawDescriptionHelpFormatter
from typing import NoReturn

import mogstudio
from mogstudio.cli.options import (
    BATCH,
    CASES,
    CLIPS,
    EXPORT,
    JSON,
    MARK,
    MASKS,
    METHODS,
    NEW_METHOD,
    PACK,
    PLUGINS,
    REPORT,
    REPRODUCE,
    RUN,
    SWEEP,
    TUNE,
    WINDOW,
    Option,
    together,
)
from mogstudio.errors import InputError


class Subcommand:
    """`function` is "module:name" within `cli`. It is imported only to run, and may return an exit code."""

    def __init__(self, summary: str, function: str, *options: Option) -> None:
        self.summary, self.function, self.add_options = summary, function, together(*options, PLUGINS)


COMMANDS = {
    "info": Subcommand("describe a clip", "describing:info", CLIPS, JSON),
    "methods": Subcommand("list the methods and their parameters", "describing:methods", METHODS, JSON),
    "run": Subcommand("write masks, or objects", "writing:run", CASES, RUN),
    "score": Subcommand("score methods against ground truth", "measuring:score", CASES, MASKS, BATCH),
    "sweep": Subcommand("score each of some parameters' values", "measuring:sweep", CASES, SWEEP, BATCH),
    "tune": Subcommand("search for the values with the best F", "measuring:tune", CASES, TUNE, BATCH),
    "compare": Subcommand(
        "find where two methods first differ (exit code 3 if they do)", "measuring:compare", CASES, JSON
    ),
    "mark": Subcommand("check students' files of the lab, gap by gap", "measuring:mark", MARK),
    "new-method": Subcommand("write a copy of a method's rule to edit", "writing:copy_method", NEW_METHOD),
    "export": Subcommand(
        "write a video, a figure, a pixel's trace, or a lesson as a sheet (.html)",
        "writing:export",
        CASES,
        MASKS,
        EXPORT,
    ),
    "pack": Subcommand(
        "zip an experiment or a lesson with its frames and truth", "writing:pack", CASES, MASKS, PACK
    ),
    "report": Subcommand(
        "write tables, statistics and figures for a paper", "writing:report", CASES, MASKS, REPORT
    ),
    "reproduce": Subcommand("make the paper's figure and tables", "writing:reproduce", CASES, REPRODUCE),
}


class UsageError(InputError):
    """The command line itself is wrong."""


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message[0].upper()}{message[1:]}. See {self.prog} --help.")


def command_parser(name: str) -> ArgumentParser:
    command = COMMANDS[name]
    description = f"{command.summary[0].upper()}{command.summary[1:]}."
    parser = _Parser(prog=f"mogstudio {name}", description=description, allow_abbrev=False)
    command.add_options(parser)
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
    WINDOW(parser)
    parser.add_argument("--version", action="version", version=f"mogstudio {mogstudio.__version__}")
    return parser
