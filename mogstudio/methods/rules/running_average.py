"""Subtraction of a running average, for one pixel. `single` rounds to 32 bits, as the mean is stored."""

from mogstudio import Colour, Rule, find_method, single

NEGLIGIBLE = 1e-10                # a mean comes this close to black, but never reaches it


class Pixel:
    mean: Colour                  # μ
    difference: float             # d, in the channel that differs most


class RunningAverage(Rule):
    name = "running-average"
    title = "Running average"
    summary = "Foreground where the frame differs from an exponential average of earlier frames."
    parameters = (find_method("frame-difference").parameter("S"), find_method("haque").parameter("alpha"))
    map_ranges = {"difference": (0, 100)}

    def update(self, pixel: Pixel, x: Colour, t: int) -> bool:
        """Label the colour x, then learn from it. t counts the frames before this one."""
        if t == 0:
            pixel.mean = x
        alpha, limit = single(self.alpha), single(max(self.S, NEGLIGIBLE))
        pixel.difference = single(max(abs(x - pixel.mean)))                   # Difference: d = max |x − μ|
        pixel.mean += single(single(alpha * x) - single(alpha * pixel.mean))  # Mean: μ ← μ + αx − αμ
        return pixel.difference > limit                                       # Label: foreground if d > S

    def gate(self, pixel: Pixel) -> float:
        return self.S

    def explain_label(self, before: Pixel, after: Pixel, x: Colour, foreground: bool) -> str:
        return (
            f"{abs(x - before.mean).largest} differs from the running average, "
            f"by {after.difference:.4g}, which is {'more' if foreground else 'no more'} than S = {self.S:g}."
        )
