"""Subtraction of a static background, for one pixel."""

from mogstudio import Colour, Rule


class Pixel:
    total: Colour                   # the sum of the first N values
    count: int                      # how many of those have come
    mean: Colour                    # μ
    difference: float               # d, in the channel that differs most


class StaticBackground(Rule):
    name = "static-background"
    based_on = "static-background"  # gives the parameters self.S and self.N

    def update(self, pixel: Pixel, x: Colour, t: int) -> bool:
        """Label the colour x, then learn from it. t counts the frames before this one."""
        if t > 0:
            pixel.difference = max(abs(x - pixel.mean))      # Difference: d = max |x − μ|
        if t < (1 if self.clean_start else self.N):
            pixel.total += x
            pixel.count += 1
            pixel.mean = pixel.total / pixel.count           # Mean: μ = Σx / n
        return pixel.difference > self.S                     # Label: foreground if d > S

    def gate(self, pixel: Pixel) -> float:
        return self.S
