"""How much a picture's lattice and grain resemble each camera's.

The whitening ships with the package. One fitted on a user's two or three phones would stretch
whatever parts them into a large angle; this one gives an angle the same meaning in every model.
"""

import itertools
from dataclasses import dataclass
from typing import Self

import numpy as np

from forensics.features import lattice
from forensics.jpeg.block_dct import BLOCK
from forensics.judges.camera.discriminant import Discriminant
from forensics.judges.camera.moments import Means

# The lattice's pattern comes first. It has what repeats in every block, which is mostly the
# encoder's, and the rest, which is mostly the sensor's. Taken together, the first hides the second.
# HEVC's blocks hide less, and there the whole energy does best.
VIEWS = (
    "block_detail", "block_energy", "sensor_detail", "sensor_energy", "energy", "peaks", "grain",
)  # fmt: skip
BLOCKS, SENSOR = slice(0, 2), slice(2, 4)
PATTERNS = SENSOR.stop
# By how much another pose must fit better than the stored one, in cosines.
_AS_STORED = 0.3


def _pattern_views(lattices: np.ndarray) -> list[np.ndarray]:
    quarters = lattice.patterns_of(lattices).reshape(-1, lattice.SIGNALS, 2, BLOCK, 2, BLOCK)
    block = quarters.mean(axis=(2, 4), keepdims=True)
    parts = (signals for part in (block, quarters - block) for signals in np.split(part, [1], 1))
    return [part.reshape(len(lattices), -1) for part in parts]


def views_of(lattices: np.ndarray, grains: np.ndarray) -> list[np.ndarray]:
    """The columns of each view. They are linear, so those of a mean are the mean of theirs."""
    energy = lattice.patterns_of(lattices)[:, 1:].reshape(len(lattices), -1)
    return [*_pattern_views(lattices), energy, lattices[:, lattice.PARTS["peaks"]], grains]


@dataclass(frozen=True)
class Resemblance:
    views: tuple[Discriminant, ...]  # in the order of `VIEWS`

    def aimed_at(self, classes: Means) -> Self:
        """`classes` has the means of lattices and grains, side by side."""
        parts = views_of(*np.split(classes.means, [lattice.SIZE], axis=1))
        aims = (Means(classes.counts, part) for part in parts)
        return type(self)(tuple(map(Discriminant.aimed_at, self.views, aims)))

    def cosines(self, lattices: np.ndarray, grains: np.ndarray) -> np.ndarray:
        """Picture × class × view."""
        return self._of(views_of(lattices, grains))

    def between_classes(self) -> np.ndarray:
        """Class × class × view."""
        return np.dstack([view.directions @ view.directions.T for view in self.views])

    def best_cosines(self, lattices: np.ndarray, grains: np.ndarray) -> np.ndarray:
        """The same, for pictures that may have been turned, or cropped at any JPEG block."""
        best = self.cosines(lattices, grains)
        patterns = best[..., :PATTERNS]
        fit = patterns.sum(axis=2) + _AS_STORED
        shifts = [(down, across) for down in (0, BLOCK) for across in (0, BLOCK)]
        for rows, by in itertools.product(lattice.poses(lattices), shifts):
            cosines = self._of(_pattern_views(lattice.shifted(rows, by)))
            found = cosines.sum(axis=2)
            patterns[found > fit], fit = cosines[found > fit], np.maximum(fit, found)
        return best

    def _of(self, parts: list[np.ndarray]) -> np.ndarray:
        return np.stack(list(map(Discriminant.cosines, self.views, parts)), axis=2)
