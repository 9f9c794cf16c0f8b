"""A mixture that learns by sampling and resampling, after Singh et al., for one pixel. It has no rate."""

from mogstudio import Colour, Components, Parameter, Rule, exp, find_method, noise, sqrt

SHARED = [each for each in find_method("stauffer-grimson").parameters if each.name not in ("alpha", "rate")]
M = 6                             # samples of each mean


class Component:
    samples: list[Colour] = [Colour(0)] * M   # what the mean may be, given the values so far
    mean: Colour                  # μ, the mean of the samples
    variance: float               # σ², shared by the channels
    count: int                    # C, the values that it has learnt; its weight is C / ΣC
    background: bool              # whether it is in the background set B


class Pixel:
    components: Components[Component]
    likelihoods: list[float] = [0.0] * M      # working space
    before: list[Colour] = [Colour(0)] * M


class Singh(Rule):
    name = "singh"
    title = "Singh (resampling)"
    summary = "A mixture whose means are sets of samples, learnt by Bayesian resampling with no rate."
    parameters = (
        *SHARED,
        Parameter("jitter", 1.0, 0, 10, "Jitter", "How far a resampled mean may move.", unit="levels"),
        Parameter("seed", 0, 0, 1_000_000, "Seed", "Of the random numbers.", tunable=False),
    )
    capacity = "K"
    share_parameter = "T"
    spherical = True

    def update(self, pixel: Pixel, x: Colour, t: int) -> bool:
        """Label the colour x, then learn from it. t counts the frames before this one."""
        components = pixel.components
        foreground, match = t > 0, None
        for c in components:                                     # Order: by C/σ, largest first
            if sqrt(sum((x - c.mean) ** 2)) <= self.gate(c):     # Match: ‖x − μ‖ ≤ √3·D·σ
                foreground, match = not c.background, c          # Label: background if it is in B
                break

        if t < self.freeze_after:
            chance = noise(self.seed, t, x)
            if match is None:
                self.add_component(components, x, chance)
            else:
                self.resample(pixel, match, x, chance)
                match.count += 1                                 # Count: C ← C + 1
                spread = sum((x - match.mean) ** 2) / 3
                variance = match.variance + (spread - match.variance) / match.count
                match.variance = max(variance, self.sigma_min**2)  # Variance: the mean of ‖x − μ‖²/3
            self.choose_background(components)
        return foreground

    def gate(self, c: Component) -> float:
        return self.D * sqrt(3 * c.variance)

    def add_component(self, components: Components[Component], x: Colour, chance: float) -> None:
        if len(components) == self.K:
            components.remove(components[-1])                    # Make room: drop the last by C/σ
        c = components.add(mean=x, variance=self.V0**2, count=1)  # New: μ = x, σ = V0, C = 1
        for i in range(M):
            c.samples[i] = x + self.V0 * scatter(chance, i)      # Prior: samples within V0 of x

    def resample(self, pixel: Pixel, c: Component, x: Colour, chance: float) -> None:
        """Systematic resampling: M evenly spaced points on the running sum of the likelihoods."""
        for i in range(M):
            distance = sum((x - c.samples[i]) ** 2) / c.variance
            pixel.likelihoods[i] = exp(-min(distance, 100) / 2)  # Weigh: q_i = η(x; μ_i, σ)
        pixel.before = c.samples
        step = sum(pixel.likelihoods) / M
        chosen, reached = 0, pixel.likelihoods[0]
        for i in range(M):
            while reached < (i + chance) * step and chosen < M - 1:
                chosen += 1
                reached += pixel.likelihoods[chosen]
            moved = self.jitter * scatter(chance, i)
            c.samples[i] = pixel.before[chosen] + moved          # Resample: μ_i is drawn in proportion to q
        c.mean = sum(c.samples, Colour(0)) / M                   # Mean: μ = Σμ_i / M

    def choose_background(self, components: Components[Component]) -> None:
        components.sort(key=lambda c: c.count / sqrt(c.variance), reverse=True)
        total, ahead = sum(c.count for c in components), 0
        for c in components:
            c.background = ahead / total <= self.T               # Background set: in B if Σw before it ≤ T
            ahead += c.count


def scatter(chance: float, i: int) -> Colour:
    """A random colour with each channel from −1 to 1."""
    return Colour(noise(chance, i), noise(chance, i + M), noise(chance, i + 2 * M)) * 2 - 1
