"""Progress of work that comes in parts."""

from mogstudio.common import Progress

_STEPS = 1000


def share_of(progress: Progress, part: int, parts: int) -> Progress:
    """The `Progress` of one of several equal parts, numbered from 0, which reports on the whole."""
    return lambda done, total: progress(_STEPS * part + _STEPS * done // max(total, 1), _STEPS * parts)
