"""Read a part of a picture as a photo, and lay what was found back on the whole."""

import dataclasses
import itertools
from collections.abc import Callable

import numpy as np

from forensics.kernels.opencv import cv2
from forensics.localization.reading import Reading

type Box = tuple[int, int, int, int]  # left, top, width and height
# A cue holds about 12 bytes for each pixel that it reads.
MOST_PIXELS = 26_000_000
_GRID = 64
_MOST_CELLS = 1_500_000


def within(pixels: np.ndarray, box: Box) -> np.ndarray:
    left, top, width, height = box
    return pixels[top : top + height, left : left + width]


def _laid(plane: np.ndarray, box: Box, shape: tuple[int, ...], outside: float) -> np.ndarray:
    left, top, width, height = box
    fineness = max(plane.shape[1] / width, 64 / min(shape[:2]))
    fineness = min(fineness, np.sqrt(_MOST_CELLS / (shape[0] * shape[1])))
    whole = np.full([round(side * fineness) for side in shape[:2]], outside, np.float32)
    part = whole[round(top * fineness) :, round(left * fineness) :]
    part = part[: max(1, round(height * fineness)), : max(1, round(width * fineness))]
    if part.size:
        part[:] = cv2.resize(plane, part.shape[::-1])
    return whole


def laid_back(reading: Reading, box: Box, shape: tuple[int, ...]) -> Reading:
    """A reading of the box, with maps that span a picture of `shape`."""
    if box == (0, 0, shape[1], shape[0]):
        return reading
    return dataclasses.replace(
        reading,
        region=_laid(reading.region, box, shape, 0),
        odds=_laid(reading.odds, box, shape, min(0, reading.odds.min())),
        twin=None if reading.twin is None else _laid(reading.twin, box, shape, 0),
    )


def in_windows(examine: Callable[[np.ndarray], Reading], pixels: np.ndarray) -> Reading:
    """A very large photo is read a window at a time. The strongest reading stands for them all."""
    height, width = pixels.shape[:2]
    if height * width <= MOST_PIXELS:
        return examine(np.ascontiguousarray(pixels))
    # The largest photos leave little memory beside themselves.
    most = MOST_PIXELS // 2 if height * width > 4 * MOST_PIXELS else MOST_PIXELS
    rows = max(1, round(height / np.sqrt(most)))
    columns = int(np.ceil(height * width / rows / most))
    tops, lefts = (
        [*(side * at // count // _GRID * _GRID for at in range(count)), side]
        for side, count in ((height, rows), (width, columns))
    )
    boxes = [
        (left, top, right - left, bottom - top)
        for top, bottom in itertools.pairwise(tops)
        for left, right in itertools.pairwise(lefts)
    ]
    found = ((examine(np.ascontiguousarray(within(pixels, box))), box) for box in boxes)
    best = max(found, key=lambda pair: (pair[0].applied, pair[0].strength))
    return laid_back(*best, pixels.shape)
