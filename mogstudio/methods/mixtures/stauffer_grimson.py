"""The adaptive mixture of Stauffer and Grimson."""

from types import MappingProxyType

from mogstudio.methods.mixtures.base import GaussianMixture
from mogstudio.methods.mixtures.declarations import BASELINE_ALPHA, FREEZE_AFTER, V0, K, T
from mogstudio.methods.mixtures.layout import RATES
from mogstudio.methods.parameters import Parameter


class StaufferGrimson(GaussianMixture):
    name = "stauffer-grimson"
    title = "Stauffer-Grimson"
    summary = "K spherical Gaussians for each pixel, all of which learn from every frame."
    count_map, share_parameter, any_size = "K", "T", True
    spherical = True
    textbook = MappingProxyType({"rate": "density", "sigma_min": 0.1})
    textbook_note = "Our default uses ρ = α and keeps σ above σ_min. The textbook uses ρ = α·η and no floor."
    reference_rule = "mogstudio.methods.rules.stauffer_grimson:StaufferGrimson"
    label_parameters = ("T",)
    parameters = (
        K,
        BASELINE_ALPHA,
        T,
        V0,
        Parameter(
            "D",
            2.5,
            0.5,
            10,
            "Match distance",
            "A value matches within this many σ, as a root mean square over the channels.",
            symbol="D",
        ),
        Parameter(
            "sigma_min",
            4.0,
            0.1,
            50,
            "Smallest spread",
            "The floor on σ, which keeps a still pixel's gate from closing.",
            symbol="σ_min",
            unit="levels",
            log=True,
        ),
        Parameter(
            "rate",
            "alpha",
            label="Update rate",
            help="How fast a match's mean and σ move: by α, by Lee's rate, or by α times the density.",
            symbol="ρ",
            choices=RATES,
        ),
        FREEZE_AFTER,
    )

    def _own_config(self) -> dict[str, float]:
        return {
            "spherical": True,
            "capacity": self.params["K"],
            "gate": 3 * self.params["D"] ** 2,
            "least_variance": self.params["sigma_min"] ** 2,
            "rate": RATES.index(self.params["rate"]),
            "decay": 1 - self.params["alpha"],
        }
