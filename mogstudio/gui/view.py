"""How the window shows the experiment, as one frozen value. A lesson's step is an experiment with a view."""

from dataclasses import dataclass, replace

from mogstudio.inspection.inspector_state import AUTO, PLOTS, InspectorState

EXPLORE, CODE, MEASURE = WORKSPACES = ("Explore", "Code", "Measure")
EQUATIONS, LINES, WHOLE_FILE, DIFFERENCE = CODE_PAGES = (
    "Equations",
    "Lines that ran",
    "Whole file",
    "First difference",
)
SCORES, ERRORS, SWEEP, MASKS, TUNE, BOOKMARKS = MEASURE_PAGES = (
    "Scores",
    "Errors by reason",
    "Sweep",
    "Sweep as masks",
    "Tune",
    "Bookmarks",
)
ORIGINAL, TRUTH, METHODS, PLOT = ("original", "truth", "methods", "plot")
_CODE_TABS = {"arithmetic": EQUATIONS, "code": LINES}
_PLOT_TABS = ("now", "time", "compare", "model")


@dataclass(frozen=True)
class View:
    workspace: str = EXPLORE
    plot: str = ""
    """A plot that Explore shows in place of the small Gaussians."""
    filled: str = ""
    """What fills the pictures' area: ORIGINAL, TRUTH, METHODS for the selected pane, or PLOT."""
    code: str = EQUATIONS
    """The page of Code that is in sight."""
    measure: str = SCORES
    channel: str = AUTO
    practice: str = ""
    """The values of a practice pixel, as typed. With none, the clip's pixel is shown."""
    practice_step: int = 0
    """Counted from 1. 0 is the last."""
    panes: tuple[str, ...] | None = None
    """Which of ORIGINAL, TRUTH and METHODS are in sight; None for all."""
    sliders: tuple[str, ...] | None = None
    """The shared sliders that are in sight; None for all sliders."""
    alone: bool = False
    """Whether the sliders move the selected pane alone."""
    hints: bool = True
    """False while a lesson asks a question, which "what would change this pixel" could answer."""
    lesson: bool = False
    """Whether the side panel holds a lesson."""
    presenting: bool = False

    @property
    def has_lanes(self) -> bool:
        """Whether the timeline shows the pixel too. Otherwise the room goes to what was asked for."""
        return self.workspace == EXPLORE and not (self.plot or self.practice)

    @property
    def has_page(self) -> bool:
        return self.workspace != EXPLORE and not self.filled

    @property
    def saved(self) -> InspectorState:
        """As a lesson's file has it."""
        state = InspectorState(channel=self.channel, practice=self.practice, practice_step=self.practice_step)
        if self.workspace == CODE:
            return replace(state, tab="arithmetic" if self.code == EQUATIONS else "code")
        if self.plot in _PLOT_TABS:
            return replace(state, tab=self.plot)
        return replace(state, plot=self.plot if self.plot in PLOTS else "")

    def showing(self, state: InspectorState) -> "View":
        """The reverse of `saved`."""
        in_code = state.tab in _CODE_TABS and not state.plot
        return replace(
            self,
            workspace=CODE if in_code else EXPLORE,
            plot=state.plot or (state.tab if state.tab in _PLOT_TABS else ""),
            filled="",
            code=_CODE_TABS.get(state.tab, self.code),
            channel=state.channel,
            practice=state.practice,
            practice_step=max(state.practice_step, 0),
        )
