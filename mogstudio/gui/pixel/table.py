"""A pixel's components in numbers."""

from html import escape

import numpy as np

from mogstudio.colours import COMPONENTS, ON_COLOUR
from mogstudio.common import Array
from mogstudio.gui.common.fitted_text import FittedText
from mogstudio.inspection.component_tracks import Standing
from mogstudio.inspection.inspected_pixel import Look
from mogstudio.methods.readings import Mixture, merits

NO_COMPONENTS = "This method keeps no components. The Code workspace shows its state."
_UNREADABLE = "This method's model can't be read."
_LISTED_SAMPLES = 10


def heading_row(first: str, heads: tuple[str, ...]) -> str:
    cells = "".join(f"<th class=whole>{head}</th>" for head in heads)
    return f"<tr class=stripe><th align=left class=whole>{first}</th>{cells}</tr>"


def component_row(standing: Standing, slot: int, cells: list[str]) -> str:
    """It starts with the component's number, on its colour."""
    colour = COMPONENTS[standing.colours[slot]]
    number = f"<th bgcolor={colour}><font color={ON_COLOUR}>{standing.names[slot]}</font></th>"
    return f"<tr>{number}{''.join(f'<td align=center class=whole> {cell}</td>' for cell in cells)}</tr>"


def channels_text(values: Array, style: str, single: str = "") -> str:
    """One number, in the style `single`, stands for three equal ones."""
    if np.ptp(values):
        return ", ".join(format(each, style) for each in values)
    return format(values[0], single or style)


def _swatch(colour: Array) -> str:
    code = np.nan_to_num(colour).clip(0, 255).round().astype(np.uint8).tobytes().hex()
    return f"<font color=#{code}>■</font>"


class ComponentTable(FittedText):
    """The components that labelled this frame, likeliest first; or the nearest samples."""

    def __init__(self) -> None:
        super().__init__("The components")
        self.rows: list[list[str]] = []

    def show_look(self, look: Look) -> None:
        self.rows, lines = [], []
        if not (look.subject and look.verdict and len(look.standing.mixture)):
            note = NO_COMPONENTS if look.subject and look.subject.recipe.method.readable else _UNREADABLE
            self.write(escape(note) if look.verdict else "")
            return
        if look.subject.keeps_samples:
            self._show_samples(look.standing.mixture, look.subject.trace.values[look.row], look.playing)
            return
        standing, mixture = look.standing, look.standing.mixture
        for slot in standing.order:
            merit = merits(mixture)[slot]
            cells = [
                f"{mixture.weights[slot]:.3f}",
                channels_text(mixture.means[slot], ".0f", ".1f"),
                channels_text(mixture.sigmas[slot], ".1f") if mixture.sigmas[slot].any() else "–",
                "–" if np.isnan(merit) else f"{merit:.3f}",
                "–" if look.subject.trace.start else str(standing.ages[slot]),
                "yes" if mixture.in_background[slot] else "no",
            ]
            self.rows.append([standing.names[slot], *cells])
            cells[1] = f"{_swatch(mixture.means[slot])} {cells[1]}"
            lines.append(component_row(standing, slot, cells))
        heads = heading_row("&nbsp;&nbsp;&nbsp;&nbsp;", ("w", "μ", "σ", "w/σ", "age", "in B"))
        self.write(
            f"<table width=100% cellspacing=0 cellpadding=1>{heads}{''.join(lines)}</table>", look.playing
        )

    def _show_samples(self, samples: Mixture, value: Array, playing: bool) -> None:
        gaps, lines = np.abs(samples.means - value).max(axis=1), []
        for slot in np.lexsort((gaps, ~samples.in_background))[:_LISTED_SAMPLES]:
            colour, matched = samples.means[slot], "yes" if samples.in_background[slot] else "no"
            cells = [str(slot), channels_text(colour, ".0f"), f"{gaps[slot]:.0f}", matched]
            self.rows.append(cells.copy())
            cells[1] = f"{_swatch(colour)} {cells[1]}"
            lines.append(f"<tr>{''.join(f'<td align=center class=whole>{cell}</td>' for cell in cells)}</tr>")
        heads = heading_row("sample", ("colour", "largest gap", "matched"))
        note = (
            f"<p class=dim>{len(lines)} of {len(samples)} samples: those that matched, then the nearest. "
            "A method may stop looking when enough have matched.</p>"
        )
        self.write(
            f"<table width=100% cellspacing=0 cellpadding=1>{heads}{''.join(lines)}</table>{note}", playing
        )
