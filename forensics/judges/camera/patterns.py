"""Match a photo's periodic pattern against each camera's, whichever way up the photo is."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from forensics.features.traces.pattern import poses
from forensics.judges.camera.discriminant import class_means

_RIDGE = 0.3
_MOST_ROWS = 500
# By how many standard errors another pose must fit better than the stored one.
_AS_STORED = 3


@dataclass(frozen=True)
class PatternTemplates:
    filters: np.ndarray  # class × entry of the pattern
    strengths: np.ndarray  # each class's response to one tile of its own

    @classmethod
    def fit(cls, patterns: np.ndarray, tiles: np.ndarray, classes: np.ndarray, count: int) -> Self:
        """`patterns` has one row for each picture, in standard errors."""
        patterns = _aligned(patterns, classes)
        means = class_means(patterns, classes, count)
        spread = patterns - means[classes]
        # Noise that is the same in every pose lets all poses be scored on one scale.
        noise = np.concatenate(poses(spread[:: 1 + len(spread) // _MOST_ROWS]))
        variances, axes = np.linalg.eigh(noise.T @ noise / len(noise))
        whitening = axes / np.sqrt(variances + _RIDGE) @ axes.T
        templates = means @ whitening
        sizes = np.maximum(np.bincount(classes, minlength=count) - 1, 1)[:, None]
        errors = class_means((spread @ whitening) ** 2, classes, count) / sizes
        # Entries no larger than their own error are this shoot's noise.
        templates *= np.maximum(0, 1 - 2 * errors / (templates**2 + 1e-9))
        norms = np.linalg.norm(templates, axis=1)
        filters = (templates / (norms[:, None] + 1e-6) @ whitening).astype(np.float32)
        return cls(filters, norms / np.maximum(class_means(np.sqrt(tiles), classes, count), 1))

    def expected(self, tiles: np.ndarray) -> np.ndarray:
        """Picture × class: the response that the class's own photos give with so many tiles."""
        return np.outer(np.sqrt(tiles), self.strengths)

    def responses(self, patterns: np.ndarray) -> np.ndarray:
        """Picture × class: how much of the class's template is there, in standard errors."""
        return (poses(patterns) @ self.filters.T).max(axis=0)


def _aligned(patterns: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """Turn the training photos that were stored another way up to their class's usual pose."""
    aligned = patterns.copy()
    for label in np.unique(classes):
        posed = poses(patterns[classes == label])
        chosen = posed[0]
        for _ in range(2):
            others = (chosen.sum(axis=0) - chosen) / max(1, len(chosen) - 1)
            fits = (posed * others).sum(axis=2) / (np.linalg.norm(others, axis=1) + 1e-6)
            fits[0] += _AS_STORED
            chosen = posed[fits.argmax(axis=0), np.arange(len(chosen))]
        aligned[classes == label] = chosen
    return aligned
