"""Trying settings on a sample of pixels, so that only the most promising need a pass over whole frames.

Nothing here depends on the machine or its memory, so a seed gives the same search everywhere.
"""

from collections.abc import Sequence

from mogstudio.common import Array
from mogstudio.evaluation.sampling import why_no_sample
from mogstudio.evaluation.scores import ScoredClip
from mogstudio.evaluation.search import Space
from mogstudio.evaluation.splits import Split
from mogstudio.methods.filters import FILTERS
from mogstudio.methods.parameters import Stage
from mogstudio.methods.recipe import Recipe

FINALISTS = 4
_PIXELS = 4800
"""Of all clips together."""
_FOREGROUND = 20_000
"""True foreground labels in all clips' samples. Few truth frames or small objects take more pixels."""
_FEWEST_PIXELS = 600
_MOST_BYTES = 384 << 20
_MOST_SHARE = 1 / 4
"""A larger sample of a frame saves too little."""


def can_screen(start: Recipe, space: Space, trials: int) -> bool:
    """Only the method's own values may be searched, since a filter or a compensation needs whole frames."""
    if why_no_sample(start) or any(each.name in space for each in FILTERS):
        return False
    return trials > 2 * FINALISTS and all(
        each.stage in (Stage.MODEL, Stage.REFINE) for each in space.values()
    )


def sample_sizes(clips: Sequence[ScoredClip], split: Split, foreground: Sequence[Array]) -> dict[int, int]:
    """Pixels by a clip's position, for the clips worth sampling. `foreground` is each truth frame's."""
    tuning = split.parts if split.cross_validated else split.without(split.folds[0])
    positions = sorted({part.clip for part in tuning})
    shapes = {}
    for position in positions:
        with clips[position].opened() as scoped:
            shapes[position] = len(scoped), scoped.height * scoped.width
    sizes, room = {}, _MOST_BYTES
    for position, (length, area) in sorted(shapes.items(), key=lambda item: item[1]):
        found = sum(int(foreground[position][part.rows].sum()) for part in tuning if part.clip == position)
        pixels = max(max(_PIXELS, area * _FOREGROUND // max(found, 1)) // len(positions), _FEWEST_PIXELS)
        if pixels <= area * _MOST_SHARE and 4 * length * pixels <= room:
            sizes[position] = pixels
            room -= 4 * length * pixels
    return sizes


def finalists(trials: Sequence[tuple[Recipe, float]]) -> list[Recipe]:
    """The first trial, and the best of the others by their estimates."""
    first, *others = dict(trials).items()
    best = sorted(others, key=lambda trial: trial[1], reverse=True)[:FINALISTS]
    return [recipe for recipe, _ in (first, *best)]
