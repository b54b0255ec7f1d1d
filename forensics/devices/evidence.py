"""Weigh a match, allowing for chance and for what other devices share."""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

# Measured between different owners' devices.
_SCALES_CORRELATE = 0.3  # the agreements of unrelated photos at the two scales
# Recent iPhones add one fine grain to every owner's photos. Two photos agree this much by it.
_GRAIN = 1.5
_BORNE_OUT = 2.0  # at the small scale, which that grain hardly reaches
_LOWEST_THRESHOLD = 4.2


class Agreements(NamedTuple):
    """Of two residuals at one turn."""

    full: float | None  # None if their pixels cannot coincide
    small: float | None  # None if both are small already
    quarters: int

    def score(self, pairs: int = 1, strength: float = 0.0) -> float:
        """In standard errors. Agreement that shows only at full size is discounted.

        Args:
            pairs: The product of the numbers of photos in the two residuals.
            strength: What a true match should reach at full size, if that is known.
        """
        if self.full is None or self.small is None:
            return self.full or self.small or 0.0
        scores = [self.small, self.full - max(_GRAIN * np.sqrt(pairs), strength / 2)]
        if self.small > _BORNE_OUT:
            scores.append((self.full + self.small) / np.sqrt(2 + 2 * _SCALES_CORRELATE))
        return float(max(scores))


def threshold(rate: float, tries: float) -> float:
    """The score that the best of so many unrelated residuals exceeds at this rate, at most."""
    return max(float(-ndtri(rate / max(tries, 1))), _LOWEST_THRESHOLD)
