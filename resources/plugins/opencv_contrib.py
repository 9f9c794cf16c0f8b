"""The subtractors of opencv-contrib as baselines. docs/publish.md says how to install it.

Try it with: mogstudio report DATASET --plugin resources/plugins/opencv_contrib.py --method gsoc --out report
"""

import cv2

from mogstudio import InputError, Method, Parameter

if not hasattr(cv2, "bgsegm"):
    raise InputError("it needs opencv-contrib-python-headless in place of opencv-python-headless")


class Contrib(Method):
    """Each parameter is named as OpenCV's argument, and has OpenCV's default."""

    def __init__(self, params, height, width):
        super().__init__(params, height, width)
        self.subtractor = self.create(**{each.name: params[each.name] for each in self.parameters})

    def apply(self, frame):
        return self.subtractor.apply(cv2.cvtColor(frame, cv2.COLOR_RGB2BGR))


class Gsoc(Contrib):
    """A sample-based model from Google Summer of Code 2017."""

    name = "gsoc"
    title = "OpenCV GSOC"
    create = staticmethod(cv2.bgsegm.createBackgroundSubtractorGSOC)
    parameters = (
        Parameter("alpha", 0.01, 0.001, 0.5, "Threshold scale", log=True),
        Parameter("nSamples", 20, 2, 100, "Samples"),
        Parameter("replaceRate", 0.003, 0.0001, 0.5, "Replacement rate", log=True),
        Parameter("propagationRate", 0.01, 0.0001, 0.5, "Propagation rate", log=True),
    )
    repeatable = False  # its threads draw from one random generator, in any order


class Lsbp(Contrib):
    """Samples of colour and of local SVD binary patterns."""

    name = "lsbp"
    title = "OpenCV LSBP"
    create = staticmethod(cv2.bgsegm.createBackgroundSubtractorLSBP)
    parameters = (
        Parameter("Rscale", 10.0, 1, 100, "Threshold scale", log=True),
        Parameter("nSamples", 20, 2, 100, "Samples"),
    )
    repeatable = False


class Mog(Contrib):
    """KaewTraKulPong and Bowden's mixture of Gaussians."""

    name = "mog"
    title = "OpenCV MOG"
    create = staticmethod(cv2.bgsegm.createBackgroundSubtractorMOG)
    parameters = (
        Parameter("backgroundRatio", 0.7, 0.05, 1, "Background share"),
        Parameter("nmixtures", 5, 1, 8, "Components"),
        Parameter("history", 200, 1, 10_000, "History", unit="frames", log=True),
    )


class Gmg(Contrib):
    """Godbehere, Matsukawa and Goldberg's colour histograms. It finds nothing while it initialises."""

    name = "gmg"
    title = "OpenCV GMG"
    create = staticmethod(cv2.bgsegm.createBackgroundSubtractorGMG)
    parameters = (
        Parameter("decisionThreshold", 0.8, 0.05, 0.99, "Threshold"),
        Parameter("initializationFrames", 120, 1, 1000, "Initialisation", unit="frames", log=True),
    )


class Cnt(Contrib):
    """A grey value is background once it has stayed the same for some frames."""

    name = "cnt"
    title = "OpenCV CNT"
    create = staticmethod(cv2.bgsegm.createBackgroundSubtractorCNT)
    parameters = (
        Parameter("minPixelStability", 15, 1, 200, "Stable after", unit="frames", log=True),
        Parameter("maxPixelStability", 900, 201, 10_000, "Longest history", unit="frames", log=True),
    )
