"""The frame difference, for one pixel."""

from mogstudio import Colour, Parameter, Rule


class Pixel:
    mean: Colour                  # the previous frame's value
    difference: float             # d, in the channel that differs most


class FrameDifference(Rule):
    name = "frame-difference"
    title = "Frame difference"
    summary = "Foreground where the frame differs from the one before."
    parameters = (
        Parameter(
            "S", 15.0, 0, 100, "Sensitivity", "A channel must differ by more than this.", "S", "levels",
            slider="S", note="A higher S ignores more changes.",
        ),
    )
    map_ranges = {"difference": (0, 100)}

    def update(self, pixel: Pixel, x: Colour, t: int) -> bool:
        """Label the colour x, then learn from it. t counts the frames before this one."""
        if t > 0:
            pixel.difference = max(abs(x - pixel.mean))      # Difference: d = max |x − μ|
        pixel.mean = x                                       # Remember: μ ← x
        return pixel.difference > self.S                     # Label: foreground if d > S

    def gate(self, pixel: Pixel) -> float:
        return self.S

    def explain_label(self, before: Pixel, after: Pixel, x: Colour, foreground: bool) -> str:
        return (
            f"{abs(x - before.mean).largest} differs from the previous frame, by {after.difference:g}, "
            f"which is {'more' if foreground else 'no more'} than S = {self.S:g}."
        )
