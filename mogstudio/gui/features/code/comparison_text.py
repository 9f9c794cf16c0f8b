"""A comparison of two methods as rich text, with both models side by side and what differs marked."""

from collections import Counter
from collections.abc import Sequence
from html import escape

import numpy as np

from mogstudio.colours import ON_COLOUR, SELECTION
from mogstudio.common import counted
from mogstudio.experiments.experiment import Pane
from mogstudio.experiments.pane_names import short_title, value_text
from mogstudio.gui.pixel.table import channels_text, heading_row
from mogstudio.inspection.comparison import ORDER, Comparison, Parting
from mogstudio.inspection.partings import TOLERANCES
from mogstudio.methods.readings import Mixture

_PARTS = {"weights": "w", "means": "μ", "sigmas": "σ", "gates": "gate", "in_background": "in B"}


def comparison_html(comparison: Comparison, panes: Sequence[Pane], titles: Sequence[str]) -> str:
    verdict = "agree, up to rounding" if comparison.differing else "agree"
    html = f"<b>They {verdict if comparison.agree else 'differ'}.</b> "
    html += (
        f"{comparison.differing:,} of {comparison.labels:,} labels differ: <b>{100 * comparison.share:.3g} %"
        f"</b> of all, and {100 * comparison.foreground_share:.3g} % of the foreground."
        if comparison.differing
        else f"All {comparison.labels:,} labels are the same."
    )
    if settings := _unequal_settings(panes):
        html += f"<p>The two panes have different settings: {escape(settings)}.</p>"
    if parting := comparison.parting:
        html += (
            f"<p>They first differ at <b>frame {parting.frame}, pixel {parting.pixel}</b>, where x = "
            f"{parting.value}. What differs: {_marked(escape(', '.join(parting.what)))}.</p>"
            f"<table width=100% cellspacing=0 cellpadding=2>{_rows(parting, titles)}</table>"
        )
    return html


def _unequal_settings(panes: Sequence[Pane]) -> str:
    a, b = (pane.recipe.params for pane in panes if pane.recipe)
    unequal = [name for name in a if name in b and a[name] != b[name]]
    return "; ".join(f"{name} is {value_text(a[name])} and {value_text(b[name])}" for name in unequal)


def _rows(parting: Parting, titles: Sequence[str]) -> str:
    a, b = parting.sides
    labels = ["foreground" if side.foreground else "background" for side in (a, b)]
    rows = heading_row("", tuple(escape(short_title(each)) for each in titles)) + _row(
        "label", labels, a.foreground != b.foreground
    )
    if a.reason or b.reason:
        why = "".join(f"<td>{escape(side.reason)}</td>" for side in (a, b))
        rows += f"<tr><td align=right>why</td>{why}</tr>"
    mixtures = [(None, None) if side.keeps_samples else (side.before, side.after) for side in (a, b)]
    for moment, (when, *pair) in enumerate(zip(("Before", "After"), *mixtures, strict=True)):
        if any(pair):
            rows += f"<tr class=stripe><th align=left colspan=3>{when} this frame</th></tr>"
            orders = [", ".join(map(str, side.orders[moment])) or "–" for side in (a, b)]
            rows += _row("order", orders, ORDER in parting.what and orders[0] != orders[1])
            rows += _component_rows(pair)
    if names := a.state | b.state:
        rows += "<tr class=stripe><th align=left colspan=3>The state after this frame</th></tr>"
        rows += _sample_rows(a.after, b.after) if a.keeps_samples and b.keeps_samples else ""
        for name in names:
            cells = [f"{side.state[name]:.5g}" if name in side.state else "–" for side in (a, b)]
            rows += _row(escape(name), cells, name in parting.what)
    return rows


def _sample_rows(a: Mixture | None, b: Mixture | None) -> str:
    """The first few that differ."""
    pairs = enumerate(zip(a.means, b.means, strict=False), 1) if a and b else ()
    unequal = [(number, pair) for number, pair in pairs if not np.array_equal(*pair)]
    return "".join(_row(f"sample {number}", list(map(_cell, pair)), True) for number, pair in unequal[:4])


def _component_rows(mixtures: Sequence[Mixture | None]) -> str:
    """Components are paired in order, or by their birth if one side has more."""
    comparable = all(each is not None for each in mixtures)
    counts = [len(each) for each in mixtures if each is not None]
    slots = [{} if each is None else _slots(each, by_birth=min(counts) != max(counts)) for each in mixtures]
    cells = ["–" if each is None else counted(len(each), "component") for each in mixtures]
    rows = _row("K", cells, min(counts) != max(counts))
    for number, key in enumerate(sorted(slots[0] | slots[1]), 1):
        for part, symbol in _PARTS.items():
            a, b = (
                getattr(mixture, part)[own[key]] if key in own else None
                for mixture, own in zip(mixtures, slots, strict=True)
            )
            differs = (
                a is None or b is None or not np.allclose(b, a, *TOLERANCES.get(part, TOLERANCES["sigmas"]))
            )
            name = f"<b>{number}.</b> {symbol}" if part == "weights" else symbol
            rows += _row(name, [_cell(a), _cell(b)], comparable and differs)
    return rows


def _slots(mixture: Mixture, by_birth: bool) -> dict[tuple[int, int], int]:
    seen, slots = Counter[int](), {}
    for slot, born in enumerate(mixture.born.tolist() if by_birth else [0] * len(mixture)):
        seen[born] += 1
        slots[born, seen[born]] = slot
    return slots


def _cell(value: np.ndarray | np.generic | None) -> str:
    if value is None:
        return "–"
    if value.dtype == bool:
        return "yes" if value else "no"
    return channels_text(np.asarray(value), ".2f") if value.ndim else f"{value:.4f}"


def _row(name: str, cells: Sequence[str], differs: bool) -> str:
    cells = list(map(_marked, cells)) if differs else cells
    shown = "".join(f"<td width=42% align=center class=whole>{each}</td>" for each in cells)
    return f"<tr><td align=right class=whole>{name}</td>{shown}</tr>"


def _marked(html: str) -> str:
    return f"<b style='background-color: {SELECTION}; color: {ON_COLOUR}'>{html}</b>"
