"""A noise pattern in three bits a pixel, and the correlation of two by counting bits."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from forensics.kernels.bits import count_ones, pack_flags
from forensics.kernels.jit import kernel

_STEP = 0.65  # of a standard deviation: seven such levels keep 97% of a correlation
_STRIPS = 256
_ALIKE_ROWS = 0.6
_TAIL = 5.3  # (z² + 1) / 4 near the thresholds, from the expansion of Student's quantiles

type Shape = tuple[int, int]


@kernel(fastmath=True)
def _rounded(values: np.ndarray, gain: float) -> np.ndarray:
    levels = np.empty(values.shape, np.int8)
    scale, most = np.float32(gain), np.float32(3)
    for row in range(len(values)):
        line, out = values[row], levels[row]
        for at in range(len(line)):
            out[at] = np.int32(np.rint(min(max(line[at] * scale, -most), most)))
    return levels


def quantised(values: np.ndarray) -> np.ndarray:
    """H×W values about zero as int8 levels from −3 to 3."""
    values = np.ascontiguousarray(values, np.float32)
    spread = float(np.sqrt(np.square(values[::7]).mean()))
    return _rounded(values, 1 / (_STEP * spread) if spread else 0.0)


@kernel
def _packed(levels: np.ndarray, height: int, width: int) -> np.ndarray:
    words = (width + 63) // 64
    bits = np.zeros((3, height, words), np.uint64)
    rows, columns = min(height, levels.shape[0]), min(width, levels.shape[1])
    top, left = (levels.shape[0] - rows) // 2, (levels.shape[1] - columns) // 2
    down, across = (height - rows) // 2, (width - columns) // 2
    flags = np.zeros((3, 64 * words), np.uint8)
    signs, ones, twos = flags[0, across:], flags[1, across:], flags[2, across:]
    for row in range(rows):
        line = levels[top + row, left : left + columns]
        for at in range(columns):
            signs[at], ones[at], twos[at] = line[at] < 0, line[at] & 1, abs(line[at]) & 2
        for plane in range(3):
            own = flags[plane]
            for word in range(words):
                bits[plane, down + row, word] = pack_flags(own, 64 * word)
    return bits


@kernel
def _unpacked(bits: np.ndarray, width: int) -> np.ndarray:
    # Each byte of a plane is spread over the eight bytes of a word, which are eight pixels.
    spread = np.zeros(256, np.uint64)
    for byte in range(256):
        for bit in range(8):
            spread[byte] |= np.uint64((byte >> bit & 1) << 8 * bit)
    planes = bits.view(np.uint8)
    levels = np.empty((bits.shape[1], width), np.int8)
    sizes, signs = np.empty(planes.shape[2], np.uint64), np.empty(planes.shape[2], np.uint64)
    size, sign = sizes.view(np.int8), signs.view(np.int8)
    for row in range(len(levels)):
        for at in range(len(sizes)):
            signs[at] = spread[planes[0, row, at]]
            sizes[at] = spread[planes[1, row, at]] | spread[planes[2, row, at]] << np.uint64(1)
        out = levels[row]
        for at in range(width):
            out[at] = -size[at] if sign[at] else size[at]
    return levels


@kernel(inline="always")
def signed_count(both: np.uint64, opposed: np.uint64) -> int:
    """Among the pixels in `both`, those whose signs agree less those whose signs do not."""
    return count_ones(both) - 2 * count_ones(both & opposed)


@kernel
def _strip_products(first: np.ndarray, second: np.ndarray, strips: int) -> np.ndarray:
    sums = np.empty(strips)
    for strip in range(strips):
        start, stop = strip * first.shape[1] // strips, (strip + 1) * first.shape[1] // strips
        signs, ones, twos = first[0, start:stop], first[1, start:stop], first[2, start:stop]
        signs2, ones2, twos2 = second[0, start:stop], second[1, start:stop], second[2, start:stop]
        total = 0
        for at in range(len(signs)):
            opposed = signs[at] ^ signs2[at]
            total += (
                signed_count(ones[at] & ones2[at], opposed)
                + 2 * signed_count(ones[at] & twos2[at], opposed)
                + 2 * signed_count(twos[at] & ones2[at], opposed)
                + 4 * signed_count(twos[at] & twos2[at], opposed)
            )
        sums[strip] = total
    return sums


@kernel
def _moved(bits: np.ndarray, by: int) -> np.ndarray:
    """Each plane as one long number, shifted towards its start by `by` bits."""
    moved = np.zeros_like(bits)
    words, rest = by // 64, np.uint64(by % 64)
    start, stop = max(0, -words), bits.shape[1] - max(0, words + 1)
    for plane in range(3):
        out, source = moved[plane, start:stop], bits[plane, start + words :]
        for at in range(len(out)):
            # In two steps, because a shift by all 64 bits is undefined.
            out[at] = source[at] >> rest | source[at + 1] << np.uint64(1) << (np.uint64(63) - rest)
    return moved


@dataclass(frozen=True, eq=False)
class Pattern:
    bits: np.ndarray  # uint64, 3 × row × word: each level's sign, its ones and its twos
    width: int

    @classmethod
    def of(cls, levels: np.ndarray, shape: Shape | None = None) -> Self:
        """From int8 levels, which are cut or padded about their centre to `shape`."""
        height, width = shape or levels.shape
        return cls(_packed(np.ascontiguousarray(levels), height, width), width)

    @property
    def shape(self) -> Shape:
        return self.bits.shape[1], self.width

    def levels(self) -> np.ndarray:
        return _unpacked(self.bits, self.width)

    def shifted(self, down: int, across: int) -> "Pattern":
        """By a few pixels. What leaves one row enters the next, which the blank rim absorbs."""
        moved = _moved(self.bits.reshape(3, -1), -(64 * self.bits.shape[2] * down + across))
        return Pattern(moved.reshape(self.bits.shape), self.width)

    def agreement(self, other: "Pattern") -> float:
        """The correlation with a pattern of the same shape, in standard errors.

        The error is measured between horizontal strips. So what two photos share in one place
        only, such as a date stamp, raises it as much as the sum.
        """
        if self.shape != other.shape:
            raise ValueError(f"patterns of {self.shape} and {other.shape} cannot be compared")
        strips = min(_STRIPS, self.shape[0] // 4)
        sums = _strip_products(self.bits.reshape(3, -1), other.bits.reshape(3, -1), strips)
        # Neighbouring strips are a little alike, and an error taken from few has a longer tail.
        variance = strips * sums.var() / (1 - _ALIKE_ROWS * strips / self.shape[0])
        return float(sums.sum() / np.sqrt(variance + 1) / (1 + _TAIL / strips))
