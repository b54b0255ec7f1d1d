"""Local binary patterns (LBP) of each colour's noise."""

import numpy as np

from forensics.errors import UsageError
from forensics.kernels.jit import kernel
from forensics.kernels.lanes import Lanes, load, store, zeros
from forensics.kernels.pyramid import Pyramid
from forensics.kernels.residual import sweep_noise

_NEIGHBOURS = 8
_CLASSES = _NEIGHBOURS + 2  # a uniform pattern's count of ones, or "not uniform"

VERSION = 1
SIZE = 3 * _CLASSES

NOISE_STEPS = 16  # per grey level; rounded to these, flat areas tie exactly
_DIAGONAL = 0.70711  # sin 45°, to the five places that scikit-image keeps
_RUN = 8


def _class_of(pattern: int) -> int:
    turned = pattern >> 1 | (pattern & 1) << (_NEIGHBOURS - 1)
    return pattern.bit_count() if (pattern ^ turned).bit_count() <= 2 else _CLASSES - 1


_CLASS_OF_PATTERN = np.array([_class_of(pattern) for pattern in range(1 << _NEIGHBOURS)])


def compute(pixels: np.ndarray, threshold: float = 5.1, wavelet: str = "bior3.5") -> np.ndarray:
    """30 values: the shares of the 10 rotation-invariant uniform patterns in R, G and B.

    Noise is what the details under `threshold` add to a four-level `wavelet` decomposition.
    """
    if not threshold >= 0:
        raise UsageError(f"The threshold of lbp must be 0 or more, not {threshold}.")
    pyramid = Pyramid(pixels, wavelet)
    noise, (height, width) = pyramid.levels[0].bands[0], pixels.shape[:2]
    histograms = []
    for colour in range(3):
        recent = np.zeros((3, _RUN + noise.shape[1]), np.float32)
        counts = np.zeros(_CLASS_OF_PATTERN.size, np.int64)
        for rows in sweep_noise(pyramid, colour, float(threshold)):
            _count_patterns(noise, width, rows.start, rows.stop, recent, counts)
        # The last row is still waiting for the one below it, which is outside and so zero.
        _count_patterns(np.zeros_like(noise[:1]), width, height, height + 1, recent, counts)
        histograms.append(np.bincount(_CLASS_OF_PATTERN, counts))
    return np.concatenate(histograms) / (height * width)


@kernel(forceinline=True)
def _diagonal_bit(corner: Lanes, side: Lanes, other_side: Lanes) -> Lanes:
    """Whether the interpolated diagonal neighbour reaches the centre, from three rises over it."""
    return _DIAGONAL / (1 - _DIAGONAL) * corner + (side + other_side) >= 0


@kernel
def _count_patterns(
    noise: np.ndarray, width: int, start: int, stop: int, recent: np.ndarray, counts: np.ndarray
) -> None:
    """Round rows `start` to `stop` into the ring `recent`; count the patterns one row behind."""
    patterns = np.empty(width + _RUN, np.int32)
    for y in range(start, stop):
        above, middle, below, slot = (y + 1) % 3, (y + 2) % 3, y % 3, y % noise.shape[0]
        for x in range(0, width, _RUN):
            store(recent, (below, _RUN + x), round(NOISE_STEPS * load(noise, (slot, x), _RUN)))
        if y == 0:
            continue
        for x in range(_RUN, _RUN + width, _RUN):
            centre = load(recent, (middle, x), _RUN)
            north = load(recent, (above, x), _RUN) - centre
            south = load(recent, (below, x), _RUN) - centre
            west = load(recent, (middle, x - 1), _RUN) - centre
            east = load(recent, (middle, x + 1), _RUN) - centre
            pattern = zeros(_RUN)
            for row, column, side, next_side in (
                (above, x + 1, east, north),
                (above, x - 1, north, west),
                (below, x - 1, west, south),
                (below, x + 1, south, east),
            ):
                corner = load(recent, (row, column), _RUN) - centre
                pattern = 4 * pattern + (2 * (side >= 0) + _diagonal_bit(corner, side, next_side))
            store(patterns, x - _RUN, pattern)
        for x in range(width):
            counts[np.uint32(patterns[x])] += 1
