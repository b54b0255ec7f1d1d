"""One level of the 2-D wavelet transform and of its inverse, for a range of rows.

Values are those of PyWavelets' `dwt2` and `idwt2` in symmetric mode, in float32. A level is an
array of band × row × column, with the bands approximation, horizontal, vertical and diagonal. Its
rows are a ring: row y is kept at `y % capacity`. Each row is followed by zeros.
"""

import numpy as np

from forensics.kernels.jit import kernel
from forensics.kernels.lanes import Lanes, deinterleave, interleave, load, store, zeros

RUN = 32  # two filters of 32 lanes keep eight AVX registers busy, which hides their latency


@kernel(forceinline=True)
def _filter(samples: np.ndarray, offsets: np.ndarray, x: int, pair: np.ndarray) -> Lanes:
    """Two weighted sums of the runs that start at each offset + x."""
    # Summing departures from the middle sample keeps rounding in proportion to local contrast.
    middle = load(samples, offsets[offsets.size // 2] + x, RUN)
    first, second = zeros(RUN), zeros(RUN)
    for tap in range(offsets.size):
        departure = load(samples, offsets[tap] + x, RUN) - middle
        first += pair[0, tap] * departure
        second += pair[1, tap] * departure
    return first + pair[0, offsets.size] * middle, second + pair[1, offsets.size] * middle


@kernel
def _mirrored(index: int, size: int) -> int:
    if 0 <= index < size:
        return index
    index %= 2 * size
    return min(index, 2 * size - 1 - index)


@kernel
def analyse(
    fine: np.ndarray,
    shape: tuple[int, int],
    coarse: np.ndarray,
    start: int,
    stop: int,
    filters: np.ndarray,
) -> None:
    """Fill rows `start` to `stop` of `coarse` from the approximation in `fine`, of that shape."""
    height, width = shape
    length, pitch = filters.shape[1] - 1, coarse.shape[2]
    coarse_width, margin = (width + length - 1) // 2, length - 2
    # Two rows, filtered down the columns and mirrored at both ends. Each is split into its even and
    # odd samples, so that the filter along the row reads consecutive values.
    split = np.empty(4 * (pitch + length), np.float32)
    half, row = split.size // 4, split.size // 2
    rows, columns = np.empty(length, np.intp), np.empty(length, np.intp)
    for tap in range(length):
        columns[tap] = tap % 2 * half + tap // 2
    split[:] = 0
    for y in range(start, stop):
        for tap in range(length):
            rows[tap] = _mirrored(2 * y + tap - margin, height) % fine.shape[1] * fine.shape[2]
        for x in range(0, width, RUN):
            for vertical, filtered in enumerate(_filter(fine, rows, x, filters)):
                for parity, samples in enumerate(deinterleave(filtered)):
                    store(split, vertical * row + parity * half + (margin + x) // 2, samples)
        for step in range(1, length):
            for x in (max(-step, -margin), width - 1 + step):
                inside, outside = margin + _mirrored(x, width), margin + x
                for at in (0, row):
                    value = split[at + inside % 2 * half + inside // 2]
                    split[at + outside % 2 * half + outside // 2] = value
        slot = y % coarse.shape[1]
        for vertical in range(2):
            for x in range(0, coarse_width, RUN):
                low, high = _filter(split, columns, vertical * row + x, filters)
                store(coarse, (vertical, slot, x), low)
                store(coarse, (vertical + 2, slot, x), high)
        for band in range(4):
            store(coarse, (band, slot, coarse_width), zeros(RUN))


@kernel
def synthesise(
    coarse: np.ndarray, fine: np.ndarray, width: int, start: int, stop: int, filters: np.ndarray
) -> None:
    """Rebuild pairs of rows `start` to `stop` of the approximation in `fine`, `width` wide."""
    length, (capacity, pitch) = filters.shape[1] - 1, coarse.shape[1:]
    reach = length // 2
    merged = np.empty((2, 2, pitch + RUN), np.float32)  # even or odd row × low or high band
    rows, columns = np.empty(length, np.intp), np.empty(length, np.intp)
    for tap in range(length):
        columns[tap] = tap // reach * merged.shape[2] + tap % reach
    merged.reshape(-1)[:] = 0
    for y in range(start, stop):
        for tap in range(reach):
            rows[tap] = (y + tap) % capacity * pitch
            rows[reach + tap] = rows[tap] + capacity * pitch
        for horizontal in range(2):
            for x in range(0, (width + length - 1) // 2, RUN):
                even, odd = _filter(coarse, rows, 2 * horizontal * capacity * pitch + x, filters)
                store(merged, (0, horizontal, x), even)
                store(merged, (1, horizontal, x), odd)
        for parity in range(2):
            slot = (2 * y + parity) % fine.shape[1]
            for x in range(0, (width + 1) // 2, RUN):
                even, odd = _filter(merged, columns, 2 * parity * merged.shape[2] + x, filters)
                store(fine, (0, slot, 2 * x), interleave(even, odd))
            store(fine, (0, slot, width), zeros(RUN))
