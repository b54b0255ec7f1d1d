"""How DCT coefficients fall after one JPEG save, and after two; and which steps fit a photo."""

import functools
from typing import NamedTuple

import numpy as np

from forensics.jpeg.block_dct import BLOCK
from forensics.kernels.jit import kernel

FREQUENCIES = BLOCK * BLOCK
LARGEST_STEP = 72
# Magnitudes from here up are rare, and are left out.
CEILING = 120
CONTEXTS = 7
_SPREADS = 0.15 * 1.65 ** np.arange(12)
# The share of coefficients that may miss their lattice without counting against a step.
_STRAYS = 0.03
# What happens to a coefficient between saves, as (share, standard deviation): pixels are rounded,
# and in the second case also clipped at black or white.
_JITTERS = (((0.93, 0.42), (0.07, 1.2)), ((0.5, 0.9), (0.35, 3.0), (0.15, 7.0)))
# Annex K of the JPEG standard. Most software scales this table by a quality setting.
STANDARD_TABLE = np.array([
    16, 11, 10, 16, 24, 40, 51, 61, 12, 12, 14, 19, 26, 58, 60, 55,
    14, 13, 16, 24, 40, 57, 69, 56, 14, 17, 22, 29, 51, 87, 80, 62,
    18, 22, 37, 56, 68, 109, 103, 77, 24, 35, 55, 64, 81, 104, 113, 92,
    49, 64, 78, 87, 103, 121, 120, 101, 72, 92, 95, 98, 112, 100, 103, 99,
])  # fmt: skip
_QUALITIES = np.arange(50, 99)
STANDARD_TABLES = np.clip(
    (np.outer(200 - 2 * _QUALITIES, STANDARD_TABLE) + 50) // 100, 1, LARGEST_STEP
)


class Fits(NamedTuple):
    """How well each earlier step explains each frequency, given the later steps."""

    later: np.ndarray
    gains: np.ndarray  # frequency × step − 1: log-likelihood over having no earlier step
    spreads: np.ndarray  # frequency × context × step − 1: the index of the spread that fits

    def gain(self, earlier: np.ndarray) -> np.ndarray:
        """By frequency, for one table or a stack of them."""
        return self.gains[np.arange(FREQUENCIES), earlier - 1]

    def surprise(self, earlier: np.ndarray) -> np.ndarray:
        """The log odds against having had the `earlier` steps, shaped as the counts are."""
        odds = np.zeros((FREQUENCIES, 2, CONTEXTS, CEILING + 1), np.float32)
        for frequency in np.flatnonzero(earlier > 1):
            later, step = self.later[frequency], earlier[frequency] - 1
            spreads = self.spreads[frequency]
            _compare(_log_chances(later), _levels(later), spreads, step, odds[frequency])
        return odds

    def periodic_gain(self) -> float:
        """The gain that comes from peaks at multiples of a step, and not from zeros alone."""
        return float((self.gains.max(axis=1) - np.maximum(self.gains[:, -1], 0)).sum())

    def shared_steps(self, counts: np.ndarray) -> np.ndarray:
        """The steps that every block obeys, where the best fit may ignore a few strays."""
        misses = counts[..., :CEILING].sum(axis=2).reshape(FREQUENCIES, -1) @ _far_from_lattice()
        plausible = self.gains >= 0.3 * self.gains.max(axis=1, keepdims=True)
        return np.where(plausible, self.gains - 100 * misses, -np.inf).argmax(axis=1) + 1


def fit_steps(counts: np.ndarray, later: np.ndarray) -> Fits:
    """Try every earlier step on `counts`: frequency × clipped or not × context × magnitude."""
    likelihoods = np.zeros((FREQUENCIES, LARGEST_STEP))
    spreads = np.zeros((FREQUENCIES, CONTEXTS, LARGEST_STEP), np.int32)
    for frequency, step in enumerate(later):
        tables = _log_chances(step), _levels(step)
        _fit_spreads(*tables, counts[frequency], likelihoods[frequency], spreads[frequency])
    return Fits(later, likelihoods - likelihoods[:, :1], spreads)


