"""The three rules for one pixel, in plain float64, written from the equations and sharing no product code."""

import math
from dataclasses import dataclass

import numpy as np


@dataclass(eq=False)
class Component:
    weight: float
    mean: np.ndarray
    variance: np.ndarray
    born: int
    count: int = 1

    def density(self, x):
        exponent = -0.5 * ((x - self.mean) ** 2 / self.variance).sum()
        return exponent - 0.5 * np.log(2 * math.pi * self.variance).sum()


class Pixel:
    def __init__(self, method, params):
        self.method, self.p = method, params
        self.components, self.background = [], []
        self.seen = self.remaining = self.replacements = 0

    def order(self):
        grey = (1 / 3, 1 / 3, 1 / 3) if self.method == "stauffer-grimson" else (0.2989, 0.5870, 0.1140)
        return sorted(self.components, key=lambda c: -c.weight / np.dot(grey, np.sqrt(c.variance)))

    def choose_background(self):
        self.background, ahead = [], 0.0
        for component in self.order():
            if min(ahead, 1) <= self.p["T"]:
                self.background.append(component)
            ahead += component.weight

    def matches(self, component, x):
        if self.method == "stauffer-grimson":
            return ((x - component.mean) ** 2).sum() <= 3 * self.p["D"] ** 2 * component.variance[0]
        return (abs(x - component.mean) <= np.maximum(3 * np.sqrt(component.variance), self.p["S"])).all()

    def apply(self, x):
        x = x.astype(float)
        matches = [component for component in self.order() if self.matches(component, x)]
        deciding = matches[:1] if self.method == "stauffer-grimson" else matches
        foreground = self.seen > 0 and not any(component in self.background for component in deciding)
        if self.p["freeze_after"] is None or self.seen < self.p["freeze_after"]:
            if self.method == "proposed":
                self.episode(x, matches, foreground)
            else:
                self.learn(x, matches)
                self.choose_background()
        self.seen += 1
        return foreground

    def episode(self, x, matches, foreground):
        if not self.remaining and (foreground or not self.seen or self.p["learning"] == "always"):
            self.remaining = self.p["N"]
        if not self.remaining:
            return
        self.learn(x, matches)
        self.remaining -= 1
        if not self.remaining or self.seen < self.p["N"] or self.p["ranking"] == "every-frame":
            self.choose_background()
        if not self.remaining:
            self.components = [component for component in self.components if component in self.background]
            self.normalise()

    def learn(self, x, matches):
        alpha, order = self.p["alpha"], self.order()
        if self.method == "stauffer-grimson":
            for component in self.components:
                component.weight *= 1 - alpha
        if not matches:
            if len(order) == self.p.get("K", self.p.get("K_max")):
                self.components.remove(order[-1])
                self.replacements += 1
            self.components.append(Component(alpha, x, np.full(3, self.p["V0"] ** 2), self.seen))
        elif self.method == "stauffer-grimson":
            c = matches[0]
            c.weight += alpha
            c.count += 1
            density = min(1, alpha * math.exp(c.density(x)))
            rho = {"alpha": alpha, "lee": (1 - alpha) / c.count + alpha, "density": density}[self.p["rate"]]
            c.mean = c.mean + rho * (x - c.mean)
            spread = (1 - rho) * c.variance + rho * ((x - c.mean) ** 2).sum() / 3
            c.variance = np.maximum(self.p["sigma_min"] ** 2, spread)
        else:
            c = max(matches, key=lambda c: math.log(c.weight) + c.density(x))
            c.count += 1
            beta = (1 - alpha) / c.count + alpha
            c.variance = np.maximum(1, (1 - beta) * c.variance + beta * (x - c.mean) ** 2)
            c.mean = (1 - beta) * c.mean + beta * x
            c.weight = (1 - alpha) * c.weight + alpha
        self.normalise()

    def normalise(self):
        total = sum(component.weight for component in self.components)
        for component in self.components:
            component.weight /= total
