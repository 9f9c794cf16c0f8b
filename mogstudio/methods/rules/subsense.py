"""SuBSENSE, after St-Charles, Bilodeau and Bergevin: samples of colour and texture, with feedback."""

from math import ceil

import cv2
import numpy as np

from mogstudio import (
    ByteColour,
    Colour,
    Parameter,
    Place,
    Planes,
    Rule,
    WordColour,
    floor,
    hamming,
    minimum,
    where,
)

N = 50                            # samples for each pixel
RING = (                          # the 8 adjacent pixels, and the 8 that are two steps away
    (-1, -1), (0, -1), (1, -1), (-1, 0), (1, 0), (-1, 1), (0, 1), (1, 1),
    (-2, -2), (0, -2), (2, -2), (-2, 0), (2, 0), (-2, 2), (0, 2), (2, 2),
)
SMALL_FRAME = 320 * 240


class Pixel:
    samples: list[ByteColour] = [Colour(0)] * N
    textures: list[WordColour] = [Colour(0)] * N  # each sample's descriptors
    matches: list[int] = [-1] * 4  # the samples that this frame matched
    colour: ByteColour            # the last frame's, which neighbours may take as a sample
    texture: WordColour
    R: float = 1                  # scales the thresholds
    v: float = 10                 # grows where labels blink
    T: float = 2                  # one frame in T is learnt
    unstable: bool
    distance_long: float          # running means: of d_min,
    distance_short: float
    raw_long: float               # of the raw label,
    raw_short: float
    final_long: float             # of the final label,
    final_short: float
    change: float                 # and of the distance from the last frame


class Here(Place):
    blinks: bool
    flipped: bool                 # its raw label changed in the last frame
    near_object: bool             # within 3 pixels of the last final mask


