"""The options of `export` and `report`."""

from argparse import ArgumentParser
from pathlib import Path

from mogstudio.cli import values
from mogstudio.evaluation.metrics import MEASURE_NAMES


def export_options(parser: ArgumentParser) -> None:
    kinds = (
        ".mp4 or .gif: the panes side by side; .png, .svg or .pdf: clips by methods; .toml: the experiment"
    )
    parser.add_argument("--out", type=Path, required=True, metavar="FILE", help=kinds)
    pixel = "export this pixel's trace instead: .csv, or plots as .png, .svg or .pdf"
    parser.add_argument("--pixel", type=values.several("X,Y"), metavar="X,Y", help=pixel)
    zoom = "the part of each picture to show"
    parser.add_argument("--zoom", type=values.several("X,Y,W,H"), metavar="X,Y,W,H", help=zoom)
    _look(parser)


def report_options(parser: ArgumentParser) -> None:
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="the report's folder")
    parser.add_argument("--scheduler", metavar="ADDRESS", help="run on a Dask cluster")
    add = parser.add_argument_group("tables and curves").add_argument
    default, *others, last = MEASURE_NAMES
    metric = f"{default} (default), {', '.join(others)} or {last}"
    add("--metric", action="append", default=[], metavar="NAME", help=f"{metric} (repeatable)")
    add("--decimals", type=int, default=3, metavar="N", help="in the tables (default: 3)")
    add("--by", choices=("video", "category"), default="", help="only this kind of table")
    add("--against", default="", metavar="METHOD", help="test only this method against each of the others")
    add("--with-defaults", action="store_true", help="put each changed method's defaults beside it")
    vary = "a curve's parameter, as in alpha, haque.T or S=5:50:10; by default each method's threshold"
    add("--vary", action="append", default=[], metavar="NAME[=VALUES]", help=f"{vary} (repeatable)")
    add("--no-curves", action="store_true", help="skip the sweeps, which take most of the time")
    _look(parser)


def _look(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("figures and videos").add_argument
    frame = "the frame that a figure shows: for all clips, or for each in turn (repeatable)"
    add("--frame", action="append", default=[], type=int, metavar="N", help=frame)
    add(
        "--view", metavar="NAME", help="mask, overlay, outline, errors, background, or one of a method's maps"
    )
    add("--boxes", action="store_true", help="draw a box round each object")
    add("--show-f", action="store_true", help="give each mask its frame's F-measure")
    add("--width", type=values.positive, metavar="INCHES", help="of a figure (default: 7; one column is 3.4)")
    add("--font-size", type=values.positive, metavar="POINTS", help="of a figure (default: 8)")
