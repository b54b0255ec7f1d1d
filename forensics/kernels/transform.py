"""One level of the 2-D wavelet transform and of its inverse, for a range of rows.

Values are those of PyWavelets' `dwt2` and `idwt2` in symmetric mode, in float32. A level is an
array of band × row × column, with the bands approximation, horizontal, vertical and diagonal. Its
rows are a ring: row y is kept at `y % capacity`. Each row is followed by zeros.
"""

import numpy as np

from forensics.kernels.filter_bank import FilterPair
from forensics.kernels.jit import kernel
from forensics.kernels.lanes import Lanes, deinterleave, interleave, load, store, zeros

APPROXIMATION, HORIZONTAL, VERTICAL, DIAGONAL = range(4)
RUN = 32  # two filters of 32 lanes keep eight AVX registers busy, which hides their latency


@kernel(forceinline=True)
def _filter(samples: np.ndarray, offsets: np.ndarray, x: int, weights: np.ndarray) -> Lanes:
    """A pair of filters, applied to the runs that start at each offset + x."""
    pivot = load(samples, offsets[0] + x, RUN)
    first, second = weights[0, 0] * pivot, weights[1, 0] * pivot
    for tap in range(1, offsets.size):
        # This way round, x86 subtracts straight from memory and needs no further registers.
        shortfall = pivot - load(samples, offsets[tap] + x, RUN)
        first -= weights[0, tap] * shortfall
        second -= weights[1, tap] * shortfall
    return first, second


@kernel
def _mirrored(index: int, size: int) -> int:
    if 0 <= index < size:
        return index
    index %= 2 * size
    return min(index, 2 * size - 1 - index)


@kernel
def _split_at(x: int, pitch: int) -> int:
    """Where sample x is in a row that holds its even samples and then its odd ones."""
    return x % 2 * pitch + x // 2


@kernel
def analyse(
    fine: np.ndarray,
    shape: tuple[int, int],
    coarse: np.ndarray,
    start: int,
    stop: int,
    length: int,
    filters: FilterPair,
) -> None:
    """Fill rows `start` to `stop` of `coarse` from the approximation in `fine`, of that shape."""
    (height, width), (positions, weights) = shape, filters
    coarse_width, margin = (width + length - 1) // 2, length - 2
    # The low and the high row, filtered down the columns, with room to mirror both ends. Each is
    # split into even and odd samples, so that the filter along the row reads consecutive values.
    lead = (length // RUN + 1) * RUN
    pitch = coarse.shape[2] + lead
    split = np.zeros(4 * pitch, np.float32)
    rows, columns = np.empty(positions.size, np.intp), np.empty(positions.size, np.intp)
    for tap, position in enumerate(positions):
        columns[tap] = _split_at(lead + position - margin, pitch)
    mirrors = np.empty((2 * length, 2), np.uintp)
    for i in range(2 * length):
        x = i - length if i < length else width + i - length
        mirrors[i, 0] = _split_at(lead + x, pitch)
        mirrors[i, 1] = _split_at(lead + _mirrored(x, width), pitch)
    row_starts = np.empty(2 * (stop - start) + margin, np.intp)
    for i in range(row_starts.size):
        row_starts[i] = _mirrored(2 * start - margin + i, height) % fine.shape[1] * fine.shape[2]
    low_row, high_row = split[: 2 * pitch], split[2 * pitch :]

    for y in range(start, stop):
        for tap, position in enumerate(positions):
            rows[tap] = row_starts[np.uintp(2 * (y - start) + position)]
        for x in range(0, width, RUN):
            low, high = _filter(fine, rows, x, weights)
            _store_split(low_row, (lead + x) // 2, pitch, low)
            _store_split(high_row, (lead + x) // 2, pitch, high)
        for i in range(2 * length):
            outside, inside = mirrors[i, 0], mirrors[i, 1]
            low_row[outside], high_row[outside] = low_row[inside], high_row[inside]
        slot = y % coarse.shape[1]
        for row, low_band, high_band in (
            (0, APPROXIMATION, VERTICAL),
            (2 * pitch, HORIZONTAL, DIAGONAL),
        ):
            for x in range(0, coarse_width, RUN):
                low, high = _filter(split, columns, row + x, weights)
                store(coarse, (low_band, slot, x), low)
                store(coarse, (high_band, slot, x), high)
        for band in range(4):
            store(coarse, (band, slot, coarse_width), zeros(RUN))


@kernel(forceinline=True)
def _store_split(row: np.ndarray, at: int, pitch: int, samples: Lanes) -> None:
    even, odd = deinterleave(samples)
    store(row, at, even)
    store(row, pitch + at, odd)


@kernel
def synthesise(
    coarse: np.ndarray,
    fine: np.ndarray,
    width: int,
    start: int,
    stop: int,
    length: int,
    filters: FilterPair,
) -> None:
    """Rebuild pairs of rows `start` to `stop` of the approximation in `fine`, `width` wide."""
    (capacity, pitch), (positions, weights) = coarse.shape[1:], filters
    reach = length // 2
    merged = np.zeros((2, 2, pitch), np.float32)  # even or odd row × low or high band
    rows, columns = np.empty(positions.size, np.intp), np.empty(positions.size, np.intp)
    for tap, position in enumerate(positions):
        columns[tap] = position // reach * pitch + position % reach
    for y in range(start, stop):
        for tap, position in enumerate(positions):
            high = int(position >= reach)
            rows[tap] = (high * capacity + (y + position - high * reach) % capacity) * pitch
        for half, band in enumerate((APPROXIMATION, VERTICAL)):  # each with the band after it
            for x in range(0, (width + length - 1) // 2, RUN):
                even, odd = _filter(coarse, rows, band * capacity * pitch + x, weights)
                store(merged, (0, half, x), even)
                store(merged, (1, half, x), odd)
        for parity in range(2):
            slot = (2 * y + parity) % fine.shape[1]
            for x in range(0, (width + 1) // 2, RUN):
                even, odd = _filter(merged, columns, 2 * parity * pitch + x, weights)
                store(fine, (APPROXIMATION, slot, 2 * x), interleave(even, odd))
            store(fine, (APPROXIMATION, slot, width), zeros(RUN))
