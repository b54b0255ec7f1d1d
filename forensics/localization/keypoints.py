"""Blobs of a plane, described so that a turned, scaled or mirrored copy looks the same."""

from typing import NamedTuple

import numpy as np

from forensics.kernels.opencv import cv2
from forensics.localization.regions import blur

RADII = np.array([1.5, 3.2, 5.0, 7.0], np.float32)
HARMONICS = 5
_ANGLES = np.linspace(0, 2 * np.pi, 16, endpoint=False)
# Angles count from the vertical, so a left-right mirror conjugates each harmonic.
_RING_X = np.outer(RADII, np.sin(_ANGLES)).astype(np.float32).ravel()
_RING_Y = np.outer(RADII, -np.cos(_ANGLES)).astype(np.float32).ravel()
_WAVES = np.exp(-1j * np.outer(_ANGLES, np.arange(HARMONICS))).astype(np.complex64)
_WAVES[:, 0] /= np.sqrt(2)
# Samples to the real and imaginary parts of each ring's harmonics. An outer ring weighs more.
_HARMONIC_WEIGHTS = np.kron(np.diag(np.sqrt(RADII)), _WAVES.view(np.float32))


class Keypoints(NamedTuple):
    places: np.ndarray  # x + iy, in the full plane's pixels
    frames: np.ndarray  # size × exp(i × direction)
    rings: np.ndarray  # keypoint × radius × angular harmonic, of unit length

    def first(self, count: int) -> "Keypoints":
        return Keypoints(*(values[:count] for values in self))

    def turned(self) -> "Keypoints":
        """Each described along its own dominant direction instead of upright."""
        pointer = self.rings[:, :, 1] @ RADII + 1e-9
        turn = (pointer / np.abs(pointer)).conj()
        undo = np.vander(turn, HARMONICS, increasing=True)[:, None].astype(np.complex64)
        return Keypoints(self.places, self.frames * turn, self.rings * undo)


def find_keypoints(luma: np.ndarray, count: int, size: float = 1.0) -> Keypoints:
    """The `count` most distinct blobs, best first, in `luma` reduced by `size`."""
    smooth = blur(luma, 1.1 * size)
    if size != 1:
        smooth = cv2.resize(smooth, None, fx=1 / size, fy=1 / size)
    xx, yy, xy = (cv2.Sobel(smooth, -1, *order) for order in ((2, 0), (0, 2), (1, 1)))
    blobness = blur(xx * yy - xy * xy, 0.8)
    peaks = (blobness == cv2.dilate(blobness, np.ones((5, 5), np.uint8))) & (blobness > 0.2)
    y, x = np.divmod(np.flatnonzero(peaks), peaks.shape[1])
    inner = (np.minimum(x, y) > 3) & (x < peaks.shape[1] - 4) & (y < peaks.shape[0] - 4)
    y, x = y[inner], x[inner]
    # Judged against the surroundings, so that faint textures get their share.
    surroundings = cv2.blur(np.abs(blobness[::2, ::2]), (15, 15))[y // 2, x // 2]
    best = np.argsort(-blobness[y, x] / (surroundings + 1) ** 0.8)[:count]
    y, x = y[best], x[best]
    peak = blobness[y, x]
    exact_x = x + _vertex(blobness[y, x - 1], peak, blobness[y, x + 1])
    exact_y = y + _vertex(blobness[y - 1, x], peak, blobness[y + 1, x])
    places = (exact_x + 0.5 + 1j * (exact_y + 0.5)) * size - (0.5 + 0.5j)
    rings = _describe(smooth - cv2.blur(smooth, (9, 9)), exact_x, exact_y)
    return Keypoints(places.astype(np.complex64), np.full(len(x), size, np.complex64), rings)


def _vertex(before: np.ndarray, peak: np.ndarray, after: np.ndarray) -> np.ndarray:
    """Where a parabola through three samples peaks, from the middle one."""
    return (after - before) / (2 * (2 * peak - before - after) + 1e-6)


def _describe(detail: np.ndarray, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    if not len(x):
        return np.zeros((0, len(RADII), HARMONICS), np.complex64)
    across, down = x.astype(np.float32)[:, None] + _RING_X, y.astype(np.float32)[:, None] + _RING_Y
    samples = cv2.remap(detail, across, down, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)
    parts = samples @ _HARMONIC_WEIGHTS
    parts /= np.sqrt(np.einsum("ij,ij->i", parts, parts))[:, None] + 1e-6
    return parts.view(np.complex64).reshape(len(x), len(RADII), HARMONICS)
