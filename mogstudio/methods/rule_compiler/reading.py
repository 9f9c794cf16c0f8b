"""A rule's state as mixtures, found by the names of its fields."""

from dataclasses import fields
from functools import partial
from types import SimpleNamespace
from typing import Any

import numpy as np

from mogstudio.common import GREY, Array
from mogstudio.methods.readings import Mixture, Why
from mogstudio.methods.rule_compiler.colour import CHANNELS, Colour
from mogstudio.methods.rule_compiler.loops import COUNTED_EVERY, counting_turns
from mogstudio.methods.rule_compiler.runner import Runner
from mogstudio.methods.rule_compiler.tiles import Tile


def mixtures(runner: Runner, tile: Tile, with_gates: bool = True) -> tuple[Array, Mixture]:
    """Each pixel's count of components, and all of those, pixel after pixel and oldest first.

    A field that the components lack is looked for in the pixel. Without components, the pixel is one.
    """
    rule, layout = runner.rule, runner.layout
    if rule.keeps_samples:
        return _samples(runner, tile, with_gates)
    counts = tile.counts if rule.count_map else np.full(len(tile.counts), "mean" in layout.pixel, np.int32)
    owners = np.repeat(np.arange(len(counts)), counts)
    components, pixels = layout.component.view(tile.components), layout.pixel.view(tile.pixels)
    order = np.argsort(owners << 32 | components["born"], kind="stable") if rule.count_map else owners
    columns = {name: pixels[name][owners] for name, each in layout.pixel.items() if not each.length}
    if rule.count_map:
        columns |= {
            name: components[name][order] for name, each in layout.component.items() if not each.length
        }

    def colours(values: Array) -> Array:
        return values[:, :3] if values.ndim == 2 else values[:, None].repeat(3, axis=1)

    zeros = np.zeros(len(owners), np.float32)
    sigmas = colours(
        columns["sigma"] if "sigma" in columns else np.sqrt(columns.get("variance", zeros).clip(0))
    )
    tallies = columns.get("count", zeros + 1)
    weights = (
        columns["weight"] if "weight" in columns else tallies / np.bincount(owners, tallies)[owners].clip(1)
    )
    if "background" in columns:
        members = columns["background"] > 0
    else:
        share = vars(runner.settings).get(rule.share_parameter, np.inf)
        members = _weight_ahead(counts, owners, weights, sigmas) <= share
    gates = _gates(runner, columns) if with_gates and len(owners) and rule.has_own("gate") else 0 * sigmas
    born = columns.get("born", zeros).astype(np.int32)
    means = colours(columns.get("mean", zeros))
    return counts, Mixture(weights, means, sigmas, gates, tallies.astype(np.int32), born, members)


def _samples(runner: Runner, tile: Tile, with_gates: bool) -> tuple[Array, Mixture]:
    """Each sample is a component with no spread. Those that `matches` lists count as the background set."""
    fields = runner.layout.pixel
    pixels, size = fields.view(tile.pixels), fields["samples"].length
    matched = np.zeros((len(pixels), size), bool)
    for matches in pixels["matches"].reshape(len(pixels), -1).T if "matches" in fields else ():
        matched |= matches[:, None] == np.arange(size)
    means = pixels["samples"][..., :3].reshape(-1, 3).astype(np.float32)
    zeros = gates = np.zeros_like(means)
    if with_gates and runner.rule.has_own("gate"):
        columns = {name: pixels[name] for name, each in fields.items() if not each.length}
        gates = _gates(runner, columns or {"born": tile.counts}).repeat(size, axis=0)
    ones, slots = np.ones(len(means), np.int32), np.tile(np.arange(size, dtype=np.int32), len(pixels))
    mixture = Mixture(ones / np.float32(size), means, zeros, gates, ones, slots, matched.ravel())
    return np.full(len(pixels), size, np.int32), mixture


def _merit(weights: Array, sigmas: Array) -> Array:
    return weights / np.maximum(sigmas @ np.array(GREY, np.float32), 1e-6)


def _weight_ahead(counts: Array, owners: Array, weights: Array, sigmas: Array) -> Array:
    """The sum of the weights that come before each component in its pixel's order by w/σ."""
    order = np.lexsort((-_merit(weights, sigmas), owners))
    before = np.cumsum(weights[order], dtype=float) - weights[order]
    ahead = np.empty(len(owners))
    ahead[order] = before - before[(np.cumsum(counts) - counts)[owners]]
    return np.minimum(ahead, 1)


