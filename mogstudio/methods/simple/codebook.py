"""A codebook for each pixel, after Kim et al.: colours matched by their direction and a brightness range.

The first N frames train it. Then codewords that were absent for more than half that time are dropped,
and a new codeword is only a candidate until it has lasted long enough.
"""

import numpy as np

from mogstudio.common import Array
from mogstudio.methods.compiling import kernel, lane_piece
from mogstudio.methods.parameters import Parameter, Params
from mogstudio.methods.readings import Map, Mixture, Reading
from mogstudio.methods.simple.tiled import FIRST_FRAME, N, TiledMethod

CAPACITY = 8
_NEVER = 2**31 - 1

_CODEWORD = np.dtype(
    [(name, np.float32) for name in ("red", "green", "blue", "dimmest", "brightest")]
    + [(name, np.int32) for name in ("count", "born", "last", "longest_absence", "background")]
)
_RULES = np.dtype(
    [(name, np.float32) for name in ("epsilon", "darker", "brighter")]
    + [(name, np.int32) for name in ("training", "patience", "absorb_after")]
)


@lane_piece
def _brightness_range(word: np.void, rules: np.void) -> tuple[float, float]:
    """Kim's range, widened by ε, without which noise alone would take a dark pixel out of it."""
    high = min(rules["brighter"] * word["brightest"], word["dimmest"] / rules["darker"])
    return rules["darker"] * word["brightest"] - rules["epsilon"], high + rules["epsilon"]


@lane_piece
def _matches(word: np.void, red: float, green: float, blue: float, brightness: float, rules: np.void) -> bool:
    """The distance from the line through black and the codeword v is ‖x × v‖ / ‖v‖."""
    r, g, b = word["red"], word["green"], word["blue"]
    u, v, w = green * b - blue * g, blue * r - red * b, red * g - green * r
    low, high = _brightness_range(word, rules)
    along = u * u + v * v + w * w <= rules["epsilon"] * rules["epsilon"] * (r * r + g * g + b * b)
    return along & (low <= brightness) & (brightness <= high)


@lane_piece
def _search(
    words: Array,
    sizes: Array,
    pixel: int,
    red: float,
    green: float,
    blue: float,
    brightness: float,
    rules: np.void,
) -> int:
    """The oldest background codeword that matches, or else such a candidate, or else -1."""
    candidate = -1
    for slot in range(sizes[pixel]):
        if _matches(words[slot, pixel], red, green, blue, brightness, rules):
            if words[slot, pixel]["background"]:
                return slot
            if candidate < 0:
                candidate = slot
    return candidate


@lane_piece
def _drop(words: Array, sizes: Array, pixel: int, slot: int) -> None:
    sizes[pixel] -= 1
    for later in range(slot, sizes[pixel]):
        words[later, pixel] = words[later + 1, pixel]


@lane_piece
def _make_room(words: Array, sizes: Array, pixel: int) -> None:
    """Drop the candidate that has been absent longest or, with none, such a background codeword."""
    victim = 0
    for slot in range(1, CAPACITY):
        word, worst = words[slot, pixel], words[victim, pixel]
        if (word["background"], word["last"]) < (worst["background"], worst["last"]):
            victim = slot
    _drop(words, sizes, pixel, victim)


@lane_piece
def _prune(words: Array, sizes: Array, pixel: int, now: int, rules: np.void) -> int:
    """At the end of training drop the codewords that were long absent, and later such candidates.

    Returns the first frame at which there may be more to drop.
    """
    due = _NEVER
    for slot in range(sizes[pixel] - 1, -1, -1):
        word = words[slot, pixel]
        absence = now - word["last"]
        if now == rules["training"] - 1:
            absence = max(word["longest_absence"], absence + word["born"])  # the end wraps to the start
        elif word["background"]:
            continue
        if absence > rules["patience"]:
            _drop(words, sizes, pixel, slot)
        elif not word["background"]:
            due = min(due, word["last"] + rules["patience"] + 1)
    return due


@kernel
def _run_tile(
    values: Array,
    labels: Array,
    start: int,
    stop: int,
    seen: int,
    words: Array,
    sizes: Array,
    due: Array,
    settings: Array,
) -> None:
    """`words` is (CAPACITY, pixels), oldest first, and `sizes` says how many each pixel has."""
    rules = settings[0]
    for index in range(len(values)):
        now = seen + index
        colours = values[index].reshape(-1, 3)
        for pixel in range(np.uint64(start), np.uint64(stop)):
            red = np.float32(colours[pixel, 0])
            green = np.float32(colours[pixel, 1])
            blue = np.float32(colours[pixel, 2])
            brightness = np.sqrt(red * red + green * green + blue * blue)
            match, known = 0, False
            if sizes[pixel] and words[0, pixel]["background"]:  # by far the likeliest match
                known = _matches(words[0, pixel], red, green, blue, brightness, rules)
            if not known:
                match = _search(words, sizes, pixel, red, green, blue, brightness, rules)
                known = match >= 0 and words[match, pixel]["background"] > 0
            labels[index, pixel] = 0 if known or now == 0 else 255
            if match < 0:
                if sizes[pixel] == CAPACITY:
                    _make_room(words, sizes, pixel)
                match = sizes[pixel]
                sizes[pixel] += 1
                word = words[match, pixel]
                word["red"], word["green"], word["blue"] = red, green, blue
                word["dimmest"] = word["brightest"] = brightness
                word["born"] = word["last"] = now
                word["count"] = word["longest_absence"] = 0
                word["background"] = now < rules["training"]
                due[pixel] = max(now, rules["training"] - 1)
            word = words[np.uint64(match), pixel]
            word["count"] += 1
            share = np.float32(1) / np.float32(word["count"])
            word["red"] += share * (red - word["red"])
            word["green"] += share * (green - word["green"])
            word["blue"] += share * (blue - word["blue"])
            word["dimmest"] = min(word["dimmest"], brightness)
            word["brightest"] = max(word["brightest"], brightness)
            word["longest_absence"] = max(word["longest_absence"], now - word["last"] - 1)
            word["last"] = now
            word["background"] |= now - word["born"] >= rules["absorb_after"]
            if now >= due[pixel]:
                due[pixel] = _prune(words, sizes, pixel, now, rules)


