"""Background subtraction with Gaussian mixtures: the Python interface."""

from importlib import import_module
from typing import Any

__version__ = "0.3.0"

# Loaded on first use, so that `import mogstudio` and `mogstudio --help` need not wait for Numba.
_NAMES = {
    "clips.readers.arrays": ["ArrayClip"],
    "clips.clip": ["Clip"],
    "clips.opening": ["open_clip"],
    "clips.scope": ["CleanStart", "Scope"],
    "errors": ["Cancelled", "InputError"],
    "evaluation.counting": ["count"],
    "evaluation.metrics": ["Counts"],
    "evaluation.objects": ["find_objects"],
    "api": ["compare", "masks", "objects", "report", "score", "sweep", "trace", "tune"],
    "experiments.experiment": ["Experiment", "Pane"],
    "experiments.file": ["load_experiment", "save_experiment"],
    "methods.method": ["SHADOW", "Method"],
    "methods.model": ["create"],
    "methods.parameters": ["Parameter", "Stage"],
    "methods.plugins": ["load_plugin", "register"],
    "methods.readings": ["Map", "Mixture", "Reading", "Step", "Trace"],
    "methods.registry": ["find_method"],
    "methods.rule": ["Rule"],
    "methods.rule_compiler.colour": [
        "Colour",
        "exp",
        "floor",
        "hamming",
        "where",
        "grey",
        "log",
        "maximum",
        "minimum",
        "noise",
        "single",
        "sqrt",
    ],
    "methods.rule_compiler.state": ["Components", "Byte", "Word", "ByteColour", "WordColour"],
    "methods.rule_compiler.place": ["Place", "Planes"],
    "methods.new_method": ["new_method"],
    "inspection.line_trace": ["trace_lines"],
    "methods.recipe": ["Recipe"],
}
_HOMES = {name: home for home, names in _NAMES.items() for name in names}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'mogstudio' has no attribute {name!r}")
    return getattr(import_module(f"mogstudio.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
