"""One component against one colour. Equation numbers are the paper's.

Stauffer-Grimson's components are spherical, with one variance. The others have a variance for each channel.
"""

import math

from mogstudio.common import GREY
from mogstudio.methods.compiling import lane_piece
from mogstudio.methods.mixtures.layout import COUNT, DENSITY_RATE, LEE_RATE, MEAN, VARIANCE, WEIGHT, Config
from mogstudio.methods.simd.ops import (
    Flags,
    Lanes,
    Rows,
    as_integer,
    fill,
    larger,
    multiply_add,
    smaller,
    split_exponent,
    sqrt,
    where,
)

Colour = tuple[Lanes, Lanes, Lanes]

LIFT = 2.0**50
"""Scales a weight so that its square stays a normal float32."""

ROUGHNESS = 0.15

LEAST_MEAN = 2.0**-30
"""A mean that went on shrinking toward black would turn denormal, and slow."""


@lane_piece
def squared_distances(slab: Rows, x: Colour) -> Colour:
    red, green, blue = x[0] - slab[MEAN], x[1] - slab[MEAN + 1], x[2] - slab[MEAN + 2]
    return red * red, green * green, blue * blue


@lane_piece
def matches(slab: Rows, x: Colour, config: Config) -> Flags:
    """‖x − μ‖² ≤ 3·D²·σ², or else |x − μ| ≤ max(3σ, S) in every channel (Eq. 2), with both sides squared."""
    red, green, blue = squared_distances(slab, x)
    if config.spherical:
        return red + green + blue <= config.gate * slab[VARIANCE]
    return (
        (red <= larger(config.gate * slab[VARIANCE], config.least_gate))
        & (green <= larger(config.gate * slab[VARIANCE + 1], config.least_gate))
        & (blue <= larger(config.gate * slab[VARIANCE + 2], config.least_gate))
    )


@lane_piece
def reach(mean: Lanes, variance: Lanes, config: Config) -> tuple[Lanes, Lanes]:
    """Two values that, rounded down, are the lowest and highest that one channel's gate surely admits."""
    gate = sqrt(larger(config.gate * variance, config.least_gate)) - 0.01
    return larger(mean - gate + 1, 0), smaller(mean + gate, 255)


@lane_piece
def grey_sigma(slab: Rows) -> Lanes:
    red, green, blue = sqrt(slab[VARIANCE]), sqrt(slab[VARIANCE + 1]), sqrt(slab[VARIANCE + 2])
    return GREY[0] * red + GREY[1] * green + GREY[2] * blue


@lane_piece
def score(slab: Rows, config: Config) -> Lanes:
    """A number that orders components as w/σ does."""
    if config.spherical:
        lifted = slab[WEIGHT] * LIFT
        return lifted * lifted / slab[VARIANCE]
    return slab[WEIGHT] / grey_sigma(slab)


@lane_piece
def rough_log_likelihood(slab: Rows, x: Colour) -> Lanes:
    """Like `log_likelihood` and much quicker. The difference of two is right to within ROUGHNESS."""
    squared_weight, determinant, distance = _likelihood_terms(slab, x)
    scaled_log = as_integer(squared_weight) - as_integer(determinant)
    return multiply_add(scaled_log, math.log(2) / 2**23, 0 - distance)


@lane_piece
def _likelihood_terms(slab: Rows, x: Colour) -> tuple[Lanes, Lanes, Lanes]:
    red, green, blue = squared_distances(slab, x)
    of_red, of_green, of_blue = slab[VARIANCE], slab[VARIANCE + 1], slab[VARIANCE + 2]
    of_both = of_red * of_green
    determinant = of_both * of_blue
    scaled = multiply_add(multiply_add(red, of_green, green * of_red), of_blue, blue * of_both)
    lifted = slab[WEIGHT] * LIFT
    return lifted * lifted, determinant, scaled / determinant


@lane_piece
def log_likelihood(slab: Rows, x: Colour) -> Lanes:
    """2·ln(w·η(x)) of Eq. 2, plus a constant."""
    squared_weight, determinant, distance = _likelihood_terms(slab, x)
    mantissa, exponent = split_exponent(squared_weight / determinant)
    s = (mantissa - 1) / (mantissa + 1)
    square = s * s
    series = s * (2 + square * (2 / 3 + square * (2 / 5 + square * (2 / 7))))  # ln m = 2·artanh s
    return series + exponent * math.log(2) - distance


@lane_piece
def learn(slab: Rows, x: Colour, chosen: Flags, config: Config) -> Lanes:
    """Update the count, mean and variance in the chosen lanes. Returns the rate used."""
    count = slab[COUNT] + 1  # Eq. 3
    slab[COUNT] = where(chosen, count, slab[COUNT])
    red, green, blue = squared_distances(slab, x)
    rate = fill(config.alpha)
    if config.rate == LEE_RATE:
        rate = (1 - rate) / count + rate  # Eq. 4
    elif config.rate == DENSITY_RATE:
        rate = smaller(rate * _density(red + green + blue, slab[VARIANCE]), 1)
    for channel in range(3):
        mean = slab[MEAN + channel]
        moved = multiply_add(rate, x[channel] - mean, mean)  # Eq. 6
        slab[MEAN + channel] = where(chosen, larger(moved, LEAST_MEAN), mean)
    if config.spherical:
        red, green, blue = squared_distances(slab, x)  # from the new mean
        red = (red + green + blue) * (1 / 3)
    else:
        slab[VARIANCE + 1] = _new_variance(slab[VARIANCE + 1], green, rate, chosen, config)
        slab[VARIANCE + 2] = _new_variance(slab[VARIANCE + 2], blue, rate, chosen, config)
    slab[VARIANCE] = _new_variance(slab[VARIANCE], red, rate, chosen, config)
    return rate


@lane_piece
def _new_variance(old: Lanes, squared_distance: Lanes, rate: Lanes, chosen: Flags, config: Config) -> Lanes:
    moved = multiply_add(rate, squared_distance - old, old)  # Eq. 5
    return where(chosen, larger(moved, config.least_variance), old)


@lane_piece
def _density(squared_distance: Lanes, variance: Lanes) -> Lanes:
    """η(x) of a spherical Gaussian in three dimensions, with e^z taken as (e^(z/64))^64."""
    z = larger(-0.5 * squared_distance / variance, -32) * (1 / 64)
    power = 1 + z * (1 + z * (1 / 2 + z * (1 / 6 + z * (1 / 24 + z * (1 / 120 + z * (1 / 720))))))
    for _ in range(6):
        power *= power
    return power / ((2 * math.pi) ** 1.5 * variance * sqrt(variance))
