"""Giving a clip its ground truth."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from pathlib import Path

from mogstudio.clips.clip import OUTSIDE, Clip
from mogstudio.clips.crop import Crop
from mogstudio.clips.readers.file_series import Series
from mogstudio.clips.readers.images import read_image
from mogstudio.clips.truth.mask_files import MaskFiles, wrong_size
from mogstudio.clips.truth.mask_values import exact_labels
from mogstudio.common import Array


def contains(ascending: Sequence[int], value: int) -> bool:
    at = bisect_left(ascending, value)
    return at < len(ascending) and ascending[at] == value


class WithTruth(Clip):
    """Another clip's frames, with this truth in place of its own."""

    def __init__(self, clip: Clip, indices: Sequence[int], labels: Callable[[int], Array | None]) -> None:
        self.clip, self.truth_indices, self._labels = clip, indices, labels
        self.take_description(clip)
        self.default_start = clip.default_start

    def truth(self, index: int) -> Array | None:
        index += len(self) * (index < 0)
        return self._labels(index) if contains(self.truth_indices, index) else None

    def _frame(self, index: int) -> Array:
        return self.clip[index]

    def read_view(self, indices: range, view: Crop) -> Array:
        return self.clip.read_view(indices, view)

    def timestamp(self, index: int) -> float:
        return self.clip.timestamp(index)


def with_truth_files(
    clip: Clip, where: str | Path | Series, region: Path | None = None, span: tuple[int, int] | None = None
) -> Clip:
    """Only pixels that are on in the `region` image count, and only frames whose numbers are in `span`."""
    masks = MaskFiles(where, clip)
    outside = _outside(region, clip) if region else None

    def labels(index: int) -> Array | None:
        truth = masks.labels(index)
        if truth is not None:
            if truth.shape != (clip.height, clip.width):
                raise wrong_size("truth", masks.file(index), truth.shape, clip)
            if outside is not None:
                truth[outside] = OUTSIDE
        return truth

    labels(masks.indices[0])
    indices = masks.indices
    if span:
        first, last = (
            bisect_left(indices, span[0], key=clip.number),
            bisect_right(indices, span[1], key=clip.number),
        )
        indices = indices[first:last]
        if not indices:
            masks.notices.append(
                f"No truth lies in frames {span[0]} to {span[1]}, which temporalROI.txt names."
            )
    result = WithTruth(clip, indices, labels)
    if masks.notices:
        result.notices = [*clip.notices, *masks.notices]
    return result


def _outside(path: Path, clip: Clip) -> Array | None:
    region = exact_labels(read_image(path))
    if region.all():
        return None
    # As in CDnet's `traffic`, a region may be wider than the frames.
    if region.shape[0] != clip.height or region.shape[1] < clip.width:
        raise wrong_size("region", path, region.shape, clip)
    return region[:, : clip.width] == 0
