"""From starting the program to the demo's first picture, and to masks that move."""

import json
import os
import subprocess
import sys
import tempfile
import time

from benchmarks.report import show

_WATCHED = """
import json, os, time
from mogstudio.cli import main
from mogstudio.gui.session import Session

pictures, masks, take = {}, set(), Session._take_display

def take_and_time(session, display):
    take(session, display)
    pictures.setdefault(display.order.index, time.time())
    if all(pane.picture for pane in display.panes):
        masks.add(display.order.index)
    if len(masks) == 2:
        print(json.dumps([min(pictures.values()), time.time(), len(pictures)]), flush=True)
        os._exit(0)

Session._take_display = take_and_time
main([])
"""


def launch(**environment):
    """A first launch: with no saved settings."""
    with tempfile.TemporaryDirectory() as folder:
        environment = os.environ | environment | {"XDG_CONFIG_HOME": folder, "XDG_DATA_HOME": folder}
        started = time.time()
        picture, masks, frames = json.loads(
            subprocess.check_output([sys.executable, "-c", _WATCHED], env=environment)
        )
    return picture - started, masks - started, frames / (masks - picture)


def rows():
    subprocess.run([sys.executable, "-m", "mogstudio.precompile"], check=True)
    picture, masks, _ = launch()
    installed = {"first picture": f"{picture:.1f} s", "moving masks": f"{masks:.1f} s", "video meanwhile": ""}
    with tempfile.TemporaryDirectory() as folder:
        picture, masks, rate = launch(NUMBA_CACHE_DIR=folder)
    cold = {"first picture": f"{picture:.1f} s", "moving masks": f"{masks:.1f} s"}
    return [
        {"first launch": "after scripts/run has installed"} | installed,
        {"first launch": "after pip install"} | cold | {"video meanwhile": f"{rate:.0f} frames a second"},
    ]


if __name__ == "__main__":
    show(rows())
