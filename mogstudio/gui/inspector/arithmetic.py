"""One frame's update, equation by equation, for the selected pixel or for one fed with typed values."""

from html import escape

from PyQt6.QtCore import Qt
from PyQt6.QtGui import QPalette
from PyQt6.QtWidgets import QFrame, QLineEdit, QSizePolicy, QSpinBox, QTextBrowser

from mogstudio.errors import InputError
from mogstudio.gui.common.widgets import Text, boxed, choice, column, plain_tip, row
from mogstudio.gui.inspector.drawing import COMPONENTS, ON_COLOUR
from mogstudio.gui.inspector.follower import Follower
from mogstudio.gui.inspector.pages import Page
from mogstudio.gui.session import Session
from mogstudio.inspection.component_tracks import ComponentTracks, Standing
from mogstudio.inspection.practice_pixel import parse_values, practise
from mogstudio.methods.readings import Trace
from mogstudio.methods.recipe import Recipe

_EXAMPLE = "100 104 98 180 182 101"
_SLOT = "practice"


class ArithmeticPage(Page):
    needs_subject = False

    def __init__(self, session: Session, follower: Follower) -> None:
        super().__init__(session, follower)
        kinds = ("This pixel", "Practice pixel")
        self.option = self.whose = choice("Whose arithmetic", kinds, lambda _: self._show())
        self.typed = QLineEdit(_EXAMPLE)
        self.typed.setAccessibleName("Values of the practice pixel")
        self.typed.setToolTip(plain_tip("Grey levels, as in 100 104 98, or colours, as in (90, 120, 60)."))
        self.typed.textChanged.connect(self._show)
        self.step = QSpinBox()
        self.step.setAccessibleName("Step of the practice pixel")
        self.step.setRange(1, 1)
        self.step.valueChanged.connect(self._show)
        self._practice_row = boxed(row(Text("Values"), self.typed, Text("Step"), self.step, margin=2))
        self.steps, self.states = _Sheet("The steps of the update"), _Sheet("The model before and after")
        self._asked: tuple[Recipe, str] | None = None
        self._practice: Trace | str = ""
        """Or why there is none."""
        sheets = row(self.steps, self.states, spacing=4)
        sheets.setStretch(0, 3)
        sheets.setStretch(1, 2)
        layout = column(self._practice_row, sheets, spacing=4)
        layout.setStretch(1, 1)
        self.setLayout(layout)

    def _show(self) -> None:
        look, practising = self._focus.look, bool(self.whose.currentIndex())
        self._practice_row.setVisible(practising)
        if practising:
            self._ask(self._focus.position)
            if isinstance(trace := self._practice, Trace):
                index = min(self.step.value(), len(trace)) - 1
                self._write(trace, ComponentTracks(trace), index, f"Step {index + 1}", trace.why(index))
            else:
                self._write_note(trace)
        elif look.subject and look.verdict:
            title = f"Frame {look.subject.clip.number(look.index)}"
            self._write(look.subject.trace, look.subject.tracks, look.index, title, "")
        else:
            self._write_note(look.note)

    def _ask(self, position: int) -> None:
        panes, text, tasks = self.session.experiment.panes, self.typed.text(), self.session.tasks
        recipe = panes[position].recipe if position < len(panes) else None
        if recipe is None:
            tasks.cancel(_SLOT)
            self._asked, self._practice = None, "Choose a method to practise with."
        elif (recipe, text) != self._asked:
            self._asked = recipe, text
            tasks.run(
                "", lambda _: practise(recipe, parse_values(text)), self._take, failed=self._fail, slot=_SLOT
            )

    def _take(self, trace: Trace) -> None:
        at_end = self.step.value() == self.step.maximum()
        self._practice = trace
        self.step.setMaximum(len(trace))
        if at_end:
            self.step.setValue(len(trace))
        self._show()

    def _fail(self, error: Exception) -> None:
        if not isinstance(error, InputError):
            self.session.failed.emit(error)
        self._practice = str(error)
        self._show()

    def _write_note(self, note: str) -> None:
        self.steps.write(escape(note))
        self.states.write("")

    def _write(self, trace: Trace, tracks: ComponentTracks, index: int, title: str, reason: str) -> None:
        palette = self.palette()
        dim, stripe = (
            palette.placeholderText().color().name(),
            palette.color(QPalette.ColorRole.AlternateBase),
        )
        steps = trace.arithmetic(index)
        rows = ""
        for place, step in enumerate(steps):
            repeated = place and step.formula == steps[place - 1].formula
            formula = (
                f"<font color={dim}>{escape(step.formula)}</font><br>"
                if step.formula and not repeated
                else ""
            )
            rows += f"<tr bgcolor={stripe.name()}>" if place % 2 == 0 else "<tr>"
            rows += f"<td><b>{escape(step.title)}</b></td><td>{formula}{escape(step.numbers)}</td></tr>"
        heading = f"<b>{title}:</b> x = {tuple(trace.values[index].tolist())}. {escape(reason)}"
        if not steps:
            heading += (
                f"<p><font color={dim}>This method lists no steps. Its model is shown beside.</font></p>"
            )
        self.steps.write(f"{heading}<table width=100% cellspacing=0 cellpadding=3>{rows}</table>")
        before = _state_rows("Before", tracks.judging(index), dim) if index else ""
        after = _state_rows("After", tracks.after(index), dim)
        self.states.write(f"<table width=100% cellspacing=1 cellpadding=1>{before}{after}</table>")


def _state_rows(title: str, standing: Standing, dim: str) -> str:
    mixture = standing.mixture
    heads = "".join(f"<td align=center><font color={dim}>{head}</font></td>" for head in ("w", "μ", "σ", "B"))
    rows = [f"<tr><td><b>{title}</b></td>{heads}</tr>"]
    for slot, name in enumerate(standing.names):
        cells = (
            f"{mixture.weights[slot]:.4f}",
            _channels(mixture.means[slot].tolist()),
            _channels(mixture.sigmas[slot].tolist()),
            "yes" if mixture.in_background[slot] else "no",
        )
        colour = COMPONENTS[standing.colours[slot]]
        number = f"<td align=center bgcolor={colour}><font color={ON_COLOUR}>{name}</font></td>"
        rows.append(f"<tr>{number}{''.join(f'<td align=center>{cell}</td>' for cell in cells)}</tr>")
    return "".join(rows)


def _channels(values: list[float]) -> str:
    """One number stands for three equal ones."""
    return f"{values[0]:.5g}" if len(set(values)) == 1 else ", ".join(f"{each:.1f}" for each in values)


class _Sheet(QTextBrowser):
    def __init__(self, name: str) -> None:
        super().__init__()
        self._html = ""
        self.setAccessibleName(name)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)

    def write(self, html: str) -> None:
        if html != self._html and (bar := self.verticalScrollBar()):
            self._html, scrolled = html, bar.value()
            self.setHtml(html)
            bar.setValue(scrolled)
