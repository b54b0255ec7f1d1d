"""Find where the JPEG blocks of a decoded, perhaps cropped, plane begin.

Quantisation sets many fine DCT coefficients to zero, but only in windows that coincide with a
block. Unlike the steps at block edges, this still shows at the high qualities that cameras use.
"""

from typing import NamedTuple

import numpy as np

from forensics.jpeg.block_dct import BASIS, BLOCK
from forensics.kernels.jit import kernel

# Diagonal frequencies: fine ones are zeroed even in texture; coarse ones place smooth blocks.
PROBED_FREQUENCIES = (1, 3, 5, 7)
# The squared coefficient that counts as half a zero: what rounding the pixels adds.
HALF_ZERO = 1 / 12


class Grid(NamedTuple):
    top: int
    left: int
    strength: float  # standard errors over the median origin; under about 5 there is no grid


def find_grid(plane: np.ndarray) -> Grid:
    """The origin, modulo 8, of the JPEG blocks of a luma plane with sides of 15 px or more."""
    shares = zero_shares(plane)
    top, left = divmod(int(shares.argmax()), BLOCK)
    samples = plane.size / BLOCK**2 * len(PROBED_FREQUENCIES)
    typical = np.median(shares)
    error = np.sqrt((typical * (1 - typical) / 2 + 1e-3) / samples)
    return Grid(top, left, float((shares[top, left] - typical) / error))


def zero_shares(plane: np.ndarray) -> np.ndarray:
    """For each of the 8×8 origins, the soft share of probed coefficients that are zero."""
    plane = np.ascontiguousarray(plane, np.float32)
    rows, columns = ((side - BLOCK + 1) // BLOCK for side in plane.shape)
    sums = np.zeros((BLOCK, columns * BLOCK), np.float32)
    for frequency in PROBED_FREQUENCIES:
        _add_zeros(plane, BASIS[frequency], rows * BLOCK, sums)
    return sums.reshape(BLOCK, columns, BLOCK).mean(axis=1) / (rows * len(PROBED_FREQUENCIES))


@kernel(fastmath=True)
def _add_zeros(plane: np.ndarray, wave: np.ndarray, height: int, sums: np.ndarray) -> None:
    """One coefficient at every origin is a separable filter, far cheaper than 64 block DCTs."""
    strip = np.empty(plane.shape[1], np.float32)
    half_zero = np.float32(HALF_ZERO)
    for y in range(height):
        for x in range(len(strip)):
            total = np.float32(0)
            for tap in range(BLOCK):
                total += wave[tap] * plane[y + tap, x]
            strip[x] = total
        line = sums[y % BLOCK]
        for x in range(len(line)):
            total = np.float32(0)
            for tap in range(BLOCK):
                total += wave[tap] * strip[x + tap]
            line[x] += half_zero / (half_zero + total * total)
