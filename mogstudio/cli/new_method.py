"""`new-method`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path


def new_method_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("name", metavar="NAME", help="what the new method is called")
    add(
        "--from",
        dest="parent",
        default="proposed",
        metavar="M",
        help="the method to copy (default: proposed)",
    )
    add("--out", type=Path, metavar="FILE.py", help="the file to write (default: NAME.py)")
    add("--force", action="store_true", help="replace the file if it exists")


def write_copy(options: Namespace) -> None:
    # Imported here, because `--help` must not wait for NumPy or Numba.
    from mogstudio.cli.output import tell
    from mogstudio.methods.new_method import new_method

    out = new_method(options.name, options.parent, options.out or f"{options.name}.py", force=options.force)
    tell([f'Wrote {out}. Open it in the window with: mogstudio --plugin "{out}"'])
