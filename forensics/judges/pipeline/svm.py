"""An RBF support vector machine whose kernel comes from one matrix product."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.svm import SVC

from forensics.judges.pipeline.steps import Rbf


def kernel_width(gamma: float, values: np.ndarray) -> float:
    """A gamma in units of 1 / total variance, so that one grid suits every reduction."""
    return gamma / (float(values.var(axis=0).sum()) or 1.0)


class RbfSvm(ClassifierMixin, BaseEstimator):
    """The same fit as `SVC(kernel="rbf")`, which works its kernel out pair by pair."""

    def __init__(self, C: float = 1.0, gamma: float = 1.0) -> None:
        self.C = C
        self.gamma = gamma

    def fit(self, values: np.ndarray, labels: np.ndarray) -> Self:
        # In float32, as LIBSVM caches it: the exponential is most of the cost.
        self.rows_, self.width_ = values.astype(np.float32), kernel_width(self.gamma, values)
        self.machine_ = SVC(C=self.C, kernel="precomputed").fit(self._kernel(values), labels)
        self.classes_ = self.machine_.classes_
        return self

    def decision_function(self, values: np.ndarray) -> np.ndarray:
        blocks = np.array_split(values, -(-len(values) // 2000))
        return np.concatenate([self.machine_.decision_function(self._kernel(b)) for b in blocks])

    def predict(self, values: np.ndarray) -> np.ndarray:
        scores = self.decision_function(values)
        return self.classes_[(scores > 0).astype(int) if scores.ndim == 1 else scores.argmax(1)]

    def _kernel(self, values: np.ndarray) -> np.ndarray:
        return Rbf(self.rows_, self.width_)(values)
