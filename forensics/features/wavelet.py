"""Statistics of each colour's wavelet bands: moments, predictor errors and co-occurrences."""

from collections.abc import Iterator

import numpy as np

from forensics.kernels.cooccurrence import STATISTICS, TALLY_SIZE, add_neighbours, statistics
from forensics.kernels.jit import kernel
from forensics.kernels.moments import add_powers, moments
from forensics.kernels.predictor import NEIGHBOURS, add_errors, add_products, fit_weights
from forensics.kernels.pyramid import Pyramid

VERSION = 1
SIZE = 351

STEPS = (1, 4, 16)  # units of the co-occurrence levels, which grow with scale as coefficients do
_BY_BAND = (len(STEPS), 3)  # level × horizontal, vertical or diagonal
_KEEP_PIXELS = 4_000_000


def compute(pixels: np.ndarray, wavelet: str = "db8") -> np.ndarray:
    """351 values: 3 colours × 3 levels × 3 bands × 13 statistics.

    These are four moments of the coefficients, four of their predictor's log error, and five
    co-occurrence statistics. The fourth level serves only as the parent of the third.
    """
    pyramid = Pyramid(pixels, wavelet, keep=pixels.size // 3 <= _KEEP_PIXELS)
    powers = np.zeros((3, *_BY_BAND, 2, 5))
    textures = np.zeros((3, *_BY_BAND, len(STATISTICS)))
    for colour in range(3):
        products = np.zeros((*_BY_BAND, NEIGHBOURS, NEIGHBOURS + 1))
        tallies = np.zeros((*_BY_BAND, TALLY_SIZE), np.int32)
        for at, rows, inner in _sweep_bands(pyramid, colour):
            level = pyramid.levels[at[0] + 1]
            band, shape = level.bands[at[1] + 1], (level.height, level.width)
            _add_row_powers(band, level.width, *rows, powers[colour, *at, 0])
            add_neighbours(band, shape, *rows, STEPS[at[0]], tallies[at])
            add_products(*inner, products[at])
        weights = fit_weights(products)
        for at, _, inner in _sweep_bands(pyramid, colour):
            add_errors(*inner, weights[at], powers[colour, *at, 1])
        for at in np.ndindex(_BY_BAND):
            statistics(tallies[at], textures[colour, *at])
    return np.concatenate([moments(powers).reshape(3, *_BY_BAND, -1), textures], axis=-1).ravel()


def _sweep_bands(pyramid: Pyramid, colour: int) -> Iterator[tuple]:
    shift = pyramid.filters.length // 2 - 1  # padding moves each level by this much
    done = [0] * len(STEPS)
    for _ in pyramid.sweep(colour):
        for depth, start in enumerate(done):
            fine, coarse = pyramid.levels[depth + 1 : depth + 3]
            stop = (
                fine.height
                if fine.ready == fine.height
                else min(fine.ready - 1, 2 * coarse.ready - shift)
            )
            if stop > start:
                done[depth] = stop
                for band in range(3):
                    inner = (
                        (fine.bands, coarse.bands),
                        band + 1,
                        shift,
                        fine.width,
                        max(start, 1),
                        min(stop, fine.height - 1),
                    )
                    yield (depth, band), (start, stop), inner


@kernel
def _add_row_powers(band: np.ndarray, width: int, start: int, stop: int, sums: np.ndarray) -> None:
    for y in range(start, stop):
        add_powers(band, y % band.shape[0] * band.shape[1], width, sums)
