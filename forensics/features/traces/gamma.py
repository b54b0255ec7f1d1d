"""Recognise a gamma change from the histogram, and undo it.

A curve applied to 8-bit values skips some levels and merges others. Which ones depends on the
exponent alone, so the histogram shows a comb that no scene would produce.
"""

import functools

import numpy as np

from forensics.kernels.opencv import cv2

LEVELS = np.arange(256)
EXPONENTS = np.round(np.arange(0.5, 2.21, 0.05), 2)
_SMOOTHING = np.array([1, 4, 6, 4, 1]) / 16
# The share of the histogram's roughness that a curve must explain.
_LEAST_EXPLAINED = 0.5


def _curve(exponent: float) -> np.ndarray:
    return np.rint(255 * (LEVELS / 255) ** exponent).astype(int)


def _smooth(counts: np.ndarray) -> np.ndarray:
    return cv2.filter2D(counts, -1, _SMOOTHING[None])


@functools.cache
def _combs() -> np.ndarray:
    """Exponent × level: how many input levels land there, over the average nearby."""
    sources = np.array([np.bincount(_curve(exponent)) for exponent in EXPONENTS], float)
    return sources / np.maximum(_smooth(sources), 0.1)


def find_gamma(pixels: np.ndarray) -> float:
    """The exponent last applied to uint8 pixels; 1 where none shows."""
    counts = cv2.calcHist([pixels.reshape(len(pixels), -1)], [0], None, [256], [0, 256])
    counts = counts.reshape(1, -1).astype(float)
    # Clipping piles pixels up at both ends.
    misfits = ((np.sqrt(counts) - np.sqrt(_smooth(counts) * _combs())) ** 2)[:, 4:-4].sum(axis=1)
    # A narrow histogram shows one gap, which many curves explain; the mildest is the likeliest.
    best = (misfits * (1 + 2 * np.abs(np.log(EXPONENTS)))).argmin()
    explained = misfits[best] < (1 - _LEAST_EXPLAINED) * misfits[EXPONENTS == 1].item()
    return float(EXPONENTS[best]) if explained else 1.0


def undo_gamma(pixels: np.ndarray, exponent: float) -> np.ndarray:
    """Float32 pixels, each the mean of the levels that the curve sends to its value."""
    curve = _curve(exponent)
    sources = np.bincount(curve)
    reached = sources > 0
    means = np.bincount(curve, LEVELS)[reached] / sources[reached]
    return cv2.LUT(pixels, np.interp(LEVELS, LEVELS[reached], means).astype(np.float32))
