"""Where the benchmarks find their clips, and how they print."""

import os
import sys
from pathlib import Path

from mogstudio.experiments.tables import Table


def data_folder():
    return Path(os.environ.get("MOGSTUDIO_DATA") or sys.exit("Set MOGSTUDIO_DATA to the folder of clips."))


def show(rows, columns=None):
    """Print rows as a Markdown table. Without `columns`, their keys are the headings."""
    rounded = [dict(zip(row, map(_cell, row.values()), strict=True)) for row in rows]
    print(Table(columns or {key: key for key in rows[0]}, rounded).markdown())


def _cell(value):
    return f"{value:.3g}" if isinstance(value, float) else value
