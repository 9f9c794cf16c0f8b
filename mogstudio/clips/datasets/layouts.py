"""Where each kind of dataset keeps its frames and truth. A new layout is one function in `LAYOUTS`."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from mogstudio.clips.limits import reading_file
from mogstudio.clips.readers.file_series import (
    DIGITS,
    RESULT_NAME,
    RESULTS_RECORD,
    Listing,
    Series,
    is_export,
    natural,
    series,
    stem,
)
from mogstudio.clips.readers.formats import is_stack
from mogstudio.errors import InputError

FRAME_FOLDERS = ("input", "in", "inputs", "frames", "images", "img")
TRUTH_FOLDERS = ("groundtruth", "ground_truth", "ground-truth", "ground truth", "gt", "truth")
TRUTH_FILE = re.compile(r"(hand_segmented|gt|ground_?truth|truth)[-_ ]?[0-9]|.*[-_]gt([-_]?[0-9]+)?\.", re.I)
TRUTH_ENDINGS = ("-gt", "_gt")
TRAINING = re.compile(r"([0-9]+)\s*-\s*[0-9]+\s+Train", re.I)
PROBED_GROUPS = 50


@dataclass(frozen=True)
class ClipLayout:
    name: str
    frames: Path | list[str]
    """A video or stack, or the names of images in `folder`."""
    folder: Path
    truth: Path | Series | None = None
    region: Path | None = None
    """An image that is black where pixels don't count."""
    span: tuple[int, int] | None = None
    """The first and last frame numbers that count."""
    start: int | None = None
    left_out: int = 0
    """How many images beside the frames belong to no part of the clip."""
    notes: tuple[Path, ...] = ()
    """The text files that `span` and `start` come from."""
    notices: tuple[str, ...] = ()


def members(listing: Listing) -> list[Path | list[str]]:
    """The clips that lie directly in a folder: its videos and stacks, and its image sequences."""
    groups = [group for group in listing.groups if not _is_annotation(group[0])]
    names = [name for name in listing.videos if not is_truth_name(stem(name))]
    if len(names) + len(groups) > 1 or listing.folders:
        names = [name for name in names if not is_export(listing.folder / name)]
        groups = [group for group in groups if not _are_results(listing, group)]
    if not groups and not names and not listing.folders:  # A folder of masks alone is a clip like any other.
        groups, names = listing.groups[:1], list(listing.videos)
    for group in groups[:PROBED_GROUPS]:
        if _holds_stack(listing.folder / min(group)):
            groups.remove(group)
            names += group
    files: list[Path | list[str]] = [listing.folder / name for name in natural(names)]
    if not groups:
        return files
    largest, loose = len(groups[0]), [name for group in groups for name in group]
    if largest <= max(1, len(files)) and (files or listing.folders):  # The images are thumbnails or figures.
        return files
    if largest == 1 or largest**2 < len(groups):  # The names follow no pattern, but for a few by chance.
        return [loose]
    sequences = [group for group in groups if len(group) > 1 and 2 * len(group) >= largest]
    return [*sequences, *(files if len(files) > 1 else [])]


def _are_results(listing: Listing, group: list[str]) -> bool:
    if RESULTS_RECORD in listing.others and RESULT_NAME.fullmatch(group[0]):
        return True
    return len(listing.groups) <= PROBED_GROUPS and is_export(listing.folder / group[0])


def _is_annotation(name: str) -> bool:
    return bool(TRUTH_FILE.match(name)) or stem(name) == "roi"


def _holds_stack(path: Path) -> bool:
    try:
        return is_stack(path)
    except InputError:  # Reported when the file is read as a frame.
        return False


def is_truth_name(name: str) -> bool:
    return name.lower() in TRUTH_FOLDERS or name.lower().endswith(TRUTH_ENDINGS)


def _only_clip(listing: Listing) -> ClipLayout | None:
    found = members(listing)
    return _layout(listing, found[0]) if len(found) == 1 else None


def _layout(listing: Listing, frames: Path | list[str]) -> ClipLayout:
    if isinstance(frames, Path):
        return ClipLayout(frames.stem, frames, listing.folder, _truth_named_after(frames.stem, listing))
    known = sum(len(group) for group in listing.groups if _is_annotation(group[0]))
    left_out = max(0, len(listing.images) - known - len(frames))
    return ClipLayout(listing.folder.name, frames, listing.folder, left_out=left_out)


def _truth_beside(listing: Listing) -> Path | Series | None:
    """A truth folder or video, or masks that lie among the frames."""
    videos = [name for name in listing.videos if stem(name) in TRUTH_FOLDERS]
    masks = next((group for group in listing.groups if TRUTH_FILE.match(group[0])), None)
    return (
        listing.find(listing.folders, *TRUTH_FOLDERS)
        or (listing.folder / min(videos) if videos else None)
        or (series(listing.folder, masks) if masks else None)
    )


def _truth_named_after(name: str, listing: Listing) -> Path | None:
    """`X-GT` beside `X`, as LASIESTA has it. It may be a folder, a video or a stack."""
    wanted = [name.lower() + ending for ending in TRUTH_ENDINGS]
    files = [file for file in listing.videos + listing.images if stem(file) in wanted]
    return listing.find(listing.folders, *wanted) or (listing.folder / min(files) if files else None)


