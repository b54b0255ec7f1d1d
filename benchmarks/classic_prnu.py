"""The classic sensor-noise method, written plainly on PyWavelets, as a baseline.

Lukáš, Fridrich and Goljan (2006), with the clean-up of Chen, Fridrich, Goljan and Lukáš (2008).
"""

import numpy as np
import pywt
from scipy.ndimage import uniform_filter

SIDE = 1024
CUSTOMARY_PCE = 60
_NOISE_VARIANCE = 25


def _noise_share(values: np.ndarray, noise: float) -> np.ndarray:
    windows = [uniform_filter(values**2, size, mode="constant") for size in (3, 5, 7, 9)]
    return noise / (np.maximum(np.min(windows, axis=0) - noise, 0) + noise)


def noise_of(luma: np.ndarray) -> np.ndarray:
    coarse, *levels = pywt.wavedec2(luma.astype(np.float32), "db4", level=4)
    kept = [[band * _noise_share(band, _NOISE_VARIANCE) for band in level] for level in levels]
    return pywt.waverec2([0 * coarse, *kept], "db4")[: luma.shape[0], : luma.shape[1]]


def cleaned(noise: np.ndarray) -> np.ndarray:
    noise = noise.copy()
    for row, column in np.ndindex(2, 2):
        site = noise[row::2, column::2]
        site -= site.mean(axis=0)
        site -= site.mean(axis=1, keepdims=True)
    spectrum = np.fft.fft2(noise, norm="ortho")
    spectrum *= _noise_share(np.abs(spectrum), noise.var() + 1e-9)
    return np.fft.ifft2(spectrum, norm="ortho").real


def centre(luma: np.ndarray) -> np.ndarray:
    """The central megapixel, with the photo on its side."""
    luma = np.rot90(luma, int(luma.shape[0] > luma.shape[1]))
    top, left = ((side - SIDE) // 2 for side in luma.shape)
    return luma[top : top + SIDE, left : left + SIDE].copy()


def energies(fingerprints: np.ndarray, luma: np.ndarray, noise: np.ndarray) -> np.ndarray:
    """The peak-to-correlation energy of each fingerprint with no shift, at the better half turn."""
    flat, found = fingerprints.reshape(len(fingerprints), -1), []
    for order in (1, -1):
        light, own = luma.ravel()[::order].astype(np.float32), noise.ravel()[::order]
        peaks = flat @ (light * own)
        found.append(peaks * abs(peaks) / (np.square(light * own).sum() + 1e-9))
    return np.max(found, axis=0)


def fingerprint_of(photos: list[np.ndarray]) -> np.ndarray:
    """The maximum-likelihood estimate, at unit variance."""
    lights = [photo.astype(np.float32) for photo in photos]
    total = sum(noise_of(light) * light for light in lights)
    pattern = cleaned(total / (sum(light**2 for light in lights) + 1))
    return pattern / pattern.std()
