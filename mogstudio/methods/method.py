"""What a background model has to offer, and what it may.

## A method on whole frames

A subclass of `mogstudio.Method` gets each frame as a NumPy array. `resources/plugins/approximate_median.py`
is a complete file.

- `apply` gets its own copy of each (H, W, 3) uint8 RGB frame, in order. It returns an (H, W) mask of
  booleans, of 0 and 1, or of 0 and 255. Anything else, or an exception, is an error that names the file and
  line.
- `self.params`, `self.height` and `self.width` are set. If you write `__init__(self, params, height, width)`,
  call `super().__init__` with them.
- Keep all state on `self`, and seed any random generator there. The studio replays clips with fresh
  instances, on several threads, and expects the same masks each time.
- A subclass of a built-in method, `class Mine(mogstudio.find_method("proposed"))`, keeps all that its parent
  can do.

What a method declares decides what the studio can do with it:

- `pixelwise = True`, if no pixel's label depends on other pixels or on its position: quicker previews and
  traces.
- `checkpoints = True`, if `copy.deepcopy` captures the state or you override `copy`: quick rewinds.
- `any_size = True`, if it works on frames of any size: previews on small frames, and times that leave out
  compiling.
- `marks_shadows = True`, if its masks may also hold `SHADOW` (50): shadows are drawn as such, and scored as
  background.
- `readable = True`, with `read(x, y)` and `background()`: the model and its reasons in the inspector, and the
  background view.
- `map_names` and `map_titles`, with a `maps()` that gives a `Map` for each name: a view for each map.
- `count_map` and `learning_map`, if one of the maps counts components or is 1 where a pixel learns: the
  inspector's statistics of the model.
- `repeatable = False`, if two runs can differ: a report runs it only once.
- `revision = 2`, if its masks have changed since you published them: every record has that number.
- `removed_parameters = ("old",)`, if it has lost a parameter: saved files still open.

`read` returns a `Reading(mixture, reason)`. The reason is a sentence that begins "Foreground: " or
"Background: ". A `Mixture` has a row for each component in `weights`, `means`, `sigmas`, `gates`, `counts`,
`born` and `in_background`. The class method `trace_pixel` may be overridden to give a `Trace` whose
`arithmetic` lists `Step`s.

`start_from(background)` takes a clean background before the first frame; by default it calls `apply`. The
class method `refine(frame, mask, params)` is a step without state after the model. Give its parameters
`stage=Stage.REFINE`, and moving their sliders doesn't run the model again. A rule can have a `refine` too.

A plugin runs inside the studio's process, which can't recover from a `Method` that never returns or that
crashes Python.
"""

import copy
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import fields
from typing import ClassVar, Self

import numpy as np

from mogstudio.common import Array
from mogstudio.errors import InputError, unknown_name
from mogstudio.methods.code import Code
from mogstudio.methods.parameters import Parameter, Params
from mogstudio.methods.readings import Map, Mixture, Reading, Smoothing, Trace

SHADOW = 50
"""The raw label of a pixel that a method takes for shadow. Final masks count it as background."""


