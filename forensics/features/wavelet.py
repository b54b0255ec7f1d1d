"""Statistics of each colour's wavelet bands: moments, predictor errors and co-occurrences."""

from collections.abc import Iterator

import numpy as np

from forensics.features.catalogue import Features, joined_names
from forensics.kernels.haralick import STATISTICS, TALLY_SIZE, add_neighbours, add_statistics
from forensics.kernels.moments import POWERS, add_row_powers, moments
from forensics.kernels.predictor import NEIGHBOURS, Family, add_errors, add_products, fit_weights
from forensics.kernels.pyramid import Level, Pyramid

STEPS = (1, 4, 16)  # units of the co-occurrence levels, which grow with scale as coefficients do
_ORIENTATIONS = 3  # horizontal, vertical and diagonal
_BANDS = len(STEPS) * _ORIENTATIONS
# The predictor takes two passes. Past this size, the second recomputes the bands to save memory.
_KEEP_PIXELS = 26_000_000
# By level, the square of the most that float32 rounding leaves in a band that should be zero.
_ROUNDING_POWER = (1e-9, 4e-9, 16e-9)


def compute(pixels: np.ndarray, wavelet: str = "db8") -> np.ndarray:
    """351 values: 3 colours × 3 levels × 3 orientations × 13 statistics.

    These are four moments of the coefficients, four of their predictor's log error, and five
    co-occurrence statistics. The fourth level serves only as the parent of the third.
    """
    pyramid = Pyramid(pixels, wavelet, keep=pixels.size // 3 <= _KEEP_PIXELS)
    band_powers, error_powers = powers = np.zeros((2, 3, _BANDS, POWERS))
    textures = np.zeros((3, _BANDS, len(STATISTICS)))
    tallies = np.empty((_BANDS, TALLY_SIZE), np.int32)
    weights = np.empty((_BANDS, NEIGHBOURS), np.float32)
    for colour in range(3):
        tallies[:] = 0
        products = np.zeros((_BANDS, NEIGHBOURS, NEIGHBOURS + 1))
        for i, level, family, start, stop in _sweep_bands(pyramid, colour):
            band, step = level.bands[1 + i % _ORIENTATIONS], STEPS[i // _ORIENTATIONS]
            add_row_powers(band, level.width, start, stop, band_powers[colour, i])
            add_neighbours(band, (level.height, level.width), start, stop, step, tallies[i])
            add_products(family, *_inner(level, start, stop), products[i])
        for i in range(_BANDS):
            add_statistics(tallies[i], textures[colour, i])
            count = band_powers[colour, i, 0]
            fit_weights(products[i], count * _ROUNDING_POWER[i // _ORIENTATIONS], weights[i])
        for i, level, family, start, stop in _sweep_bands(pyramid, colour):
            add_errors(family, *_inner(level, start, stop), weights[i], error_powers[colour, i])
    return np.concatenate([*moments(powers), textures], axis=-1).ravel()


def _inner(level: Level, start: int, stop: int) -> tuple[int, int]:
    return max(start, 1), min(stop, level.height - 1)


def _sweep_bands(pyramid: Pyramid, colour: int) -> Iterator[tuple[int, Level, Family, int, int]]:
    """Each band's number, level and family, with a range of rows whose neighbours are all ready."""
    shift = pyramid.filters.length // 2 - 1  # padding moves each level by this much
    done = [0] * len(STEPS)
    for _ in pyramid.sweep(colour):
        for depth, start in enumerate(done):
            fine, coarse = pyramid.levels[depth + 1 : depth + 3]
            whole = fine.ready == fine.height
            stop = fine.height if whole else min(fine.ready - 1, 2 * coarse.ready - shift)
            if stop > start:
                done[depth] = stop
                for orientation in range(_ORIENTATIONS):
                    family = fine.bands, coarse.bands, 1 + orientation, fine.width, shift
                    yield depth * _ORIENTATIONS + orientation, fine, family, start, stop


_MOMENTS = ("mean", "variance", "skewness", "kurtosis")
FEATURES = Features(
    compute,
    joined_names(
        "RGB",
        ("level1", "level2", "level3"),
        ("horizontal", "vertical", "diagonal"),
        (*_MOMENTS, *(f"error_{name}" for name in _MOMENTS), *STATISTICS),
    ),
)