def _with_cdnet_regions(layout: ClipLayout, listing: Listing) -> ClipLayout:
    span = None
    if path := listing.find(listing.others, "temporalroi.txt"):
        numbers = [int(digits) for digits in DIGITS.findall(_text(path))]
        if len(numbers) != 2 or numbers[0] > numbers[1]:
            raise InputError(f"{path} should hold two numbers: the first and the last frame to score.")
        span, layout = (numbers[0], numbers[1]), replace(layout, notes=(*layout.notes, path))
    return replace(layout, region=listing.find(listing.images, "roi.bmp", "roi.png"), span=span)


def _text(path: Path) -> str:
    with reading_file(path):
        return path.read_text(encoding="latin-1").replace("\0", "")  # which makes UTF-16 digits plain


def cdnet(listing: Listing) -> ClipLayout | None:
    """`input/` beside `groundtruth/`, or the same under other names: CDnet, SBI and UCSD."""
    folder = listing.find(listing.folders, *FRAME_FOLDERS) or _only_folder_beside_truth(listing)
    truth = _truth_beside(listing) if folder else None
    has_others = len(listing.folders) + len(listing.videos) > 1
    if not folder or (has_others and not truth and folder.name != "input"):
        return None
    layout = _only_clip(Listing(folder))
    return layout and _with_cdnet_regions(replace(layout, name=listing.folder.name, truth=truth), listing)


def _only_folder_beside_truth(listing: Listing) -> Path | None:
    """The folder of frames, whatever it is called, if the truth can be for nothing else."""
    has_truth = listing.find(listing.folders, *TRUTH_FOLDERS)
    if not has_truth or members(listing):
        return None
    others = (_neighbours(listing.folder / name) for name in listing.folders if not is_truth_name(name))
    found = [each.folder for each in others if each and RESULTS_RECORD not in each.others and members(each)]
    return found[0] if len(found) == 1 else None


def lasiesta(listing: Listing) -> ClipLayout | None:
    """A folder that holds `X/` and `X-GT/` alone."""
    if len(listing.folders) != 2:
        return None
    frames = min(listing.folders, key=len)
    truth = _truth_named_after(frames, listing)
    layout = truth and _only_clip(Listing(listing.folder / frames))
    return replace(layout, truth=truth) if layout else None


def flat(listing: Listing) -> ClipLayout | None:
    """Frames or one video, with any truth beside them: Wallflower, and plain folders."""
    layout = _only_clip(listing)
    if not layout:
        return None
    truth = layout.truth or _truth_beside(listing)
    if isinstance(truth, Series) and isinstance(layout.frames, list) and truth.names[0] in layout.frames:
        truth = None
    return _with_cdnet_regions(_with_script(replace(layout, truth=truth), listing), listing)


def _with_script(layout: ClipLayout, listing: Listing) -> ClipLayout:
    """Wallflower's `script.txt` says where training starts. Beside other clips it may be any note."""
    script = listing.find(listing.others, "script.txt")
    if not script:
        return layout
    if training := TRAINING.search(_text(script)):
        return replace(layout, start=int(training[1]), notes=(script,))
    problem = f"{script} has no line such as '00200 - 00399 Train', which says where runs start."
    if isinstance(layout.truth, Series) and layout.truth.names[0].lower().startswith("hand_segmented"):
        raise InputError(f"{problem} Mend the file, or remove it to start at the first frame.")
    return replace(layout, notices=(f"{problem} They start at the first frame.",))


LAYOUTS: tuple[Callable[[Listing], ClipLayout | None], ...] = (cdnet, lasiesta, flat)


def recognise(listing: Listing) -> ClipLayout | None:
    """The one clip that this folder is, if it is one."""
    return next(filter(None, (layout(listing) for layout in LAYOUTS)), None)


def _neighbours(folder: Path) -> Listing | None:
    try:
        return Listing(folder)
    except InputError:  # A clip may be readable where the folder around it is not.
        return None


def locate(path: Path, is_frame: bool) -> ClipLayout | None:
    """The clip that a folder, a video or one frame belongs to. None for a folder that is not one clip."""
    layout = recognise(Listing(path)) if path.is_dir() else _locate_file(path, is_frame)
    if layout is None or layout.truth or not (around := _neighbours(layout.folder.parent)):
        return layout
    unclaimed = None if is_truth_name(layout.folder.name) else around.find(around.folders, *TRUTH_FOLDERS)
    may_be_part = unclaimed or layout.folder.name.lower() in FRAME_FOLDERS
    if may_be_part and (whole := cdnet(around)) and _same(whole, layout):
        return whole
    if isinstance(layout.frames, list) and (truth := _truth_named_after(layout.folder.name, around)):
        return replace(layout, truth=truth)
    if unclaimed:
        notice = f"{unclaimed} may be another clip's truth, so it isn't used. To use it, give it as --truth."
        return replace(layout, notices=(*layout.notices, notice))
    return layout


def _same(one: ClipLayout, other: ClipLayout) -> bool:
    return (one.folder, one.frames) == (other.folder, other.frames)


def _locate_file(path: Path, is_frame: bool) -> ClipLayout:
    listing = _neighbours(path.parent)
    if listing is None:
        return ClipLayout(path.stem, [path.name] if is_frame else path, path.parent)
    frames: Path | list[str] = path
    if is_frame:
        name = path.name
        if name not in listing.images:  # On Windows and macOS it may have been typed in another case.
            name = (listing.find(listing.images, name.lower()) or path).name
        frames = next((group for group in listing.groups if name in group), [name])
    layout, whole = _layout(listing, frames), flat(listing)
    if whole and _same(whole, layout):
        layout = whole
    return replace(layout, name=path.stem, left_out=0) if is_frame and frames == [name] else layout
