"""One Gaussian for one pixel, after Wren et al."""

from mogstudio import Colour, Rule, sqrt


class Pixel:
    mean: Colour                  # μ
    variance: float               # σ², shared by the channels
    distance: float               # of the last value from μ, in units of σ


class SingleGaussian(Rule):
    name = "single-gaussian"
    based_on = "single-gaussian"  # gives the parameters: self.alpha, self.D, ...

    def update(self, pixel: Pixel, x: Colour, t: int) -> bool:
        """Label the colour x, then learn from it. t counts the frames before this one."""
        if t == 0:
            pixel.mean, pixel.variance = x, self.V0**2               # Start: μ = x, σ = V0
            return False
        spread = sum((x - pixel.mean) ** 2) / 3
        pixel.distance = sqrt(spread / pixel.variance)               # Distance: ‖x − μ‖ / (√3·σ)
        pixel.variance += self.alpha * (spread - pixel.variance)     # Variance: σ² ← σ² + α(‖x − μ‖²/3 − σ²)
        pixel.variance = max(pixel.variance, self.sigma_min**2)      # Floor: σ ≥ σ_min
        pixel.mean += self.alpha * (x - pixel.mean)                  # Mean: μ ← μ + α(x − μ)
        return pixel.distance > self.D                               # Label: foreground beyond D·σ

    def gate(self, pixel: Pixel) -> float:
        return self.D * sqrt(3 * pixel.variance)
