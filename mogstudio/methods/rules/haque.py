"""Haque's hybrid of a mixture and basic subtraction, for one pixel. Equation numbers are the paper's."""

from math import pi, prod

from mogstudio import Colour, Components, Rule, grey, log, maximum, sqrt


class Component:
    weight: float                 # w
    mean: Colour                  # μ
    sigma: Colour                 # σ, for each channel
    count: int                    # C, the values that it has learnt
    background: bool              # whether it is in the background set B


class Pixel:
    components: Components[Component]


class Haque(Rule):
    name = "haque"
    based_on = "haque"            # gives the parameters: self.K, self.S, self.alpha, ...
    capacity = "K"

    def update(self, pixel: Pixel, x: Colour, t: int) -> bool:
        """Label the colour x, then learn from it. t counts the frames before this one."""
        foreground, match = t > 0, None
        for c in pixel.components:
            if all(abs(x - c.mean) <= self.gate(c)):                 # Eq. 2: |x − μ| ≤ max(3σ, S)
                if c.background:
                    foreground = False                               # Label: a member of B matches
                if match is None or fit(c, x) > fit(match, x):
                    match = c                                        # Eq. 2: the largest w·η(x) so far

        if t < self.freeze_after:
            if match is None:
                self.add_component(pixel.components, x)
            else:
                self.learn(match, x)
            normalise(pixel.components)
            self.choose_background(pixel.components)
        return foreground

    def gate(self, c: Component) -> Colour:
        return maximum(3 * c.sigma, self.S)

    def learn(self, c: Component, x: Colour) -> None:
        alpha = self.alpha
        c.count += 1                                                 # Eq. 3: C ← C + 1
        beta = (1 - alpha) / c.count + alpha                         # Eq. 4: β ← (1 − α)/C + α
        spread = (x - c.mean) ** 2
        variance = (1 - beta) * c.sigma**2 + beta * spread           # Eq. 5: σ² ← (1 − β)σ² + β(x − μ)²
        c.sigma = sqrt(maximum(variance, 1))                         # Floor: σ ≥ 1
        c.mean = (1 - beta) * c.mean + beta * x                      # Eq. 6: μ ← (1 − β)μ + βx
        c.weight = (1 - alpha) * c.weight + alpha                    # Eq. 7: w ← (1 − α)w + α

    def add_component(self, components: Components[Component], x: Colour) -> None:
        if len(components) == self.K:
            components.remove(components[-1])                        # Make room: drop the last by w/σ
        components.add(                                              # New: w = α, μ = x, σ = V0, C = 1
            weight=self.alpha, mean=x, sigma=self.V0, count=1
        )

    def choose_background(self, components: Components[Component]) -> None:
        components.sort(key=rank, reverse=True)
        ahead = 0.0
        for c in components:
            c.background = ahead <= self.T                           # Eq. 9: in B if Σw before it ≤ T
            ahead = min(ahead + c.weight, 1)


def fit(c: Component, x: Colour) -> float:
    """ln(w·η(x)), where η is the component's Gaussian density."""
    return log(c.weight / prod(sqrt(2 * pi) * c.sigma)) - sum(((x - c.mean) / c.sigma) ** 2) / 2


def rank(c: Component) -> float:
    """w/σ: a heavy, narrow component is the likeliest background."""
    return c.weight / grey(c.sigma)


def normalise(components: Components[Component]) -> None:
    total = sum(c.weight for c in components)
    for c in components:
        c.weight = max(c.weight / total, 1e-25)                      # Eq. 8: w ← w / Σw, never quite 0
