"""A codebook for one pixel, after Kim et al.: colours matched by their direction and a brightness range."""

from mogstudio import Colour, Components, Rule, sqrt


class Codeword:
    born: int                     # the frame that made it; the studio sets this
    mean: Colour                  # v, the mean of its values
    dimmest: float                # the least and the greatest brightness ‖x‖ of those
    brightest: float
    count: int
    last: int                     # the frame that last matched it
    longest_absence: int
    background: bool              # False while it is only a candidate


class Pixel:
    components: Components[Codeword]


class Codebook(Rule):
    name = "codebook"
    based_on = "codebook"         # gives the parameters: self.N, self.epsilon, ...
    capacity = 8

    def update(self, pixel: Pixel, x: Colour, t: int) -> bool:
        """Label the colour x, then learn from it. t counts the frames before this one."""
        words, training = pixel.components, 1 if self.clean_start else self.N
        brightness = sqrt(sum(x * x))                                # Brightness: ‖x‖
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
        self.prune(words, t, training)
        return foreground

    def matches(self, c: Codeword, x: Colour, brightness: float) -> bool:
        low = self.darker * c.brightest - self.epsilon
        high = min(self.brighter * c.brightest, c.dimmest / self.darker) + self.epsilon
        length = sum(c.mean * c.mean)
        distortion = sum(x * x) * length - sum(x * c.mean) ** 2      # Distortion: ‖x × v‖², against ε²‖v‖²
        return low <= brightness <= high and distortion <= self.epsilon**2 * length

    def learn(self, c: Codeword, x: Colour, brightness: float, t: int) -> None:
        c.count += 1
        c.mean += (x - c.mean) / c.count                             # Mean: v ← v + (x − v)/count
        c.dimmest, c.brightest = min(c.dimmest, brightness), max(c.brightest, brightness)
        c.longest_absence, c.last = max(c.longest_absence, t - c.last - 1), t
        if t - c.born >= self.absorb_after:
            c.background = True                                      # Absorb: the candidate has lasted

    def prune(self, words: Components[Codeword], t: int, training: int) -> None:
        for c in words:
            absence = 0 if c.background else t - c.last
            if t == training - 1:
                absence = max(c.longest_absence, t - c.last + c.born)
            if absence > self.N // 2:
                words.remove(c)                                      # Drop: absent for over N/2 frames
