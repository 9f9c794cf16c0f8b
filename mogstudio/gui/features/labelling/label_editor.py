"""The frame being labelled: its picture, the strokes on it, and their undo."""

from collections.abc import Callable
from typing import NamedTuple

import cv2
from PyQt6.QtCore import QPointF, QRectF, Qt
from PyQt6.QtGui import QBrush, QColor, QImage, QPainter, QTransform

from mogstudio.clips.clip import BACKGROUND, FOREGROUND, OUTSIDE, SHADOW, UNKNOWN, Clip
from mogstudio.clips.scope import Polygon
from mogstudio.clips.truth.label_store import UNPAINTED
from mogstudio.colours import BLUE, SKY, YELLOW
from mogstudio.common import Array
from mogstudio.evaluation import painting
from mogstudio.evaluation.label_book import LabelBook
from mogstudio.evaluation.painting import Box, FrameLabels, Point
from mogstudio.gui.canvas import Canvas
from mogstudio.gui.common import marks
from mogstudio.gui.features.labelling.label_sync import LabelSync
from mogstudio.gui.history import UndoStep
from mogstudio.gui.session import Session
from mogstudio.gui.tools import PolygonTool, from_source, outline
from mogstudio.gui.viewport import Tool

BRUSH, POLYGON, ERASER = "Brush", "Polygon", "Eraser"
COLOURS = {FOREGROUND: "#FF3D8B", BACKGROUND: SKY, UNKNOWN: YELLOW}
_TINTS = COLOURS | {SHADOW: BLUE, OUTSIDE: "#5A5A5A"}
_COLOUR_TABLE = [QColor(_TINTS[at]).rgb() & 0x80FFFFFF if at in _TINTS else 0 for at in range(256)]


class _Page(NamedTuple):
    book: LabelBook
    clip: Clip
    number: int
    sheet: FrameLabels
    labels: Array
    """The sheet, and on it the stroke under way."""


