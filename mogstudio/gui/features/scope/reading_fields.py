"""The fields of the scope dialog that change how the clip's files are read."""

import re
from typing import Any

from PyQt6.QtWidgets import QFormLayout, QLineEdit

from mogstudio.clips.clip import Clip
from mogstudio.clips.truth.mask_values import as_colour
from mogstudio.errors import InputError
from mogstudio.experiments.experiment import ClipSetup
from mogstudio.gui.common.widgets import STRETCH, choice, decimal_field, number_field, row

_UNITS = ("frames a second", "seconds between frames")


class ReadingFields:
    def __init__(self, source: Clip, setup: ClipSetup) -> None:
        self._source = source
        self.levels = [decimal_field(f"Value shown as {end}", -1e12, 1e12, 4) for end in ("black", "white")]
        for box, level in zip(self.levels, source.levels or (), strict=False):
            box.setValue(level)
        self.rate = decimal_field("Frame rate or interval", 0, 1e6, 4)
        self.rate.setSpecialValueText("As in the file" if source.timed or setup.fps else "Not known")
        self.rate.setToolTip("Times come from this rate. Set it to 0 to use the file's own times.")
        self.unit = choice("Unit of the rate", _UNITS, lambda _: None)
        if setup.fps:
            self.unit.setCurrentIndex(setup.fps < 1)
            self.rate.setValue(max(setup.fps, 1 / setup.fps))
        self.channel = number_field("Channel", 0, source.channels, setup.channel or 0)
        self.channel.setSpecialValueText("All" if source.channels == 3 else "First")
        self.background = QLineEdit(str(setup.truth_background).strip("()").replace("None", ""))
        self.background.setAccessibleName("Truth's background")
        self.background.setPlaceholderText("Automatic, or a value such as 255 or 96, 48, 16")
        self._shown = self._values()

    def add_to(self, form: QFormLayout) -> None:
        """Only the fields that mean something for this clip. A camera's clip has no files."""
        if not self._source.source:
            return
        form.addRow("Frame rate", row(self.rate, self.unit, STRETCH))
        if self._source.channels > 1:
            form.addRow("Channel", row(self.channel, STRETCH))
        if self._source.levels:
            form.addRow("Black and white", row(*self.levels))
        if len(self._source.truth_indices) and self._source.inputs:
            form.addRow("Truth's background", self.background)

    def changes(self) -> dict[str, Any]:
        """The fields of the experiment that the user has changed."""
        return {name: value for name, value in self._values().items() if value != self._shown[name]}

    def _values(self) -> dict[str, Any]:
        rate = self.rate.value()
        return {
            "levels": (self.levels[0].value(), self.levels[1].value()),
            "fps": (1 / rate if self.unit.currentIndex() else rate) if rate else None,
            "channel": self.channel.value() or None,
            "truth_background": self._background(),
        }

    def _background(self) -> int | tuple[int, int, int] | None:
        text = self.background.text().strip("() ")
        if not re.fullmatch(r"[0-9, ]*", text):
            raise InputError(f"The truth's background is one number or three, from 0 to 255, not {text}.")
        numbers = [int(digits) for digits in re.findall("[0-9]+", text)]
        colour = as_colour(numbers or None)
        return numbers[0] if len(numbers) == 1 else colour
