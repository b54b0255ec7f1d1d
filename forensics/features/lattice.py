"""What repeats every 16 pixels across a picture, in its fine detail and in that detail's size.

A sensor's focus pixels and colour mosaic lie on a lattice, and so do a codec's blocks. Their mark
is far fainter than the noise, but a scene has none, so it emerges when a frame is folded onto one
period. It belongs to the model, not to the device, and needs no JPEG grid.
"""

import numpy as np
from numpy import fft

from forensics.features.catalogue import Features, part_names
from forensics.jpeg.block_dct import BLOCK
from forensics.jpeg.grid import find_grid
from forensics.kernels.jit import kernel
from forensics.kernels.opencv import cv2
from forensics.photos.tiles import spread_tiles

PERIOD = 16
# The detail, then the size of its sum over pairs across, pairs down, squares, and diagonals.
SIGNALS = 5
_HALF = PERIOD // 2 + 1
_PATTERN = SIGNALS * PERIOD**2
SIZE = _PATTERN + 2 * _HALF**2 + 1
PARTS = {
    "pattern": slice(0, _PATTERN),
    "peaks": slice(_PATTERN, SIZE - 1),
    "area": slice(SIZE - 1, SIZE),
}
_SIDE, _MOST_REGIONS = 512, 48
# Folding at four periods leaves frequencies between the lattice's, which show the scene's level.
_SPACING = 4
FOLD = _SPACING * PERIOD
_BETWEEN = [(y, x) for y in (-2, -1, 1, 2) for x in (-2, -1, 1, 2) if (y + x) % 2]
_LAPLACIAN = np.array([[0, -1, 0], [-1, 4, -1], [0, -1, 0]], np.float32) / 4.5
_WINDOW, _ROUNDING = (9, 9), 0.25
_CLEAR_GRID = 10.0
# A peak of this power, over the scene's, counts as much as it does when squared.
_NOTABLE = 4.0


def compute(pixels: np.ndarray) -> np.ndarray:
    """The pattern of one period, the heights of its peaks, and the megapixels that were read."""
    regions = spread_tiles(_from_first_block(pixels), _SIDE, _MOST_REGIONS)
    peaks, floors = map(np.array, zip(*map(_peaks, regions), strict=True))
    together = (peaks / floors).sum(axis=0) / np.sqrt(len(regions))
    # A codec's peaks are a hundred times a sensor's, and would drown them.
    sizes = np.abs(together)
    pattern = fft.ifft2(together / (sizes + 1e-6) * np.log1p(sizes**2 / _NOTABLE)).real
    # Heights survive where lens correction or zoom makes the pattern drift between regions.
    heights = np.log(np.abs(peaks[:, 1:3]).mean(axis=0) / floors[:, 1:3].mean(axis=0) + 0.05)
    heights = (heights + np.roll(heights[..., ::-1], 1, axis=-1))[:, :_HALF, :_HALF] / 2
    heights[:, 0, 0] = 0
    area = len(regions) * len(regions[0]) ** 2 / 1e6
    return np.concatenate([pattern.ravel(), heights.ravel(), [area]])


def _from_first_block(pixels: np.ndarray) -> np.ndarray:
    """A crop's blocks can start anywhere."""
    if min(pixels.shape[:2]) < FOLD + BLOCK:
        return pixels
    grid = find_grid(cv2.cvtColor(spread_tiles(pixels, _SIDE, 1)[0], cv2.COLOR_RGB2GRAY))
    if grid.strength < _CLEAR_GRID:
        return pixels
    # Mirrored at the far edges, so that the shift costs no region.
    shifted = pixels[grid.top :, grid.left :]
    if min(shifted.shape[:2]) >= 2 * _SIDE:
        return shifted
    return np.pad(shifted, ((0, grid.top), (0, grid.left), (0, 0)), "symmetric")


