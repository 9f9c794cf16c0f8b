"""Haque's hybrid of a mixture and basic subtraction, as the paper describes it."""

from mogstudio.methods.mixtures.base import GaussianMixture
from mogstudio.methods.mixtures.declarations import BASELINE_ALPHA, FREEZE_AFTER, V0, K, S, T
from mogstudio.methods.mixtures.layout import LEE_RATE
from mogstudio.methods.parameters import Params


def hybrid_config(params: Params) -> dict[str, float]:
    """The gate max(3σ, S), and the update of Eqs. 3 to 7."""
    return {"gate": 3**2, "least_gate": params["S"] ** 2, "least_variance": 1, "rate": LEE_RATE, "decay": 1}


class Haque(GaussianMixture):
    name = "haque"
    title = "Haque hybrid"
    summary = "K Gaussians for each pixel, with a gate that never closes below S."
    count_map, share_parameter, any_size = "K", "T", True
    reference_rule = "mogstudio.methods.rules.haque:Haque"
    label_parameters = ("T",)
    parameters = (K, BASELINE_ALPHA, T, V0, S, FREEZE_AFTER)

    def _own_config(self) -> dict[str, float]:
        return hybrid_config(self.params) | {"capacity": self.params["K"]}
