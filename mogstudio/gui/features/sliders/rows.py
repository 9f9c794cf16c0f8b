"""One parameter on screen: its name, the panes that it drives, its value, a way back, and its slider."""

from collections.abc import Callable

from PyQt6.QtWidgets import QWidget

from mogstudio.colours import series_colour
from mogstudio.common import counted
from mogstudio.gui.common.glossary_tips import glossary_tip
from mogstudio.gui.common.widgets import Header, Line, Tags, Text, button, column, full_label
from mogstudio.gui.features.sliders.editors import Editor
from mogstudio.gui.features.sliders.sliders import SharedSlider, Slider
from mogstudio.gui.session import Session
from mogstudio.methods.parameters import Stage, Value


class SliderRow(QWidget):
    def __init__(self, slider: Slider, session: Session, moved: Callable[[Slider, Value], object]) -> None:
        super().__init__()
        name = ", ".join(filter(None, (full_label(slider.parameter), slider.group)))
        self.slider, self._session = slider, session
        self.editor = editor = Editor(slider.parameter, name, session, self)
        editor.edited.connect(lambda value: moved(self.slider, value))
        self.label, self.note, self.tags = Text(name), Line(dim=True), Tags()
        self.label.setToolTip(glossary_tip(slider.parameter.symbol, slider.parameter.help))
        follows = slider.parameter.slider and not isinstance(slider, SharedSlider)
        self.reset = button(
            f"Reset {name}",
            lambda: session.change(self.slider.reset(session.experiment)),
            "reset",
            "Follow the shared slider again" if follows else "Back to the default",
        )
        header = Header(self.label, self.tags, editor.field or editor.control, self.reset)
        header.row.insertStretch(1)
        self.setLayout(column(header, *([editor.control] if editor.field else []), self.note, spacing=0))

    def show_value(self) -> None:
        experiment, slider = self._session.experiment, self.slider
        panes, driven = experiment.panes, slider.positions if len(experiment.panes) > 1 else ()
        tags = [(panes[at].badge, series_colour(panes[at].number or 0)) for at in driven]
        self.tags.set_tags(tags, "Drives " + ", ".join(panes[at].title for at in driven))
        self.editor.show_value(slider.value(experiment))
        self.reset.setEnabled(slider.can_reset(experiment))

    def show_note(self, wanted: bool) -> None:
        """A parameter of smoothing also says how many pixels that filled."""
        parameter, display = self.slider.parameter, self._session.display
        text = parameter.note if isinstance(parameter.note, str) else parameter.note(self.editor.value)
        if text and display and parameter.stage == Stage.REFINE:
            filled = [each.filled for at, each in enumerate(display.panes) if at in self.slider.positions]
            text += f", {counted(filled[0], 'pixel')} filled" if filled and filled[0] is not None else ""
        self.note.setText(text)
        self.note.setVisible(wanted and bool(text))
