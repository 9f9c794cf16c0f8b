"""The frame difference, for one pixel."""

from mogstudio import Colour, Rule


class Pixel:
    mean: Colour                   # the previous frame's value
    difference: float              # d, in the channel that differs most


class FrameDifference(Rule):
    name = "frame-difference"
    based_on = "frame-difference"  # gives the parameter self.S

    def update(self, pixel: Pixel, x: Colour, t: int) -> bool:
        """Label the colour x, then learn from it. t counts the frames before this one."""
        if t > 0:
            pixel.difference = max(abs(x - pixel.mean))      # Difference: d = max |x − μ|
        pixel.mean = x                                       # Remember: μ ← x
        return pixel.difference > self.S                     # Label: foreground if d > S

    def gate(self, pixel: Pixel) -> float:
        return self.S
