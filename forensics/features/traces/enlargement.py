"""Recognise a bicubic enlargement, and undo it.

Enlarging loses nothing: each line is a known linear map of a shorter one, which least squares
recovers. Only the factor and the phase at which the crop begins have to be found.
"""

import functools
from fractions import Fraction

import numpy as np

FACTORS = (Fraction(3, 2), Fraction(2))
# Lines that are true enlargements miss the fit only by rounding, a variance of about 0.1.
_MOST_MISFIT = 0.25
_SAMPLED_LINES = 32


def _cubic(distance: np.ndarray) -> np.ndarray:
    """Keys' interpolation kernel, with a = −0.5."""
    near = (1.5 * distance - 2.5) * distance**2 + 1
    far = -0.5 * (distance - 1) * (distance - 2) ** 2
    return np.select([distance < 1, distance < 2], [near, far])


@functools.lru_cache(maxsize=32)
def _inverse(length: int, factor: Fraction, phase: int) -> tuple[np.ndarray, np.ndarray]:
    """The map from a line to its source, and a basis of what no enlarged line contains."""
    centres = (np.arange(length) + phase + 0.5) / float(factor) - 0.5
    sources = np.arange(np.floor(centres[0]) - 1, np.floor(centres[-1]) + 3)
    lines, gains, originals = np.linalg.svd(_cubic(np.abs(centres[:, None] - sources)))
    rank = np.count_nonzero(gains > 1e-6)
    recover = (originals[:rank].T / gains[:rank]) @ lines[:, :rank].T
    # Too few pixels depend on the sources at the ends, where recovery would amplify the rounding.
    steady = (np.linalg.norm(recover, axis=1) < 1) & (sources >= 0) & (sources <= centres[-1])
    return recover[steady].astype(np.float32), lines[:, rank:].astype(np.float32)


def _row_recovery(luma: np.ndarray, factor: Fraction) -> np.ndarray | None:
    sample = np.ascontiguousarray(luma[:: max(1, len(luma) // _SAMPLED_LINES)])
    phases = [_inverse(luma.shape[1], factor, phase) for phase in range(factor.numerator)]
    misfits = [np.median(np.mean((sample @ absent) ** 2, axis=1)) for _, absent in phases]
    return phases[np.argmin(misfits)][0] if min(misfits) < _MOST_MISFIT else None


def find_recovery(luma: np.ndarray, factor: Fraction) -> tuple[np.ndarray, np.ndarray] | None:
    """(down, across) such that `down @ plane @ across` is the source; None if it cannot be one."""
    across = _row_recovery(luma, factor)
    down = None if across is None else _row_recovery(luma.T, factor)
    return None if across is None or down is None else (down, across.T)
