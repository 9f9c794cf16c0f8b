"""A mixture with a free number of components, after Shimada et al., for one pixel."""

from mogstudio import Colour, Components, Parameter, Rule, find_method, sqrt

SHARED = [each for each in find_method("stauffer-grimson").parameters if each.name not in ("K", "rate")]


class Component:
    born: int                     # the frame that made it; the studio sets this
    weight: float                 # w
    mean: Colour                  # μ
    sigma: float                  # σ, shared by the channels
    background: bool              # whether it is in the background set B


class Pixel:
    components: Components[Component]


class Shimada(Rule):
    name = "shimada"
    title = "Shimada (free K)"
    summary = "Stauffer-Grimson that adds, drops and merges components as each pixel needs."
    parameters = (
        *SHARED,
        Parameter("faded", 0.5, 0, 1, "Drop below", "A weight under this share of α has faded."),
        Parameter("alike", 1.0, 0, 5, "Merge within", "Means this many σ apart are alike.", unit="σ"),
        Parameter("K_max", 16, 1, 64, "Most components", "A guard on memory.", tunable=False),
    )
    capacity = "K_max"
    share_parameter = "T"
    spherical = True

    def update(self, pixel: Pixel, x: Colour, t: int) -> bool:
        """Label the colour x, then learn from it. t counts the frames before this one."""
        components = pixel.components
        foreground, match = t > 0, None
        for c in components:                                     # Order: by w/σ, largest first
            if distance(c.mean, x) <= self.gate(c):              # Match: ‖x − μ‖ ≤ √3·D·σ
                foreground, match = not c.background, c          # Label: background if it is in B
                break

        if t < self.freeze_after:
            for c in components:
                c.weight = (1 - self.alpha) * c.weight           # Decay: w ← (1 − α)w
                if c is not match and c.weight < self.faded * self.alpha:
                    components.remove(c)                         # Drop: its weight has faded
            if match is None:
                self.add_component(components, x)
            else:
                self.learn(match, x)
                self.merge_into(match, components)
            self.choose_background(components)
        return foreground

    def gate(self, c: Component) -> float:
        return sqrt(3) * self.D * c.sigma

    def learn(self, c: Component, x: Colour) -> None:
        alpha = self.alpha
        c.weight += alpha                                        # Weight: w ← w + α
        c.mean = (1 - alpha) * c.mean + alpha * x                # Mean: μ ← (1 − α)μ + αx
        spread = sum((x - c.mean) ** 2) / 3
        variance = (1 - alpha) * c.sigma**2 + alpha * spread     # Variance: σ² ← (1 − α)σ² + α‖x − μ‖²/3
        c.sigma = max(sqrt(variance), self.sigma_min)            # Floor: σ ≥ σ_min

    def add_component(self, components: Components[Component], x: Colour) -> None:
        if len(components) == self.K_max:
            components.remove(components[-1])                    # Make room: drop the last by w/σ
        components.add(weight=self.alpha, mean=x, sigma=self.V0)  # New: w = α, μ = x, σ = V0

    def merge_into(self, a: Component, components: Components[Component]) -> None:
        """Only the component that has just moved can have become like another."""
        for b in components:
            gap = sum((a.mean - b.mean) ** 2) / 3
            if b is not a and gap < (self.alike * max(a.sigma, b.sigma)) ** 2:
                p = b.weight / (a.weight + b.weight)             # Merge: p = w_b / (w_a + w_b)
                a.sigma = sqrt((1 - p) * a.sigma**2 + p * b.sigma**2 + p * (1 - p) * gap)
                a.mean = (1 - p) * a.mean + p * b.mean           # Merge: the pair's mean
                a.weight += b.weight                             # Merge: w ← w_a + w_b
                a.born = min(a.born, b.born)
                components.remove(b)

    def choose_background(self, components: Components[Component]) -> None:
        components.sort(key=lambda c: c.weight / c.sigma, reverse=True)
        total, ahead = sum(c.weight for c in components), 0.0
        for c in components:
            c.weight = max(c.weight / total, 1e-25)              # Normalise: w ← w / Σw, never quite 0
            c.background = ahead <= self.T                       # Background set: in B if Σw before it ≤ T
            ahead = min(ahead + c.weight, 1)


def distance(first: Colour, second: Colour) -> float:
    return sqrt(sum((first - second) ** 2))
