from mogstudio import Colour, Parameter, Rule, maximum, minimum


class Pixel:
    mean: Colour


class Slow(Rule):
    name = "slow"
    parameters = (Parameter("limit", 25.0, low=0, high=100),)

    def update(self, pixel: Pixel, x: Colour, t: int) -> bool:
        if t == 0:
            pixel.mean = x
        pixel.mean += maximum(-1, minimum(x - pixel.mean, 1))
        return max(abs(x - pixel.mean)) > self.limit
