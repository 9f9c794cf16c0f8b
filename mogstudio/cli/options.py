"""Every command's options."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from mogstudio.evaluation.metrics import MEASURE_NAMES
from mogstudio.experiments.clip_options import (
    FPS,
    INTERVAL,
    RANGE,
    READING_OPTIONS,
    SCOPE_OPTIONS,
    TRUTH,
    ClipOption,
    expected,
    parse_box,
    parse_numbers,
    parse_positive,
)

Option = Callable[[Any], object]
"""It adds one option, or several, to an argparse parser or group."""


def option(name: str, metavar: str | None, help: str, parse: Any = str, **settings: Any) -> Option:
    """`parse` makes the value from the text. `settings` are those of argparse's `add_argument`."""
    return lambda parser: parser.add_argument(name, metavar=metavar, help=help, type=parse, **settings)


def repeatable(flag: str, metavar: str, help: str, parse: Any = str) -> Option:
    return option(flag, metavar, f"{help} (repeatable)", parse, action="append", default=[])


def switch(flag: str, help: str, value: object = True, **settings: Any) -> Option:
    """A flag with no text after it. The default is False."""
    settings |= {"action": "store_const", "const": value, "default": False}
    return lambda parser: parser.add_argument(flag, help=help, **settings)


def together(*options: Option, title: str = "", exclusive: bool = False) -> Option:
    """`title` is a heading in the help. Of options that are `exclusive`, only one may be given."""

    def add(parser: Any) -> None:
        group = parser.add_argument_group(title) if title else parser
        if exclusive:
            group = group.add_mutually_exclusive_group()
        for add_option in options:
            add_option(group)

    return add


def _clip_option(declared: ClipOption) -> Option:
    make = repeatable if declared.repeatable else option
    return make(declared.flag, declared.metavar, declared.help, declared.parse)


def _assignment(text: str) -> tuple[str, str]:
    name, sign, value = text.partition("=")
    if not (name.strip() and sign and value.strip()):
        raise expected("NAME=VALUE", text)
    return name.strip(), value


_pixel = partial(parse_numbers, "X,Y")
_PATH_HELP = "a clip, a dataset's root, an experiment or a pack"
_CLUSTER = option("--scheduler", "ADDRESS", "run on a Dask cluster")
PLUGINS = repeatable("--plugin", "FILE.py", "load a method of your own")
MASKS = repeatable("--masks", "DIR", "masks that another program made")
JSON = switch("--json", "print JSON")
_TABLES = repeatable("--table", "FILE", "also write the table as .csv, .md or .tex", Path)
BATCH = together(JSON, _TABLES, _CLUSTER)

CLIPS = together(
    option("paths", "PATH", _PATH_HELP, nargs="+"),
    switch(
        "--run-code", "run the plugins that an experiment, a pack or a lesson names; only if you trust it"
    ),
    together(
        *(_clip_option(each) for each in READING_OPTIONS if each is not FPS),
        together(_clip_option(FPS), _clip_option(INTERVAL), exclusive=True),
        *map(_clip_option, (RANGE, *SCOPE_OPTIONS)),
        title="the clip (frames by its own numbers, pixels at its own size)",
    ),
)
CASES = together(
    CLIPS,
    together(
        repeatable("--method", "M", "one of those that `mogstudio methods` lists, or a pane's label"),
        option("--preset", "NAME", 'Paper, "Same α for all", Textbook, or one of your own'),
        repeatable(
            "--set", "NAME=VALUE", "for every method that has NAME; M.NAME=VALUE is for one", _assignment
        ),
        title="the methods (default: the experiment's, or the paper's three)",
    ),
    switch("--force", "replace files that exist"),
)
"""Clips with their methods: what `chosen_cases` reads."""

_LOOK = together(
    repeatable("--frame", "N", "the frame that a figure shows: for all clips, or for each in turn", int),
    option("--view", "NAME", "mask, overlay, outline, errors, background, or one of a method's maps"),
    switch("--boxes", "draw a box round each object"),
    switch("--show-f", "give each mask its frame's F-measure"),
    option("--width", "INCHES", "of a figure (default: 7; one column is 3.4)", parse_positive),
    option("--font-size", "POINTS", "of a figure (default: 8)", parse_positive),
    title="figures and videos",
)

