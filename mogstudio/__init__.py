"""Background subtraction with Gaussian mixtures: the Python interface."""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

# Loaded on first use, so that `import mogstudio` and `mogstudio --help` need not wait for Numba.
_HOMES = {
    "InputError": "errors",
    "Clip": "clips.clip",
    "Scope": "clips.scope",
    "open_clip": "clips.opening",
    "Method": "methods.method",
    "Parameter": "methods.parameters",
    "Recipe": "methods.recipe",
    "create": "methods.model",
    "trace": "replay.tracing",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'mogstudio' has no attribute {name!r}")
    return getattr(import_module(f"mogstudio.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
