"""Haralick's statistics of how often two rounded values are neighbours, at four angles."""

import numpy as np

from forensics.kernels.jit import kernel
from forensics.kernels.lanes import Lanes, load, store, total, zeros
from forensics.kernels.logarithm import LN2, log2

STATISTICS = ("energy", "entropy", "contrast", "homogeneity", "correlation")
LEVELS = 32
_ACROSS, _DOWN, _FALLING, _RISING = range(4)
_RUN = 16
_ZERO = LEVELS // 2
_PAIRS, _TRIPLES = LEVELS**2, LEVELS**3

# Counting is the one step that cannot be vectorised, so a value is counted once with its right and
# lower neighbours together: that triple holds three angles. After the triples, a tally has the
# pairs of the fourth angle, of the last row and of the last column.
_FALLING_PAIRS, _LAST_ROW, _LAST_COLUMN, _SPARE = (_TRIPLES + i * _PAIRS for i in range(4))
# In smooth areas nearly every count is of zeros, and each would wait for the one before. They go
# to spare counters instead, one for each lane.
_ZERO_TRIPLE = _ZERO * (_PAIRS + LEVELS + 1)
_ZERO_PAIR = _FALLING_PAIRS + _ZERO * (LEVELS + 1)
_DETOURS = np.float32(_SPARE + np.arange(2 * _RUN) - np.repeat([_ZERO_TRIPLE, _ZERO_PAIR], _RUN))
_COLUMNS = np.arange(LEVELS, dtype=np.float32)
TALLY_SIZE = _SPARE + 2 * _RUN


@kernel
def add_neighbours(
    ring: np.ndarray, shape: tuple[int, int], start: int, stop: int, step: int, tally: np.ndarray
) -> None:
    """Count rows `start` to `stop`, in units of `step`, each with the row below it."""
    height, width = shape
    levels = np.empty((2, width + 2 * _RUN), np.float32)
    codes = np.empty((2, width + _RUN), np.int32)
    for y in range(start, min(stop + 1, height)):
        upper, lower, slot = 1 - y % 2, y % 2, y % ring.shape[0]
        for x in range(0, width + _RUN, _RUN):
            store(levels, (lower, x), _level(load(ring, (slot, x), _RUN) * (1 / step)))
        if y == start:
            continue
        for x in range(0, width - 1, _RUN):
            here = load(levels, (upper, x), _RUN) * LEVELS
            right, below = load(levels, (upper, x + 1), _RUN), load(levels, (lower, x), _RUN)
            triple = (here + right) * LEVELS + below
            pair = _FALLING_PAIRS + here + load(levels, (lower, x + 1), _RUN)
            store(codes, (0, x), triple + (triple == _ZERO_TRIPLE) * load(_DETOURS, 0, _RUN))
            store(codes, (1, x), pair + (pair == _ZERO_PAIR) * load(_DETOURS, _RUN, _RUN))
        for x in range(width - 1):
            tally[np.uint32(codes[0, x])] += 1
            tally[np.uint32(codes[1, x])] += 1
        tally[_LAST_COLUMN + int(levels[upper, width - 1] * LEVELS + levels[lower, width - 1])] += 1
    if stop == height:
        last = (height - 1) % 2
        for x in range(width - 1):
            tally[_LAST_ROW + int(levels[last, x] * LEVELS + levels[last, x + 1])] += 1


@kernel(forceinline=True)
def _level(values: Lanes) -> Lanes:
    return min(max(round(values), -_ZERO), _ZERO - 1) + _ZERO


@kernel
def add_statistics(tally: np.ndarray, means: np.ndarray) -> None:
    """Add the five statistics, averaged over the angles, to `means`. This uses the tally up."""
    for lane in range(_RUN):
        tally[_ZERO_TRIPLE] += tally[_SPARE + lane]
        tally[_ZERO_PAIR] += tally[_SPARE + _RUN + lane]
    matrices = np.empty((4, LEVELS, LEVELS), np.float32)
    for level in range(LEVELS):
        store(matrices, (_ACROSS, level, 0), load(tally, _LAST_ROW + level * LEVELS, LEVELS))
        store(matrices, (_DOWN, level, 0), load(tally, _LAST_COLUMN + level * LEVELS, LEVELS))
        store(matrices, (_FALLING, level, 0), load(tally, _FALLING_PAIRS + level * LEVELS, LEVELS))
        store(matrices, (_RISING, level, 0), zeros(LEVELS))
    for here in range(LEVELS):
        down = load(matrices, (_DOWN, here, 0), LEVELS)
        for right in range(LEVELS):
            by_below = load(tally, (here * LEVELS + right) * LEVELS, LEVELS)
            down += by_below
            matrices[_ACROSS, here, right] += total(by_below)
            rising = load(matrices, (_RISING, right, 0), LEVELS)
            store(matrices, (_RISING, right, 0), rising + by_below)
        store(matrices, (_DOWN, here, 0), down)
    for angle in range(len(matrices)):
        for i, value in enumerate(_haralick(matrices[angle])):
            means[i] += value / len(matrices)


@kernel
def _haralick(counts: np.ndarray) -> tuple[float, float, float, float, float]:
    """The statistics of a matrix of counts, once it is made symmetric and scaled to sum to one."""
    count = moment = 0.0
    for i in range(LEVELS):
        for j in range(i + 1):
            counts[i, j] = counts[j, i] = counts[i, j] + counts[j, i]
    for i in range(LEVELS):
        in_row = np.float64(total(load(counts, (i, 0), LEVELS)))
        count, moment = count + in_row, moment + i * in_row
    squares = entropy = contrast = homogeneity = variance = 0.0
    for i in range(LEVELS):
        shares, gaps = load(counts, (i, 0), LEVELS) / count, load(_COLUMNS, 0, LEVELS) - i
        squares += total(shares * shares)
        entropy -= total(shares * log2(shares)) * LN2
        contrast += total(shares * gaps * gaps)
        homogeneity += total(shares / (1 + gaps * gaps))
        variance += total(shares) * (i - moment / count) ** 2
    # Rows and columns have the same variance, and contrast = 2 × (variance - covariance).
    correlation = 1 - contrast / (2 * variance) if contrast > 0 else 1.0
    return np.sqrt(squares), entropy, contrast, homogeneity, correlation
