"""Tell classes apart by the direction, not the distance, of a whitened feature vector.

Another shoot weakens a camera's traces and adds its own, which moves a photo far from every
class mean but turns it little. Speaker recognition meets new microphones in the same way.
"""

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


def _principal_axes(rows: np.ndarray, rank: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Column × axis, and the variances in falling order, by randomised subspace iteration."""
    basis = np.random.default_rng(seed).standard_normal((rows.shape[1], rank), np.float32)
    for _ in range(2):
        basis = np.linalg.qr(rows.T @ (rows @ basis))[0]
    projected = rows @ basis
    variances, turn = np.linalg.eigh(projected.T @ projected / len(rows))
    return basis @ turn[:, ::-1], np.maximum(variances[::-1], 0)


class Discriminant:
    def __init__(self, values: np.ndarray, classes: np.ndarray, count: int, seed: int) -> None:
        means = class_means(values, classes, count)
        present = np.bincount(classes, minlength=count) > 0
        sample = np.random.default_rng(seed).permutation(len(values))[:_MOST_ROWS]
        spread = values[sample] - means[classes[sample]]
        self.centre = means[present].mean(axis=0)
        self.scale = np.sqrt(spread.var(axis=0) + 0.01 * means[present].var(axis=0)) + 1e-3
        self.axes, variances = _principal_axes(spread / self.scale, min(RANK, *spread.shape), seed)
        self.kept = np.sqrt(SHRINKAGE / (SHRINKAGE + variances))
        self.kept[: min(SCENE_DIRECTIONS, min(spread.shape) // 10)] = 0
        self.directions = self._direction(means) * present[:, None]

    def _direction(self, values: np.ndarray) -> np.ndarray:
        scaled = (values - self.centre) / self.scale
        whitened = scaled - (scaled @ self.axes * (1 - self.kept)) @ self.axes.T
        return whitened / (np.linalg.norm(whitened, axis=1, keepdims=True) + 1e-6)

    def cosines(self, values: np.ndarray) -> np.ndarray:
        """Row × class, from −1 to 1."""
        return self._direction(values) @ self.directions.T
