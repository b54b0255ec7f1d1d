"""Choose a classifier's settings by cross-validation, with dask-ml."""

import warnings
from typing import Any, NamedTuple

import numpy as np
from dask_ml.model_selection import GridSearchCV
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning

from forensics.datasets.folds import Fold
from forensics.judges.pipeline.classifiers import kind_of
from forensics.recipes.recipe import Classifier

# The cap on iterations is deliberate.
warnings.filterwarnings("ignore", category=ConvergenceWarning)


class Found(NamedTuple):
    estimator: Any  # not fitted
    settings: dict[str, Any]
    score: float


def _balanced_accuracy(estimator: Any, values: np.ndarray, labels: np.ndarray) -> float:
    totals = np.bincount(labels)
    right = np.bincount(labels, estimator.predict(values) == labels)
    return float(np.mean(right[totals > 0] / totals[totals > 0]))


def search(
    classifier: Classifier, values: np.ndarray, labels: np.ndarray, folds: list[Fold], seed: int
) -> Found:
    """Runs on the current Dask client, or in this process where there is none."""
    fewest = min(len(fitted) for fitted, _ in folds)
    estimator, grid = kind_of(classifier).search(classifier, fewest, seed)
    found = GridSearchCV(
        estimator,
        grid,
        scoring=_balanced_accuracy,
        cv=folds,
        refit=False,
        error_score="raise",
        iid=False,
        n_jobs=1,
    ).fit(values, labels)
    best = int(np.argmax(found.cv_results_["mean_test_score"]))
    settings = found.cv_results_["params"][best]
    score = float(found.cv_results_["mean_test_score"][best])
    return Found(clone(estimator).set_params(**settings), settings, score)
