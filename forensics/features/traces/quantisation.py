"""Estimate the JPEG luminance table from decoded pixels.

Coefficients sit near multiples of their step, whatever the scene. A frequency that was zeroed
in every block says nothing about its step, so each estimate comes with its support.
"""

import functools

import numpy as np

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


@functools.cache
def log_ratios() -> np.ndarray:
    """Bin × step: the log-likelihood of a magnitude under that step, over no quantisation."""
    magnitudes = (np.arange(LARGEST * BINS_PER_UNIT)[:, None] + 0.5) / BINS_PER_UNIT
    misses = magnitudes - STEPS * np.rint(magnitudes / STEPS)
    density = STEPS * np.exp(-0.5 * (misses / ROUNDING) ** 2) / (ROUNDING * np.sqrt(2 * np.pi))
    ratios = np.log(STRAYS + (1 - STRAYS) * density)
    ratios[:, STEPS == 1] = 0
    return np.where(magnitudes > SMALLEST, ratios, 0).astype(np.float32)


def estimate_table(coefficients: np.ndarray) -> np.ndarray:
    """64 steps, then each one's log-likelihood margin over the next best; from block × 64."""
    scores = _step_scores(coefficients, log_ratios())
    second, best = np.sort(scores, axis=1)[:, -2:].T
    return np.concatenate([STEPS[scores.argmax(axis=1)], best - second])


@kernel(fastmath=True)
def _step_scores(coefficients: np.ndarray, ratios: np.ndarray) -> np.ndarray:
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
