"""Choosing the command, and turning whatever goes wrong into one line and an exit code."""

import atexit
import gc
import glob
import io
import logging
import os
import sys
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path
from pkgutil import resolve_name

from mogstudio.cli.commands import COMMANDS, UsageError, command_parser, window_parser
from mogstudio.cli.interrupts import INTERRUPTED, prompt_interrupts
from mogstudio.errors import InputError, unknown_name
from mogstudio.publishing.exports.destinations import AlreadyExists

FAILED, MISUSED = 1, 2


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command line, and return its exit code."""
    _prepare_output()
    if os.environ.get("MOGSTUDIO_DEBUG"):
        logging.basicConfig(format="%(relativeCreated)6d ms %(threadName)s %(name)s: %(message)s")
        logging.getLogger("mogstudio").setLevel(logging.DEBUG)
    try:
        return _dispatch(list(sys.argv[1:] if arguments is None else arguments))
    except KeyboardInterrupt:
        return _fail("Interrupted.", INTERRUPTED)
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return FAILED
    except Exception as error:
        if os.environ.get("MOGSTUDIO_DEBUG"):
            raise
        return _fail(_explain(error), MISUSED if isinstance(error, UsageError) else FAILED)


def _prepare_output() -> None:
    """UTF-8 in pipes too, where Windows would use a code page that has no α."""
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name)
        if stream is None:  # started without a console
            setattr(sys, name, io.StringIO())
        elif isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")


def _expand(path: str) -> list[str]:
    """The files that * and ? stand for. Windows' shells leave this to the program."""
    if not {"*", "?"} & set(path) or os.path.exists(path):  # noqa: PTH110
        return [path]
    return sorted(glob.glob(path.replace("[", "[[]"))) or [path]  # noqa: PTH207


def _dispatch(words: list[str]) -> int:
    at = 0
    while words[at : at + 1] == ["--plugin"]:  # which may also come before the command
        at += 2
    if words[at:] and words[at] in COMMANDS:
        name = words.pop(at)
        options = command_parser(name).parse_intermixed_args(words)
        if "paths" in options:
            options.paths = [found for path in options.paths for found in _expand(path)]
        with prompt_interrupts():
            _load_plugins(options.plugin)
            code = _run_command(name, options)
            sys.stdout.flush()
        return code or 0
    if words[1:] and words[0].isalpha() and not words[1].startswith("-") and not Path(words[0]).exists():
        raise UsageError(str(unknown_name("command", words[0], COMMANDS)))
    options = window_parser().parse_args(words)
    _load_plugins(options.plugin)
    from mogstudio.gui.app import launch

    return launch(
        options.path,
        truth=options.truth,
        frame=options.frame,
        pixel=options.pixel,
        screenshot=options.screenshot,
        memory_gib=options.memory,
    )


def _run_command(name: str, options: Namespace) -> int | None:
    # Looking for garbage among the libraries' objects, as they load and at exit, takes a fifth of a second.
    gc.disable()
    try:
        command = resolve_name(f"mogstudio.cli.{COMMANDS[name].function}")
    finally:
        gc.enable()
    atexit.register(gc.freeze)
    if not getattr(options, "run_code", False):
        return command(options)
    from mogstudio.experiments.plugin_files import running_code

    # Each command reads its files before it does anything else, so it can safely start again.
    return running_code(lambda: command(options))


def _load_plugins(paths: list[str]) -> None:
    for path in paths:
        from mogstudio.methods.plugins import load_plugin

        load_plugin(path)


def _explain(error: Exception) -> str:
    if isinstance(error, AlreadyExists):
        return f"{error} Add --force to replace it."
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, MemoryError):
        return "Out of memory. Work on fewer pixels with --scale or --crop."
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."
    return f"Unexpected {type(error).__name__}: {error}. Set MOGSTUDIO_DEBUG=1 to see where."


def _fail(message: str, code: int) -> int:
    print("mogstudio:", *message.splitlines(), file=sys.stderr)
    return code
