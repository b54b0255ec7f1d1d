"""Whether a picture resembles any that a model was trained on."""

import numpy as np
from scipy.spatial.distance import cdist

from forensics.judges.splice.calibration import upper_limit

# The share of pictures like the training ones that may be turned away.
_STRANGE_SHARE = 0.01
_MOST_EXAMPLES = 2000


class Familiarity:
    """Keeps a sample of the training pictures, and how far apart their groups lie."""

    def __init__(self, values: np.ndarray, groups: np.ndarray, rng: np.random.Generator) -> None:
        sample = rng.permutation(len(values))[:_MOST_EXAMPLES]
        spreads = values[sample].std(axis=0)
        # A feature that never varied has no yardstick, and the trees never ask about it.
        self.scales = np.divide(1, spreads, out=np.zeros_like(spreads), where=spreads > 1e-6)
        self.examples = values[sample] * self.scales
        distances = self._distances(values[sample])
        distances[groups[sample, None] == groups[sample]] = np.inf
        self.reach = upper_limit(distances.min(axis=1), _STRANGE_SHARE)

    def knows(self, values: np.ndarray) -> np.ndarray:
        return self._distances(values).min(axis=1) <= self.reach

    def _distances(self, values: np.ndarray) -> np.ndarray:
        return cdist(values * self.scales, self.examples)
