"""Haralick's statistics of how often two rounded values are neighbours, at four angles."""

import numpy as np

from forensics.kernels.jit import kernel
from forensics.kernels.lanes import Lanes, load, store

STATISTICS = ("energy", "entropy", "contrast", "homogeneity", "correlation")
LEVELS = 32
_PAIRS, _TRIPLES = LEVELS**2, LEVELS**3
# Counting is the one step that cannot be vectorised, so a value is counted once with its right and
# lower neighbours together. That triple holds three angles; the fourth is counted as a pair.
_FALLING, _ACROSS, _DOWN = (_TRIPLES + i * _PAIRS for i in range(3))
TALLY_SIZE = _TRIPLES + 3 * _PAIRS
_RUN = 16


@kernel(forceinline=True)
def _level(values: Lanes) -> Lanes:
    return min(max(round(values), -LEVELS // 2), LEVELS // 2 - 1) + LEVELS // 2


@kernel
def add_neighbours(
    band: np.ndarray, shape: tuple[int, int], start: int, stop: int, step: int, tally: np.ndarray
) -> None:
    """Count rows `start` to `stop` of a ring, in units of `step`, each with the row below it."""
    height, width = shape
    levels, codes = (
        np.empty((2, width + 2 * _RUN), np.float32),
        np.empty((2, width + _RUN), np.int32),
    )
    for y in range(start, stop + 1):
        upper, lower = 1 - y % 2, y % 2
        if y == height:
            for x in range(width - 1):
                tally[_ACROSS + int(levels[upper, x] * LEVELS + levels[upper, x + 1])] += 1
            break
        slot = y % band.shape[0]
        for x in range(0, width + _RUN, _RUN):
            store(levels, (lower, x), _level(load(band, (slot, x), _RUN) * (1 / step)))
        if y == start:
            continue
        for x in range(0, width - 1, _RUN):
            here = load(levels, (upper, x), _RUN) * LEVELS
            right, below = load(levels, (upper, x + 1), _RUN), load(levels, (lower, x), _RUN)
            store(codes, (0, x), (here + right) * LEVELS + below)
            store(codes, (1, x), _FALLING + here + load(levels, (lower, x + 1), _RUN))
        for x in range(width - 1):
            tally[np.uint32(codes[0, x])] += 1
            tally[np.uint32(codes[1, x])] += 1
        tally[_DOWN + int(levels[upper, width - 1] * LEVELS + levels[lower, width - 1])] += 1


@kernel
def statistics(tally: np.ndarray, means: np.ndarray) -> None:
    """Add the five statistics, averaged over the angles, to `means`."""
    across, down = tally[_ACROSS:_DOWN].copy(), tally[_DOWN:].copy()
    rising = np.zeros(_PAIRS, tally.dtype)
    for here in range(LEVELS):
        for right in range(LEVELS):
            with_right = 0
            for below in range(LEVELS):
                count = tally[(here * LEVELS + right) * LEVELS + below]
                with_right += count
                down[here * LEVELS + below] += count
                rising[right * LEVELS + below] += count
            across[here * LEVELS + right] += with_right
    for pairs in (across, down, rising, tally[_FALLING:_ACROSS]):
        for i, value in enumerate(_haralick(pairs)):
            means[i] += value / 4


@kernel
def _haralick(pairs: np.ndarray) -> tuple[float, float, float, float, float]:
    """The statistics of a matrix of counts, made symmetric and scaled to sum to one."""
    scale = 0.5 / pairs.sum()
    squares = entropy = contrast = homogeneity = mean = mean_square = 0.0
    for i in range(LEVELS):
        for j in range(i + 1):
            share = (pairs[i * LEVELS + j] + pairs[j * LEVELS + i]) * scale
            if share > 0:
                weight = share if i == j else 2 * share  # both sides of the diagonal at once
                squares += weight * share
                entropy -= weight * np.log(share)
                contrast += weight * (i - j) ** 2
                homogeneity += weight / (1 + (i - j) ** 2)
                mean += weight * (i + j) / 2
                mean_square += weight * (i * i + j * j) / 2
    # Both marginals have this variance, and contrast = 2 × (variance - covariance).
    correlation = 1 - contrast / (2 * (mean_square - mean**2)) if contrast > 0 else 1.0
    return np.sqrt(squares), entropy, contrast, homogeneity, correlation
