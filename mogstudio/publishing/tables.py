"""A table of results, and its text for a terminal, a spreadsheet, Markdown, LaTeX and HTML."""

import csv
import html
import io
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TextIO

from mogstudio.publishing.latex import latex_text

Row = dict[str, Any]


_MARKDOWN = {sign: "\\" + sign for sign in "\\`*_[]|~$"} | {"&": "&amp;", "<": "&lt;", ">": "&gt;"}


@dataclass(frozen=True)
class Table:
    columns: Mapping[str, str]
    """Headings by the key of the rows. CSV has the keys and every digit; the others are for reading."""
    rows: Sequence[Row]
    exact: frozenset[str] = frozenset()
    """The columns that are never rounded, such as a parameter's values."""

    def text(self) -> str:
        lines = self._padded(str)
        return "\n".join("  ".join(line).rstrip() for line in lines) + "\n"

    def markdown(self) -> str:
        headings, *body = self._padded(markdown_text)
        rule = [
            "-" * max(len(heading) - 1, 2) + (":" if numeric else "-")
            for heading, numeric in zip(headings, self._numeric(), strict=True)
        ]
        return "".join(f"| {' | '.join(line)} |\n" for line in (headings, rule, *body))

    def latex(self) -> str:
        headings, *body = (" & ".join(line) + r" \\" for line in self._padded(latex_text))
        alignment = "".join("r" if numeric else "l" for numeric in self._numeric())
        lines = [rf"\begin{{tabular}}{{{alignment}}}", r"\hline", headings, r"\hline", *body, r"\hline"]
        return "\n".join([*lines, r"\end{tabular}", ""])

    def html(self) -> str:
        sides = ["right" if numeric else "left" for numeric in self._numeric()]
        lines = [
            "".join(
                f'<{tag} style="text-align:{side}">{cell.strip()}</{tag}>'
                for cell, side in zip(line, sides, strict=True)
            )
            for tag, line in zip(["th", *["td"] * len(self.rows)], self._padded(html.escape), strict=True)
        ]
        body = "".join(f"<tr>{line}</tr>\n" for line in lines[1:])
        return f"<table>\n<thead><tr>{lines[0]}</tr></thead>\n<tbody>\n{body}</tbody>\n</table>\n"

    _repr_html_ = html

    def __repr__(self) -> str:
        return f"<Table: {len(self.rows)} rows, {len(self.columns)} columns>"

    def _numeric(self) -> list[bool]:
        return [not any(isinstance(row.get(key), str) for row in self.rows) for key in self.columns]

    def _padded(self, escape: Callable[[str], str]) -> list[list[str]]:
        """The headings and then each row, as cells of even width."""
        columns = []
        for (key, heading), numeric in zip(self.columns.items(), self._numeric(), strict=True):
            cells = [
                heading,
                *(_cell(row[key], key in self.exact) if key in row else "" for row in self.rows),
            ]
            cells = [escape(re.sub(r"[\x00-\x1f\x7f]", " ", cell)) for cell in cells]
            width = max(map(len, cells))
            columns.append([cell.rjust(width) if numeric else cell.ljust(width) for cell in cells])
        return [list(line) for line in zip(*columns, strict=True)]


def markdown_text(text: str) -> str:
    return text.translate(str.maketrans(_MARKDOWN))


def _cell(value: object, exact: bool) -> str:
    if value is None:
        return "–"
    if isinstance(value, float):
        return f"{value:.10g}" if exact else f"{value:.4f}"
    return str(value)


class CsvWriter:
    """Writes rows as they come. `file` must have been opened with `newline=""`."""

    def __init__(self, file: TextIO, keys: Iterable[str]) -> None:
        self.file = file
        self._keys = list(keys)
        self._writer = csv.writer(file)
        self._writer.writerow(map(_inert, self._keys))

    def write(self, rows: Iterable[Row]) -> None:
        self._writer.writerows([_inert(row.get(key)) for key in self._keys] for row in rows)


def csv_line(values: Iterable[object]) -> str:
    """One row as `CsvWriter` writes it, without the end of the line."""
    line = io.StringIO()
    csv.writer(line).writerow(map(_inert, values))
    return line.getvalue().removesuffix("\r\n")


def _inert(value: object) -> object:
    """A spreadsheet would run text that begins like a formula."""
    formula = isinstance(value, str) and value.startswith(("=", "+", "-", "@", "\t", "\r"))
    return f"'{value}" if formula else value
