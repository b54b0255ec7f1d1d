"""Fit a pipeline: in memory where the rows fit, and out of core where they do not."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import dask.array as da
import numpy as np
from dask_ml.wrappers import Incremental
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax
from sklearn.base import clone

from forensics.datasets.folds import Fold, inner_folds
from forensics.datasets.stored_rows import TrainingRows
from forensics.judges.judge import Learnt
from forensics.judges.pipeline import reduction
from forensics.judges.pipeline.classifiers import kind_of
from forensics.judges.pipeline.judge import PipelineJudge
from forensics.judges.pipeline.search import Found, search
from forensics.judges.pipeline.steps import Step, class_scores, transform
from forensics.judges.pipeline.svm import RbfSvm, kernel_width
from forensics.recipes.recipe import Recipe
from forensics.records import Fit

_SAMPLE_BYTES = 2**27
_STREAMED_ROWS = 2_000_000  # passes are repeated until about this many rows have been seen
_MOST_PASSES = 10


@dataclass(frozen=True)
class _Candidate:
    """One choice of features, reduced and searched."""

    rows: TrainingRows
    sample: TrainingRows
    steps: list[Step]
    reduced: np.ndarray  # the sample's
    folds: list[Fold]
    found: Found
    spread: np.ndarray  # of the sample, before the steps


def learn(recipe: Recipe, choices: Sequence[TrainingRows]) -> Learnt:
    return learn_together([recipe], choices)[0]


def sample_for(recipes: Sequence[Recipe], rows: TrainingRows) -> TrainingRows:
    """The rows that all of the recipes can fit on in memory."""
    most = min(kind_of(recipe.classifier).most_rows for recipe in recipes)
    return rows.sample(min(most, _SAMPLE_BYTES // (4 * rows.selection.width)))


def learn_together(recipes: Sequence[Recipe], choices: Sequence[TrainingRows]) -> list[Learnt]:
    """Fit recipes that differ only in reduction and classifier, doing each shared step once."""
    seed, wanted = recipes[0].seed, [recipe.reduction for recipe in recipes]
    best: dict[int, _Candidate] = {}
    seconds = np.zeros(len(recipes))
    for rows in choices:
        sample = sample_for(recipes, rows)
        values, labels = sample.selection.read(), sample.labels
        folds = inner_folds(labels, sample.groups, seed)
        for chosen, steps in reduction.fit_reductions(wanted, rows.selection.lazy(), values, seed):
            reduced = transform(steps, values)
            for at in (at for at, each in enumerate(wanted) if each == chosen):
                started = time.process_time()
                found = search(recipes[at].classifier, reduced, labels, folds, seed)
                seconds[at] += time.process_time() - started
                if at not in best or found.score > best[at].found.score:
                    best[at] = _Candidate(rows, sample, steps, reduced, folds, found, values.std(0))
    return [_finish(recipe, best[at], seconds[at]) for at, recipe in enumerate(recipes)]


def _finish(recipe: Recipe, candidate: _Candidate, seconds: float) -> Learnt:
    started, kind = time.process_time(), kind_of(recipe.classifier)
    if kind.streaming and len(candidate.sample) < len(candidate.rows):
        rows, (steps, sharpness) = candidate.rows, _fit_streaming(recipe, candidate)
    else:
        rows, (steps, sharpness) = candidate.sample, _fit_in_memory(recipe, candidate)
    judge = PipelineJudge(tuple(rows.classes.tolist()), (*candidate.steps, *steps), sharpness)
    details = Fit(
        settings=candidate.found.settings,
        spread_before=candidate.spread.tolist(),
        spread_after=candidate.reduced.std(axis=0).tolist(),
        seconds=float(seconds + time.process_time() - started),
    )
    return Learnt(judge, rows, details)


def _fit_sharpness(scores: np.ndarray, labels: np.ndarray) -> float:
    """Temperature scaling. Smoothed targets keep it finite when every row is right."""
    count, kinds = scores.shape
    targets = (np.eye(kinds)[labels] * count + 1) / (count + kinds)

    def loss(log_sharpness: float) -> float:
        return -float((targets * log_softmax(np.exp(log_sharpness) * scores, axis=1)).sum())

    return float(np.exp(minimize_scalar(loss, bounds=(-8, 5), method="bounded").x))


def _fit_in_memory(recipe: Recipe, candidate: _Candidate) -> tuple[list[Step], float]:
    """The classifier fitted on the sample, and its sharpness from out-of-fold scores."""
    values, labels = candidate.reduced, candidate.sample.labels
    estimator = candidate.found.estimator
    scores = [
        class_scores(clone(estimator).fit(values[fitted], labels[fitted]), values[scored])
        for fitted, scored in candidate.folds
    ]
    truth = np.concatenate([labels[scored] for _, scored in candidate.folds])
    steps = kind_of(recipe.classifier).fit(clone(estimator), values, labels)
    return steps, _fit_sharpness(np.concatenate(scores), truth)


def _fit_streaming(recipe: Recipe, candidate: _Candidate) -> tuple[list[Step], float]:
    rows, sample, reduced = candidate.rows, candidate.sample, candidate.reduced
    best, streaming = candidate.found.estimator, kind_of(recipe.classifier).streaming
    assert streaming
    # A few of the sample's groups stay out of the stream, to calibrate on.
    aside = np.isin(sample.groups, np.unique(sample.groups[candidate.folds[0][1]])[::3])
    groups = rows.groups
    streamed = rows.take(~np.isin(groups, groups[np.isin(rows.photos, sample.photos[aside])]))
    steps = []
    if isinstance(best, RbfSvm):
        steps = reduction.fit_landmarks(reduced, kernel_width(best.gamma, reduced), recipe.seed)
    classifier = streaming.start(best, len(rows), recipe.seed)
    steps += streaming.export(_stream(classifier, [*candidate.steps, *steps], streamed))
    return steps, _fit_sharpness(transform(steps, reduced[aside]), sample.labels[aside])


def _stream(classifier: Any, steps: list[Step], rows: TrainingRows) -> Any:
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
