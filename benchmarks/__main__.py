"""Prints the tables of docs/performance.md, each beside its peer from the same run.

MOGSTUDIO_DATA names a folder with CDnet's highway and canoe under `cdnet/`, and `videos/vtest.avi`.
The parts that open the window need a display.
"""

import argparse
import os
import subprocess
import sys
import time

PARTS = (
    "engine",
    "one_thread",
    "sliders",
    "curves",
    "long_clip",
    "previews",
    "window",
    "launch",
    "inspector",
    "sweeps",
    "tuning",
    "exports",
    "file_to_masks",
    "scale",
    "rules",
    "subsense",
)

parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
parser.add_argument("parts", nargs="*", metavar="PART", help=f"some of {', '.join(PARTS)} (default: all)")
parser.add_argument("--clip", help="measure on this clip instead of the usual ones")
arguments = parser.parse_args()
if unknown := set(arguments.parts) - set(PARTS):
    parser.error(f"unknown part: {', '.join(sorted(unknown))}")
if not (arguments.clip or os.environ.get("MOGSTUDIO_DATA")):
    parser.error("set MOGSTUDIO_DATA, or name a clip with --clip")
failed = []
for part in arguments.parts or PARTS:
    print(f"\n## {part}\n", flush=True)
    started = time.perf_counter()
    # Each in its own process, so that none inherits another's memory.
    environment = os.environ | {"MOGSTUDIO_CLIP": arguments.clip or ""}
    if subprocess.run([sys.executable, "-m", f"benchmarks.{part}"], env=environment).returncode:
        failed.append(part)
    print(f"({time.perf_counter() - started:.0f} s)", file=sys.stderr)
sys.exit(f"These parts failed: {', '.join(failed)}" if failed else 0)
