"""What a photo's JPEG saves say of each block, whatever the tables were."""

import functools
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from forensics.jpeg.block_dct import BLOCK
from forensics.jpeg.last_table import (
    BINS_PER_UNIT,
    FALSE_DETAIL,
    ROUNDING,
    STEPS,
    log_ratios,
    step_scores,
)
from forensics.kernels.jit import kernel

# The mean level, and the frequencies that keep enough values to show a comb.
COARSE = np.flatnonzero(np.add.outer(range(BLOCK), range(BLOCK)) <= 5)
_SAMPLE = 3000  # blocks, for the table
_LEVELS = 48
_MIDDLE = 1024  # The mean level lies within so much of zero.
_SURE = 12  # Nats for which a step must beat having no quantisation.
_DOUBT = 12  # Counts added to each level, so that a rare one says little.
_EARLIER_STEPS = np.arange(2, 13)


class Marks(NamedTuple):
    steps: np.ndarray  # of the last save, at `COARSE`; 1 where none shows
    # By block:
    misfit: np.ndarray  # log odds against lying on the last save's lattice
    odds: np.ndarray  # log odds against an earlier save that the rest of the photo had
    weight: np.ndarray  # the variance of those odds: how much the block could have said


def marks_of(coefficients: np.ndarray, is_sound: np.ndarray) -> Marks:
    """`coefficients` is block × `COARSE`. A sound block is not clipped at black or white."""
    sound = np.flatnonzero(is_sound)
    steps = _last_steps(coefficients[sound[:: len(sound) // _SAMPLE + 1]])
    counts, means = np.zeros((len(COARSE), _LEVELS + 1)), np.zeros(2 * _MIDDLE + 1)
    _count(coefficients, is_sound, steps, counts, means)
    combs, on_lattice = _combs(counts), np.ascontiguousarray(log_ratios()[:, steps - 1].T)
    sums = np.zeros((3, len(coefficients)), np.float32)
    _add_up(coefficients, is_sound, steps, on_lattice, combs, _comb_of_means(means, steps[0]), sums)
    return Marks(steps, *sums)


def _last_steps(sample: np.ndarray) -> np.ndarray:
    blocks = np.zeros((len(sample), BLOCK * BLOCK), np.float32)
    blocks[:, COARSE] = sample
    # The mean level lies on a lattice too, though far from zero.
    rests = sample[:, :1] - STEPS * np.rint(sample[:, :1] / STEPS)
    scores = step_scores(blocks, log_ratios())[COARSE]
    scores[:, STEPS > 2] += FALSE_DETAIL * len(sample)
    scores[0] = np.log(0.1 + 0.9 * STEPS * _bell(rests)).sum(axis=0) * (STEPS > 1)
    return np.where(
        scores.max(axis=1) > _SURE + 0.05 * len(sample), STEPS[scores.argmax(axis=1)], 1
    )


def _bell(misses: np.ndarray) -> np.ndarray:
    return np.exp(-0.5 * (misses / ROUNDING) ** 2) / (ROUNDING * np.sqrt(2 * np.pi))


def _combs(counts: np.ndarray) -> np.ndarray:
    """Frequency × level: how far a smooth fall exceeds the counts, as a logarithm.

    Two saves fill some levels more than their neighbours (Lin et al., 2009). The fall is a Poisson
    regression, and leaves out zero, whose share depends on the scene.
    """
    counts, levels = counts[:, 1:-1], np.log(np.arange(1, _LEVELS) + 2.0)
    basis = np.linalg.qr(np.vander(levels, 4))[0]
    logs = np.log(np.maximum.accumulate(counts[:, ::-1], axis=1)[:, ::-1] + 0.5)
    for _ in range(6):
        rates = np.exp(logs)
        normal = np.einsum("fl,li,lj->fij", rates, basis, basis) + 1e-3 * np.eye(4)
        target = (rates * logs + counts + 0.1 - rates) @ basis
        logs = np.clip(np.linalg.solve(normal, target[..., None])[..., 0] @ basis.T, -5, 20)
    odds = np.log((np.exp(logs) + _DOUBT) / (counts - 1 + _DOUBT))  # Less the block itself.
    return np.pad(np.clip(odds, -2, 2), ((0, 0), (1, 1)))


def _comb_of_means(counts: np.ndarray, step: int) -> np.ndarray:
    """The same by level of the mean. Its counts follow the scene, so each earlier step is tried."""
    ratios = _shares_of_means(int(step))
    # Capped, since one level can fill a whole sky.
    gains = np.minimum(counts, np.quantile(counts[counts > 0], 0.9) if counts.any() else 0) @ ratios
    return -ratios[:, gains.argmax()] * (gains.max() > _SURE and 1 < step < 16)


@functools.cache
def _shares_of_means(step: int) -> np.ndarray:
    """Level × earlier step: the level's share of blocks over what one save gives it, as a log."""
    centres = (np.arange(2 * _MIDDLE + 1) - _MIDDLE)[:, None, None] * step
    near = (np.rint(centres / _EARLIER_STEPS[:, None]) + np.arange(-4, 5)) * _EARLIER_STEPS[:, None]
    upper, lower = (ndtr((centres + edge - near) / ROUNDING) for edge in (step / 2, -step / 2))
    return np.log(0.1 + 0.9 * (upper - lower).sum(axis=2) * _EARLIER_STEPS / step)


@kernel(fastmath=True)
def _count(
    coefficients: np.ndarray,
    is_sound: np.ndarray,
    steps: np.ndarray,
    counts: np.ndarray,
    means: np.ndarray,
) -> None:
    for block in np.flatnonzero(is_sound):
        means[int(coefficients[block, 0] / steps[0] + _MIDDLE + 0.5)] += 1
        for at in range(1, len(steps)):
            counts[at, min(int(abs(coefficients[block, at]) / steps[at] + 0.5), _LEVELS)] += 1


@kernel(fastmath=True)
def _add_up(
    coefficients: np.ndarray,
    is_sound: np.ndarray,
    steps: np.ndarray,
    on_lattice: np.ndarray,
    combs: np.ndarray,
    of_means: np.ndarray,
    sums: np.ndarray,
) -> None:
    for block in np.flatnonzero(is_sound):
        odds = of_means[int(coefficients[block, 0] / steps[0] + _MIDDLE + 0.5)]
        misfit, weight = 0.0, odds * odds
        for at in range(1, len(steps)):
            size = abs(coefficients[block, at])
            place = int(size * BINS_PER_UNIT)
            if place < on_lattice.shape[1]:
                misfit -= on_lattice[at, place]
            comb = combs[at, min(int(size / steps[at] + 0.5), _LEVELS)]
            odds, weight = odds + comb, weight + comb * comb
        sums[0, block], sums[1, block], sums[2, block] = misfit, odds, weight
