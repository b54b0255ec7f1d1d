"""Gradient-boosted trees, held in three plain arrays.

Any one cue can give a forgery away, and how much a cue means depends on its other measures: trees
express both. Each tree asks the same question across a level, so a row's answers are the binary
digits of its leaf, and there are no links for a stranger's model file to misdirect.
"""

import numpy as np
from scipy.special import expit

TREES = 150
DEPTH = 3
_RATE = 0.08
# Added to a leaf's curvature, in rows: it keeps a leaf of few rows near zero.
_DAMPING = 2.0
# Each level picks the best of this many random questions. Random cuts make the sum smooth.
_QUESTIONS = 64
_ROWS_PER_TREE = 2000


class BoostedTrees:
    """Log odds that a row is positive, as if both classes were equally common."""

    def __init__(self, values: np.ndarray, positive: np.ndarray, rng: np.random.Generator) -> None:
        self.columns = np.zeros((TREES, DEPTH), np.int64)
        self.cuts = np.zeros((TREES, DEPTH), np.float32)
        self.leaves = np.zeros((TREES, 2**DEPTH))
        weights = 0.5 / np.where(positive, positive.mean(), 1 - positive.mean())
        log_odds = np.zeros(len(values))
        for tree in range(TREES):
            drawn = rng.integers(len(values), size=min(len(values), _ROWS_PER_TREE))
            chances = expit(log_odds[drawn])
            errors = np.stack([positive[drawn] - chances, chances * (1 - chances)])
            self._grow(tree, values[drawn], errors * weights[drawn], rng)
            log_odds += self._vote(tree, values)

    def log_odds(self, values: np.ndarray) -> np.ndarray:
        return np.sum([self._vote(tree, values) for tree in range(len(self.leaves))], axis=0)

    def _vote(self, tree: int, values: np.ndarray) -> np.ndarray:
        answers = values[:, self.columns[tree]] > self.cuts[tree]
        return self.leaves[tree, answers @ 2 ** np.arange(answers.shape[1])]

    def _grow(
        self, tree: int, values: np.ndarray, errors: np.ndarray, rng: np.random.Generator
    ) -> None:
        """Take one Newton step. `errors` is (slope, curvature) × row of the log loss."""
        members = np.ones((1, len(values)), np.float32)  # leaf × row
        for level in range(DEPTH):
            columns = rng.integers(values.shape[1], size=_QUESTIONS)
            cuts = values[rng.integers(len(values), size=(2, _QUESTIONS)), columns].mean(axis=0)
            answers = values[:, columns] > cuts
            by_leaf = errors[:, None].astype(np.float32) * members
            yes = by_leaf @ answers.astype(np.float32)
            slopes, curvatures = np.hstack([by_leaf.sum(axis=2, keepdims=True) - yes, yes])
            steps = slopes / (curvatures + _DAMPING)
            best = (steps * slopes).sum(axis=0).argmax()
            self.columns[tree, level], self.cuts[tree, level] = columns[best], cuts[best]
            members = np.vstack([members * ~answers[:, best], members * answers[:, best]])
        self.leaves[tree] = _RATE * steps[:, best]
