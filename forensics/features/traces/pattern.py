"""The faint pattern that repeats in every JPEG block of a camera's photos.

A scene gives each DCT coefficient either sign equally often. An encoder's rounding, and the
demosaicing and scaling before it, do not (Agarwal and Farid's "JPEG dimples" are one such bias).
"""

from collections.abc import Iterator

import numpy as np

from forensics.features.traces.chroma import HALF_ACROSS, HALF_BOTH, HALF_DOWN, subsampled_dct
from forensics.kernels.jit import kernel

# Luma, then Cb and Cr at each sampling; a transposition swaps the first two samplings.
_SAMPLINGS = (HALF_ACROSS, HALF_DOWN, HALF_BOTH)
_TRANSPOSED_PLANES = [0, 3, 4, 1, 2, 5, 6]
SIZE = len(_TRANSPOSED_PLANES) * 64


def periodic_pattern(luma: np.ndarray, chroma: np.ndarray) -> np.ndarray:
    """Each coefficient's bias in standard errors, from luma's block × 64 and the chroma planes."""
    colours = [subsampled_dct(plane, sampling) for sampling in _SAMPLINGS for plane in chroma]
    pattern = np.reshape([biases(coefficients) for coefficients in (luma, *colours)], (-1, 8, 8))
    # The decoder's own rounding, as it enlarges the colour planes, biases these in every photo.
    pattern[1:, 0, 1::2] = pattern[1:, 1::2, 0] = 0
    return pattern.ravel()


def poses(patterns: np.ndarray) -> np.ndarray:
    """Pose × row × SIZE: the patterns under the eight flips and turns, themselves first."""
    planes = patterns.reshape(len(patterns), -1, 8, 8)
    # A mirror negates the odd frequencies along it.
    mirror = np.resize(np.array([1, -1], np.float32), 8)
    posed = [
        facing * down * across
        for facing in (planes, planes[:, _TRANSPOSED_PLANES].swapaxes(2, 3))
        for down in (1, mirror[:, None])
        for across in (1, mirror)
    ]
    return np.reshape(posed, (len(posed), *patterns.shape))


def unposed_blocks(covariance: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """A covariance of patterns, averaged over the poses, as its blocks with their entries.

    Mirrors cancel whatever lies between odd and even frequencies, which leaves four blocks.
    """
    entries = np.arange(SIZE).reshape(-1, 8, 8)
    turned = entries[_TRANSPOSED_PLANES].swapaxes(1, 2)
    for down, across in np.ndindex(2, 2):
        own, other = (each[:, down::2, across::2].ravel() for each in (entries, turned))
        yield own, (covariance[np.ix_(own, own)] + covariance[np.ix_(other, other)]) / 2


@kernel(fastmath=True)
def biases(coefficients: np.ndarray) -> np.ndarray:
    """Values are clipped at their mean size, so that edges in the scene do not drown the rest."""
    limits, sums, squares = np.zeros((3, 64), np.float32)
    for block in range(len(coefficients)):
        for frequency in range(64):
            limits[frequency] += abs(coefficients[block, frequency])
    for frequency in range(64):
        limits[frequency] = limits[frequency] / len(coefficients) + 0.1
    for block in range(len(coefficients)):
        for frequency in range(64):
            scaled = coefficients[block, frequency] / limits[frequency]
            clipped = min(max(scaled, np.float32(-1)), np.float32(1))
            sums[frequency] += clipped
            squares[frequency] += clipped * clipped
    for frequency in range(64):
        sums[frequency] /= np.sqrt(squares[frequency] + 1)
    sums[0] = 0  # The mean level belongs to the scene.
    return sums
