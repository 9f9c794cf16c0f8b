"""A codebook for one pixel, after Kim et al.: colours matched by their direction and a brightness range.

`single` rounds to 32 bits, as a colour is stored.
"""

from mogstudio import Colour, Components, Parameter, Rule, find_method, single, sqrt


class Codeword:
    born: int                     # the frame that made it; the studio sets this
    mean: Colour                  # v, the mean of its values
    dimmest: float                # the least and the greatest brightness ‖x‖ of those
    brightest: float
    low: float                    # the range of brightness that matches
    high: float
    count: int
    last: int                     # the frame that last matched it
    longest_absence: int          # during training
    background: bool              # False while it is only a candidate


class Pixel:
    components: Components[Codeword]


class Codebook(Rule):
    name = "codebook"
    title = "Codebook"
    summary = "Kim's codewords for each pixel, matched by colour distortion and a brightness range."
    parameters = (
        find_method("static-background").parameter("N"),
        Parameter(
            "epsilon", 10.0, 0, 100, "Colour tolerance", "The largest distortion that matches.", "ε", "levels"
        ),
        Parameter("darker", 0.7, 0.1, 1, "Darkest match", "As a share of a codeword's brightest value."),
        Parameter("brighter", 1.2, 1, 3, "Brightest match", "As a multiple of a codeword's brightest value."),
        Parameter(
            "absorb_after", 300, 1, 10_000, "Absorb after",
            "The age at which a candidate joins the background.", unit="frames", log=True,
        ),
    )
    episode_parameter = "N"
    capacity = 8

    def update(self, pixel: Pixel, x: Colour, t: int) -> bool:
        """Label the colour x, then learn from it. t counts the frames before this one."""
        words, training = pixel.components, 1 if self.clean_start else self.N
        brightness = single(sqrt(sum(x * x)))                        # Brightness: ‖x‖
        foreground, match = t > 0, None
        for c in words:
            if self.matches(c, x, brightness):                       # Match: in colour and in brightness
                if c.background:
                    foreground, match = False, c                     # Label: a background codeword matches
                    break
                if match is None:
                    match = c

        if match is None:
            if len(words) == 8:                                      # Make room: the longest absent goes
                words.remove(min(words, key=lambda c: c.last + 2**32 * c.background))
            match = words.add(mean=x, dimmest=brightness, brightest=brightness, last=t)
            match.background = t < training                          # New: background during training
        self.learn(match, x, brightness, t)
        if len(words) > 1 or t < training:
            self.prune(words, t, training)
        return foreground

    def matches(self, c: Codeword, x: Colour, brightness: float) -> bool:
        if not c.low <= brightness <= c.high:
            return False
        epsilon = single(self.epsilon)
        reach = single(single(epsilon * epsilon) * square(c.mean))
        return square(cross(x, c.mean)) <= reach                     # Distortion: ‖x × v‖² ≤ ε²‖v‖²

    def brightness_range(self, c: Codeword) -> tuple[float, float]:
        """Kim's range, widened by ε, without which noise alone would take a dark pixel out of it."""
        darker, epsilon = single(self.darker), single(self.epsilon)
        high = single(min(single(self.brighter) * c.brightest, c.dimmest / darker))
        return single(single(darker * c.brightest) - epsilon), single(high + epsilon)

    def learn(self, c: Codeword, x: Colour, brightness: float, t: int) -> None:
        c.count += 1
        c.mean += single(single(1 / c.count) * single(x - c.mean))   # Mean: v ← v + (x − v)/count
        if c.count == 1 or not c.dimmest <= brightness <= c.brightest:
            c.dimmest, c.brightest = min(c.dimmest, brightness), max(c.brightest, brightness)
            c.low, c.high = self.brightness_range(c)
        if t < self.N:
            c.longest_absence = max(c.longest_absence, t - c.last - 1)
        c.last = t
        if not c.background and t - c.born >= self.absorb_after:
            c.background = True                                      # Absorb: the candidate has lasted

    def prune(self, words: Components[Codeword], t: int, training: int) -> None:
        for c in words:
            if t == training - 1:
                absence = max(c.longest_absence, t - c.last + c.born)
            elif c.background:
                continue
            else:
                absence = t - c.last
            if 2 * absence > self.N:
                words.remove(c)                                      # Drop: absent for over N/2 frames

    def gate(self, c: Codeword) -> float:
        return self.epsilon

    def explain_label(self, before: Pixel, after: Pixel, x: Colour, foreground: bool) -> str:
        brightness = single(sqrt(sum(x * x)))
        matched = [c for c in before.components if self.matches(c, x, brightness)]
        if foreground and matched:
            age = max(c.last for c in after.components) - matched[0].born
            return f"it matches only a candidate codeword, {age} frames old, of {self.absorb_after} needed."
        known = [c for c in (before.components if foreground else matched) if c.background]
        if not known:
            return "training has kept none of this pixel's codewords."
        c = min(known, key=lambda c: square(x - c.mean))
        distortion = sqrt(square(cross(x, c.mean)) / max(square(c.mean), 1e-12))
        return (
            f"{'no codeword matches; for the nearest' if foreground else 'a codeword matches;'} the colour "
            f"distortion is {distortion:.1f} (limit {self.epsilon:g}) and the brightness {brightness:.0f} "
            f"(range {max(c.low, 0):.0f} to {c.high:.0f})."
        )


def cross(a: Colour, b: Colour) -> Colour:
    first = Colour(a.green, a.blue, a.red) * Colour(b.blue, b.red, b.green)
    second = Colour(a.blue, a.red, a.green) * Colour(b.green, b.blue, b.red)
    return single(single(first) - single(second))


def square(colour: Colour) -> float:
    """The square of its length."""
    squares = single(colour * colour)
    return single(single(squares.red + squares.green) + squares.blue)
