"""The one way in: from a path to a clip with its truth."""

from bisect import bisect_left
from pathlib import Path

from mogstudio.clips.clip import Clip
from mogstudio.clips.datasets.layouts import Layout, locate
from mogstudio.clips.datasets.listing import DatasetRoot, existing, find_clips
from mogstudio.clips.readers.file_series import Listing, Series, series
from mogstudio.clips.readers.images import read_image
from mogstudio.clips.readers.levels import Levels
from mogstudio.clips.readers.sequence import ImageSequence
from mogstudio.clips.readers.single_files import is_frame, open_file
from mogstudio.clips.scenes import open_scene
from mogstudio.clips.truth.attach import with_truth_files
from mogstudio.clips.truth.label_store import LabelStore, with_labels
from mogstudio.clips.truth.mask_values import is_picture
from mogstudio.errors import InputError


def open_clip(
    path: str | Path,
    truth: str | Path | None = None,
    *,
    levels: Levels | None = None,
    labels: str | Path | None = None,
    fps: float | None = None,
    channel: int | None = None,
    truth_background: int | tuple[int, int, int] | None = None,
) -> Clip:
    """Open a video, an image folder or one of its frames, a stack, or a `demo:` scene.

    `truth` replaces any truth found beside the frames. `levels` are the values that become 0 and 255 in a
    16-bit or float clip. `labels` is a folder of painted labels, which take precedence over the truth.
    """
    if str(path).startswith("demo:"):
        scene = open_scene(str(path).removeprefix("demo:"))
        clip = with_truth_files(scene, truth) if truth else scene
    elif str(path).startswith("camera:"):
        raise InputError(f"{path} is live, so only the window can open it. Save a recording there first.")
    else:
        clip = _open_path(existing(path), truth, levels)
    if labels:
        store = LabelStore(labels, clip.width, clip.height)
        clip = with_labels(clip, store)
        if not store.folder.exists():
            clip.notices = [*clip.notices, f"There are no labels at {store.folder}."]
    return clip


def _open_path(path: Path, truth: str | Path | None, levels: Levels | None) -> Clip:
    layout = locate(path, is_frame=path.is_file() and is_frame(path))
    if path.is_dir() and (layout is None or (isinstance(layout.frames, Path) and not layout.truth)):
        entries = find_clips(path)
        if not entries:
            raise InputError(f"{path} holds no images or videos.")
        if layout is None or len(entries) > 1:
            raise DatasetRoot(path, entries)
    assert layout is not None
    clip = _open_frames(layout, levels)
    clip.source = str(path)
    if truth:
        return with_truth_files(clip, truth, layout.region, layout.span)
    if layout.truth and _holds_masks(layout.truth):
        return with_truth_files(clip, layout.truth, layout.region, layout.span)
    return clip


def _holds_masks(truth: Path | Series) -> bool:
    """A truth folder may be empty or, as in SBI, hold only a picture of the empty scene."""
    if isinstance(truth, Series) or not truth.is_dir():
        return True
    listing = Listing(truth)
    if 0 < len(listing.images) <= 4 and is_frame(first := truth / min(listing.images)):
        return not is_picture(read_image(first))
    return bool(listing.images or listing.videos)


def _open_frames(layout: Layout, levels: Levels | None) -> Clip:
    if isinstance(layout.frames, Path):
        clip = open_file(layout.frames, levels)
    else:
        clip = ImageSequence(series(layout.folder, layout.frames), levels)
        if not clip.numbered and len(clip) > 1:
            clip.notices.append("The file names hold no frame numbers, so frames are counted in name order.")
    clip.name = layout.name
    if layout.left_out:
        clip.notices.append(
            f"Images that aren't named like {clip.files[0].name} are left out: {layout.left_out}."
        )
    if layout.start is not None and layout.start <= clip.numbers[-1]:
        clip.default_start = bisect_left(clip.numbers, layout.start)
    return clip
