"""Choose the tiles of a photo."""

import numpy as np

_CANDIDATES_PER_TILE = 4
_MOST_CLIPPED = 0.5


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
    usable = [
        (top, left)
        for top, left in _spread(origins, most * _CANDIDATES_PER_TILE)
        if _clipped_share(pixels[top : top + side : 8, left : left + side : 8]) < _MOST_CLIPPED
    ]
    return _spread(usable, most)


def _spread(origins: list[tuple[int, int]], most: int) -> list[tuple[int, int]]:
    if len(origins) <= most:
        return origins
    return [origins[(2 * step + 1) * len(origins) // (2 * most)] for step in range(most)]


def _clipped_share(sample: np.ndarray) -> float:
    return float(np.mean((sample.min(axis=2) >= 250) | (sample.max(axis=2) <= 5)))
