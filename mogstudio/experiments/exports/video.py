"""The panes side by side, as MP4 or GIF."""

import math
from collections.abc import Callable, Iterator
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np
from PIL import GifImagePlugin, Image, ImageDraw, ImageFont

from mogstudio.common import Array, Progress, no_progress
from mogstudio.experiments.cases import Case
from mogstudio.experiments.experiment import Pane
from mogstudio.experiments.exports.destinations import check_format, check_free
from mogstudio.experiments.exports.record import record_of
from mogstudio.experiments.pane_names import pane_titles
from mogstudio.files import atomic_path
from mogstudio.replay.stream import Stream

VIDEO_FORMATS = (".mp4", ".gif")
Painter = Callable[[Pane, Array, Array, Array | None], Array]
"""Makes a pane's picture, grey or RGB, from (pane, frame, mask, truth)."""

_TILE_SIDE = (320, 640)
_GAP, _TITLE = 6, 26
_BACKDROP = 32


def export_video(
    case: Case,
    path: Path,
    *,
    paint: Painter = lambda pane, frame, mask, truth: mask,
    force: bool = False,
    progress: Progress = no_progress,
) -> None:
    """The original, the truth if there is any, and every pane, over the case's range."""
    write = _write_mp4 if check_format(path, VIDEO_FORMATS) == ".mp4" else _write_gif
    check_free([path], force)
    with atomic_path(path) as temporary:
        write(temporary, _pictures(case, paint, progress), case.scoped.fps, record_of([case]))


def _pictures(case: Case, paint: Painter, progress: Progress) -> Iterator[Array]:
    scoped, panes = case.scoped, case.experiment.panes
    has_truth = bool(len(scoped.truth_indices))
    sheet = _Sheet(
        ["Original", *["Ground truth"] * has_truth, *pane_titles(panes)], scoped.width, scoped.height
    )
    for moment in Stream(scoped, with_truth=has_truth).run(
        [pane.source for pane in panes], progress=progress
    ):
        progress(moment.index, len(scoped))
        frame = scoped[moment.index] if moment.frame is None else moment.frame
        painted = [
            None if mask is None else paint(pane, frame, mask, moment.truth)
            for pane, mask in zip(panes, moment.results, strict=True)
        ]
        yield sheet.draw([frame, *[moment.truth] * has_truth, *painted], scoped.number(moment.index))


class _Sheet:
    """Titled tiles in rows. Small frames are enlarged by whole factors, which keeps their pixels crisp."""

    def __init__(self, titles: list[str], width: int, height: int) -> None:
        from matplotlib import get_data_path

        side = max(width, height)
        zoom = _TILE_SIDE[1] / side if side > _TILE_SIDE[1] else math.ceil(_TILE_SIDE[0] / side)
        self._size = max(1, round(width * zoom)), max(1, round(height * zoom))
        self._resampling = cv2.INTER_AREA if zoom < 1 else cv2.INTER_NEAREST
        rows = math.ceil(len(titles) / (3 if width >= height else 6))
        rows = min(rows, math.isqrt(len(titles) - 1) + 1)
        columns = math.ceil(len(titles) / rows)
        across, down = self._size[0] + _GAP, self._size[1] + _TITLE
        self._corners = [
            (_GAP + i % columns * across, _TITLE + i // columns * down) for i in range(len(titles))
        ]
        extent = _GAP + columns * across, _GAP + math.ceil(len(titles) / columns) * down
        self._blank = Image.new(
            "RGB", (extent[0] + extent[0] % 2, extent[1] + extent[1] % 2), (_BACKDROP,) * 3
        )
        self._font = ImageFont.truetype(Path(get_data_path(), "fonts", "ttf", "DejaVuSans.ttf"), 14)
        for title, (x, y) in zip(titles, self._corners, strict=True):
            self._blank.paste(self._caption(title), (x, y - _TITLE))
        self._canvas = np.array(self._blank)

    def _caption(self, text: str) -> Image.Image:
        strip = Image.new("RGB", (self._size[0], _TITLE), (_BACKDROP,) * 3)
        ImageDraw.Draw(strip).text((0, 6), text, "white", self._font)
        return strip

    def draw(self, tiles: list[Array | None], number: int) -> Array:
        canvas = self._canvas.copy()
        width, height = self._size
        canvas[:_TITLE, _GAP : _GAP + width] = np.asarray(self._caption(f"Original, frame {number}"))
        for tile, (x, y) in zip(tiles, self._corners, strict=True):
            if tile is not None:
                fitted = cv2.resize(tile, self._size, interpolation=self._resampling)
                coloured = fitted if fitted.ndim == 3 else cv2.cvtColor(fitted, cv2.COLOR_GRAY2RGB)
                canvas[y : y + height, x : x + width] = coloured
        return canvas


def _write_mp4(path: Path, pictures: Iterator[Array], fps: float, record: str) -> None:
    with av.open(str(path), "w", format="mp4") as container:
        container.metadata["comment"] = record
        rate = Fraction(fps).limit_denominator(1001) or Fraction(1, 1001)
        video = container.add_stream("libx264", rate, {"crf": "18", "preset": "veryfast"})
        for position, picture in enumerate(pictures):
            if not position:
                video.height, video.width = picture.shape[:2]
            planes: Array = cv2.cvtColor(picture, cv2.COLOR_RGB2YUV_I420)
            container.mux(video.encode(av.VideoFrame.from_ndarray(planes, "yuv420p")))
        container.mux(video.encode(None))


def _write_gif(path: Path, pictures: Iterator[Array], fps: float, record: str) -> None:
    """Frame by frame, since Pillow's `save` holds them all in memory."""
    duration = 10 * min(max(round(100 / fps), 2), 6000)  # viewers slow down anything under 20 ms
    with path.open("wb") as file:
        for position, picture in enumerate(pictures):
            image = Image.fromarray(picture).quantize(method=Image.Quantize.FASTOCTREE)
            if not position:
                file.writelines(
                    GifImagePlugin.getheader(image.copy(), info={"loop": 0, "comment": record})[0]
                )
            file.writelines(GifImagePlugin.getdata(image, duration=duration, include_color_table=True))
        file.write(b";")
