"""Tell classes apart by the direction, not the distance, of a whitened feature vector.

Another shoot weakens a camera's traces and adds its own, which moves a photo far from every
class mean but turns it little. Speaker recognition meets new microphones in the same way.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import sparse

RANK = 256
SHRINKAGE = 0.1
# The directions in which one camera's tiles vary most follow the scene, and are dropped.
SCENE_DIRECTIONS = 30
_MOST_ROWS = 16000


def class_means(values: np.ndarray, classes: np.ndarray, count: int) -> np.ndarray:
    """Class × column; zero for a class without rows."""
    weights = 1 / np.bincount(classes).astype(np.float32)[classes]
    members = (weights, (classes, np.arange(len(classes))))
    return sparse.csr_array(members, shape=(count, len(classes))) @ values


@dataclass(frozen=True)
class Discriminant:
    centre: np.ndarray
    scale: np.ndarray
    axes: np.ndarray  # column × axis: the directions of most variation within classes
    kept: np.ndarray  # the share of each that whitening leaves
    directions: np.ndarray  # class × column

    @classmethod
    def fit(cls, values: np.ndarray, classes: np.ndarray, count: int, seed: int) -> Self:
        from sklearn.utils.extmath import randomized_svd

        means = class_means(values, classes, count)
        present = np.bincount(classes, minlength=count) > 0
        sample = np.random.default_rng(seed).permutation(len(values))[:_MOST_ROWS]
        spread = values[sample] - means[classes[sample]]
        scale = np.sqrt(spread.var(axis=0) + 0.01 * means[present].var(axis=0)) + 1e-3
        rank = min(RANK, *spread.shape)
        _, sizes, axes = randomized_svd(spread / scale, rank, n_iter=1, random_state=seed)
        kept = np.sqrt(SHRINKAGE / (SHRINKAGE + sizes**2 / len(spread)))
        kept[: min(SCENE_DIRECTIONS, min(spread.shape) // 10)] = 0
        whitening = cls(means[present].mean(axis=0), scale, axes.T, kept, means)
        return replace(whitening, directions=whitening._direction(means) * present[:, None])

    def _direction(self, values: np.ndarray) -> np.ndarray:
        scaled = (values - self.centre) / self.scale
        whitened = scaled - (scaled @ self.axes * (1 - self.kept)) @ self.axes.T
        return whitened / (np.linalg.norm(whitened, axis=1, keepdims=True) + 1e-6)

    def cosines(self, values: np.ndarray) -> np.ndarray:
        """Row × class, from −1 to 1."""
        return self._direction(values) @ self.directions.T
