"""Tooltips that explain the symbols in a text."""

from html import escape

from mogstudio.inspection.glossary import Term, find_terms


def glossary_tip(text: str, tip: str = "") -> str:
    """For `setToolTip`: `tip`, then a line for each symbol or term in `text`. Users' text stays text."""
    terms = dict.fromkeys(term for _, _, term in find_terms(text))
    lines = list(filter(None, [escape(tip), *map(term_html, terms)]))
    return "<qt>" + "<br>".join(lines) + "</qt>" if lines else ""


def term_html(term: Term) -> str:
    name = f" ({escape(term.name)})" if term.name else ""
    return f"<b>{escape(term.symbol)}</b>{name}: {escape(term.meaning)}"
