"""One Gaussian for one pixel, after Wren et al. `single` rounds to 32 bits, as the mean is stored."""

from mogstudio import Colour, Parameter, Rule, find_method, single, sqrt


class Pixel:
    mean: Colour                  # μ
    variance: float               # σ², shared by the channels
    distance: float               # of the last value from μ, in units of σ


class SingleGaussian(Rule):
    name = "single-gaussian"
    title = "Single Gaussian"
    summary = "One running mean and σ for each pixel; foreground beyond D·σ."
    parameters = (
        find_method("haque").parameter("alpha"),
        find_method("haque").parameter("V0"),
        Parameter("D", 2.5, 0.5, 10, "Gate", "How many σ from the mean are still background.", "D", "σ"),
        Parameter("sigma_min", 4.0, 0.5, 30, "Smallest σ", "σ never falls below this.", unit="levels"),
    )
    spherical = True
    map_ranges = {"sigma": (0, 40), "distance": (0, 5)}

    def update(self, pixel: Pixel, x: Colour, t: int) -> bool:
        """Label the colour x, then learn from it. t counts the frames before this one."""
        if t == 0:
            pixel.mean, pixel.variance = x, single(self.V0**2)       # Start: μ = x, σ = V0
            return False
        alpha, gap = single(self.alpha), single(x - pixel.mean)
        spread = mean_square(gap)
        score = single(spread / pixel.variance)
        pixel.distance = sqrt(score)                                 # Distance: ‖x − μ‖ / (√3·σ)
        pixel.variance += single(alpha * single(spread - pixel.variance))  # Variance: σ² += α(‖x−μ‖²/3 − σ²)
        pixel.variance = single(max(pixel.variance, self.sigma_min**2))    # Floor: σ ≥ σ_min
        pixel.mean += single(alpha * gap)                            # Mean: μ ← μ + α(x − μ)
        return score > single(self.D**2)                             # Label: foreground beyond D·σ

    def gate(self, pixel: Pixel) -> float:
        return self.D * sqrt(3 * pixel.variance)

    def explain_label(self, before: Pixel, after: Pixel, x: Colour, foreground: bool) -> str:
        sigma = sqrt(before.variance)
        channels = "" if max(x) == min(x) else " (a root mean square of the channels)"
        return (
            f"the value is {after.distance * sigma:.1f} from the mean{channels}. "
            f"With σ = {sigma:.1f} that is {after.distance:.2f}σ, "
            f"{'beyond' if foreground else 'within'} the gate of {self.D:g}σ."
        )


def mean_square(gap: Colour) -> float:
    squares = single(gap * gap)
    return single(single(single(squares.red + squares.green) + squares.blue) / 3)
