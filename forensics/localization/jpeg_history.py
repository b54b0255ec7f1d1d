"""JPEG history: a region that lacks an earlier quantisation which the rest of the photo has."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from forensics.jpeg.block_dct import BLOCK, block_dct
from forensics.jpeg.earlier_tables import (
    CEILING,
    CONTEXTS,
    FREQUENCIES,
    STANDARD_TABLES,
    Fits,
    fit_steps,
)
from forensics.jpeg.grid import find_grid
from forensics.kernels.jit import kernel
from forensics.kernels.opencv import cv2
from forensics.localization.reading import Reading, to_luma
from forensics.localization.regions import blur, fill_holes, spanning, square, strongest_region

MEASURES = ("contrast", "host_fit", "elsewhere")
_SAVES = 3
_LARGEST_PASTE = 0.6
_BAND = 4 * BLOCK  # Small enough to stay in the cache.
_GRID_SAMPLE = 768  # The side of the patch in which the grid is sought.


class _Suspect(NamedTuple):
    """Blocks that do not bear out one save, and each block's log odds against that save."""

    strength: float
    region: np.ndarray
    odds: np.ndarray


def _neighbour_weights() -> np.ndarray:
    """Frequency × frequency: the mean of nearby frequencies, without itself or the block's mean."""
    where = np.indices((BLOCK, BLOCK)).reshape(2, -1)
    distance = np.abs(where[:, :, None] - where[:, None]).sum(axis=0)
    weights = np.where(distance, 0.4**distance, 0)
    weights[0] = 0
    return (weights / weights.sum(axis=0)).astype(np.float32)


_NEIGHBOURS = _neighbour_weights()


def examine(pixels: np.ndarray) -> Reading:
    top, left = _grid_origin(pixels)
    magnitudes, contexts = _coefficients(pixels[top:, left:])
    is_busy = cv2.inRange(magnitudes.reshape(-1, FREQUENCIES), 3, CEILING - 1)
    busy = (
        cv2.reduce(is_busy, 1, cv2.REDUCE_SUM, dtype=cv2.CV_32S).reshape(contexts.shape[:2]) // 255
    )
    suspects = [_suspect(magnitudes, contexts, odds, busy) for odds in _saves(magnitudes, contexts)]
    if not suspects:
        return Reading(obstacle="no JPEG save shows in the pixels")
    suspects = [suspect for suspect in suspects if suspect.strength and not suspect.region.all()]
    if not suspects:
        return Reading()
    strength, region, odds = max(suspects, key=lambda suspect: suspect.strength)
    measures = {
        "contrast": odds[region].mean(),
        "host_fit": -odds[~region].mean(),
        "elsewhere": np.maximum(odds[~region], 0).mean(),
    }
    claim = "lacks the marks of a JPEG save that the rest of the photo went through"
    if region.mean() > _LARGEST_PASTE:
        region, odds = strongest_region(-odds, ~region)[0], -odds
        claim = "bears the marks of a JPEG save that the rest of the photo lacks"
    return Reading(
        strength,
        measures,
        spanning(fill_holes(region), BLOCK, pixels.shape, (top, left)),
        spanning(odds, BLOCK, pixels.shape, (top, left)),
        slack=BLOCK,
        claim=claim,
    )


