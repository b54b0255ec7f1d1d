"""Deal whole groups into folds, so that every fold gets some of every label."""

import numpy as np
import pandas as pd

from forensics.datasets.labels import FEWEST_PHOTOS
from forensics.errors import ForensicsError

BULK = 2 / 3  # of a label: a group with more is not the one to hold out
_INNER_FOLDS = 3

type Fold = tuple[np.ndarray, np.ndarray]  # positions to fit on, and positions to score


def deal(labels: np.ndarray, groups: np.ndarray, folds: int, seed: int) -> np.ndarray:
    """The fold of each item. Linear in time: scikit-learn's splitter loops over the groups."""
    label_codes = pd.factorize(labels, sort=True)[0]
    group_codes = pd.factorize(groups)[0]
    count, kinds = group_codes.max() + 1, label_codes.max() + 1
    # A group with several labels is dealt with the label that has the fewest groups.
    pairs = np.unique(group_codes * kinds + label_codes)
    rarity = np.argsort(np.argsort(np.bincount(pairs % kinds), kind="stable"))
    stratum = np.full(count, kinds)
    np.minimum.at(stratum, group_codes, rarity[label_codes])
    # A group that holds the bulk of its label goes last, so that the first fold is never it.
    sizes = np.bincount(group_codes)
    rest = np.bincount(stratum, sizes)[stratum] - sizes
    is_bulk = (sizes > BULK * (sizes + rest)) | (rest < FEWEST_PHOTOS - 1)
    order = np.lexsort((np.random.default_rng(seed).random(count), is_bulk, stratum))
    rank = np.arange(count) - np.searchsorted(stratum[order], stratum[order])
    fold = np.empty(count, np.int8)
    fold[order] = np.where(is_bulk[order] & (rank >= folds), folds - 1, rank % folds)
    return fold[group_codes]


def as_folds(fold_of: np.ndarray) -> list[Fold]:
    return [
        (np.flatnonzero(fold_of != k), np.flatnonzero(fold_of == k)) for k in np.unique(fold_of)
    ]


def inner_folds(labels: np.ndarray, groups: np.ndarray, seed: int) -> list[Fold]:
    """Folds of the training rows that leave every label something to fit on."""
    kinds = len(np.unique(labels))
    folds = as_folds(deal(labels, groups, _INNER_FOLDS, seed))
    folds = [fold for fold in folds if len(np.unique(labels[fold[0]])) == kinds]
    if not folds:
        raise ForensicsError("Too few groups to cross-validate. Add photos from other groups.")
    return folds
