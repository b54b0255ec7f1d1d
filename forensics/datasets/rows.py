"""Rows of features in memory. A picture is one variant of one photo; each of its tiles is a row."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Rows:
    values: np.ndarray  # row × feature, float32: the recipe's feature sets side by side
    pictures: np.ndarray  # the picture of each row, numbered from 0 in row order
    labels: np.ndarray  # str
    groups: np.ndarray  # int; a group never straddles a split, inner ones included
    variants: np.ndarray  # str: the recipe's name for the variant, without the tiling step

    def take(self, chosen: np.ndarray) -> "Rows":
        """The chosen rows, in order, with their pictures numbered afresh."""
        pictures = np.unique(self.pictures[chosen], return_inverse=True)[1]
        rest = (self.labels, self.groups, self.variants)
        return Rows(self.values[chosen], pictures, *(column[chosen] for column in rest))


def picture_means(values: np.ndarray, pictures: np.ndarray) -> np.ndarray:
    """The mean of each picture's rows, for a row × column array."""
    starts = np.flatnonzero(np.diff(pictures, prepend=-1))
    return np.add.reduceat(values, starts) / np.diff(starts, append=len(pictures))[:, None]
