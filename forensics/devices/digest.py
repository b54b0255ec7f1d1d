"""A residual's digest: short enough to compare with thousands, to choose a few for a real look."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from forensics.devices.pattern import Pattern, quantised, signed_count
from forensics.devices.residual import SMALL_SIDE, Residual, resized
from forensics.kernels.bits import count_ones
from forensics.kernels.jit import kernel

_FRAME = (SMALL_SIDE * 3 // 4, SMALL_SIDE)  # Its rows are whole words, so it turns as one list.
_RUN = 256  # words of each digest that are compared at a time, so that a block stays in the cache
_REVERSED = np.packbits(np.unpackbits(np.arange(256, dtype=np.uint8)), bitorder="little")


@dataclass(frozen=True, eq=False)
class Digest:
    """The small scale in one frame for all sizes, with each pixel as −1, 0 or 1."""

    bits: np.ndarray  # uint64, 2 × word: the signs, and which pixels are not zero

    @classmethod
    def of(cls, residual: Residual) -> Self:
        small = residual.small
        side = int(small.shape[0] != small.shape[1])
        levels, scale = small.levels(), _FRAME[side] / small.shape[side]
        if scale != 1:
            levels = quantised(resized(levels.astype(np.float32), scale))
        signs, ones, twos = Pattern.of(levels, _FRAME).bits.reshape(3, -1)
        return cls(np.stack([signs, ones | twos]))


@kernel
def _upside_down(digests: np.ndarray) -> np.ndarray:
    planes = digests.reshape(-1, digests.shape[2]).view(np.uint8)
    turned = np.empty_like(planes)
    for plane in range(len(planes)):
        source, out = planes[plane, ::-1], turned[plane]
        for at in range(len(out)):
            out[at] = _REVERSED[source[at]]
    return turned.view(np.uint64).reshape(digests.shape)


@kernel
def _products(rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    sums = np.zeros((len(rows), len(columns)), np.int64)
    for start in range(0, rows.shape[2], _RUN):
        run = columns[:, :, start : start + _RUN].copy()
        for row in range(len(rows)):
            signs, used = rows[row, 0, start : start + _RUN], rows[row, 1, start : start + _RUN]
            for column in range(len(run)):
                signs2, used2, total = run[column, 0], run[column, 1], 0
                for at in range(len(signs)):
                    total += signed_count(used[at] & used2[at], signs[at] ^ signs2[at])
                sums[row, column] += total
    return sums


@kernel
def _used_shares(digests: np.ndarray) -> np.ndarray:
    counts = np.ones(len(digests))
    for at in range(len(digests)):
        for word in digests[at, 1]:
            counts[at] += count_ones(word)
    return counts / (64 * digests.shape[2])


def likeness(rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Of two stacks of digests' bits, at the better half turn; roughly in standard errors."""
    sums = np.maximum(_products(rows, columns), _products(_upside_down(rows), columns))
    # Neighbouring pixels are alike, which raises the variance of a sum by about a half.
    variances = 1.5 * 64 * rows.shape[2] * np.outer(_used_shares(rows), _used_shares(columns))
    return sums / np.sqrt(variances)
