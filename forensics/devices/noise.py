"""Estimate a sensor's pattern from one photo.

The pattern is a faint gain that differs from pixel to pixel (Lukáš, Fridrich and Goljan, 2006).
To a correlation the scene is interference, so each pixel and each frequency is weighted by the
inverse of the interference there.
"""

import numpy as np
from scipy import fft

from forensics.kernels.jit import kernel
from forensics.kernels.opencv import cv2

_WINDOW = (9, 9)
_BAND_ROWS, _OVERLAP = 96, 7
_FADE = 10  # grey levels below white
_QUIET = 4.0  # A variance in grey levels. Below it, denoising has taken the pattern too.
_RIM = 4  # Cameras of every make leave the same marks along the border.
_SPECTRUM_CELLS = (65, 33)
_AXIS = 4  # bins on each side, because weighting by the scene spreads a line in the spectrum
_PEAK = 7.0  # Power, against its neighbourhood's, that noise reaches once in a thousand bins.
# In cycles a pixel. Below the band the scene dominates; above it, little survives compression.
_BAND = (0.08, 0.35)


@kernel(fastmath=True)
def _weigh(detail: np.ndarray, smooth: np.ndarray, variance: np.ndarray, out: np.ndarray) -> None:
    """The pattern grows with the light, and vanishes where the sensor is clipped."""
    quiet, white, fade = np.float32(_QUIET), np.float32(255), np.float32(_FADE)
    for at in range(len(out)):
        light = np.sqrt(max(smooth[at], np.float32(0))) * min(white - smooth[at], fade)
        # Whitening would raise a flat area's rounding errors, which are the same in every photo.
        is_flat = abs(detail[at]) < np.float32(1e-3)
        out[at] = np.float32(0) if is_flat else detail[at] * light / (variance[at] + quiet)


def weighted_detail(luma: np.ndarray) -> np.ndarray:
    """The fine detail of an H×W picture over its local variance, as float32."""
    weighted = np.empty(luma.shape, np.float32)
    # In bands that stay in the cache, each with the rows that the two filters reach.
    for top in range(0, len(luma), _BAND_ROWS):
        start = max(top - _OVERLAP, 0)
        detail = luma[start : top + _BAND_ROWS + _OVERLAP].astype(np.float32)
        smooth = cv2.GaussianBlur(detail, (7, 7), 1.0)
        detail -= smooth
        planes = detail, smooth, cv2.blur(np.square(detail), _WINDOW)
        inner = (plane[top - start :].ravel() for plane in planes)
        _weigh(*inner, weighted[top : top + _BAND_ROWS].ravel())
    weighted[:_RIM] = weighted[-_RIM:] = weighted[:, :_RIM] = weighted[:, -_RIM:] = 0
    return weighted


@kernel(fastmath=True)
def _cell_amplitudes(spectrum: np.ndarray, cells: tuple[int, int]) -> np.ndarray:
    """Amplitudes and not powers, so that a peak hardly lifts its cell."""
    height, width = spectrum.shape
    means = np.empty(cells, np.float32)
    for down in range(cells[0]):
        top = down * height // cells[0]
        bottom = max((down + 1) * height // cells[0], top + 1)
        for across in range(cells[1]):
            left = across * width // cells[1]
            right = max((across + 1) * width // cells[1], left + 1)
            total, count = np.float32(0), 0
            for row in range(top, bottom, 3):
                for value in spectrum[row, left:right]:
                    total += np.sqrt(value.real * value.real + value.imag * value.imag)
                count += right - left
            means[down, across] = total / count
    return means


@kernel(fastmath=True)
def _filter(parts: np.ndarray, typical: np.ndarray, columns: int, flatten: bool) -> None:
    """`parts` is a half spectrum with its real and imaginary parts in turn along each row."""
    height, width = typical.shape
    low2, high4 = np.float32(_BAND[0] ** 2), np.float32(_BAND[1] ** 4)
    across = ((np.arange(width) / columns) ** 2).astype(np.float32)
    # For Gaussian noise the mean power is 4/π of the squared mean amplitude.
    limit = np.float32(_PEAK * 4 / np.pi)
    for row in range(height):
        down = np.float32((min(row, height - row) / height) ** 2)
        line, usual = parts[row], typical[row]
        for at in range(width):
            real, imaginary, level = line[2 * at], line[2 * at + 1], usual[at]
            radius2 = down + across[at]
            gain = radius2 * high4 / ((radius2 + low2) * (high4 + radius2 * radius2) * level)
            gain = gain if flatten else np.float32(1)
            is_noise = real * real + imaginary * imaginary < limit * level * level
            gain = gain if is_noise else np.float32(0)
            line[2 * at], line[2 * at + 1] = real * gain, imaginary * gain


def without_peaks(values: np.ndarray, *, flatten: bool = False) -> np.ndarray:
    """Without the spectrum's peaks and its two axes.

    They are the periodic and row-wise patterns of demosaicing, compression and read-out, which
    all cameras of a model share.
    """
    height, width = values.shape
    size = fft.next_fast_len(height), fft.next_fast_len(width, real=True)
    spectrum = fft.rfft2(values.astype(np.float32, copy=False), size)
    cells = _cell_amplitudes(spectrum, _SPECTRUM_CELLS)
    spectrum[: _AXIS + 1] = spectrum[-_AXIS:] = spectrum[:, : _AXIS + 1] = 0
    # The floor keeps an empty band, as of an enlarged photo, from being raised to noise.
    cells = np.maximum(cv2.blur(cells, (3, 3)), 0.02 * cells.mean() + 1e-6)
    _filter(spectrum.view(np.float32), cv2.resize(cells, spectrum.shape[::-1]), size[1], flatten)
    spectrum = fft.ifft(spectrum, axis=0, overwrite_x=True)
    return fft.irfft(spectrum[:height], size[1], overwrite_x=True)[:, :width]


def whitened(detail: np.ndarray) -> np.ndarray:
    """The same, and with a flat spectrum within the band that holds the pattern."""
    return without_peaks(detail, flatten=True)
