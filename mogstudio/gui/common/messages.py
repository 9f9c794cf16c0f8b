"""Errors and questions, in boxes that never block the event loop."""

import traceback
from collections.abc import Callable, Mapping

from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QDialog, QFileDialog, QInputDialog, QMessageBox, QWidget

from mogstudio.errors import InputError


def describe(error: BaseException) -> str:
    return str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"


def present(dialog: QDialog) -> None:
    """Open a dialog over its window, and free it when it closes."""
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.open()


def show_error(parent: QWidget, error: BaseException) -> None:
    """Anything but bad input also gets details that can be copied."""
    expected = isinstance(error, InputError)
    text = (
        describe(error) if expected else f"Something went wrong. Your settings are safe.\n\n{describe(error)}"
    )
    # A fault in a paint or timer slot would otherwise open boxes without end.
    if any(box.isVisible() and box.text() == text for box in parent.findChildren(QMessageBox)):
        return
    box = _box(parent, QMessageBox.Icon.Warning if expected else QMessageBox.Icon.Critical, text)
    if not expected:
        box.setDetailedText("".join(traceback.format_exception(error)))
    present(box)


def inform(parent: QWidget, text: str) -> None:
    present(_box(parent, QMessageBox.Icon.Information, text))


def confirm(parent: QWidget, question: str, verb: str, then: Callable[[], object]) -> None:
    ask_which(parent, question, {verb: then})


def ask_which(parent: QWidget, question: str, answers: Mapping[str, Callable[[], object]]) -> None:
    box = _box(parent, QMessageBox.Icon.Question, question)
    box.setStandardButtons(QMessageBox.StandardButton.Cancel)
    chosen = {box.addButton(text, QMessageBox.ButtonRole.AcceptRole): then for text, then in answers.items()}
    box.buttonClicked.connect(lambda clicked: clicked in chosen and chosen[clicked]())
    present(box)


def ask_text(parent: QWidget, title: str, label: str, text: str, then: Callable[[str], object]) -> None:
    dialog = QInputDialog(parent)
    dialog.setWindowTitle(title)
    dialog.setLabelText(label)
    dialog.setTextValue(text)
    dialog.textValueSelected.connect(then)
    present(dialog)


def ask_file(parent: QWidget, title: str, then: Callable[[str], object], kinds: str = "") -> None:
    _ask_path(QFileDialog(parent, title, "", kinds), QFileDialog.FileMode.ExistingFile, then)


def ask_folder(parent: QWidget, title: str, then: Callable[[str], object]) -> None:
    _ask_path(QFileDialog(parent, title), QFileDialog.FileMode.Directory, then)


def ask_save(parent: QWidget, title: str, name: str, kinds: str, then: Callable[[str], object]) -> None:
    """Asks before overwriting. `kinds` is like "PNG (*.png);;PDF (*.pdf)"; a bare name gets its suffix."""
    dialog = QFileDialog(parent, title, name, kinds)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)

    def use_suffix_of(kind: str) -> None:
        dialog.setDefaultSuffix(kind.rstrip(")").rpartition(".")[2])

    use_suffix_of(kinds.split(";;")[0])
    dialog.filterSelected.connect(use_suffix_of)
    _ask_path(dialog, QFileDialog.FileMode.AnyFile, then)


def _ask_path(dialog: QFileDialog, mode: QFileDialog.FileMode, then: Callable[[str], object]) -> None:
    dialog.setFileMode(mode)
    dialog.accepted.connect(lambda: then(dialog.selectedFiles()[0]))
    present(dialog)


def _box(parent: QWidget, kind: QMessageBox.Icon, text: str) -> QMessageBox:
    box = QMessageBox(kind, "mogstudio", text, QMessageBox.StandardButton.Ok, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    return box
