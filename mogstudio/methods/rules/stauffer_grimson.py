"""The adaptive mixture of Stauffer and Grimson, for one pixel."""

from math import pi

from mogstudio import Colour, Components, Rule, exp, sqrt


class Component:
    weight: float                  # w
    mean: Colour                   # μ
    sigma: float                   # σ, shared by the channels
    count: int                     # C, the values that it has learnt
    background: bool               # whether it is in the background set B


class Pixel:
    components: Components[Component]


class StaufferGrimson(Rule):
    name = "stauffer-grimson"
    based_on = "stauffer-grimson"  # gives the parameters: self.K, self.alpha, self.T, ...
    capacity = "K"

    def update(self, pixel: Pixel, x: Colour, t: int) -> bool:
        """Label the colour x, then learn from it. t counts the frames before this one."""
        foreground, match = t > 0, None
        for c in pixel.components:                               # Order: by w/σ, largest first
            if distance(c, x) <= self.gate(c):                   # Match: ‖x − μ‖ ≤ √3·D·σ
                foreground, match = not c.background, c          # Label: background if it is in B
                break

        if t < self.freeze_after:
            for c in pixel.components:
                c.weight = (1 - self.alpha) * c.weight           # Decay: w ← (1 − α)w
            if match is None:
                self.add_component(pixel.components, x)
            else:
                self.learn(match, x)
            normalise(pixel.components)
            self.choose_background(pixel.components)
        return foreground

    def gate(self, c: Component) -> float:
        return sqrt(3) * self.D * c.sigma

    def learn(self, c: Component, x: Colour) -> None:
        alpha = self.alpha
        c.weight += alpha                                        # Weight: w ← w + α
        c.count += 1                                             # Count: C ← C + 1
        if self.rate == "alpha":
            rho = alpha                                          # Rate: ρ = α
        elif self.rate == "lee":
            rho = (1 - alpha) / c.count + alpha                  # Rate: ρ = (1 − α)/C + α
        else:
            rho = min(alpha * density(c, x), 1)                  # Rate: ρ = α·η(x)
        c.mean = (1 - rho) * c.mean + rho * x                    # Mean: μ ← (1 − ρ)μ + ρx
        spread = sum((x - c.mean) ** 2) / 3
        variance = (1 - rho) * c.sigma**2 + rho * spread         # Variance: σ² ← (1 − ρ)σ² + ρ‖x − μ‖²/3
        c.sigma = max(sqrt(variance), self.sigma_min)            # Floor: σ ≥ σ_min

    def add_component(self, components: Components[Component], x: Colour) -> None:
        if len(components) == self.K:
            components.remove(components[-1])                    # Make room: drop the last by w/σ
        components.add(                                          # New: w = α, μ = x, σ = V0, C = 1
            weight=self.alpha, mean=x, sigma=self.V0, count=1
        )

    def choose_background(self, components: Components[Component]) -> None:
        components.sort(key=rank, reverse=True)
        ahead = 0.0
        for c in components:
            c.background = ahead <= self.T                       # Background set: in B if Σw before it ≤ T
            ahead = min(ahead + c.weight, 1)


def distance(c: Component, x: Colour) -> float:
    """‖x − μ‖."""
    return sqrt(sum((x - c.mean) ** 2))


def density(c: Component, x: Colour) -> float:
    """η(x), the component's Gaussian density in three dimensions."""
    return exp(-((distance(c, x) / c.sigma) ** 2) / 2) / (sqrt(2 * pi) * c.sigma) ** 3


def rank(c: Component) -> float:
    """w/σ: a heavy, narrow component is the likeliest background."""
    return c.weight / c.sigma


def normalise(components: Components[Component]) -> None:
    total = sum(c.weight for c in components)
    for c in components:
        c.weight = max(c.weight / total, 1e-25)                  # Normalise: w ← w / Σw, never quite 0
