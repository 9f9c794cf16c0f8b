"""Background subtraction with Gaussian mixtures: the Python interface."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

if TYPE_CHECKING:
    from mogstudio.clips.arrays import ArrayClip as ArrayClip
    from mogstudio.clips.clip import Clip as Clip
    from mogstudio.clips.opening import open_clip as open_clip
    from mogstudio.clips.scope import CleanStart as CleanStart
    from mogstudio.clips.scope import Scope as Scope
    from mogstudio.errors import Cancelled as Cancelled
    from mogstudio.errors import InputError as InputError
    from mogstudio.evaluation.metrics import Counts as Counts
    from mogstudio.evaluation.metrics import count as count
    from mogstudio.evaluation.objects import find_objects as find_objects
    from mogstudio.experiments.api import masks as masks
    from mogstudio.experiments.api import objects as objects
    from mogstudio.experiments.api import score as score
    from mogstudio.experiments.api import sweep as sweep
    from mogstudio.experiments.api import tune as tune
    from mogstudio.experiments.experiment import Experiment as Experiment
    from mogstudio.experiments.experiment import Pane as Pane
    from mogstudio.experiments.file import load_experiment as load_experiment
    from mogstudio.experiments.file import save_experiment as save_experiment
    from mogstudio.methods.method import Method as Method
    from mogstudio.methods.model import create as create
    from mogstudio.methods.parameters import Parameter as Parameter
    from mogstudio.methods.plugins import load_plugin as load_plugin
    from mogstudio.methods.recipe import Recipe as Recipe
    from mogstudio.replay.tracing import trace as trace

# Loaded on first use, so that `import mogstudio` and `mogstudio --help` need not wait for Numba.
_NAMES = {
    "clips.arrays": ["ArrayClip"],
    "clips.clip": ["Clip"],
    "clips.opening": ["open_clip"],
    "clips.scope": ["CleanStart", "Scope"],
    "errors": ["Cancelled", "InputError"],
    "evaluation.metrics": ["Counts", "count"],
    "evaluation.objects": ["find_objects"],
    "experiments.api": ["masks", "objects", "score", "sweep", "tune"],
    "experiments.experiment": ["Experiment", "Pane"],
    "experiments.file": ["load_experiment", "save_experiment"],
    "methods.method": ["Method"],
    "methods.model": ["create"],
    "methods.parameters": ["Parameter"],
    "methods.plugins": ["load_plugin"],
    "methods.recipe": ["Recipe"],
    "replay.tracing": ["trace"],
}
_HOMES = {name: home for home, names in _NAMES.items() for name in names}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'mogstudio' has no attribute {name!r}")
    return getattr(import_module(f"mogstudio.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
