"""Choose the tiles of a photo."""

import itertools

import numpy as np

_CANDIDATES_PER_TILE = 4
_MOST_CLIPPED = 0.5
# Powers of the plastic number, the golden ratio's counterpart in two dimensions.
_IRRATIONAL_STEPS = 1.324717957244746 ** np.array([-1.0, -2.0])


def tile_origins(pixels: np.ndarray, side: int, most: int | None) -> list[tuple[int, int]]:
    """(top, left) of every whole tile or, given `most`, of unclipped ones spread over the photo."""
    height, width = pixels.shape[:2]
    origins = [
        (top, left)
        for top in range(0, height - side + 1, side)
        for left in range(0, width - side + 1, side)
    ]
    if most is None:
        return origins
    usable = (
        (top, left)
        for top, left in _scattered(origins, side)[: most * _CANDIDATES_PER_TILE]
        if _clipped_share(pixels[top : top + side : 8, left : left + side : 8]) < _MOST_CLIPPED
    )
    return sorted(itertools.islice(usable, most))


def _scattered(origins: list[tuple[int, int]], side: int) -> list[tuple[int, int]]:
    """An order whose every beginning covers the photo evenly; a fixed stride can hit one column."""
    ranks = np.reshape(origins, (-1, 2)) // side @ _IRRATIONAL_STEPS % 1
    return [origins[index] for index in np.argsort(-ranks)]


def _clipped_share(sample: np.ndarray) -> float:
    colours = np.ascontiguousarray(sample.transpose(2, 0, 1))  # A short last axis reduces slowly.
    return float(np.mean((colours.min(axis=0) >= 250) | (colours.max(axis=0) <= 1)))


def spread_tiles(pixels: np.ndarray, side: int, most: int) -> list[np.ndarray]:
    """At least one tile, for a feature set that pools its own. A small photo gets smaller tiles."""
    while side > min(pixels.shape[:2]):
        side //= 2
    origins = tile_origins(pixels, side, most) or [(0, 0)]
    return [pixels[top : top + side, left : left + side] for top, left in origins]
