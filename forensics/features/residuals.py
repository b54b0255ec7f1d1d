"""How far the fine detail of a photo's most unusual patch departs from the rest of the photo.

A JPEG save empties the fine frequencies of its blocks, those of colour above all. A piece pasted
afterwards, and the cut around it, fill them again. Each patch is compared with its own photo, as
fine statistics of a whole photo mostly describe the encoder that saved it.
"""

import numpy as np

from forensics.features.catalogue import Features, joined_names
from forensics.jpeg.block_dct import BLOCK, block_dct
from forensics.kernels.opencv import cv2
from forensics.localization.regions import resize, shrink_to

CELL = 2 * BLOCK  # The side of a block of subsampled colour.
# Rings of DCT frequencies, by the sum of the two indices. Coarser ones are the scene itself.
RING_STARTS = (2, 4, 6)
# What rounding the pixels adds to a coefficient, and the detail that counts as hardly any.
ROUNDING, FAINT = 1.5, 4.0
_RING_OF = np.digitize(np.indices((BLOCK, BLOCK)).sum(axis=0).ravel(), RING_STARTS)
_RINGS = np.eye(len(RING_STARTS) + 1, dtype=np.float32)[_RING_OF, 1:]
_WINDOWS = (1, 3)
_MOST_CELLS = 1500
_STRIP = 32 * CELL


def compute(pixels: np.ndarray) -> np.ndarray:
    """For each ring of luma and then of colour: the detail's mean, its spread and its peaks."""
    height, width = (side // CELL * CELL for side in pixels.shape[:2])
    # In strips, as a large photo is too big as floats.
    strips = (pixels[:height, :width][top : top + _STRIP] for top in range(0, height, _STRIP))
    cells = np.concatenate([cell_detail(strip) for strip in strips])
    return np.concatenate([_describe(detail) for detail in cv2.split(cells)])


def cell_detail(pixels: np.ndarray) -> np.ndarray:
    """Cell row × cell column × ring of luma, then of colour: the log of the detail in it."""
    luma, red, blue = map(
        _block_detail, cv2.split(cv2.cvtColor(pixels.astype(np.float32), cv2.COLOR_RGB2YCrCb))
    )
    cells = tuple(side // CELL for side in pixels.shape[:2])
    return np.dstack([resize(np.log(FAINT + detail), cells) for detail in (luma, red + blue)])


def _block_detail(plane: np.ndarray) -> np.ndarray:
    sizes = np.abs(block_dct(plane))
    return np.maximum(sizes - ROUNDING, 0).reshape(*sizes.shape[:2], -1) @ _RINGS


def _describe(detail: np.ndarray) -> list[float]:
    # A patch is a share of the photo, or a large photo would have more patches to peak by chance.
    patches = shrink_to(detail, _MOST_CELLS)
    pooled = (cv2.blur(patches, (window, window)) for window in _WINDOWS)
    return [detail.mean(), detail.std(), *(each.max() - np.median(each) for each in pooled)]


_NAMES = joined_names(
    ("luma", "colour"),
    [f"ring{start}" for start in RING_STARTS],
    ("mean", "spread", *(f"peak{window}" for window in _WINDOWS)),
)
FEATURES = Features(compute, _NAMES, uses_opencv=True)
