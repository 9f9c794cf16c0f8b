"""OpenCV's two subtractors, as baselines. Their defaults and their masks are OpenCV's own.

## OpenCV's names

For `mog2` and `knn`, `history` is OpenCV's `history`, `shadows` is `detectShadows`, and `shadow_threshold` is
`setShadowThreshold`. For `mog2`, `var_threshold` is `varThreshold`, `K` is `setNMixtures`, and
`background_ratio` is `setBackgroundRatio`. For `knn`, `dist2_threshold` is `dist2Threshold`, `samples` is
`setNSamples`, and `neighbours` is `setkNNSamples`. Their first masks are whatever OpenCV returns, which isn't
empty.

KNN draws random numbers. To make it repeatable, `knn` calls `cv2.setRNGSeed` on its thread before each frame,
with the count of frames so far.

`recipe.method.opencv_call(recipe.params)` gives the call that makes the model alone, which marks shadows as
127.

**Copy the OpenCV call**, in the menu of a `zivkovic`, `mog2` or `knn` pane, also gives a function
`foreground(frame)` with the pane's filters, and with shadows as background. A comment in it names any range,
crop, scale, ignored regions or clean start, which the code doesn't apply.
"""

import cv2

from mogstudio.common import Array
from mogstudio.methods.method import SHADOW, Method
from mogstudio.methods.parameters import Parameter, Params

_SHARED = (
    Parameter(
        "history", 500, 1, 10_000, "History", "The learning rate falls to 1 / this.", unit="frames", log=True
    ),
    Parameter("shadows", True, label="Detect shadows", help="Mark shadows, which count as background."),
    Parameter("shadow_threshold", 0.5, 0, 1, "Darkest shadow", "The share of the light that it leaves."),
)


def _call(kind: str, keyword: str, threshold: float, params: Params, **setters: str) -> str:
    arguments = f"history={params['history']}, {keyword}={threshold!r}, detectShadows={params['shadows']}"
    setters["ShadowThreshold"] = "shadow_threshold"
    lines = [f"subtractor.set{setter}({params[name]!r})" for setter, name in setters.items()]
    return "\n".join([f"subtractor = cv2.createBackgroundSubtractor{kind}({arguments})", *lines])


class Mog2(Method):
    name = "mog2"
    title = "OpenCV MOG2"
    summary = "Zivkovic's adaptive mixture, as OpenCV ships it."
    parameters = (
        Parameter(
            "var_threshold",
            16.0,
            1,
            400,
            "Threshold",
            "The squared Mahalanobis distance that fits.",
            log=True,
        ),
        Parameter("K", 5, 1, 16, "Components", "The most Gaussians that a pixel keeps."),
        Parameter("background_ratio", 0.9, 0, 1, "Background share", "The weight that counts as background."),
        *_SHARED,
    )
    marks_shadows = any_size = True

    def __init__(self, params: Params, height: int, width: int) -> None:
        super().__init__(params, height, width)
        self._subtractor = cv2.createBackgroundSubtractorMOG2(
            params["history"], params["var_threshold"], params["shadows"]
        )
        self._subtractor.setNMixtures(params["K"])
        self._subtractor.setBackgroundRatio(params["background_ratio"])
        self._subtractor.setShadowThreshold(params["shadow_threshold"])
        self._subtractor.setShadowValue(SHADOW)

    @classmethod
    def opencv_call(cls, params: Params) -> str:
        return _call(
            "MOG2",
            "varThreshold",
            params["var_threshold"],
            params,
            NMixtures="K",
            BackgroundRatio="background_ratio",
        )

    def apply(self, frame: Array) -> Array:
        return self._subtractor.apply(frame)


class Knn(Method):
    name = "knn"
    title = "OpenCV KNN"
    summary = "Zivkovic and van der Heijden's nearest neighbours among past samples, as OpenCV ships it."
    parameters = (
        Parameter(
            "dist2_threshold", 400.0, 1, 10_000, "Threshold", "The squared distance that is near.", log=True
        ),
        Parameter("samples", 7, 1, 32, "Samples", "How many are kept at each of three time scales."),
        Parameter("neighbours", 2, 1, 16, "Neighbours", "How many samples must be near a background value."),
        *_SHARED,
    )
    marks_shadows = any_size = True

    def __init__(self, params: Params, height: int, width: int) -> None:
        super().__init__(params, height, width)
        self._subtractor = cv2.createBackgroundSubtractorKNN(
            params["history"], params["dist2_threshold"], params["shadows"]
        )
        self._subtractor.setNSamples(params["samples"])
        self._subtractor.setkNNSamples(params["neighbours"])
        self._subtractor.setShadowThreshold(params["shadow_threshold"])
        self._subtractor.setShadowValue(SHADOW)
        self._seen = 0

    @classmethod
    def opencv_call(cls, params: Params) -> str:
        return _call(
            "KNN",
            "dist2Threshold",
            params["dist2_threshold"],
            params,
            NSamples="samples",
            kNNSamples="neighbours",
        )

    def apply(self, frame: Array) -> Array:
        # KNN draws from the calling thread's generator, which anything may have used since the last frame.
        self._seen += 1
        cv2.setRNGSeed(self._seen)
        return self._subtractor.apply(frame)

    def start_from(self, background: Array) -> None:
        # One sight of a value is too few neighbours for it to count as background.
        for _ in range(max(self.params["samples"], 2 * self.params["neighbours"])):
            self.apply(background)
