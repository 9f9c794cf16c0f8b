"""The methods by name, in the order that menus offer them."""

from functools import cache
from pkgutil import resolve_name

from mogstudio.errors import unknown_name
from mogstudio.methods.method import Method

# Modules load on first use, which keeps start-up quick.
_BUILT_IN = {
    "scene-aware": "scene_aware.method:SceneAware",
    "stauffer-grimson": "mixtures.stauffer_grimson:StaufferGrimson",
    "haque": "mixtures.haque:Haque",
    "proposed": "mixtures.proposed:Proposed",
    "shimada": "rules.shimada:Shimada",
    "singh": "rules.singh:Singh",
    "zivkovic": "rules.zivkovic:Zivkovic",
    "kde": "rules.kde:Kde",
    "subsense": "rules.subsense:Subsense",
    "mog2": "opencv:Mog2",
    "knn": "opencv:Knn",
    "frame-difference": "rules.frame_difference:FrameDifference",
    "static-background": "rules.static_background:StaticBackground",
    "running-average": "rules.running_average:RunningAverage",
    "normalised-threshold": "normalised_threshold:NormalisedThreshold",
    "single-gaussian": "rules.single_gaussian:SingleGaussian",
    "codebook": "rules.codebook:Codebook",
}
_METHODS: dict[str, str | type[Method]] = dict(_BUILT_IN)

YIELDING = ("subsense",)
"""Users had plugins with these names before they were built in, so a plugin may still take one."""

PAPER_METHODS = ("stauffer-grimson", "haque", "proposed")
CLEAN_METHOD = "scene-aware"
"""What the window offers for footage without truth."""


def method_names() -> list[str]:
    return list(_METHODS)


def find_method(name: str) -> type[Method]:
    """Returns the class of the built-in or loaded method called `name`."""
    if name not in _METHODS:
        raise unknown_name("method", name, _METHODS)
    entry = _METHODS[name]
    return built_in(name) if isinstance(entry, str) else entry


@cache
def built_in(name: str) -> type[Method]:
    return resolve_name(f"mogstudio.methods.{_BUILT_IN[name]}")


def add(method: type[Method]) -> None:
    _METHODS[method.name] = method


def remove(name: str) -> None:
    if name in _BUILT_IN:
        _METHODS[name] = _BUILT_IN[name]
    else:
        _METHODS.pop(name, None)
