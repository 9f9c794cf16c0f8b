"""The paper's method: a free number of components, learning only when required, and smoothing."""

from dataclasses import replace

import numpy as np

from mogstudio.common import Array
from mogstudio.methods.mixtures.band import Band
from mogstudio.methods.mixtures.base import NEVER, GaussianMixture
from mogstudio.methods.mixtures.declarations import BASELINE_ALPHA, FREEZE_AFTER, V0, S, T
from mogstudio.methods.mixtures.haque import hybrid_config
from mogstudio.methods.mixtures.layout import KEPT, REMAINING, REPLACEMENTS
from mogstudio.methods.mixtures.smoothing import SMOOTHING, smooth
from mogstudio.methods.parameters import Parameter, Params
from mogstudio.methods.readings import Map, Smoothing


class Proposed(GaussianMixture):
    name = "proposed"
    title = "Proposed (variable K)"
    summary = "As many Gaussians as each pixel needs, learnt only after a change, then K-means smoothing."
    map_names = ("K", "sigma", "learning")
    count_map, learning_map = "K", "learning"
    share_parameter, episode_parameter = "T", "N"
    smooths = any_size = True
    reference_rule = "mogstudio.methods.rules.proposed:Proposed"
    parameters = (
        S,
        replace(BASELINE_ALPHA, default=0.1, slider="alpha"),
        Parameter(
            "N",
            50,
            1,
            1000,
            "Episode length",
            "How many frames a pixel learns for, at the start and after each change.",
            symbol="N",
            unit="frames",
            log=True,
            slider="N",
        ),
        V0,
        T,
        Parameter(
            "ranking",
            "episode-end",
            label="Choose background",
            help="Whether the background set is chosen at an episode's end or after each of its frames.",
            choices=("episode-end", "every-frame"),
            slider="ranking",
        ),
        Parameter(
            "learning",
            "when-required",
            label="Learn",
            help="Whether a pixel rests until it meets foreground, or runs episodes back to back.",
            choices=("when-required", "always"),
        ),
        Parameter(
            "K_max",
            32,
            1,
            128,
            "Most components",
            "A guard on memory: with this many, a new component replaces the last in the order.",
            symbol="K_max",
            log=True,
            tunable=False,
        ),
        FREEZE_AFTER,
        *SMOOTHING,
    )

    def _own_config(self) -> dict[str, float]:
        return hybrid_config(self.params) | {
            "capacity": self.params["K_max"],
            "episodic": True,
            "episode": self.params["N"],
            "restless": self.params["learning"] == "always",
            "rank_until": NEVER if self.params["ranking"] == "every-frame" else self.params["N"],
        }

    def start_from(self, background: Array) -> None:
        """The background takes the opening episode's place as B, and an ordinary episode learns its noise."""
        super().start_from(background)
        if self.params["ranking"] == "episode-end":
            self._configs["rank_until"] = 0
        for band in self._bands:
            band.pool.episodes[:, KEPT] = 1
            band.pool.episodes[:, REMAINING] = self.params["N"]

    @classmethod
    def refine(cls, frame: Array, mask: Array, params: Params) -> Array:
        return smooth(frame, mask, params).mask if params["smoothing"] else mask

    @classmethod
    def smoothing(cls, frame: Array, mask: Array, params: Params) -> Smoothing | None:
        return smooth(frame, mask, params) if params["smoothing"] else None

    @classmethod
    def background_note(cls, params: Params) -> str:
        return "B is chosen when an episode ends" if params["ranking"] == "episode-end" else ""

    def maps(self) -> dict[str, Map]:
        learning = self._image([self._learning(band) for band in self._bands])
        return super().maps() | {"learning": Map(learning.astype(np.uint8), 0, 1)}

    def counters(self) -> dict[str, int]:
        return {"K_max hits": sum(int(band.pool.header[REPLACEMENTS]) for band in self._bands)}

    def recent_counters(self) -> dict[str, Array]:
        recent = np.sum([band.recent_replacements for band in self._bands], axis=0)
        return {"K_max hits": self.counters()["K_max hits"] - recent.sum() + recent.cumsum()}

    def _learning(self, band: Band) -> Array:
        return super()._learning(band) & ((band.pool.episodes[:, REMAINING] > 0) | self._configs["restless"])
