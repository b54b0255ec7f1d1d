"""What a model's fitted part takes and gives, whatever its method."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

UNKNOWN = "unknown"
INCONCLUSIVE = "inconclusive"
AUTHENTIC = "authentic"
SPLICED = "spliced"


@dataclass(frozen=True)
class Rows:
    """Training rows. A picture is one variant of one photo; it has a row for each of its tiles."""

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


@dataclass(frozen=True)
class Judgement:
    """One entry for each picture."""

    probabilities: np.ndarray  # picture × label, in the order of `classes_`
    verdicts: np.ndarray  # a label, UNKNOWN or INCONCLUSIVE


class Judge(Protocol):
    """A default recipe's judge also has `fit(rows)`; a pipeline's is fitted from the store."""

    classes_: np.ndarray  # sorted labels

    def judge(self, values: np.ndarray, pictures: np.ndarray) -> Judgement: ...


def picture_means(values: np.ndarray, pictures: np.ndarray) -> np.ndarray:
    """The mean of each picture's rows, for a row × column array."""
    starts = np.flatnonzero(np.diff(pictures, prepend=-1))
    return np.add.reduceat(values, starts) / np.diff(starts, append=len(pictures))[:, None]
