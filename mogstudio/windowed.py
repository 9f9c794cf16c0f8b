"""The `mogstudio-window` command. On Windows it has no console, so what goes wrong is shown in a box."""

import ctypes
import io
import sys
import traceback

_ERROR_ICON = 0x10
_MOST_LINES = 30


def main() -> int:
    errors = io.StringIO()
    sys.stderr = sys.stderr or errors
    try:
        # Imported here, so that a library that fails to load is reported too.
        from mogstudio.cli import main as run

        code = run()
    except Exception:
        traceback.print_exc()
        code = 1
    if code and errors.getvalue():
        _show_error("\n".join(errors.getvalue().splitlines()[-_MOST_LINES:]))
    return code


def _show_error(text: str) -> None:
    """Windows' own box, because Qt may be what failed."""
    if sys.platform == "win32":
        ctypes.windll.user32.MessageBoxW(None, text, "mogstudio", _ERROR_ICON)
