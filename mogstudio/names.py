"""Names that are safe and distinct as folders on any system."""

import re
from collections import Counter
from collections.abc import Iterable


def folder_name(text: str) -> str:
    """Without what any system forbids in a name, or takes for a path."""
    return re.sub(r'[<>:"/\\|?*\x00-\x1f]+', "-", text).strip(". ")[:80] or "unnamed"


def distinct(names: Iterable[str], joint: str) -> list[str]:
    """Repeats are numbered. Case doesn't count, since it doesn't on some disks."""
    taken: set[str] = set()
    repeats: Counter[str] = Counter()
    result = []
    for name in names:
        candidate = name
        while candidate.casefold() in taken:
            repeats[name] += 1
            candidate = f"{name}{joint}{repeats[name] + 1}"
        taken.add(candidate.casefold())
        result.append(candidate)
    return result
