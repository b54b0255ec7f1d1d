"""Farid and Lyu's linear predictor of a wavelet coefficient's magnitude, and its log error.

The seven neighbours are the four beside the coefficient, its parent, its cousin in another band
and that cousin's parent. Coefficients on the border are neighbours only.
"""

import numpy as np

from forensics.kernels.jit import kernel
from forensics.kernels.lanes import Lanes, interleave, load, store, total, zeros
from forensics.kernels.logarithm import log2
from forensics.kernels.moments import add_powers
from forensics.kernels.transform import DIAGONAL, HORIZONTAL, VERTICAL

type Family = tuple[np.ndarray, np.ndarray, int, int, int]
"""A level's bands, the next coarser level's, the band to predict, its width, and the shift in rows
and columns at which parents lie over their children."""

NEIGHBOURS = 7
LOG_FLOOR = 0.1  # added to magnitudes: less than 8-bit rounding, far more than float32's
_TARGET = NEIGHBOURS  # the magnitude to predict comes after its neighbours
_RUN, _HALF_RUN = 16, 8
_BATCH = 512  # coefficients; with their neighbours, they fit the first-level cache
_SUM_PRECISION = 1e-6  # of a float32 sum of products, as a share of it


@kernel(forceinline=True)
def _row_starts(family: Family, y: int) -> tuple[int, ...]:
    """Flat indices of the rows that hold the neighbours of row y."""
    fine, coarse, band, _, shift = family
    cousin, cousins_parent = (HORIZONTAL, VERTICAL) if band == DIAGONAL else (DIAGONAL, DIAGONAL)
    return (
        _row_start(fine, band, y - 1),
        _row_start(fine, band, y),
        _row_start(fine, band, y + 1),
        _row_start(fine, cousin, y),
        _row_start(coarse, band, (y + shift) // 2),
        _row_start(coarse, cousins_parent, (y + shift) // 2),
    )


@kernel(forceinline=True)
def _row_start(bands: np.ndarray, band: int, y: int) -> int:
    return (band * bands.shape[1] + y % bands.shape[1]) * bands.shape[2]


@kernel(forceinline=True)
def _doubled(coarse: np.ndarray, row: int, x: int) -> Lanes:
    """A run from column x of a coarse row in which each value stands twice."""
    even = load(coarse, row + x // 2, _HALF_RUN)
    return interleave(even, load(coarse, row + (x + 1) // 2, _HALF_RUN))


@kernel(forceinline=True)
def _magnitudes(family: Family, rows: tuple[int, ...], x: int) -> tuple[Lanes, ...]:
    """The seven neighbours and the target, for a run of coefficients from column x."""
    fine, coarse, _, _, shift = family
    above, own, below, cousin, parent, cousins_parent = rows
    return (
        abs(load(fine, above + x, _RUN)),
        abs(load(fine, below + x, _RUN)),
        abs(load(fine, own + x - 1, _RUN)),
        abs(load(fine, own + x + 1, _RUN)),
        abs(load(fine, cousin + x, _RUN)),
        abs(_doubled(coarse, parent, x + shift)),
        abs(_doubled(coarse, cousins_parent, x + shift)),
        abs(load(fine, own + x, _RUN)),
    )


@kernel
def add_products(family: Family, start: int, stop: int, products: np.ndarray) -> None:
    """Add rows `start` to `stop` to the 7 × 8 normal equations; a pair is on one side only."""
    # All 35 sums do not fit in registers, so magnitudes are gathered and then read several times.
    batch, filled = np.empty((NEIGHBOURS + 1, _BATCH + _RUN), np.float32), 0
    _, _, _, width, _ = family
    last = width - 1
    for y in range(start, stop):
        rows = _row_starts(family, y)
        for x in range(1, last, _RUN):
            magnitudes = _magnitudes(family, rows, x)
            for i in range(NEIGHBOURS + 1):
                store(batch, (i, filled), magnitudes[i])
            if x + _RUN > last:
                for i in range(NEIGHBOURS + 1):
                    store(batch, (i, filled + last - x), zeros(_RUN))
            filled += _RUN
            if filled == _BATCH:
                _add_batch(batch, filled, products)
                filled = 0
    _add_batch(batch, filled, products)


@kernel
def _add_batch(batch: np.ndarray, count: int, products: np.ndarray) -> None:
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
def fit_weights(products: np.ndarray, negligible: float, weights: np.ndarray) -> None:
    """Solve the normal equations by Gauss-Jordan elimination, in place.

    A neighbour gets no weight if the others explain all of it but rounding error, or but a
    sum of squares that is `negligible`.
    """
    for i in range(NEIGHBOURS):
        for j in range(i):
            products[i, j] = products[j, i] = products[i, j] + products[j, i]
    floors = np.empty(NEIGHBOURS)
    for i in range(NEIGHBOURS):
        floors[i] = products[i, i] * _SUM_PRECISION + negligible
    for i in range(NEIGHBOURS):
        scale = 1 / products[i, i] if products[i, i] > floors[i] else 0.0
        for column in range(NEIGHBOURS + 1):
            products[i, column] *= scale
        for j in range(NEIGHBOURS):
            factor = products[j, i] if j != i else 0.0
            for column in range(NEIGHBOURS + 1):
                products[j, column] -= factor * products[i, column]
    for i in range(NEIGHBOURS):
        weights[i] = products[i, _TARGET]


@kernel
def add_errors(
    family: Family, start: int, stop: int, weights: np.ndarray, sums: np.ndarray
) -> None:
    """Add the powers of the prediction's log error to `sums`."""
    _, _, _, width, _ = family
    count = width - 2
    errors = np.empty(count + _RUN, np.float32)
    for y in range(start, stop):
        rows = _row_starts(family, y)
        for x in range(0, count, _RUN):
            magnitudes, predicted = _magnitudes(family, rows, x + 1), zeros(_RUN)
            for i in range(NEIGHBOURS):
                predicted += weights[i] * magnitudes[i]
            store(errors, x, (magnitudes[_TARGET] + LOG_FLOOR) / (abs(predicted) + LOG_FLOOR))
        # Apart from the loop above, the two chains of dependent steps are short enough to overlap.
        for x in range(0, count, _RUN):
            store(errors, x, log2(load(errors, x, _RUN)))
        store(errors, count, zeros(_RUN))
        add_powers(errors, 0, count, sums)
