"""Subtraction of a static background, for one pixel. `single` rounds to 32 bits, as the mean is stored."""

from mogstudio import Colour, Parameter, Rule, find_method, single


class Pixel:
    total: Colour                 # the sum of the first N values
    count: int                    # how many of those have come
    mean: Colour                  # μ
    difference: float             # d, in the channel that differs most


class StaticBackground(Rule):
    name = "static-background"
    title = "Static background"
    summary = "Foreground where the frame differs from the mean of the first N frames."
    parameters = (
        find_method("frame-difference").parameter("S"),
        Parameter(
            "N", 50, 1, 1000, "Learning frames", "How many frames the background is learnt from.", "N",
            "frames", log=True, slider="N",
        ),
    )
    episode_parameter = "N"
    map_ranges = {"difference": (0, 100)}

    def update(self, pixel: Pixel, x: Colour, t: int) -> bool:
        """Label the colour x, then learn from it. t counts the frames before this one."""
        if t > 0:
            pixel.difference = single(max(abs(x - pixel.mean)))  # Difference: d = max |x − μ|
        if t < (1 if self.clean_start else self.N):
            pixel.total += x
            pixel.count += 1
            pixel.mean = pixel.total / pixel.count               # Mean: μ = Σx / n
        return pixel.difference > single(self.S)                 # Label: foreground if d > S

    def gate(self, pixel: Pixel) -> float:
        return self.S

    def explain_label(self, before: Pixel, after: Pixel, x: Colour, foreground: bool) -> str:
        return (
            f"{abs(x - before.mean).largest} differs from the static background, "
            f"by {after.difference:.4g}, which is {'more' if foreground else 'no more'} than S = {self.S:g}."
        )
