"""A table of results, and its text for a terminal, a spreadsheet, Markdown, LaTeX and HTML."""

import csv
import io
import math
import re
import textwrap
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, TextIO

from mogstudio.common import Row
from mogstudio.publishing.latex import latex_text
from mogstudio.publishing.templating import render

_MARKDOWN = {sign: "\\" + sign for sign in "\\`*_[]|~$"} | {"&": "&amp;", "<": "&lt;", ">": "&gt;"}
_MOST_ROWS = 66
"""On a page: CDnet's 53 videos with their 11 categories, the overall mean and the rank."""
_MOST_WIDTH = 78
"""In ems: about the text width of a two-column page, in 7-point type."""
_NAME_LETTERS = 36


class Cell(NamedTuple):
    """A value as it is printed. In a row, it stands for a number that is already rounded."""

    text: str
    best: bool = False


def named_row(name: str, cells: Iterable[object], style: str = "") -> Row:
    """A row for `Table.headed`.

    `style` is "group" for a category's mean, "member" for one of its videos, or "total" below a rule.
    """
    return {str(at): cell for at, cell in enumerate([name, *cells])} | {"row_style": style}


@dataclass(frozen=True)
class Table:
    """Rows of results under headings. It shows itself in Jupyter."""

    columns: Mapping[str, str]
    """Headings by the key of the rows. CSV has the keys and every digit; the others are for reading."""
    rows: Sequence[Row]
    exact: frozenset[str] = frozenset()
    """The columns that are never rounded, such as a parameter's values."""

    @staticmethod
    def keyed(keys: Iterable[str], rows: Sequence[Row]) -> "Table":
        """A table whose headings are its keys."""
        return Table({key: key for key in keys}, rows)

    @staticmethod
    def headed(headings: Iterable[str], rows: Sequence[Row]) -> "Table":
        """A table of rows from `named_row`. The first heading stands above their names."""
        return Table({str(at): heading for at, heading in enumerate(headings)}, rows)

    def text(self) -> str:
        """Returns the table as aligned columns of plain text."""
        lines = self._padded(str)
        return "\n".join("  ".join(line).rstrip() for line in lines) + "\n"

    def markdown(self) -> str:
        """Returns the table as Markdown."""
        headings, *body = self._padded(markdown_text)
        rule = [
            "-" * max(len(heading) - 1, 2) + (":" if numeric else "-")
            for heading, numeric in zip(headings, self.numeric, strict=True)
        ]
        return "".join(f"| {' | '.join(line)} |\n" for line in (headings, rule, *body))

    def latex(self) -> str:
        """Returns a LaTeX `tabular` that needs no package."""
        headings, *body = (" & ".join(line) + r" \\" for line in self._padded(latex_text))
        alignment = "".join("r" if numeric else "l" for numeric in self.numeric)
        lines = [rf"\begin{{tabular}}{{{alignment}}}", r"\hline", headings, r"\hline", *body, r"\hline"]
        return "\n".join([*lines, r"\end{tabular}", ""])

    def booktabs(self) -> str:
        """Returns a `tabular` as papers print it, in the largest type that fits. It needs booktabs."""
        return render("table.tex", table=self, names=self._wrapped_names(), headings=self._wrapped_headings())

    def html(self) -> str:
        """Returns the table as an HTML element."""
        return render("table.html", table=self)

    _repr_html_ = html

    def __repr__(self) -> str:
        return f"<Table: {len(self.rows)} rows, {len(self.columns)} columns>"

    @property
    def numeric(self) -> list[bool]:
        """For each column, whether it is free of text, and so is aligned to the right."""
        return [not any(isinstance(row.get(key), str) for row in self.rows) for key in self.columns]

    def cells(self) -> list[list[Cell]]:
        """Returns each row as it is printed."""
        return [[_cell(row.get(key, ""), key in self.exact) for key in self.columns] for row in self.rows]

    def head(self, count: int) -> "Table":
        """Returns the first `count` rows."""
        return replace(self, rows=self.rows[:count])

    def transposed(self, corner: str) -> "Table":
        """Returns it with the first column as headings, and `corner` above the new first column."""
        (_, names), *others = self._by_column()
        rows = [named_row(heading, cells) for heading, cells in others]
        return Table.headed([corner, *(name.text for name in names)], rows)

    def pages(self) -> list["Table"]:
        """Returns itself, or as few even parts as are legible on a page each. All have the first column."""
        names, *widths = self.widths()
        first, *others = self.columns.items()
        across = min(len(widths), math.ceil(sum(widths) / max(_MOST_WIDTH - names, 1)))
        return [
            replace(self, columns=dict([first, *others[columns]]), rows=self.rows[rows])
            for columns in _even_parts(len(others), across)
            for rows in _even_parts(len(self.rows), math.ceil(len(self.rows) / _MOST_ROWS))
        ]

    def widths(self) -> list[float]:
        """Returns an estimate of each column's width in `booktabs`, in ems."""
        (corner, _), *others = self._by_column()
        columns = [[corner, *(line for name in self._wrapped_names() for line in name)]]
        for heading, (_, cells) in zip(self._wrapped_headings(), others, strict=True):
            columns.append([*heading, *(cell.text for cell in cells)])
        return [1 + 0.6 * max(map(len, texts)) for texts in columns]

    def _wrapped_names(self) -> list[list[str]]:
        return [_wrapped(name.text, _NAME_LETTERS) for name, *_ in self.cells()]

    def _wrapped_headings(self) -> list[list[str]]:
        _, *headings = self.columns.values()
        return [_wrapped(heading, 13 if len(headings) <= 6 else 9) for heading in headings]

    def _by_column(self) -> list[tuple[str, list[Cell]]]:
        rows = self.cells()
        return [(heading, [row[at] for row in rows]) for at, heading in enumerate(self.columns.values())]

    def _padded(self, escape: Callable[[str], str]) -> list[list[str]]:
        """The headings and then each row, as texts of even width."""
        columns = []
        for (heading, cells), numeric in zip(self._by_column(), self.numeric, strict=True):
            texts = [escape(text) for text in (_one_line(heading), *(cell.text for cell in cells))]
            width = max(map(len, texts))
            columns.append([text.rjust(width) if numeric else text.ljust(width) for text in texts])
        return [list(line) for line in zip(*columns, strict=True)]


