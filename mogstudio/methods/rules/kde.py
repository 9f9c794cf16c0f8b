"""A kernel density estimate over one pixel's recent values, after Elgammal et al."""

from math import pi, prod

from mogstudio import Colour, Components, Parameter, Rule, exp, log, maximum, minimum, sqrt


class Component:
    mean: Colour                  # a recent value x_i, which is the centre of a kernel


class Pixel:
    components: Components[Component]
    previous: Colour              # the last frame's value
    median: Colour = Colour(4)    # m, the median change from one frame to the next
    sigma: Colour = Colour(4)     # σ, the kernels' width in each channel


class Kde(Rule):
    name = "kde"
    title = "Kernel density"
    summary = "Foreground where a kernel density estimate over the pixel's recent values is low."
    parameters = (
        Parameter("surprise", 16.0, 5, 60, "Threshold", "Foreground where −ln of the density is over this."),
        Parameter("samples", 24, 1, 200, "Samples", "How many values each pixel keeps.", "N", log=True),
        Parameter("every", 8, 1, 100, "Sample every", "How often one is kept.", unit="frames", log=True),
        Parameter("sigma_min", 4.0, 0.5, 30, "Least spread", "The narrowest kernel.", "σ_min", "levels"),
    )
    capacity = "samples"
    map_names = ("sigma",)

    def update(self, pixel: Pixel, x: Colour, t: int) -> bool:
        """Label the colour x, then learn from it. t counts the frames before this one."""
        values = pixel.components
        foreground = t > 0 and self.is_unlikely(pixel, x)

        if t > 0:
            excess = abs(x - pixel.previous) - pixel.median
            pixel.median += maximum(-0.1, minimum(excess, 0.1))  # Median: a small step toward |x − x_prev|
        width = pixel.median / (0.68 * sqrt(2))                  # Width: σ = m / (0.68·√2)
        pixel.sigma = maximum(width, self.sigma_min)             # Floor: σ ≥ σ_min
        pixel.previous = x
        if t % self.every == 0:
            if len(values) == self.samples:
                values.remove(values[0])                         # Forget: the oldest value goes
            values.add(mean=x)                                   # Remember: whatever its label
        return foreground

    def is_unlikely(self, pixel: Pixel, x: Colour) -> bool:
        """Whether p(x) = Σ η(x; x_i, σ) / N is under e^−surprise. The sum stops once it is enough."""
        needed = exp(-self.surprise) * len(pixel.components) * prod(sqrt(2 * pi) * pixel.sigma)
        total, precision = 0.0, 1 / pixel.sigma**2
        for c in pixel.components:
            total += exp(-sum((x - c.mean) ** 2 * precision) / 2)  # Kernel: e^(−‖(x − x_i)/σ‖²/2)
            if total >= needed:
                return False                                     # Label: the density is high enough
        return True                                              # Label: the density is too low

    def gate(self, c: Pixel) -> Colour:
        """How far one value alone makes background, once all N are there."""
        room = self.surprise - log(self.samples * prod(sqrt(2 * pi) * c.sigma))
        return c.sigma * sqrt(2 * max(room, 0))
