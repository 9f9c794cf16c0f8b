"""Installed fonts for the letters that Matplotlib's own font lacks, such as Chinese."""

import re
import textwrap
from contextlib import suppress
from functools import cache
from pathlib import Path

from matplotlib import font_manager, get_data_path
from matplotlib.ft2font import FT2Font
from PIL import ImageFont

USUAL_FONT = str(Path(get_data_path(), "fonts", "ttf", "DejaVuSans.ttf"))
_UNSUITABLE = ("bold", "italic", "oblique", "light", "thin", "black", "mono", "serif")


@cache
def font_for(letter: str) -> str:
    """The file of a font that has this letter; the usual font if none has."""
    if _has(USUAL_FONT, letter):
        return USUAL_FONT
    return next((path for path in _installed() if _has(path, letter)), USUAL_FONT)


def fonts_for(text: str) -> list[str]:
    """The usual font's file, and then those of the fallbacks that this text needs."""
    letters = sorted(letter for letter in set(text) if letter.isprintable())
    return list(dict.fromkeys([USUAL_FONT, *map(font_for, letters)]))


@cache
def _installed() -> list[str]:
    """Plain faces first. Matplotlib's own list misses fonts that were installed after it was made."""

    def unsuitability(path: str) -> tuple[int, str]:
        return sum(word in Path(path).name.lower() for word in _UNSUITABLE), path

    # Matplotlib can't draw colour emoji, and macOS's LastResort font has a box for every letter.
    usable = [path for path in font_manager.findSystemFonts() if "Emoji" not in path and "LastR" not in path]
    return sorted(usable, key=unsuitability)


@cache
def _has(path: str, letter: str) -> bool:
    with suppress(OSError, RuntimeError):
        font = FT2Font(path)
        return font.scalable and font.get_char_index(ord(letter)) != 0
    return False


@cache
def is_truetype(path: str) -> bool:
    with Path(path).open("rb") as file:
        return b"glyf" in file.read(2048)  # in its list of tables


@cache
def family_of(path: str) -> str:
    """Its name for Matplotlib, which is told of the file."""
    font_manager.fontManager.addfont(path)
    return FT2Font(path).family_name


def font_runs(text: str, size: float) -> list[tuple[str, ImageFont.FreeTypeFont]]:
    """The text in stretches that each have one font, for Pillow. Spaces keep the font before them."""
    runs: list[tuple[str, str]] = []
    for letter in text:
        if runs and (letter == " " or font_for(letter) == runs[-1][1]):
            runs[-1] = runs[-1][0] + letter, runs[-1][1]
        else:
            runs.append((letter, font_for(letter)))
    return [(run, _sized(path, size)) for run, path in runs]


def text_width(text: str, size: float) -> float:
    """In the unit of `size`."""
    return sum(font.getlength(run) for run, font in font_runs(text, 100)) * size / 100


def wrapped(text: str, width: float, size: float) -> list[str]:
    """The fewest and most even lines that are no wider than `width`, in the unit of `size`."""
    if text_width(text, size) <= width:
        return [text]
    longest_word = max(map(len, re.split(r"(?<=-)| ", text)))
    ways = {tuple(textwrap.wrap(text, letters)): letters < longest_word for letters in range(1, len(text))}
    widths = {lines: max(text_width(line, size) for line in lines) for lines in ways if lines}
    fitting = [lines for lines in widths if widths[lines] <= width]
    return list(min(fitting, key=lambda lines: (ways[lines], len(lines), widths[lines]), default=[text]))


@cache
def _sized(path: str, size: float) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(path, size)
