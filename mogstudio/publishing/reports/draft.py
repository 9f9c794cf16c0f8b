"""A report while it is being written: its files in a hidden folder, and what its page will show."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

import mogstudio
from mogstudio.experiments.scored_part import scored_note
from mogstudio.experiments.studies import Results
from mogstudio.publishing.exports.record import record_of
from mogstudio.publishing.reports.held_out import held_out_note
from mogstudio.publishing.reports.options import ReportOptions
from mogstudio.publishing.tables import CsvWriter, Table

if TYPE_CHECKING:
    from mogstudio.publishing.exports.figure import PrintFigure


@dataclass(frozen=True)
class Exhibit:
    """A table or a figure."""

    caption: str
    stems: list[str]
    """Its files' names without their suffix; several if it takes several pages."""
    table: Table | None = None
    width: float = 0
    """A figure's, in inches."""


@dataclass(frozen=True)
class Section:
    heading: str
    sentences: Sequence[str]
    exhibits: list[Exhibit] = field(default_factory=list)


class Draft:
    def __init__(self, folder: Path, results: Results, options: ReportOptions) -> None:
        self.folder, self.results, self.options = folder, results, options
        self.record = record_of(results.cases)
        self.scored, self.held_out = scored_note(results.cases), held_out_note(results.cases)
        # Each exhibit repeats what was scored, if not the whole clips, and how any tuned methods were.
        self.note = f"{self.scored} {self.held_out}".strip()
        self.sections: list[Section] = []

    def section(self, heading: str, *sentences: str) -> None:
        self.sections.append(Section(heading, sentences))

    def table(self, stem: str, caption: str, table: Table) -> None:
        pages = table.pages()
        stems = [numbered(stem, page) for page in range(len(pages))]
        for name, page in zip(stems, pages, strict=True):
            comment = f"% From a report of mogstudio {mogstudio.__version__}. Needs booktabs. {self.note}"
            self.write(f"{name}.tex", f"{comment.strip()}\n{page.booktabs()}")
        self.add(Exhibit(caption, stems, table))

    def figure(self, stem: str, caption: str, figure: "PrintFigure", note: str = "") -> None:
        """Its caption ends with `note` if the usual one isn't true of it."""
        (self.folder / f"{stem}.pdf").write_bytes(figure.to_bytes("pdf", record=self.record))
        (self.folder / f"{stem}.svg").write_bytes(figure.to_bytes("svg", 200, self.record))
        self.add(Exhibit(caption, [stem], width=figure.get_figwidth()), note)

    def add(self, exhibit: Exhibit, note: str = "") -> None:
        self.sections[-1].exhibits.append(
            replace(exhibit, caption=f"{exhibit.caption} {note or self.note}".strip())
        )

    def csv(self, name: str, table: Table) -> None:
        with (self.folder / name).open("w", encoding="utf-8", newline="", errors="backslashreplace") as file:
            CsvWriter(file, table.columns).write(table.rows)

    def write(self, name: str, text: str) -> None:
        (self.folder / name).write_text(text, encoding="utf-8", errors="backslashreplace")


def numbered(stem: str, page: int) -> str:
    return f"{stem}-{page + 1}" if page else stem
