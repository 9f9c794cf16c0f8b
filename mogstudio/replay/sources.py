"""Where a pane's masks come from: one of our recipes, or another program's files."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from mogstudio.clips.scoped import ScopedClip
from mogstudio.clips.truth.imported_masks import open_masks
from mogstudio.common import Array
from mogstudio.methods.filters import clear_ignored
from mogstudio.methods.recipe import Recipe


@dataclass(frozen=True)
class ImportedMasks:
    path: str

    @property
    def name(self) -> str:
        return Path(self.path).name

    def open(self, clip: ScopedClip, keep_shadows: bool = False) -> Callable[[int], Array | None]:
        """A function from a frame's index to its final mask, or to None if the files lack that frame."""
        files = open_masks(self.path, clip)
        return lambda index: (
            None if (mask := files.mask(index, keep_shadows)) is None else clear_ignored(mask, clip.ignored)
        )


MaskSource = Recipe | ImportedMasks
