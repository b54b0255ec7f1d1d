"""Lay new content into a photo, as an editor's tools do."""

import numpy as np
from numpy.random import Generator

from forensics.kernels.opencv import cv2
from forensics.photos.edits.shapes import Edited, Window, between


def membrane(values: np.ndarray, known: np.ndarray) -> np.ndarray:
    """float32 `values`, with a smooth surface stretched across the part that is not `known`."""
    weights = known.astype(np.float32)
    return _filled(values * weights[..., None], weights)


def _filled(weighted: np.ndarray, weights: np.ndarray) -> np.ndarray:
    if max(weights.shape) <= 2:
        return np.zeros_like(weighted) + weighted.sum(axis=(0, 1)) / (weights.sum() + 1e-9)
    coarse = _filled(cv2.pyrDown(weighted), cv2.pyrDown(weights))
    around = cv2.pyrUp(coarse, dstsize=weights.shape[::-1])
    trust = np.minimum(1.5 * weights, 1)
    return weighted * (trust / (weights + 1e-9))[..., None] + around * (1 - trust)[..., None]


def healed(piece: np.ndarray, under: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    """The piece's texture, in the light and colour of its new surroundings."""
    return piece + membrane(under.astype(np.float32) - piece, ~chosen)


def colour_matched(piece: np.ndarray, under: np.ndarray, rng: Generator) -> np.ndarray:
    (mean, spread), (wanted, range_) = (np.squeeze(cv2.meanStdDev(each)) for each in (piece, under))
    strength = rng.uniform(0, 0.9)
    gain = np.clip((range_ + 5) / (spread + 5), 0.6, 1.6) ** strength
    offset = mean + strength * (wanted - mean) - gain * mean
    return piece * gain.astype(np.float32) + offset.astype(np.float32)


def any_feather(size: tuple[int, ...], rng: Generator) -> float:
    """The softness of an edge, in pixels: from a bare anti-aliased one to a soft brush."""
    return between(rng, 0.5, max(1.5, 0.025 * min(size[:2])))


def laid(
    pixels: np.ndarray, window: Window, piece: np.ndarray, chosen: np.ndarray, feather: float
) -> Edited:
    """`piece` and the bool `chosen` are the size of the window."""
    cover = chosen.astype(np.float32)
    cover = cv2.GaussianBlur(cover, (0, 0), feather) if feather else cover
    result, mask = pixels.copy(), np.zeros(pixels.shape[:2], bool)
    under = pixels[window].astype(np.float32)
    result[window] = np.clip(under + cover[..., None] * (piece - under) + 0.5, 0, 255)
    mask[window] = cover > 0.5
    return Edited(result, mask)
