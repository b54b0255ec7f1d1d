"""Match a photo's periodic pattern against each camera's, whichever way up the photo is."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from forensics.features.traces.pattern import poses, unposed_blocks
from forensics.judges.camera.moments import Moments

_RIDGE = 0.3


@dataclass(frozen=True)
class PatternTemplates:
    filters: np.ndarray  # class × entry of the pattern
    strengths: np.ndarray  # each class's response to one tile of its own

    @classmethod
    def fit(cls, moments: Moments) -> Self:
        """Of rows that hold a picture's pattern, in standard errors, and the root of its tiles."""
        counts, covariance = moments.classes.counts, moments.covariance[:-1, :-1]
        means, roots = moments.classes.means[:, :-1], moments.classes.means[:, -1]
        # Noise that is the same in every pose lets all poses be scored on one scale.
        whitening = np.zeros_like(covariance)
        for entries, noise in unposed_blocks(covariance):
            variances, axes = np.linalg.eigh(noise)
            whitening[np.ix_(entries, entries)] = axes / np.sqrt(variances + _RIDGE) @ axes.T
        templates = means @ whitening
        spread = (whitening @ covariance * whitening).sum(axis=1)
        errors = spread / np.maximum(counts - 1, 1)[:, None]
        # Entries no larger than their own error are this shoot's noise.
        templates *= np.maximum(0, 1 - 2 * errors / (templates**2 + 1e-9))
        norms = np.linalg.norm(templates, axis=1)
        filters = (templates / (norms[:, None] + 1e-6) @ whitening).astype(np.float32)
        return cls(filters, norms / np.maximum(roots, 1))

    def expected(self, tiles: np.ndarray) -> np.ndarray:
        """Picture × class: the response that the class's own photos give with so many tiles."""
        return np.outer(np.sqrt(tiles), self.strengths)

    def responses(self, patterns: np.ndarray) -> np.ndarray:
        """Picture × class: how much of the class's template is there, in standard errors."""
        return (poses(patterns) @ self.filters.T).max(axis=0)
