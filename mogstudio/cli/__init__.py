"""The `mogstudio` command. It only reads arguments and prints; the work is done by the layers below.

## Paths and output

`mogstudio [PATH]` opens the window, and `mogstudio COMMAND PATH...` needs no display. `python -m mogstudio`
is the same program. A PATH is a clip, a dataset's root, a `demo:` scene, an experiment file or a pack. `pack`
and `export` also take one lesson. An option takes the place of the same setting in an experiment file.
Nothing is trimmed or scaled unless you ask.

In an experiment, `--method` picks the panes of that method or with that label. Otherwise it adds the method
at its defaults. `--preset` is applied before `--set`. `--vary S=5:50:10` is ten values, evenly spaced along
the parameter's slider. With decimal commas, write `"alpha=0,1;0,2"`.

Results go to stdout, and progress and messages to stderr. An error is one line. The exit code is 1 for bad
input, 2 for a wrong command line, 3 when `compare` finds a difference or `mark` a mistake, and 130 after
Ctrl-C. Set `MOGSTUDIO_DEBUG=1` to get a traceback.
"""

from mogstudio.cli.entry import main

__all__ = ["main"]
