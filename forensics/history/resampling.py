"""Whether a picture has been resized, from the ripple that interpolation leaves.

Interpolated pixels are smoother than those that fall on a source pixel, in a cycle whose length
depends on the factor (Gallagher, 2005). A resized JPEG's blocks ripple too, at a new pitch.
"""

import numpy as np
from scipy.ndimage import maximum_filter1d, median_filter

_SMALLEST = 128
_SLOWEST = 0.04  # in cycles a pixel; slower ripples are the scene's
_BLOCK_CYCLES = 32  # JPEG's and HEVC's own blocks ripple at multiples of one over this


def resampling_strength(luma: np.ndarray) -> float:
    """How many times a ripple stands above its neighbours, across and down alike."""
    side = min(luma.shape) // _BLOCK_CYCLES * _BLOCK_CYCLES
    if side < _SMALLEST:
        return 0.0
    square = luma[:side, :side]
    cycles = np.fft.rfftfreq(side)
    from_blocks = np.abs(cycles * _BLOCK_CYCLES - np.rint(cycles * _BLOCK_CYCLES))
    is_free = (cycles > _SLOWEST) & (from_blocks * side / _BLOCK_CYCLES > 2)
    across, down = (maximum_filter1d(_ripples(plane) * is_free, 3) for plane in (square, square.T))
    return float(np.minimum(across, down).max())


def _ripples(plane: np.ndarray) -> np.ndarray:
    # The logarithm keeps a few strong edges from outweighing the noise, where the cycle is plain.
    roughness = np.log1p(np.abs(np.diff(plane, 2, axis=1)))
    bands = np.array([band.mean(axis=0) for band in np.array_split(roughness, 8)])
    bands = (bands - bands.mean(axis=1, keepdims=True)) * np.hanning(bands.shape[1])
    spectrum = np.abs(np.fft.rfft(bands, plane.shape[1])).mean(axis=0)
    return spectrum / (median_filter(spectrum, 25, mode="mirror") + 1e-6)
