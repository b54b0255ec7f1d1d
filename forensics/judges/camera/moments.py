"""Class means and the scatter about them, gathered a block of rows at a time."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np


def class_means(values: np.ndarray, classes: np.ndarray, count: int) -> np.ndarray:
    """Class × column; zero for a class without rows."""
    from scipy import sparse  # Predicting does without SciPy.

    weights = 1 / np.bincount(classes).astype(np.float32)[classes]
    members = (weights, (classes, np.arange(len(classes))))
    return sparse.csr_array(members, shape=(count, len(classes))) @ values


@dataclass(frozen=True)
class Means:
    counts: np.ndarray  # by class
    means: np.ndarray  # class × column

    @classmethod
    def of(cls, values: np.ndarray, classes: np.ndarray, count: int) -> Self:
        counts = np.bincount(classes, minlength=count).astype(np.float32)
        return cls(counts, class_means(values, classes, count))

    def __add__(self, other: Self) -> Self:
        counts = self.counts + other.counts
        shares = other.counts / np.maximum(counts, 1e-9)
        means = self.means + shares[:, None] * (other.means - self.means)
        return replace(self, counts=counts, means=means)


@dataclass(frozen=True)
class Moments:
    """Adding two gives those of all their rows. Centred sums keep their precision in float32."""

    classes: Means
    scatter: np.ndarray  # column × column: the sum over rows, about their class's mean

    @classmethod
    def of(cls, values: np.ndarray, classes: np.ndarray, count: int) -> Self:
        found = Means.of(values, classes, count)
        spread = values - found.means[classes]
        return cls(found, spread.T @ spread)

    @property
    def rows(self) -> float:
        return float(self.classes.counts.sum())

    @property
    def covariance(self) -> np.ndarray:
        return self.scatter / np.float32(max(self.rows, 1))

    def __add__(self, other: Self) -> Self:
        these, those = self.classes, other.classes
        both = these + those
        weights = these.counts * those.counts / np.maximum(both.counts, 1e-9)
        gaps = np.sqrt(weights)[:, None] * (these.means - those.means)
        return type(self)(both, self.scatter + other.scatter + gaps.T @ gaps)

    def columns(self, part: slice) -> Self:
        classes = Means(self.classes.counts, self.classes.means[:, part])
        return type(self)(classes, self.scatter[part, part])

    def weighing(self, rows: float) -> Self:
        """As if there were so many rows."""
        factor = np.float32(rows / max(self.rows, 1))
        classes = Means(self.classes.counts * factor, self.classes.means)
        return type(self)(classes, self.scatter * factor)

    def as_class(self, number: int, count: int) -> Self:
        """With all the rows in one class, of `count`."""
        counts, means = self.classes.counts, self.classes.means
        mean = counts @ means / np.float32(max(self.rows, 1))
        gaps = np.sqrt(counts)[:, None] * (means - mean)
        own = (np.arange(count) == number).astype(np.float32)
        classes = Means(own * counts.sum(), np.outer(own, mean))
        return type(self)(classes, self.scatter + gaps.T @ gaps)
