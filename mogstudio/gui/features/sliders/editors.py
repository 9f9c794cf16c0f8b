"""The controls for one parameter, made from its declaration."""

from PyQt6.QtCore import QObject, QSignalBlocker, QSize, Qt, QTimer, pyqtSignal
from PyQt6.QtGui import QKeyEvent, QWheelEvent
from PyQt6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QLineEdit,
    QSizePolicy,
    QSlider,
    QToolTip,
    QWidget,
)

from mogstudio.errors import InputError
from mogstudio.gui.common.widgets import choice, plain_tip, value_text
from mogstudio.gui.features.sliders.hint_slider import HintSlider
from mogstudio.gui.session import Session
from mogstudio.inspection.what_if import POSITIONS
from mogstudio.methods.parameters import Parameter, Value

_KEY_STEP = 10
_NOTCH = 120


class _Slider(HintSlider):
    stepped = pyqtSignal(int)

    def __init__(self, parameter: Parameter) -> None:
        super().__init__(parameter)
        self._turned = 0
        self.setRange(0, POSITIONS)
        self.setPageStep(POSITIONS // 10)
        self.setSingleStep(_KEY_STEP)
        self.setMinimumWidth(50)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def keyPressEvent(self, event: QKeyEvent | None) -> None:
        assert event is not None
        if event.key() in (Qt.Key.Key_Right, Qt.Key.Key_Up):
            self.stepped.emit(1)
        elif event.key() in (Qt.Key.Key_Left, Qt.Key.Key_Down):
            self.stepped.emit(-1)
        else:
            super().keyPressEvent(event)

    def wheelEvent(self, event: QWheelEvent | None) -> None:
        assert event is not None
        # Scrolling the panel must not change whatever passes under the pointer.
        if self.hasFocus() and event.angleDelta().y():
            # A trackpad sends a notch's worth in many small events.
            self._turned += event.angleDelta().y()
            notches = int(self._turned / _NOTCH)
            self._turned -= notches * _NOTCH
            for _ in range(abs(notches)):
                self.stepped.emit(1 if notches > 0 else -1)
        else:
            event.ignore()


class _Field(QLineEdit):
    def __init__(self) -> None:
        super().__init__()
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Ignored)

    def sizeHint(self) -> QSize:
        return QSize(self.fontMetrics().horizontalAdvance("0.00012") + 8, self.fontMetrics().height())


class Editor(QObject):
    """`control` is a slider, a check box or a list; a number also has a `field` to type it in."""

    edited = pyqtSignal(object)

    def __init__(self, parameter: Parameter, name: str, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._session = session
        self._held_back: list[Value] = []
        session.display_ready.connect(self._catch_up)
        self.parameter = parameter
        self.value: Value = parameter.default
        self.field: QLineEdit | None = None
        self.control = self._number(name) if parameter.numeric else self._option(name)
        self.control.setAccessibleName(name)
        self.control.setToolTip(plain_tip(parameter.help))

    def show_value(self, value: Value) -> None:
        self.value = value
        control = self.control
        with QSignalBlocker(control):
            if isinstance(control, QCheckBox):
                control.setChecked(bool(value))
            elif isinstance(control, QComboBox):
                control.setCurrentText(str(value))
            elif isinstance(control, QSlider) and not control.isSliderDown():
                control.setValue(self._position(value))
        if self.field and not self.field.isModified() and self.field.text() != value_text(value):
            self.field.setText(value_text(value))
            self.field.setCursorPosition(0)

    def _option(self, name: str) -> QWidget:
        choices = self.parameter.choices
        if choices:
            options = choice(name, choices, lambda position: self.edited.emit(choices[position]))
            return options
        box = QCheckBox()
        box.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        box.toggled.connect(self.edited.emit)
        return box

    def _number(self, name: str) -> QWidget:
        parameter = self.parameter
        slider = _Slider(parameter)
        slider.valueChanged.connect(self._slide)
        slider.sliderReleased.connect(self._release)
        slider.stepped.connect(self._step)
        slider.pointed.connect(self._session.hinted)
        field = self.field = _Field()
        field.setAlignment(Qt.AlignmentFlag.AlignRight)
        field.setAccessibleName(f"{name} value")
        field.setToolTip(
            plain_tip(f"Type {parameter.expected}" + (f" ({parameter.unit})." if parameter.unit else "."))
        )
        field.editingFinished.connect(self._typed)
        field.returnPressed.connect(slider.setFocus)
        return slider

    def _slide(self, position: int) -> None:
        """A drag goes on to its newest value when the last has been answered, which spares the cores."""
        assert isinstance(self.control, QSlider) and self.field
        self._held_back = [self._value_at(position)]
        self.field.setText(value_text(self._held_back[0]))
        if self._session.answered or not self.control.isSliderDown():
            self._send()

    def _catch_up(self) -> None:
        if self._held_back and self._session.answered:
            # After the other slots, so that they see this scene beside the settings that it answers.
            QTimer.singleShot(0, self._send)

    def _release(self) -> None:
        self._send()
        self.show_value(self.value)

    def _send(self) -> None:
        if self._held_back:
            self.edited.emit(self._held_back.pop())

    def _position(self, value: Value) -> int:
        return POSITIONS if value is None else round(self.parameter.position(float(value)) * POSITIONS)

    def _value_at(self, position: int) -> Value:
        unset = self.parameter.default is None and position == POSITIONS
        return None if unset else self.parameter.at(position / POSITIONS)

    def _step(self, direction: int) -> None:
        """Go to the next position that has another value, which for whole numbers may be far."""
        start = round(self._position(self.value) / _KEY_STEP + direction) * _KEY_STEP
        for position in range(start, POSITIONS + 1 if direction > 0 else -1, direction * _KEY_STEP):
            if self._value_at(position) != self.value:
                self.edited.emit(self._value_at(position))
                return

    def _typed(self) -> None:
        field = self.field
        assert field is not None
        if not field.isModified():
            return
        field.setModified(False)
        try:
            self.edited.emit(self.parameter.parse(field.text()))
        except InputError as error:
            QToolTip.showText(field.mapToGlobal(field.rect().bottomLeft()), plain_tip(str(error)), field)
        self.show_value(self.value)
