"""What a tuned pane remembers: every clip whose truth steered its values, and the values tuned without it.

## What a tuned pane remembers

A tuned pane remembers each clip whose truth has steered its values, also through a sweep's best, a preset or
a pack. It knows a clip by its content, or by its name and the folder around it. A search that starts from
such values can't hold those clips out. `score` marks their rows "not held out", and a
[report](scores.md#tuned-methods-in-a-report) leaves them out. After cross-validation that is every clip, even
one whose fold found the same values. To tune again with those clips held out, give `tune` the clips in place
of the tuned file, with `--method` and any `--plugin`.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from mogstudio.experiments.fields import TomlTable, as_table, as_text, refuse
from mogstudio.methods.parameters import Params
from mogstudio.methods.recipe import Recipe

EVIDENCE_KEYS = ("tuned_on", "tuned")


@dataclass(frozen=True)
class SeenClip:
    name: str
    """With the folder around it, as in baseline/highway. A file may give the name alone."""
    likeness: str = ""
    held_out: Params | None = None
    """After cross-validation, the values that were tuned without it."""

    def is_same(self, clip: "SeenClip") -> bool:
        """Its content knows a clip that has moved, and its name one that was edited."""
        if self.likeness:
            return self.likeness == clip.likeness or self.name == clip.name
        return f"/{clip.name}".endswith(f"/{self.name}")


@dataclass(frozen=True)
class Evidence:
    clips: tuple[SeenClip, ...] = ()
    values: Params | None = None
    """After cross-validation, the tuned values that each clip's `held_out` stand in for."""

    def __bool__(self) -> bool:
        return bool(self.clips)

    def of(self, clip: SeenClip) -> list[SeenClip]:
        """A name counts only if no content matches, since clips in different places may share one."""
        same = [each for each in self.clips if each.is_same(clip)]
        return [each for each in same if each.likeness == clip.likeness] or same

    def adding(self, clips: Iterable[SeenClip]) -> "Evidence":
        """After more truth has steered the values. Those of earlier folds then stand for nothing."""
        plain = (replace(each, held_out=None) for each in (*self.clips, *clips))
        return Evidence(tuple(dict.fromkeys(plain)))

    def held_out(self, recipe: Recipe, clip: SeenClip) -> Recipe | None:
        """The recipe with values that this clip's truth had no part in, or None if there are none."""
        seen = self.of(clip)
        if not seen:
            return recipe
        # A clip that was there twice steered the search through its copy.
        if len(seen) > 1 or seen[0].held_out is None or self.values is None:
            return None
        for_clip = recipe.with_fitting(seen[0].held_out)
        return for_clip if recipe in (for_clip, recipe.with_fitting(self.values)) else None


def evidence_to_dict(evidence: Evidence) -> dict[str, Any]:
    def table(clip: SeenClip) -> object:
        values = {"held_out": _values_to_dict(clip.held_out)} if clip.held_out else {}
        return {"clip": clip.name, "likeness": clip.likeness, **values} if clip.likeness else clip.name

    clips = {"tuned_on": list(map(table, evidence.clips))} if evidence else {}
    return clips | ({"tuned": _values_to_dict(evidence.values)} if evidence.values else {})


def evidence_from(fields: TomlTable) -> Evidence:
    return Evidence(fields.each("tuned_on", _seen_clip), fields.get("tuned", _values))


def _seen_clip(value: object) -> SeenClip:
    if isinstance(value, str):
        return SeenClip(value)
    fields = TomlTable(value, ("clip", "likeness", "held_out"))
    name, likeness = (fields.get(key, as_text) or "" for key in ("clip", "likeness"))
    return SeenClip(name, likeness, fields.get("held_out", _values))


def _values_to_dict(values: Mapping[str, object]) -> dict[str, object]:
    return {name: "none" if value is None else value for name, value in values.items()}


def _values(table: object) -> Params:
    for value in as_table(table).values():
        if isinstance(value, list | dict):
            refuse("a parameter's value", value)
    return Params({name: None if value == "none" else value for name, value in as_table(table).items()})
