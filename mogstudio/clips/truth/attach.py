"""Giving a clip its ground truth.

## Truth

Truth has CDnet's five labels: 0 is background, 50 shadow, 85 outside the region of interest, 170 unknown and
255 foreground.

Truth is found in a `groundtruth`, `gt` or `truth` folder beside the frames or beside their folder; in `X-GT`
or `X_gt` beside a clip `X`; and in files such as `gt000470.png` among the frames. `--truth PATH` attaches a
folder, one mask, or a video or stack of masks. `ArrayClip`, `count` and `score --masks` read masks by the
same rules. Eight masks spread over the clip decide how the set was saved. A truth folder beside several
folders of frames goes with the one called `input`, `frames` or `images`. Any other gets a notice, and needs
`--truth`.

Masks are read like this:

- CDnet labels, grey or palette: the same labels.
- 0/1, 1-bit, or object numbers: foreground where not 0.
- colours: black is background, grey 128 unknown, the rest foreground.
- a background that isn't black: the colour along the edges is background, with a notice.
- soft edges or probabilities: foreground where at least 128, or 0.5.
- JPEG or lossy video: the nearest of 0, 255 and any CDnet grey that fills an area.

Truth with black objects on white is inverted. A method's masks never are, since they may really be nearly all
foreground. Truth that comes out as all foreground, or that holds marks but no foreground, gets a notice.

Masks are paired with frames by number, so a few are enough. Masks numbered 1 to n go with a video's frames 0
to n − 1. A video of masks that is as long as the clip goes with it frame for frame; one of another length is
accepted only if the clip counts from 0. Masks of another size than the frames are refused, never resized.
"""

from abc import abstractmethod
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from pathlib import Path

from mogstudio.clips.clip import OUTSIDE, Clip, WrappedClip
from mogstudio.clips.crop import Crop
from mogstudio.clips.datasets.layouts import ClipLayout
from mogstudio.clips.readers.file_series import Series
from mogstudio.clips.readers.images import read_image
from mogstudio.clips.truth.mask_files import MaskFiles, wrong_size
from mogstudio.clips.truth.mask_sets import examine_truth
from mogstudio.clips.truth.mask_values import Colour, MaskStyle
from mogstudio.common import Array


def contains(ascending: Sequence[int], value: int) -> bool:
    at = bisect_left(ascending, value)
    return at < len(ascending) and ascending[at] == value


class WithTruth(WrappedClip):
    """Another clip's frames, with other truth."""

    def __init__(self, clip: Clip, indices: Sequence[int]) -> None:
        super().__init__(clip)
        self.truth_indices, self.default_start = indices, clip.default_start

    @abstractmethod
    def _labels(self, index: int) -> Array | None:
        """The truth at one of `truth_indices`."""

    def truth(self, index: int) -> Array | None:
        index = index + len(self) if index < 0 else index
        return self._labels(index) if contains(self.truth_indices, index) else None

    def _frame(self, index: int) -> Array:
        return self.clip[index]

    def read_view(self, indices: range, view: Crop) -> Array:
        return self.clip.read_view(indices, view)

    def timestamp(self, index: int) -> float:
        return self.clip.timestamp(index)


class WithTruthFiles(WithTruth):
    """Only the pixels in the layout's region count, and only the frames in its span."""

    def __init__(
        self, clip: Clip, where: str | Path | Series, layout: ClipLayout | None, background: Colour | None
    ) -> None:
        self._masks = masks = MaskFiles(where, clip)
        region, span, notes = (layout.region, layout.span, layout.notes) if layout else (None, None, ())
        self._outside = _outside(region, clip) if region else None
        indices, notices = masks.indices, masks.notices
        if span:
            first = bisect_left(indices, span[0], key=clip.number)
            indices = indices[first : bisect_right(indices, span[1], key=clip.number)]
            if not indices:
                notices.append(
                    f"No truth lies in frames {span[0]} to {span[1]}, which temporalROI.txt names."
                )
        super().__init__(clip, indices)
        self.inputs += (*masks.inputs, *notes, *filter(None, [region]))
        name, examined = f"The truth in {masks.path.name}", indices or masks.indices
        self._style, oddities = examine_truth(name, masks.stored, examined, masks.greys, background)
        self._labels(examined[0])
        masks.release()
        self.add_notices(*notices, *oddities)

    def _labels(self, index: int) -> Array:
        truth = self._style.labels(self._masks.stored(index))
        if truth.shape != (self.height, self.width):
            raise wrong_size("truth", self._masks.file(index), truth.shape, self)
        if self._outside is not None:
            truth[self._outside] = OUTSIDE
        return truth

    def release(self) -> None:
        self._masks.release()
        super().release()


def _outside(path: Path, clip: Clip) -> Array | None:
    region = MaskStyle().labels(read_image(path))
    if region.all():
        return None
    # As in CDnet's `traffic`, a region may be wider than the frames.
    if region.shape[0] != clip.height or region.shape[1] < clip.width:
        raise wrong_size("region", path, region.shape, clip)
    return region[:, : clip.width] == 0