class Subsense(Rule):
    name = "subsense"
    title = "SuBSENSE"
    summary = "Samples of colour and texture, with a threshold and a rate that each pixel adapts."
    parameters = (
        Parameter("threshold", 30.0, 10, 80, "Colour threshold", "For a channel, at R = 1.", unit="levels"),
        Parameter("offset", 3, 0, 12, "Descriptor offset", "Added to the texture threshold.", unit="bits"),
        Parameter("ratio", 0.333, 0.02, 1, "LBSP ratio", "The share by which a neighbour must differ."),
        Parameter("needed", 2, 1, 4, "Matches", "How many samples must match a background value."),
    )
    map_ranges = {"R": (1, 6), "T": (2, 256)}

    def update(self, pixel: Pixel, x: Colour, t: int, here: Here) -> bool:
        """Label the colour x, then learn from it. t counts the frames before this one."""
        texture, foreground = self.lbsp(here, x), False
        if t < 2:
            self.start(pixel, x, texture, t, here)
        if t > 0:
            found, distance = self.search(pixel, x, texture, here)
            foreground = found < self.needed                         # Label: too few samples match
            change = (sum(abs(x - pixel.colour)) / 765 + sum(hamming(texture, pixel.texture)) / 48) / 2
            self.follow_means(pixel, distance, change, foreground, t, here)
            self.learn(pixel, x, texture, foreground, here)
            self.adapt(pixel, foreground, here)
        pixel.colour, pixel.texture = x, texture
        return foreground

    def lbsp(self, here: Here, reference: Colour) -> Colour:
        """For each channel, 16 bits that say which neighbours differ from the reference."""
        bits, bit, limit = Colour(0), 1, self.ratio * reference + 0.5
        for across, down in RING:
            bits += where(abs(here.near(across, down).colour - reference) > limit, bit, 0)
            bit *= 2
        return bits

    def start(self, pixel: Pixel, x: Colour, texture: Colour, t: int, here: Here) -> None:
        """The samples come from pixels nearby in the first frame, which can be read from the second on."""
        for i in range(N):
            other = here.near(scatter(here), scatter(here)).pixel
            pixel.samples[i], pixel.textures[i] = (other.colour, other.texture) if t else (x, texture)

    def search(self, pixel: Pixel, x: Colour, texture: Colour, here: Here) -> tuple[int, float]:
        """How many samples match, up to the number needed, and the distance d_min."""
        colour_limit = 2 * self.gate(pixel)
        texture_limit = 3 * (2 ** round(pixel.R) + self.offset + (3 if pixel.unstable else 0))
        found, least_m, least_d = 0, 765.0, 48.0
        for i in range(len(pixel.matches)):
            pixel.matches[i] = -1
        for i in range(N):
            gap = abs(x - pixel.samples[i])
            if any(gap > colour_limit / 2):
                continue
            bits = hamming(texture, pixel.textures[i])
            if any(15 * floor(bits / 4) + gap > colour_limit / 2):   # half of d is already too much
                continue
            d = floor((bits + hamming(self.lbsp(here, pixel.samples[i]), pixel.textures[i])) / 2)
            m = minimum(15 * floor(d / 2) + gap, 255)                # Distance: texture and colour together
            if all(m <= colour_limit / 2) and sum(d) <= texture_limit and sum(m) <= colour_limit:
                least_m, least_d = min(least_m, sum(m)), min(least_d, sum(d))
                pixel.matches[found] = i                             # Match: within both thresholds
                found += 1
                if found == self.needed:
                    break
        return found, min((least_m / 765 + least_d / 48) / 2 + 1 - found / self.needed, 1.0)

    def gate(self, pixel: Pixel) -> float:
        """One channel may differ by half the threshold of all three."""
        return 1.5 * floor(self.threshold * pixel.R - (0 if pixel.unstable else self.threshold / 5))

    def follow_means(
        self, pixel: Pixel, distance: float, change: float, foreground: bool, t: int, here: Here
    ) -> None:
        pixel.unstable = pixel.R > 3 or max(                         # Unstable: it has many specks
            pixel.raw_long - pixel.final_long, pixel.raw_short - pixel.final_short
        ) > 0.1
        long, short = 1 / min(t + 1, 100), 1 / min(t + 1, 25)
        pixel.distance_long = follow(pixel.distance_long, distance, long)
        pixel.distance_short = follow(pixel.distance_short, distance, short)
        pixel.raw_long = follow(pixel.raw_long, float(foreground), long)
        pixel.raw_short = follow(pixel.raw_short, float(foreground), short)
        pixel.final_long = follow(pixel.final_long, float(here.final), long)
        pixel.final_short = follow(pixel.final_short, float(here.final), short)
        pixel.change = follow(pixel.change, change, short)

    def learn(self, pixel: Pixel, x: Colour, texture: Colour, foreground: bool, here: Here) -> None:
        if not foreground and here.random() * ceil(pixel.T) < 1:     # Learn: with the chance 1/T
            i = int(N * here.random())
            pixel.samples[i], pixel.textures[i] = x, texture
        reach = 2 if pixel.unstable or here.width * here.height > 2 * SMALL_FRAME else 1
        side = 2 * reach + 1
        other = here.near(int(side * here.random()) - reach, int(side * here.random()) - reach)
        ghost = pixel.raw_short > 0.995 and pixel.change < 0.01
        if not other.foreground and here.random() < (0.5 if ghost else min(reach / other.pixel.T, 0.5)):
            i = int(N * here.random())                               # Spread: take a neighbour's sample
            pixel.samples[i], pixel.textures[i] = other.pixel.colour, other.pixel.texture

    def adapt(self, pixel: Pixel, foreground: bool, here: Here) -> None:
        low = min(pixel.distance_long, pixel.distance_short)
        high = max(pixel.distance_long, pixel.distance_short, 1e-6)
        if here.final or (foreground and low < 0.1):
            pixel.T = min(pixel.T + 0.5 / (high * pixel.v), 256.0)   # Rate: learn less under objects
        else:
            pixel.T = max(pixel.T - 0.25 * pixel.v / high, 2.0)      # Rate: learn more
        if here.blinks and high > 0.1:
            pixel.v += 1                                             # Blinking: v rises
        else:
            pixel.v = max(pixel.v - (0.025 if here.final else 0.05 if pixel.unstable else 0.1), 0.1)
        if (1 + 2 * low) ** 2 > pixel.R:
            pixel.R += 0.01 * (pixel.v - 0.1)                        # Threshold: R rises in a restless place
        else:
            pixel.R = max(pixel.R - 0.01 / pixel.v, 1.0)             # Threshold: R falls

    def after_pixels(self, planes: Planes, mask: np.ndarray, t: int) -> np.ndarray:
        """Fill holes and take a median. Then find the pixels that blink."""
        square = np.ones((3, 3), np.uint8)
        closed = cv2.morphologyEx(mask, cv2.MORPH_CLOSE, square)
        flooded = np.pad(closed, 1)
        cv2.floodFill(flooded, None, (0, 0), (255,))
        filled = mask | cv2.bitwise_not(flooded[1:-1, 1:-1]) | cv2.erode(closed, square, iterations=3)
        width = 9 + 2 * min(round(mask.size / SMALL_FRAME) // 2, 2)
        final = cv2.blur(filled, (width, width), borderType=cv2.BORDER_REPLICATE) > 127
        flipped = (mask > 0) != planes.foreground
        near_object = cv2.dilate(final.view(np.uint8), square, iterations=3) > 0
        planes.blinks = (flipped | planes.flipped) & ~(near_object | planes.near_object)
        planes.flipped, planes.near_object = flipped, near_object
        return final

    def explain_label(self, before: Pixel, after: Pixel, x: Colour, foreground: bool) -> str:
        found = sum(each >= 0 for each in after.matches)
        verdict = "too few samples are" if foreground else "enough samples are"
        return (
            f"{verdict} like it in colour and texture. It matches {found}, and needs {self.needed}. "
            f"With R = {before.R:.2f}, a channel may differ by {self.gate(before):g}."
        )


def follow(mean: float, value: float, rate: float) -> float:
    """A running mean, which stays clear of the tiny numbers that are slow to compute with."""
    return mean + rate * (value - mean) + 1e-30


def scatter(here: Here) -> int:
    """A random step with a σ of about 1.5 pixels."""
    return round(3 * (here.random() + here.random() + here.random() - 1.5))
