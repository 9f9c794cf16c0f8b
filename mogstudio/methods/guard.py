"""Guards on a user's method: it gets copies, what it returns is checked, and a failure names its line.

## Mistakes

Names and types are checked when the file is loaded. If that fails, the version before stays in use. These are
checked while it runs: an index out of range, a division by zero, a NaN, a field that would become infinite, a
variable that isn't set, the limits above, and a loop that keeps sorting the components. In Python the error
is a `mogstudio.InputError` with `file` and `line`.

After a save with a mistake, the window goes on running the last good version. The same holds if the new
version fails only later in the clip. If an error comes only after you move a slider or open another clip, the
new version stays and its pane shows the error.

To use `print` or a debugger, set `compiled = False`. The masks are the same, but a frame takes seconds, so
run one pixel with `mogstudio.trace`, or a small crop. `trace_lines` gives what **Lines that ran** shows, for
any values:

```python
import numpy as np

import mogstudio

recipe = mogstudio.Recipe.of("proposed")
values = np.array([(100, 100, 100), (110, 100, 100)], np.uint8)
for run in mogstudio.trace_lines(recipe.method, recipe.params, values).runs:
    print(run.line, run.text)  # for example: 64 beta = (1 - 0.1) / 2 + 0.1 = 0.55
```
"""

import contextlib
import copy
import inspect
import traceback
from collections.abc import Callable, Collection, Iterator
from contextvars import ContextVar
from dataclasses import replace
from functools import wraps
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import numpy as np

from mogstudio.common import Array, counted
from mogstudio.errors import InputError
from mogstudio.methods.code import Code, is_ours
from mogstudio.methods.method import SHADOW, Method
from mogstudio.methods.parameters import Params
from mogstudio.methods.readings import Trace

_running: ContextVar[type | None] = ContextVar("running", default=None)
"""The plugin whose code is running. Its calls to itself go unguarded."""


class FailedUpdate(NamedTuple):
    """Where a rule failed, in the frames that its model was given."""

    pixel: tuple[int, int]
    frame: int
    """Counted from 0."""


class PluginError(InputError):
    """A plugin's code failed. The original exception is the cause."""

    file: str | None = None
    line: int | None = None
    update: FailedUpdate | None = None
    named: bool = False
    """Whether the message names `update`. Until then, that may be in trial frames or a sample of pixels."""


class _Clip(Protocol):
    name: str
    width: int

    def number(self, index: int) -> int: ...

    def source_pixel(self, x: int, y: int) -> tuple[int, int]: ...


@contextlib.contextmanager
def naming_the_update(clip: _Clip | None, places: Array | None = None) -> Iterator[None]:
    """Add the clip, frame and pixel to the failure of a model that is given `clip`'s frames from the first.

    For a model of a subset, `places` has each of its pixels' y × width + x in the clip.
    """
    try:
        yield
    except PluginError as error:
        if error.update and not error.named:
            (x, y), index = error.update
            if clip is None:
                words = f"pixel {x, y}, after {counted(index, 'frame')}"
            else:
                y, x = (y, x) if places is None else divmod(int(places[y, x]), clip.width)
                words = f"pixel {clip.source_pixel(x, y)} in frame {clip.number(index)} of {clip.name}"
            error.args = (f"{error} That was at {words}.",)
            error.update, error.named = FailedUpdate((x, y), index), True
        raise


class SourceError(InputError):
    """A mistake at a known line of a user's code, which no traceback leads to."""

    def __init__(self, message: str, file: str | None = None, line: int | None = None) -> None:
        super().__init__(message)
        self.file, self.line = file, line


@contextlib.contextmanager
def blaming(what: str, files: Collection[str]) -> Iterator[None]:
    """Turn any failure into one line that says where in these files it happened."""
    try:
        yield
    except PluginError:
        raise
    except (Exception, SystemExit) as error:
        steps = traceback.extract_tb(error.__traceback__)
        places = [(step.filename, step.lineno) for step in steps if step.filename in files]
        if isinstance(error, SourceError) and error.file and error.line:
            places.append((error.file, error.line))
        cause = str(error)
        if isinstance(error, SyntaxError) and error.filename in files:
            places.append((str(error.filename), error.lineno))
            cause = error.msg
        place = f" at line {places[-1][1]}" if places else ""
        is_named = places and places[-1][0] in files and (len(files) == 1 or Path(places[-1][0]).name in what)
        if places and not is_named:
            place += f" of {Path(places[-1][0]).name}"
        kind = "" if isinstance(error, InputError) else f"{type(error).__name__}: "
        cause = " ".join(cause.split()).rstrip(".")
        failure = PluginError(f"{what}{place}: {kind}{cause}{'' if cause.endswith('?') else '.'}")
        failure.file, failure.line = places[-1] if places else (None, None)
        failure.update = getattr(error, "failed_update", None)
        raise failure from error


def source_files(plugin: type, code: Code) -> set[str]:
    """Where a plugin's functions were written: its file, or notebook cells."""
    members = [each for base in plugin.__mro__ if not is_ours(base) for each in vars(base).values()]
    functions = [each for each in map(inspect.unwrap, members) if inspect.isfunction(each)]
    return set(map(str, code.paths)) or {each.__code__.co_filename for each in functions}


