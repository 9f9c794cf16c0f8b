"""From files, arrays and cameras to frames."""

import sys

from mogstudio.native_imports import import_quietly

if sys.platform == "darwin":
    import_quietly("cv2", "av")
