"""What the inspector shows, as plain data that a lesson's step can save."""

from dataclasses import dataclass

from mogstudio.errors import unknown_name

TABS = {
    "overview": "Overview",
    "now": "Now",
    "time": "Over time",
    "arithmetic": "Arithmetic",
    "compare": "Compare",
    "model": "Whole model",
    "code": "Code",
}
PLOTS = {
    "values": "The values over time",
    "histogram": "The histogram of the values",
    "means": "The values with the model's means",
    "gaussians": "The Gaussians and their gates",
    "mixture": "The mixture with its formula",
    "weights": "The weights",
    "colours": "The components in two channels",
}
"""The plots that can be shown alone."""
AUTO = "auto"
CHANNELS = (AUTO, "red", "green", "blue", "grey")


@dataclass(frozen=True)
class InspectorState:
    tab: str = "overview"
    plot: str = ""
    """One of PLOTS, shown alone in place of the tabs."""
    channel: str = AUTO
    practice: str = ""
    """The values of a practice pixel, as typed. With none, the clip's pixel is shown."""
    practice_step: int = 0
    """Counted from 1. 0 is the last."""

    def __post_init__(self) -> None:
        if self.tab not in TABS:
            raise unknown_name("inspector tab", self.tab, TABS)
        if self.plot and self.plot not in PLOTS:
            raise unknown_name("inspector plot", self.plot, PLOTS)
        if self.channel not in CHANNELS:
            raise unknown_name("channel", self.channel, CHANNELS)
