"""The parameters that more than one of the mixtures has."""

from mogstudio.methods.parameters import Parameter

K = Parameter("K", 3, 1, 16, "Components", "The most Gaussians that a pixel may have.", symbol="K")
S = Parameter(
    "S",
    15.0,
    0,
    100,
    "Sensitivity",
    "A value this close to a mean always matches, however small σ has become.",
    symbol="S",
    unit="levels",
    slider="S",
    note="A higher S ignores more changes.",
)
BASELINE_ALPHA = Parameter(
    "alpha",
    0.01,
    0.0001,
    0.9,
    "Learning rate",
    "How much one frame changes the model: higher adapts sooner and forgets sooner.",
    symbol="α",
    log=True,
    slider="baseline-alpha",
)
V0 = Parameter(
    "V0",
    10.0,
    1,
    100,
    "Initial spread",
    "The standard deviation that a new component starts with.",
    symbol="V0",
    unit="levels",
    slider="V0",
)
T = Parameter(
    "T",
    0.7,
    0,
    1,
    "Background share",
    "The share of the weight that counts as background: higher admits more components.",
    symbol="T",
    slider="T",
)
FREEZE_AFTER = Parameter(
    "freeze_after",
    None,
    1,
    10_000_000,
    "Freeze after",
    "Stop all learning after this many frames.",
    unit="frames",
    log=True,
)
