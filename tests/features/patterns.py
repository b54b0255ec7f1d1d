"""Generated photos that are hard on a kernel, and the tolerances that kernels are held to."""

import numpy as np
from scipy.ndimage import gaussian_filter

TOLERANCES = {
    "wavelet": {"rtol": 0.01, "atol": 0.01},
    "lbp": {"rtol": 0, "atol": 0.003},
    "rlrn": {"rtol": 2e-7, "atol": 0},
}


def _scene(shape, random):
    shapes = gaussian_filter(random.normal(size=shape), (5, 5, 0))
    return 128 + 40 * shapes / shapes.std() + random.normal(0, 2, shape)


# Each takes row and column numbers, of shape H×W×3, and a random generator.
PATTERNS = {
    "scene": lambda y, x, random: _scene(y.shape, random),
    "grey": lambda y, x, random: _scene(y.shape, random)[..., [0, 0, 0]],
    "clipped": lambda y, x, random: 6 * _scene(y.shape, random) - 640,
    "posterised": lambda y, x, random: _scene(y.shape, random) // 40 * 40,
    "noise": lambda y, x, random: random.integers(0, 256, y.shape),
    "saturated colours": lambda y, x, random: 255 * random.integers(0, 2, y.shape),
    "half white": lambda y, x, random: np.where(y < y.mean(), 255, _scene(y.shape, random)),
    "black": lambda y, x, random: 0 * y,
    "white": lambda y, x, random: 0 * y + 255,
    "ramp": lambda y, x, random: x + y,
    "stripes": lambda y, x, random: random.integers(0, 256, x.max() + 1)[x],
    "chessboard": lambda y, x, random: (x // 8 + y // 8) % 2 * 255,
    "one dot": lambda y, x, random: 255 * (x == 30) * (y == 33),
}


def pattern(name, height, width, seed=0):
    y, x, _ = np.indices((height, width, 3))
    values = PATTERNS[name](y, x, np.random.default_rng(seed))
    return values.clip(0, 255).astype(np.uint8, order="C")
