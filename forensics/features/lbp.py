"""Local binary patterns (LBP) of each colour's noise."""

import numpy as np

from forensics.errors import UsageError
from forensics.features.catalogue import Features, joined_names
from forensics.kernels.bits import count_ones
from forensics.kernels.jit import kernel
from forensics.kernels.lanes import load, sign_bits, store
from forensics.kernels.pyramid import Pyramid
from forensics.kernels.residual import sweep_noise

_NEIGHBOURS = 8
_CLASSES = _NEIGHBOURS + 2  # a uniform pattern's count of ones, or "not uniform"


NOISE_STEPS = 16  # per grey level; rounded to these, flat areas tie exactly
_DIAGONAL = 0.70711  # sin 45°, to the five places that scikit-image keeps
# Where the four pixels around each diagonal neighbour start, from north-east round by west.
_CORNERS = ((-1, 0), (-1, -1), (0, -1), (0, 0))
_RUN = 8  # so that the ties of a run make one byte

type Rows = tuple[
    int, int, int
]  # where a ring holds the row above, the row itself and the one below


def _class_of(pattern: int) -> int:
    turned = pattern >> 1 | (pattern & 1) << (_NEIGHBOURS - 1)
    return pattern.bit_count() if (pattern ^ turned).bit_count() <= 2 else _CLASSES - 1


# Pixels side by side often share a pattern; with copies of the histogram, their counts overlap.
_COPIES = 4
_COPY_OF_LANE = np.arange(_RUN, dtype=np.float32) % _COPIES
_CLASS_OF_PATTERN = np.tile([_class_of(pattern) for pattern in range(1 << _NEIGHBOURS)], _COPIES)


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


@kernel
def _count_patterns(
    noise: np.ndarray, width: int, start: int, stop: int, recent: np.ndarray, counts: np.ndarray
) -> None:
    """Round rows `start` to `stop` into the ring `recent`; count the patterns one row behind."""
    patterns = np.empty(width + _RUN, np.int32)
    ties = np.zeros((len(_CORNERS), (width + 63) // 64 * 8), np.uint8)  # a bit for each pixel
    tie_words = ties.view(np.uint64)
    for y in range(start, stop):
        rows, slot = ((y + 1) % 3, (y + 2) % 3, y % 3), y % noise.shape[0]
        for x in range(0, width, _RUN):
            store(recent, (y % 3, _RUN + x), round(NOISE_STEPS * load(noise, (slot, x), _RUN)))
        if y > 0:
            _find_patterns(recent, rows, width, patterns, ties)
            _settle_ties(recent, rows, y - 1, patterns, tie_words)
            for x in range(width):
                counts[np.uint32(patterns[x])] += 1


@kernel(forceinline=True)
def _find_patterns(
    recent: np.ndarray, rows: Rows, width: int, patterns: np.ndarray, ties: np.ndarray
) -> None:
    """A bit for each neighbour that reaches the centre, from east round by north, highest first."""
    above, middle, below = rows
    for run in range((width + _RUN - 1) // _RUN):
        x = _RUN + run * _RUN
        centre = load(recent, (middle, x), _RUN)
        north = load(recent, (above, x), _RUN) - centre
        south = load(recent, (below, x), _RUN) - centre
        west = load(recent, (middle, x - 1), _RUN) - centre
        east = load(recent, (middle, x + 1), _RUN) - centre
        pattern = load(_COPY_OF_LANE, 0, _RUN)  # ends up above the eight bits
        for corner, row, column, side, next_side in (
            (0, above, x + 1, east, north),
            (1, above, x - 1, north, west),
            (2, below, x - 1, west, south),
            (3, below, x + 1, south, east),
        ):
            # In proportion to the rise at the point that is interpolated among the four pixels.
            far = load(recent, (row, column), _RUN) - centre
            diagonal = _DIAGONAL / (1 - _DIAGONAL) * far + (side + next_side)
            pattern = 4 * pattern + (2 * (side >= 0) + (diagonal >= 0))
            ties[corner, run] = sign_bits(1e4 * abs(diagonal) - abs(side))
        store(patterns, run * _RUN, pattern)


@kernel(forceinline=True)
def _settle_ties(
    recent: np.ndarray, rows: Rows, y: int, patterns: np.ndarray, ties: np.ndarray
) -> None:
    """Work out tied diagonal bits again in float64, in scikit-image's order of steps.

    Where noise slopes evenly, the two sides cancel and rounding decides. That is common in a smooth
    sky, so the histogram matches scikit-image's only if the rounding does.
    """
    for corner, (top, left) in enumerate(_CORNERS):
        bit, upper, lower = 64 >> 2 * corner, recent[rows[top + 1]], recent[rows[top + 2]]
        down = (y + (2 * top + 1) * _DIAGONAL) - (y + top)
        for word in range(ties.shape[1]):
            waiting = ties[corner, word]
            while waiting:
                x = 64 * word + count_ones(~waiting & (waiting - np.uint64(1)))
                waiting &= waiting - np.uint64(1)
                right, at = (x + (2 * left + 1) * _DIAGONAL) - (x + left), _RUN + x + left
                high = (1 - right) * upper[at] + right * upper[at + 1]
                low = (1 - right) * lower[at] + right * lower[at + 1]
                reaches = (1 - down) * high + down * low >= recent[rows[1], _RUN + x]
                patterns[x] = patterns[x] & ~bit | bit * reaches


FEATURES = Features(compute, joined_names("RGB", [*range(_CLASSES - 1), "other"]))
