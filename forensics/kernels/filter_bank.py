"""PyWavelets' filter banks, laid out for the wavelet transform's kernels."""

import functools
from dataclasses import dataclass

import numpy as np
import pywt

from forensics.errors import UsageError

type FilterPair = tuple[np.ndarray, np.ndarray]
"""Two filters over the same samples: n positions, and 2 × n weights.

The first position is the pivot, which is weighted by the filter's sum. The other weights apply to a
sample's departure from the pivot, so that rounding grows with contrast and not with brightness.
"""


@dataclass(frozen=True)
class FilterBank:
    """The filters of one wavelet.

    `analysis` gives a low and a high coefficient from `length` consecutive samples. `synthesis`
    gives an even and an odd sample from `length / 2` low coefficients and then as many high ones.
    """

    length: int
    analysis: FilterPair
    synthesis: FilterPair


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
    return FilterBank(filters.shape[1], _pivoted(filters[:2]), _pivoted(by_parity))


def _pivoted(taps: np.ndarray) -> FilterPair:
    strength = np.abs(taps).sum(axis=0)
    positions = np.argsort(-strength, kind="stable")[: np.count_nonzero(strength)]
    weights = taps[:, positions].astype(np.float32, order="C")
    # Rounded, so that a high-pass filter gives exactly zero on a flat area.
    weights[:, 0] = taps.sum(axis=1).round(10)
    return positions, weights
