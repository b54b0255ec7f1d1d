"""Tell classes apart by the direction, not the distance, of a whitened feature vector.

Another shoot weakens a camera's traces and adds its own, which moves a photo far from every
class mean but turns it little. Speaker recognition meets new microphones in the same way.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from forensics.judges.camera.moments import Means, Moments


@dataclass(frozen=True)
class Whitening:
    """How the variation within classes is evened out."""

    rank: int = 256
    shrinkage: float = 0.1
    # The directions in which one camera's photos vary most follow the scene, and are dropped.
    scene_directions: int = 30
    shares_a_unit: bool = False  # whether the columns keep their relative sizes


@dataclass(frozen=True)
class Discriminant:
    centre: np.ndarray
    scale: np.ndarray
    axes: np.ndarray  # column × axis: the directions of most variation within classes
    kept: np.ndarray  # the share of each that whitening leaves
    directions: np.ndarray  # class × column

    @classmethod
    def fit(cls, moments: Moments, whitening: Whitening, seed: int) -> Self:
        from sklearn.utils.extmath import randomized_svd

        covariance = moments.covariance
        means = moments.classes.means[moments.classes.counts > 0]
        variances = covariance.diagonal() + 0.01 * means.var(axis=0)
        if whitening.shares_a_unit:
            variances[:] = variances.mean()
        scale = np.sqrt(variances) + 1e-3
        most = max(min(int(moments.rows), len(scale)), 1)
        _, sizes, axes = randomized_svd(
            covariance / np.outer(scale, scale),
            min(whitening.rank, most),
            n_iter=0,
            random_state=seed,
        )
        kept = np.sqrt(whitening.shrinkage / (whitening.shrinkage + sizes))
        kept[: min(whitening.scene_directions, most // 10)] = 0
        return cls(means.mean(axis=0), scale, axes.T, kept, means).aimed_at(moments.classes)

    def aimed_at(self, classes: Means) -> Self:
        """The same whitening, for other classes."""
        directions = self._direction(classes.means) * (classes.counts > 0)[:, None]
        return replace(self, directions=directions)

    def _direction(self, values: np.ndarray) -> np.ndarray:
        scaled = (values - self.centre) / self.scale
        whitened = scaled - (scaled @ self.axes * (1 - self.kept)) @ self.axes.T
        return whitened / (np.linalg.norm(whitened, axis=1, keepdims=True) + 1e-6)

    def cosines(self, values: np.ndarray) -> np.ndarray:
        """Row × class, from −1 to 1."""
        return self._direction(values) @ self.directions.T
