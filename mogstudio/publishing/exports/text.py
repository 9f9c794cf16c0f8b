"""Tables as CSV, Markdown and LaTeX files."""

import textwrap
from collections.abc import Sequence
from pathlib import Path

from mogstudio.experiments.cases import Case
from mogstudio.experiments.scored_part import scored_note
from mogstudio.files import atomic_path
from mogstudio.publishing.exports.destinations import check_format, check_free
from mogstudio.publishing.exports.record import csv_export, record_of, sidecar
from mogstudio.publishing.tables import Table, markdown_text

TABLE_FORMATS = (".csv", ".md", ".tex")


def check_table_path(path: Path, force: bool, cases: Sequence[Case] = ()) -> str:
    """Returns its suffix."""
    suffix = check_format(path, TABLE_FORMATS)
    check_free([path, sidecar(path)] if suffix == ".csv" else [path], force, cases)
    return suffix


def export_table(
    table: Table, cases: Sequence[Case], path: Path, *, force: bool = False, **details: object
) -> None:
    """`cases` are what the table was measured on. `details` join the record."""
    suffix = check_table_path(path, force, cases)
    if suffix == ".csv":
        with csv_export(path, table.columns, cases, force, **details) as writer:
            writer.write(table.rows)
        return
    record, note = record_of(cases, None, **details), scored_note(cases)
    if suffix == ".md":
        shown = f"{table.markdown()}\n{markdown_text(note)}\n" if note else table.markdown()
        # Escaped as JSON allows, so that no name can end the comment.
        text = "{}\n<!-- {} -->\n".format(shown, record.replace(">", "\\u003e"))
    else:
        # TeX can't read a line of any length.
        lines = textwrap.wrap(record, 50_000, break_on_hyphens=False) + note.splitlines()
        text = "".join(f"% {line}\n" for line in lines) + table.latex()
    with atomic_path(path, rescue=True) as temporary:
        temporary.write_text(text, encoding="utf-8", errors="backslashreplace")
