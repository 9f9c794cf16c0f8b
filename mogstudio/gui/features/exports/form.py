"""The export dialog's options. Each kind of export shows some of the rows."""

from collections.abc import Sequence
from dataclasses import replace

from PyQt6.QtCore import pyqtSignal
from PyQt6.QtWidgets import QCheckBox, QComboBox, QDoubleSpinBox, QFormLayout, QWidget

from mogstudio.evaluation.frame_metrics import DIAGNOSTICS, F_MEASURE
from mogstudio.evaluation.metrics import MEASURE_NAMES
from mogstudio.experiments.pane_names import pane_titles
from mogstudio.gui.common.widgets import choice, decimal_field
from mogstudio.gui.features.exports.choices import Choices
from mogstudio.publishing.exports.panels import panel_titles
from mogstudio.publishing.exports.printing import COLUMN_WIDTH, PAGE_WIDTH
from mogstudio.publishing.reports.options import ReportOptions

_WIDTHS = {"Whole page": PAGE_WIDTH, "One column": COLUMN_WIDTH, "Another width": 0.0}


class ExportForm(QWidget):
    changed = pyqtSignal()

    def __init__(self, start: Choices) -> None:
        super().__init__()
        self._start = start
        self._form = QFormLayout(self)
        self._form.setContentsMargins(0, 0, 0, 0)
        self._form.setRowWrapPolicy(QFormLayout.RowWrapPolicy.WrapAllRows)
        self._rows: list[tuple[str, QWidget]] = []
        self._shown: Sequence[str] = ()
        dataset, look = start.experiment.dataset, start.look
        whole = [f"All {len(dataset.entries)} of {dataset.name}"] if dataset else []
        self.clips = self._list("clips", "Clips", ["This clip", *whole], int(start.dataset))
        self.clips.setEnabled(bool(dataset))
        self.regions = self._switch("regions", "Ignore these regions in all clips", False)
        self.pane = self._list("pane", "Pane", panel_titles(start.case.experiment.panes), start.column)
        titles = pane_titles(start.case.experiment.panes)
        self.masks_of = self._list("masks_of", "Panes", ["All panes", *titles])
        self.keep_shadows = self._switch("keep_shadows", "Keep shadows, as grey 50", False)
        self.objects = self._switch("objects", "Also objects.csv", False)
        curves = [F_MEASURE, *DIAGNOSTICS]
        self.curve = self._list("curve", "Curve", curves, curves.index(start.curve))
        self.measure = self._list("metric", "Metric", list(MEASURE_NAMES.values()))
        self.decimals = self._number("decimals", "Decimals", 3, (0, 10), "", 0)
        self.against = self._list("against", "Test", ["Every pair", *(f"Against {each}" for each in titles)])
        self.with_defaults = self._switch("with_defaults", "Defaults beside changed methods", False)
        self.curves = self._switch("curves", "Curves (slower)", True)
        widths = list(_WIDTHS.values())
        self.layout_width = self._list(
            "width", "Width", list(_WIDTHS), widths.index(look.width if look.width in widths else 0)
        )
        self.inches = self._number("width", "", look.width, (1, 30), " inches", 2)
        self.inches.setAccessibleName("Width in inches")
        self.layout_width.currentIndexChanged.connect(
            lambda at: self.inches.setValue(widths[at] or self.inches.value())
        )
        self.inches.valueChanged.connect(
            lambda inches: self.layout_width.setCurrentIndex(widths.index(inches if inches in widths else 0))
        )
        self.font_size = self._number("font_size", "Font size", look.font_size, (4, 36), " points", 1)
        self.zoom = self._switch("zoom", "Zoom as on screen", look.zoom is not None)
        self.boxes = self._switch("boxes", "Boxes round objects", look.boxes)
        self.scores = self._switch("scores", "F with each mask", look.scores)
        self.changed.connect(self._enable)

    def show_rows(self, names: Sequence[str]) -> None:
        self._shown = names
        for name, field in self._rows:
            self._form.setRowVisible(field, name in names)
        self._enable()

    def choices(self) -> Choices:
        start, dataset = self._start, "clips" in self._shown and self.clips.currentIndex() > 0
        zoom = start.look.zoom if self.zoom.isChecked() else None
        metric = list(MEASURE_NAMES)[self.measure.currentIndex()]
        return replace(
            start,
            look=replace(
                start.look,
                width=self.inches.value(),
                font_size=self.font_size.value(),
                zoom=zoom,
                boxes=self.boxes.isChecked(),
                scores=self.scores.isChecked(),
            ),
            dataset=dataset,
            only=self.masks_of.currentIndex() - 1
            if "masks_of" in self._shown and self.masks_of.currentIndex()
            else None,
            shared_regions=start.experiment.scope.ignore
            if "regions" in self._shown and self.regions.isChecked()
            else (),
            objects=self.objects.isChecked(),
            keep_shadows=self.keep_shadows.isChecked() and self._marks_shadows(),
            column=self.pane.currentIndex(),
            curve=self.curve.currentText(),
            report=ReportOptions(
                (metric,) if self.measure.currentIndex() else (),
                int(self.decimals.value()),
                curves=self.curves.isChecked(),
                with_defaults=self.with_defaults.isChecked(),
                against=["", *pane_titles(start.case.experiment.panes)][self.against.currentIndex()],
            ),
        )

    def _enable(self) -> None:
        alone = not self.choices().dataset
        self.zoom.setEnabled(alone and self._start.look.zoom is not None)
        self.regions.setEnabled(not alone and bool(self._start.experiment.scope.ignore))
        self.keep_shadows.setEnabled(self._marks_shadows())

    def _marks_shadows(self) -> bool:
        """Whether the method of any chosen pane does."""
        panes, chosen = self._start.case.experiment.panes, self.masks_of.currentIndex()
        recipes = [pane.recipe for pane in ([panes[chosen - 1]] if chosen else panes)]
        return any(recipe and recipe.method.marks_shadows for recipe in recipes)

    def _list(self, name: str, label: str, items: list[str], current: int = 0) -> QComboBox:
        field = choice(label, items, lambda position: None)
        field.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        field.setCurrentIndex(current)
        field.currentIndexChanged.connect(self.changed)
        self._add(name, label, field)
        return field

    def _number(
        self, name: str, label: str, value: float, span: tuple[int, int], unit: str, decimals: int
    ) -> QDoubleSpinBox:
        field = decimal_field(label, *span, decimals, unit)
        field.setSingleStep(0.5 if decimals else 1)
        field.setValue(value)
        field.setKeyboardTracking(False)
        field.valueChanged.connect(self.changed)
        self._add(name, label, field)
        return field

    def _switch(self, name: str, text: str, checked: bool) -> QCheckBox:
        field = QCheckBox(text)
        field.setChecked(checked)
        field.toggled.connect(self.changed)
        self._add(name, "", field)
        return field

    def _add(self, name: str, label: str, field: QWidget) -> None:
        if label:
            self._form.addRow(label, field)
        else:
            self._form.addRow(field)
        self._rows.append((name, field))
