"""A table of results, and its text for a terminal, a spreadsheet, Markdown and LaTeX."""

import csv
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TextIO

Row = dict[str, Any]

_LATEX = {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
    "*": "{*}",
    "–": "--",
    "×": r"$\times$",
    **{sign: "\\" + sign for sign in "&%$#_{}"},
    "α": r"$\alpha$",
    "σ": r"$\sigma$",
    "ρ": r"$\rho$",
    "μ": r"$\mu$",
}
_MARKDOWN = {sign: "\\" + sign for sign in "\\`*_[]|~$"} | {"&": "&amp;", "<": "&lt;", ">": "&gt;"}


@dataclass(frozen=True)
class Table:
    columns: Mapping[str, str]
    """Headings by the key of the rows. CSV has the keys and every digit; the others are for reading."""
    rows: Sequence[Row]
    exact: frozenset[str] = frozenset()
    """The columns that are never rounded, such as a parameter's values."""

    def text(self) -> str:
        lines = self._padded({})
        return "\n".join("  ".join(line).rstrip() for line in lines) + "\n"

    def markdown(self) -> str:
        headings, *body = self._padded(_MARKDOWN)
        rule = [
            "-" * max(len(heading) - 1, 2) + (":" if numeric else "-")
            for heading, numeric in zip(headings, self._numeric(), strict=True)
        ]
        return "".join(f"| {' | '.join(line)} |\n" for line in (headings, rule, *body))

    def latex(self) -> str:
        headings, *body = (" & ".join(line) + r" \\" for line in self._padded(_LATEX))
        alignment = "".join("r" if numeric else "l" for numeric in self._numeric())
        lines = [rf"\begin{{tabular}}{{{alignment}}}", r"\hline", headings, r"\hline", *body, r"\hline"]
        return "\n".join([*lines, r"\end{tabular}", ""])

    def _numeric(self) -> list[bool]:
        return [not any(isinstance(row.get(key), str) for row in self.rows) for key in self.columns]

    def _padded(self, escapes: Mapping[str, str]) -> list[list[str]]:
        """The headings and then each row, as cells of even width."""
        escaping = str.maketrans(dict(escapes))
        columns = []
        for (key, heading), numeric in zip(self.columns.items(), self._numeric(), strict=True):
            cells = [
                heading,
                *(_cell(row[key], key in self.exact) if key in row else "" for row in self.rows),
            ]
            cells = [re.sub(r"[\x00-\x1f\x7f]", " ", cell).translate(escaping) for cell in cells]
            width = max(map(len, cells))
            columns.append([cell.rjust(width) if numeric else cell.ljust(width) for cell in cells])
        return [list(line) for line in zip(*columns, strict=True)]


def _cell(value: object, exact: bool) -> str:
    if value is None:
        return "–"
    if isinstance(value, float):
        return f"{value:.10g}" if exact else f"{value:.4f}"
    return str(value)


class CsvWriter:
    """Writes rows as they come. `file` must have been opened with `newline=""`."""

    def __init__(self, file: TextIO, keys: Iterable[str]) -> None:
        self._keys = list(keys)
        self._writer = csv.writer(file)
        self._writer.writerow(map(_inert, self._keys))

    def write(self, rows: Iterable[Row]) -> None:
        self._writer.writerows([_inert(row.get(key)) for key in self._keys] for row in rows)


def _inert(value: object) -> object:
    """A spreadsheet would run text that begins like a formula."""
    formula = isinstance(value, str) and value.startswith(("=", "+", "-", "@", "\t", "\r"))
    return f"'{value}" if formula else value
