"""A deterministic K-means on a bounded sample of a frame's foreground colours."""

import math
from typing import Any

import numpy as np

from mogstudio.common import Array
from mogstudio.methods.blobs import ROW, START, STOP
from mogstudio.methods.compiling import lane_piece, piece
from mogstudio.methods.simd.ops import WIDTH, Lanes, fill, lane, prefetch, rows, smaller, some, where

SAMPLE = 512
ROUNDS = 50

# A sample is (groups, 4, 16): the three channels, then 1 where a lane holds a colour.
USED = 3


@piece
def sample_colours(frame: Array, runs: Array, area: int) -> Array:
    """The colours of at most SAMPLE of the runs' pixels, evenly spaced in reading order."""
    size = min(area, SAMPLE)
    sample = np.empty(((size + WIDTH - 1) // WIDTH, 4, WIDTH), np.float32)
    for row in range(4):
        rows(sample, len(sample) - 1)[row] = 0
    places = np.empty((size, 2), np.int32)
    run, passed = 0, runs[0, STOP] - runs[0, START]
    for index in range(size):
        position = index if size == area else (2 * index + 1) * area // (2 * SAMPLE)
        while passed <= position:
            run += 1
            passed += runs[run, STOP] - runs[run, START]
        places[index, 0], places[index, 1] = runs[run, ROW], runs[run, STOP] + position - passed
        prefetch(frame, 3 * (places[index, 0] * frame.shape[1] + places[index, 1]))
    for index in range(size):
        y, x = places[index, 0], places[index, 1]
        for channel in range(3):
            sample[index // WIDTH, channel, index % WIDTH] = frame[y, x, channel]
        sample[index // WIDTH, USED, index % WIDTH] = 1
    return sample


@piece
def kmeans(sample: Array, clusters: int) -> Array:
    """Lloyd's algorithm. Returns the centres of the clusters that aren't empty, largest first.

    It starts from one cluster, and keeps splitting a cluster at the mean of its widest channel.
    """
    labels = np.empty((len(sample), 1, WIDTH), np.float32)
    centres, sizes = np.empty((clusters, 3), np.float32), np.empty(clusters, np.float32)
    for group in range(len(sample)):
        rows(labels, group)[0] = rows(sample, group)[USED] - 1
    for count in range(1, clusters + ROUNDS):
        _move_centres(sample, labels, centres, sizes)
        if count < clusters:
            _split(sample, labels, centres, count)
        elif not _assign(sample, labels, centres):
            break
    ordered = np.empty((clusters, 3), np.float32)
    count = 0
    for cluster in range(clusters):
        place = 0
        for other in range(clusters):
            place += sizes[other] > sizes[cluster] or (sizes[other] == sizes[cluster] and other < cluster)
        for channel in range(3):
            ordered[place, channel] = centres[cluster, channel]
        count += sizes[cluster] > 0
    return ordered[:count]


@lane_piece
def squared_distance(colour: Any, centres: Array, index: int) -> Any:
    """From a centre to one colour, or to 16."""
    red, green = colour[0] - centres[index, 0], colour[1] - centres[index, 1]
    blue = colour[2] - centres[index, 2]
    return red * red + green * green + blue * blue


@lane_piece
def _split(sample: Array, labels: Array, centres: Array, count: int) -> None:
    """Make cluster number `count` from one of those before it."""
    widest, parent, axis = np.float32(0), 0, 0
    for cluster in range(count):
        for channel in range(3):
            scatter = fill(0)
            for group in range(len(sample)):
                offset = rows(sample, group)[channel] - centres[cluster, channel]
                scatter += where(rows(labels, group)[0] == cluster, offset * offset, 0)
            if _sum(scatter) > widest:
                widest, parent, axis = _sum(scatter), cluster, channel
    for group in range(len(sample)):
        label = rows(labels, group)
        above = (label[0] == parent) & (rows(sample, group)[axis] > centres[parent, axis])
        label[0] = where(above, count, label[0])


@lane_piece
def _assign(sample: Array, labels: Array, centres: Array) -> bool:
    """Label each colour with its nearest centre. Returns whether any label changed."""
    changed = fill(False)
    for group in range(len(sample)):
        colours = rows(sample, group)
        best, nearest = fill(math.inf), fill(0)
        for cluster in range(len(centres)):
            distance = squared_distance(colours, centres, cluster)
            best, nearest = smaller(distance, best), where(distance < best, cluster, nearest)
        nearest = where(colours[USED] > 0, nearest, -1)
        changed |= ~(nearest == rows(labels, group)[0])
        rows(labels, group)[0] = nearest
    return some(changed)


@lane_piece
def _move_centres(sample: Array, labels: Array, centres: Array, sizes: Array) -> None:
    """The sums are of whole numbers below 2²⁴, so they are exact."""
    for cluster in range(len(centres)):
        red = green = blue = size = fill(0)
        for group in range(len(sample)):
            colours, member = rows(sample, group), rows(labels, group)[0] == cluster
            red, green = red + where(member, colours[0], 0), green + where(member, colours[1], 0)
            blue, size = blue + where(member, colours[2], 0), size + where(member, 1, 0)
        sizes[cluster] = _sum(size)
        # An empty cluster's centre is NaN, which is never the nearest.
        centres[cluster, 0] = _sum(red) / sizes[cluster]
        centres[cluster, 1] = _sum(green) / sizes[cluster]
        centres[cluster, 2] = _sum(blue) / sizes[cluster]


@lane_piece
def _sum(lanes: Lanes) -> np.float32:
    total = np.float32(0)
    for index in range(WIDTH):
        total += lane(lanes, index)
    return total
