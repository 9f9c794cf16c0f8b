"""A clip's identity as short texts, for records and for keys on disk."""

from collections.abc import Iterable

from mogstudio.clips.clip import Clip
from mogstudio.clips.identity import short_digest
from mogstudio.clips.likeness import likeness
from mogstudio.clips.source import Source
from mogstudio.common import Array


def fingerprint(clip: Clip) -> str:
    """Sixteen hex digits that change with any frame. A copy of the clip elsewhere has the same."""
    if clip.identity.frames:
        return clip.identity.frames.digest(clip.name)
    return likeness(clip) if Source.parse(clip.source).is_demo else _of_images(clip)


def truth_fingerprint(clip: Clip) -> str:
    """The same for the truth, with its regions and the painted labels."""
    parts = [clip.identity.truth.digest(clip.name), clip.identity.labels]
    if not (clip.identity.frames or Source.parse(clip.source).is_demo):
        parts.append(_of_images(map(clip.truth, clip.truth_indices)))
    return short_digest(repr(parts).encode())


def local_key(clip: Clip) -> str:
    """It changes whenever either fingerprint does. It reads no file, and holds only on this machine."""
    if clip.identity.frames:
        return repr(clip.identity)
    return repr((clip.identity, fingerprint(clip), truth_fingerprint(clip)))


def _of_images(images: Iterable[Array | None]) -> str:
    return short_digest(repr(each.shape).encode() + each.tobytes() for each in images if each is not None)