def guard(plugin: type[Method], code: Code, find: Callable[[str, Code], type[Method]]) -> type[Method]:
    """A subclass, so that it has every ability of `plugin` and its parents. `find` unpickles its models."""
    files = source_files(plugin, code)

    def depth(name: str) -> int:
        return next(index for index, base in enumerate(plugin.__mro__) if name in vars(base))

    def is_own(name: str) -> bool:
        return not is_ours(plugin.__mro__[depth(name)])

    def guarded(name: str, outer: Callable[..., Any] | None = None) -> Any:
        """`outer(function, self, *arguments)` takes the calls that come from outside the plugin."""
        member = inspect.getattr_static(plugin, name)
        if isinstance(member, property):
            function = member.fget
        elif isinstance(member, staticmethod):
            function = lambda _, *arguments: member(*arguments)  # noqa: E731
        else:
            function = getattr(member, "__func__", member)
        if not callable(function):
            return member

        @wraps(function)
        def call(*arguments: Any, **named: Any) -> Any:
            if _running.get() is plugin:
                return function(*arguments, **named)
            token = _running.set(plugin if outer or is_own(name) else None)
            try:
                with blaming(f"The plugin {plugin.name} ({code.label}) failed", files):
                    return outer(function, *arguments, **named) if outer else function(*arguments, **named)
            finally:
                _running.reset(token)

        if isinstance(member, property):
            return member.getter(call)
        return classmethod(call) if isinstance(member, classmethod | staticmethod) else call

    def reduce(self: Method, protocol: int) -> Any:
        reduced = plugin.__reduce_ex__(self, protocol)
        return (_blank, (find, plugin.name, code), *reduced[2:]) if type(self) is subclass else reduced

    routines = [name for name, each in vars(Method).items() if inspect.isroutine(each) and name[0] != "_"]
    members = {name: guarded(name) for name in ("__init__", "nbytes", *routines)}
    members |= {name: guarded(name, outer) for name, outer in _CHECKS.items() if is_own(name)}
    if is_own("apply") and depth("apply") < depth("apply_many"):
        members["apply_many"] = guarded("apply_many", _frame_by_frame)
    if any(map(is_own, ("apply", "apply_many", "read"))) and not is_own("trace_pixel"):
        members["trace_pixel"] = guarded("trace_pixel", _checked_trace)
    if any(map(is_own, ("__init__", "apply", "apply_many"))) and not is_own("reference_rule"):
        members["reference_rule"] = ""
    own = vars(plugin)
    members |= {
        "__module__": plugin.__module__,
        "__reduce_ex__": reduce,
        "code": code,
        "opencv_call": (members if is_own("opencv_call") else vars(Method))["opencv_call"],
        "title": own.get("title", plugin.name),
        "summary": own.get("summary") or (plugin.__doc__ or "").strip().partition("\n")[0],
        "parameters": tuple(plugin.parameters),
    }
    subclass: Any = type(plugin)(plugin.__name__, (plugin,), members)  # type: ignore[misc]
    return subclass


def _blank(find: Callable[[str, Code], type[Method]], name: str, code: Code) -> Method:
    return object.__new__(find(name, code))


def as_mask(result: object, shape: tuple[int, ...], shadows: bool) -> Array:
    mask = np.asarray(result)
    if mask.shape != shape:
        found = "None" if result is None else f"shape {mask.shape}"
        raise InputError(f"it returned {found}, and a mask must have shape {shape}")
    labels = np.multiply((mask == 1) | (mask == 255), 255, dtype=np.uint8, order="C")
    if shadows:
        labels[mask == SHADOW] = SHADOW
    if len(strays := mask[(labels == 0) & (mask != 0)]):
        raise InputError(
            f"it returned the value {strays[0]}, and a mask holds booleans, 0 and 1, or 0 and 255"
        )
    return labels


def _apply(function: Any, model: Method, frames: Array) -> Array:
    return as_mask(function(model, frames.copy()), frames.shape[:-1], model.marks_shadows)


def _frame_by_frame(_: Any, model: Method, frames: Array) -> Array:
    """A parent's quick `apply_many` would pass over the plugin's `apply`."""
    masks = np.empty(frames.shape[:3], np.uint8)
    for index, frame in enumerate(frames):
        masks[index] = _apply(type(model).apply, model, frame)
    return masks


def _refine(function: Any, method: type[Method], frame: Array, mask: Array, params: Params) -> Array:
    return as_mask(function(method, frame.copy(), mask.copy(), params), mask.shape, False)


def _snapshot(function: Any, *arguments: Any, **named: Any) -> Any:
    """What a plugin returns may be a view of its state, which the next frame would change."""
    return copy.deepcopy(function(*arguments, **named))


def _checked_trace(
    inherited: Any, method: type[Method], values: Array, params: Params, start: Array | None = None
) -> Trace:
    """The plugin's own history, with its parent's arithmetic if that leads to the same models."""
    _running.set(None)
    own = vars(Method)["trace_pixel"].__func__(method, values, params, start)
    if inherited is vars(Method)["trace_pixel"].__func__:
        return own
    parents = inherited(method, values, params, start)
    if not all(np.array_equal(getattr(own, part), getattr(parents, part)) for part in ("weights", "means")):
        return own
    same = own.foreground == parents.foreground
    return replace(
        own, why=lambda index: (parents if same[index] else own).why(index), arithmetic=parents.arithmetic
    )


_CHECKS: dict[str, Callable[..., Any]] = {
    "apply": _apply,
    "apply_many": _apply,
    "start_from": lambda function, model, background: function(model, background.copy()),
    "refine": _refine,
    **dict.fromkeys(("read", "mixture", "background", "maps", "counters"), _snapshot),
}