def _gates(runner: Runner, columns: dict[str, Array]) -> Array:
    """The rule's own `gate`, run in Python for each component."""
    rows = zip(*(column.tolist() for column in columns.values()), strict=True)
    gates: list[tuple[float, ...]] = []
    for row in rows:
        values = (Colour(*each[:3]) if isinstance(each, list) else each for each in row)
        component = SimpleNamespace(**dict(zip(columns, values, strict=True)))
        work = partial(runner.rule.gate, runner.settings, component)
        gate = work() if len(gates) % COUNTED_EVERY else counting_turns(runner.most_turns, work)
        gates.append(tuple(gate) if isinstance(gate, Colour) else (gate,) * 3)
    return np.array(gates, float)


def leaders(counts: Array, mixture: Mixture) -> tuple[Array, Array]:
    """The mean and the grey σ of each pixel's first background component by w/σ; zeros where it has none."""
    means, sigmas = np.zeros((len(counts), 3), np.float32), np.zeros(len(counts), np.float32)
    merit, best = _merit(mixture.weights, mixture.sigmas) * mixture.in_background, np.full(len(counts), -1.0)
    starts = np.cumsum(counts) - counts
    for slot in range(counts.max(initial=0)):
        (pixels,) = np.nonzero(counts > slot)
        pixels = pixels[merit[starts[pixels] + slot] > best[pixels]]
        rows = starts[pixels] + slot
        best[pixels], means[pixels], sigmas[pixels] = (
            merit[rows],
            mixture.means[rows],
            mixture.sigmas[rows] @ GREY,
        )
    return means, sigmas


def stacked(counts: Array, mixture: Mixture) -> dict[str, Any]:
    """The fields of a `Trace`, from one pixel's mixture at each frame."""
    used = np.arange(counts.max(initial=1)) < counts[:, None]
    parts = {}
    for part in fields(Mixture):
        rows = getattr(mixture, part.name)
        parts[part.name] = np.zeros(used.shape + rows.shape[1:], rows.dtype)
        parts[part.name][used] = rows
    return parts


def own_order(runner: Runner, tile: Tile) -> Array:
    """For each pixel, the slots that `mixtures` gives its components, in the order of the rule's own list."""
    used = np.arange(tile.counts.max(initial=1)) < tile.counts[:, None]
    born = np.full(used.shape, np.inf)
    born[used] = runner.layout.component.view(tile.components)["born"]
    return born.argsort(kind="stable").argsort()


def against_samples(value: Array, before: Mixture, after: Mixture) -> Why:
    """A reason for a label, from the samples that matched."""
    offsets, matched = np.abs(value - before.means), np.count_nonzero(after.in_background)
    nearest = offsets[offsets.max(axis=1).argmin()]
    count = f"the rule found {matched} matching samples among its {len(before)}. " if matched else ""
    channel = int(nearest.argmax())
    gap = f"Over all channels, the nearest sample differs most in {CHANNELS[channel]}: {nearest[channel]:g}."
    return Why(f"{count or 'the rule says so. '}{gap}", channel)


def against_gates(value: Array, before: Mixture, after: Mixture, spherical: bool, foreground: bool) -> Why:
    """A reason for a label, from how the value lay against the gates."""
    if not len(before):
        return Why("there was no component yet to compare this colour with.")
    offsets = np.abs(value - before.means.astype(float))
    distances = np.linalg.norm(offsets, axis=1, keepdims=True) if spherical else offsets
    strain = distances / np.maximum(before.gates[:, : distances.shape[1]], 1e-9)
    missed = strain.max(axis=1) > 1
    slot = np.lexsort((strain.max(axis=1), ~before.in_background, missed))[0]
    channel = strain[slot].argmax()
    (places,) = np.nonzero(after.born == before.born[slot])
    name = f"component {places[0] + 1}" if len(places) else "the outgoing component"
    if missed[slot]:
        among = " in the background set" if before.in_background.any() else ""
        opening = f"this colour is new here. The nearest{among} is {name}"
    elif before.in_background[slot]:
        opening = f"this colour is usual here. It matches {name} of the background set"
    else:
        opening = f"this colour is known here, but not as background. It matches {name}"
    subject, side = "the colour" if spherical else CHANNELS[channel], "beyond" if missed[slot] else "within"
    gap = (
        f"{distances[slot, channel]:.1f} from its mean, {side} the gate of {before.gates[slot, channel]:.1f}"
    )
    # The gates don't tell the whole story of every rule.
    if foreground != (missed[slot] or not before.in_background[slot]):
        opening = f"the rule's own test says so. The nearest is {name}"
    return Why(f"{opening}; {subject} is {gap}.", None if spherical else int(channel))
