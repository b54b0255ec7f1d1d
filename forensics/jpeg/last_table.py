"""Estimate the JPEG luminance table from decoded pixels.

Coefficients sit near multiples of their step, whatever the scene. A frequency that was zeroed
in every block says nothing about its step, so each estimate comes with its support.
"""

import functools

import numpy as np

from forensics.jpeg.block_dct import BLOCK
from forensics.kernels.jit import kernel

SIZE = 2 * 64
STEPS = np.arange(1, 65)
BINS_PER_UNIT = 4
LARGEST = 128
# Smaller coefficients may be zeros plus rounding, which every step explains.
SMALLEST = 1.25
ROUNDING = 0.42
# The share of coefficients that clipping or later edits moved off the lattice.
STRAYS = 0.1
# Nats per block that rounding alone earns the finest steps, by passing a few zeros off as detail.
FALSE_DETAIL = 0.04


@functools.cache
def log_ratios() -> np.ndarray:
    """Bin × step: the log-likelihood of a magnitude under that step, over no quantisation."""
    magnitudes = (np.arange(LARGEST * BINS_PER_UNIT)[:, None] + 0.5) / BINS_PER_UNIT
    misses = magnitudes - STEPS * np.rint(magnitudes / STEPS)
    density = STEPS * np.exp(-0.5 * (misses / ROUNDING) ** 2) / (ROUNDING * np.sqrt(2 * np.pi))
    ratios = np.log(STRAYS + (1 - STRAYS) * density)
    ratios[:, STEPS == 1] = 0
    return np.where(magnitudes > SMALLEST, ratios, 0).astype(np.float32)


def estimate_table(luma: np.ndarray, planes: np.ndarray) -> np.ndarray:
    """64 steps, then each one's log-likelihood margin over the next best.

    `luma` is block × 64, the DCT of the first of the Y, Cb and Cr `planes`.
    """
    clipped = clipped_pixels(planes).ravel()
    # Clipping moves a whole block off the lattice. Where most blocks clip, take the least hurt.
    sound = luma[clipped <= np.sort(clipped)[len(clipped) // 4]]
    scores = step_scores(sound, log_ratios())
    scores[:, STEPS > 2] += FALSE_DETAIL * len(sound)
    second, best = np.sort(scores, axis=1)[:, -2:].T
    return np.concatenate([STEPS[scores.argmax(axis=1)], best - second])


@kernel(fastmath=True)
def clipped_pixels(planes: np.ndarray) -> np.ndarray:
    """For each block, the pixels whose red or green is at a limit. Blue adds little to luma."""
    _, height, width = planes.shape
    counts = np.zeros((height // BLOCK, width // BLOCK), np.int32)
    for y in range(height):
        for x in range(width):
            luma, blue, red = planes[0, y, x] - 127.5, planes[1, y, x], planes[2, y, x]
            furthest = max(abs(luma + 1.402 * red), abs(luma - 0.344136 * blue - 0.714136 * red))
            counts[y // BLOCK, x // BLOCK] += furthest > 127
    return counts


@kernel(fastmath=True)
def step_scores(coefficients: np.ndarray, ratios: np.ndarray) -> np.ndarray:
    """Frequency × step: `ratios` summed over the blocks."""
    scores = np.zeros((64, ratios.shape[1]), np.float32)
    for block in range(len(coefficients)):
        # The mean level is skipped: its lattice is offset, and it is the first to suffer edits.
        for frequency in range(1, 64):
            magnitude = abs(coefficients[block, frequency])
            if SMALLEST <= magnitude < LARGEST:
                row = int(magnitude * BINS_PER_UNIT)
                for step in range(ratios.shape[1]):
                    scores[frequency, step] += ratios[row, step]
    return scores


def voted_table(estimates: np.ndarray) -> np.ndarray:
    """(step, lead over all other steps) × 64. Estimates vote on each step, with their margins."""
    steps, margins = estimates[:, :64], estimates[:, 64:]
    votes = ((steps[:, None] == steps) * margins).sum(axis=1)
    lead = 2 * votes.max(axis=0) - margins.sum(axis=0)
    return np.array([steps[votes.argmax(axis=0), np.arange(64)], lead])
