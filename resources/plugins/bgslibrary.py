"""Four methods of BGSLibrary as baselines, through `pybgs`. docs/publish.md says how to install it.

Try it with: mogstudio report DATASET --plugin resources/plugins/bgslibrary.py --method subsense --out report
"""

import cv2
import pybgs

from mogstudio import Method


class Bgs(Method):
    """`pybgs` takes no parameters from Python. It reads them from ./config/NAME.xml, if there is one."""

    repeatable = False  # `pybgs` has no way to seed the C random numbers that most of its methods draw

    def __init__(self, params, height, width):
        super().__init__(params, height, width)
        self.algorithm = self.create()

    def apply(self, frame):
        return self.algorithm.apply(cv2.cvtColor(frame, cv2.COLOR_RGB2BGR)) > 127


class Subsense(Bgs):
    """Samples of colour and local binary similarity patterns, with thresholds that adapt at each pixel."""

    name = "subsense"
    title = "SuBSENSE"
    create = pybgs.SuBSENSE


class Pawcs(Bgs):
    """Dictionaries of colour and texture words, weighted by how persistent they are."""

    name = "pawcs"
    title = "PAWCS"
    create = pybgs.PAWCS


class Vibe(Bgs):
    """Colour samples that are replaced at random and spread to neighbours."""

    name = "vibe"
    title = "ViBe"
    create = pybgs.ViBe


class Pbas(Bgs):
    """The pixel-based adaptive segmenter: samples with a threshold and a learning rate for each pixel."""

    name = "pbas"
    title = "PBAS"
    create = pybgs.PixelBasedAdaptiveSegmenter
