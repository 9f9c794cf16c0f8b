"""Names that tell panes apart, in tables and as folders."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from mogstudio.experiments.experiment import Pane
from mogstudio.methods.parameters import Value


def method_name(pane: Pane) -> str:
    return pane.recipe.name if pane.recipe else pane.title


def pane_titles(panes: Sequence[Pane]) -> list[str]:
    """Where titles would be the same, the values that differ are added."""
    titles = []
    for pane in panes:
        twins = [each.recipe for each in panes if each.title == pane.title and each.recipe]
        params = pane.recipe.params if pane.recipe else {}
        differing = [name for name in params if any(twin.params.get(name) != params[name] for twin in twins)]
        titles.append(", ".join([pane.title, *(setting_text(name, params[name]) for name in differing)]))
    return distinct(titles, " ")


def pane_folders(panes: Sequence[Pane]) -> list[str]:
    return distinct((folder_name(pane.label or method_name(pane)) for pane in panes), "-")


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


def value_text(value: Value) -> str:
    """As `--set` reads it back, without loss."""
    if value is None or isinstance(value, bool):
        return str(value).lower()
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def setting_text(name: str, value: Value) -> str:
    return f"{name}={value_text(value)}"
