"""Farid and Lyu's linear predictor of a wavelet coefficient's magnitude, and its log error.

The seven neighbours are the four beside the coefficient, its parent, its cousin in another band
and that cousin's parent. Coefficients on the border are neighbours only.
"""

import numpy as np

from forensics.kernels.jit import kernel
from forensics.kernels.lanes import Lanes, interleave, load, split_exponent, store, total, zeros
from forensics.kernels.moments import add_powers

NEIGHBOURS = 7
LOG_FLOOR = 0.1  # added to magnitudes: less than 8-bit rounding, far more than float32's
_TARGET = NEIGHBOURS  # the row of a batch that holds the magnitudes to predict
_RUN, _HALF_RUN = 16, 8
_BATCH = 512  # coefficients; their eight rows fit the first-level cache
_TWO_OVER_LN2 = 2 / np.log(2)


def fit_weights(products: np.ndarray) -> np.ndarray:
    """Least-squares weights, ... × 7, from the ... × 7 × 8 sums of `add_products`."""
    gram, cross = products[..., :_TARGET], products[..., _TARGET:]
    gram = np.maximum(gram, gram.swapaxes(-1, -2))
    inverse = np.linalg.pinv(gram, rtol=1e-7, hermitian=True)
    return (inverse @ cross)[..., 0].astype(np.float32)


@kernel
def add_products(
    levels: tuple[np.ndarray, np.ndarray],
    band: int,
    shift: int,
    width: int,
    start: int,
    stop: int,
    products: np.ndarray,
) -> None:
    """Add each neighbour's products with the others (one of each pair) and with the target."""
    batch = np.empty((NEIGHBOURS + 1, _BATCH + 3 * _RUN), np.float32)
    y, x = start, 1
    while y < stop:
        y, x, count = _gather(levels, band, shift, width, y, x, stop, batch)
        # Each of seven on a circle, with itself and the next three, makes every pair once.
        for i in range(NEIGHBOURS):
            j, k, m = (i + 1) % NEIGHBOURS, (i + 2) % NEIGHBOURS, (i + 3) % NEIGHBOURS
            with_i = with_j = with_k = with_m = with_target = zeros(_RUN)
            for at in range(0, count, _RUN):
                neighbour = load(batch, (i, at), _RUN)
                with_i += neighbour * neighbour
                with_j += neighbour * load(batch, (j, at), _RUN)
                with_k += neighbour * load(batch, (k, at), _RUN)
                with_m += neighbour * load(batch, (m, at), _RUN)
                with_target += neighbour * load(batch, (_TARGET, at), _RUN)
            products[i, i] += total(with_i)
            products[i, j] += total(with_j)
            products[i, k] += total(with_k)
            products[i, m] += total(with_m)
            products[i, _TARGET] += total(with_target)


@kernel
def add_errors(
    levels: tuple[np.ndarray, np.ndarray],
    band: int,
    shift: int,
    width: int,
    start: int,
    stop: int,
    weights: np.ndarray,
    sums: np.ndarray,
) -> None:
    """Add the powers of the prediction's log error to `sums`."""
    batch = np.empty((NEIGHBOURS + 1, _BATCH + 3 * _RUN), np.float32)
    y, x = start, 1
    while y < stop:
        y, x, count = _gather(levels, band, shift, width, y, x, stop, batch)
        for at in range(0, count, _RUN):
            predicted = zeros(_RUN)
            for i in range(NEIGHBOURS):
                predicted += weights[i] * load(batch, (i, at), _RUN)
            ratio = (load(batch, (_TARGET, at), _RUN) + LOG_FLOOR) / (abs(predicted) + LOG_FLOOR)
            store(batch, (_TARGET, at), _log2(ratio))
        add_powers(batch, _TARGET * batch.shape[1], count, sums)


@kernel(forceinline=True)
def _log2(value: Lanes) -> Lanes:
    """Within 2e-6, by the series of ln m = 2 artanh((m - 1) / (m + 1))."""
    mantissa, exponent = split_exponent(value)
    s = (mantissa - 1) / (mantissa + 1)
    return exponent + _TWO_OVER_LN2 * s * (1 + s * s * (1 / 3 + s * s * (1 / 5)))


@kernel(forceinline=True)
def _parents(coarse: np.ndarray, band: int, slot: int, x: int) -> Lanes:
    """A coarse row from fine column x on, each value twice."""
    even = load(coarse, (band, slot, x // 2), _HALF_RUN)
    return interleave(even, load(coarse, (band, slot, (x + 1) // 2), _HALF_RUN))


@kernel
def _gather(
    levels: tuple[np.ndarray, np.ndarray],
    band: int,
    shift: int,
    width: int,
    y: int,
    x: int,
    stop: int,
    batch: np.ndarray,
) -> tuple[int, int, int]:
    """Fill a batch from (y, x) on, then zeros. Returns where to go on, and how many it holds."""
    fine, coarse = levels
    cousin, far_parent = (1, 2) if band == 3 else (3, 3)
    count = 0
    while y < stop and count < _BATCH:
        above, row, below = (y - 1) % fine.shape[1], y % fine.shape[1], (y + 1) % fine.shape[1]
        parent_row = (y + shift) // 2 % coarse.shape[1]
        taken = min(width - 1 - x, _BATCH - count)
        for i in range(0, taken, _RUN):
            column, at = x + i, count + i
            store(batch, (0, at), abs(load(fine, (band, above, column), _RUN)))
            store(batch, (1, at), abs(load(fine, (band, below, column), _RUN)))
            store(batch, (2, at), abs(load(fine, (band, row, column - 1), _RUN)))
            store(batch, (3, at), abs(load(fine, (band, row, column + 1), _RUN)))
            store(batch, (4, at), abs(_parents(coarse, band, parent_row, column + shift)))
            store(batch, (5, at), abs(load(fine, (cousin, row, column), _RUN)))
            store(batch, (6, at), abs(_parents(coarse, far_parent, parent_row, column + shift)))
            store(batch, (_TARGET, at), abs(load(fine, (band, row, column), _RUN)))
        count += taken
        y, x = (y + 1, 1) if x + taken == width - 1 else (y, x + taken)
    for i in range(NEIGHBOURS + 1):
        store(batch, (i, count), zeros(_RUN))
    return y, x, count
