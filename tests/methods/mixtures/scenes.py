import numpy as np


def busy_clip(length=120, height=5, width=7, seed=0):
    """Noisy pixels that each switch among a few colours, near and far, at a pace of their own."""
    random = np.random.default_rng(seed)
    pixels = height * width
    reach = random.choice([25, 60, 160], (pixels, 1, 1))
    palettes = random.uniform(40, 215, (pixels, 1, 3)) + reach * random.uniform(-1, 1, (pixels, 6, 3))
    # Runs of neighbours share a pace, so that whole groups come to rest.
    pace = np.repeat(random.choice([0, 0.01, 0.05, 0.4], -(-pixels // 24)), 24)[:pixels]
    pace[:8] = 0.3
    modes = (
        np.cumsum((random.random((length, pixels)) < pace) * random.integers(1, 6, (length, pixels)), 0) % 6
    )
    noise = random.normal(size=(length, pixels, 3)) * random.uniform(0, 6, (pixels, 1))
    frames = palettes[np.arange(pixels), modes] + noise
    return frames.clip(0, 255).astype(np.uint8).reshape(length, height, width, 3)


SETTINGS = [
    ("stauffer-grimson", {}),
    ("stauffer-grimson", {"rate": "lee", "K": 5, "alpha": 0.07, "sigma_min": 0.5}),
    ("stauffer-grimson", {"rate": "density", "alpha": 0.3, "V0": 3, "D": 4}),
    ("stauffer-grimson", {"K": 1, "sigma_min": 20}),
    ("stauffer-grimson", {"T": 0, "alpha": 0.06, "freeze_after": 40}),
    ("haque", {}),
    ("haque", {"S": 0, "alpha": 0.2, "K": 6, "T": 0.9}),
    ("haque", {"T": 1, "V0": 30, "K": 2}),
    ("proposed", {}),
    ("proposed", {"N": 12}),
    ("proposed", {"N": 1, "alpha": 0.6}),
    ("proposed", {"N": 15, "ranking": "every-frame"}),
    ("proposed", {"N": 15, "learning": "always"}),
    ("proposed", {"N": 9, "learning": "always", "ranking": "every-frame", "T": 0.9}),
    ("proposed", {"N": 10, "K_max": 2, "alpha": 0.23, "T": 0.95}),
    ("proposed", {"N": 10, "K_max": 1}),
    ("proposed", {"N": 20, "freeze_after": 12}),
    ("proposed", {"N": 20, "freeze_after": 55, "S": 4}),
]
