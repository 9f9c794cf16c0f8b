"""Where a pane's masks come from: one of our recipes, or another program's files."""

from dataclasses import dataclass
from pathlib import Path

from mogstudio.methods.recipe import Recipe


@dataclass(frozen=True)
class ImportedMasks:
    path: str

    @property
    def name(self) -> str:
        return Path(self.path).name


MaskSource = Recipe | ImportedMasks