class Codebook(TiledMethod):
    name = "codebook"
    reference_rule = "mogstudio.methods.rules.codebook:Codebook"
    title = "Codebook"
    summary = "Kim's codewords for each pixel, matched by colour distortion and a brightness range."
    parameters = (
        N,
        Parameter(
            "epsilon", 10.0, 0, 100, "Colour tolerance", "The largest distortion that matches.", "ε", "levels"
        ),
        Parameter("darker", 0.7, 0.1, 1, "Darkest match", "As a share of a codeword's brightest value."),
        Parameter("brighter", 1.2, 1, 3, "Brightest match", "As a multiple of a codeword's brightest value."),
        Parameter(
            "absorb_after",
            300,
            1,
            10_000,
            "Absorb after",
            "The age at which a candidate joins the background.",
            unit="frames",
            log=True,
        ),
    )
    map_names = ("K",)
    count_map, episode_parameter = "K", "N"

    def __init__(self, params: Params, height: int, width: int) -> None:
        super().__init__(params, height, width)
        self._words = np.zeros((CAPACITY, self._pixels), _CODEWORD)
        self._sizes = np.zeros(self._pixels, np.int8)
        self._due = np.zeros(self._pixels, np.int32)
        tolerances = params["epsilon"], params["darker"], params["brighter"]
        self._rules = np.array([(*tolerances, params["N"], params["N"] // 2, params["absorb_after"])], _RULES)
        self._last_values = np.zeros(self._pixels * 3, np.uint8)
        self._last_labels = np.zeros(self._pixels, np.uint8)

    def start_from(self, background: Array) -> None:
        self._rules["training"] = 1
        self.apply(background)

    def _run(self, values: Array, labels: Array, start: int, stop: int) -> None:
        _run_tile(values, labels, start, stop, self._seen, self._words, self._sizes, self._due, self._rules)
        if len(values):
            self._last_values[3 * start : 3 * stop] = values[-1, 3 * start : 3 * stop]
            self._last_labels[start:stop] = labels[-1, start:stop]

    def read(self, x: int, y: int) -> Reading:
        pixel = y * self.width + x
        words = self._words[: self._sizes[pixel], pixel]
        mixture = Mixture(
            weights=words["count"] / words["count"].sum(),
            means=_colours(words).astype(float),
            sigmas=np.zeros((len(words), 3)),
            gates=np.full((len(words), 3), self.params["epsilon"]),
            counts=words["count"].astype(int),
            born=words["born"].astype(int),
            in_background=words["background"] > 0,
        )
        return Reading(mixture, self._reason(pixel, words) if self._seen > 1 else FIRST_FRAME)

    def _reason(self, pixel: int, words: Array) -> str:
        now, value = self._seen - 1, self._last_values[3 * pixel : 3 * pixel + 3].astype(float)
        foreground = self._last_labels[pixel] > 0
        label = "Foreground" if foreground else "Background"
        matched = words[(words["last"] == now) & (words["born"] < now)]
        if foreground and len(matched):
            age, needed = now - matched[0]["born"], self.params["absorb_after"]
            return f"{label}: it matches only a candidate codeword, {age} frames old of the {needed} needed."
        known = words[(words["background"] > 0) & (words["born"] < now)] if foreground else matched
        if not len(known):
            return f"{label}: training has just ended, and has kept {len(words)} of this pixel's codewords."
        word = known[np.linalg.norm(_colours(known) - value, axis=1).argmin()]
        colour = _colours(word)
        distortion = np.linalg.norm(np.cross(value, colour)) / max(float(np.linalg.norm(colour)), 1e-6)
        low, high = _brightness_range.py_func(word, self._rules[0])
        which = "no codeword matches; for the nearest" if foreground else "a codeword matches;"
        return (
            f"{label}: {which} the colour distortion is {distortion:.1f} (limit {self.params['epsilon']:g}) "
            f"and the brightness {np.linalg.norm(value):.0f} (range {max(low, 0):.0f} to {high:.0f})."
        )

    def background(self) -> Array:
        used = np.arange(CAPACITY)[:, None] < self._sizes
        support = np.where(used, 1 + self._words["count"] * self._words["background"], 0)
        return self._image(_colours(self._words[support.argmax(axis=0), np.arange(self._pixels)]))

    def maps(self) -> dict[str, Map]:
        return {"K": Map(self._sizes.reshape(self.height, self.width).copy(), 1, CAPACITY)}


def _colours(words: Array) -> Array:
    return np.stack([words["red"], words["green"], words["blue"]], axis=-1)
