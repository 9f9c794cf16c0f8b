"""Matplotlib's figure in one style for print. It needs no pyplot, so any thread may make one."""

import io
import math
import textwrap
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from threading import RLock
from typing import Any

from matplotlib import rc_context, rcParams
from matplotlib.figure import Figure
from matplotlib.text import Text

from mogstudio.publishing.exports.fonts import family_of, fonts_for, is_truetype, text_width
from mogstudio.replay.memory import Reservation

_STYLE: Any = {
    "axes.titlesize": "medium",
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "xtick.major.width": 0.6,
    "ytick.major.width": 0.6,
    "grid.color": "0.9",
    "grid.linewidth": 0.5,
    "axes.axisbelow": True,
    "lines.linewidth": 1.0,
    "legend.frameon": False,
    "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
    "text.parse_math": False,  # a $ in a name stays one
    "text.usetex": False,
}
_MOST_PIXELS = 80e6
_DRAWING_BYTES = 64 << 20
_style_lock = RLock()
"""Matplotlib's settings are global."""


@contextmanager
def print_style(font_size: float) -> Iterator[None]:
    with _style_lock, rc_context(_STYLE | {"font.size": font_size}):
        yield


class PrintFigure(Figure):
    """Keeps its style whenever it is saved, finds fonts for its text, and shows itself in Jupyter."""

    font_size = 8.0

    def savefig(self, *arguments: Any, **options: Any) -> None:
        with print_style(self.font_size):
            texts = self.findobj(Text)
            fonts = fonts_for("".join(text.get_text() for text in texts))
            for text in texts:
                text.set_fontfamily(list(map(family_of, fonts)))
            if not all(map(is_truetype, fonts)):
                rcParams["pdf.fonttype"] = 3  # Type 42 holds only TrueType outlines
            super().savefig(*arguments, **options)

    def wide_legend(self, handles: Sequence[Any], labels: Sequence[str], side: str = "upper") -> None:
        """Above or below the plots, in as many columns as fit. The figure grows to hold it."""
        entry = 4.5 * self.font_size + max(text_width(label, self.font_size) for label in labels)
        columns = max(1, int(72 * self.get_figwidth() / entry))
        rows = math.ceil(len(labels) / columns)
        self.set_figheight(self.get_figheight() + rows * 1.6 * self.font_size / 72)
        place: Any = f"outside {side} center"
        self.legend(handles, labels, loc=place, ncols=columns)

    def add_note(self, text: str, side: str = "lower") -> None:
        """On the side that has no legend. The figure grows to hold it."""
        if lines := textwrap.wrap(text, int(120 * self.get_figwidth() / self.font_size)):
            self.set_figheight(self.get_figheight() + 1.4 * len(lines) * self.font_size / 72)
            write = self.supxlabel if side == "lower" else self.suptitle
            write("\n".join(lines), size=self.font_size, parse_math=False)

    def to_bytes(self, kind: str, dpi: float = 300, record: str = "") -> bytes:
        """`kind` is "png", "svg" or "pdf"."""
        drawn = io.BytesIO()
        metadata = {"Subject" if kind == "pdf" else "Description": record} if record else None
        area = self.get_figwidth() * self.get_figheight()
        dpi = min(dpi, (_MOST_PIXELS / area) ** 0.5)
        with Reservation(_DRAWING_BYTES + round(8 * area * dpi**2)):
            self.savefig(drawn, format=kind, dpi=dpi, metadata=metadata)
        return drawn.getvalue()

    def _repr_png_(self) -> bytes:
        return self.to_bytes("png", 130)
