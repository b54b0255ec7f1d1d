"""Fit the splice judge from every training row, a fold to a worker."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import dask
import numpy as np
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.utils.class_weight import compute_sample_weight

from forensics.datasets.folds import Fold, inner_folds
from forensics.datasets.rows import picture_means
from forensics.datasets.stored_rows import TrainingRows
from forensics.errors import ForensicsError
from forensics.judges.judge import Learnt
from forensics.judges.splice.calibration import alarm_threshold, fit_sigmoid, upper_limit
from forensics.judges.splice.familiarity import Familiarity
from forensics.judges.splice.judge import SpliceJudge
from forensics.judges.splice.trees import Trees
from forensics.recipes.recipe import Recipe
from forensics.store.selection import Selection
from forensics.verdicts import SPLICED

# With fewer pictures than plenty, the luck of one deal into folds would set the threshold.
_DEALS, _PLENTY = 3, 20_000
# Each tree draws its own rows from all of them.
_SHARE_PER_TREE, _MOST_PER_TREE = 0.5, 20_000
_SMALLEST_LEAF = 0.003  # as a share of the rows' weight
_MOST_EXAMPLES = 2000
# The share of pictures like the training ones that may be turned away.
_STRANGE_SHARE = 0.01


def learn(recipe: Recipe, choices: Sequence[TrainingRows]) -> Learnt:
    (rows,) = choices
    blocks = [dask.delayed(partial(_read_pictures, block))() for block in rows.selection.blocks()]
    firsts = rows.selection.starts_picture
    judge = fit_judge(
        dask.delayed(np.concatenate)(blocks),
        (rows.classes == SPLICED)[rows.labels[firsts]],
        rows.groups[firsts],
        rows.variants[firsts],
        recipe.false_alarm_rate,
        recipe.seed,
    )
    return Learnt(judge, rows, {})


def _read_pictures(block: Selection) -> np.ndarray:
    return picture_means(block.read(), block.pictures).astype(np.float32)


def fit_judge(
    values: Any,
    forged: np.ndarray,
    groups: np.ndarray,
    variants: np.ndarray,
    false_alarm_rate: float = 0.05,
    seed: int = 0,
) -> SpliceJudge:
    """`values` is picture × feature: an array, or a delayed one that only workers ever hold."""
    rng = np.random.default_rng(seed)
    seeds = rng.integers(2**32, size=_DEALS if len(forged) < _PLENTY else 1).tolist()
    folds = [(fold, each) for each in seeds for fold in inner_folds(forged, groups, each)]
    sample = rng.permutation(len(forged))[:_MOST_EXAMPLES]
    familiarity, *members = dask.compute(
        dask.delayed(_familiarity)(values, sample, groups[sample]),
        *(dask.delayed(_boost)(values, forged, fold, each) for fold, each in folds),
    )
    # These trees are the model: refitted ones would be bolder than the threshold expects.
    committee, scores = zip(*members, strict=True)
    scored = np.concatenate([fold[1] for fold, _ in folds])
    known = np.unique(scored)
    held_out = np.bincount(scored, np.concatenate(scores))[known] / np.bincount(scored)[known]
    authentic = ~forged[known]
    if not authentic.any():
        raise ForensicsError(
            "Too few groups to set a false-alarm rate. Add authentic photos from other groups."
        )
    limit = alarm_threshold(held_out[authentic], variants[known][authentic], false_alarm_rate)
    return SpliceJudge(
        Trees.mean(committee),
        *fit_sigmoid(held_out, ~authentic),
        false_alarm_rate,
        limit + 1e-9,  # A score that ties with it must not pass by rounding.
        familiarity,
    )


def _boost(
    values: np.ndarray, forged: np.ndarray, fold: Fold, seed: int
) -> tuple[Trees, np.ndarray]:
    """Trees, as if both classes were equally common, and their scores on the rest of the fold.

    Any one cue can give a forgery away, and how much it means depends on its other measures:
    trees express both.
    """
    fitted, scored = fold
    booster = GradientBoostingClassifier(
        n_estimators=150,
        learning_rate=0.05,
        max_depth=3,
        max_features=0.25,
        min_weight_fraction_leaf=_SMALLEST_LEAF,
        subsample=min(_SHARE_PER_TREE, _MOST_PER_TREE / len(fitted)),
        init="zero",
        random_state=seed,
    )
    booster.fit(values[fitted], forged[fitted], compute_sample_weight("balanced", forged[fitted]))
    return Trees.of_booster(booster), booster.decision_function(values[scored])


def _familiarity(values: np.ndarray, sample: np.ndarray, groups: np.ndarray) -> Familiarity:
    spreads = values[sample].std(axis=0)
    # A feature that never varied has no yardstick, and the trees never ask about it.
    scales = np.divide(1, spreads, out=np.zeros_like(spreads), where=spreads > 1e-6)
    familiarity = Familiarity(scales, values[sample] * scales, 0)
    distances = familiarity.distances(values[sample])
    distances[groups[:, None] == groups] = np.inf
    return replace(familiarity, reach=upper_limit(distances.min(axis=1), _STRANGE_SHARE))
