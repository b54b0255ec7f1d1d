"""Choose a classifier's settings by cross-validation, with dask-ml."""

import warnings
from typing import Any, NamedTuple

import numpy as np
from dask_ml.model_selection import GridSearchCV
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning

from forensics.datasets.folds import Fold
from forensics.errors import ForensicsError
from forensics.judges.pipeline.classifiers import kind_of
from forensics.recipes.recipe import Classifier

# The cap on iterations is deliberate.
warnings.filterwarnings("ignore", category=ConvergenceWarning)


class Found(NamedTuple):
    estimator: Any  # not fitted
    settings: dict[str, Any]
    score: float


def _balanced_accuracy(estimator: Any, values: np.ndarray, labels: np.ndarray) -> float:
    try:
        right = np.bincount(labels, estimator.predict(values) == labels)
    except Exception:
        return np.nan
    totals = np.bincount(labels)
    return float(np.mean(right[totals > 0] / totals[totals > 0]))


def search(
    classifier: Classifier, values: np.ndarray, labels: np.ndarray, folds: list[Fold], seed: int
) -> Found:
    """Runs on the current Dask client, or in this process where there is none."""
    fewest = min(len(fitted) for fitted, _ in folds)
    estimator, grid = kind_of(classifier).search(classifier, fewest, seed)
    # A failure must become a NaN: on a cluster, dask-ml retries a task that raises for ever.
    found = GridSearchCV(
        estimator,
        grid,
        scoring=_balanced_accuracy,
        cv=folds,
        refit=False,
        iid=False,
        error_score=np.nan,
        n_jobs=1,
    ).fit(values, labels)
    scores = found.cv_results_["mean_test_score"]
    best = int(np.argmax(scores))  # The first NaN, if there is one.
    settings = found.cv_results_["params"][best]
    estimator = clone(estimator).set_params(**settings)
    if np.isnan(scores[best]):
        cause = "it fails on the workers"
        try:
            for fitted, scored in folds:
                clone(estimator).fit(values[fitted], labels[fitted]).predict(values[scored])
        except Exception as error:
            cause = str(error)
        raise ForensicsError(f"The classifier {estimator} cannot be fitted: {cause}")
    return Found(estimator, settings, float(scores[best]))
