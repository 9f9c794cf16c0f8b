"""The export dialog: a list of what can be exported, a preview, and the options."""

from functools import partial

from PyQt6.QtCore import QRectF, Qt
from PyQt6.QtGui import QFontDatabase, QGuiApplication, QImage, QPainter, QPaintEvent
from PyQt6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QListWidget,
    QPlainTextEdit,
    QPushButton,
    QStackedWidget,
    QWidget,
)

from mogstudio.common import Array
from mogstudio.gui.common.messages import describe
from mogstudio.gui.common.widgets import STRETCH, Text, column, row
from mogstudio.gui.features.exports.choices import Choices
from mogstudio.gui.features.exports.form import ExportForm
from mogstudio.gui.features.exports.kinds import KINDS, PREVIEW_CLIPS, Kind
from mogstudio.gui.writer import Writer

_SLOT = "export preview"
REMEMBERED = "width", "font_size", "scores"


def copy_preview(shown: Array | str) -> None:
    clipboard = QGuiApplication.clipboard()
    assert clipboard is not None
    if isinstance(shown, str):
        clipboard.setText(shown)
    else:
        clipboard.setImage(_as_image(shown))


def save(writer: Writer, kind: Kind, choices: Choices) -> None:
    """Ask where, and write in the background."""
    write = partial(kind.write, choices)
    if kind.formats:
        name = f"{choices.name}-{kind.title.split()[-1].lower()}"
        writer.export_file(f"Export: {kind.title}", name, kind.formats, write)
    else:
        writer.export_folder(f"Choose a folder for: {kind.title}", write)


class ExportDialog(QDialog):
    def __init__(self, writer: Writer, start: Choices, kind: str) -> None:
        super().__init__(writer.parent)
        self.setWindowTitle("Export")
        self._writer, self._tasks = writer, writer.session.tasks
        self.shown: Array | str | None = None
        """The preview, once it is that of the present choices."""
        letter = self.fontMetrics().averageCharWidth()
        self.kinds = QListWidget()
        self.kinds.setAccessibleName("What to export")
        self.kinds.addItems(KINDS)
        self.kinds.setSpacing(2)
        self.kinds.setFixedWidth(self.kinds.sizeHintForColumn(0) + 4 * letter)
        self.summary, self.state = Text(wrap=True), Text(dim=True, wrap=True)
        self._picture, self._text, self._preview = _Picture(), QPlainTextEdit(), QStackedWidget()
        self._text.setReadOnly(True)
        self._text.setAccessibleName("Preview")
        self._text.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self._text.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self._preview.addWidget(self._picture)
        self._preview.addWidget(self._text)
        self.form = ExportForm(start)
        self.form.setFixedWidth(self.form.with_defaults.sizeHint().width())
        self.copy, self.save = QPushButton("&Copy"), QPushButton("&Save…")
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        buttons.addButton(self.copy, QDialogButtonBox.ButtonRole.ActionRole)
        buttons.addButton(self.save, QDialogButtonBox.ButtonRole.AcceptRole)
        body = row(self.kinds, column(self.summary, self._preview), column(self.form, STRETCH), spacing=12)
        body.setStretch(1, 1)
        footer = row(self.state, buttons)
        footer.setStretch(0, 1)
        self.setLayout(column(body, footer, spacing=10, margin=12))
        self.save.setDefault(True)
        self.resize(writer.parent.size() * 0.8)
        buttons.accepted.connect(self._save)
        buttons.rejected.connect(self.reject)
        self.copy.clicked.connect(self._copy)
        self.finished.connect(self._cancel)
        self.form.changed.connect(self._refresh)
        self.kinds.currentRowChanged.connect(self._show_kind)
        self.kinds.setCurrentRow(list(KINDS).index(kind))
        writer.session.progressed.connect(self._show_progress)

    @property
    def kind(self) -> Kind:
        return list(KINDS.values())[self.kinds.currentRow()]

    def _show_kind(self) -> None:
        self.summary.setText(self.kind.summary)
        self.form.show_rows(self.kind.options)
        self._picture.set_image(QImage(), "Making the preview…")
        self._preview.setCurrentIndex(0)
        self._refresh()

    def _refresh(self) -> None:
        self.shown = None
        self.copy.setEnabled(False)
        self.save.setEnabled(True)
        self.state.setText("Making the preview…")
        work = self._writer.session.keeping_scores(partial(self.kind.preview, self.form.choices()))
        # Each kind has its own slot, so that it doesn't wait for a figure that is still being drawn.
        self._cancel()
        self._task = self._tasks.run(
            "", work, self._show, failed=self._fail, slot=f"{_SLOT} {self.kind.title}"
        )

    def _show_progress(self) -> None:
        if self._task in self._tasks.active and (done := self._task.fraction):
            self.state.setText(f"Making the preview: {done:.0%}. You can save without it.")

    def _cancel(self) -> None:
        for title in KINDS:
            self._tasks.cancel(f"{_SLOT} {title}")

    def _show(self, shown: Array | str) -> None:
        self.shown, partial_preview = shown, self.form.choices().dataset
        self.copy.setEnabled(self.kind.copyable and not partial_preview)
        self.state.setText(
            f"The preview has the first {PREVIEW_CLIPS} clips at most." if partial_preview else ""
        )
        if isinstance(shown, str):
            self._text.setPlainText(shown)
        else:
            self._picture.set_image(_as_image(shown))
        self._preview.setCurrentIndex(isinstance(shown, str))

    def _fail(self, error: Exception) -> None:
        # Of a dataset only the first clips were tried.
        self.save.setEnabled(self.form.choices().dataset)
        self.state.setText("")
        self._picture.set_image(QImage(), describe(error))
        self._preview.setCurrentIndex(0)

    def _copy(self) -> None:
        if self.shown is not None:
            copy_preview(self.shown)
            self.state.setText("Copied.")

    def _save(self) -> None:
        kind, choices = self.kind, self.form.choices()
        for name in REMEMBERED:
            self._writer.session.settings.setValue(f"export/{name}", float(getattr(choices.look, name)))
        self.accept()
        save(self._writer, kind, choices)


class _Picture(QWidget):
    """A picture as large as fits, or a message."""

    def __init__(self) -> None:
        super().__init__()
        self._image, self._message = QImage(), ""
        self.setAccessibleName("Preview")

    def set_image(self, image: QImage, message: str = "") -> None:
        self._image, self._message = image, message
        self.setAccessibleDescription(message)
        self.update()

    def paintEvent(self, event: QPaintEvent | None) -> None:
        room, ratio = self.rect().adjusted(12, 12, -12, -12), self.devicePixelRatioF()
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), self.palette().midlight())
            painter.drawText(room, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, self._message)
            if not self._image.isNull():
                size = self._image.size().scaled(room.size() * ratio, Qt.AspectRatioMode.KeepAspectRatio)
                modes = Qt.TransformationMode
                mode = (
                    modes.SmoothTransformation
                    if size.width() < self._image.width()
                    else modes.FastTransformation
                )
                place = QRectF(0, 0, size.width() / ratio, size.height() / ratio)
                place.moveCenter(QRectF(room).center())
                painter.drawImage(place.toRect(), self._image.scaled(size, transformMode=mode))


def _as_image(rgb: Array) -> QImage:
    height, width = rgb.shape[:2]
    return QImage(rgb.tobytes(), width, height, 3 * width, QImage.Format.Format_RGB888).copy()
