"""The one way in: from a path to a clip with its truth.

## What opens

The window, the command line and `open_clip` take the same paths. Nothing is written beside an input. What
can't be read raises an `InputError` that names the file and the cause. Smaller faults are listed in
`clip.notices`.

Python indexes frames from 0. Everything else uses a frame's own number, `clip.number(i)`: the number in its
file name or, in videos and stacks, a count from 0.

- a video or GIF: anything that FFmpeg decodes.
- a folder of images, or one of them: the whole sequence: PNG, JPEG, BMP, TIFF, WebP, JPEG 2000, Netpbm or
  `.npy`.
- a TIFF stack (plain, ImageJ or OME), animated PNG or WebP: a frame for each time or page.
- a `.npy` stack: shaped (n, H, W), (n, H, W, channels) or (n, channels, H, W).
- a [dataset's](../../datasets.md) clip: its frames and truth.
- a folder of clips: a list to choose from, searched four folders deep; exported results are left out.
- `demo:`, `demo:NAME`: a [generated scene](#generated-scenes).
- `camera:0`: a [camera](#camera), in the window only.

Every kind of file is read by the same rules. A frame is turned and mirrored as its EXIF tag or the video
says, and so is its truth. Grey becomes three equal channels, and alpha is dropped. The bytes are the same in
any order of reading, and on x86 and ARM. A file that is changed or deleted while its clip is open gives an
error, so a run never mixes two versions.

An open clip holds no file open, and a video's decoder closes a few seconds after its last use. Clips can be
pickled, and read from threads and from forked processes.

The frame rate, the channel, the levels and the truth's background can be given under **Edit › Range, size and
start**, as [options](commands.md#options-that-commands-share), as [keys](files.md#experiment-files) and to
[`open_clip`](python.md#open_clip).

**Times** come from a video's timestamps, a stack's interval, an animation's delays or the photos' EXIF times.
If a clip has none, `clip.timed` is false and no seconds are shown or exported until you give a rate.
"""

from bisect import bisect_left
from dataclasses import replace
from pathlib import Path

from mogstudio.clips.clip import Clip
from mogstudio.clips.datasets.layouts import FRAME_FOLDERS, ClipLayout, locate
from mogstudio.clips.datasets.listing import DatasetRoot, existing, find_clips
from mogstudio.clips.identity import Files, Identity, Place
from mogstudio.clips.readers.file_series import Listing, Series, series
from mogstudio.clips.readers.formats import is_frame, open_file
from mogstudio.clips.readers.images import read_image
from mogstudio.clips.readers.levels import Levels
from mogstudio.clips.readers.sequence import DESCRIPTION, ImageSequence
from mogstudio.clips.scenes.catalogue import open_scene
from mogstudio.clips.source import Source
from mogstudio.clips.truth.attach import WithTruthFiles
from mogstudio.clips.truth.label_folders import named_folder
from mogstudio.clips.truth.label_store import LabelStore, with_labels
from mogstudio.clips.truth.mask_values import as_colour, is_picture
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

    Args:
        path: The file or folder, or `demo:NAME`.
        truth: A folder, video or stack of masks, in place of any truth found beside the frames.
        levels: The values that become 0 and 255 in a 16-bit or float clip. By default they are estimated.
        labels: A folder of painted labels, which take precedence over the truth.
        fps: Frames a second, in place of any times in the file.
        channel: The one channel to show, counted from 1.
        truth_background: The grey value or RGB colour that is background in the truth.

    Returns:
        The clip with its truth. Frames are decoded when they are read.
    """
    source = Source.parse(path)
    if source.is_camera:
        raise InputError(f"{path} is live, so only the window can open it. Save a recording there first.")
    layout = _layout_of(existing(path)) if source.is_path else None
    # Before anything is read, so that a change in the meantime counts as a change.
    identity = replace(_identity(layout, truth), options=repr((levels, channel, truth_background)))
    if layout:
        clip = _open_frames(layout, levels, channel)
        clip.source = str(existing(path))
    else:
        clip = open_scene(source.name)
        clip.set_rate(clip.fps)
    clip.identity = identity
    if fps is not None:
        clip.set_rate(fps)
    masks = truth or (layout.truth if layout and layout.truth and _holds_masks(layout.truth) else None)
    if masks:
        clip = WithTruthFiles(clip, masks, layout, as_colour(truth_background))
    if labels:
        store = LabelStore(named_folder(labels, clip), clip.width, clip.height, clip)
        clip = with_labels(clip, store)
        if not store.folder.exists():
            clip.add_notices(f"There are no labels at {store.folder}.")
    return clip


def identify(path: str, truth: str | None = None) -> Identity:
    """The files that `open_clip` would read now. It only lists folders."""
    return _identity(_layout_of(existing(path)) if Source.parse(path).is_path else None, truth)


def clip_name(path: str) -> str:
    """The name that `open_clip` would give."""
    source = Source.parse(path)
    return _layout_of(existing(path)).name if source.is_path else open_scene(source.name).name


def _identity(layout: ClipLayout | None, truth: str | Path | None) -> Identity:
    given = existing(truth) if truth else None
    if layout is None:
        return Identity(truth=Files(given))
    frames: Place | list[str] = layout.frames
    if isinstance(frames, list):
        frames = Series(layout.folder, [*frames, DESCRIPTION], (), numbered=False)
    return Identity(Files(frames), Files(given or layout.truth, layout.region, *layout.notes))


def _layout_of(path: Path) -> ClipLayout:
    layout = locate(path, is_frame=path.is_file() and is_frame(path))
    if path.is_dir() and (layout is None or (isinstance(layout.frames, Path) and not layout.truth)):
        entries = find_clips(path)
        if not entries:
            raise InputError(f"{path} holds no images or videos.")
        if layout is None or len(entries) > 1:
            raise DatasetRoot(path, entries)
    assert layout is not None
    return layout


def _holds_masks(truth: Path | Series) -> bool:
    """A truth folder may be empty or, as in SBI, hold only a picture of the empty scene."""
    if isinstance(truth, Series) or not truth.is_dir():
        return True
    listing = Listing(truth)
    if 0 < len(listing.images) <= 4 and is_frame(first := truth / min(listing.images)):
        return not is_picture(read_image(first))
    return bool(listing.images or listing.videos)


def _open_frames(layout: ClipLayout, levels: Levels | None, channel: int | None) -> Clip:
    if isinstance(layout.frames, Path):
        clip = open_file(layout.frames, levels, channel)
        clip.inputs = (layout.frames,)
    else:
        clip = ImageSequence(series(layout.folder, layout.frames), levels, channel)
        # New images in the frames' own folder would be taken for frames.
        clip.inputs = (layout.folder,) if layout.folder.name.lower() in FRAME_FOLDERS else tuple(clip.files)
        if not clip.numbered and len(clip) > 1:
            clip.notices.append("The file names hold no frame numbers, so frames are counted in name order.")
    clip.name = layout.name
    if layout.left_out:
        clip.notices.append(
            f"Images that aren't named like {clip.files[0].name} are left out: {layout.left_out}."
        )
    clip.add_notices(*layout.notices)
    if layout.start is not None and layout.start > clip.numbers[-1]:
        clip.add_notices(
            f"script.txt starts runs at frame {layout.start}, past the last. They start at the first."
        )
    elif layout.start is not None:
        clip.default_start = bisect_left(clip.numbers, layout.start)
    return clip
