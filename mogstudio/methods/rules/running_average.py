"""Subtraction of a running average, for one pixel."""

from mogstudio import Colour, Rule


class Pixel:
    mean: Colour                  # μ
    difference: float             # d, in the channel that differs most


class RunningAverage(Rule):
    name = "running-average"
    based_on = "running-average"  # gives the parameters self.S and self.alpha

    def update(self, pixel: Pixel, x: Colour, t: int) -> bool:
        """Label the colour x, then learn from it. t counts the frames before this one."""
        if t == 0:
            pixel.mean = x
        pixel.difference = max(abs(x - pixel.mean))          # Difference: d = max |x − μ|
        pixel.mean += self.alpha * (x - pixel.mean)          # Mean: μ ← μ + α(x − μ)
        return pixel.difference > self.S                     # Label: foreground if d > S

    def gate(self, pixel: Pixel) -> float:
        return self.S