@kernel(fastmath=True)
def _fit_spreads(
    log_chances: np.ndarray,
    levels: np.ndarray,
    counts: np.ndarray,
    likelihoods: np.ndarray,
    spreads: np.ndarray,
) -> None:
    """For one frequency and every earlier step, add up each context's best log-likelihood."""
    rows = log_chances.reshape(2, log_chances.shape[1], -1)
    totals = np.empty(rows.shape[2], np.float32)
    best = np.empty(LARGEST_STEP, np.float32)
    for context in range(CONTEXTS):
        for cell in range(len(totals)):
            totals[cell] = 0
        # Most counts are zero, so this beats a matrix product.
        for clipped in range(2):
            for magnitude in range(CEILING):
                count = counts[clipped, context, magnitude]
                if count > 0:
                    row = rows[clipped, levels[magnitude]]
                    for cell in range(len(totals)):
                        totals[cell] += count * row[cell]
        for spread in range(len(_SPREADS)):
            for step in range(LARGEST_STEP):
                if spread == 0 or totals[spread * LARGEST_STEP + step] > best[step]:
                    best[step] = totals[spread * LARGEST_STEP + step]
                    spreads[context, step] = spread
        for step in range(LARGEST_STEP):
            likelihoods[step] += best[step]


@kernel
def _compare(
    log_chances: np.ndarray, levels: np.ndarray, spreads: np.ndarray, step: int, odds: np.ndarray
) -> None:
    for clipped in range(2):
        for context in range(CONTEXTS):
            for magnitude in range(CEILING):
                once = log_chances[clipped, levels[magnitude], spreads[context, 0], 0]
                twice = log_chances[clipped, levels[magnitude], spreads[context, step], step]
                # Zero lies on every lattice, so it never speaks against a save.
                most = 3.5 if levels[magnitude] else 0.0
                odds[clipped, context, magnitude] = max(-2.0, min(once - twice, most))


@functools.cache
def _far_from_lattice() -> np.ndarray:
    """(Clipped or not, magnitude) × step − 1: whether it lies beyond any jitter from a multiple."""
    steps = np.arange(1, LARGEST_STEP + 1)
    distance = np.abs((np.arange(CEILING)[:, None] + steps // 2) % steps - steps // 2)
    return np.concatenate([distance >= 7, distance >= 11]).astype(np.float32)


@functools.cache
def _levels(step: int) -> np.ndarray:
    """The multiple of `step` nearest to each magnitude."""
    return (np.arange(CEILING) + step // 2) // step


@functools.cache
def _log_chances(later: int) -> np.ndarray:
    """Clipped or not × level × spread × earlier step − 1. A step of 1 stands for no save."""
    chances = np.array([_chances(later, jitters) for jitters in _JITTERS])
    return np.log((1 - _STRAYS) * chances + _STRAYS * chances[..., :1]).astype(np.float32)


def _chances(later: int, jitters: tuple[tuple[float, float], ...]) -> np.ndarray:
    from scipy.special import ndtr  # The camera judge reads this module's tables, without SciPy.

    upper_edges = (np.arange(_levels(later)[-1] + 1) + 0.5) * later
    chances = np.empty((len(upper_edges), len(_SPREADS), LARGEST_STEP))
    for earlier in range(1, LARGEST_STEP + 1):
        pitch = earlier if earlier > 1 else 0.25
        values = np.arange(0, CEILING + later + pitch, pitch)
        # Heavier in the tails than Laplace's law, as a context fixes the spread only roughly.
        beyond = (1 + (values[:, None] + pitch / 2) / (8 * _SPREADS)) ** -8.0
        first_save = -np.diff(beyond, axis=0, prepend=1)
        below = sum(
            share * ndtr((upper_edges[:, None] - sign * values) / jitter) - share / 2
            for share, jitter in jitters
            for sign in (1, -1)
        )
        chances[:, :, earlier - 1] = np.diff(below, axis=0, prepend=0) @ first_save + 1e-9
    return chances / chances.sum(axis=0)
