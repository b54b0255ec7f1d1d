"""Mean, variance, skewness and kurtosis, from sums of powers gathered strip by strip."""

import numpy as np

from forensics.kernels.jit import kernel
from forensics.kernels.lanes import load, total, zeros

POWERS = 5
_RUN = 16
_FLAT_VARIANCE = 1e-6


@kernel
def add_powers(values: np.ndarray, start: int, count: int, sums: np.ndarray) -> None:
    """Add powers 0 to 4 of `count` values from flat index `start`, which zeros follow."""
    first, second, third, fourth = zeros(_RUN), zeros(_RUN), zeros(_RUN), zeros(_RUN)
    for i in range(start, start + count, _RUN):
        value = load(values, i, _RUN)
        square = value * value
        first += value
        second += square
        third += square * value
        fourth += square * square
    sums[0] += count
    sums[1] += total(first)
    sums[2] += total(second)
    sums[3] += total(third)
    sums[4] += total(fourth)


@kernel
def add_row_powers(ring: np.ndarray, width: int, start: int, stop: int, sums: np.ndarray) -> None:
    """Add the powers of rows `start` to `stop`, where row y is kept at `y % len(ring)`."""
    for y in range(start, stop):
        add_powers(ring, y % ring.shape[0] * ring.shape[1], width, sums)


def moments(sums: np.ndarray) -> np.ndarray:
    """The four moments, from sums of powers along the last axis. Flat data has only a mean."""
    _, mean, square, cube, fourth = np.moveaxis(sums / sums[..., :1], -1, 0)
    variance = square - mean**2
    varies = variance >= _FLAT_VARIANCE
    variance = np.where(varies, variance, 1)
    skewness = (cube - 3 * mean * square + 2 * mean**3) / variance**1.5
    kurtosis = (fourth - 4 * mean * cube + 6 * mean**2 * square - 3 * mean**4) / variance**2
    return np.stack([mean, variance * varies, skewness * varies, kurtosis * varies], axis=-1)
