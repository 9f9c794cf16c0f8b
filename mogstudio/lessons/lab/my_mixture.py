"""Lab: complete the mixture of Stauffer and Grimson, for one pixel.

Six lines are marked GAP. Each has a stand-in that runs but is wrong. Replace them in order.
After each one, save this file and press Check in the lesson.
"""

from mogstudio import Colour, Components, Rule, sqrt


class Component:
    weight: float                  # w
    mean: Colour                   # μ: red, green and blue
    variance: float                # σ², not σ
    background: bool               # whether it is in the background set B


class Pixel:
    components: Components[Component]


class MyMixture(Rule):
    name = "my-mixture"
    based_on = "stauffer-grimson"  # gives self.K, self.alpha, self.T, self.V0, self.D and self.sigma_min
    capacity = "K"

    def update(self, pixel: Pixel, x: Colour, t: int) -> bool:
        """Label the colour x, then learn from it. t counts the frames before this one."""
        foreground, match = t > 0, None
        for c in pixel.components:                     # They are in order, likeliest first.
            if distance(c, x) <= self.gate(c):
                foreground, match = not c.background, c
                break

        for c in pixel.components:
            c.weight = (1 - self.alpha) * c.weight     # w ← (1 − α)w
        if match is None:
            self.add_component(pixel.components, x)
        else:
            self.learn(match, x)
        normalise(pixel.components)
        self.choose_background(pixel.components)
        return foreground

    def add_component(self, components: Components[Component], x: Colour) -> None:
        if len(components) == self.K:
            components.remove(components[-1])          # No room: remove the last one.
        variance = 1.0                                 # GAP 1: the variance of a new component.
        components.add(weight=self.alpha, mean=x, variance=variance)

    def gate(self, c: Component) -> float:
        """The largest distance that still matches."""
        return 10.0                                    # GAP 3: the gate.

    def learn(self, c: Component, x: Colour) -> None:
        alpha = self.alpha
        c.weight = c.weight + alpha                    # w ← w + α
        c.mean = x                                     # GAP 4: the new mean.
        spread = distance(c, x) ** 2 / 3               # ‖x − μ‖²/3, with the new μ
        c.variance = spread                            # GAP 5: the new variance.
        c.variance = max(c.variance, self.sigma_min**2)

    def choose_background(self, components: Components[Component]) -> None:
        components.sort(key=rank, reverse=True)        # The largest rank comes first.
        ahead = 0.0
        for c in components:
            c.background = ahead <= self.T             # In B if the weights before it add up to at most T.
            ahead = ahead + c.weight


def normalise(components: Components[Component]) -> None:
    total = 1.0                                        # GAP 2: what to divide by.
    for c in components:
        c.weight = c.weight / total


def rank(c: Component) -> float:
    return 1.0                                         # GAP 6: how likely it is to be background.


def distance(c: Component, x: Colour) -> float:
    """‖x − μ‖."""
    return sqrt(sum((x - c.mean) ** 2))
