"""A method together with all its values: what a mask is a function of, besides the clip."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace

import cv2
import numpy as np

from mogstudio.common import Array
from mogstudio.errors import InputError, unknown_name
from mogstudio.methods.code import Code
from mogstudio.methods.compensation.steps import compensated
from mogstudio.methods.filters import FILTERS, clear_ignored, postprocess, postprocess_steps, preprocess
from mogstudio.methods.method import SHADOW, Method
from mogstudio.methods.parameters import Parameter, Params, Stage, Value
from mogstudio.methods.plugins import method_of, resolve


@dataclass(frozen=True)
class Recipe:
    """A method with all its values. It is frozen: make one with `Recipe.of`.

    Args:
        name: The method's name.
        params: A value for each of its parameters, and for each filter.
        code: A plugin's version. A recipe keeps it when the plugin is loaded again.
    """

    name: str
    params: Params
    code: Code | None = None

    @classmethod
    def of(cls, name: str | type[Method], values: Mapping[str, object] | None = None) -> "Recipe":
        """Returns the defaults of the method called `name`, with `values` checked and laid over them."""
        method = resolve(name)
        defaults = Params({each.name: each.default for each in (*method.parameters, *FILTERS)})
        return cls(method.name, defaults, method.code).with_values(values or {})

    @property
    def method(self) -> type[Method]:
        method = method_of(self.name, self.code)
        steps = self.params["compensate_motion"] or self.params["compensate_light"]
        return compensated(method) if steps else method

    def updated(self) -> "Recipe":
        """This recipe on the newest version of its plugin. Changed values stay where they still fit."""
        return Recipe.of(self.name).with_fitting(self.changes)

    def with_fitting(self, values: Mapping[str, object]) -> "Recipe":
        """With those of the values that this version has a parameter for, and that are in its range."""
        recipe = self
        for name, value in values.items():
            with suppress(InputError):
                recipe = recipe.with_values({name: value})
        return recipe

    @property
    def parameters(self) -> dict[str, Parameter]:
        """The method's own parameters, then the filters'."""
        return {parameter.name: parameter for parameter in (*self.method.parameters, *FILTERS)}

    @property
    def changes(self) -> dict[str, Value]:
        """The values that differ from the defaults."""
        parameters = self.parameters
        return {name: value for name, value in self.params.items() if value != parameters[name].default}

    def with_values(self, values: Mapping[str, object]) -> "Recipe":
        """Returns a copy with these `values`, by name. An unknown name or a bad value is an error."""
        parameters = self.parameters
        for name in values:
            if name not in parameters:
                raise unknown_name(f"{self.name} parameter", name, parameters)
        checked = {name: parameters[name].parse(value) for name, value in values.items()}
        return replace(self, params=Params({**self.params, **checked}))

    def with_saved(self, values: Mapping[str, object]) -> "Recipe":
        """With values from a file, which may name parameters that the method has since lost."""
        removed = set(self.method.removed_parameters) - set(self.parameters)
        return self.with_values({name: value for name, value in values.items() if name not in removed})

    def through(self, stage: Stage) -> "Recipe":
        """This recipe with later stages at their defaults: equal results share the work up to `stage`."""
        later = {name: each.default for name, each in self.parameters.items() if each.stage > stage}
        return replace(self, params=Params({**self.params, **later}))

    def start(
        self, height: int, width: int, background: Array | None = None, ignored: Array | None = None
    ) -> Method:
        """A fresh model, which has learnt the clean `background` if there is one."""
        model = self.method(self.params, height, width)
        if model.heeds_ignored:
            model.ignored = ignored
        if background is not None:
            model.start_from(self.seen_alone(background))
        return model

    def seen_alone(self, image: Array) -> Array:
        """One image that belongs to no sequence, as the model is to see it."""
        return preprocess(image[None], self.params)[0]

    def refine(self, frame: Array, raw: Array, ignored: Array | None = None) -> Array:
        """The 0/255 mask after the method's own last step. `frame` is the one that the model saw."""
        if self.method.marks_shadows:
            raw = cv2.threshold(raw, SHADOW, 255, cv2.THRESH_BINARY)[1]
        # What moves in an ignored region must not steer the smoothing.
        return self.method.refine(frame, clear_ignored(raw, ignored), self.params)

    def finish(self, frame: Array, raw: Array, ignored: Array | None = None) -> Array:
        """The final mask from a raw one, which may be the same array. `ignored` is (H, W) bool."""
        return postprocess(self.refine(frame, raw, ignored), self.params, ignored)

    def with_shadows(self, final: Array, raw: Array, ignored: Array | None = None) -> Array:
        """Returns the `final` mask with SHADOW on the background that `raw` labels so, unless `ignored`."""
        if not self.method.marks_shadows:
            return final
        return cv2.max(final, clear_ignored((raw == SHADOW) * np.uint8(SHADOW), ignored))

    def finishing_steps(
        self, frame: Array, raw: Array, ignored: Array | None = None
    ) -> Iterator[tuple[str, Array]]:
        """The mask after each step of `finish`: "refine", each filter that is on, then "ignored"."""
        refined = self.refine(frame, raw, ignored)
        yield "refine", refined
        yield from postprocess_steps(refined, self.params, ignored)


def extends(recipe: Recipe, other: Recipe) -> bool:
    """Whether it is a user's method with all the parameters of a built-in one, as a copy of that is."""
    return bool(recipe.code) and not other.code and other.params.keys() <= recipe.params.keys()
