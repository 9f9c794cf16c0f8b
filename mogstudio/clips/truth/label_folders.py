"""Where a clip's painted labels are kept, and finding them after the clip has moved or changed."""

import re
from collections.abc import Mapping
from contextlib import suppress
from itertools import chain, count
from pathlib import Path

from platformdirs import user_data_path

from mogstudio.clips.clip import Clip
from mogstudio.clips.likeness import file_digests, likeness
from mogstudio.clips.truth.label_marker import read_marker
from mogstudio.errors import InputError

DEFAULT_NAME = re.compile(r"(.*)-[0-9a-f]{16}")


def labels_home() -> Path:
    return user_data_path("mogstudio") / "labels"


def default_folder(clip: Clip) -> Path:
    """It is found by the clip's content, so labels outlive a move, a new name and deleted frames."""
    ending = f"-{likeness(clip)}"
    if exact := min(labels_home().glob(f"*{ending}"), default=None):
        return exact
    former = labels_home().glob(f"*-{likeness(clip, clip.former.count)}") if clip.former.count else ()
    if found := min(former, default=None):
        return found
    same = (folder for folder, digests in _of_this_size(clip) if _same_frames(clip, digests))
    return next(same, labels_home() / f"{_folder_start(clip.name)}{ending}")


def own_folder(clip: Clip, moved: Mapping[str, str]) -> Path:
    """The default folder, or where the user has `moved` it to."""
    folder, moves = default_folder(clip), dict(moved)
    while str(folder) in moves:
        folder = Path(moves.pop(str(folder)))
    return folder


def has_named_labels(name: str) -> bool:
    """Whether labels were painted on some clip of this name. It opens no clip."""
    return any(labels_home().glob(f"{_folder_start(name)}-*"))


def likely_folder(clip: Clip) -> Path | None:
    """Labels painted on a clip of this name and size, which may be this clip before it changed."""
    named = (
        folder
        for folder, digests in _of_this_size(clip)
        if folder.name.rpartition("-")[0] == _folder_start(clip.name) and _may_be_same(clip, digests)
    )
    return next(named, None) if clip.files else None


def named_folder(folder: str | Path, clip: Clip) -> Path:
    """The folder that an experiment names. A relative path to the default fails once it is moved."""
    path = Path(folder).expanduser().absolute()
    if path.exists() or not DEFAULT_NAME.fullmatch(path.name):
        return path
    return labels_home() / path.name if (labels_home() / path.name).exists() else default_folder(clip)


def new_folder(parent: str | Path, clip: Clip) -> Path:
    """A name in `parent` that nothing has yet."""
    first = f"{_folder_start(clip.name)}-labels"
    names = chain([first], (f"{first}-{number}" for number in count(2)))
    return next(folder for name in names if not (folder := Path(parent).absolute() / name).exists())


def _of_this_size(clip: Clip) -> list[tuple[Path, dict[str, str]]]:
    found = []
    for folder in sorted(labels_home().glob("*-*")):
        with suppress(InputError):
            marker = read_marker(folder)
            if (marker["width"], marker["height"]) == (clip.width, clip.height):
                found.append((folder, marker["digests"]))
    return found


def _same_frames(clip: Clip, digests: dict[str, str]) -> bool:
    """Whether a good part of the files sampled then are still there, and nearly all of those unchanged."""
    now = file_digests(clip, digests) if digests else {}
    same = dict(now.items() & digests.items())
    return len(set(same.values())) > max(1, len(digests) // 4) and 4 * len(same) >= 3 * len(now)


def _may_be_same(clip: Clip, digests: dict[str, str]) -> bool:
    """Of a sequence, some file must be as it was."""
    is_sequence = digests and len(clip.files) > 1
    return not is_sequence or bool(file_digests(clip, digests).items() & digests.items())


def _folder_start(name: str) -> str:
    return re.sub(r"\W+", "-", name)[:40].strip("-") or "clip"
