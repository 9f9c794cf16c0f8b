"""An example plugin. Try it with: mogstudio --plugin resources/plugins/approximate_median.py"""

import numpy as np

from mogstudio import Method, Parameter


class ApproximateMedian(Method):
    """The background takes a fixed step toward each frame, and so settles on the median."""

    name = "approximate-median"
    title = "Approximate median"
    parameters = (
        Parameter("threshold", 25.0, low=0, high=100, label="Threshold", unit="levels"),
        Parameter("step", 0.5, low=0.01, high=10, label="Step", unit="levels", log=True),
    )
    pixelwise = True  # no pixel looks at its neighbours, which allows quick previews
    checkpoints = True  # a deep copy holds all the state, which allows quick rewinds

    median = None

    def apply(self, frame):
        """Take an (H, W, 3) uint8 RGB frame, and return an (H, W) mask."""
        if self.median is None:
            self.median = frame.astype(np.float32)
        difference = frame - self.median
        self.median += self.params["step"] * np.sign(difference)
        return np.abs(difference).max(axis=2) > self.params["threshold"]