def _grid_origin(pixels: np.ndarray) -> tuple[int, int]:
    top, left = (max(0, side - _GRID_SAMPLE) // 2 // BLOCK * BLOCK for side in pixels.shape[:2])
    grid = find_grid(to_luma(pixels[top:, left:][:_GRID_SAMPLE, :_GRID_SAMPLE]))
    return (grid.top, grid.left) if grid.strength > 5 else (0, 0)


def _coefficients(pixels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Row × column × frequency: each magnitude, and how lively its neighbouring frequencies are."""
    shape = (len(pixels) // BLOCK, pixels.shape[1] // BLOCK, FREQUENCIES)
    magnitudes, contexts = np.empty(shape, np.uint8), np.empty(shape, np.uint8)
    for top in range(0, len(pixels) - BLOCK + 1, _BAND):
        band = np.ascontiguousarray(pixels[top : top + _BAND])
        sizes = np.abs(block_dct(to_luma(band)))
        rows, columns = sizes.shape[:2]
        sizes = sizes.reshape(-1, FREQUENCIES)
        # Clipping at black or white knocks a block off every lattice.
        in_range = cv2.inRange(band[: rows * BLOCK, : columns * BLOCK], (1,) * 3, (254,) * 3)
        unclipped = cv2.resize(in_range, (columns, rows), interpolation=cv2.INTER_AREA).ravel()
        liveliness = sizes @ _NEIGHBOURS
        np.log2(np.maximum(liveliness, 0.5, out=liveliness), out=liveliness)
        own = (each[top // BLOCK :].reshape(-1, FREQUENCIES) for each in (magnitudes, contexts))
        _as_bytes(sizes, liveliness, unclipped, *own)
    return magnitudes, contexts


@kernel
def _as_bytes(
    sizes: np.ndarray,
    liveliness: np.ndarray,
    unclipped: np.ndarray,
    magnitudes: np.ndarray,
    contexts: np.ndarray,
) -> None:
    ceiling, liveliest = np.float32(CEILING), np.float32(CONTEXTS - 1)
    for block in range(len(sizes)):
        shift = np.int32(CONTEXTS * (unclipped[block] < 248))
        least = np.float32(CEILING * (unclipped[block] < 100))
        for at in range(sizes.shape[1]):
            context = liveliness[block, at] * np.float32(1.15) + np.float32(1)
            contexts[block, at] = np.int32(min(max(context, np.float32(0)), liveliest)) + shift
            magnitudes[block, at] = np.int32(
                min(max(sizes[block, at] + np.float32(0.5), least), ceiling)
            )
        magnitudes[block, 0] = CEILING


def _saves(magnitudes: np.ndarray, contexts: np.ndarray) -> Iterator[np.ndarray]:
    """Peel off saves from the last to the first. Yields each coefficient's odds against each."""
    flat_counts = np.zeros((FREQUENCIES, 2 * CONTEXTS, CEILING + 1), np.float32)
    _count(magnitudes, contexts, flat_counts)
    counts = flat_counts.reshape(FREQUENCIES, 2, CONTEXTS, -1)
    blocks = float(counts[1, ..., :CEILING].sum())
    later = np.ones(FREQUENCIES, np.int64)
    for depth in range(_SAVES):
        fits = fit_steps(counts, later)
        # Faint noise alone can pass for a coarse step that zeroed everything.
        if not depth and fits.periodic_gain() < 0.5 * blocks:
            return
        free = fits.gains.argmax(axis=1) + 1
        free[fits.gain(free) < (8 if depth else 3) + 0.01 * blocks] = 1
        earlier = _pooled_steps(fits, free, blocks) if depth else free
        if fits.gain(earlier).sum() < 10:
            return
        odds = fits.surprise(earlier).reshape(flat_counts.shape)
        if not depth:
            # A change of tone stretches the lattice, but leaves its first gap empty.
            in_gap = np.arange(CEILING + 1) < 0.75 * earlier[:, None, None]
            odds = np.where(in_gap, odds, np.minimum(odds, 0))
            free = np.where(free > 1, fits.shared_steps(counts), 1)
        yield odds
        if not (free > later).any():
            return
        later = np.maximum(later, free)


def _pooled_steps(fits: Fits, free: np.ndarray, blocks: float) -> np.ndarray:
    """Under a later save a step is faint by itself; a standard table pools them all."""
    standard = STANDARD_TABLES[fits.gain(STANDARD_TABLES).sum(axis=1).argmax()]
    if fits.gain(standard).sum() < 0.25 * fits.gain(free).sum():
        return free
    # Where the whole photo contradicts the table, a save between the two has interfered.
    steps = np.where(fits.gain(standard) < -0.07 * blocks, 1, standard)
    return np.where((free > 1) & (fits.gain(free) - fits.gain(steps) > 0.05 * blocks), free, steps)


def _suspect(
    magnitudes: np.ndarray, contexts: np.ndarray, odds: np.ndarray, busy: np.ndarray
) -> _Suspect:
    against, in_favour = (np.zeros(magnitudes.shape[:2], np.float32) for _ in range(2))
    _add_up(magnitudes, contexts, np.maximum(odds, 0), against)
    _add_up(magnitudes, contexts, np.maximum(-odds, 0), in_favour)
    # Clipping, and rounding a smooth gradient to whole levels, move a block off its lattice.
    clipped, liveliness = np.divmod(contexts[..., BLOCK + 1], CONTEXTS)
    against *= np.where(clipped, 0.8, 1) * np.where(liveliness <= 1, 0.2, 1)
    # Where the save is plain in most blocks, a weak showing is already suspect. Where it is
    # contradicted all over the photo, contradiction means little.
    dissent = 1.4 * float(against.sum() / (in_favour.sum() + 1))
    evidence = np.clip(against / max(dissent, 1) - in_favour * np.clip(dissent, 0.35, 1), -4, 6)
    smooth = blur(evidence, 1.2)
    # A larger photo gives chance more places to gather in, so it is asked for more.
    demand = max(1.0, evidence.size / 1500) ** 0.22
    region, strength = strongest_region(evidence - 0.2 * demand, smooth > 0.1 * demand, 60 * demand)
    distinct = _distinctness(against, busy, region)
    return _Suspect(strength * distinct / demand, region, smooth)


def _distinctness(against: np.ndarray, busy: np.ndarray, region: np.ndarray) -> float:
    """Near 1 if the region's coefficients dissent far more often than those of the rest.

    A change of tone or contrast after the save disturbs every block, the busy ones most.
    """
    rest = cv2.dilate(region.view(np.uint8), square(1)) == 0
    inside, outside = (
        (against[part].sum() + 1) / (busy[part].sum() + 1) for part in (region, rest)
    )
    return float(np.clip((inside / outside - 1.5) / 3.5, 0.2, 1) ** 2)


@kernel
def _count(magnitudes: np.ndarray, contexts: np.ndarray, counts: np.ndarray) -> None:
    for row in range(magnitudes.shape[0]):
        for column in range(magnitudes.shape[1]):
            for index in range(FREQUENCIES):
                counts[index, contexts[row, column, index], magnitudes[row, column, index]] += 1


@kernel
def _add_up(
    magnitudes: np.ndarray, contexts: np.ndarray, odds: np.ndarray, totals: np.ndarray
) -> None:
    for row in range(magnitudes.shape[0]):
        for column in range(magnitudes.shape[1]):
            total = np.float32(0)
            for index in range(FREQUENCIES):
                total += odds[index, contexts[row, column, index], magnitudes[row, column, index]]
            totals[row, column] = total