WINDOW = together(
    option("path", "PATH", f"{_PATH_HELP}, a lesson, or camera:0", nargs="?"),
    option(TRUTH.flag, TRUTH.metavar, TRUTH.help),
    option("--frame", "N", "open paused at this frame", int),
    option("--pixel", "X,Y", "inspect this pixel", _pixel),
    option("--screenshot", "FILE", "save a picture of the window, and quit"),
    option("--memory", "GIB", "the memory budget", parse_positive),
    PLUGINS,
)
METHODS = option("name", "M", "list this method's parameters", nargs="?")
RUN = together(
    option("--out", "DIR", "write bin000470.png and so on here", Path),
    switch("--keep-shadows", "write 50 in the masks where a method marks a shadow"),
    option("--objects", "FILE.csv", "write each blob's box, centroid and area", Path),
)
SWEEP = together(
    repeatable("--vary", "NAME=VALUES", "as in S=5,10,15, or S=5:50:10 for ten values", _assignment),
    option("--plot", "FILE", "draw curves or a heat map as .png, .svg or .pdf", Path),
)
_SEARCHED = "search only this, as in S or S=5:40; by default, each number that --set leaves"
TUNE = together(
    repeatable("--vary", "NAME[=LOW:HIGH]", _SEARCHED),
    option("--trials", "N", "for each method (default: 60)", int),
    option("--seed", "N", "of the search and the split (default: 0)", int, default=0),
    option("--seeds", "N", "repeat the search with N seeds, from --seed up", int, default=1),
    together(
        option("--folds", "K", "cross-validate by video in K folds"),
        switch("--leave-one-out", "cross-validate with each video as a fold", "leave-one-out", dest="folds"),
        repeatable("--hold-out", "NAME", "a clip or a category to test on"),
        title="what is held out (default: about a third)",
        exclusive=True,
    ),
    option("--out", "FILE.toml", "save the tuned experiment, with all its clips", Path),
    switch("--beside", "save each tuned method as a pane beside its starting one"),
    option("--video-table", "FILE", "write each video's rows as .csv, .md or .tex", Path),
)
MARK = together(
    option("paths", "PATH", "a student's .py file, or a folder of them. Each is run", nargs="+"), JSON
)
NEW_METHOD = together(
    option("name", "NAME", "what the new method is called"),
    option("--from", "M", "the method to copy (default: proposed)", dest="parent", default="proposed"),
    option("--out", "FILE.py", "the file to write (default: NAME.py)", Path),
    switch("--force", "replace the file if it exists"),
)
_KINDS = ".mp4 or .gif: the panes side by side; .png, .svg or .pdf: clips by methods; .toml: the experiment"
EXPORT = together(
    option("--out", "FILE", _KINDS, Path, required=True),
    option(
        "--pixel", "X,Y", "export this pixel's trace instead: .csv, or plots as .png, .svg or .pdf", _pixel
    ),
    option("--zoom", "X,Y,W,H", "the part of each picture to show", parse_box),
    _LOOK,
)
PACK = together(
    option("--out", "FILE.zip", "the pack to write", Path, required=True),
    switch("--without-code", "leave out the files of plugins"),
)
_DEFAULT_METRIC, *_OTHER_METRICS, _LAST_METRIC = MEASURE_NAMES
_METRICS = f"{_DEFAULT_METRIC} (default), {', '.join(_OTHER_METRICS)} or {_LAST_METRIC}"
_CURVES = "a curve's parameter, as in alpha, haque.T or S=5:50:10; by default each method's threshold"
REPORT = together(
    option("--out", "DIR", "the report's folder", Path, required=True),
    _CLUSTER,
    together(
        repeatable("--metric", "NAME", _METRICS),
        option("--decimals", "N", "in the tables (default: 3)", int, default=3),
        option("--by", None, "only this kind of table", choices=("video", "category"), default=""),
        option("--against", "METHOD", "test only this method against each of the others", default=""),
        switch("--with-defaults", "put each changed method's defaults beside it"),
        repeatable("--vary", "NAME[=VALUES]", _CURVES),
        switch("--no-curves", "skip the sweeps, which take most of the time"),
        title="tables and curves",
    ),
    _LOOK,
)
REPRODUCE = option("--out", "DIR", "default: paper-rerun", Path, default=Path("paper-rerun"))
