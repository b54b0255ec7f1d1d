"""Add something: from another photo, or from elsewhere in the same one."""

import numpy as np
from numpy.random import Generator

from forensics.kernels.opencv import cv2
from forensics.photos.edits.blending import any_feather, colour_matched, healed, laid
from forensics.photos.edits.shapes import (
    Edited,
    Window,
    any_size,
    any_window,
    between,
    busy_window,
    selection,
)

_SMOOTHINGS = (cv2.INTER_LINEAR, cv2.INTER_CUBIC, cv2.INTER_CUBIC, cv2.INTER_LANCZOS4)


def _cut(
    photo: np.ndarray, size: tuple[int, int], scale: float, degrees: float, rng: Generator
) -> tuple[np.ndarray, Window]:
    """A piece of `size`, scaled and turned from a window of the photo, and that window."""
    scale = max(scale, *np.divide(size, photo.shape[:2]))
    window = busy_window(photo, tuple(int(side / scale) for side in size), rng)
    smoothing = int(rng.choice(_SMOOTHINGS))
    shrinks = scale < 1 and rng.random() < 0.7
    piece = cv2.resize(
        photo[window], size[::-1], interpolation=cv2.INTER_AREA if shrinks else smoothing
    )
    if degrees:
        turn = cv2.getRotationMatrix2D((size[1] / 2, size[0] / 2), degrees, 1)
        piece = cv2.warpAffine(piece, turn, size[::-1], None, smoothing, cv2.BORDER_REPLICATE)
    return piece, window


def paste(pixels: np.ndarray, share: float, rng: Generator, donor: np.ndarray) -> Edited:
    """An object from the donor: scaled, turned, matched in colour and feathered."""
    size = any_size(pixels.shape, share, rng)
    scale = between(rng, 0.45, 2) if rng.random() < 0.8 else 1
    piece, _ = _cut(donor, size, scale, rng.uniform(-20, 20) * (rng.random() < 0.3), rng)
    chosen, window = selection(piece, rng), any_window(pixels.shape, size, rng)
    if rng.random() < 0.1:
        piece = healed(piece, pixels[window], chosen)
    elif rng.random() < 0.7:
        piece = colour_matched(piece, pixels[window], rng)
    return laid(pixels, window, piece, chosen, any_feather(size, rng) * (rng.random() < 0.85))


def away_from(
    source: Window, shape: tuple[int, ...], size: tuple[int, int], rng: Generator
) -> Window:
    """A window that overlaps `source` as little as one of a few can."""

    def overlap(window: Window) -> int:
        spans = zip(window, source, strict=True)
        return np.prod([max(0, min(a.stop, b.stop) - max(a.start, b.start)) for a, b in spans])

    return min((any_window(shape, size, rng) for _ in range(12)), key=overlap)


def clone(pixels: np.ndarray, share: float, rng: Generator) -> Edited:
    """A copy of another part: as it is in half of all cases, else scaled, turned or mirrored."""
    size = any_size(pixels.shape, min(share, 0.1), rng)
    scaled, turned, mirrored = (rng.random(3) < (0.7, 0.5, 0.2)) & (rng.random() < 0.5)
    scale, degrees = between(rng, 0.7, 1.4) ** scaled, rng.normal(0, 30) * turned
    piece, source = _cut(pixels, size, scale, degrees, rng)
    piece = cv2.flip(piece, 1) if mirrored else piece
    lit = piece * np.float32(between(rng, 0.85, 1.15) ** (rng.random() < 0.25))
    window = away_from(source, pixels.shape, size, rng)
    feather = any_feather(size, rng) * (rng.random() < 0.85)
    return laid(pixels, window, lit, selection(piece, rng), feather)
