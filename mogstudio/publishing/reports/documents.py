"""A report's sections as one web page, and as a LaTeX document."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from html import escape
from importlib.resources import files
from urllib.parse import quote

import mogstudio
from mogstudio.publishing.latex import latex_text
from mogstudio.publishing.reports.draft import Part, Section
from mogstudio.publishing.tables import Table

_PREAMBLE = r"""\documentclass{article}
\usepackage[a4paper,margin=2cm]{geometry}
\usepackage{booktabs,graphicx}
\setlength{\parindent}{0pt}\setlength{\parskip}{.5em}
\sloppy\raggedbottom"""


@dataclass(frozen=True)
class Cover:
    """What a report says about itself."""

    title: str
    summary: str
    notices: Sequence[str]
    settings: Sequence[Table]
    command: str
    """Empty if the clips have no paths."""
    data_files: Sequence[str]


def web_page(cover: Cover, sections: Sequence[Section]) -> str:
    """It needs only the figures beside it, and runs no script."""
    headings = [*(section.heading for section in sections), "Settings", "Remake it"]
    runs_code = " It runs the Python files in plugins, so read them first." * ("--run-code" in cover.command)
    bodies = [
        *("".join([*_paragraphs(each.sentences), *map(_html_part, each.parts)]) for each in sections),
        "".join(f'<div class="scroll settings">{table.html()}</div>' for table in cover.settings),
        f"<p>Run this in the report's folder.{runs_code}</p><pre>{escape(cover.command)}</pre>"
        if cover.command
        else "<p>The clips were given as objects in Python, so no command can remake this report.</p>",
    ]
    links = "".join(f'<a href="#part{at}">{escape(heading)}</a>' for at, heading in enumerate(headings))
    notices = "".join(f"<li>{escape(notice)}</li>" for notice in cover.notices)
    parts = (
        f'<section id="part{at}"><h2>{escape(heading)}</h2>\n{body}</section>\n'
        for at, (heading, body) in enumerate(zip(headings, bodies, strict=True))
    )
    return f"""<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{escape(cover.title)}</title>
<style>
{files(__package__).joinpath("page.css").read_text("utf-8")}</style>
</head>
<body>
<header><h1>{escape(cover.title)}</h1><p>{escape(cover.summary)}</p><nav>{links}</nav></header>
<main>
{f'<ul class="notices">{notices}</ul>' * bool(notices)}
{"".join(parts)}</main>
<footer>Made by mogstudio {mogstudio.__version__}. {_links(cover.data_files)}</footer>
</body>
</html>
"""


def latex_document(cover: Cover, sections: Sequence[Section]) -> str:
    """It inputs each table and figure, so it also shows how to put them into a paper."""
    lines = [_PREAMBLE, r"\begin{document}", rf"{{\LARGE {latex_text(cover.title)}\par}}"]
    lines += [latex_text(text) + "\n" for text in (cover.summary, *cover.notices)]
    for section in sections:
        lines += [
            rf"\section*{{{latex_text(section.heading)}}}",
            *(f"{latex_text(s)}\n" for s in section.sentences),
        ]
        lines += [line for part in section.parts for line in _latex_part(part)]
    return "\n".join([*lines, r"\end{document}", ""])


def _paragraphs(sentences: Sequence[str]) -> Iterator[str]:
    return (f"<p>{escape(sentence)}</p>\n" for sentence in sentences)


def _links(names: Sequence[str]) -> str:
    return " ".join(f'<a class="file" href="{quote(name)}">{escape(name)}</a>' for name in names)


def _html_part(part: Part) -> str:
    suffix = "tex" if part.table else "pdf"
    links = _links([f"{stem}.{suffix}" for stem in part.stems])
    caption = f"<figcaption>{escape(part.caption)} {links}</figcaption>"
    if part.table:
        return f'<figure><div class="scroll">{part.table.html()}</div>{caption}</figure>\n'
    image = f'<img src="{part.stems[0]}.svg" alt="{escape(part.caption)}" width="{round(125 * part.width)}">'
    return f"<figure>{image}{caption}</figure>\n"


def _latex_part(part: Part) -> Iterator[str]:
    """Not floats: LaTeX can hold back only so many, and each belongs under its heading."""
    for page, stem in enumerate(part.stems):
        caption = rf"{{\small {latex_text('Continued.' if page else part.caption)}\par}}"
        size = rf"width={min(part.width, 6.69):g}in,height=.9\textheight,keepaspectratio"
        content = rf"\input{{{stem}.tex}}" if part.table else rf"\includegraphics[{size}]{{{stem}.pdf}}"
        yield rf"\medskip\begin{{minipage}}{{\linewidth}}\centering{content}\par\medskip"
        yield rf"{caption}\end{{minipage}}\par\bigskip"
