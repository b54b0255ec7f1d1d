"""Fit a pipeline: in memory where the rows fit, and out of core where they do not."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import dask.array as da
import numpy as np
from dask_ml.wrappers import Incremental
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax
from sklearn.base import clone

from forensics.datasets.folds import Fold, inner_folds
from forensics.datasets.rows import TrainingRows
from forensics.judges.pipeline import reduction
from forensics.judges.pipeline.classifiers import KINDS
from forensics.judges.pipeline.judge import PipelineJudge, class_scores, transform
from forensics.judges.pipeline.search import Found, search
from forensics.judges.pipeline.svm import RbfSvm, kernel_width
from forensics.recipes.recipe import Recipe

_SAMPLE_BYTES = 2**27
_STREAMED_ROWS = 2_000_000  # passes are repeated until about this many rows have been seen
_MOST_PASSES = 10


class Candidate(NamedTuple):
    """One choice of features, reduced and searched."""

    rows: TrainingRows
    sample: TrainingRows
    steps: list[Any]
    reduced: np.ndarray  # the sample's
    folds: list[Fold]
    found: Found


def fit_sharpness(scores: np.ndarray, labels: np.ndarray) -> float:
    """Temperature scaling. Smoothed targets keep it finite when every row is right."""
    count, kinds = scores.shape
    targets = (np.eye(kinds)[labels] * count + 1) / (count + kinds)

    def loss(log_sharpness: float) -> float:
        return -float((targets * log_softmax(np.exp(log_sharpness) * scores, axis=1)).sum())

    return float(np.exp(minimize_scalar(loss, bounds=(-8, 5), method="bounded").x))


def _candidate(recipe: Recipe, rows: TrainingRows) -> Candidate:
    most = min(KINDS[recipe.classifier.name].most_rows, _SAMPLE_BYTES // (4 * rows.selection.width))
    sample = rows.sample(most)
    lazy, values = rows.selection.lazy(), sample.selection.read()
    scaler = reduction.fit_scaler(lazy)
    steps = reduction.fit_reduction(recipe.reduction, scaler, lazy, values, recipe.seed)
    reduced = transform(steps, values)
    folds = inner_folds(sample.labels, sample.groups, recipe.seed)
    found = search(recipe.classifier, reduced, sample.labels, folds, recipe.seed)
    return Candidate(rows, sample, steps, reduced, folds, found)


def best_candidate(recipe: Recipe, choices: Sequence[TrainingRows]) -> Candidate:
    candidates = (_candidate(recipe, rows) for rows in choices)
    return max(candidates, key=lambda candidate: candidate.found.score)


def fit_in_memory(
    estimator: Any, values: np.ndarray, labels: np.ndarray, folds: list[Fold]
) -> tuple[Any, float]:
    """The classifier fitted on every row, and its sharpness from out-of-fold scores."""
    scores = [
        class_scores(clone(estimator).fit(values[fitted], labels[fitted]), values[scored])
        for fitted, scored in folds
    ]
    truth = np.concatenate([labels[scored] for _, scored in folds])
    return clone(estimator).fit(values, labels), fit_sharpness(np.concatenate(scores), truth)


def fit_pipeline(recipe: Recipe, candidate: Candidate) -> PipelineJudge:
    rows, sample, steps, reduced, folds, found = candidate
    streaming = KINDS[recipe.classifier.name].streaming
    if len(sample) == len(rows) or not streaming:
        classifier, sharpness = fit_in_memory(found.estimator, reduced, sample.labels, folds)
        return PipelineJudge(steps, classifier, sharpness, rows.classes)
    # A few of the sample's groups stay out of the stream, to calibrate on.
    scored = folds[0][1]
    aside = np.isin(sample.groups, np.unique(sample.groups[scored])[::3])
    groups = rows.groups
    streamed = rows.take(~np.isin(groups, groups[np.isin(rows.photos, sample.photos[aside])]))
    expansion = []
    if isinstance(found.estimator, RbfSvm):
        width = kernel_width(found.estimator.gamma, reduced)
        expansion = [reduction.fit_landmarks(reduced, width, recipe.seed)]
    steps = [*steps, *expansion]
    classifier = _stream(streaming(found.estimator, len(rows), recipe.seed), steps, streamed)
    scores = class_scores(classifier, transform(expansion, reduced[aside]))
    return PipelineJudge(
        steps, classifier, fit_sharpness(scores, sample.labels[aside]), rows.classes
    )


def _stream(classifier: Any, steps: list[Any], rows: TrainingRows) -> Any:
    incremental = Incremental(classifier, shuffle_blocks=False)
    labels, classes = rows.labels, np.arange(len(rows.classes))
    for _ in range(min(max(_STREAMED_ROWS // len(rows), 1), _MOST_PASSES)):
        start = 0
        # Block by block: given the whole array, workers would read far ahead of the fit.
        for block in rows.selection.blocks():
            values = reduction.lazily_transformed(steps, block.lazy())
            targets = da.from_array(labels[start : start + len(block)], (values.chunks[0],))
            incremental.partial_fit(values, targets, classes=classes)
            start += len(block)
    return incremental.estimator_
