"""A report while it is being written: its files in a hidden folder, and the parts that its page will show."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

import mogstudio
from mogstudio.publishing.reports.paper_table import PaperTable
from mogstudio.publishing.tables import CsvWriter, Table

if TYPE_CHECKING:
    from mogstudio.publishing.exports.figure import PrintFigure


@dataclass(frozen=True)
class Part:
    """A table or a figure."""

    caption: str
    stems: list[str]
    """Its files' names without their suffix; several if it takes several pages."""
    table: PaperTable | Table | None = None
    width: float = 0
    """A figure's, in inches."""


@dataclass(frozen=True)
class Section:
    heading: str
    sentences: list[str] = field(default_factory=list)
    parts: list[Part] = field(default_factory=list)


class Draft:
    def __init__(self, folder: Path, record: str, scored: str, held_out: str) -> None:
        """`scored` says what was scored, if not the whole clips, and `held_out` how any tuned methods were.

        Each part repeats both.
        """
        self.folder, self.record, self.scored, self.held_out = folder, record, scored, held_out
        self.note = f"{scored} {held_out}".strip()
        self.sections: list[Section] = []

    def section(self, heading: str, *sentences: str) -> None:
        self.sections.append(Section(heading, list(sentences)))

    def table(self, stem: str, caption: str, table: PaperTable) -> None:
        pages = table.pages()
        stems = [numbered(stem, page) for page in range(len(pages))]
        for name, page in zip(stems, pages, strict=True):
            comment = f"% From a report of mogstudio {mogstudio.__version__}. Needs booktabs. {self.note}"
            self.write(f"{name}.tex", f"{comment.strip()}\n{page.latex()}")
        self.add(Part(caption, stems, table))

    def figure(self, stem: str, caption: str, figure: "PrintFigure", note: str = "") -> None:
        """Its caption ends with `note` if the usual one isn't true of it."""
        (self.folder / f"{stem}.pdf").write_bytes(figure.to_bytes("pdf", record=self.record))
        (self.folder / f"{stem}.svg").write_bytes(figure.to_bytes("svg", 200, self.record))
        self.add(Part(caption, [stem], width=figure.get_figwidth()), note)

    def add(self, part: Part, note: str = "") -> None:
        self.sections[-1].parts.append(replace(part, caption=f"{part.caption} {note or self.note}".strip()))

    def csv(self, name: str, table: Table) -> None:
        with (self.folder / name).open("w", encoding="utf-8", newline="", errors="backslashreplace") as file:
            CsvWriter(file, table.columns).write(table.rows)

    def write(self, name: str, text: str) -> None:
        (self.folder / name).write_text(text, encoding="utf-8", errors="backslashreplace")


def numbered(stem: str, page: int) -> str:
    return f"{stem}-{page + 1}" if page else stem
