"""The classifiers that a recipe can name: each one's search grid, and its streaming form."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from sklearn.linear_model import LogisticRegression, SGDClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier

from forensics.judges.pipeline import export
from forensics.judges.pipeline.reduction import EXACT_KERNEL_ROWS
from forensics.judges.pipeline.steps import Neighbours, Step
from forensics.judges.pipeline.svm import RbfSvm
from forensics.recipes.recipe import Classifier

type Search = tuple[Any, dict[str, list[Any]]]  # an estimator and its grid


type Export = Callable[[Any], list[Step]]


class Streaming(NamedTuple):
    start: Callable[[Any, int, int], Any]  # from the best estimator, rows and seed
    export: Export


class Kind(NamedTuple):
    search: Callable[[Classifier, int, int], Search]  # from the settings, fewest rows and seed
    fit: Callable[[Any, np.ndarray, np.ndarray], list[Step]]  # from an estimator, rows and labels
    most_rows: int = 30_000  # past this, the search runs on a sample
    streaming: Streaming | None = None


def _logistic(settings: Classifier, rows: int, seed: int) -> Search:
    return LogisticRegression(max_iter=300), {"alpha": list(settings.penalty)}


def _knn(settings: Classifier, rows: int, seed: int) -> Search:
    counts = sorted({min(count, rows) for count in settings.neighbours})
    return KNeighborsClassifier(algorithm="brute"), {"n_neighbors": counts}


def _network(settings: Classifier, rows: int, seed: int) -> Search:
    # The paper's sigmoid units and whole-batch descent do not suit stacked layers.
    activation, solver = ("logistic", "lbfgs") if len(settings.layers) == 1 else ("relu", "adam")
    network = MLPClassifier(settings.layers, activation, solver=solver, random_state=seed)
    return network, {"alpha": list(settings.penalty)}


def _svm(settings: Classifier, rows: int, seed: int) -> Search:
    return RbfSvm(), {"C": list(settings.c), "gamma": list(settings.gamma)}


def _outside(settings: Classifier, rows: int, seed: int) -> Search:
    estimator = settings.estimator()
    if "random_state" in estimator.get_params():
        estimator.set_params(random_state=seed)
    return estimator, settings.grid()


def _descent(loss: str) -> Streaming:
    def start(best: Any, rows: int, seed: int) -> SGDClassifier:
        return SGDClassifier(
            loss,
            alpha=(1 / best.C if loss == "hinge" else best.alpha) / rows,
            learning_rate="constant",
            # Kernel features have unit length; standardised ones are far longer.
            eta0=0.5 if loss == "hinge" else 0.01,
            average=True,
            random_state=seed,
        )

    return Streaming(start, export.linear_steps)


def _adam(best: MLPClassifier, rows: int, seed: int) -> MLPClassifier:
    # scikit-learn divides the penalty by the size of a batch: all the rows, or Adam's 200.
    alpha = best.alpha * (200 / rows if best.solver == "lbfgs" else 1)
    return MLPClassifier(best.hidden_layer_sizes, best.activation, alpha=alpha, random_state=seed)


def _fitted(steps: Export) -> Callable[[Any, np.ndarray, np.ndarray], list[Step]]:
    return lambda estimator, values, labels: steps(estimator.fit(values, labels))


KINDS = {
    "logistic": Kind(_logistic, _fitted(export.linear_steps), streaming=_descent("log_loss")),
    "knn": Kind(_knn, lambda knn, values, labels: [Neighbours(values, labels, knn.n_neighbors)]),
    "network": Kind(
        _network, _fitted(export.network_steps), streaming=Streaming(_adam, export.network_steps)
    ),
    "svm": Kind(_svm, _fitted(export.svm_steps), EXACT_KERNEL_ROWS, _descent("hinge")),
}


def kind_of(classifier: Classifier) -> Kind:
    return KINDS.get(classifier.name) or Kind(_outside, _fitted(export.outside_steps))
