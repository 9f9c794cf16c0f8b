"""Importing native libraries without macOS's warning about their duplicate classes.

OpenCV and PyAV each bundle FFmpeg's camera library. Only OpenCV's copy is used, so the warning is harmless.
"""

import os
import sys
from importlib import import_module
from tempfile import TemporaryFile


def import_quietly(*names: str) -> None:
    """The Objective-C runtime writes straight to descriptor 2. Anything else written there is passed on."""
    with TemporaryFile() as log:
        original = os.dup(2)
        os.dup2(log.fileno(), 2)
        try:
            for name in names:
                import_module(name)
        finally:
            os.dup2(original, 2)
            os.close(original)
            log.seek(0)
            others = (line for line in log if b" is implemented in both " not in line)
            sys.stderr.write(b"".join(others).decode(errors="replace"))
