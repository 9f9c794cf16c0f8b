"""Questions, in boxes that never block the event loop."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QDialog, QFileDialog, QInputDialog, QMessageBox, QWidget

from mogstudio.errors import InputError
from mogstudio.experiments.file import ClipMissing


def describe(error: BaseException) -> str:
    return str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"


def present(dialog: QDialog) -> None:
    """Open a dialog over its window, and free it when it closes."""
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.open()


def confirm(parent: QWidget, question: str, verb: str, then: Callable[[], object]) -> None:
    ask_which(parent, question, {verb: then})


def ask_which(parent: QWidget, question: str, answers: Mapping[str, Callable[[], object]]) -> None:
    box = QMessageBox(
        QMessageBox.Icon.Question, "mogstudio", question, QMessageBox.StandardButton.Cancel, parent
    )
    box.setTextFormat(Qt.TextFormat.PlainText)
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


def ask_number(
    parent: QWidget, title: str, label: str, among: Sequence[int], value: int, then: Callable[[int], object]
) -> None:
    dialog = QInputDialog(parent)
    dialog.setWindowTitle(title)
    dialog.setLabelText(label)
    dialog.setIntRange(among[0], among[-1])
    dialog.setIntValue(value)
    dialog.intValueSelected.connect(then)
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


def ask_for_clip(parent: QWidget, error: ClipMissing, then: Callable[[str], object]) -> None:
    lost = Path(error.experiment.clip)
    ask = ask_file if lost.suffix else ask_folder
    question = f"{error}\n\nIf it has moved, show where it is now. Everything else stays as it was saved."
    confirm(parent, question, "Find it…", lambda: ask(parent, f"Where is {lost.name}?", then))
