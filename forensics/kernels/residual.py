"""What hard thresholding of its wavelet details removes from a photo: its noise."""

from collections.abc import Iterator

import numpy as np

from forensics.kernels.jit import kernel
from forensics.kernels.lanes import load, store
from forensics.kernels.pyramid import DEPTH, Pyramid
from forensics.kernels.transform import (
    APPROXIMATION,
    DIAGONAL,
    HORIZONTAL,
    RUN,
    VERTICAL,
    synthesise,
)


def sweep_noise(pyramid: Pyramid, colour: int, threshold: float) -> Iterator[range]:
    """Yield each range of rows once it has taken the photo's place in `pyramid.levels[0]`.

    The transform is linear, so the photo minus what the large details and the approximation rebuild
    is what the small details rebuild. That needs no subtraction of nearly equal numbers.
    """
    levels, filters = pyramid.levels, pyramid.filters
    thresholded, rebuilt_pairs = [0] * len(levels), [0] * len(levels)
    for _ in pyramid.sweep(colour):
        usable = levels[DEPTH].ready
        for depth in range(DEPTH, 0, -1):
            fine, coarse = levels[depth - 1], levels[depth]
            _keep_small(
                coarse.bands, coarse.width, thresholded[depth], usable, threshold, depth == DEPTH
            )
            start, stop = rebuilt_pairs[depth], max(usable - filters.length // 2 + 1, 0)
            synthesise(
                coarse.bands, fine.bands, fine.width, start, stop, filters.length, filters.synthesis
            )
            thresholded[depth], rebuilt_pairs[depth] = usable, stop
            usable = min(2 * stop, fine.height)
        yield range(2 * start, usable)


@kernel
def _keep_small(
    bands: np.ndarray, width: int, start: int, stop: int, threshold: float, coarsest: bool
) -> None:
    """Zero the details that reach the threshold and, at the coarsest level, the approximation."""
    for y in range(start, stop):
        slot = y % bands.shape[1]
        if coarsest:
            bands[APPROXIMATION, slot] = 0
        for band in (HORIZONTAL, VERTICAL, DIAGONAL):
            for x in range(0, width, RUN):
                detail = load(bands, (band, slot, x), RUN)
                store(bands, (band, slot, x), detail * (abs(detail) < threshold))
