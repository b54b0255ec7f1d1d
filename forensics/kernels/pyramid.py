"""A wavelet pyramid that is swept down a photo, holding only the rows still in use."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from forensics.kernels.filter_bank import filter_bank
from forensics.kernels.jit import kernel
from forensics.kernels.lanes import store, zeros
from forensics.kernels.transform import RUN, analyse

DEPTH = 4
_STRIP_PIXELS = 1 << 19
_LINE = 16  # float32 values in a cache line


@dataclass
class Level:
    """`bands` is laid out as `transform` describes; its first `ready` rows have been computed."""

    bands: np.ndarray
    height: int
    width: int
    ready: int = 0


class Pyramid:
    """`levels[0]` is one colour of the photo, and `levels[1:]` are its ever coarser bands.

    With `keep`, the bands are held whole, so a second sweep of a colour computes nothing.
    """

    def __init__(self, pixels: np.ndarray, wavelet: str, keep: bool = False) -> None:
        self.filters = filter_bank(wavelet)
        self._pixels, self._keep, self._kept_colour = pixels, keep, -1
        height, width = pixels.shape[:2]
        length = self.filters.length
        self._strip_rows = max(_STRIP_PIXELS // width, 2 * length)
        sizes, shapes = [], []
        for depth in range(DEPTH + 1):
            # A row is last used when the coarsest level catches up, and each level adds to the lag.
            lag = 2 * length + (length << (DEPTH - depth))
            rows = height if keep and depth else min(height, (self._strip_rows >> depth) + lag)
            # An odd count of lines spreads a column over the cache's sets.
            pitch = ((width + 2 * RUN) // _LINE + 1 | 1) * _LINE
            sizes.append((height, width))
            shapes.append((4 if depth else 1, rows + 1, pitch))
            height, width = (height + length - 1) // 2, (width + length - 1) // 2
        bands = _aligned_arrays(shapes)
        self.levels = [Level(array, *size) for array, size in zip(bands, sizes, strict=True)]

    def sweep(self, colour: int) -> Iterator[None]:
        """Bring each level as far as one more strip of the photo allows, and pause."""
        if colour == self._kept_colour:
            yield
            return
        for level in self.levels:
            level.ready = 0
        photo = self.levels[0]
        for top in range(0, photo.height, self._strip_rows):
            photo.ready = min(top + self._strip_rows, photo.height)
            _read_colour(self._pixels, colour, photo.bands, top, photo.ready)
            for fine, coarse in pairwise(self.levels):
                self._advance(fine, coarse)
            yield
        self._kept_colour = colour if self._keep else -1

    def _advance(self, fine: Level, coarse: Level) -> None:
        start, length = coarse.ready, self.filters.length
        if fine.ready == fine.height:
            coarse.ready = coarse.height
        elif fine.ready >= length:  # the first row reads this far, mirrored
            coarse.ready = fine.ready // 2
        shape = fine.height, fine.width
        analyse(fine.bands, shape, coarse.bands, start, coarse.ready, length, self.filters.analysis)


def _aligned_arrays(shapes: list[tuple[int, int, int]]) -> list[np.ndarray]:
    """Float32 arrays that start on cache lines, in one block, which the allocator can reuse."""
    sizes = [bands * rows * pitch for bands, rows, pitch in shapes]
    block = np.empty(sum(sizes) + _LINE, np.float32)
    start, arrays = -block.ctypes.data // block.itemsize % _LINE, []
    for size, shape in zip(sizes, shapes, strict=True):
        arrays.append(block[start : start + size].reshape(shape))
        start += size
    return arrays


@kernel
def _read_colour(pixels: np.ndarray, colour: int, plane: np.ndarray, start: int, stop: int) -> None:
    width, samples = pixels.shape[1], pixels.reshape(-1)
    for y in range(start, stop):
        source, row = samples[3 * width * y + colour :], plane[0, y % plane.shape[1]]
        for x in range(width):
            row[x] = source[3 * x]
        store(row, width, zeros(RUN))
