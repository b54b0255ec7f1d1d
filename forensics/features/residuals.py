"""How far the fine detail of a photo's most unusual patch departs from the rest of the photo.

A JPEG save empties the fine frequencies of its blocks, those of colour above all. A piece pasted
afterwards, and the cut around it, fill them again. Each patch is compared with its own photo, as
statistics of a whole photo mostly describe the encoder that saved it.
"""

import numpy as np

from forensics.kernels.block_dct import BLOCK, block_dct
from forensics.kernels.opencv import cv2
from forensics.localization.regions import resize, shrink_to

VERSION = 1
CELL = 2 * BLOCK  # The side of a block of subsampled colour.
# Rings of DCT frequencies, by the sum of the two indices. The block's mean is in none.
RING_STARTS = (1, 2, 4, 6)
# What rounding the pixels adds to a coefficient, and the detail that counts as hardly any.
ROUNDING, FAINT = 1.5, 4.0
_RING_OF = np.digitize(np.indices((BLOCK, BLOCK)).sum(axis=0).ravel(), RING_STARTS)
_RINGS = np.eye(len(RING_STARTS) + 1, dtype=np.float32)[_RING_OF, 1:]
_PLANES = 3  # Luma, colour, and colour at half size.
_MAPS = _PLANES * len(RING_STARTS)
_WINDOWS = (1, 3)
_MOST_CELLS = 1500
_STRIP = 32 * CELL
SIZE = _MAPS * (1 + 3 * len(_WINDOWS))


def compute(pixels: np.ndarray) -> np.ndarray:
    """The usual detail of each plane and ring, then how far patches rise above what is usual."""
    height, width = (side // CELL * CELL for side in pixels.shape[:2])
    # In strips, as a large photo is too big as floats.
    strips = (pixels[:height, :width][top : top + _STRIP] for top in range(0, height, _STRIP))
    cells = np.concatenate([cell_detail(strip) for strip in strips])
    # A patch is a share of the photo, or a large photo would have more patches to peak by chance.
    cells = np.dstack([shrink_to(one_map, _MOST_CELLS) for one_map in cv2.split(cells)])
    on_grid, off_grid = np.split(cells, 2, axis=2)
    surplus = _unexplained(on_grid, off_grid)
    peaks = [_peak(maps, window) for maps in (on_grid, surplus, -surplus) for window in _WINDOWS]
    return np.concatenate([np.median(off_grid, axis=(0, 1)), *peaks])


def cell_detail(pixels: np.ndarray) -> np.ndarray:
    """Cell row × cell column × map: log detail by plane and ring, on the JPEG grid, then off it."""
    cells = tuple(side // CELL for side in pixels.shape[:2])
    luma, *colour = cv2.split(cv2.cvtColor(pixels.astype(np.float32), cv2.COLOR_RGB2YCrCb))
    halved = [resize(plane, (len(luma) // 2, luma.shape[1] // 2)) for plane in colour]
    maps = [
        resize(np.log(FAINT + sum(map(measure, planes))), cells)
        for measure in (_detail, _detail_off_grid)
        for planes in ([luma], colour, halved)
    ]
    return np.dstack(maps)


def _detail(plane: np.ndarray) -> np.ndarray:
    sizes = np.abs(block_dct(plane))
    return np.maximum(sizes - ROUNDING, 0).reshape(*sizes.shape[:2], -1) @ _RINGS


def _detail_off_grid(plane: np.ndarray) -> np.ndarray:
    """For each block, the mean detail of the four windows that are centred on its corners."""
    corners = _detail(np.pad(plane, BLOCK // 2, mode="reflect"))
    return (corners[:-1, :-1] + corners[:-1, 1:] + corners[1:, :-1] + corners[1:, 1:]) / 4


def _unexplained(on_grid: np.ndarray, off_grid: np.ndarray) -> np.ndarray:
    """What is left of the detail on the grid once the scene, seen off it, is regressed out."""
    detail, scene = (
        (maps - maps.mean(axis=(0, 1))).reshape(-1, _PLANES, len(RING_STARTS)).swapaxes(0, 1)
        for maps in (on_grid, off_grid)
    )
    ridge = 1e-3 * scene.shape[1] * np.eye(len(RING_STARTS), dtype=np.float32)
    slopes = np.linalg.solve(scene.mT @ scene + ridge, scene.mT @ detail)
    return (detail - scene @ slopes).swapaxes(0, 1).reshape(on_grid.shape)


def _peak(maps: np.ndarray, window: int) -> np.ndarray:
    pooled = cv2.blur(np.ascontiguousarray(maps), (window, window))
    return pooled.max(axis=(0, 1)) - np.median(pooled, axis=(0, 1))
