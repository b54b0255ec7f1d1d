"""A photo's sensor noise. The residual is a keyed result; the row says how much could carry it."""

import numpy as np

from forensics.devices.residual import Residual, residual_of
from forensics.features.catalogue import Features, Keyed

_DARKEST, _BRIGHTEST = 16, 250


def compute(pixels: np.ndarray) -> np.ndarray:
    """The share of the photo that is exposed: neither black nor clipped pixels show a gain."""
    green = pixels[::8, ::8, 1]
    return np.array([np.mean((green >= _DARKEST) & (green <= _BRIGHTEST))])


FEATURES = Features(compute, ["exposed"], uses_opencv=True, keyed=Keyed(residual_of, Residual))