def _peaks(region: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Signal × frequency × frequency: the spectrum on the lattice, and its size just beside it."""
    luma = cv2.cvtColor(region, cv2.COLOR_RGB2GRAY)
    detail = cv2.filter2D(luma, cv2.CV_32F, _LAPLACIAN)
    detail /= cv2.blur(np.abs(detail), _WINDOW) + np.float32(_ROUNDING)
    spectrum = fft.fft2(folded(cv2.copyMakeBorder(detail, 0, 1, 0, 1, cv2.BORDER_REFLECT_101)))
    spectrum[:, 0, 0] = 0
    sizes, on = np.abs(spectrum), np.arange(0, FOLD, _SPACING)
    beside = [sizes[:, on[:, None] + down, on + across] for down, across in _BETWEEN]
    return spectrum[:, ::_SPACING, ::_SPACING], np.mean(beside, axis=0) + 1e-3


@kernel(fastmath=True)
def folded(detail: np.ndarray) -> np.ndarray:
    """Signal × FOLD × FOLD: each signal summed over the repeats. `detail` has a spare edge."""
    sums = np.zeros((SIGNALS, FOLD, FOLD), np.float32)
    for y in range(len(detail) - 1):
        row = y % FOLD
        for left in range(0, detail.shape[1] - FOLD, FOLD):
            upper, lower = detail[y, left:], detail[y + 1, left:]
            for x in range(FOLD):
                here, right, below, beyond = upper[x], upper[x + 1], lower[x], lower[x + 1]
                sums[0, row, x] += here
                sums[1, row, x] += abs(here + right)
                sums[2, row, x] += abs(here + below)
                sums[3, row, x] += abs(here + right + below + beyond)
                sums[4, row, x] += abs(here + beyond) - abs(right + below)
    return sums


def poses(rows: np.ndarray) -> np.ndarray:
    """Pose × row × SIZE: rows as they would be after 0 to 3 quarter turns, then mirrored too."""
    found = [rows]
    for _ in range(3):
        found.append(_transposed(_mirrored(found[-1])))
    return np.array([*found, *map(_mirrored, found)])


def shifted(rows: np.ndarray, by: tuple[int, int]) -> np.ndarray:
    """Rows as they would be if the picture had been moved down and across."""
    patterns = np.roll(patterns_of(rows), by, axis=(-2, -1))
    return np.hstack([patterns.reshape(len(rows), _PATTERN), rows[:, _PATTERN:]])


def patterns_of(rows: np.ndarray) -> np.ndarray:
    """A view: ... × signal × PERIOD × PERIOD."""
    return rows[..., PARTS["pattern"]].reshape(*rows.shape[:-1], SIGNALS, PERIOD, PERIOD)


def _mirrored(rows: np.ndarray) -> np.ndarray:
    patterns = patterns_of(rows)[..., ::-1].copy()
    # These signals lie between a pixel and its right neighbour. The last also changes its sign.
    patterns[:, [1, 3, 4]] = np.roll(patterns[:, [1, 3, 4]], -1, axis=-1)
    patterns[:, 4] *= -1
    return np.hstack([patterns.reshape(len(rows), _PATTERN), rows[:, _PATTERN:]])


def _transposed(rows: np.ndarray) -> np.ndarray:
    patterns = patterns_of(rows)[:, [0, 2, 1, 3, 4]]
    peaks = rows[:, PARTS["peaks"]].reshape(-1, 2, _HALF, _HALF)[:, ::-1]
    turned = [part.swapaxes(2, 3).reshape(len(rows), -1) for part in (patterns, peaks)]
    return np.hstack([*turned, rows[:, PARTS["area"]]])


def long_blocks(rows: np.ndarray) -> np.ndarray:
    """For each row, how clearly block edges come every 16 pixels and not every 8, as HEVC's do."""
    peaks = rows[:, PARTS["peaks"]].reshape(-1, 2, _HALF, _HALF)
    return (peaks[:, :, 0, 1::2] + peaks[:, :, 1::2, 0]).mean(axis=(1, 2)) / 2


FEATURES = Features(compute, part_names(PARTS), parts=PARTS, uses_opencv=True)
