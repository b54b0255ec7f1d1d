"""A sum of decision trees, held in three plain arrays.

Every tree is full, and its nodes are numbered level by level. A node's children follow from its
number, so there are no links for a stranger's model file to misdirect.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

_CELLS_AT_ONCE = 2**17  # rows × trees, which then stay in the cache


@dataclass(frozen=True)
class Trees:
    columns: np.ndarray  # tree × node
    cuts: np.ndarray  # tree × node: a greater value goes right
    leaves: np.ndarray  # tree × leaf

    @classmethod
    def of_booster(cls, booster: Any) -> Self:
        """The log odds of a scikit-learn GradientBoostingClassifier that starts from zero."""
        columns, cuts, leaves = [], [], []
        for tree in (estimator.tree_ for estimator in booster.estimators_[:, 0]):
            levels = [np.zeros(1, int)]
            for _ in range(booster.max_depth):
                nodes = levels[-1]
                children = np.column_stack([tree.children_left[nodes], tree.children_right[nodes]])
                # An early leaf is both of its own children.
                levels.append(np.where(children < 0, nodes[:, None], children).ravel())
            asked = np.concatenate(levels[:-1])
            columns.append(np.maximum(tree.feature[asked], 0))
            cuts.append(tree.threshold[asked])
            leaves.append(booster.learning_rate * tree.value[levels[-1], 0, 0])
        return cls(np.array(columns), np.array(cuts), np.array(leaves))

    @classmethod
    def mean(cls, members: Sequence[Self]) -> Self:
        parts = zip(*((each.columns, each.cuts, each.leaves) for each in members), strict=True)
        columns, cuts, leaves = map(np.concatenate, parts)
        return cls(columns, cuts, leaves / len(members))

    def log_odds(self, values: np.ndarray) -> np.ndarray:
        step = max(1, _CELLS_AT_ONCE // len(self.cuts))
        blocks = np.split(values, range(step, len(values), step))
        return np.concatenate([self._add_leaves(block) for block in blocks])

    def _add_leaves(self, values: np.ndarray) -> np.ndarray:
        count, questions = self.cuts.shape
        trees, nodes = np.arange(count), np.zeros((len(values), count), int)
        for _ in range(questions.bit_length()):
            asked = np.take_along_axis(values, self.columns[trees, nodes], axis=1)
            nodes = 2 * nodes + 1 + (asked > self.cuts[trees, nodes])
        return self.leaves[trees, nodes - questions].sum(axis=1)
