"""The paper's variable-K mixture, for one pixel. Equation numbers are the paper's."""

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
    learning: bool                # whether it is in an episode
    age: int                      # the frames of that episode so far
    replaced: int                 # how often it had no room for a new component


class Proposed(Rule):
    name = "proposed"
    based_on = "proposed"         # gives the parameters (self.S, self.alpha, ...) and the smoothing
    capacity = "K_max"
    map_names = ("K", "sigma", "learning")
    totals = {"K_max hits": "replaced"}

    def update(self, pixel: Pixel, x: Colour, t: int) -> bool:
        """Label the colour x, then learn from it. t counts the frames before this one."""
        foreground, match = t > 0, None
        for c in pixel.components:
            if all(abs(x - c.mean) <= self.gate(c)):                 # Eq. 2: |x − μ| ≤ max(3σ, S)
                if c.background:
                    foreground = False                               # Label: a member of B matches
                if match is None or fit(c, x) > fit(match, x):
                    match = c                                        # Eq. 2: the largest w·η(x) so far

        if t >= self.freeze_after:
            pixel.learning = False
        elif foreground or t == 0 or self.learning == "always":
            pixel.learning = True                                    # Episode: open one, or go on
        if pixel.learning:
            self.learn(pixel, match, x)
            self.follow_episode(pixel, t)
        return foreground

    def gate(self, c: Component) -> Colour:
        return maximum(3 * c.sigma, self.S)

    def learn(self, pixel: Pixel, c: Component | None, x: Colour) -> None:
        alpha = self.alpha
        if c is None:
            self.add_component(pixel, x)
        else:
            c.count += 1                                             # Eq. 3: C ← C + 1
            beta = (1 - alpha) / c.count + alpha                     # Eq. 4: β ← (1 − α)/C + α
            spread = (x - c.mean) ** 2
            variance = (1 - beta) * c.sigma**2 + beta * spread       # Eq. 5: σ² ← (1 − β)σ² + β(x − μ)²
            c.sigma = sqrt(maximum(variance, 1))                     # Floor: σ ≥ 1
            c.mean = (1 - beta) * c.mean + beta * x                  # Eq. 6: μ ← (1 − β)μ + βx
            c.weight = (1 - alpha) * c.weight + alpha                # Eq. 7: w ← (1 − α)w + α
        normalise(pixel.components)

    def add_component(self, pixel: Pixel, x: Colour) -> None:
        if len(pixel.components) == self.K_max:
            pixel.components.sort(key=rank, reverse=True)
            pixel.components.remove(pixel.components[-1])            # Make room: drop the last by w/σ
            pixel.replaced += 1
        pixel.components.add(                                        # New: w = α, μ = x, σ = V0, C = 1
            weight=self.alpha, mean=x, sigma=self.V0, count=1
        )

    def follow_episode(self, pixel: Pixel, t: int) -> None:
        if t > 0 or not self.clean_start:
            pixel.age += 1                                           # Episode: one more of its N frames
        opening = t == 0 or (t < self.N and not self.clean_start)
        if opening or pixel.age == self.N or self.ranking == "every-frame":
            self.choose_background(pixel.components)
        if pixel.age == self.N:
            for c in pixel.components:
                if not c.background:
                    pixel.components.remove(c)                       # End of the episode: K ← |B|
            normalise(pixel.components)
            pixel.learning, pixel.age = False, 0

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
