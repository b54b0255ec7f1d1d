"""A fitted pipeline, as a judge."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.special import softmax

from forensics.judges.judge import Judgement, picture_means

_LEAST_PROBABILITY = 1e-3


def transform(steps: Sequence[Any], values: np.ndarray) -> np.ndarray:
    values = values.astype(np.float64)
    for step in steps:
        values = step.transform(values)
    return values


def class_scores(classifier: Any, values: np.ndarray) -> np.ndarray:
    """Row × class; the largest is the classifier's own answer."""
    if not hasattr(classifier, "decision_function"):
        return np.log(classifier.predict_proba(values) + _LEAST_PROBABILITY)
    scores = classifier.decision_function(values)
    return np.column_stack([-scores / 2, scores / 2]) if scores.ndim == 1 else scores


class PipelineJudge:
    """It always names a label, as the papers do."""

    def __init__(
        self, steps: list[Any], classifier: Any, sharpness: float, classes: np.ndarray
    ) -> None:
        self.steps = steps
        self.classifier = classifier
        self.sharpness = sharpness
        self.classes_ = classes

    def judge(self, values: np.ndarray, pictures: np.ndarray) -> Judgement:
        scores = class_scores(self.classifier, transform(self.steps, values))
        probabilities = picture_means(softmax(self.sharpness * scores, axis=1), pictures)
        return Judgement(probabilities, self.classes_[probabilities.argmax(axis=1)])
