"""Everything that the user has chosen, as one frozen value. The window shows it and files hold it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from mogstudio.clips.scope import Scope
from mogstudio.methods.parameters import Parameter, Value
from mogstudio.methods.recipe import Recipe
from mogstudio.methods.registry import PAPER_METHODS
from mogstudio.replay.sources import ImportedMasks, MaskSource

Pixel = tuple[int, int]


@dataclass(frozen=True)
class Pane:
    source: MaskSource
    label: str = ""
    """The user's name for it; empty for the usual one."""
    view: str = "mask"
    own: frozenset[str] = frozenset()
    """The parameters that the shared sliders leave alone."""

    @property
    def recipe(self) -> Recipe | None:
        return self.source if isinstance(self.source, Recipe) else None

    @property
    def title(self) -> str:
        if self.label:
            return self.label
        return self.source.name if isinstance(self.source, ImportedMasks) else self.source.method.title

    def driven_by(self, slider: str) -> Parameter | None:
        """The parameter of this pane that a shared slider moves, if any."""
        declared = self.recipe.method.parameters if self.recipe else ()
        return next((each for each in declared if each.slider == slider and each.name not in self.own), None)

    def with_values(self, values: Mapping[str, object]) -> "Pane":
        return replace(self, source=self.recipe.with_values(values)) if self.recipe else self


def paper_panes() -> tuple[Pane, ...]:
    return tuple(Pane(Recipe.of(name)) for name in PAPER_METHODS)


@dataclass(frozen=True)
class Experiment:
    """Paths are absolute, frames are in the clip's own numbering, and pixels are the source's."""

    clip: str = "demo:"
    truth: str | None = None
    """Truth attached by hand."""
    labels: str | None = None
    """The folder of the labels that the user painted."""
    levels: tuple[float, float] | None = None
    """The values of a 16-bit or float clip that map to 0 and 255."""
    scope: Scope = field(default_factory=Scope)
    panes: tuple[Pane, ...] = field(default_factory=paper_panes)
    frame: int | None = None
    pixel: Pixel | None = None
    pins: tuple[Pixel, ...] = ()
    bookmarks: tuple[int, ...] = ()

    def slider_value(self, slider: str) -> Value:
        """The value in the first pane that this shared slider drives; None if it drives none."""
        for pane in self.panes:
            if pane.recipe and (parameter := pane.driven_by(slider)):
                return pane.recipe.params[parameter.name]
        return None

    def with_slider(self, slider: str, value: Value) -> "Experiment":
        def moved(pane: Pane) -> Pane:
            parameter = pane.driven_by(slider)
            return pane.with_values({parameter.name: value}) if parameter else pane

        return replace(self, panes=tuple(map(moved, self.panes)))

    def with_method(self, name: str) -> "Experiment":
        """One more pane, whose values agree with the shared sliders."""
        recipe = Recipe.of(name)
        shared = {
            each.name: self.slider_value(each.slider) for each in recipe.method.parameters if each.slider
        }
        values = {parameter: value for parameter, value in shared.items() if value is not None}
        return replace(self, panes=(*self.panes, Pane(recipe.with_values(values))))

    def with_pane(self, position: int, pane: Pane) -> "Experiment":
        return replace(self, panes=(*self.panes[:position], pane, *self.panes[position + 1 :]))

    def with_scope(self, **changes: Any) -> "Experiment":
        return replace(self, scope=replace(self.scope, **changes))
