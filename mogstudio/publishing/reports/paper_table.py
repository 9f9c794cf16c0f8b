"""A table as papers print it, in LaTeX with booktabs and in HTML."""

import html
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from mogstudio.publishing.latex import latex_text
from mogstudio.publishing.tables import Table

MOST_ROWS = 66
"""CDnet's 53 videos with their 11 categories, the overall mean and the rank."""
MOST_WIDTH = 78
"""In ems: about the text width of a two-column page, in 7-point type."""
_NAME_LETTERS = 36
_FIT = r"""% The largest type that fits. With graphicx, it then shrinks if it is still too large.
\def\tooLarge#1{\ifdim\wd0>\linewidth #1\else\ifdim\dimexpr\ht0+\dp0\relax>.87\textheight #1\fi\fi}%
\sbox0{\small\scoreTable}%
\tooLarge{\sbox0{\footnotesize\scoreTable}}%
\tooLarge{\sbox0{\scriptsize\scoreTable}}%
\tooLarge{\sbox0{\scriptsize\renewcommand{\arraystretch}{.85}\scoreTable}}%
\ifdefined\resizebox
\ifdim\wd0>\linewidth \sbox0{\resizebox{\linewidth}{!}{\usebox0}}\fi
\ifdim\dimexpr\ht0+\dp0\relax>.87\textheight \sbox0{\resizebox*{!}{.87\textheight}{\usebox0}}\fi
\fi\usebox0\endgroup"""


class Cell(NamedTuple):
    text: str
    best: bool = False


class Line(NamedTuple):
    name: str
    cells: Sequence[Cell]
    kind: str = ""
    """"group" for a category's mean, "member" for one of its videos, and "total" for a line below a rule."""


@dataclass(frozen=True)
class PaperTable:
    corner: str
    headings: Sequence[str]
    lines: Sequence[Line]

    def transposed(self, corner: str) -> "PaperTable":
        lines = [Line(name, [line.cells[at] for line in self.lines]) for at, name in enumerate(self.headings)]
        return PaperTable(corner, [line.name for line in self.lines], lines)

    @property
    def width(self) -> float:
        """An estimate, in ems."""
        return sum(self._widths())

    def pages(self) -> list["PaperTable"]:
        """Itself, or as few even parts as are legible on a page each."""
        names, *widths = self._widths()
        across = min(len(widths), -int(-sum(widths) // max(MOST_WIDTH - names, 1)))
        return [
            replace(
                self,
                headings=self.headings[columns],
                lines=[line._replace(cells=line.cells[columns]) for line in self.lines[rows]],
            )
            for columns in _even_parts(len(widths), across)
            for rows in _even_parts(len(self.lines), -(-len(self.lines) // MOST_ROWS))
        ]

    def latex(self) -> str:
        """A `tabular` in the largest type that fits, to put into a `table`."""
        headings = [_stacked(heading, self._heading_letters, "r") for heading in self.headings]
        body = []
        for before, line in zip([None, *self.lines], self.lines, strict=False):
            if before and line.kind == "total" != before.kind:
                body.append(r"\midrule")
            elif before and line.kind == "group" and len(self.lines) < 45:
                body.append(r"\addlinespace[.4em]")
            name = _stacked(line.name, _NAME_LETTERS, "l")
            name = {"group": rf"\textit{{{name}}}", "member": rf"\quad {name}"}.get(line.kind, name)
            cells = [
                rf"\textbf{{{latex_text(text)}}}" if best else latex_text(text) for text, best in line.cells
            ]
            body.append(" & ".join([name, *cells]) + r" \\")
        return "\n".join(
            [
                r"\begingroup\def\scoreTable{\setlength{\tabcolsep}{.5em}%",
                rf"\begin{{tabular}}{{@{{}}l{'r' * len(headings)}@{{}}}}",
                r"\toprule",
                " & ".join([latex_text(self.corner), *headings]) + r" \\",
                r"\midrule",
                *body,
                r"\bottomrule",
                r"\end{tabular}}%",
                _FIT,
                "",
            ]
        )

    def text(self) -> str:
        columns = {str(at): heading for at, heading in enumerate([self.corner, *self.headings])}
        rows = [[line.name, *(cell.text for cell in line.cells)] for line in self.lines]
        return Table(columns, [dict(zip(columns, row, strict=True)) for row in rows]).text()

    def html(self) -> str:
        headings = "".join(f"<th>{html.escape(heading)}</th>" for heading in (self.corner, *self.headings))
        body = "".join(
            f'<tr class="{line.kind}"><th scope="row">{html.escape(line.name)}</th>'
            + "".join(
                f"<td><b>{html.escape(text)}</b></td>" if best else f"<td>{html.escape(text)}</td>"
                for text, best in line.cells
            )
            + "</tr>\n"
            for line in self.lines
        )
        return f"<table>\n<thead><tr>{headings}</tr></thead>\n<tbody>\n{body}</tbody>\n</table>\n"

    @property
    def _heading_letters(self) -> int:
        return 13 if len(self.headings) <= 6 else 9

    def _widths(self) -> list[float]:
        columns = [
            [self.corner, *(part for line in self.lines for part in _wrapped(line.name, _NAME_LETTERS))]
        ]
        columns += [
            [*_wrapped(heading, self._heading_letters), *(line.cells[at].text for line in self.lines)]
            for at, heading in enumerate(self.headings)
        ]
        return [1 + 0.6 * max(map(len, texts)) for texts in columns]


def _even_parts(length: int, parts: int) -> list[slice]:
    return [slice(length * part // parts, length * (part + 1) // parts) for part in range(parts)]


def _wrapped(text: str, letters: int) -> list[str]:
    """Only a word that is longer than any usual name is broken."""
    lines = textwrap.wrap(text, letters, break_long_words=False, break_on_hyphens=len(text) > 16)
    return [part for line in lines for part in textwrap.wrap(line, _NAME_LETTERS)] or [""]


def _stacked(text: str, letters: int, side: str) -> str:
    lines = [latex_text(line) for line in _wrapped(text, letters)]
    stack = r"\\".join(lines)
    return stack if len(lines) == 1 else rf"\begin{{tabular}}[b]{{@{{}}{side}@{{}}}}{stack}\end{{tabular}}"
