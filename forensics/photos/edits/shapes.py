"""Where an edit goes, and the outline that a person would select there."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from forensics.kernels.opencv import cv2

_SELECTING_SIDE = 192  # An object is selected on a copy of about this size.
_SMALLEST = 24


class Edited(NamedTuple):
    pixels: np.ndarray
    mask: np.ndarray  # bool; true where the content was replaced


Window = tuple[slice, slice]


def between(rng: Generator, least: float, most: float) -> float:
    """Even on a logarithmic scale."""
    return float(np.exp(rng.uniform(np.log(least), np.log(most))))


def any_size(shape: tuple[int, ...], share: float, rng: Generator) -> tuple[int, int]:
    """The height and width of a window whose inscribed object covers about `share` of a photo."""
    side, stretch = np.sqrt(2.2 * share * shape[0] * shape[1]), between(rng, 0.65, 1.55)
    height, width = np.clip([side * stretch, side / stretch], _SMALLEST, shape[:2]).astype(int)
    return int(height), int(width)


def any_window(shape: tuple[int, ...], size: tuple[int, ...], rng: Generator) -> Window:
    top, left = (int(rng.integers(shape[axis] - size[axis] + 1)) for axis in (0, 1))
    return np.s_[top : top + size[0], left : left + size[1]]


def busy_window(pixels: np.ndarray, size: tuple[int, ...], rng: Generator) -> Window:
    """People cut out and remove things, not empty wall: the most varied of a few windows."""
    windows = [any_window(pixels.shape, size, rng) for _ in range(rng.integers(1, 6))]
    stride = max(1, min(size) // 16)
    return max(windows, key=lambda at: pixels[at][::stride, ::stride].std(axis=(0, 1)).sum())


def _lasso(size: tuple[int, ...], rng: Generator) -> np.ndarray:
    """A closed, wobbling outline that keeps clear of the window's border."""
    corners = int(rng.choice([4, 7, 12, 60, 60, 60]))
    angles = np.linspace(0, 2 * np.pi, corners, endpoint=False) + rng.choice(
        [np.pi / 4, rng.random()]
    )
    waves = np.arange(1, 6)[:, None]
    wobble = rng.normal(0, rng.uniform(0, 0.25), (5, 1)) / waves**0.7
    radii = np.exp((wobble * np.cos(waves * angles + rng.uniform(0, 7, (5, 1)))).sum(axis=0))
    points = np.column_stack([np.cos(angles), np.sin(angles)]) * radii[:, None]
    points = (0.5 + 0.44 * points / np.abs(points).max(axis=0)) * size[1::-1]
    return cv2.fillPoly(np.zeros(size[:2], np.uint8), [points.astype(np.int32)], 1)


def selection(window: np.ndarray, rng: Generator) -> np.ndarray:
    """A bool outline in a window: mostly along the edges of what is there, else by lasso."""
    if rng.random() < 0.3:
        return _lasso(window.shape, rng).view(bool)
    factor = min(1, _SELECTING_SIDE / max(window.shape[:2]))
    size = [max(_SMALLEST, round(side * factor)) for side in window.shape[1::-1]]
    small = cv2.resize(window, size, interpolation=cv2.INTER_AREA)
    rough = _lasso(small.shape, rng)
    depth = cv2.distanceTransform(rough, cv2.DIST_L1, 3)
    markers = np.select([rough == 0, depth > rng.uniform(0.4, 0.7) * depth.max()], [1, 2])
    chosen = cv2.watershed(cv2.blur(small, (3, 3)), markers.astype(np.int32)) == 2
    smooth = cv2.blur(chosen.astype(np.float32), (3, 3))
    return cv2.resize(smooth, window.shape[1::-1], interpolation=cv2.INTER_CUBIC) > 0.5
