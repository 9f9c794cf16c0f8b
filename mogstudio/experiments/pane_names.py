"""Names that tell panes apart, in tables and as folders."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain, count

from mogstudio.colours import series_colour
from mogstudio.experiments.experiment import Pane
from mogstudio.methods.parameters import Value
from mogstudio.names import distinct, folder_name


def method_name(pane: Pane) -> str:
    return pane.recipe.name if pane.recipe else pane.title


def pane_titles(panes: Sequence[Pane]) -> list[str]:
    """Where titles would be the same, the values that differ are added."""
    titles = [
        ", ".join([pane.title, *differences(pane, [each for each in panes if each.title == pane.title])])
        for pane in panes
    ]
    return distinct(titles, " ")


def by_title(panes: Sequence[Pane]) -> dict[str, Pane]:
    """In order, under their `pane_titles`."""
    return dict(zip(pane_titles(panes), panes, strict=True))


def differences(pane: Pane, others: Iterable[Pane]) -> list[str]:
    """This pane's settings that differ in another pane of its method, such as "S=40"."""
    twins = [each.recipe for each in others if each.recipe and each.source.name == pane.source.name]
    twins = [each for each in twins if each is not pane.recipe]
    params = pane.recipe.params if pane.recipe and twins else {}
    differing = [name for name in params if any(twin.params.get(name) != params[name] for twin in twins)]
    return [setting_text(name, params[name]) for name in differing]


def short_title(title: str) -> str:
    """Without a remark in brackets."""
    return re.sub(r" \(.*?\)", "", title)


def with_badges(panes: Sequence[Pane]) -> tuple[Pane, ...]:
    """Give a free number and badge to each pane that has none, or whose own an earlier pane has."""
    numbers, badges = [pane.number for pane in panes], [pane.badge for pane in panes]
    for position, pane in enumerate(panes):
        if pane.number is None or pane.number in numbers[:position]:
            numbers[position] = next(number for number in count() if number not in numbers)
        if not pane.badge or pane.badge in badges[:position]:
            initials = _initials(pane.recipe.method.title if pane.recipe else pane.title)
            candidates = chain([initials], (f"{initials}{number}" for number in count(2)))
            badges[position] = next(badge for badge in candidates if badge not in badges)
    return tuple(
        pane if (pane.number, pane.badge) == (number, badge) else replace(pane, number=number, badge=badge)
        for pane, number, badge in zip(panes, numbers, badges, strict=True)
    )


def pane_colours(panes: Sequence[Pane]) -> list[str]:
    return [series_colour(pane.number or 0) for pane in with_badges(panes)]


def _initials(title: str) -> str:
    """ "SG" for Stauffer-Grimson and "H" for Haque hybrid."""
    first_word = title.split()[0] if title.split() else "?"
    return "".join(part[:1].upper() for part in first_word.split("-"))[:2] or "?"


def pane_folders(panes: Sequence[Pane]) -> list[str]:
    return distinct((folder_name(pane.label or method_name(pane)) for pane in panes), "-")


def value_text(value: Value) -> str:
    """As `--set` reads it back, without loss."""
    if value is None or isinstance(value, bool):
        return str(value).lower()
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def setting_text(name: str, value: Value) -> str:
    return f"{name}={value_text(value)}"
