"""Remove something, and fill its place."""

import numpy as np
from numpy.random import Generator

from forensics.kernels.opencv import cv2
from forensics.photos.edits.blending import any_feather, healed, laid, membrane
from forensics.photos.edits.pasting import away_from
from forensics.photos.edits.shapes import Edited, Window, any_size, between, busy_window, selection

# Marching inpainting is slow, so a larger hole is filled on a reduced copy, as editors do.
_MOST_MARCHED = 40_000


def _target(pixels: np.ndarray, share: float, rng: Generator) -> tuple[Window, np.ndarray]:
    window = busy_window(pixels, any_size(pixels.shape, share, rng), rng)
    return window, selection(pixels[window], rng)


def smooth_fill(under: np.ndarray, hole: np.ndarray, rng: Generator) -> np.ndarray:
    if rng.random() < 0.3:
        return membrane(under, ~hole)
    factor = min(1, np.sqrt(_MOST_MARCHED / max(1, hole.sum())))
    small, gap = (
        cv2.resize(plane, None, fx=factor, fy=factor) for plane in (under, hole * np.uint8(255))
    )
    method = cv2.INPAINT_TELEA if rng.random() < 0.7 else cv2.INPAINT_NS
    return cv2.resize(cv2.inpaint(small, gap, 3, method), hole.shape[::-1])


def _grain(shape: tuple[int, ...], rng: Generator) -> np.ndarray:
    channels = 3 if rng.random() < 0.5 else 1
    return between(rng, 0.4, 3) * rng.standard_normal((*shape[:2], channels), np.float32)


def inpaint(pixels: np.ndarray, share: float, rng: Generator) -> Edited:
    """A hole filled smoothly from its rim, sometimes with grain added to hide that."""
    window, hole = _target(pixels, min(share, 0.12), rng)
    fill = smooth_fill(pixels[window], hole, rng)
    fill = fill + _grain(fill.shape, rng) if rng.random() < 0.25 else fill
    return laid(pixels, window, fill, hole, any_feather(hole.shape, rng) * (rng.random() < 0.5))


def heal(pixels: np.ndarray, share: float, rng: Generator) -> Edited:
    """A hole filled with texture from one or several other places, relit to suit."""
    window, hole = _target(pixels, min(share, 0.1), rng)
    under, size = pixels[window], (hole.shape[0], hole.shape[1])
    fill, left = under.astype(np.float32), hole
    for _ in range(rng.choice([1, 1, 2, 4])):
        places = [pixels[away_from(window, pixels.shape, size, rng)] for _ in range(6)]
        rim = ~hole[::4, ::4]
        best = min(places, key=lambda at: cv2.absdiff(at[::4, ::4], under[::4, ::4])[rim].sum())
        fill[left] = healed(best, fill, left)[left]
        patches = cv2.resize(rng.normal(size=(4, 4)), size[::-1], interpolation=cv2.INTER_CUBIC)
        left = hole & (patches > 0.2)
    return laid(pixels, window, fill, hole, any_feather(size, rng))


def regenerate(pixels: np.ndarray, share: float, rng: Generator) -> Edited:
    """What a generator leaves: plausible shapes with crisp edges, and none of the camera's detail.

    No generator is run. The content is bent a little, and redrawn from a reduced copy of itself.
    """
    window, hole = _target(pixels, share, rng)
    height, width = hole.shape
    down, across = np.indices(hole.shape, np.float32)
    bends = rng.normal(0, between(rng, 0.3, 8), (4, 4, 2)).astype(np.float32)
    flow = cv2.resize(bends, (width, height), interpolation=cv2.INTER_CUBIC)
    fill = cv2.remap(
        pixels[window], across + flow[..., 0], down + flow[..., 1], cv2.INTER_CUBIC, None,
        cv2.BORDER_REFLECT,
    )  # fmt: skip
    factor = between(rng, 0.45, 1)
    small = cv2.resize(fill, None, fx=factor, fy=factor, interpolation=cv2.INTER_AREA)
    fill = cv2.resize(small, (width, height), interpolation=cv2.INTER_LANCZOS4)
    for _ in range(rng.integers(3)):
        fill = cv2.bilateralFilter(fill, 5, between(rng, 8, 50), 2)
    fill = fill.astype(np.float32)
    fill += rng.uniform(0, 0.7) * (fill - cv2.GaussianBlur(fill, (0, 0), between(rng, 0.7, 2)))
    colour = fill - fill.mean(axis=2, keepdims=True)
    fill += rng.random() * (cv2.GaussianBlur(colour, (0, 0), between(rng, 0.5, 1.5)) - colour)
    fill += rng.normal(0, between(rng, 1, 12), 3).astype(np.float32)
    fill += 0.4 * _grain(fill.shape, rng) * (rng.random() < 0.5)
    return laid(pixels, window, fill, hole, any_feather(hole.shape, rng) * (rng.random() < 0.4))
