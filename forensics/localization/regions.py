"""Turn a map of evidence into a region, and move maps between resolutions."""

import numpy as np

from forensics.kernels.opencv import cv2

_LONGEST = 30_000  # OpenCV's warps index with 16 bits.


def strongest_region(
    evidence: np.ndarray, candidates: np.ndarray, enough: float = np.inf
) -> tuple[np.ndarray, float]:
    """The connected part of `candidates` that holds the most evidence, and how much it holds.

    Other parts are marked with it if they hold `enough`.
    """
    count, labels = cv2.connectedComponents(candidates.view(np.uint8))
    totals = np.bincount(labels[candidates], evidence[candidates], count)
    chosen = totals >= enough
    chosen[totals.argmax()] = True
    return chosen[labels] & candidates, float(totals.max())


def fill_holes(region: np.ndarray) -> np.ndarray:
    outlines, _ = cv2.findContours(region.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    return cv2.drawContours(np.zeros(region.shape, np.uint8), outlines, -1, 1, -1).view(bool)


def spanning(
    cells: np.ndarray, cell: int, shape: tuple[int, ...], origin: tuple[int, int] = (0, 0)
) -> np.ndarray:
    """A map of square cells that start at `origin`, extended to the edges of a photo of `shape`."""
    rows, columns = (max(1, 2 * side // cell) for side in shape[:2])
    down, across = shape[0] / rows / cell, shape[1] / columns / cell
    to_cells = np.array([
        [across, 0, (across - 1) / 2 - origin[1] / cell],
        [0, down, (down - 1) / 2 - origin[0] / cell],
    ])  # fmt: skip
    return cv2.warpAffine(
        cells.astype(np.float32),
        to_cells,
        (columns, rows),
        flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        borderMode=cv2.BORDER_REPLICATE,
    )


def square(radius: int) -> np.ndarray:
    """The footprint that grows or shrinks a region by `radius`."""
    return np.ones((2 * radius + 1,) * 2, np.uint8)


def blur(plane: np.ndarray, sigma: float) -> np.ndarray:
    side = 2 * int(2.5 * sigma + 0.5) + 1
    return cv2.GaussianBlur(plane, (side, side), sigma)


def resize(plane: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    method = cv2.INTER_AREA if shape[0] < plane.shape[0] else cv2.INTER_LINEAR
    return cv2.resize(plane, (shape[1], shape[0]), interpolation=method)


def _shape_within(shape: tuple[int, ...], most_pixels: int) -> tuple[int, int]:
    height, width = shape[:2]
    factor = int(np.ceil(max(np.sqrt(height * width / most_pixels), max(height, width) / _LONGEST)))
    return -(-height // factor), -(-width // factor)


def shrink_to(pixels: np.ndarray, most_pixels: int) -> np.ndarray:
    """The photo, reduced by a whole factor if it is larger than `most_pixels`."""
    shape = _shape_within(pixels.shape, most_pixels)
    return pixels if shape == pixels.shape[:2] else resize(pixels, shape)


def glance_at(pixels: np.ndarray, most_pixels: int) -> np.ndarray:
    """As `shrink_to`, a little less exactly and several times as fast."""
    return halved_to(pixels, _shape_within(pixels.shape, most_pixels))


def halved_to(plane: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """OpenCV is fast only at halving, and at interpolating."""
    while len(plane) > 1.9 * shape[0]:
        plane = cv2.resize(plane, None, fx=0.5, fy=0.5)
    return plane if plane.shape[:2] == shape else cv2.resize(plane, shape[::-1])
