"""PyWavelets' filter banks, laid out for the wavelet transform's kernels."""

import functools
from dataclasses import dataclass

import numpy as np
import pywt

from forensics.errors import UsageError


@dataclass(frozen=True)
class FilterBank:
    """Two pairs of float32 filters, each 2 × (length + 1): the taps, then their sum.

    `analysis` gives the low and the high band from `length` consecutive samples. `synthesis` gives
    an even and an odd sample from `length / 2` low coefficients followed by as many high ones.
    """

    length: int
    analysis: np.ndarray
    synthesis: np.ndarray


@functools.cache
def filter_bank(wavelet: str) -> FilterBank:
    """The filters of a discrete wavelet, by its PyWavelets name."""
    if wavelet not in pywt.wavelist(kind="discrete"):
        raise UsageError(
            f"Unknown wavelet '{wavelet}'. Choose a discrete wavelet of PyWavelets, "
            "such as haar, db8, sym4, coif2 or bior3.5."
        )
    # Reversed, a convolution becomes a weighted sum of samples in their own order.
    filters = np.array(pywt.Wavelet(wavelet).filter_bank)[:, ::-1]
    by_parity = np.stack([filters[2:, 1::2].ravel(), filters[2:, ::2].ravel()])
    return FilterBank(filters.shape[1], _with_sums(filters[:2]), _with_sums(by_parity))


def _with_sums(pair: np.ndarray) -> np.ndarray:
    # Rounded, so that a high-pass filter gives exactly zero on a flat area.
    return np.column_stack([pair, pair.sum(axis=1).round(10)]).astype(np.float32, order="C")