class LabelEditor(Tool):
    def __init__(self, session: Session, label_sync: LabelSync, changed: Callable[[], object]) -> None:
        self.kind, self.value, self.size = BRUSH, FOREGROUND, 1
        self.polygon = PolygonTool(session, self._fill, COLOURS[self.value])
        self.page: _Page | None = None
        self.shows_paint = True
        self._session, self._label_sync, self._changed = session, label_sync, changed
        self._repaint = session.viewport.marks_changed.emit
        self._stroke_at: Point | None = None
        self._pointer: QPointF | None = None
        self._detail_for: tuple[Clip, int] | None = None
        self._detail: Array | None = None

    @property
    def seen(self) -> Box:
        clip = self._session.clip
        assert clip is not None
        return clip.scope.crop or (0, 0, clip.clip.width, clip.clip.height)

    def follow(self) -> None:
        """Turn to the labels of the frame at the playhead."""
        session, book, base, page = self._session, self._label_sync.book, self._label_sync.base, self.page
        if not (session.clip and book and base):
            return
        number = session.clip.number(session.index)
        if page and page.number != number:
            self.put_down()
        sheet = book.held(number)
        if sheet is None:
            session.tasks.run(
                "", lambda _: book.read(number), lambda _: self._changed(), slot="reading labels"
            )
        elif self.page and self.page.sheet == sheet:
            self.page = self.page._replace(book=book)
        else:
            self.page, self.shows_paint = _Page(book, base, number, sheet, sheet.labels()), True
        self._fetch_detail(base, number)
        self._repaint()

    def put_down(self) -> None:
        """Keep the stroke under way, and let go of the frame."""
        page, stroking = self.page, self._stroke_at is not None
        self.page = self._stroke_at = None
        self.polygon.cancel()
        if page and stroking:
            self._commit(page)

    def edit(
        self, book: LabelBook, clip: Clip, before: dict[int, FrameLabels], after: dict[int, FrameLabels]
    ) -> None:
        if before != after:
            self._label_sync.write(book, clip, after)
            if book is self._label_sync.book:  # or the history is another clip's by now
                self._session.history.push(UndoStep(self._put_back, (after, before), (before, after)))

    def replace_sheet(self, sheet: Callable[[FrameLabels], FrameLabels]) -> None:
        self._end_stroke()
        if page := self.page:
            self.edit(page.book, page.clip, {page.number: page.sheet}, {page.number: sheet(page.sheet)})

    def peek(self) -> None:
        """Hide the paint until the next stroke or frame, or show it again."""
        self.shows_paint = not self.shows_paint
        self._repaint()

    def press(self, point: QPointF) -> None:
        session, self.shows_paint = self._session, True
        if session.playing:
            session.set_playing(False)
        elif self.kind == POLYGON and self._frame() is not None:
            self.polygon.press(point)
        elif self.page and session.clip and self._frame() is not None:
            self._stroke_at = session.clip.to_source(point.x(), point.y())
            self.move(point, pressed=True)

    def move(self, point: QPointF, pressed: bool) -> None:
        self._pointer, clip = point, self._session.clip
        if self._stroke_at is not None and self.page and clip:
            start, self._stroke_at = self._stroke_at, clip.to_source(point.x(), point.y())
            value = UNPAINTED if self.kind == ERASER else self.value
            painting.brush(self.page.labels, self.seen, start, self._stroke_at, self.size, value)
        self.polygon.move(point, pressed)

    def release(self, point: QPointF) -> None:
        self.move(point, pressed=False)
        self._end_stroke()

    def double_click(self, point: QPointF) -> None:
        if self.kind == POLYGON:
            self.polygon.double_click(point)
        else:
            self.press(point)

    def paint(self, painter: QPainter, canvas: Canvas) -> None:
        clip, frame = self._session.clip, self._frame()
        whole = QRectF(0, 0, canvas.viewport.width, canvas.viewport.height)
        if clip is None or frame is None:
            # The last frame is dimmed, unless it is playback that has left it behind.
            painter.fillRect(whole, QColor(11, 12, 14, 0 if self._session.playing else 120))
            return
        painter.save()
        painter.setClipRect(whole)
        shrinks = canvas.to_widget.m11() * canvas.devicePixelRatioF() * clip.scope.scale < 1
        painter.setTransform(from_source(clip), combine=True)
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, shrinks)
        if self._detail is not None and clip.scope.scale < 1:
            painter.drawImage(QPointF(), marks.as_image(self._detail))
        if self.page and self.shows_paint:
            layer = _paint_layer(self.page.labels, painter.transform(), canvas)
            painter.resetTransform()
            painter.drawImage(QPointF(), layer)
        painter.restore()
        for overlay in (
            *(() if self._detail is None else canvas.viewport.overlays),
            self.polygon.paint,
            self._paint_pointer,
        ):
            painter.save()
            overlay(painter, canvas)
            painter.restore()

    def _paint_pointer(self, painter: QPainter, canvas: Canvas) -> None:
        clip, pointer = self._session.clip, self._pointer
        if clip and pointer is not None and self.kind != POLYGON and canvas.underMouse():
            radius = self.size / 2 * from_source(clip).m11()
            colour = "#FFFFFF" if self.kind == ERASER else COLOURS[self.value]
            outline(painter, colour, lambda: painter.drawEllipse(pointer, radius, radius), 1)

    def _frame(self) -> Array | None:
        """The picture at the playhead, once it has arrived. Nothing may be painted over any other."""
        scene = self._session.display
        return (
            scene.original.image
            if scene and scene.original and scene.order.index == self._session.index
            else None
        )

    def _fetch_detail(self, base: Clip, number: int) -> None:
        """At a reduced working resolution, edges are still traced on the source's own pixels."""
        session, wanted = self._session, (base, number)
        if self._detail_for == wanted:
            return
        self._detail = self._detail_for = None
        session.tasks.cancel("label detail")
        if session.playing or session.experiment.scope.scale == 1:
            return
        self._detail_for = wanted

        def show(detail: Array) -> None:
            self._detail = detail
            self._repaint()

        def decode(progress: object) -> Array:
            return cv2.cvtColor(base[base.index(number)], cv2.COLOR_RGB2BGRA)

        # The panes already say so if a frame can't be read.
        session.tasks.run("", decode, show, failed=lambda error: None, slot="label detail")

    def _fill(self, corners: Polygon) -> None:
        if page := self.page:
            painting.fill(page.labels, self.seen, corners, self.value)
            self._commit(page)

    def _end_stroke(self) -> None:
        stroking, self._stroke_at = self._stroke_at is not None, None
        if stroking and self.page:
            self._commit(self.page)

    def _commit(self, page: _Page) -> None:
        sheet = FrameLabels.of(page.labels, page.sheet.done)
        if page is self.page:
            self.page = page._replace(sheet=sheet)
        self.edit(page.book, page.clip, {page.number: page.sheet}, {page.number: sheet})

    def _put_back(self, change: tuple[dict[int, FrameLabels], dict[int, FrameLabels]]) -> None:
        """It puts back whole frames, so it spares those on which another window or a lesson has painted."""
        book, base, (left, sheets) = self._label_sync.book, self._label_sync.base, change
        with self._session.reporting():
            untouched = book and all(book.read(number) == sheet for number, sheet in left.items())
            if not (book and base and untouched):
                self._session.say("That step is skipped, since its labels have been changed elsewhere.")
                return
            self.page = self._stroke_at = None
            self._label_sync.write(book, base, sheets)
            if len(sheets) == 1:
                self._session.seek_number(*sheets)


def _paint_layer(labels: Array, to_widget: QTransform, canvas: Canvas) -> QImage:
    """Hatched as well as tinted, or paint would vanish on anything of its own colour."""
    height, width = labels.shape
    image = QImage(labels.data, width, height, width, QImage.Format.Format_Indexed8)  # type: ignore[call-overload]
    image.setColorTable(_COLOUR_TABLE)
    layer = QImage(canvas.size() * canvas.devicePixelRatioF(), QImage.Format.Format_ARGB32_Premultiplied)
    layer.setDevicePixelRatio(canvas.devicePixelRatioF())
    layer.fill(0)
    with QPainter(layer) as painter:
        painter.setTransform(to_widget)
        painter.drawImage(QPointF(), image)
        painter.resetTransform()
        painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_SourceAtop)
        painter.fillRect(canvas.rect(), QBrush(QColor("#FFFFFF"), Qt.BrushStyle.BDiagPattern))
    return layer
