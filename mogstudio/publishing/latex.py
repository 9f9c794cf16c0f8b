"""Any text as LaTeX source that prints it."""

import re
import unicodedata

_GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi - pi rho varsigma sigma tau"
)
_SIGNS = {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\texttt{\char34}",
    "`": r"\textasciigrave{}",
    "[": "{[}",
    "*": "{*}",
    "–": "--",
    "—": "---",
    "−": "$-$",
    "×": r"$\times$",
    "±": r"$\pm$",
    "†": r"\dag{}",
    "↑": r"$\uparrow$",
    "↓": r"$\downarrow$",
    "ο": "o",
    **{sign: "\\" + sign for sign in "&%$#_{}"},
    **{
        chr(code): rf"$\{name}$"
        for code, name in enumerate([*_GREEK.split(), "upsilon", "phi", "chi", "psi", "omega"], ord("α"))
        if name != "-"
    },
}
_LETTERS = "ßæÆœŒøØłŁı¡¿§°µ·‘’“”…"
_ACCENTS = "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327"
"""With `_LETTERS`, what pdflatex prints with no package."""


def latex_text(text: str) -> str:
    """Letters that pdflatex lacks print as their Unicode numbers there, and as themselves in XeLaTeX."""
    pieces: list[str] = []
    for sign in unicodedata.normalize("NFC", re.sub(r"[\s\x00-\x1f\x7f]", " ", text)):
        if sign == "-" and pieces[-1:] == ["-"]:
            pieces.append("{}")  # or two hyphens would join into a dash
        pieces.append(_SIGNS.get(sign) or (sign if _is_built_in(sign) else _by_engine(sign)))
    return "".join(pieces)


def needs_unicode_engine(source: str) -> bool:
    return r"\ifdefined\Umathchar" in source


def _is_built_in(sign: str) -> bool:
    base, *marks = list(unicodedata.normalize("NFD", sign))
    accented = sign < "\u0180" and base.isascii() and all(mark in _ACCENTS for mark in marks)
    return accented or sign in _LETTERS


def _by_engine(sign: str) -> str:
    return rf"\ifdefined\Umathchar{{{sign}}}\else{{[}}U+{ord(sign):04X}]\fi{{}}"
