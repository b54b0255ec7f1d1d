"""Noise: a region whose fine residuals come from another camera or another processing chain."""

import numpy as np

from forensics.kernels.cooccurrence import cell_cooccurrences
from forensics.kernels.opencv import cv2
from forensics.localization.reading import Reading
from forensics.localization.regions import fill_holes, resize, spanning, strongest_region

MEASURES = ("separation", "coherence")
_MOST_CELLS = 6000
_FEWEST_CELLS = 64
_AMPLE_CELLS = 1500
_COMPONENTS = 10
_STARTS = 2
_ROUNDS = 6
_TOO_LITTLE = "too little of the photo has noise to compare"


def examine(pixels: np.ndarray) -> Reading:
    cell = 16 * int(np.ceil(np.sqrt(pixels.shape[0] * pixels.shape[1] / _MOST_CELLS) / 16))
    shares = cell_cooccurrences(pixels, cell)
    rows, columns = shares.shape[:2]
    if not rows * columns:
        return Reading(obstacle=_TOO_LITTLE)
    brightness, texture = _content(pixels[: rows * cell, : columns * cell], (rows, columns))
    # Cells that are black, burnt out or perfectly flat hold no noise to compare.
    usable = (brightness > 6) & (brightness < 249) & (shares[..., 0] < 0.98)
    if usable.sum() < _FEWEST_CELLS:
        return Reading(obstacle=_TOO_LITTLE)
    window = (3, 3) if rows * columns < 1000 else (5, 5)
    unexplained = np.zeros_like(shares)
    unexplained[usable] = _less_content(
        np.sqrt(shares[usable]), brightness[usable], texture[usable]
    )
    pooled = cv2.blur(unexplained, window)[usable]
    points = _principal_components(
        pooled / cv2.blur(usable.astype(np.float32), window)[usable, None]
    )
    odds = np.zeros((rows, columns), np.float32)
    odds[usable] = _split(points)
    region, _ = strongest_region(np.minimum(odds, 5), odds > 0)
    inside = region[usable]
    if not 4 <= inside.sum() <= len(inside) - 4:
        return Reading()
    separation = _separation(points[inside], points[~inside])
    coherence = region.sum() / (odds > 0).sum()
    measures = {"separation": separation, "coherence": coherence}
    return Reading(
        # Few cells split well by chance.
        float((separation * coherence) ** 2 * min(1, len(inside) / _AMPLE_CELLS)),
        measures,
        spanning(fill_holes(region), cell, pixels.shape),
        spanning(np.clip(odds / 4, -4, 4), cell, pixels.shape),
        slack=cell * window[0] // 2,
        claim="has fine noise unlike that of the rest of the photo",
    )


def _content(pixels: np.ndarray, shape: tuple[int, int]) -> tuple[np.ndarray, np.ndarray]:
    """Each cell's brightness, and its texture at a scale too coarse to hold noise."""
    coarse = resize(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), (4 * shape[0], 4 * shape[1]))
    texture = np.log1p(np.abs(cv2.Laplacian(coarse, cv2.CV_32F)))
    return resize(coarse.astype(np.float32), shape), resize(texture, shape)


def _less_content(shares: np.ndarray, brightness: np.ndarray, texture: np.ndarray) -> np.ndarray:
    """Regress out what the scene explains, or the split would be sky against ground."""
    light = np.log(brightness + 10)
    terms = [np.ones_like(light), light, texture, light**2, texture**2, light * texture]
    basis, _ = np.linalg.qr(np.column_stack(terms))
    return shares - basis @ (basis.T @ shares)


def _principal_components(points: np.ndarray) -> np.ndarray:
    centred = points - points.mean(axis=0)
    variances, axes = np.linalg.eigh(centred.T @ centred / len(points))
    whitening = axes[:, ::-1] / np.sqrt(np.abs(variances[::-1]) + 1e-8)
    return centred @ whitening[:, :_COMPONENTS]


def _split(points: np.ndarray) -> np.ndarray:
    """Fit two Gaussians by EM from several starts. Returns the log odds of the smaller one."""
    membership = (points[:, :_STARTS].T > 0).astype(np.float32)
    ridge = 0.01 * np.eye(_COMPONENTS, dtype=np.float32)
    for _ in range(_ROUNDS):
        weights = np.stack([membership, 1 - membership])[..., None] + 1e-6
        sizes = weights.sum(axis=2, keepdims=True)
        centred = points - weights.swapaxes(2, 3) @ points / sizes
        covariances = (centred * weights).swapaxes(2, 3) @ centred / sizes + ridge
        distances = np.einsum("...k,...k", centred @ np.linalg.inv(covariances), centred)
        volumes = np.linalg.slogdet(covariances)[1][..., None]
        densities = np.log(sizes[..., 0]) - (distances + volumes) / 2
        odds = densities[0] - densities[1]
        membership = (1 + np.tanh(odds / 2)) / 2
    best = odds[np.logaddexp(*densities).sum(axis=1).argmax()]
    return best if (best > 0).mean() < 0.5 else -best


def _separation(inside: np.ndarray, outside: np.ndarray) -> float:
    """The distance between two populations, in their own standard deviations."""
    gap = inside.mean(axis=0) - outside.mean(axis=0)
    spread = (np.cov(inside.T) + np.cov(outside.T)) / 2 + 0.001 * np.eye(len(gap))
    return float(np.sqrt(gap @ np.linalg.solve(spread, gap)))
