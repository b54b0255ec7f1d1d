"""The arithmetic of a fitted pipeline: steps that lead from features to a score for each label."""

import functools
import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field
from scipy.special import expit, softmax

from forensics.judges.distances import squared_distances

_LEAST_PROBABILITY = 1e-3
_ROWS_AT_ONCE = 1000  # A kernel has a column for each landmark.


@dataclass(frozen=True)
class Scale:
    centre: np.ndarray
    spread: np.ndarray
    kind: Literal["scale"] = "scale"

    def __call__(self, values: np.ndarray) -> np.ndarray:
        return (values - self.centre) / self.spread


@dataclass(frozen=True)
class Affine:
    weights: np.ndarray  # input × output
    offsets: np.ndarray
    activation: Literal["identity", "logistic", "relu"] = "identity"
    kind: Literal["affine"] = "affine"

    def __call__(self, values: np.ndarray) -> np.ndarray:
        values = values @ self.weights + self.offsets
        if self.activation == "relu":
            return np.maximum(values, 0)
        return expit(values) if self.activation == "logistic" else values

    def first(self, outputs: int | None) -> "Affine":
        return Affine(self.weights[:, :outputs], self.offsets[:outputs], self.activation)


@dataclass(frozen=True)
class Rbf:
    """Each row's likeness to each landmark, worked out in the landmarks' precision."""

    landmarks: np.ndarray
    gamma: float
    kind: Literal["rbf"] = "rbf"

    def __call__(self, values: np.ndarray) -> np.ndarray:
        exponent = squared_distances(values, self.landmarks, self.landmarks.dtype.type)
        exponent *= -self.gamma
        return np.exp(np.maximum(exponent, -80, out=exponent), out=exponent).astype(np.float64)


@dataclass(frozen=True)
class Duels:
    """From a margin for each pair of labels to each label's wins; the margins break ties."""

    labels: int
    kind: Literal["duels"] = "duels"

    def __call__(self, margins: np.ndarray) -> np.ndarray:
        pairs = np.array(list(itertools.combinations(range(self.labels), 2)))
        first, second = np.eye(self.labels)[pairs.T]
        total = margins @ (first - second)
        return (margins >= 0) @ first + (margins < 0) @ second + total / (3 * (abs(total) + 1))


@dataclass(frozen=True)
class Neighbours:
    """The log of each label's share of the nearest training rows."""

    rows: np.ndarray
    labels: np.ndarray
    count: int
    kind: Literal["neighbours"] = "neighbours"

    def __call__(self, values: np.ndarray) -> np.ndarray:
        nearest = np.argpartition(squared_distances(values, self.rows), self.count - 1, axis=1)
        votes = np.eye(self.labels.max() + 1)[self.labels[nearest[:, : self.count]]]
        return _log_of(votes.mean(axis=1))


@dataclass(frozen=True)
class LogSoftmax:
    kind: Literal["log_softmax"] = "log_softmax"

    def __call__(self, values: np.ndarray) -> np.ndarray:
        return _log_of(softmax(values, axis=1))


@dataclass(frozen=True)
class Outside:
    """A classifier that a recipe named by its import path. Running it runs that package's code."""

    # Its own class, then any others that skops asks to have trusted.
    types: Annotated[tuple[str, ...], Field(min_length=1)]
    saved: np.ndarray  # the bytes of a skops file
    kind: Literal["outside"] = "outside"

    @functools.cached_property
    def _classifier(self) -> Any:
        import skops.io

        return skops.io.loads(self.saved.tobytes(), trusted=list(self.types))

    def __call__(self, values: np.ndarray) -> np.ndarray:
        return class_scores(self._classifier, values)


type Step = Annotated[
    Scale | Affine | Rbf | Duels | Neighbours | LogSoftmax | Outside, Field(discriminator="kind")
]


def _log_of(probabilities: np.ndarray) -> np.ndarray:
    return np.log(probabilities + _LEAST_PROBABILITY)


def both_sides(scores: np.ndarray) -> np.ndarray:
    """With two labels, classifiers score only the second."""
    return np.hstack([-scores, scores]) / 2 if scores.shape[-1] == 1 else scores


def class_scores(classifier: Any, values: np.ndarray) -> np.ndarray:
    """Row × label, from a scikit-learn classifier; the largest is its own answer."""
    if hasattr(classifier, "decision_function"):
        return both_sides(classifier.decision_function(values).reshape(len(values), -1))
    if hasattr(classifier, "predict_proba"):
        return _log_of(classifier.predict_proba(values))
    return _log_of(classifier.predict(values)[:, None] == classifier.classes_)


def transform(steps: Sequence[Step], values: np.ndarray) -> np.ndarray:
    done = []
    for block in np.split(values, range(_ROWS_AT_ONCE, len(values), _ROWS_AT_ONCE)):
        block = block.astype(np.float64)
        for step in steps:
            block = step(block)
        done.append(block)
    return np.concatenate(done)