class Method(ABC):
    """One background model over frames of one size. One thread at a time may use an instance.

    Frames arrive checked: contiguous uint8 RGB of the right size, possibly read-only.

    Args:
        params: The parameters' values, by name.
        height: Of the frames, in pixels.
        width: Of the frames, in pixels.
    """

    name: ClassVar[str]
    title: ClassVar[str]
    summary: ClassVar[str] = ""
    parameters: ClassVar[tuple[Parameter, ...]] = ()
    removed_parameters: ClassVar[tuple[str, ...]] = ()
    """Names that an earlier revision had. Saved files may still hold them, but code may not."""
    revision: ClassVar[int] = 1
    """Raised when the same frames and parameters come to give other masks."""
    code: ClassVar[Code | None] = None
    """The version of a plugin's code, which loading sets. None for a built-in method."""

    pixelwise: ClassVar[bool] = False
    """A pixel's raw labels depend on its own values alone, so any subset of pixels can be replayed."""
    checkpoints: ClassVar[bool] = False
    """`copy` captures the whole state."""
    readable: ClassVar[bool] = False
    """`read`, `background` and `maps` work."""
    marks_shadows: ClassVar[bool] = False
    """Raw masks may hold SHADOW."""
    map_names: ClassVar[tuple[str, ...]] = ()
    """The keys of `maps`."""
    map_titles: ClassVar[Mapping[str, str]] = {}
    """What menus call a map, where its capitalised name won't do."""
    count_map: ClassVar[str] = ""
    """The map of how many components each pixel has, if there is one."""
    learning_map: ClassVar[str] = ""
    """The map that is 1 where a pixel is learning and 0 where it rests, if there is one."""
    share_parameter: ClassVar[str] = ""
    """The parameter that holds the share of the weight that counts as background, if there is one."""
    keeps_samples: ClassVar[bool] = False
    """Its components are samples, and those in the background set are the ones that the frame matched."""
    spherical: ClassVar[bool] = False
    """A component's gate is the radius of a sphere, and not a limit for each channel."""
    textbook: ClassVar[Mapping[str, object]] = {}
    """The values that give the method as first published, where the defaults differ from that."""
    textbook_note: ClassVar[str] = ""
    episode_parameter: ClassVar[str] = ""
    """The parameter that holds the length of a training period or an episode, if there is one."""
    label_parameters: ClassVar[tuple[str, ...]] = ()
    """Parameters that change labels but never what is learnt, so that `relabelled` can change them.

    They count only for the class that declares them, and not for its subclasses.
    """
    smooths: ClassVar[bool] = False
    """`smoothing` works."""
    reference_rule: ClassVar[str] = ""
    """The same model as a `Rule`, as "module:Class", for the Code workspace and for editing a copy."""
    any_size: ClassVar[bool] = False
    """It works on frames of any size, so the studio may try it on small ones."""
    heeds_ignored: ClassVar[bool] = False
    """Its masks depend on `ignored`."""
    repeatable: ClassVar[bool] = True
    """False if two runs can differ, as when its random numbers can't be seeded."""

    ignored: Array | None = None
    """(H, W) bool: the pixels that the user has left out, if any. It is set before the first frame."""

    @classmethod
    def parameter(cls, name: str) -> Parameter:
        """Returns the declaration of the parameter called `name`, for another method to share."""
        declared = {each.name: each for each in cls.parameters}
        if name not in declared:
            raise unknown_name(f"{cls.name} parameter", name, declared)
        return declared[name]

    @classmethod
    def map_title(cls, name: str) -> str:
        usual = {cls.count_map: "Components K_j", cls.learning_map: "Who is learning", "sigma": "Spread σ"}
        words = name.replace("_", " ").capitalize() if len(name) > 1 else name  # a symbol keeps its case
        return {**usual, **cls.map_titles}.get(name, words)

    @classmethod
    def background_note(cls, params: Params) -> str:
        """A remark on when the background set is chosen, if that isn't after every frame."""
        return ""

    @classmethod
    def opencv_call(cls, params: Params) -> str:
        """Python that makes an OpenCV `subtractor` with the same model, if there is one."""
        return ""

    @classmethod
    def identity(cls) -> dict[str, object]:
        """For records: what tells this method's code from other code of the same name."""
        found: dict[str, object] = {"name": cls.name, "revision": cls.revision}
        return found | ({"code": cls.code.label, "sha256": cls.code.digest} if cls.code else {})

    @classmethod  # noqa: B027
    def compile(cls) -> None:
        """Called when a plugin is loaded, so that its mistakes show before it replaces a good version."""

    def __init__(self, params: Params, height: int, width: int) -> None:
        self.params = params
        self.height = height
        self.width = width

    @abstractmethod
    def apply(self, frame: Array) -> Array:
        """Label one (H, W, 3) `frame`, then learn from it. Returns a new (H, W) mask of 0, 255 or SHADOW."""

    def apply_many(self, frames: Array) -> Array:
        """The same as `apply` on each of the (n, H, W, 3) `frames`. Returns (n, H, W)."""
        masks = np.empty(frames.shape[:3], np.uint8)
        for index, frame in enumerate(frames):
            masks[index] = self.apply(frame)
        return masks

    def start_from(self, background: Array) -> None:
        """Learn a clean (H, W, 3) `background` before the first frame."""
        self.apply(background)

    @classmethod
    def refine(cls, frame: Array, mask: Array, params: Params) -> Array:
        """A step without state after the model. Returns a new `mask` for this `frame` and these `params`."""
        return mask

    @classmethod
    def smoothing(cls, frame: Array, mask: Array, params: Params) -> Smoothing | None:
        """How `refine` smooths this mask, or None if smoothing is off."""
        return None

    def copy(self) -> Self:
        """Returns a model that goes on from here by itself."""
        return copy.deepcopy(self)

    def relabelled(self, params: Params) -> Self:
        """A copy that goes on with other values of the `label_parameters`."""
        twin = self.copy()
        twin.params = params
        return twin

    @property
    def nbytes(self) -> int:
        """The memory that the state takes."""
        return sum(value.nbytes for value in vars(self).values() if isinstance(value, np.ndarray))

    def read(self, x: int, y: int) -> Reading:
        """Returns the model of column `x` and row `y`, and why the last frame got its raw label there."""
        raise self._unreadable()

    def mixture(self, x: int, y: int) -> Mixture:
        return self.read(x, y).mixture

    def mixtures(self) -> tuple[Array, Mixture] | None:
        """Every pixel's count of components, and all of those, pixel after pixel, if that is quick."""
        return None

    def mixtures_at(self, pixels: Array) -> tuple[Array, Mixture]:
        """Like `mixtures`, with gates, for one or more pixels given as ascending y × width + x."""
        found = [self.mixture(pixel % self.width, pixel // self.width) for pixel in pixels.tolist()]
        parts = (np.concatenate([getattr(each, part.name) for each in found]) for part in fields(Mixture))
        return np.array([len(each) for each in found]), Mixture(*parts)

    def background(self) -> Array:
        """The likeliest background, (H, W, 3) uint8."""
        raise self._unreadable()

    def maps(self) -> dict[str, Map]:
        """Returns a map for each of `map_names`."""
        return {}

    def counters(self) -> dict[str, int]:
        """Events worth showing, by a label in words, such as how often a guard was hit."""
        return {}

    def recent_counters(self) -> dict[str, Array] | None:
        """The `counters` after each frame of the last `apply_many`, if the method keeps them."""
        return None

    @classmethod
    def trace_pixel(cls, values: Array, params: Params, start: Array | None = None) -> Trace:
        """Replay one pixel of a pixelwise method through its (n, 3) values, after a clean `start` colour."""
        model = cls(params, 1, 1)
        if start is not None:
            model.start_from(start.reshape(1, 1, 3))
        labels, readings = [], []
        for frame in values.reshape(-1, 1, 1, 3):
            labels.append(model.apply(frame)[0, 0])
            readings.append(model.read(0, 0))
        return Trace.of_readings(values, np.array(labels), readings)

    def _unreadable(self) -> InputError:
        return InputError(f"The model of {self.name} can't be read.")