def markdown_text(text: str) -> str:
    return text.translate(str.maketrans(_MARKDOWN))


def _cell(value: object, exact: bool) -> Cell:
    if isinstance(value, Cell):
        return value
    if isinstance(value, float):
        return Cell(f"{value:.10g}" if exact else f"{value:.4f}")
    return Cell("–" if value is None else _one_line(str(value)))


def _one_line(text: str) -> str:
    return re.sub(r"[\x00-\x1f\x7f]", " ", text)


def _even_parts(length: int, parts: int) -> list[slice]:
    return [slice(length * part // parts, length * (part + 1) // parts) for part in range(parts)]


def _wrapped(text: str, letters: int) -> list[str]:
    """Only a word that is longer than any usual name is broken."""
    lines = textwrap.wrap(text, letters, break_long_words=False, break_on_hyphens=len(text) > 16)
    return [part for line in lines for part in textwrap.wrap(line, _NAME_LETTERS)] or [""]


class CsvWriter:
    """Writes rows as they come. `file` must have been opened with `newline=""`."""

    def __init__(self, file: TextIO, keys: Iterable[str], **dialect: Any) -> None:
        self.file = file
        self._keys = list(keys)
        self._writer = csv.writer(file, **dialect)
        self._writer.writerow(map(_inert, self._keys))

    def write(self, rows: Iterable[Row]) -> None:
        self._writer.writerows([_inert(row.get(key)) for key in self._keys] for row in rows)


def csv_text(table: Table, **dialect: Any) -> str:
    text = io.StringIO(newline="")
    CsvWriter(text, table.columns, **dialect).write(table.rows)
    return text.getvalue()


def tab_separated(table: Table) -> str:
    """What a spreadsheet takes from the clipboard."""
    return csv_text(table, delimiter="\t", lineterminator="\n")


def csv_line(values: Iterable[object]) -> str:
    """One row as `CsvWriter` writes it, without the end of the line."""
    line = io.StringIO()
    csv.writer(line).writerow(map(_inert, values))
    return line.getvalue().removesuffix("\r\n")


def _inert(value: object) -> object:
    """A spreadsheet would run text that begins like a formula."""
    formula = isinstance(value, str) and value.startswith(("=", "+", "-", "@", "\t", "\r"))
    return f"'{value}" if formula else value
