"""How a tile's detail and noise are spread over frequencies, on and off the JPEG grid."""

import numpy as np

from forensics.features.traces.chroma import (
    HALF_ACROSS,
    HALF_BOTH,
    is_coarser_down,
    subsampled_dct,
)
from forensics.features.traces.colour_steps import RUNS, step_runs
from forensics.features.traces.restoration import Restored
from forensics.jpeg.block_dct import block_dct
from forensics.kernels.jit import kernel
from forensics.kernels.opencv import cv2

# Upper ends of the histogram bins of a coefficient's size.
LIMITS = np.array([0.6, 1.5, 2.5, 4.5, 8.5], np.float32)
_ACTIVITY_CLASSES = 3
# Windows this far off the grid see the picture rather than its quantisation.
_OFF_GRID = 4
SIZE = 63 * (len(LIMITS) + 1 + _ACTIVITY_CLASSES + 2 + 2 + 2) + 4 * RUNS
# The luma spectra, which owe the most to the sensor and the least to the JPEG encoder.
SPECTRA = slice(63 * (len(LIMITS) + 1), 63 * (len(LIMITS) + 1 + _ACTIVITY_CLASSES))


def describe(tile: Restored) -> np.ndarray:
    """Statistics that no flip or quarter turn changes."""
    planes, chroma = tile.planes, tile.chroma
    if is_coarser_down(planes[1:]):
        planes, chroma = (np.ascontiguousarray(each.swapaxes(1, 2)) for each in (planes, chroma))
    runs = [step_runs(way) for plane in planes[1:] for way in (plane, cv2.transpose(plane))]
    return np.concatenate([*_of_luma(planes[0]), *_of_chroma(chroma), *runs])


def _of_luma(luma: np.ndarray) -> list[np.ndarray]:
    on, off = (block_dct(luma, by, by).reshape(-1, 64) for by in (0, _OFF_GRID))
    activity = np.einsum("ij,ij->i", off[:, 1:], off[:, 1:])
    # Flat blocks show the noise and its reduction; busy ones show the sharpening.
    by_activity = np.array_split(off[np.argsort(activity)], _ACTIVITY_CLASSES)
    histograms = np.sqrt(np.diff(shares_below(on), axis=0, prepend=0))
    return [histograms[:, 1:].ravel(), _spectrum(on) - _spectrum(off), *map(_spectrum, by_activity)]


def _of_chroma(chroma: np.ndarray) -> list[np.ndarray]:
    def spectra(sampling: tuple[int, int], offset: int) -> np.ndarray:
        return np.array([_spectrum(subsampled_dct(plane, sampling, offset)) for plane in chroma])

    off = {sampling: spectra(sampling, _OFF_GRID) for sampling in (HALF_ACROSS, HALF_BOTH)}
    contrasts = [(spectra(sampling, 0) - off[sampling]).mean(axis=0) for sampling in off]
    return [*contrasts, off[HALF_BOTH].ravel(), spectra((1, 1), _OFF_GRID).ravel()]


def _spectrum(coefficients: np.ndarray) -> np.ndarray:
    shares = np.full(len(coefficients), 1 / len(coefficients), np.float32)
    return np.log(shares @ np.abs(coefficients) + 0.03)[1:]


@kernel
def shares_below(coefficients: np.ndarray) -> np.ndarray:
    """Limit × frequency: the share of blocks whose coefficient is smaller."""
    shares = np.zeros((len(LIMITS), 64), np.float32)
    for block in range(len(coefficients)):
        for limit in range(len(LIMITS)):
            for frequency in range(64):
                below = abs(coefficients[block, frequency]) < LIMITS[limit]
                shares[limit, frequency] += np.float32(below)
    return shares / np.float32(len(coefficients))
