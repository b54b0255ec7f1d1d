"""Bring a tile as near as possible to what the camera wrote."""

from typing import NamedTuple

import numpy as np

from forensics.features.traces.chroma import from_first_block
from forensics.features.traces.enlargement import FACTORS, find_recovery
from forensics.features.traces.gamma import find_gamma, undo_gamma
from forensics.jpeg.block_dct import BLOCK
from forensics.jpeg.grid import find_grid

_TO_YCBCR = np.array(
    [[0.299, 0.587, 0.114], [-0.168736, -0.331264, 0.5], [0.5, -0.418688, -0.081312]], np.float32
)
LEAST_GRID_STRENGTH = 6.0
_SMALLEST_SOURCE = 64
# Undoing an enlargement takes cubic time, so only the centre of a whole photo is read.
_LARGEST_SIDE = 512


class Restored(NamedTuple):
    planes: np.ndarray  # Y, Cb, Cr × H × W, float32, whole blocks from the JPEG grid's origin
    chroma: np.ndarray  # Cb and Cr alone, from the origin of their own, coarser grid
    grid_strength: float
    gamma: float
    enlargement: float


def restore(pixels: np.ndarray) -> Restored:
    """Undo gamma and enlargement, and crop to the JPEG grid."""
    top, left = (max(0, side - _LARGEST_SIDE) // 2 for side in pixels.shape[:2])
    pixels = np.ascontiguousarray(pixels[top:, left:][:_LARGEST_SIDE, :_LARGEST_SIDE])
    gamma = find_gamma(pixels)
    colours = undo_gamma(pixels, gamma)
    given = (_TO_YCBCR @ colours.reshape(-1, 3).T).reshape(3, *pixels.shape[:2])
    planes, grid, enlargement = given, find_grid(given[0]), 1.0
    for factor in FACTORS:
        if min(pixels.shape[:2]) < _SMALLEST_SOURCE * factor:
            continue
        if recovery := find_recovery(given[0], factor):
            down, across = recovery
            # Any blurred tile could be an enlargement; a clearer grid shows that it is one.
            found = find_grid(down @ given[0] @ across)
            if found.strength * factor > max(grid.strength * enlargement, LEAST_GRID_STRENGTH):
                planes, grid, enlargement = down @ given @ across, found, float(factor)
    planes = planes[:, grid.top :, grid.left :]
    height, width = (side - side % BLOCK for side in planes.shape[1:])
    planes = np.ascontiguousarray(planes[:, :height, :width])
    return Restored(planes, from_first_block(planes[1:]), grid.strength, gamma, enlargement)
