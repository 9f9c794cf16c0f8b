"""Trying settings on a sample of pixels, so that only the most promising need a pass over whole frames."""

from collections.abc import Sequence

from mogstudio.common import Array
from mogstudio.evaluation.scores import ScoredClip
from mogstudio.evaluation.search import Space
from mogstudio.evaluation.splits import Split
from mogstudio.methods.recipe import Recipe


def can_screen(start: Recipe, space: Space) -> bool:
    return False


def sample_sizes(clips: Sequence[ScoredClip], split: Split, foreground: Sequence[Array]) -> dict[int, int]:
    return {}


def finalists(trials: Sequence[tuple[Recipe, float]]) -> list[Recipe]:
    return [recipe for recipe, _ in trials]
