"""Zivkovic's adaptive mixture, for one pixel, with the details and the masks of OpenCV's MOG2.

`single` rounds as OpenCV does. That decides exact ties, such as weights that sum to 0.9.
"""

from mogstudio import SHADOW, Colour, Components, Rule, single, sqrt

FIRST_VARIANCE, LEAST_VARIANCE, MOST_VARIANCE = 15, 4, 75
LEARNS_WITHIN = 9                 # a squared distance, in units of σ²
PRIOR = 0.05                      # c_T, which wears away the components that the data don't support


class Component:
    weight: float                 # π
    mean: Colour                  # μ
    variance: float               # σ², of the distance in all three channels together
    background: bool              # whether it is in the background set B


class Pixel:
    components: Components[Component]


class Zivkovic(Rule):
    name = "zivkovic"
    title = "Zivkovic (MOG2)"
    summary = "The method in OpenCV's MOG2, open to the inspector."
    based_on = "mog2"             # gives the parameters: self.var_threshold, self.K, self.history, ...
    capacity = "K"
    share_parameter = "background_ratio"
    spherical = True

    def update(self, pixel: Pixel, x: Colour, t: int) -> int:
        """Label the colour x, then learn from it. t counts the frames before this one."""
        components = pixel.components
        alpha = 1 / min(2 * (t + 1), self.history)                   # Rate: α falls to 1/history
        alpha, prior = single(alpha), single(alpha * single(PRIOR))
        background = matched = False
        total = 0.0
        for c in components:                                         # Order: heaviest first
            weight = single(single(1 - alpha) * c.weight) - prior    # Decay: π ← (1 − α)π − α·c_T
            if not matched:
                distance = sum((x - c.mean) ** 2)                    # Distance: ‖x − μ‖²
                if total < single(self.background_ratio) and distance < self.var_threshold * c.variance:
                    background = True                                # Label: close to a member of B
                if distance < LEARNS_WITHIN * c.variance:            # Match: ‖x − μ‖² < 9σ²
                    matched = True
                    weight = single(weight) + alpha                  # Weight: π ← π + α
                    rho = alpha / weight                             # Rate: ρ = α/π
                    c.mean += rho * (x - c.mean)                     # Mean: μ ← μ + ρ(x − μ)
                    variance = c.variance + rho * (distance - c.variance)
                    c.variance = min(max(variance, LEAST_VARIANCE), MOST_VARIANCE)
            if weight < prior:
                weight = 0.0
                components.remove(components[-1])                    # Prune: the lightest goes
            c.weight = single(weight)
            total = single(total + c.weight)
        scale = single(1 / total) if total else 0.0
        for c in components:
            c.weight = single(c.weight * scale)                      # Normalise: π ← π / Σπ
        if not matched:
            self.add_component(components, x, alpha)
        self.choose_background(components)

        if background:
            return False
        return SHADOW if self.shadows and self.is_shadow(components, x) else True

    def gate(self, c: Component) -> float:
        return sqrt(self.var_threshold * c.variance)

    def add_component(self, components: Components[Component], x: Colour, alpha: float) -> None:
        if len(components) == self.K:
            components.remove(components[-1])                        # Make room: drop the lightest
        for c in components:
            c.weight = single(c.weight * single(1 - alpha))
        components.add(                                              # New: π = α, μ = x, σ² = 15
            weight=alpha if components else 1, mean=x, variance=FIRST_VARIANCE
        )

    def choose_background(self, components: Components[Component]) -> None:
        components.sort(key=lambda c: c.weight, reverse=True)
        ahead = 0.0
        for c in components:
            c.background = ahead <= single(self.background_ratio)    # Background set: by Σπ before it
            ahead = single(ahead + c.weight)

    def is_shadow(self, components: Components[Component], x: Colour) -> bool:
        """Whether x is a background colour in less light."""
        for c in components:
            brightness = sum(c.mean * c.mean)
            if brightness == 0 or not c.background:
                break
            light = sum(x * c.mean) / brightness                     # Light: a = x·μ / ‖μ‖²
            if self.shadow_threshold <= light <= 1:
                if sum((light * c.mean - x) ** 2) < self.var_threshold * c.variance * light**2:
                    return True                                      # Shadow: x is close to a·μ
        return False
