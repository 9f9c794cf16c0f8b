"""The paper's spatial smoothing: inside the objects' boxes, fill background pixels of an object's colour."""

from functools import partial

import numpy as np

from mogstudio.common import Array
from mogstudio.methods.blobs import BOTTOM, LEFT, RIGHT, TOP, find_runs, measure_blobs
from mogstudio.methods.compiling import kernel, lane_piece
from mogstudio.methods.mixtures.kmeans import kmeans, sample_colours, squared_distance
from mogstudio.methods.parameters import Parameter, Params, Stage
from mogstudio.methods.readings import Smoothing
from mogstudio.methods.simd.ops import WIDTH, fill, load_mask, load_rgb, prefetch, some, store_mask

_ROWS_AHEAD = 4
_refining = partial(Parameter, stage=Stage.REFINE)


def _radius(th: float) -> str:
    return f"Radius {th**0.5:.1f} levels"


SMOOTHING = (
    _refining(
        "smoothing", True, label="Smoothing", help="Fill holes in objects that have the objects' colours."
    ),
    _refining(
        "th",
        10.0,
        0,
        3000,
        "Smoothing threshold",
        "The squared distance from an object's colour within which a background pixel is filled.",
        symbol="th",
        unit="levels²",
        log=True,
        slider="th",
        note=_radius,
    ),
    _refining("K_sp", 3, 1, 16, "Colour clusters", "How many colours K-means finds.", symbol="K_sp"),
    _refining(
        "min_area", 20, 1, 100_000, "Smallest object", "A smaller blob gets no box.", unit="px", log=True
    ),
)


def smooth(frame: Array, mask: Array, params: Params) -> Smoothing:
    """Smooth a 0/255 mask, whether or not `params["smoothing"]` is on. It leaves `mask` as it is."""
    frame = np.ascontiguousarray(frame).view()
    frame.flags.writeable = False
    result = np.array(mask, np.uint8, order="C")
    if frame.shape != (*result.shape, 3):
        raise ValueError(f"A mask of shape {result.shape} doesn't fit a frame of shape {frame.shape}.")
    boxes, centres = _smooth(frame, result, params["K_sp"], params["min_area"], params["th"])
    kept = max(len(centres) - 1, 1)
    return Smoothing(mask, result, boxes[:, : BOTTOM + 1].astype(np.int32), centres[:kept], centres[kept:])


@kernel
def _smooth(frame: Array, mask: Array, clusters: int, min_area: int, th: float) -> tuple[Array, Array]:
    """Fill `mask` in place. Returns the blobs, and the centres of the clusters from largest to smallest."""
    runs, area = find_runs(mask)
    boxes = measure_blobs(runs, min_area)
    if area < clusters or len(boxes) == 0:
        return boxes, np.empty((0, 3), np.float32)
    centres = kmeans(sample_colours(frame, runs, area), clusters)
    kept = centres[: max(len(centres) - 1, 1)]
    # Boxes come sorted by their tops, so each column need only know how far down it is covered.
    height, width = mask.shape
    covered_to, inside = np.zeros(width, np.int32), np.zeros(width, np.uint8)
    starts, count = np.empty(width // WIDTH + 1, np.int32), 0
    edges = np.zeros(height + 1, np.bool_)
    for box in range(len(boxes)):
        edges[boxes[box, TOP]] = edges[boxes[box, BOTTOM]] = True
    opened = 0
    for y in range(boxes[0, TOP], height):
        while opened < len(boxes) and boxes[opened, TOP] == y:
            columns = covered_to[boxes[opened, LEFT] : boxes[opened, RIGHT]]
            lowest = np.int32(boxes[opened, BOTTOM])
            for x in range(len(columns)):
                columns[x] = max(columns[x], lowest)
            opened += 1
        if edges[y]:
            for x in range(width):
                inside[x] = covered_to[x] > np.int32(y)
            count = _groups_inside(inside, starts)
        _fill_row(frame, mask, y, inside, starts[:count], kept, np.float32(th))
    return boxes, centres


@lane_piece
def _groups_inside(inside: Array, starts: Array) -> int:
    """List the first column of each group of lanes that reaches into a box. Returns how many there are."""
    count, width = 0, len(inside)
    for start in range(0, width if width >= WIDTH else 0, WIDTH):
        starts[count] = min(start, width - WIDTH)
        count += some(load_mask(inside, starts[count]))
    return count


@lane_piece
def _fill_row(
    frame: Array, mask: Array, y: int, inside: Array, starts: Array, kept: Array, th: float
) -> None:
    width = len(inside)
    if width < WIDTH:
        for x in range(width):
            colour = np.float32(frame[y, x, 0]), np.float32(frame[y, x, 1]), np.float32(frame[y, x, 2])
            for index in range(len(kept)):
                if inside[x] and squared_distance(colour, kept, index) <= th:
                    mask[y, x] = 255
        return
    for group in range(len(starts)):
        x = starts[group]
        at = y * width + x
        prefetch(frame, 3 * (at + _ROWS_AHEAD * width))
        foreground = load_mask(mask, at)
        candidates = load_mask(inside, x) & ~foreground
        if some(candidates):
            colours, near = load_rgb(frame, 3 * at), fill(False)
            for index in range(len(kept)):
                near |= squared_distance(colours, kept, index) <= th
            store_mask(mask, at, foreground | (candidates & near))
