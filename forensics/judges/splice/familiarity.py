"""Whether a picture resembles any that a model was trained on."""

from dataclasses import dataclass

import numpy as np

from forensics.judges.distances import squared_distances

_AT_ONCE = 2048


@dataclass(frozen=True)
class Familiarity:
    scales: np.ndarray  # into standard deviations
    examples: np.ndarray  # a sample of the training pictures, scaled
    reach: float  # the furthest that a familiar picture lies from its nearest example

    def nearest(self, values: np.ndarray) -> np.ndarray:
        blocks = np.split(values, range(_AT_ONCE, len(values), _AT_ONCE))
        return np.concatenate([self.distances(block).min(axis=1) for block in blocks])

    def distances(self, values: np.ndarray) -> np.ndarray:
        return np.sqrt(squared_distances(values * self.scales, self.examples))
