"""Matplotlib figures in one style for print, made without pyplot so that any thread may."""

import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING, Any

from mogstudio.experiments.cases import Case
from mogstudio.experiments.exports.destinations import check_format, check_free
from mogstudio.experiments.exports.record import record_of
from mogstudio.files import atomic_path

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FIGURE_FORMATS = (".png", ".svg", ".pdf")
PAGE_WIDTH = 7.0
"""Inches: the text width of a two-column page."""
COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00")
"""Okabe and Ito's, which colour-blind readers can tell apart."""

_STYLE: Any = {
    "font.size": 8,
    "axes.titlesize": 8,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "lines.linewidth": 1.0,
    "legend.frameon": False,
    "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
    "text.parse_math": False,  # a $ in a name stays one
    "text.usetex": False,
}
_style_lock = Lock()
"""Matplotlib's settings are global."""


def check_figure_paths(paths: Sequence[Path], force: bool) -> None:
    for path in paths:
        check_format(path, FIGURE_FORMATS)
    check_free(paths, force)


@contextmanager
def printed(
    size: tuple[float, float], paths: Sequence[Path], cases: Sequence[Case], **details: object
) -> Iterator["Figure"]:
    """A figure to draw on, which is then saved at each path with its record."""
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    with _style_lock, rc_context(_STYLE):
        figure = Figure(size, layout="constrained")
        yield figure
        for path in paths:
            field = "Subject" if path.suffix.lower() == ".pdf" else "Description"
            metadata = {field: record_of(cases, None, **details)}
            # Through memory, since the PDF backend turns a full disk into an unrelated error.
            drawn = io.BytesIO()
            figure.savefig(drawn, format=path.suffix[1:].lower(), dpi=300, metadata=metadata)
            with atomic_path(path) as temporary:
                temporary.write_bytes(drawn.getvalue())
