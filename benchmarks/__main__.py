"""Every speed table, each beside its peer from the same run. Name some parts to run only those.

    MOGSTUDIO_DATA=PATH python -m benchmarks [engine] [window] [inspector] [sweeps] [scale]

The folder holds CDnet's highway and canoe under `cdnet/`, and `videos/vtest.avi`. The window needs a display.
"""

import os
import subprocess
import sys

PARTS = ("engine", "window", "inspector", "sweeps", "scale")

if not os.environ.get("MOGSTUDIO_DATA") or not set(sys.argv[1:]) <= set(PARTS):
    sys.exit(__doc__)
for part in sys.argv[1:] or PARTS:
    print(f"\n## {part.capitalize()}\n", flush=True)
    # Each in its own process, so that none inherits another's memory.
    subprocess.run([sys.executable, "-m", f"benchmarks.{part}"], check=True)
